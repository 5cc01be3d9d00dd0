package experiments

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/train"
)

// Results are all that a study found.
type Results struct {
	Study *Study
	// ID and Began identify the run.
	ID    uuid.UUID
	Began time.Time
	// Contests has an element for each of the study's sets of days.
	Contests []*Contest
}

// A Contest is the results on one set of days.
type Contest struct {
	Set *DaySet
	// Days names the test days, by seed or by file.
	Days []string
	// Rivals begins with random and earliest-deadline under first-free.
	Rivals []*Rival
	// Baseline is the rival that the others are set against.
	Baseline *Rival
	// Sweeps has an element for each of the study's lineups with a title.
	Sweeps []Sweep
}

// A Sweep is a few rivals that are shown together, and set against the first.
type Sweep struct {
	Title  string
	Rivals []*Rival
}

// A Rival is a fixed policy or a variant under one market, or a planner.
type Rival struct {
	// Name is the one that the study gives it or else the policy's, with the
	// market if that is not first-free. A planner has no Policy.
	Name, Policy, Market string
	// Variant is nil for a fixed policy.
	Variant *Variant
	// Trials has one element for a fixed policy, and one for each seed of a variant.
	Trials []Trial
	// levels is how a fixed policy does on the days of the learning curves.
	levels []freight.KPIs
}

// A Trial is one policy's results on every test day.
type Trial struct {
	// Days is empty if the policy diverged. Traffic that was not counted, such as a planner's, is NaN.
	Days []freight.KPIs
	// Seconds is the wall-clock time that they took, or NaN if some were not timed.
	Seconds  float64
	Diverged string
	// Job is the key of the training run, which names the cache's folder with its weights.
	Job string
	// Training is the outcome of that run.
	Training *Outcome
}

func (g *Grid) results(began time.Time) *Results {
	r := &Results{Study: g.study, ID: uuid.New(), Began: began}
	for _, sh := range g.sheets {
		c := &Contest{Set: sh.set, Days: sh.set.Files}
		if len(c.Days) == 0 {
			for seed := range g.study.TestDays {
				c.Days = append(c.Days, strconv.Itoa(seed))
			}
		}
		for _, e := range sh.entries {
			c.Rivals = append(c.Rivals, e.rival())
		}
		for _, lineup := range g.study.lineups(sh.set) {
			if lineup.Title != "" {
				sweep := Sweep{Title: lineup.Title}
				for _, e := range lineup.entries() {
					sweep.Rivals = append(sweep.Rivals, c.named(e.name))
				}
				c.Sweeps = append(c.Sweeps, sweep)
			}
		}
		c.Baseline = c.Rival(cmp.Or(g.study.Baseline, policy.BaselineName))
		r.Contests = append(r.Contests, c)
	}
	return r
}

func (e *entry) rival() *Rival {
	r := &Rival{Name: e.name, Policy: e.policy, Market: e.market, Variant: e.variant, levels: gather(e.levels).Days}
	for _, run := range e.runs {
		trial := gather(run.tests)
		if run.training != nil {
			trial.Job, trial.Training = run.training.key, run.training.outcome
		}
		r.Trials = append(r.Trials, trial)
	}
	return r
}

// gather puts the parts of a test together.
func gather(tests []*task) (trial Trial) {
	for _, t := range tests {
		if t.outcome.Diverged != "" {
			return Trial{Diverged: t.outcome.Diverged}
		}
		trial.Seconds += cmp.Or(t.outcome.Seconds, math.NaN())
		for _, day := range t.outcome.Days {
			if day.Messages == 0 {
				day.Messages, day.Items = math.NaN(), math.NaN()
			}
			trial.Days = append(trial.Days, day)
		}
	}
	return trial
}

// Rival returns the rival of that name or else the first with a policy of that name, or nil.
func (c *Contest) Rival(name string) *Rival {
	return cmp.Or(c.named(name), c.first(func(r *Rival) bool { return r.Policy == name }))
}

func (c *Contest) named(name string) *Rival {
	return c.first(func(r *Rival) bool { return r.Name == name })
}

func (c *Contest) first(matches func(*Rival) bool) *Rival {
	if i := slices.IndexFunc(c.Rivals, matches); i >= 0 {
		return c.Rivals[i]
	}
	return nil
}

// Seconds returns the mean wall-clock time of a day on one thread, or NaN if that is not known.
func (r *Rival) Seconds() float64 {
	var seconds, days float64
	for _, trial := range r.Trials {
		seconds, days = seconds+trial.Seconds, days+float64(len(trial.Days))
	}
	return ratio(seconds, days)
}

// Diverged counts the trials that have no results.
func (r *Rival) Diverged() (n int) {
	for _, trial := range r.Trials {
		if trial.Diverged != "" {
			n++
		}
	}
	return n
}

// Mean returns a KPI's mean over the days and the seeds that did not diverge.
// It is NaN if all did.
func (r *Rival) Mean(kpi freight.KPI) Estimate {
	var table [][]float64
	for _, trial := range r.Trials {
		if trial.Diverged == "" {
			table = append(table, column(trial.Days, kpi))
		}
	}
	return estimate(table)
}

