package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dray-fleet/dray/districts/learned"
	"github.com/dray-fleet/dray/districts/learned/training"
	"github.com/dray-fleet/dray/internal/outfile"
	"github.com/dray-fleet/dray/train"
)

// routeSaveSteps is how often a run scores and saves itself.
const routeSaveSteps = 1000

type trainRouteFlags struct {
	// given holds the flags that are settings; only those that were changed count.
	given          training.Settings
	out            string
	threads, until int
	resume, force  bool
	limit          time.Duration
}

func trainRouteCommand() *cobra.Command {
	f := trainRouteFlags{given: training.Defaults(training.District)}
	cmd := &cobra.Command{
		Use:   "route --out FILE",
		Short: "Train the district or the city network of dray route",
		Long: "Trains one network by REINFORCE on generated tasks. The city level has its own\n" +
			"defaults for --steps, --stops and the sizes. FILE and a checkpoint beside it are written every\n" +
			"1000 steps. Ctrl-C saves and stops. The result does not depend on --threads, nor on stopping and resuming.",
		Example: `  dray train route --out district.safetensors
  dray train route --level city --baseline critic --out city.safetensors
  dray train route --out district.safetensors --resume`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags, s := cmd.Flags(), &f.given
	choiceVar(flags, (*string)(&s.Level), "level", "the network to train", string(training.District), string(training.City))
	choiceVar(flags, (*string)(&s.Baseline), "baseline", "what a tour's time is judged against", string(training.Shared), string(training.Critic))
	routeSettingFlags(flags, s)
	flags.IntVar(&f.threads, "threads", runtime.GOMAXPROCS(0), "use `N` cores, up to --tasks")
	flags.StringVar(&f.out, "out", "", "keep the weights in `FILE`")
	flags.BoolVar(&f.resume, "resume", false, "carry on from the checkpoint beside --out, under its settings or other --steps")
	flags.BoolVar(&f.force, "force", false, "replace whatever is at --out, even an unfinished run, and keep no copy")
	flags.DurationVar(&f.limit, "time", 0, "save and stop after this `DURATION`, such as 5m")
	flags.IntVar(&f.until, "until", 0, "save and stop at this `STEP`")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

// routeSettingFlags binds the settings that are numbers, and leaves them as they are.
func routeSettingFlags(flags *pflag.FlagSet, s *training.Settings) {
	flags.IntVar(&s.Steps, "steps", s.Steps, "move the weights `N` times")
	flags.IntVar(&s.Tasks, "tasks", s.Tasks, "draw `N` tasks in a step")
	flags.IntVar(&s.Tours, "tours", s.Tours, "draw `N` tours of each task")
	flags.IntVar(&s.Stops, "stops", s.Stops, "put up to `N` stops, or districts, in a task")
	flags.Float64Var(&s.Rate, "learning-rate", s.Rate, "the learning `RATE`")
	flags.Float64Var(&s.Leader, "leader", s.Leader, "add `N` to the advantage of a task's best tour, under the shared baseline")
	flags.Float64Var(&s.Entropy, "entropy", s.Entropy, "the `WEIGHT` of the reward for keeping choices open")
	flags.IntVar(&s.Shape.Width, "encoder-width", s.Shape.Width, "make the encoder `N` wide")
	flags.IntVar(&s.Shape.Layers, "encoder-layers", s.Shape.Layers, "give the encoder `N` layers")
	flags.IntVar(&s.Shape.Glimpse, "glimpse-width", s.Shape.Glimpse, "make the decoder's first layer `N` wide")
	flags.IntVar(&s.Shape.Pointer, "pointer-width", s.Shape.Pointer, "make the decoder's second layer `N` wide")
	flags.Uint64Var(&s.Seed, "seed", s.Seed, "the seed `N` of the weights, the tasks and the tours")
}

func (f *trainRouteFlags) begin(cmd *cobra.Command, checkpoint string) (*training.Trainer, error) {
	if data, err := os.ReadFile(checkpoint); err == nil && !f.force {
		old, err := training.Resume(data)
		if err != nil {
			return nil, fmt.Errorf("%s is in the way, and %w; --force replaces it", checkpoint, err)
		}
		if old.Done < old.Settings.Steps {
			return nil, fmt.Errorf("%s holds an unfinished run, at step %d of %d; --resume carries on, and --force starts afresh",
				checkpoint, old.Done, old.Settings.Steps)
		}
	}
	// The level decides the defaults, so the changed flags are set again on those.
	s, again := training.Defaults(f.given.Level), pflag.NewFlagSet("", pflag.ContinueOnError)
	s.Baseline = f.given.Baseline
	routeSettingFlags(again, &s)
	again.VisitAll(func(flag *pflag.Flag) {
		if given := cmd.Flags().Lookup(flag.Name); given.Changed {
			cobra.CheckErr(flag.Value.Set(given.Value.String()))
		}
	})
	t, err := training.New(s)
	if err == nil && !f.force {
		err = setAside(cmd, func(path string) (any, error) { return nil, loadRouteWeights(new(learned.Model), path) }, f.out, checkpoint)
	}
	return t, err
}

func (f *trainRouteFlags) carryOn(cmd *cobra.Command, checkpoint string) (t *training.Trainer, err error) {
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !slices.Contains([]string{"out", "resume", "threads", "time", "until", "steps"}, flag.Name) {
			err = fmt.Errorf("--resume keeps the run's own settings, so it takes no --%s", flag.Name)
		}
	})
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(checkpoint)
	if err != nil {
		return nil, err
	}
	if t, err = training.Resume(data); err != nil {
		return nil, fmt.Errorf("%s: %w", checkpoint, err)
	}
	if cmd.Flags().Changed("steps") {
		if t.Settings.Steps = f.given.Steps; f.given.Steps < max(t.Done, 1) {
			return nil, fmt.Errorf("--steps %d is too few: the run has taken %d", f.given.Steps, t.Done)
		}
	}
	return t, nil
}

