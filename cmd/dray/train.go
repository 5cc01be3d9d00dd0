package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/term"

	"github.com/dray-fleet/dray/internal/outfile"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/train"
)

type trainFlags struct {
	// given holds the flags that are settings; only those that were changed count.
	given         train.Settings
	file          string
	set           []string
	out, from     string
	resume, force bool
	limit         time.Duration
}

func (a *app) trainCommand() *cobra.Command {
	var f trainFlags
	cmd := &cobra.Command{
		Use:   "train --out FILE",
		Short: "Train a Q-policy centrally",
		Long: "Trains on the days of --scenario or --history or, without either, on a varied mix. The best weights so\n" +
			"far are kept in FILE, with the learning curve and a checkpoint beside it. Ctrl-C saves and stops.\n\n" +
			"Settings come from the recipe, then --settings, then the other flags, and last --set.",
		Example: `  dray train --scenario 2 --out mine.safetensors
  dray train --recipe thesis --model attention --scenario 2 --out thesis.safetensors
  dray train --history days/*.json --from q --out tuned.safetensors
  dray train --out wide.safetensors --set design.width=64 --set gamma=0.998
  dray train --out wide.safetensors --resume`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runTraining(cmd, &f) },
	}
	flags, s := cmd.Flags(), &f.given
	choiceVar(flags, &s.Recipe, "recipe", "the features, learner and settings to start from", train.Recipes()...)
	flags.Var(choice{&s.Design.Model, train.Models()}, "model", "the network (default: scorer, or iterative outside the improved recipe)")
	choiceVar(flags, &s.Market, "market", "the market to train under", market.FirstFree, market.Auction)
	daysFlags(cmd, &s.Days)
	flags.IntVar(&s.Episodes, "episodes", 0, "play `N` days (default: the recipe's)")
	flags.IntVar(&s.Threads, "threads", 0, "use `N` cores (default: all)")
	flags.Uint64Var(&s.Seed, "seed", 0, "the seed `N` of the weights, the days and the exploration")
	flags.StringVar(&f.file, "settings", "", "read settings from this TOML `FILE`")
	flags.StringArrayVar(&f.set, "set", nil, "`KEY=VALUE`, repeatable: any setting")
	flags.StringVar(&f.out, "out", "", "keep the best weights in `FILE`")
	flags.StringVar(&f.from, "from", "", "fine-tune the network of this `NAME_OR_FILE`")
	flags.BoolVar(&f.resume, "resume", false, "carry on from the checkpoint beside --out, under its settings")
	flags.BoolVar(&f.force, "force", false, "replace whatever is at --out, even an unfinished run, and keep no copy")
	flags.DurationVar(&f.limit, "time", 0, "save and stop after this `DURATION`, such as 5m")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	cmd.AddCommand(foresightCommand(), trainRouteCommand())
	return cmd
}

// override applies everything that the user said to some settings.
func (f *trainFlags) override(flags *pflag.FlagSet, document string, s *train.Settings) error {
	if err := s.Read(document); err != nil {
		return fmt.Errorf("%s: %w", f.file, err)
	}
	days, given := &s.Days, &f.given
	setters := map[string]func(){
		"recipe":        func() { s.Recipe = given.Recipe },
		"model":         func() { s.Design.Model = given.Design.Model },
		"market":        func() { s.Market = given.Market },
		"episodes":      func() { s.Episodes = given.Episodes },
		"threads":       func() { s.Threads = given.Threads },
		"seed":          func() { s.Seed = given.Seed },
		"history":       func() { days.History = given.Days.History },
		"sample-trucks": func() { days.Trucks = given.Days.Trucks },
		"sample-orders": func() { days.Orders = given.Days.Orders },
		"keep-releases": func() { days.KeepReleases = given.Days.KeepReleases },
		"scenario":      func() { days.Number = given.Days.Number },
		"scale":         func() { days.Scale = given.Days.Scale },
		"tiles":         func() { days.Tiles = given.Days.Tiles },
		"notice":        func() { days.Notice = given.Days.Notice },
		"no-earliest":   func() { days.NoEarliest = given.Days.NoEarliest },
		"no-terminals":  func() { days.NoTerminals = given.Days.NoTerminals },
	}
	flags.Visit(func(flag *pflag.Flag) {
		if set, ok := setters[flag.Name]; ok {
			set()
		}
	})
	for _, pair := range f.set {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			return fmt.Errorf("--set %s: it must be KEY=VALUE", pair)
		}
		if err := s.Set(key, value); err != nil {
			return fmt.Errorf("--set: %w", err)
		}
	}
	return nil
}

