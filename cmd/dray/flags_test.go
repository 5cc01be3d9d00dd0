package main

import (
	"slices"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestAFlagTakesTheSameKindOfValueInEveryCommand(t *testing.T) {
	// These take the same thing everywhere, but each command has its own words or range for it.
	worded := []string{"baseline", "format", "from", "market", "out", "policy"}
	first := map[string][2]string{}
	var walk func(cmd *cobra.Command)
	walk = func(cmd *cobra.Command) {
		cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			value, _ := pflag.UnquoteUsage(flag)
			if slices.Contains([]string{"int", "uint", "float", "string", "strings", "duration"}, value) {
				t.Errorf("%s --%s calls its value %s", cmd.CommandPath(), flag.Name, value)
			}
			if other, seen := first[flag.Name]; !seen {
				first[flag.Name] = [2]string{cmd.CommandPath(), value}
			} else if other[1] != value && !slices.Contains(worded, flag.Name) {
				t.Errorf("--%s takes %s in %s, and %s in %s", flag.Name, other[1], other[0], value, cmd.CommandPath())
			}
		})
		for _, sub := range cmd.Commands() {
			walk(sub)
		}
	}
	walk(new(app).root())
}
