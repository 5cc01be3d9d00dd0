package experiments

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"

	"github.com/dray-fleet/dray/internal/qnet"
	"github.com/dray-fleet/dray/internal/valid"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/train"
)

// testChunk is the most days in one job. Small jobs share out well, and more
// test days then reuse the earlier ones.
const testChunk = 25

// A Grid is a valid study, broken into jobs.
type Grid struct {
	study  *Study
	sheets []*sheet
	// tasks holds each distinct job once.
	tasks  []*task
	byKey  map[string]*task
	hasher *hasher
}

// A task is a job in a grid.
type task struct {
	Job
	key, name string
	// cost is a guess at the time that the job takes, in no particular unit.
	cost float64
	// after is the training run that a test waits for.
	after   *task
	outcome *Outcome
}

// A sheet holds the entries that meet on one set of days.
type sheet struct {
	set     *DaySet
	entries []*entry
}

// An entry is a fixed policy or a variant under one market, or a planner.
type entry struct {
	name, policy, market string
	fixed                Fixed
	variant              *Variant
	// runs has one element for a fixed policy, and one for each seed of a variant.
	runs []run
	// levels holds a fixed policy's tests on the days of the learning curves.
	levels []*task
}

type run struct {
	training *task
	tests    []*task
}

// NewGrid checks a study, with all the files that it names, and lists its jobs.
// An error is the study's fault, unless ctx has ended while an outside program was being tried.
func NewGrid(ctx context.Context, study *Study) (*Grid, error) {
	if err := study.validate(ctx); err != nil {
		return nil, err
	}
	if err := study.checkSize(); err != nil {
		return nil, err
	}
	g := &Grid{study: study, byKey: map[string]*task{}, hasher: newHasher()}
	for i := range study.Days {
		if err := g.addSheet(&study.Days[i]); err != nil {
			return nil, err
		}
	}
	return g, nil
}

// source returns the days that a variant trains on before a test on set, and its number of seeds.
func (s *Study) source(v *Variant, set *DaySet) (*DaySet, int) {
	if v.On != "" {
		set = s.set(v.On)
	}
	return set, cmp.Or(set.Seeds, s.Seeds)
}

// curveDays returns how many evaluation days the learning curves on a set of days use.
func (s *Study) curveDays(set *DaySet) (days int) {
	for i := range s.Variants {
		if v := &s.Variants[i]; v.On == "" || v.On == set.Name || v.AlsoOn == set.Name {
			days = max(days, v.Settings.EvaluationDays)
		}
	}
	return days
}

func (s *Study) checkSize() error {
	var trainings, plays int64
	for i := range s.Days {
		set, runs := &s.Days[i], 0
		for v := range s.Variants {
			_, seeds := s.source(&s.Variants[v], set)
			runs += seeds
		}
		var fixed int64
		for _, l := range s.lineups(set) {
			fixed += int64(len(l.policies())) * int64(len(l.markets()))
		}
		days := int64(cmp.Or(len(set.Files), s.TestDays))
		trainings += int64(runs)
		plays += int64(max(len(s.Markets), 1))*int64(runs)*days + fixed*(days+int64(s.curveDays(set)))
	}
	if trainings > maxTrainings || plays > maxPlays {
		return fmt.Errorf("days, train, seeds and test_days make a grid of %d training runs and %d tested days; the limits are %d and %d",
			trainings, plays, maxTrainings, maxPlays)
	}
	return nil
}

func (g *Grid) addSheet(set *DaySet) error {
	sh, known := &sheet{set: set}, map[string]*entry{}
	g.sheets = append(g.sheets, sh)
	for _, lineup := range g.study.lineups(set) {
		for _, e := range lineup.entries() {
			if twin := known[e.name]; twin != nil {
				if twin.policy != e.policy || twin.market != e.market || twin.variant != e.variant {
					return fmt.Errorf("two different rivals on %q are called %q", set.Name, e.name)
				}
				continue
			}
			known[e.name], sh.entries = e, append(sh.entries, e)
			add := g.addFixed
			if e.variant != nil {
				add = g.addVariant
			}
			if err := add(sh, e); err != nil {
				return err
			}
		}
	}
	baseline := g.study.Baseline
	if baseline == "" || slices.ContainsFunc(sh.entries, func(e *entry) bool { return e.policy == baseline }) {
		return nil
	}
	return valid.OneOf("baseline", baseline, slices.Sorted(maps.Keys(known))...)
}

