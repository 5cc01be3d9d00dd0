package experiments

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/internal/valid"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/schedule"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/train"
)

// rewrite returns a copy of the job with each day file, policy and foresight replaced.
func (j Job) rewrite(file, spec, foresight func(string) string) Job {
	each := func(names []string, replace func(string) string) (replaced []string) {
		for _, name := range names {
			replaced = append(replaced, replace(name))
		}
		return replaced
	}
	days := func(d sim.Days) sim.Days {
		d.History = each(d.History, file)
		return d
	}
	if j.Train != nil {
		s := *j.Train
		j.Train, s.Days = &s, days(s.Days)
		if s.AlsoOn != nil {
			s.AlsoOn = new(days(*s.AlsoOn))
		}
	}
	if j.Test != nil {
		t := *j.Test
		j.Test, t.Days, t.Files, t.Policy = &t, days(t.Days), each(t.Files, file), each(t.Policy.complete(), spec)
		if searches(t.Market) || t.Foresight != "" {
			t.Foresight = foresight(t.Foresight)
		}
	}
	return j
}

// WithFiles returns a copy of the job in which move has replaced the path of every
// file that it reads, apart from those in its folder. It refuses a job that would
// open anything else, or run a program, so the copy is safe whoever wrote the job.
func (j Job) WithFiles(move func(path string) (string, error)) (Job, error) {
	var faults []error
	switch t := j.Test; {
	case t == nil && j.Train == nil:
		return j, errors.New("the job is empty")
	case t == nil:
	case strings.Contains(strings.ToLower(t.Market), "foresight"):
		return j, fmt.Errorf("the job's market, %.100q, names a foresight", t.Market)
	case t.Weights != "":
		faults = append(faults, valid.OneOf("weights", t.Weights, allWeights...))
	}
	unless := func(builtIn ...string) func(string) string {
		return func(name string) string {
			if slices.Contains(builtIn, strings.ToLower(name)) || errors.Join(faults...) != nil {
				return name
			}
			path, err := move(name)
			if err != nil {
				faults = append(faults, err)
			}
			return path
		}
	}
	moved := j.rewrite(unless(), func(spec string) string {
		_, name := policy.SplitSpec(spec)
		if strings.HasPrefix(name, policy.ExecPrefix) {
			faults = append(faults, fmt.Errorf("the job's policy, %.100q, is a program", spec))
		}
		return strings.TrimSuffix(spec, name) + unless(policy.Names()...)(name)
	}, unless("", schedule.Shipped, schedule.None))
	return moved, errors.Join(faults...)
}

// Portable reports whether the job is a training run whose checkpoints are of use on
// another machine. Those of a run on a history find it by this machine's paths.
func (j Job) Portable() bool {
	return j.Test == nil && j.Train != nil && len(j.Train.Days.History) == 0 && (j.Train.AlsoOn == nil || len(j.Train.AlsoOn.History) == 0)
}

// Adopt checks what a copy from [Job.WithFiles] has made, and puts any weights in the
// job's folder. Weights record the paths of their days, so those are put back.
func (j Job) Adopt(dir string, outcome *Outcome, weights map[Weights][]byte) error {
	if !j.whole(outcome) {
		return errors.New("the outcome is not whole")
	}
	if j.Test != nil || outcome.Diverged != "" {
		return nil
	}
	for _, which := range allWeights {
		q, err := policy.Decode(weights[which])
		if err != nil {
			return fmt.Errorf("the %s weights: %w", which, err)
		}
		var settings train.Settings
		if err := json.Unmarshal([]byte(q.Settings), &settings); err != nil {
			return fmt.Errorf("the %s weights: %w", which, err)
		}
		settings.Days, settings.AlsoOn = j.Train.Days, j.Train.AlsoOn
		text, err := json.Marshal(settings)
		if err != nil {
			return err
		}
		q.Settings = string(text)
		if err := saveWeights(q, which.File(dir)); err != nil {
			return err
		}
	}
	return nil
}
