package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/report"
	"github.com/dray-fleet/dray/review"
)

func explainCommand() *cobra.Command {
	var (
		f           playFlags
		order       string
		all, asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "explain [DAY] --order ID",
		Short: "Say why an order went to its truck, or to none",
		Long: "Replays the day as dray run would with the same flags. Gives each truck's bid or refusal while\n" +
			"the order was on the board, and what the other trucks would have made of it.",
		Example: `  dray explain --order O17
  dray explain day.json --order O17 --policy closest --all
  dray explain day.json --order O17 --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return f.open(cmd, args, func(day *loadedDay) error {
				if f.options.Time > 0 {
					cmd.PrintErrln("dray: under --time no two runs are alike, so this explains a plan of its own; --rounds repeats")
				}
				explanation, err := review.Explain(cmd.Context(), day.setup, f.options, order)
				switch {
				case errors.Is(err, review.ErrNoSuchOrder):
					return badInput(err)
				case err != nil:
					return err
				case asJSON:
					return dayfile.WriteJSON(cmd.OutOrStdout(), explanation)
				}
				return report.WriteExplanation(cmd.OutOrStdout(), explanation, day.Date(), all)
			})
		},
	}
	flags := cmd.Flags()
	f.register(flags)
	flags.StringVar(&order, "order", "", "the `ID` of the order")
	flags.BoolVar(&all, "all", false, "list every call and truck, not a summary of alike ones")
	flags.BoolVar(&asJSON, "json", false, "print every call and truck as JSON, and nothing else")
	cobra.CheckErr(cmd.MarkFlagRequired("order"))
	return cmd
}
