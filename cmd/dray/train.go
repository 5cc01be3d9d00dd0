package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/train"
)

type trainFlags struct {
	settings  train.Settings
	set       []string
	out, from string
	resume    bool
	limit     time.Duration
}

func (a *app) trainCommand() *cobra.Command {
	defaults, err := train.Recipe("", "")
	cobra.CheckErr(err)
	f := trainFlags{settings: defaults}
	cmd := &cobra.Command{
		Use:   "train --out FILE",
		Short: "Train a Q-policy centrally",
		Long: "Trains on generated days: those of --scenario or, without it, a varied mix. The best weights so far\n" +
			"are kept in FILE, with the learning curve and a checkpoint beside it. Ctrl-C saves and stops.",
		Example: `  dray train --scenario 2 --out mine.safetensors
  dray train --scenario 4 --notice 120 --from q --out tuned.safetensors
  dray train --out wide.safetensors --set design.width=64 --set gamma=0.998
  dray train --out wide.safetensors --resume`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runTraining(cmd, &f) },
	}
	flags, s := cmd.Flags(), &f.settings
	scenarioFlags(flags, &s.Days.Scenario)
	flags.IntVar(&s.Episodes, "episodes", s.Episodes, "how many days to play")
	flags.IntVar(&s.Threads, "threads", s.Threads, "how many cores to use")
	flags.Uint64Var(&s.Seed, "seed", s.Seed, "seed of the weights, the days and the exploration")
	flags.StringArrayVar(&f.set, "set", nil, "`KEY=VALUE`, repeatable: any other setting")
	flags.StringVar(&f.out, "out", "", "where to keep the best weights")
	flags.StringVar(&f.from, "from", "", "fine-tune the network of this `NAME_OR_FILE`")
	flags.BoolVar(&f.resume, "resume", false, "carry on from the checkpoint beside --out, under its settings")
	flags.DurationVar(&f.limit, "time", 0, "save and stop after this long, such as 5m")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func (f *trainFlags) trainer(files train.Files) (*train.Trainer, error) {
	if f.resume {
		checkpoint, err := os.ReadFile(files.Checkpoint)
		if err != nil {
			return nil, err
		}
		t, err := train.Resume(checkpoint)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", files.Checkpoint, err)
		}
		return t, nil
	}
	s := f.settings
	s.Days.Varied = s.Days.Scenario == sim.Scenario{}
	for _, pair := range f.set {
		key, value, _ := strings.Cut(pair, "=")
		if err := s.Set(key, value); err != nil {
			return nil, err
		}
	}
	if f.from == "" {
		return train.New(s, nil)
	}
	p, err := policy.Named(f.from)
	if err != nil {
		return nil, err
	}
	from, ok := p.(*policy.Q)
	if !ok {
		return nil, fmt.Errorf("--from %s is not a network", f.from)
	}
	return train.New(s, from)
}

func runTraining(cmd *cobra.Command, f *trainFlags) error {
	files := train.FilesFor(f.out)
	t, err := f.trainer(files)
	if err != nil {
		return badInput(err)
	}
	ctx, whole := cmd.Context(), context.WithoutCancel(cmd.Context())
	if f.limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.limit)
		defer cancel()
	}

	log := cmd.ErrOrStderr()
	bar := newProgress(log, t.Settings().Episodes, t.Episode(), "training")
	t.OnLesson = func(episode int) { _ = bar.Set(min(episode, t.Settings().Episodes)) }
	t.OnPoint = func(p train.Point) error {
		_ = bar.Clear()
		fmt.Fprintf(log, "episode %d, %.0f s: %s\n", p.Episode, p.Seconds, describe(p.Evaluation))
		_, err := t.Save(whole, files)
		return err
	}
	stopped := t.Run(ctx)
	_ = bar.Clear()
	if stopped != nil && !errors.Is(stopped, ctx.Err()) {
		return stopped
	}
	best, err := t.Save(whole, files)
	if err != nil {
		return err
	}
	fmt.Fprintf(log, "saved %s after %d episodes: %s\n", files.Policy, t.Episode(), describe(best))
	if stopped != nil {
		fmt.Fprintf(log, "carry on with: dray train --out %s --resume\n", files.Policy)
	}
	return cmd.Context().Err()
}

func describe(e train.Evaluation) string {
	return fmt.Sprintf("lateness %.0f min on unseen days, %.3f of %s's (score %.3f)", e.KPIs.Lateness, e.Ratio, policy.BaselineName, e.Score)
}

// newProgress returns a bar with the time left, which shows only on a terminal.
func newProgress(w io.Writer, total, done int, what string) *progressbar.ProgressBar {
	file, ok := w.(*os.File)
	bar := progressbar.NewOptions(total,
		progressbar.OptionSetWriter(w),
		progressbar.OptionSetVisibility(ok && term.IsTerminal(int(file.Fd()))),
		progressbar.OptionSetDescription(what),
		progressbar.OptionShowCount(),
		progressbar.OptionThrottle(200*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
	_ = bar.Set(done)
	return bar
}
