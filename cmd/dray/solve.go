package main

import (
	"runtime"
	"time"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/schedule"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/solve"
)

type solveFlags struct {
	options sim.Options
	day     dayFlags
	results resultFlags
	replan  bool
	threads int
}

func solveCommand() *cobra.Command {
	var f solveFlags
	cmd := &cobra.Command{
		Use:   "solve [DAY]",
		Short: "Plan a day centrally, with hindsight or as it unfolds",
		Long: "Plans the day with every order known in advance, by the prices and moves that the trucks trade by.\n" +
			"That is the yardstick for dray run. With --replan it knows an order only from its release, and plans\n" +
			"again at each event.",
		Example: `  dray solve day.json --time 10s --json > plan.json
  dray solve day.json --rounds 100 --threads 1 --report day.html
  dray solve day.json --replan --foresight ` + schedule.None + ` --disrupt noise=0.2`,
		Args: cobra.MaximumNArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	settingFlags(flags, &f.options, "time", "rounds", "even", "change-price", "foresight")
	flags.BoolVar(&f.replan, "replan", false, "know an order only from its release")
	flags.IntVar(&f.threads, "threads", runtime.GOMAXPROCS(0), "use `N` cores: for searches side by side, or in a large fleet for one")
	flags.Uint64Var(&f.options.Seed, "seed", 0, "the seed `N` of the search, and of --disrupt")
	f.day.addTo(flags)
	f.results.register(flags)
	cmd.MarkFlagsMutuallyExclusive("time", "rounds")
	return cmd
}

func (f *solveFlags) run(cmd *cobra.Command, args []string) error {
	began := time.Now()
	if f.threads < 1 || f.threads > solve.MaxThreads {
		return badInputf("--threads is %d; it must be from 1 to %d", f.threads, solve.MaxThreads)
	}
	if err := f.results.check("", f.day.files(args)); err != nil {
		return err
	}
	day, err := f.day.load(cmd, args, f.options.Seed)
	if err != nil {
		return err
	}
	f.options.Timelines, f.options.Market = f.results.needTimelines(), solve.Hindsight
	if f.replan {
		f.options.Market = solve.Central
	}
	if f.options.Time > 0 { // reading the day counts too
		f.options.Time = max(f.options.Time-time.Since(began), 1)
	}
	plan, err := solve.Run(cmd.Context(), day.setup, f.options, f.threads)
	if err != nil {
		return err
	}
	return f.results.present(cmd, day, day.show(plan, f.options.Market, "planned centrally"))
}
