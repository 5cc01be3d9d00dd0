package main

import (
	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/sim"
)

func generateCommand() *cobra.Command {
	var scenario sim.Scenario
	var mishaps sim.Mishaps
	var seed uint64
	cmd := &cobra.Command{
		Use:   "generate --scenario N",
		Short: "Write a generated day to standard output",
		Example: `  dray generate --scenario 4 --seed 7 > day.json
  dray generate --scenario 4 --notice 180 --tiles 10 > wide.json
  dray generate --scenario 2 --disrupt noise=0.2,breakdowns=0.1 > rough.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			day, err := scenario.Generate(seed)
			if err == nil {
				day, err = mishaps.Draw(day, seed)
			}
			if err != nil {
				return badInput(err)
			}
			return dayfile.Write(cmd.OutOrStdout(), day)
		},
	}
	scenarioFlags(cmd.Flags(), &scenario)
	disruptFlag(cmd.Flags(), &mishaps)
	cmd.Flags().Uint64Var(&seed, "seed", 0, "write day `N` of the scenario")
	cobra.CheckErr(cmd.MarkFlagRequired("scenario"))
	return cmd
}
