package experiments

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/freight"
)

// A tidy is a CSV file with one observation a row. Each row begins with the
// days, the policy and the market. None holds a time, so equal studies give equal bytes.
type tidy struct {
	name   string
	header []string
	rows   func(c *Contest, add func(r *Rival, cells ...any))
}

func tidies() []tidy {
	keys := func(kpis []freight.KPI) (keys []string) {
		for _, kpi := range kpis {
			keys = append(keys, kpi.Key)
		}
		return keys
	}
	return []tidy{
		{"days.csv", slices.Concat([]string{"seed", "day"}, keys(withTraffic(everyKPI))), dayRows},
		{"summary.csv", []string{"kpi", "test_days", "seeds", "diverged", "mean", "low", "high", "ratio_to_random", "ratio_to_earliest_deadline"}, summaryRows},
		{"differences.csv", []string{"against", "kpi", "test_days", "seeds", "difference", "low", "high"}, differenceRows},
		{"curves.csv", slices.Concat([]string{"seed", "episode", "loss"}, keys(freight.AllKPIs)), curveRows},
		{"trainings.csv", []string{"seed", "job", "diverged"}, trainingRows},
	}
}

func (t tidy) write(w io.Writer, contests []*Contest) error {
	out := csv.NewWriter(w)
	// The writer keeps its first error for the end.
	_ = out.Write(append([]string{"days", "policy", "market"}, t.header...))
	for _, c := range contests {
		t.rows(c, func(r *Rival, cells ...any) {
			var row []string
			for _, cell := range append([]any{c.Set.Name, r.Policy, r.Market}, cells...) {
				row = append(row, spell(cell))
			}
			_ = out.Write(row)
		})
	}
	out.Flush()
	return out.Error()
}

// spell leaves the cell empty for a value that does not exist.
func spell(cell any) string {
	switch cell := cell.(type) {
	case string:
		return table.Guard(cell)
	case int:
		return strconv.Itoa(cell)
	case float64:
		if !math.IsNaN(cell) {
			return strconv.FormatFloat(cell, 'g', 10, 64)
		}
	}
	return ""
}

func withTraffic(kpis []freight.KPI) []freight.KPI { return slices.Concat(kpis, freight.TrafficKPIs) }

func kpiCells(which []freight.KPI, kpis *freight.KPIs) (cells []any) {
	for _, kpi := range which {
		cells = append(cells, *kpi.In(kpis))
	}
	return cells
}

// ifTrained returns a figure about seeds, or nothing if none of the rivals has any.
func ifTrained(figure int, rivals ...*Rival) any {
	if slices.ContainsFunc(rivals, func(r *Rival) bool { return r.Variant != nil }) {
		return figure
	}
	return nil
}

func dayRows(c *Contest, add func(*Rival, ...any)) {
	for _, r := range c.Rivals {
		for seed, trial := range r.Trials {
			for i, day := range trial.Days {
				add(r, slices.Concat([]any{ifTrained(seed, r), c.Days[i]}, kpiCells(withTraffic(everyKPI), &day))...)
			}
		}
	}
}

func summaryRows(c *Contest, add func(*Rival, ...any)) {
	kpis := withTraffic(c.planKPIs())
	for _, r := range c.Rivals {
		for _, kpi := range kpis {
			mean, ratios := r.Mean(kpi), make([]any, len(yardsticks))
			if hasRatio(kpi) {
				for i, name := range yardsticks {
					ratios[i] = r.Ratio(c.Rival(name), kpi)
				}
			}
			add(r, append([]any{
				kpi.Key, len(c.Days), ifTrained(len(r.Trials)-r.Diverged(), r), ifTrained(r.Diverged(), r), mean.Mean, mean.Low(), mean.High(),
			}, ratios...)...)
		}
	}
}

func differenceRows(c *Contest, add func(*Rival, ...any)) {
	kpis := withTraffic(c.planKPIs())
	for _, pair := range append(c.Pairs(), c.SweepPairs()...) {
		for _, kpi := range kpis {
			d, seeds := pair.Rival.Minus(pair.Against, kpi)
			add(pair.Rival, rivalName(pair.Against.Policy, pair.Against.Market), kpi.Key, len(c.Days), ifTrained(seeds, pair.Rival, pair.Against), d.Mean, d.Low(), d.High())
		}
	}
}

// curveRows gives a fixed policy one row without an episode: its level on the curves' days.
func curveRows(c *Contest, add func(*Rival, ...any)) {
	for _, r := range c.Rivals {
		if len(r.levels) > 0 {
			add(r, append([]any{nil, nil, nil}, kpiCells(freight.AllKPIs, new(r.level(len(r.levels))))...)...)
		}
		for seed, trial := range r.Trials {
			for _, point := range c.curve(r, trial) {
				add(r, append([]any{seed, point.Episode, point.Loss}, kpiCells(freight.AllKPIs, &point.KPIs)...)...)
			}
		}
	}
}

func trainingRows(c *Contest, add func(*Rival, ...any)) {
	for _, r := range c.Rivals {
		for seed, trial := range r.Trials {
			if r.Variant != nil {
				add(r, seed, trial.Job, trial.Diverged)
			}
		}
	}
}
