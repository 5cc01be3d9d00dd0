package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.uber.org/zap"

	"github.com/dray-fleet/dray/experiments"
)

// studyFlags say where a study runs, and where its results go.
type studyFlags struct {
	out     string
	options experiments.Options
	spread  spreadFlags
}

func (f *studyFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.out, "out", "", "write the report, plots, CSV files and manifest to `DIR`")
	flags.StringVar(&f.options.Cache, "cache", "", "keep finished jobs in `DIR`, which studies may share (default: jobs, under --out)")
	flags.IntVar(&f.options.Threads, "threads", runtime.GOMAXPROCS(0), "run `N` jobs at once on this machine")
	f.spread.add(flags)
}

func (a *app) experimentCommand() *cobra.Command {
	var f studyFlags
	var inputs experiments.Inputs
	cmd := &cobra.Command{
		Use:   "experiment FILE.toml --out DIR",
		Short: "Run a study: train, test on equal days, and report",
		Long: "Runs the grid of days, policies, training settings and seeds that a study file declares, and writes\n" +
			"DIR/report.html with its plots and CSV files. Run it again after an interruption or a change to\n" +
			"the file, and it does only what is missing.",
		Example: `  dray experiment studies/learning-curves.toml --out out/curves --quick
  dray experiment studies/double-dqn.toml --out out/double --cache out/jobs
  dray experiment studies/transfer.toml --out out/transfer --history days/*.json
  dray experiment studies/ablation.toml --out out/ablation --nats-listen 0.0.0.0:4222 --identity certs/board.pem`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			study, err := experiments.Load(args[0], inputs)
			if err != nil {
				return badInput(err)
			}
			grid, err := experiments.NewGrid(cmd.Context(), study)
			if err != nil {
				return badInputf("%s: %w", args[0], err)
			}
			return f.run(cmd, a.logger, grid)
		},
	}
	flags := cmd.Flags()
	f.add(flags)
	historyFlag(cmd, &inputs.History, 1, "the day files, `FILE...`, that \"history = true\" stands for")
	flags.BoolVar(&inputs.Quick, "quick", false, "try the study out, on a few episodes, days and rounds")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func (f *studyFlags) run(cmd *cobra.Command, logger *zap.Logger, grid *experiments.Grid) error {
	options, log := f.options, cmd.ErrOrStderr()
	if options.Threads < 0 || options.Threads == 0 && !f.spread.wanted() {
		return badInputf("--threads is %d; it must be at least 1, or 0 with --nats to leave the jobs to workers", options.Threads)
	}
	if cmd.Flags().Changed("out") {
		if f.out == "" {
			return badInputf("--out is empty; it must name a directory")
		}
		if err := experiments.CheckFolder(f.out); err != nil {
			return badInput(err)
		}
		if err := os.MkdirAll(f.out, 0o777); err != nil {
			return err
		}
		options.Cache = cmp.Or(options.Cache, filepath.Join(f.out, "jobs"))
	}
	closeQueue, err := f.spread.open(cmd, logger, &options)
	if err != nil {
		return err
	}
	bar := newProgress(log, 100, 0, "")
	progressbar.OptionSetPredictTime(false)(bar)
	meter := studyMeter{log: log, bar: bar, said: time.Now()}
	options.OnProgress = meter.show
	results, err := grid.Run(cmd.Context(), options)
	_ = bar.Clear()
	if closeQueue(); err != nil {
		return err
	}
	if f.out != "" {
		if err := results.Write(f.out); err != nil {
			return err
		}
		fmt.Fprintf(log, "%d jobs, %d of them from the cache; see %s\n", meter.last.Jobs, meter.last.Reused, filepath.Join(f.out, experiments.PageFile))
	}
	return results.WriteText(cmd.OutOrStdout())
}

// A studyMeter shows a bar on a terminal, and everywhere a line for each training
// run that ends and for each minute in which none does.
type studyMeter struct {
	log         io.Writer
	bar         *progressbar.ProgressBar
	said, drawn time.Time
	last        experiments.Progress
}

func (m *studyMeter) show(p experiments.Progress) {
	m.last = p
	if p.Trained == "" && time.Since(m.drawn) < time.Second/4 {
		return
	}
	status := fmt.Sprintf("%d of %d jobs", p.Done, p.Jobs)
	if p.Left > 0 {
		status += fmt.Sprintf(", about %v left", p.Left.Round(time.Second))
	}
	var news string
	switch {
	case p.Diverged:
		news = fmt.Sprintf("%q diverged", p.Trained)
	case p.Trained != "":
		news = fmt.Sprintf("trained %q", p.Trained)
	case time.Since(m.said) > time.Minute:
		news = fmt.Sprintf("%.0f%% of the work is done", 100*p.Share)
	}
	if m.drawn = time.Now(); news != "" {
		_, m.said = m.bar.Clear(), m.drawn
		fmt.Fprintf(m.log, "%s; %s\n", news, status)
	}
	m.bar.Describe(status)
	_ = m.bar.Set(int(100 * p.Share))
}
