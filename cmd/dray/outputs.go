package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/internal/outfile"
)

// checkOutputs refuses a path that is given twice, is an input, or cannot be written.
func checkOutputs(paths, inputs []string) error {
	seen := map[string]bool{}
	for _, path := range paths {
		whole, err := filepath.Abs(path)
		if err != nil {
			return err
		}
		if seen[whole] {
			return badInputf("%s is given for two outputs", path)
		}
		seen[whole] = true
		if err := checkNotInput(path, inputs...); err != nil {
			return err
		}
		if err := outfile.Check(path); err != nil {
			return err
		}
	}
	return nil
}

// writeResult writes a file, and says so if somebody's work had to make way for it.
func writeResult(cmd *cobra.Command, path string, fill func(io.Writer) error) error {
	kept, err := outfile.WriteSparing(path, fill)
	sayKept(cmd, path, kept)
	return err
}

func sayKept(cmd *cobra.Command, path, kept string) {
	if kept != "" {
		cmd.PrintErrf("dray: %s was not as dray left it, so it is kept as %s\n", path, kept)
	}
}

// checkNotInput refuses an output that would replace one of the inputs.
func checkNotInput(output string, inputs ...string) error {
	target, err := os.Stat(output)
	if err != nil || !target.Mode().IsRegular() {
		return nil //nolint:nilerr // there is nothing to lose
	}
	for _, input := range inputs {
		if source, err := os.Stat(input); err == nil && os.SameFile(source, target) {
			return badInputf("%s is an input; writing to it would lose it", output)
		}
	}
	return nil
}

// setAside adds the first free number to the names of an earlier run's files: its
// weights, and any beside them. It refuses to move weights that load cannot read.
func setAside[T any](cmd *cobra.Command, load func(string) (T, error), paths ...string) error {
	weights := paths[0]
	paths = slices.DeleteFunc(paths, func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || !info.Mode().IsRegular() || info.Size() == 0
	})
	if slices.Contains(paths, weights) {
		if _, err := load(weights); err != nil {
			return fmt.Errorf("%s is in the way, and no such training wrote it; --force replaces it", weights)
		}
	}
	var suffix string
	taken := func(path string) bool {
		_, err := os.Lstat(path + suffix)
		return err == nil
	}
	for n := 1; slices.ContainsFunc(paths, taken); n++ {
		suffix = fmt.Sprint(".", n)
	}
	for _, path := range paths {
		if err := os.Rename(path, path+suffix); err != nil {
			return err
		}
		cmd.PrintErrf("the earlier %s is now %[1]s%s\n", path, suffix)
	}
	return nil
}
