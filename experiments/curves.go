package experiments

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/report"
	"github.com/dray-fleet/dray/train"
)

// groups splits a list by a key, in order of first appearance.
func groups[T any, K comparable](list []T, key func(T) K) [][]T {
	var all [][]T
	index := map[K]int{}
	for _, r := range list {
		i, known := index[key(r)]
		if !known {
			i, index[key(r)], all = len(all), len(all), append(all, nil)
		}
		all[i] = append(all[i], r)
	}
	return all
}

// curveBlocks returns the learning curves. The variants outside any sweep share
// a chart, and each sweep has its own.
func (c *Contest) curveBlocks() []report.Block {
	// Training knows nothing of the market under which its result is tested.
	learners := slices.DeleteFunc(slices.Clone(c.Rivals), func(r *Rival) bool {
		return len(c.curve(r, r.Trials[0])) == 0 || r != c.Rival(r.Policy)
	})
	type chartKey struct {
		figure string
		days   int
	}
	var blocks []report.Block
	for _, rivals := range groups(learners, func(r *Rival) chartKey { return chartKey{r.Variant.Figure, r.Variant.Settings.EvaluationDays} }) {
		sweep, caption := rivals[0].Variant.Figure, c.curveCaption(rivals)
		main := &report.Chart{Caption: "Lateness during training; lower is better. " + caption}
		var others []report.Block
		panels := groups(rivals, func(r *Rival) string { return r.Variant.Panel })
		for _, panel := range panels {
			name, lines := panel[0].Variant.Panel, c.lines(panel, freight.AllKPIs[0])
			if len(panels) > 1 {
				lines.Title = name + ": " + strings.ToLower(lines.Title)
			}
			main.Panels = append(main.Panels, lines)
			other := report.Block{Chart: &report.Chart{
				Caption: "The other KPIs during training, on the same days and seeds.",
				File:    phrase(c.Set.Name, "kpis", sweep, name),
			}}
			for _, kpi := range freight.AllKPIs[1:] {
				other.Chart.Panels = append(other.Chart.Panels, c.lines(panel, kpi))
			}
			if sweep != "" {
				other.Folded = "The other KPIs of " + name
			}
			others = append(others, other)
		}
		heading := "Learning curves"
		if sweep != "" {
			heading += " by " + sweep
		}
		main.File = phrase(c.Set.Name, "lateness", sweep)
		blocks = append(append(blocks, report.Block{Heading: heading, Chart: main}), others...)
	}
	return blocks
}

func (c *Contest) curveCaption(rivals []*Rival) string {
	first := rivals[0]
	caption := fmt.Sprintf("Lines are means over %s, played without exploring; grey lines are the fixed policies on the same days. ",
		count(first.Variant.Settings.EvaluationDays, "evaluation day"))
	switch seeds := len(first.Trials); {
	case slices.ContainsFunc(rivals, func(r *Rival) bool { return len(r.Trials) != seeds }):
		caption += "Bands are 95% intervals over each line's seeds."
	case seeds > 1:
		caption += fmt.Sprintf("Bands are 95%% intervals over %d seeds.", seeds)
	default:
		caption += "There is one seed, so there are no bands."
	}
	if slices.ContainsFunc(rivals, func(r *Rival) bool { return r.Diverged() > 0 }) {
		caption += " Seeds that diverged are left out; if all did, the line ends where the last one did."
	}
	return caption
}

// lines draws one KPI. As in the thesis, totals are divided by random's.
func (c *Contest) lines(rivals []*Rival, kpi freight.KPI) report.Lines {
	days := rivals[0].Variant.Settings.EvaluationDays
	level := func(r *Rival) float64 { return *kpi.In(new(r.level(days))) }
	title, scale := kpi.Title+", "+string(kpi.Unit), 1.0
	switch random := level(c.Rival(policy.RandomName)); {
	case kpi.Unit == freight.Share:
		title, scale = kpi.Title+", %", 100
	case kpi.Unit == freight.TimeOfDay:
		title, scale = kpi.Title+", hours from midnight", 1.0/60
	case random > 0:
		title, scale = kpi.Title+" ÷ random's", 1/random
	}
	lines := report.Lines{Title: title, XLabel: "Episodes", Log: kpi.Key == freight.AllKPIs[0].Key}
	for _, r := range c.Rivals {
		if r.Variant == nil {
			lines.Levels = append(lines.Levels, report.Level{Name: r.Name, Value: scale * level(r)})
		}
	}
	for _, r := range rivals {
		lines.Series = append(lines.Series, report.Series{Name: cmp.Or(r.Variant.Label, r.Policy), Points: c.band(r, kpi, scale)})
	}
	return lines
}

// band returns the mean over the seeds at each evaluation.
func (c *Contest) band(r *Rival, kpi freight.KPI, scale float64) []report.Point {
	var curves [][]train.Point
	for _, trial := range r.Trials {
		if trial.Diverged == "" || r.Diverged() == len(r.Trials) {
			curves = append(curves, c.curve(r, trial))
		}
	}
	var points []report.Point
	for i, point := range slices.MaxFunc(curves, func(a, b []train.Point) int { return len(a) - len(b) }) {
		var bySeed [][]float64
		for _, curve := range curves {
			if i < len(curve) {
				bySeed = append(bySeed, []float64{scale * *kpi.In(&curve[i].KPIs)})
			}
		}
		e := estimate(bySeed)
		points = append(points, report.Point{X: float64(point.Episode), Y: e.Mean, Margin: e.Margin})
	}
	return points
}