func (g *Grid) addFixed(sh *sheet, e *entry) error {
	test := g.study.testUnder(e.market, g.study.Quick)
	test.Policy, test.own = e.fixed, g.study.Own
	tests, err := g.addTests(sh.set, e, nil, g.onTestDays(sh.set, test))
	if err != nil {
		return err
	}
	e.runs, test.Days = []run{{tests: tests}}, sh.set.Days
	for i := range g.study.curveDays(sh.set) {
		test.Seeds = append(test.Seeds, train.EvaluationSeed(i))
	}
	e.levels, err = g.addTests(sh.set, e, nil, test)
	return err
}

func (g *Grid) addVariant(sh *sheet, e *entry) error {
	v, test := e.variant, g.study.testUnder(e.market, g.study.Quick)
	test.Weights = v.Weights
	source, seeds := g.study.source(v, sh.set)
	for seed := range seeds {
		settings := v.Settings
		settings.Days, settings.Seed, settings.Threads = source.Days, uint64(seed), 1
		if v.AlsoOn != "" {
			settings.AlsoOn = &g.study.set(v.AlsoOn).Days
		}
		training, err := g.add(&task{
			Job:  Job{Train: &settings},
			name: fmt.Sprintf("%s on %s, seed %d", v.Name, source.Name, seed),
			cost: float64(settings.Episodes) * dayCost(source.Days) * episodeCost(settings.Design.Model),
		})
		if err != nil {
			return err
		}
		tests, err := g.addTests(sh.set, e, training, g.onTestDays(sh.set, test))
		if err != nil {
			return err
		}
		e.runs = append(e.runs, run{training, tests})
	}
	return nil
}

func (g *Grid) onTestDays(set *DaySet, test Test) Test {
	test.Days, test.Files = set.Days, set.Files
	if len(set.Files) == 0 {
		for seed := range g.study.TestDays {
			test.Seeds = append(test.Seeds, uint64(seed))
		}
	}
	return test
}

// addTests cuts a test into jobs.
func (g *Grid) addTests(set *DaySet, e *entry, training *task, whole Test) ([]*task, error) {
	var tasks []*task
	whole.source = set.source
	chunk := testChunk
	if cores := runtime.GOMAXPROCS(0); whole.opaque() {
		// No part will be used again, and each may start a program that is slow to load.
		chunk = (whole.days() + cores - 1) / cores
	}
	for from := 0; from < whole.days(); from += chunk {
		part, to := whole, min(from+chunk, whole.days())
		if len(whole.Files) > 0 {
			part.Files = whole.Files[from:to]
		} else {
			part.Seeds = whole.Seeds[from:to]
		}
		t := &task{Job: Job{Test: &part}, name: e.name + " on " + set.Name, cost: float64(to-from) * dayCost(set.Days), after: training}
		if searches(e.market) {
			t.cost *= searchCost
		}
		if training != nil {
			t.Train = training.Train
		}
		t, err := g.add(t)
		if err != nil {
			return nil, err
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}

// add returns the grid's task for t's job, which is t if the job is new.
func (g *Grid) add(t *task) (_ *task, err error) {
	if t.key, err = g.hasher.key(t.Job); err != nil {
		return nil, err
	}
	if twin := g.byKey[t.key]; twin != nil && t.key != "" {
		return twin, nil
	}
	g.byKey[t.key], g.tasks = t, append(g.tasks, t)
	return t, nil
}

// searchCost guesses the time of a day with a search, in plays of that day without.
const searchCost = 100

// dayCost guesses the time to play a day. From scenario 2 to scenario 4 it grows
// with about the 1.5th power of the number of orders.
func dayCost(days sim.Days) float64 {
	orders := 100
	if days.Number != 0 {
		_, orders = days.Size()
	}
	return math.Pow(float64(cmp.Or(days.Orders, orders)), 1.5)
}

// episodeCost guesses the time of a training episode, in plays of its day.
func episodeCost(model string) float64 {
	return cmp.Or(map[string]float64{qnet.OnePass: 4, qnet.Iterative: 12, qnet.Attention: 10}[model], 2)
}
