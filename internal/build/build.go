// Package build says which dray this is.
package build

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"runtime/debug"
)

const module = "github.com/dray-fleet/dray"

// Version returns the module's version, as the go command recorded it.
func Version() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, m := range append(info.Deps, &info.Main) {
			if m.Path == module && m.Version != "" {
				return m.Version
			}
		}
	}
	return "(devel)"
}

// Own reports whether the running program is dray itself, and not one that imports it.
func Own() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && info.Main.Path == module
}

// Program returns the [Digest] of the running program.
func Program() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", err
	}
	return Digest(path)
}

// Digest returns the first half of a file's SHA-256, in hexadecimal.
func Digest(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close() //nolint:errcheck // it was only read
	sum := sha256.New()
	_, err = io.Copy(sum, file)
	return hex.EncodeToString(sum.Sum(nil)[:16]), err
}
