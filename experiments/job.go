package experiments

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"time"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/build"
	"github.com/dray-fleet/dray/internal/outfile"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/train"
)

// checkpointEvery is the least time between checkpoints. One may hold a whole
// replay buffer, which is too slow to write at every point of the curve.
const checkpointEvery = 15 * time.Second

// A Job is a piece of a study: a training run, a test of a fixed policy or,
// with both parts, a test of what that training run made.
type Job struct {
	Train *train.Settings `json:"train,omitzero"`
	Test  *Test           `json:"test,omitzero"`
}

// A Test plays a few days.
type Test struct {
	// The days are those that Days makes for Seeds, or those in Files. A day's
	// seed also feeds the policies that draw random numbers; a file's is 0.
	Days  sim.Days `json:"days,omitzero"`
	Seeds []uint64 `json:"seeds,omitzero"`
	Files []string `json:"files,omitzero"`

	// Market is one of [Markets] with its settings, but for the Foresight.
	Market    string `json:"market"`
	Foresight string `json:"foresight,omitzero"`
	// Policy is the fixed policy, or Weights picks the trained one. A planner has neither.
	Policy  Fixed   `json:"policy,omitzero"`
	Weights Weights `json:"weights,omitzero"`

	// These stay with the process that made the job. The source, if set, is that of Days.
	own    map[string]policy.Policy
	source sim.Source
}

func (t *Test) days() int { return len(t.Seeds) + len(t.Files) }

// An Outcome is what came of a job.
type Outcome struct {
	// Version is that of the dray that ran the job.
	Version string `json:"version"`
	// Days has a test's results, and Curve a training run's.
	Days  []freight.KPIs `json:"days,omitzero"`
	Curve []train.Point  `json:"curve,omitzero"`
	// Seconds is the wall-clock time in which a test's days were played.
	Seconds float64 `json:"seconds,omitzero"`
	// Diverged, if not empty, says how the trained network's figures stopped being finite.
	Diverged string `json:"diverged,omitzero"`
}

// whole reports whether an outcome has all that the job should give.
func (j Job) whole(o *Outcome) bool {
	return o.Diverged != "" || j.Test != nil && len(o.Days) == j.Test.days() || j.Test == nil && len(o.Curve) > 0
}

// Run does the job. Dir is the folder of its training part, if it has one: a
// training run keeps its checkpoint and its weights there, and a test reads them.
// Progress is told the share that is done, first of all when the job begins.
func (j Job) Run(ctx context.Context, dir string, progress func(share float64)) (*Outcome, error) {
	outcome := &Outcome{Version: build.Version()}
	var err error
	if j.Test == nil {
		outcome.Curve, err = runTraining(ctx, *j.Train, dir, progress)
	} else {
		err = j.Test.run(ctx, dir, outcome, progress)
	}
	if j.Train != nil && (errors.Is(err, train.ErrDiverged) || errors.Is(err, policy.ErrNotFinite)) {
		outcome.Diverged, err = err.Error(), nil
	}
	return outcome, err
}

func (t *Test) run(ctx context.Context, dir string, outcome *Outcome, progress func(float64)) (err error) {
	progress(0)
	options, err := t.options()
	if err != nil {
		return err
	}
	if t.Weights == "" {
		options.Policies, err = t.Policy.open(ctx, t.own)
	} else {
		options.Policies.Default, err = policy.Load(t.Weights.File(dir))
	}
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, options.Policies.Close()) }()

	source := t.source
	if source == nil && len(t.Seeds) > 0 {
		if source, err = t.Days.Open(); err != nil {
			return err
		}
	}
	for i := range t.days() {
		var day *freight.Day
		if len(t.Seeds) > 0 {
			options.Seed = t.Seeds[i]
			day, err = source.Generate(options.Seed)
		} else {
			day, err = dayfile.Load(t.Files[i])
		}
		if err != nil {
			return err
		}
		setup, err := freight.Compile(day)
		if err != nil {
			return err
		}
		began := time.Now()
		plan, err := play(ctx, setup, options)
		if err != nil {
			return err
		}
		outcome.Days, outcome.Seconds = append(outcome.Days, plan.KPIs), outcome.Seconds+time.Since(began).Seconds()
		progress(float64(i+1) / float64(t.days()))
	}
	return nil
}

func runTraining(ctx context.Context, settings train.Settings, dir string, progress func(float64)) ([]train.Point, error) {
	path := filepath.Join(dir, CheckpointFile)
	t, err := resume(settings, path)
	if err != nil {
		return nil, err
	}
	saved := time.Now()
	save := func() error {
		checkpoint, err := t.Checkpoint()
		if err == nil {
			err = outfile.WriteBytes(path, checkpoint)
		}
		saved = time.Now()
		return err
	}
	t.OnLesson = func(episode int) { progress(min(float64(episode)/float64(settings.Episodes), 1)) }
	t.OnPoint = func(train.Point) error {
		if time.Since(saved) < checkpointEvery {
			return nil
		}
		return save()
	}
	t.OnLesson(t.Episode())
	if err := t.Run(ctx); err != nil {
		if errors.Is(err, ctx.Err()) {
			err = errors.Join(err, save())
		}
		return t.Curve(), err
	}
	best, _, err := t.Best(context.WithoutCancel(ctx))
	if err != nil {
		return nil, err
	}
	return t.Curve(), errors.Join(saveWeights(best, Best.File(dir)), saveWeights(t.Latest(), Final.File(dir)))
}

// resume carries on from a checkpoint, or begins anew if there is none to trust.
// A checkpoint finds its history by paths, which are no part of a job's key, so
// it is only trusted while they are the same.
func resume(settings train.Settings, path string) (*train.Trainer, error) {
	checkpoint, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if t, err := train.Resume(checkpoint); err == nil {
		if was := t.Settings(); reflect.DeepEqual(was.Days, settings.Days) && reflect.DeepEqual(was.AlsoOn, settings.AlsoOn) {
			return t, nil
		}
	}
	return train.New(settings, nil)
}

func saveWeights(q *policy.Q, path string) error {
	data, err := q.MarshalBinary()
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return outfile.WriteBytes(path, data)
}
