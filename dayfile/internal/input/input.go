// Package input is what every reader of files shares: the limit on size, the
// step from bytes to text, and advice on misspelt names.
package input

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the size of the largest file that is read.
const MaxBytes = 1 << 30

// ErrTooLarge is the error for more than MaxBytes of input.
var ErrTooLarge = errors.New("the file is larger than the limit of 1 GiB")

// Load opens a file and hands it to read, unless it is too large. Errors name the file.
func Load[T any](path string, read func(io.Reader) (T, error)) (T, error) {
	var none T
	file, err := os.Open(path)
	if err != nil {
		return none, err
	}
	defer file.Close() //nolint:errcheck // Nothing was written.
	if info, err := file.Stat(); err == nil && info.Size() > MaxBytes {
		return none, fmt.Errorf("%s: %w", path, ErrTooLarge)
	}
	value, err := read(file)
	if err != nil {
		return none, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

// Limit returns a reader that fails with ErrTooLarge once r has given more than MaxBytes.
func Limit(r io.Reader) io.Reader { return &limited{r: r} }

type limited struct {
	r    io.Reader
	size int64
}

func (l *limited) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if l.size += int64(n); l.size > MaxBytes {
		return 0, ErrTooLarge
	}
	return n, err
}

// Text returns r as UTF-8, following its byte-order mark if it has one.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// Nearest returns the known name that is the fewest edits from name, and whether
// it is near enough for name to be a misspelling of it. Ties go to the first.
func Nearest(name string, known []string) (nearest string, misspelt bool) {
	name = strings.ToLower(name[:min(len(name), 64)])
	least := -1
	for _, k := range known {
		if edits := levenshtein.ComputeDistance(name, strings.ToLower(k)); least < 0 || edits < least {
			nearest, least = k, edits
		}
	}
	return nearest, least >= 0 && least <= max(len(name), len(nearest))/3
}
