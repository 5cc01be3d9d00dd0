package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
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

// A caseList names the days that a run wrote, with their digests. Only those may be replaced or removed.
type caseList struct {
	Version int               `json:"version"`
	SHA256  map[string]string `json:"sha256"`
}

const caseListName = ".dray-whatif"

var caseName = regexp.MustCompile(`(?i)^risk-\d+(-answered)?\.json$`)

func caseDigest(day []byte) string { return fmt.Sprintf("%x", sha256.Sum256(day)) }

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
	return f, outfile.Check(filepath.Join(dir, caseListName))
}

// close takes away a new folder that has stayed empty.
func (f *caseFolder) close() {
	if f.made {
		_ = os.Remove(f.dir) // It fails if there is anything in it.
	}
}

// earlier returns the paths of an earlier run's days. Any other file of such a name is an
// error, since it would be lost or would pass for one of this run's.
func (f *caseFolder) earlier() (paths []string, err error) {
	var list caseList
	if data, err := os.ReadFile(filepath.Join(f.dir, caseListName)); err == nil {
		_ = json.Unmarshal(data, &list) // A damaged list vouches for nothing.
	}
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
		if day, err := os.ReadFile(path); err != nil || caseDigest(day) != list.SHA256[entry.Name()] {
			return nil, fmt.Errorf("%s is not as a run left it, and may be your own; move it, or choose another folder", path)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

// save puts some days in the place of an earlier run's, and says which need a change of policy as well.
func (f *caseFolder) save(cmd *cobra.Command, cases []whatif.Case) error {
	list, days := caseList{1, map[string]string{}}, make([]bytes.Buffer, len(cases))
	for i, c := range cases {
		if err := dayfile.Write(&days[i], c.Day); err != nil {
			return err
		}
		list.SHA256[c.Name+".json"] = caseDigest(days[i].Bytes())
	}
	// In this order, the list vouches for every day in the folder wherever the run is stopped.
	earlier, err := f.earlier()
	for _, path := range earlier {
		err = errors.Join(err, os.Remove(path))
	}
	if err != nil {
		return err
	}
	if err := outfile.Write(filepath.Join(f.dir, caseListName), func(w io.Writer) error { return dayfile.WriteJSON(w, list) }); err != nil {
		return err
	}
	for i, c := range cases {
		path := filepath.Join(f.dir, c.Name+".json")
		if err := outfile.WriteBytes(path, days[i].Bytes()); err != nil {
			return err
		}
		if c.Policies != nil {
			cmd.PrintErrf("dray: run %s with --policy %s\n", path, strings.Join(c.Policies, " --policy "))
		}
	}
	return nil
}
