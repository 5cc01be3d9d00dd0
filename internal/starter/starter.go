// Package starter holds an example day for planners to edit: a haulier in North
// Brabant, with real towns and terminals and invented customers. It is kept as
// CSV, from which the other forms are derived.
package starter

import (
	"bytes"
	"embed"
	"errors"
	"os"
	"path/filepath"

	"github.com/dray-fleet/dray/dayfile"
)

//go:embed *.csv
var files embed.FS

// tables names each table's file, its sheet and the flag that takes it.
var tables = []string{"orders", "trucks", "places", "terminals"}

// A File is a name and its contents.
type File struct {
	Name string
	Data []byte
}

// A Set is the example in one form.
type Set struct {
	Files []File
	// Args gives the arguments by which dray reads the files from a directory.
	Args func(dir string) []string
}

// CSV returns the example as a file for each table.
func CSV() (Set, error) {
	set := Set{Args: tableArgs(func(table string) string { return table + ".csv" })}
	for _, table := range tables {
		data, err := files.ReadFile(table + ".csv")
		if err != nil {
			return set, err
		}
		set.Files = append(set.Files, File{table + ".csv", data})
	}
	return set, nil
}

func tableArgs(file func(table string) string) func(string) []string {
	return func(dir string) (args []string) {
		for _, table := range tables {
			args = append(args, "--"+table, filepath.Join(dir, file(table)))
		}
		return args
	}
}

// JSON returns the example as a day file, with the rules that spreadsheets get.
func JSON() (set Set, err error) {
	const name = "day.json"
	dir, err := os.MkdirTemp("", "dray-")
	if err != nil {
		return set, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := os.CopyFS(dir, files); err != nil {
		return set, err
	}
	path := func(table string) string { return filepath.Join(dir, table+".csv") }
	read, err := dayfile.LoadTables(dayfile.Tables{Orders: path("orders"), Trucks: path("trucks"), Places: path("places"), Terminals: path("terminals")})
	if err != nil {
		return set, err
	}
	var text bytes.Buffer
	err = dayfile.Write(&text, read.Day)
	return Set{[]File{{name, text.Bytes()}}, func(dir string) []string { return []string{filepath.Join(dir, name)} }}, err
}
