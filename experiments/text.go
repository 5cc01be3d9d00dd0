package experiments

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/report"
)

// absent stands for a figure that does not exist.
const absent = "–"

// WriteText writes a table for each set of days, with the paired differences in
// lateness and distance, and in cost where that is more than lateness.
func (r *Results) WriteText(w io.Writer) error {
	lateness, distance, onTime := freight.AllKPIs[0], freight.AllKPIs[1], freight.AllKPIs[2]
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', tabwriter.AlignRight)
	for _, c := range r.Contests {
		width := 0
		for _, rival := range c.Rivals {
			width = max(width, len([]rune(report.Printable(rival.Name))))
		}
		fmt.Fprintf(table, "%s: %s; ratios to and differences from %s, with 95%% intervals\n\n",
			report.Printable(c.Set.Name), count(len(c.Days), "day"), report.Printable(c.Baseline.Name))
		shown := []freight.KPI{lateness, distance}
		if kpis := c.planKPIs(); len(kpis) > len(freight.AllKPIs) {
			shown = append(shown, kpis[len(kpis)-1])
		}
		for _, kpi := range shown {
			fmt.Fprintf(table, "\t%s\tratio\tdifference", strings.ToLower(kpi.Title))
		}
		plain := append([]freight.KPI{onTime}, c.traffic()...)
		for _, kpi := range plain {
			fmt.Fprintf(table, "\t%s", strings.ReplaceAll(kpi.Key, "_", " "))
		}
		fmt.Fprintln(table, "\t")
		for _, rival := range c.Rivals {
			fmt.Fprintf(table, "%-*s\t", width, report.Printable(rival.Name))
			for _, kpi := range shown {
				difference := ""
				if rival != c.Baseline {
					d, _ := rival.Minus(c.Baseline, kpi)
					difference = signed(d.Mean, kpi.Unit) + " " + margin(d, kpi.Unit)
				}
				fmt.Fprintf(table, "%s\t%s\t%s\t", figure(rival.Mean(kpi).Mean, kpi.Unit), times(rival.Ratio(c.Baseline, kpi)), difference)
			}
			for _, kpi := range plain {
				fmt.Fprintf(table, "%s\t", figure(rival.Mean(kpi).Mean, kpi.Unit))
			}
			fmt.Fprintln(table)
		}
		for _, warning := range c.warnings() {
			fmt.Fprintln(table, report.Printable(warning))
		}
		fmt.Fprintln(table)
	}
	return table.Flush()
}

// warnings say what the contest's figures leave out.
func (c *Contest) warnings() (warnings []string) {
	for _, r := range c.Rivals {
		if n := r.Diverged(); n > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: %d of %s diverged; those are left out of its test results.", r.Name, n, count(len(r.Trials), "seed")))
		}
		unserved, plays := 0.0, 0
		for _, trial := range r.Trials {
			for _, day := range trial.Days {
				unserved, plays = unserved+day.Unserved, plays+1
			}
		}
		if unserved > 0 {
			warnings = append(warnings, fmt.Sprintf("%s: unserved orders, %.3g a day, count in its cost alone.", r.Name, unserved/float64(plays)))
		}
	}
	return warnings
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

func figure(value float64, unit freight.Unit) string {
	if math.IsNaN(value) {
		return absent
	}
	return report.Figure(value, unit)
}

func times(ratio float64) string {
	if math.IsNaN(ratio) {
		return absent
	}
	return fmt.Sprintf("%.2f", ratio)
}

// duration formats seconds, or milliseconds if they are few.
func duration(seconds float64) string {
	switch {
	case math.IsNaN(seconds):
		return absent
	case seconds < 0.1:
		return fmt.Sprintf("%.3g ms", 1000*seconds)
	}
	return fmt.Sprintf("%.2f s", seconds)
}

// gap formats the size of a difference, without its unit: minutes, kilometres or percentage points.
func gap(value float64, unit freight.Unit) string {
	if unit == freight.Share {
		return strings.TrimSuffix(report.Figure(math.Abs(value), unit), "%")
	}
	return strings.TrimSpace(report.Figure(math.Abs(value), ""))
}

func signed(value float64, unit freight.Unit) string {
	switch {
	case math.IsNaN(value):
		return absent
	case value < 0:
		return "−" + gap(value, unit)
	}
	return "+" + gap(value, unit)
}

func margin(e Estimate, unit freight.Unit) string {
	if math.IsNaN(e.Margin) {
		return ""
	}
	return "± " + gap(e.Margin, unit)
}
