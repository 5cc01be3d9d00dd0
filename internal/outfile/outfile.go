// Package outfile writes files whole or not at all.
package outfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Write has fill write a file's contents, and puts them at path only if all goes
// well; until then, whatever is there stays. A device or pipe, which cannot be
// replaced, is written directly.
func Write(path string, fill func(io.Writer) error) error { return write(path, fill, os.Rename) }

func write(path string, fill func(io.Writer) error, put func(draft, path string) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	mode := fs.FileMode(0o666)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			file, err := os.OpenFile(path, os.O_WRONLY, 0)
			if err != nil {
				return err
			}
			return errors.Join(fill(file), file.Close())
		}
		mode = info.Mode().Perm()
	}
	draft := filepath.Join(filepath.Dir(path), ".draft-"+rand.Text())
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	defer os.Remove(draft) //nolint:errcheck // it is gone already if all went well
	if err := fill(file); err != nil {
		_ = file.Close()
		return err
	}
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	return put(draft, path)
}

// Check returns the error that [Write] would meet in starting on path, and leaves nothing behind.
func Check(path string) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil // Opening a pipe would end its reader's input.
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	started := errors.New("started")
	if err := Write(path, func(io.Writer) error { return started }); !errors.Is(err, started) {
		return err
	}
	return nil
}

// WriteBytes is [Write] for contents that are already in memory.
func WriteBytes(path string, data []byte) error {
	return Write(path, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}