func (f *trainRouteFlags) run(cmd *cobra.Command) (err error) {
	if f.out == "" || f.threads < 1 || f.limit < 0 || f.until < 0 {
		return badInputf("--out must name a file, --threads must be from 1, and --time and --until must not be negative")
	}
	var t *training.Trainer
	checkpoint := train.FilesFor(f.out).Checkpoint
	if f.resume {
		t, err = f.carryOn(cmd, checkpoint)
	} else {
		t, err = f.begin(cmd, checkpoint)
	}
	if err == nil {
		err = outfile.Check(f.out)
	}
	if err != nil {
		return badInput(err)
	}
	ctx, log := cmd.Context(), cmd.ErrOrStderr()
	if f.limit > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.limit)
		defer cancel()
	}
	bar := newProgress(log, t.Settings.Steps, t.Done, "training")
	last := min(t.Settings.Steps, cmp.Or(f.until, t.Settings.Steps))
	for going := true; going; going = t.Done < last && ctx.Err() == nil {
		for save := min(last, (t.Done/routeSaveSteps+1)*routeSaveSteps); t.Done < save && ctx.Err() == nil; {
			if err := t.Step(f.threads); err != nil {
				return err
			}
			_ = bar.Add(1)
		}
		if err := t.Save(f.out, checkpoint); err != nil {
			return err
		}
		_ = bar.Clear()
		fmt.Fprintf(log, "step %d of %d: greedy tours of unseen tasks cost %.3f\n", t.Done, t.Settings.Steps, t.Score(f.threads))
	}
	fmt.Fprintf(log, "saved %s\n", f.out)
	if t.Done < t.Settings.Steps {
		fmt.Fprintf(log, "carry on with: dray train route --out %s --resume\n", f.out)
	}
	return cmd.Context().Err()
}
