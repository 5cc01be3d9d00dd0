package report

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
)

// A Result is a named set of KPIs.
type Result struct {
	Name string
	KPIs freight.KPIs
}

// A Day is a plan with all that is needed to show it.
type Day struct {
	// Title names the day, Name the plan, and Method says how the plan was made.
	Title, Name, Method string
	Day                 *freight.Day
	Date                dayfile.Date
	// Plan needs its timelines for the workbook and the page.
	Plan *freight.Plan
	// Baseline is what the plan is compared with.
	Baseline Result
}

func (d *Day) size() string {
	return counted(len(d.Day.Trucks), "truck") + ", " + counted(len(d.Day.Orders), "order")
}

// kpis returns the figures that tell something. Under the basic rules, with every
// order served, the cost is just the lateness.
func (d *Day) kpis() []freight.KPI {
	ours, theirs := &d.Plan.KPIs, &d.Baseline.KPIs
	costed := len(d.Plan.Rules) > 1 || ours.Unserved+theirs.Unserved > 0
	return slices.DeleteFunc(slices.Concat(freight.AllKPIs, freight.CostKPIs), func(k freight.KPI) bool {
		if k.Unit != freight.Count && k.Unit != freight.Money {
			return false
		}
		isPart := k.Unit == freight.Money && k.In(ours) != &ours.Cost.Total
		return !costed || isPart && *k.In(ours)+*k.In(theirs) == 0
	})
}

func (d *Day) figure(value float64, unit freight.Unit) string {
	switch {
	case unit == freight.TimeOfDay:
		return d.Date.Clock(value)
	case unit == freight.Money && value >= 1e12:
		// Only penalties for unserved orders come to this, and their digits say nothing.
		return fmt.Sprintf("%.2e", value)
	case unit == freight.Count, unit == freight.Money:
		return number(value)
	}
	return Figure(value, unit)
}

// comparison returns a header, and a row for each KPI.
func (d *Day) comparison() [][]string {
	rows := [][]string{{"", d.Name, d.Baseline.Name, "ratio"}}
	for _, kpi := range d.kpis() {
		ours, theirs := *kpi.In(&d.Plan.KPIs), *kpi.In(&d.Baseline.KPIs)
		ratio := ""
		if theirs > 0 && kpi.Unit != freight.Share && kpi.Unit != freight.TimeOfDay {
			ratio = fmt.Sprintf("%.2f", ours/theirs)
		}
		rows = append(rows, []string{kpi.Title, d.figure(ours, kpi.Unit), d.figure(theirs, kpi.Unit), ratio})
	}
	return rows
}

var minuteInText = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bat minute \d+`) })

// withClockTimes rewords a plan's "at minute 450", which knows no calendar, as "at 07:30".
func withClockTimes(text string, date dayfile.Date) string {
	return minuteInText().ReplaceAllStringFunc(text, func(phrase string) string {
		minute, _ := strconv.ParseFloat(phrase[len("at minute "):], 64)
		return "at " + date.Clock(minute)
	})
}

func (d *Day) undone(orders []freight.Unserved) []freight.Remark {
	notes := make([]freight.Remark, len(orders))
	for i, u := range orders {
		notes[i] = freight.Remark{Order: u.Order, Text: withClockTimes(u.Reason, d.Date)}
	}
	return notes
}

// remarks returns the plan's remarks, and one for each trip that was cut short.
func (d *Day) remarks() []freight.Remark {
	notes := slices.Clone(d.Plan.Remarks)
	for i := range notes {
		notes[i].Text = withClockTimes(notes[i].Text, d.Date)
	}
	for _, cut := range d.Plan.Interrupted {
		notes = append(notes, freight.Remark{Order: cut.Order, Truck: cut.Truck, Text: cutShort(&cut, d.Date)})
	}
	return notes
}

func cutShort(cut *freight.Interruption, date dayfile.Date) string {
	return fmt.Sprintf("set off at %s and stopped at %s: %s", date.Clock(cut.Depart), date.Clock(cut.Stop), cut.Reason)
}

// lateBy formats lateness so that a late order never shows none.
func lateBy(minutes float64) string {
	return Figure(max(minutes, min(math.Ceil(minutes), 1)), freight.Minutes)
}

// placeName falls back on the coordinates.
func placeName(p *freight.Place) string {
	if p.Name != "" {
		return p.Name
	}
	return positionName(positionOf(p))
}

func positionName(p freight.Position) string { return fmt.Sprintf("%.4f, %.4f", p.Lat, p.Lon) }

func positionOf(p *freight.Place) freight.Position {
	return freight.Position{Lat: float32(p.Lat), Lon: float32(p.Lon)}
}

func rounded(value float64, decimals int) float64 {
	return math.Round(value*math.Pow10(decimals)) / math.Pow10(decimals)
}
