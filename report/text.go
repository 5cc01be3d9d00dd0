// Package report shows results to people: tables, plots and pages.
package report

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/dray-fleet/dray/freight"
)

// Figure formats a value in its unit.
func Figure(value float64, unit freight.Unit) string {
	switch unit {
	case freight.Share:
		return fmt.Sprintf("%.1f%%", 100*value)
	case freight.TimeOfDay:
		return Clock(value)
	default:
		return message.NewPrinter(language.English).Sprintf("%.0f %s", value, unit)
	}
}

// Clock formats minutes from midnight as 07:30, and those of later days as 07:30 +1.
func Clock(minutes float64) string {
	whole := int(math.Round(minutes))
	text := fmt.Sprintf("%02d:%02d", whole%1440/60, whole%60)
	if days := whole / 1440; days > 0 {
		text += fmt.Sprintf(" +%d", days)
	}
	return text
}

// A Result is a named set of KPIs.
type Result struct {
	Name string
	KPIs freight.KPIs
}

// WriteKPIs writes a table of a result's KPIs beside a baseline's.
func WriteKPIs(w io.Writer, result, baseline Result) error {
	table := tabwriter.NewWriter(w, 0, 0, 3, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\t%s\t%s\tratio\t\n", result.Name, baseline.Name)
	for _, kpi := range freight.AllKPIs {
		ours, theirs := *kpi.In(&result.KPIs), *kpi.In(&baseline.KPIs)
		ratio := ""
		if theirs > 0 && (kpi.Unit == freight.Minutes || kpi.Unit == freight.Kilometres) {
			ratio = fmt.Sprintf("%.2f", ours/theirs)
		}
		fmt.Fprintf(table, "%-15s\t%s\t%s\t%s\t\n", kpi.Title, Figure(ours, kpi.Unit), Figure(theirs, kpi.Unit), ratio)
	}
	return table.Flush()
}

// WriteUnserved lists the first few unserved orders with their reasons, if there are any.
func WriteUnserved(w io.Writer, unserved []freight.Unserved) error {
	if len(unserved) == 0 {
		return nil
	}
	var text strings.Builder
	fmt.Fprintf(&text, "\nUnserved, and not in the figures above: %d\n", len(unserved))
	shown := unserved[:min(len(unserved), 20)]
	for _, u := range shown {
		fmt.Fprintf(&text, "  %q: %s\n", u.Order, u.Reason)
	}
	if more := len(unserved) - len(shown); more > 0 {
		fmt.Fprintf(&text, "  and %d more, which the plan lists\n", more)
	}
	_, err := io.WriteString(w, text.String())
	return err
}
