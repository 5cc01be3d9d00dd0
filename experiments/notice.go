package experiments

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/report"
)

// notice returns how long before its deadline an order is known.
func (c *Contest) notice() float64 {
	if c.Set.Notice == nil {
		return math.Inf(1)
	}
	return *c.Set.Notice
}

// noticeSections follows the rivals through each run of sets that differ only in their notice.
func (r *Results) noticeSections() (sections []report.Section) {
	kind := func(c *Contest) string {
		set := *c.Set
		set.Notice = nil
		return set.Describe()
	}
	for _, contests := range groups(r.Contests, func(c *Contest) string { return fmt.Sprint(kind(c), c.Set.History) }) {
		slices.SortStableFunc(contests, func(a, b *Contest) int { return cmp.Compare(b.notice(), a.notice()) })
		first := contests[0]
		if first.notice() == contests[len(contests)-1].notice() {
			continue
		}
		section := report.Section{Title: capital(kind(first)) + " by notice"}
		sweeps := first.Sweeps
		if len(sweeps) == 0 {
			sweeps = []Sweep{{Rivals: first.Rivals}}
		}
		for _, sweep := range sweeps {
			chart := &report.Chart{
				File: phrase(section.Title, sweep.Title),
				Caption: "Means a day as orders become known later; lower is better. A band is the 95% interval of the paired difference from " +
					sweep.Rivals[0].Name + ": where it leaves that line out, the difference is clear.",
			}
			for _, kpi := range slices.Concat(freight.AllKPIs[:1], first.traffic()) {
				chart.Panels = append(chart.Panels, noticeLines(contests, sweep.Rivals, kpi))
			}
			section.Blocks = append(section.Blocks, report.Block{Heading: sweep.Title, Chart: chart})
		}
		sections = append(sections, section)
	}
	return sections
}

func noticeLines(contests []*Contest, rivals []*Rival, kpi freight.KPI) report.Lines {
	lines := report.Lines{Title: kpi.Title, XLabel: "Minutes of notice", Log: true}
	if kpi.Unit != freight.Number {
		lines.Title += ", " + string(kpi.Unit)
	}
	for _, c := range contests {
		step := "full"
		if c.Set.Notice != nil {
			step = fmt.Sprint(c.notice())
		}
		lines.Steps = append(lines.Steps, step)
	}
	for _, rival := range rivals {
		series := report.Series{Name: rival.Name}
		for x, c := range contests {
			if r, against := c.named(rival.Name), c.named(rivals[0].Name); r != nil {
				d, _ := r.Minus(cmp.Or(against, r), kpi)
				series.Points = append(series.Points, report.Point{X: float64(x), Y: r.Mean(kpi).Mean, Margin: d.Margin})
			}
		}
		lines.Series = append(lines.Series, series)
	}
	return lines
}
