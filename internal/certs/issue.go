package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"
)

const (
	authority = "authority"
	extension = ".pem"
	// revocation is the type of a PEM block that holds a worker's name.
	revocation = "DRAY REVOKED WORKER"

	day = 24 * time.Hour
	// MaxDays bounds the life of a machine's certificate, and is that of the authority's.
	MaxDays = 3650
)

// File returns where [Issue] puts a machine's file.
func File(dir, name string) string { return filepath.Join(dir, name+extension) }

// Issue fills a folder with what it lacks: an authority, the board's file, and one
// for each worker, good for so many days. It replaces nothing, and returns the files that it made.
func Issue(dir string, workers []string, days int) (made []string, err error) {
	if days < 1 || days > MaxDays {
		return nil, fmt.Errorf("valid-days is %d; it must be from 1 to %d", days, MaxDays)
	}
	for _, name := range workers {
		if err := CheckWorkerName(name); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	rootFile := File(dir, authority)
	if !exists(rootFile) {
		if exists(File(dir, Board)) {
			return nil, fmt.Errorf("%s is missing, and a new one would not match %s; put it back, or give another folder", rootFile, File(dir, Board))
		}
		root := &x509.Certificate{IsCA: true, BasicConstraintsValid: true, MaxPathLenZero: true, KeyUsage: x509.KeyUsageCertSign}
		if err := sign(rootFile, "dray "+authority+" "+rand.Text(), root, MaxDays, nil); err != nil {
			return nil, err
		}
		made = append(made, rootFile)
	}
	root, revoked, err := loadPair(rootFile)
	if err != nil {
		return made, err
	}
	for _, name := range workers {
		if slices.Contains(revoked, name) {
			return made, fmt.Errorf("the name %s is revoked; give the worker another", name)
		}
	}
	for _, name := range append([]string{Board}, workers...) {
		if file := File(dir, name); !exists(file) {
			// Each machine both calls and is called.
			leaf := &x509.Certificate{
				DNSNames: []string{HostName(name)}, KeyUsage: x509.KeyUsageDigitalSignature,
				ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
			}
			if err := sign(file, name, leaf, days, &root); err != nil {
				return made, err
			}
			made = append(made, file)
		}
	}
	return made, revokeIn(File(dir, Board), revoked)
}

// Revoke has the board's file refuse, for good, every certificate of some workers' names.
// The authority's file remembers them for the board's next.
func Revoke(dir string, workers []string) error {
	for _, name := range workers {
		if err := CheckWorkerName(name); err != nil {
			return err
		}
	}
	if err := revokeIn(File(dir, authority), workers); err != nil {
		return err
	}
	return revokeIn(File(dir, Board), workers)
}

// revokeIn adds to a file the revocations that it lacks.
func revokeIn(file string, workers []string) error {
	_, revoked, err := loadPair(file)
	var text []byte
	for _, name := range workers {
		if !slices.Contains(revoked, name) {
			text = fmt.Appendf(text, "\n%s", pem.EncodeToMemory(&pem.Block{Type: revocation, Bytes: []byte(name)}))
		}
	}
	if err != nil || text == nil {
		return err
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = out.Write(text)
	return errors.Join(err, out.Close())
}

func exists(file string) bool {
	_, err := os.Lstat(file)
	return !errors.Is(err, fs.ErrNotExist)
}

// sign writes a new key and its certificate, which without a root signs itself.
func sign(file, name string, template *x509.Certificate, days int, root *tls.Certificate) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	// Another machine's clock may be behind.
	template.NotBefore, template.NotAfter = time.Now().Add(-day), time.Now().Add(time.Duration(days)*day)
	template.Subject = pkix.Name{CommonName: name}
	if root == nil {
		root = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, root.Leaf, key.Public(), root.PrivateKey)
	if err != nil {
		return err
	}
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return err
	}
	text := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})
	for _, certificate := range append([][]byte{signed}, root.Certificate...) {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})...)
	}
	return os.WriteFile(file, text, 0o600)
}
