package main

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/internal/outfile"
	"github.com/dray-fleet/dray/whatif"
)

// A caseFolder holds the day files of one what-if, beside whatever its user keeps there.
type caseFolder struct {
	dir    string
	inputs []string
	made   bool
}

var caseName = regexp.MustCompile(`(?i)^risk-\d+(-answered)?\.json$`)

// openCaseFolder refuses, before any work, a folder in which the days could not be saved.
func openCaseFolder(dir string, inputs []string) (*caseFolder, error) {
	_, err := os.Stat(dir)
	f := &caseFolder{dir, inputs, errors.Is(err, fs.ErrNotExist)}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if _, err := f.earlier(); err != nil {
		return nil, err
	}
	return f, outfile.Check(filepath.Join(dir, "risk-1.json"))
}

// close takes away a new folder that has stayed empty.
func (f *caseFolder) close() {
	if f.made {
		_ = os.Remove(f.dir) // It fails if there is anything in it.
	}
}

// earlier returns the paths of the files that would pass for this run's days. None may be an input.
func (f *caseFolder) earlier() (paths []string, err error) {
	entries, err := os.ReadDir(f.dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if !caseName.MatchString(entry.Name()) {
			continue
		}
		path := filepath.Join(f.dir, entry.Name())
		if err := checkNotInput(path, f.inputs...); err != nil {
			return nil, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// save puts some days in the place of an earlier run's, and says which need a change of policy as well.
func (f *caseFolder) save(cmd *cobra.Command, cases []whatif.Case) error {
	earlier, err := f.earlier()
	if err != nil {
		return err
	}
	for _, path := range earlier {
		kept, err := outfile.Clear(path)
		if sayKept(cmd, path, kept); err != nil {
			return err
		}
	}
	for _, c := range cases {
		path := filepath.Join(f.dir, c.Name+".json")
		if err := writeResult(cmd, path, func(w io.Writer) error { return dayfile.Write(w, c.Day) }); err != nil {
			return err
		}
		if c.Policies != nil {
			cmd.PrintErrf("dray: run %s with --policy %s\n", path, strings.Join(c.Policies, " --policy "))
		}
	}
	return nil
}
