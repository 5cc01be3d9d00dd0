package outfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A result is known by the last digits of its modification time, which any edit resets.
// That needs no room in its format and no record elsewhere. NTFS counts in 100 ns, so
// an edit passes for the seal at worst once in 100,000 times.
const (
	sealPeriod = 10 * time.Millisecond
	seal       = 3_729_100 * time.Nanosecond
)

// WriteSparing is [Write] for a result that people may go on to edit. A file at path that
// it did not write, or that has been changed since, moves to the name that it returns,
// such as plan.kept-1.xlsx. So does every file on a disk that rounds its times.
func WriteSparing(path string, fill func(io.Writer) error) (kept string, err error) {
	err = write(path, fill, func(draft, path string) error {
		// Without its seal, the result is only kept once too often.
		_ = os.Chtimes(draft, time.Time{}, time.Now().Add(-seal).Truncate(sealPeriod).Add(seal))
		if kept, err = spare(path); err != nil {
			return err
		}
		return os.Rename(draft, path)
	})
	return kept, err
}

// Clear removes a result that [WriteSparing] wrote, and moves any other file as that does.
func Clear(path string) (kept string, err error) {
	if kept, err = spare(path); kept != "" || err != nil {
		return kept, err
	}
	return "", os.Remove(path)
}

// spare moves a file aside unless it is missing, empty or sealed, and returns its new name.
func spare(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || info.Size() == 0 || time.Duration(info.ModTime().Nanosecond())%sealPeriod == seal {
		return "", nil //nolint:nilerr // there is nothing to lose
	}
	ending := filepath.Ext(path)
	for n := 1; ; n++ {
		name := fmt.Sprintf("%s.kept-%d%s", strings.TrimSuffix(path, ending), n, ending)
		if _, err := os.Lstat(name); err == nil {
			continue
		} else if !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		if err := os.Rename(path, name); err != nil {
			return "", err
		}
		return name, nil
	}
}
