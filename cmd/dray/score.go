package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/review"
)

type scoreFlags struct {
	playFlags
	plan    string
	results resultFlags
}

func scoreCommand() *cobra.Command {
	var f scoreFlags
	cmd := &cobra.Command{
		Use:   "score [DAY] --plan FILE",
		Short: "Check a plan made by hand, and compare it with dray's",
		Long: "Works out a plan under the day's rules, lists every rule that it breaks, and prints its KPIs\n" +
			"beside those of dray's own plan. A sheet needs the columns order and truck, with each truck's\n" +
			"rows in sequence, and may have depart. Both plans are scored without the day's disruptions.\n\n" +
			"The exit status is 0 if the plan breaks no rule, 1 if it does, and 2 if it cannot be read.",
		Example: `  dray score day.json --plan mine.xlsx
  dray run day.json --plan plan.csv && dray score day.json --plan plan.csv
  dray score day.json --plan mine.xlsx --out final.xlsx --report final.html
  dray score day.json --plan mine.csv --json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.results.check("", append(f.inputs(args), f.plan)); err != nil {
				return err
			}
			return f.open(cmd, args, func(day *loadedDay) error { return f.score(cmd, day) })
		},
	}
	flags := cmd.Flags()
	f.register(flags)
	flags.StringVar(&f.plan, "plan", "", "read the plan from a CSV, XLSX or JSON `FILE`")
	f.results.registerFiles(flags, "out", "the worked-out plan")
	flags.BoolVar(&f.results.json, "json", false, "print the breaches, the worked-out plan and dray's KPIs as JSON, and nothing else")
	cobra.CheckErr(cmd.MarkFlagRequired("plan"))
	return cmd
}

func (f *scoreFlags) score(cmd *cobra.Command, day *loadedDay) error {
	rows, err := dayfile.LoadPlanRows(f.plan, day.Date())
	if err != nil {
		return badInput(err)
	}
	if day.setup, err = review.Undisrupted(day.setup); err != nil {
		return err
	}
	card, err := review.Score(day.setup, rows, day.Date())
	if err != nil {
		return err
	}
	shown := day.show(card.Plan, filepath.Base(f.plan), fmt.Sprintf("dray plans with policy %s, market %s", f.policyName(), f.options.Market))
	if shown.Baseline, err = day.result(cmd.Context(), "dray", f.options); err != nil {
		return err
	}
	if err := f.results.writeFiles(cmd, shown.WithBreaches(card.Breaches)); err != nil {
		return err
	}
	if !f.results.timelines {
		card.Plan.Timelines = nil
	}
	if f.results.json {
		err = dayfile.WriteJSON(cmd.OutOrStdout(), &struct {
			Breaches []review.Breach `json:"breaches"`
			*freight.Plan
			Ours freight.KPIs `json:"dray_kpis"`
		}{card.Breaches, card.Plan, shown.Baseline.KPIs})
	} else {
		err = shown.WriteScore(cmd.OutOrStdout(), card.Breaches)
	}
	if err == nil && len(card.Breaches) > 0 {
		return fmt.Errorf("%s breaks the day's rules", f.plan)
	}
	return err
}
