package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/experiments"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

func compareCommand() *cobra.Command {
	var f studyFlags
	var policies []string
	var scenario sim.Scenario
	study := experiments.Study{Title: "Policies compared", Seeds: 1, Markets: make([]string, 1)}
	cmd := &cobra.Command{
		Use:   "compare (--scenario N | DAY...) [--policy POLICY]...",
		Short: "Compare a few policies on the same days",
		Long: "Plays each policy, and random and earliest-deadline, on generated days or on day files. Prints their\n" +
			"means, and their paired differences from the baseline with 95% intervals over the days.",
		Example: `  dray compare --scenario 2
  dray compare --scenario 4 --days 30 --policy mine.safetensors --policy q --baseline q
  dray compare days/*.json --policy closest --policy 'q + port=closest' --out out/real`,
		RunE: func(cmd *cobra.Command, files []string) error {
			switch generated := cmd.Flags().Changed("scenario"); {
			case generated == (len(files) > 0):
				return badInputf("give either --scenario or day files")
			case !generated && cmd.Flags().Changed("days"):
				return badInputf("--days counts generated days; day files are all played")
			}
			set := experiments.DaySet{Days: sim.Days{Scenario: scenario}, Files: files}
			set.Name = set.Describe()
			study.Days = []experiments.DaySet{set}
			for _, specs := range policies {
				study.Policies = append(study.Policies, strings.Split(specs, " + "))
			}
			grid, err := experiments.NewGrid(cmd.Context(), &study)
			if err != nil {
				return badInput(err)
			}
			return f.run(cmd, grid)
		},
	}
	flags := cmd.Flags()
	f.add(flags)
	scenarioFlags(flags, &scenario)
	flags.IntVar(&study.TestDays, "days", experiments.DefaultTestDays, "play the `N` days that dray generate makes for seeds 0 to N-1")
	flags.StringArrayVar(&policies, "policy", []string{"closest", "latest-departure", policy.DefaultName},
		"`NAME_OR_FILE`, repeatable: a rival. Mix by truck type as 'closest + port=q'")
	flags.StringVar(&study.Baseline, "baseline", policy.BaselineName, "the `POLICY` that the others are set against")
	choiceVar(flags, &study.Markets[0], "market", "how orders are awarded", experiments.Markets()...)
	return cmd
}
