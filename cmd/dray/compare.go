package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/experiments"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

func (a *app) compareCommand() *cobra.Command {
	var f studyFlags
	var policies, rivals []string
	var days sim.Days
	study := experiments.Study{Title: "Policies compared", Seeds: 1}
	cmd := &cobra.Command{
		Use:   "compare (--scenario N | DAY...) [--policy POLICY]... [--market MARKET]...",
		Short: "Compare a few policies and markets on the same days",
		Long: "Plays each policy under each market, and random and earliest-deadline, on generated days or on day files.\n" +
			"Prints their means, and their paired differences from the baseline with 95% intervals over the days.",
		Example: `  dray compare --scenario 2
  dray compare --scenario 4 --days 30 --policy mine.safetensors --policy q --baseline q
  dray compare days/*.json --policy closest --policy 'q + port=closest' --out out/real
  dray compare --scenario 4 --days 10 --policy q --market auction --market 'trade view=5' --market hindsight
  dray compare --scenario 2 --rival 'q (trade)' --rival 'closest (auction)' --baseline 'q (trade)'`,
		RunE: func(cmd *cobra.Command, files []string) error {
			switch generated := cmd.Flags().Changed("scenario"); {
			case generated == (len(files) > 0):
				return badInputf("give either --scenario or day files")
			case !generated && cmd.Flags().Changed("days"):
				return badInputf("--days counts generated days; day files are all played")
			}
			set := experiments.DaySet{Days: days, Files: files}
			set.Name = set.Describe()
			study.Days = []experiments.DaySet{set}
			if len(rivals) > 0 && !cmd.Flags().Changed("policy") {
				policies = nil
			}
			for _, name := range policies {
				study.Policies = append(study.Policies, experiments.ParseFixed(name))
			}
			for _, name := range rivals {
				study.Rivals = append(study.Rivals, experiments.ParseRival(name))
			}
			grid, err := experiments.NewGrid(cmd.Context(), &study)
			if err != nil {
				return badInput(err)
			}
			return f.run(cmd, a.logger, grid)
		},
	}
	flags := cmd.Flags()
	f.add(flags)
	scenarioFlags(flags, &days.Scenario)
	disruptFlag(flags, &days.Disrupt)
	flags.IntVar(&study.TestDays, "days", experiments.DefaultTestDays, "play the `N` days that dray generate makes for seeds 0 to N-1")
	flags.StringArrayVar(&policies, "policy", []string{"closest", "latest-departure", policy.DefaultName},
		"`NAME_OR_FILE`, repeatable: a rival. Mix by truck type as 'closest + port=q'")
	flags.StringVar(&study.Baseline, "baseline", policy.BaselineName, "the `RIVAL` that the others are set against, by its name in the results")
	flags.StringArrayVar(&study.Markets, "market", nil, "`MARKET`, repeatable: one of "+strings.Join(experiments.Markets(), ", ")+",\n"+
		"with any settings, as in 'trade view=5 loss=0.1' (default first-free)")
	flags.StringArrayVar(&rivals, "rival", nil, "`'POLICY (MARKET)'` or a planner, repeatable: one chosen pair, in place of the default policies")
	return cmd
}
