package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/whatif"
)

type historyFlags struct {
	whatifFlags
	spec     whatif.Spec
	settings string
}

func whatifHistoryCommand() *cobra.Command {
	f := historyFlags{spec: whatif.DefaultSpec()}
	cmd := &cobra.Command{
		Use:   "history TABLE (--settings FILE | --conditions A,B --decisions C,D --outcome E)",
		Short: "Ask what if of a table of past cases",
		Long: "Reads a CSV or XLSX table (- for standard input) with a row for each past case. Learns when the outcome is\n" +
			"bad, tests that on held-out rows, and lists the worst conditions and the best decisions against them.",
		Example: `  dray whatif history trips.csv --conditions customer,weight --decisions carrier,mode --outcome late
  dray whatif history trips.xlsx --conditions 'site_*' --decisions carrier --outcome 'delivered > promised' --time-column promised
  dray whatif history trips.csv --settings trips.toml --report whatif.html`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd, args[0]) },
	}
	flags, s := cmd.Flags(), &f.spec
	flags.StringVar(&f.settings, "settings", "", "take the table's settings from a TOML `FILE`; flags override it")
	flags.StringSliceVar(&s.Conditions, "conditions", nil, "the `COLUMNS` that you cannot choose; name* is all that begin so")
	flags.StringSliceVar(&s.Decisions, "decisions", nil, "the `COLUMNS` that you can choose")
	flags.StringVar(&s.Outcome, "outcome", "", "what is `BAD`: a yes/no column, a figure (above its mean), or a comparison such as\n'delivered > promised', 'margin < mean' or 'on_time = no'")
	flags.StringVar(&s.Group, "group", "", "hold out rows with one value in this `COLUMN` together, such as the lines of a shipment")
	flags.StringVar(&s.Time, "time-column", "", "hold out the latest rows by this `COLUMN`")
	flags.StringSliceVar(&s.Categories, "categories", nil, "`COLUMNS` whose numbers are names, and are not to be binned")
	flags.StringSliceVar(&s.Trust, "trust", nil, "`COLUMNS` to keep even if they seem to give the outcome away")
	flags.IntVar(&s.Bins, "bins", s.Bins, "cut a column's figures into `N` ranges")
	flags.IntVar(&s.Rare, "rare", s.Rare, "pool the values that are in fewer than `N` rows")
	optionalChoiceVar(flags, &s.Fitness, "fitness", "the experiment, E1 to E4, that the advice comes from", whatif.Fitnesses()...)
	flags.StringVar(&s.Sheet, "sheet", "", "the `NAME` of the workbook's sheet")
	optionalChoiceVar(flags, &s.DateOrder, "date-order", "how to read a date such as 01/02/2024", "dmy", "mdy", "ymd")
	optionalChoiceVar(flags, &s.Decimal, "decimal", "the decimal mark in a number such as 1,234", "point", "comma")
	f.register(flags, whatif.DefaultOptions())
	flags.Uint64Var(&f.options.Seed, "seed", 0, "the seed `N` of the held-out rows and of the search")
	return cmd
}

func (f *historyFlags) run(cmd *cobra.Command, path string) error {
	if err := f.check([]string{path, f.settings}); err != nil {
		return err
	}
	history, err := f.load(cmd, path)
	if err != nil {
		return badInput(err)
	}
	result, err := history.Advise(cmd.Context(), f.options)
	if err != nil {
		return err
	}
	return f.present(cmd, result)
}

func (f *historyFlags) load(cmd *cobra.Command, path string) (*whatif.History, error) {
	if f.settings != "" {
		file, err := os.Open(f.settings)
		if err != nil {
			return nil, err
		}
		defer file.Close() //nolint:errcheck // it was only read
		flagNames := strings.NewReplacer("_", "-", "time", "time-column")
		flagged := func(key string) bool { return cmd.Flags().Changed(flagNames.Replace(key)) }
		if err := f.spec.Read(file, flagged); err != nil {
			return nil, badInputf("%s: %w", f.settings, err)
		}
	}
	if path == "-" {
		return whatif.ReadHistory(cmd.InOrStdin(), "standard input", f.spec)
	}
	return whatif.LoadHistory(path, f.spec)
}