// settings returns those of a new run, which fine-tunes from if that is not nil.
func (f *trainFlags) settings(flags *pflag.FlagSet, from *policy.Q) (s train.Settings, err error) {
	var document []byte
	if f.file != "" {
		if document, err = os.ReadFile(f.file); err != nil {
			return s, err
		}
	}
	// The recipe and the model decide the defaults, so a first pass finds those.
	if err := f.override(flags, string(document), &s); err != nil {
		return s, err
	}
	if from != nil {
		if said := s.Design; said != (policy.Design{}) && said != (policy.Design{Shape: policy.Shape{Model: from.Design.Model}}) {
			return s, errors.New("--from fixes the network's design, so it takes no other --model or design settings")
		}
		s.Design.Model = from.Design.Model
	}
	if s, err = train.Recipe(s.Recipe, s.Design.Model); err != nil {
		return s, err
	}
	s.Days = sim.Days{}
	err = f.override(flags, string(document), &s)
	if s.Days.Scenario == (sim.Scenario{}) && len(s.Days.History) == 0 && !flags.Changed("scenario") {
		s.Days.Varied = true
	}
	return s, err
}

func (f *trainFlags) begin(cmd *cobra.Command, files train.Files) (*train.Trainer, error) {
	var from *policy.Q
	if f.from != "" {
		p, err := policy.Named(f.from)
		if err != nil {
			return nil, err
		}
		if from, _ = p.(*policy.Q); from == nil {
			return nil, fmt.Errorf("--from %s is not a network", f.from)
		}
	}
	s, err := f.settings(cmd.Flags(), from)
	if err != nil {
		return nil, err
	}
	inputs := append([]string{f.from, f.file}, s.Days.History...)
	if s.AlsoOn != nil {
		inputs = append(inputs, s.AlsoOn.History...)
	}
	for _, output := range []string{files.Policy, files.Curve, files.Checkpoint} {
		if err := cmp.Or(checkNotInput(output, inputs...), outfile.Check(output)); err != nil {
			return nil, err
		}
	}
	if checkpoint, err := os.ReadFile(files.Checkpoint); err == nil && !f.force {
		played, planned, err := train.Progress(checkpoint)
		if err != nil {
			return nil, fmt.Errorf("%s is in the way, and %w; --force replaces it", files.Checkpoint, err)
		}
		if played < planned {
			return nil, fmt.Errorf("%s holds an unfinished run, at episode %d of %d; --resume carries on, and --force starts afresh",
				files.Checkpoint, played, planned)
		}
	}
	t, err := train.New(s, from)
	if err == nil && !f.force {
		err = setAside(cmd, policy.Load, files.Policy, files.Curve, files.Checkpoint)
	}
	return t, err
}

func (f *trainFlags) carryOn(cmd *cobra.Command, files train.Files) (*train.Trainer, error) {
	var ignored []string
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !slices.Contains([]string{"out", "resume", "threads", "time"}, flag.Name) {
			ignored = append(ignored, "--"+flag.Name)
		}
	})
	if ignored != nil {
		return nil, fmt.Errorf("--resume keeps the run's own settings, so it takes no %s; to train on under others, use --from",
			strings.Join(ignored, " or "))
	}
	checkpoint, err := os.ReadFile(files.Checkpoint)
	if err != nil {
		return nil, err
	}
	t, err := train.Resume(checkpoint)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files.Checkpoint, err)
	}
	if cmd.Flags().Changed("threads") {
		err = t.SetThreads(f.given.Threads)
	}
	return t, err
}

func runTraining(cmd *cobra.Command, f *trainFlags) (err error) {
	if f.out == "" || f.limit < 0 {
		return badInputf("--out must name a file, and --time must not be negative")
	}
	var t *train.Trainer
	files := train.FilesFor(f.out)
	if f.resume {
		t, err = f.carryOn(cmd, files)
	} else {
		t, err = f.begin(cmd, files)
	}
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
