package experiments

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/valid"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/train"
)

// DefaultTestDays is the number of test days in a study file that gives none.
const DefaultTestDays = 100

// Limits on a study, which keep a slip of the keyboard from filling memory.
const (
	maxSweep     = 1000
	maxSeeds     = 1000
	maxTestDays  = 100_000
	maxTrainings = 10_000
	maxPlays     = 5_000_000
)

// yardsticks are the policies that every study includes, always under first-free.
var yardsticks = []string{policy.RandomName, policy.BaselineName}

// A Study is a grid: on each set of days and under each market, it tests each
// fixed policy, and each variant once for every seed. Rivals adds chosen pairs.
type Study struct {
	Title string `json:"title" toml:"title"`
	// About is a paragraph for the head of the report.
	About string `json:"about,omitzero" toml:"about"`
	// TestDays is how many days are drawn from each source: those of seeds 0, 1, 2 and so on.
	TestDays int `json:"test_days" toml:"test_days"`
	// Seeds is how many times each variant is trained, with seeds 0, 1, 2 and so on.
	Seeds int `json:"seeds" toml:"seeds"`
	// Baseline names the rival that the others are set against. Empty means earliest-deadline.
	Baseline string `json:"baseline,omitzero" toml:"baseline"`
	// Markets holds names from [Markets], each with any settings. It defaults to first-free.
	Markets []string `json:"markets,omitzero" toml:"markets"`
	// Quick records that the study has been cut down to a trial run.
	Quick bool `json:"quick,omitzero"`
	// Dir is the folder that a foresight's path starts from.
	Dir string `json:"dir,omitzero"`

	Days     []DaySet  `json:"days"`
	Policies []Fixed   `json:"policies"`
	Variants []Variant `json:"variants"`
	Rivals   []Lineup  `json:"rivals,omitzero"`

	// Own gives names to policies written in Go, which Policies and Rivals may then use
	// as they do the built-in ones. Their results are never cached or left to other machines.
	Own map[string]policy.Policy `json:"-"`
}

// A DaySet is one kind of test day: drawn from a source, or read from files.
type DaySet struct {
	Name string `json:"name" toml:"name"`
	sim.Days
	Files []string `json:"files,omitzero" toml:"files"`
	// Seeds, if not zero, replaces the study's for training on these days.
	Seeds int `json:"seeds,omitzero" toml:"seeds"`

	// source is kept from the set's validation, since a history is slow to read.
	source sim.Source
}

// Weights says which of a training run's weights are tested.
type Weights string

// The weights.
const (
	// Best are those that did best on the evaluation days.
	Best Weights = "best"
	// Final are those after the last episode.
	Final Weights = "final"
)

var allWeights = []Weights{Best, Final}

// A Variant is one way to train a policy.
type Variant struct {
	Name string `json:"name"`
	// Figure and Panel say where its learning curve is drawn, and Label what it is called there.
	Figure string `json:"figure,omitzero"`
	Panel  string `json:"panel,omitzero"`
	Label  string `json:"label,omitzero"`
	// Settings get their days, seed and threads from the study.
	Settings train.Settings `json:"settings"`
	// On names the set of days to train on. If it is empty, the variant is
	// trained anew on each set that it is tested on.
	On string `json:"on,omitzero"`
	// AlsoOn names a second set of days to draw the learning curve on.
	AlsoOn  string  `json:"also_on,omitzero"`
	Weights Weights `json:"weights"`
}

// set returns the set of days with a name, or nil.
func (s *Study) set(name string) *DaySet {
	if i := slices.IndexFunc(s.Days, func(d DaySet) bool { return d.Name == name }); i >= 0 {
		return &s.Days[i]
	}
	return nil
}

