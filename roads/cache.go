package roads

import (
	"bytes"
	"crypto/sha256"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/dray-fleet/dray/internal/outfile"
)

const (
	// cacheVersion changes whenever a block's layout or meaning does.
	cacheVersion = "v1"
	// blockName holds the time of fetching, so that names sort by age, and a checksum.
	blockName = "%020d-%x.block"
)

func defaultCacheDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(dir, "dray", "osrm")
}

// A cache is a folder of one server's blocks, a file each. A file appears whole
// and never changes, so runs share the folder without locks. The zero cache
// keeps nothing.
type cache struct {
	dir string
	age time.Duration
}

func newCache(root, identity string, age time.Duration) cache {
	if root == "" {
		return cache{}
	}
	sum := sha256.Sum256([]byte(identity))
	return cache{filepath.Join(root, fmt.Sprintf("%s-%x", cacheVersion, sum[:12])), age}
}

func (c cache) store(b *block, now time.Time) error {
	if c.dir == "" {
		return nil
	}
	var data bytes.Buffer
	encoder := gob.NewEncoder(&data)
	// The positions are those of a haulier's customers, so the folder is private.
	if err := errors.Join(encoder.Encode(b.span), encoder.Encode(b.figures), os.MkdirAll(c.dir, 0o700)); err != nil {
		return err
	}
	name := fmt.Sprintf(blockName, now.UnixNano(), sha256.Sum256(data.Bytes()))
	return outfile.WriteBytes(filepath.Join(c.dir, name), data.Bytes())
}

// files yields each block's path and checksum, oldest first, and removes those that have expired on the way.
func (c cache) files(now time.Time) func(yield func(path string, sum []byte) bool) {
	return func(yield func(string, []byte) bool) {
		entries, _ := os.ReadDir(c.dir)
		for _, entry := range entries {
			var fetched int64
			var sum []byte
			if _, err := fmt.Sscanf(entry.Name(), blockName, &fetched, &sum); err != nil {
				continue
			}
			path := filepath.Join(c.dir, entry.Name())
			if now.Sub(time.Unix(0, fetched)).Abs() >= c.age {
				_ = os.Remove(path)
			} else if !yield(path, sum) {
				return
			}
		}
	}
}

// load adds the blocks to a survey. Whatever cannot be read is left for the server to give again.
func (c cache) load(s *survey, now time.Time) {
	for path, sum := range c.files(now) {
		if b, ok := readBlock(path, sum, s.overlaps); ok {
			s.add(b)
		}
	}
}

// expire removes the blocks that are too old, and reads none.
func (c cache) expire(now time.Time) {
	c.files(now)(func(string, []byte) bool { return false })
}

// readBlock returns a block if it is sound. It reads no further than the span
// unless that is wanted.
func readBlock(path string, sum []byte, wanted func(span) bool) (*block, bool) {
	file, err := os.Open(path)
	if err != nil {
		return nil, false
	}
	defer file.Close() //nolint:errcheck // it is only read
	hash := sha256.New()
	decoder := gob.NewDecoder(io.TeeReader(file, hash))
	var b block
	return &b, decoder.Decode(&b.span) == nil && wanted(b.span) && decoder.Decode(&b.figures) == nil &&
		bytes.Equal(hash.Sum(nil), sum) && len(b.Legs) == len(b.From)*len(b.To) && len(b.Snaps) == len(b.From)+len(b.To)
}
