package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dray-fleet/dray/report"
	"github.com/dray-fleet/dray/whatif"
)

func whatifCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "whatif",
		Short: "Find the conditions that would hurt most, and the decisions that hold up",
		Long: "Learns a surrogate of the outcome, and evolves hard conditions against decisions on it.\n" +
			"The exit status is 1 if the surrogate is not good enough to advise from.",
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return badInputf("say what to ask about: 'dray whatif history TABLE' or 'dray whatif fleet DAY'")
		},
	}
	cmd.AddCommand(whatifHistoryCommand(), whatifFleetCommand())
	return cmd
}

// whatifFlags are those that both kinds of what-if take.
type whatifFlags struct {
	options     whatif.Options
	page, rules string
	json        bool
}

// register adds all but --seed, which a day's flags bring with them.
func (f *whatifFlags) register(flags *pflag.FlagSet, defaults whatif.Options) {
	f.options = defaults
	choiceVar(flags, &f.options.Surrogate, "surrogate", "the model to search on; best is whichever does best on held-out rows", whatif.Surrogates()...)
	flags.IntVar(&f.options.Population, "population", defaults.Population, "evolve `N` sets of conditions against as many of decisions")
	flags.IntVar(&f.options.Generations, "generations", defaults.Generations, "breed each side `N` times")
	flags.IntVar(&f.options.Threads, "threads", 0, "use `N` cores; the result is the same (default: all)")
	flags.StringVar(&f.page, "report", "", "write a page with the findings, curves and heat maps to `FILE`; it works offline")
	flags.StringVar(&f.rules, "rules", "", "write what the surrogates learnt to `FILE`, as rules")
	flags.BoolVar(&f.json, "json", false, "print the result as JSON, and nothing else")
}

// check refuses, before any work, bad options and outputs that could not or must not be written.
func (f *whatifFlags) check(inputs []string) error {
	if err := f.options.Validate(); err != nil {
		return badInput(err)
	}
	var paths []string
	for _, path := range []string{f.page, f.rules} {
		if path != "" {
			paths = append(paths, path)
		}
	}
	return badInput(checkOutputs(paths, inputs))
}

// present writes the files and prints the result. A refusal is shown like any other, and is then an error.
func (f *whatifFlags) present(cmd *cobra.Command, r *whatif.Result) error {
	if f.page != "" {
		if err := writeResult(cmd, f.page, r.WritePage); err != nil {
			return err
		}
	}
	if f.rules != "" && r.Surrogate != nil {
		if err := writeResult(cmd, f.rules, r.Surrogate.WriteRules); err != nil {
			return err
		}
	}
	write := r.WriteText
	if f.json {
		write = r.WriteJSON
		for _, warning := range r.Warnings() {
			cmd.PrintErrf("dray: %s\n", report.Printable(warning))
		}
	}
	if err := write(cmd.OutOrStdout()); err != nil || r.Refusal == "" {
		return err
	}
	return fmt.Errorf("cannot advise: %s", r.Refusal)
}