// shrink cuts the study down to the least that still goes through every step.
func (s *Study) shrink() {
	s.Quick, s.TestDays, s.Seeds = true, min(s.TestDays, 2), min(s.Seeds, 1)
	for i := range s.Days {
		d := &s.Days[i]
		d.Seeds, d.Files = min(d.Seeds, 1), d.Files[:min(len(d.Files), 2)]
	}
	for i := range s.Variants {
		t := &s.Variants[i].Settings
		t.Episodes, t.EvaluateEvery, t.EvaluationDays = min(t.Episodes, 2), min(t.EvaluateEvery, 2), min(t.EvaluationDays, 1)
		t.Batch, t.Replay = min(t.Batch, 4), min(t.Replay, 256)
	}
}

// validate reads every file that the study names, and returns all that is wrong.
func (s *Study) validate(ctx context.Context) error {
	faults := []error{valid.Within("test_days", s.TestDays, 1, maxTestDays), valid.Within("seeds", s.Seeds, 1, maxSeeds)}
	if len(s.Days) == 0 {
		faults = append(faults, errors.New("days is missing; give at least one set, such as [days] with scenario = 2"))
	}
	for _, name := range policy.Names() {
		if s.Own[name] != nil {
			faults = append(faults, fmt.Errorf("%q is a built-in policy; give your own another name", name))
		}
	}
	var samples []*freight.Day
	var sets, names []string
	for i := range s.Days {
		days, err := s.Days[i].samples()
		samples, sets = append(samples, days...), append(sets, s.Days[i].Name)
		faults = append(faults, under(fmt.Sprintf("days %q", s.Days[i].Name), err))
	}
	for _, fixed := range s.Policies {
		names = append(names, fixed.Name())
		faults = append(faults, under("policies", fixed.validate(ctx, s.Own, samples)))
	}
	// One slip spoils a whole sweep, so only its first variant is named.
	var training error
	for i := range s.Variants {
		v := &s.Variants[i]
		if names = append(names, v.Name); training == nil {
			training = under(fmt.Sprintf("train %q", v.Name), s.validateVariant(v, sets))
		}
	}
	faults = append(faults, training, s.validateMarkets(s.Markets), distinct("days", sets), distinct("policies and train", names))
	for i := range s.Rivals {
		faults = append(faults, under("rivals", s.validateLineup(ctx, &s.Rivals[i], samples, sets)))
	}
	return errors.Join(faults...)
}

// samples returns the set's files as days, or one day from its source.
func (d *DaySet) samples() ([]*freight.Day, error) {
	if err := valid.Within("seeds", d.Seeds, 0, maxSeeds); err != nil {
		return nil, err
	}
	if len(d.Files) == 0 {
		source, err := d.Open()
		if err != nil {
			return nil, err
		}
		d.source = source
		day, err := source.Generate(0)
		if err != nil {
			return nil, err
		}
		return []*freight.Day{day}, nil
	}
	if !reflect.ValueOf(d.Days).IsZero() {
		return nil, errors.New("files are played as they are; they take no scenario, history or options")
	}
	var days []*freight.Day
	for _, path := range d.Files {
		day, err := dayfile.Load(path)
		if err != nil {
			return nil, err
		}
		days = append(days, day)
	}
	return days, distinct("files", d.Files)
}

func (s *Study) validateVariant(v *Variant, sets []string) error {
	faults := []error{v.Settings.Validate(), valid.OneOf("weights", v.Weights, allWeights...)}
	drawn := func(key, name string) {
		if set := s.set(name); set == nil {
			faults = append(faults, valid.OneOf(key, name, sets...))
		} else if len(set.Files) > 0 {
			faults = append(faults, fmt.Errorf("%s must name a scenario or a history, but %q is a list of files", key, name))
		}
	}
	if v.AlsoOn != "" {
		drawn("also_on", v.AlsoOn)
	}
	if v.On != "" {
		drawn("days", v.On)
	} else {
		for _, name := range sets {
			drawn("days", name)
		}
	}
	return errors.Join(faults...)
}

// under puts an error, if there is one, under a heading.
func under(heading string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", heading, err)
}

func distinct(key string, names []string) error {
	seen := map[string]bool{}
	for _, name := range names {
		if seen[name] {
			return fmt.Errorf("%s: %q is there twice; drop one, or give each a name of its own", key, name)
		}
		seen[name] = true
	}
	return nil
}
