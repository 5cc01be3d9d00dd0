// Package certs makes and reads the certificates by which a board and its workers
// know each other.
//
// Each machine gets one PEM file, with its key, its certificate and the
// authority's. A certificate holds a name rather than an address, so a machine
// can move, and no worker can pass for the board or for another worker.
package certs

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"regexp"
	"slices"
	"strings"
)

// Board is the name of the machine that workers join.
const Board = "board"

var validName = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)

// CheckWorkerName says why a worker cannot have a name, if it cannot.
func CheckWorkerName(name string) error {
	if name == Board || name == authority || !validName.MatchString(name) {
		return fmt.Errorf("%.64q cannot name a worker: use up to 63 small letters, digits and inner hyphens, and neither %s nor %s", name, Board, authority)
	}
	return nil
}

// HostName is the name that TLS checks for a machine. It never resolves.
func HostName(name string) string { return name + ".dray.invalid" }

// Loopback reports whether a host, without its port, can only be this machine.
// Any other needs certificates.
func Loopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// An Identity is one machine's file.
type Identity struct {
	// Name is [Board], or a worker's.
	Name    string
	pair    tls.Certificate
	trusted *x509.CertPool
	revoked []string
}

// Load reads a file that [Issue] wrote, and checks that it is in date.
func Load(file string) (*Identity, error) {
	pair, revoked, err := loadPair(file)
	if err != nil {
		return nil, err
	}
	if len(pair.Certificate) != 2 {
		return nil, fmt.Errorf("%s is not a board's or a worker's file from 'dray certs'", file)
	}
	root, err := x509.ParseCertificate(pair.Certificate[1])
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	id := &Identity{Name: pair.Leaf.Subject.CommonName, pair: pair, trusted: x509.NewCertPool(), revoked: revoked}
	id.trusted.AddCert(root)
	if _, err := pair.Leaf.Verify(x509.VerifyOptions{Roots: id.trusted, DNSName: HostName(id.Name)}); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return id, nil
}

// LoadBoard is [Load] for the board's file.
func LoadBoard(file string) (*Identity, error) {
	id, err := Load(file)
	if err == nil && id.Name != Board {
		return nil, fmt.Errorf("%s is the file of worker %q; a board needs %s", file, id.Name, Board+extension)
	}
	return id, err
}

// LoadWorker is [Load] for a worker's file.
func LoadWorker(file string) (*Identity, error) {
	id, err := Load(file)
	if err == nil && id.Name == Board {
		return nil, fmt.Errorf("%s is the board's file; a worker needs its own", file)
	}
	return id, err
}

// loadPair also returns the names of the workers that the file has revoked.
func loadPair(file string) (pair tls.Certificate, revoked []string, err error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return pair, nil, err
	}
	if pair, err = tls.X509KeyPair(text, text); err != nil {
		return pair, nil, fmt.Errorf("%s is not a file from 'dray certs': %w", file, err)
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == revocation {
			revoked = append(revoked, string(block.Bytes))
		}
	}
	return pair, revoked, nil
}

// Server returns the settings for listening. The board lets in any holder of a
// certificate from its authority but those that are revoked, and a worker only the board.
func (id *Identity) Server() *tls.Config {
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{id.pair},
		ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: id.trusted,
		VerifyConnection: func(state tls.ConnectionState) error {
			switch peer := PeerName(&state); {
			case id.Name != Board && peer != Board:
				return errors.New("only the board may call a worker")
			case slices.Contains(id.revoked, peer):
				return fmt.Errorf("worker %s is revoked", peer)
			}
			return nil
		},
	}
}

// Client returns the settings for calling the machine of a name, at any address.
// With an empty name, the caller gives TLS a [HostName] for each call.
func (id *Identity) Client(name string) *tls.Config {
	config := &tls.Config{MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{id.pair}, RootCAs: id.trusted}
	if name != "" {
		config.ServerName = HostName(name)
	}
	return config
}

// PeerName returns the verified name at the other end of a connection, or "".
func PeerName(state *tls.ConnectionState) string {
	if len(state.VerifiedChains) == 0 {
		return ""
	}
	return state.VerifiedChains[0][0].Subject.CommonName
}
