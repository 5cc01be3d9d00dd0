package main

import (
	"cmp"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/internal/outfile"
	"github.com/dray-fleet/dray/schedule"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/train"
)

type foresightFlags struct {
	settings       train.ForesightSettings
	out            string
	threads, tests int
	force          bool
}

func foresightCommand() *cobra.Command {
	f := foresightFlags{settings: train.DefaultForesightSettings()}
	cmd := &cobra.Command{
		Use:   "foresight --out FILE",
		Short: "Learn the value of where and when a truck ends up, for the trade market",
		Long: "Plays whole days under the trade market, and learns what a truck's time, place and slack are worth\n" +
			"while orders and delays are still to come. The days are those of --scenario or --history or, without\n" +
			"either, a varied mix with notice and noise. FILE is written after each generation.",
		Example: `  dray train foresight --out mine.json
  dray train foresight --history days/*.json --keep-releases --disrupt noise=0.15 --out mine.json
  dray run day.json --foresight mine.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags, s := cmd.Flags(), &f.settings
	daysFlags(cmd, &s.Days)
	disruptFlag(flags, &s.Days.Disrupt)
	flags.IntVar(&s.Generations, "generations", s.Generations, "move the weights `N` times")
	flags.IntVar(&s.Pairs, "pairs", s.Pairs, "play `N` days in a generation, each twice")
	flags.Float64Var(&s.Rounds, "rounds", s.Rounds, "the effort of trading on those days: `N` rounds for each order")
	flags.Uint64Var(&s.Seed, "seed", 0, "the seed `N` of the days and the exploration")
	flags.IntVar(&f.threads, "threads", runtime.GOMAXPROCS(0), "use `N` cores")
	flags.IntVar(&f.tests, "days", 100, "score the result on `N` unseen days")
	flags.StringVar(&f.out, "out", "", "keep the weights in `FILE`")
	flags.BoolVar(&f.force, "force", false, "replace whatever is at --out, and keep no copy")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func (f *foresightFlags) run(cmd *cobra.Command) error {
	ctx, s, log := cmd.Context(), &f.settings, cmd.ErrOrStderr()
	if f.out == "" || f.threads < 1 || f.tests < 1 || f.tests > 100_000 {
		return badInputf("--out must name a file, --threads must be from 1, and --days from 1 to 100000")
	}
	s.Days.Varied = s.Days.Scenario == (sim.Scenario{}) && len(s.Days.History) == 0
	if err := cmp.Or(checkNotInput(f.out, s.Days.History...), outfile.Check(f.out)); err != nil {
		return badInput(err)
	}
	t, err := train.NewForesightTrainer(*s)
	if err == nil && !f.force {
		err = setAside(cmd, schedule.NamedForesight, f.out)
	}
	if err != nil {
		return badInput(err)
	}
	bar := newProgress(log, s.Generations, 0, "training")
	for t.Generation < s.Generations {
		if err := t.Step(ctx, f.threads); err != nil {
			return err
		}
		data, err := t.Weights.Encode(s)
		if err == nil {
			err = outfile.WriteBytes(f.out, data)
		}
		if err != nil {
			return err
		}
		_ = bar.Add(1)
	}
	with, err := t.Score(ctx, &t.Weights, f.tests, f.threads)
	if err != nil {
		return err
	}
	without, err := t.Score(ctx, &schedule.Foresight{}, f.tests, f.threads)
	if err == nil {
		fmt.Fprintf(log, "saved %s: it scores %.3f on unseen days, and no foresight %.3f; lower is better\n", f.out, with, without)
	}
	return err
}