// Ratio returns the rival's mean over another's, or NaN if that is zero.
func (r *Rival) Ratio(other *Rival, kpi freight.KPI) float64 {
	return ratio(r.Mean(kpi).Mean, other.Mean(kpi).Mean)
}

func ratio(a, b float64) float64 {
	if b == 0 {
		return math.NaN()
	}
	return a / b
}

// hasRatio reports whether a KPI is a total, of which a ratio means something.
func hasRatio(kpi freight.KPI) bool {
	return kpi.Unit == freight.Minutes || kpi.Unit == freight.Kilometres || kpi.Unit == freight.Money || kpi.Unit == freight.Number
}

// Minus returns the mean of the rival's KPI less another's, paired by day. Two
// variants are paired by seed as well, over the seeds on which neither diverged.
// It also returns the number of trials behind the estimate.
func (r *Rival) Minus(other *Rival, kpi freight.KPI) (difference Estimate, trials int) {
	n := max(len(r.Trials), len(other.Trials))
	if r.Variant != nil && other.Variant != nil {
		n = min(len(r.Trials), len(other.Trials))
	}
	var table [][]float64
	for seed := range n {
		ours, theirs := r.Trials[seed%len(r.Trials)], other.Trials[seed%len(other.Trials)]
		if ours.Diverged == "" && theirs.Diverged == "" {
			row := column(ours.Days, kpi)
			for day, value := range column(theirs.Days, kpi) {
				row[day] -= value
			}
			table = append(table, row)
		}
	}
	return estimate(table), len(table)
}

func column(days []freight.KPIs, kpi freight.KPI) []float64 {
	values := make([]float64, len(days))
	for i := range days {
		values[i] = *kpi.In(&days[i])
	}
	return values
}

// A Pair is a rival and one that it is set against.
type Pair struct{ Rival, Against *Rival }

// Pairs sets each rival against the baseline.
func (c *Contest) Pairs() []Pair {
	var pairs []Pair
	for _, r := range c.Rivals {
		if r != c.Baseline {
			pairs = append(pairs, Pair{r, c.Baseline})
		}
	}
	return pairs
}

// SweepPairs sets each variant in a sweep against the first with the same model,
// and each rival in a [Sweep] against its first.
func (c *Contest) SweepPairs() []Pair {
	var pairs []Pair
	for _, sweep := range c.Sweeps {
		for _, r := range sweep.Rivals[1:] {
			if pair := (Pair{r, sweep.Rivals[0]}); pair.Against != c.Baseline && !slices.Contains(pairs, pair) {
				pairs = append(pairs, pair)
			}
		}
	}
	firsts := map[[3]string]*Rival{}
	for _, r := range c.Rivals {
		if r.Variant == nil || r.Variant.Figure == "" {
			continue
		}
		sweep := [3]string{r.Variant.Figure, r.Variant.Panel, r.Market}
		if first := firsts[sweep]; first == nil {
			firsts[sweep] = r
		} else if first != c.Baseline {
			pairs = append(pairs, Pair{r, first})
		}
	}
	return pairs
}

// curve returns a trial's learning curve on the contest's kind of day, if it has one.
func (c *Contest) curve(r *Rival, trial Trial) []train.Point {
	switch v := r.Variant; {
	case v == nil:
	case v.On == "" || v.On == c.Set.Name:
		return trial.Training.Curve
	case v.AlsoOn == c.Set.Name:
		var curve []train.Point
		for _, point := range trial.Training.Curve {
			if point.AlsoOn != nil {
				point.Evaluation = *point.AlsoOn
				curve = append(curve, point)
			}
		}
		return curve
	}
	return nil
}

// level returns a fixed policy's means over the first few evaluation days.
func (r *Rival) level(days int) freight.KPIs {
	return freight.MeanKPIs(r.levels[:days])
}

// everyKPI is the seven, then the worst lateness, the unserved orders and the total cost.
var everyKPI = slices.Concat(freight.AllKPIs, freight.CostKPIs[:2], freight.CostKPIs[len(freight.CostKPIs)-1:])

// kpis returns the figures to compare by.
func (c *Contest) kpis() []freight.KPI { return slices.Concat(c.planKPIs(), c.traffic()) }

// traffic returns the figures on messages, which are of interest only if the markets differ.
func (c *Contest) traffic() []freight.KPI {
	if slices.ContainsFunc(c.Rivals, func(r *Rival) bool { return r.Market != c.Rivals[0].Market }) {
		return freight.TrafficKPIs
	}
	return nil
}

// planKPIs returns the figures on the plans. The seven are enough only while each day's cost is its lateness.
func (c *Contest) planKPIs() []freight.KPI {
	for _, r := range c.Rivals {
		for _, trial := range r.Trials {
			if slices.ContainsFunc(trial.Days, func(day freight.KPIs) bool { return day.Cost.Total != day.Lateness }) {
				return everyKPI
			}
		}
	}
	return freight.AllKPIs
}
