package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/internal/outfile"
	"github.com/dray-fleet/dray/internal/starter"
)

func initCommand() *cobra.Command {
	var format string
	forms := map[string]func() (starter.Set, error){"csv": starter.CSV, "xlsx": starter.XLSX, "json": starter.JSON}
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write an example day to edit",
		Long: "Writes a day of a Dutch haulier, with real towns and terminals and invented customers, into DIR or\n" +
			"the current directory. If any of its files is there already, it writes nothing.",
		Example: `  dray init
  dray init monday --format xlsx`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			set, err := forms[format]()
			if err != nil {
				return err
			}
			paths, err := writeNew(dir, set.Files)
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s. Put in your own day, then:\n\n  dray check %s\n  dray run %[2]s\n",
				strings.Join(paths, ", "), shellWords(set.Args(dir)))
			return err
		},
	}
	choiceVar(cmd.Flags(), &format, "format", "a file for each table, one workbook, or a day file", "csv", "xlsx", "json")
	return cmd
}

// writeNew writes files into a directory unless any is there, and returns their paths.
func writeNew(dir string, files []starter.File) (paths []string, err error) {
	for _, file := range files {
		path := filepath.Join(dir, file.Name)
		if _, err := os.Lstat(path); err == nil {
			return nil, badInputf("%s exists, so nothing was written; name another directory", path)
		}
		paths = append(paths, path)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, badInput(err)
	}
	for i, path := range paths {
		if err := outfile.WriteBytes(path, files[i].Data); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// shellWords joins arguments for pasting, with quotes that Windows and Unix shells both take.
func shellWords(args []string) string {
	var line strings.Builder
	for _, arg := range args {
		if strings.ContainsAny(arg, " '&();<>|*?#") {
			arg = `"` + arg + `"`
		}
		line.WriteString(" " + arg)
	}
	return strings.TrimSpace(line.String())
}
