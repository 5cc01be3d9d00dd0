package main

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/whatif"
)

type whatifFleetFlags struct {
	whatifFlags
	play         playFlags
	spec         whatif.FleetSpec
	alternatives []string
	out          string
}

func whatifFleetCommand() *cobra.Command {
	f := whatifFleetFlags{spec: whatif.DefaultFleetSpec()}
	cmd := &cobra.Command{
		Use:   "fleet [DAY]",
		Short: "Ask what if of a fleet's day, and check the answers in the simulator",
		Long: "Plays a day many times with breakdowns, surges, terminal delays, slow roads and short notice, against charters,\n" +
			"moved shifts, moved homes and other policies. Lists the worst conditions and the best responses within\n" +
			"the budgets, with their lateness on fresh seeds. The day is given as for dray run.",
		Example: `  dray whatif fleet day.json --report whatif.html
  dray whatif fleet day.json --disruptions 2 --charters 1 --shifts 0 --out worst
  dray whatif fleet --orders orders.xlsx --trucks trucks.xlsx --surge 0.2`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	flags, b, v := cmd.Flags(), &f.spec.Budgets, &f.spec.Severity
	flags.SortFlags = false
	flags.IntVar(&b.Disruptions, "disruptions", b.Disruptions, "let `N` things go wrong at once")
	flags.IntVar(&b.Charters, "charters", b.Charters, "hire up to `N` trucks")
	flags.IntVar(&b.Shifts, "shifts", b.Shifts, "move the shifts of up to `N` trucks")
	flags.IntVar(&b.Homes, "homes", b.Homes, "move up to `N` trucks to another terminal")
	flags.IntVar(&b.Policies, "policies", b.Policies, "change the policy of up to `N` types of truck")
	flags.StringArrayVar(&f.alternatives, "try", []string{policy.DefaultName, policy.BaselineName, "closest", "latest-departure"},
		"a policy, by `NAME_OR_FILE`, that they may change to; repeatable")
	flags.IntVar(&v.Broken, "broken", v.Broken, "a breakdown stops `N` trucks of a type; here and below, 0 leaves the kind out")
	flags.Float64Var(&v.Surge, "surge", v.Surge, "a surge adds this `SHARE` of a zone's orders")
	flags.Float64Var(&v.Delay, "terminal-delay", v.Delay, "a delayed terminal holds each truck for so many `MINUTES`")
	flags.Float64Var(&v.Slowdown, "slowdown", v.Slowdown, "slow roads lose this `SHARE` of their speed")
	flags.Float64Var(&v.Notice, "notice", v.Notice, "short notice is so many `MINUTES` before the deadline")
	flags.IntVar(&f.spec.Simulations, "simulations", f.spec.Simulations, "play at most `N` days, the check included")
	flags.BoolVar(&f.spec.Random, "random", false, "compare with random search, which takes twice as many simulations again")
	flags.StringVar(&f.out, "out", "", "write each risk, with and without its best response, as a day file in `DIR`, in place of an earlier run's")
	f.register(flags, whatif.DefaultFleetOptions())
	f.play.register(flags)
	flags.Lookup("seed").Usage = "the seed `N` of the search, and of --disrupt"
	// Thousands of days of trading would take too long to be the default.
	f.play.options.Market, flags.Lookup("market").DefValue = f.spec.Run.Market, f.spec.Run.Market
	return cmd
}

func (f *whatifFleetFlags) run(cmd *cobra.Command, args []string) error {
	inputs := slices.Concat(f.play.inputs(args), f.alternatives)
	var folder *caseFolder
	if f.out != "" {
		var err error
		if folder, err = openCaseFolder(f.out, inputs); err != nil {
			return badInputf("--out: %w", err)
		}
		defer folder.close()
	}
	if err := f.check(inputs); err != nil {
		return err
	}
	for _, name := range f.alternatives {
		if name == f.play.policyName() {
			continue // Every truck follows it already.
		}
		p, err := policy.Named(name)
		if err != nil {
			return badInputf("--try: %w", err)
		}
		f.spec.Alternatives = append(f.spec.Alternatives, whatif.NamedPolicy{Name: name, Policy: p})
	}
	return f.play.open(cmd, args, func(day *loadedDay) error {
		total := f.spec.Simulations
		if f.spec.Random {
			total *= 3
		}
		f.spec.Run, f.options.Seed = f.play.options, f.play.options.Seed
		bar := newProgress(cmd.ErrOrStderr(), max(total, 1), 0, "simulations")
		defer bar.Clear() //nolint:errcheck // it is only a bar
		f.spec.OnProgress = func(played int) { _ = bar.Set(min(played, total-1)) }
		fleet, err := whatif.NewFleet(day.setup, day.title, f.spec)
		if err != nil {
			return badInput(err)
		}
		result, err := fleet.Advise(cmd.Context(), f.options)
		if err != nil {
			return err
		}
		_ = bar.Clear()
		if folder != nil {
			if err := folder.save(cmd, fleet.Cases(result)); err != nil {
				return err
			}
		}
		return f.present(cmd, result)
	})
}
