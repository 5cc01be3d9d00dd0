package outfile_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/internal/outfile"
)

func TestAFailedWriteLeavesTheOldFileAndNoOther(t *testing.T) {
	dir := t.TempDir()
	path, broken := filepath.Join(dir, "plan.json"), errors.New("broken")
	if err := outfile.WriteBytes(path, []byte("old")); err != nil {
		t.Fatal(err)
	}
	err := outfile.Write(path, func(w io.Writer) error {
		_, err := io.WriteString(w, "half of the new")
		return errors.Join(err, broken)
	})
	data, _ := os.ReadFile(path)
	if files, _ := os.ReadDir(dir); !errors.Is(err, broken) || string(data) != "old" || len(files) != 1 {
		t.Errorf("got %v, %q and %d files", err, data, len(files))
	}
}

func TestALinkAndItsFilesPermissionsAreKept(t *testing.T) {
	dir := t.TempDir()
	path, link := filepath.Join(dir, "private"), filepath.Join(dir, "link")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Symlink(path, link)); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	if err := outfile.WriteBytes(link, []byte("new")); err != nil {
		t.Fatal(err)
	}
	if info, err := os.Stat(path); err != nil || info.Size() != 3 || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestOnlyAnUneditedResultIsReplaced(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "plan.csv")
	for i, step := range []struct{ edit, kept string }{{"", ""}, {"", ""}, {"mine", "plan.kept-1.csv"}, {"", ""}, {"mine again", "plan.kept-2.csv"}} {
		if step.edit != "" {
			if err := os.WriteFile(path, []byte(step.edit), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		kept, err := outfile.WriteSparing(path, func(w io.Writer) error {
			_, err := io.WriteString(w, "result")
			return err
		})
		saved, _ := os.ReadFile(kept)
		if now, _ := os.ReadFile(path); err != nil || !strings.HasSuffix(kept, step.kept) || string(saved) != step.edit || string(now) != "result" {
			t.Errorf("step %d: got %v, %q, and %q in %q", i, err, now, saved, kept)
		}
	}
}
