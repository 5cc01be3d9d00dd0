package report

import (
	"fmt"
	"io"
	"math"
	"strings"
	"text/tabwriter"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
)

// listLimit is how many lines of a list a summary shows.
const listLimit = 20

// Figure formats a value in its unit.
func Figure(value float64, unit freight.Unit) string {
	switch unit {
	case freight.Share:
		return fmt.Sprintf("%.1f%%", 100*value)
	case freight.TimeOfDay:
		return dayfile.Date{}.Clock(value)
	case freight.Number:
		return number(value)
	default:
		if math.Abs(value) <= 0.5 {
			value = 0 // and not -0
		}
		return message.NewPrinter(language.English).Sprintf("%.0f %s", value, unit)
	}
}

// number formats a value that has no unit.
func number[N int | float64](value N) string { return strings.TrimSpace(Figure(float64(value), "")) }

// counted returns "1 truck" or "2,000 trucks".
func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

// WriteText writes a summary: the rules, the KPIs beside the baseline's, and the
// first few of whatever was not done or needs a remark.
func (d *Day) WriteText(w io.Writer) error {
	var text strings.Builder
	d.printKPIs(&text)
	printList(&text, "Unserved, and counted only in that row and the cost", d.undone(d.Plan.Unserved))
	printList(&text, "Cancelled", d.undone(d.Plan.Cancelled))
	printList(&text, "Remarks", d.remarks())
	_, err := io.WriteString(w, text.String())
	return err
}

func (d *Day) printKPIs(text *strings.Builder) {
	fmt.Fprintf(text, "%s: %s; %s\n", d.Title, d.size(), d.Method)
	if date := d.Date.String(); date != "" {
		fmt.Fprintf(text, "Date: %s\n", date)
	}
	fmt.Fprintf(text, "Rules: %s\n\n", strings.Join(d.Plan.Rules, ", "))
	table := tabwriter.NewWriter(text, 0, 0, 3, ' ', tabwriter.AlignRight)
	for _, row := range d.comparison() {
		fmt.Fprintf(table, "%-15s\t%s\t\n", row[0], strings.Join(row[1:], "\t"))
	}
	_ = table.Flush() // A builder takes everything.
}

func printList(text *strings.Builder, title string, notes []freight.Remark) {
	if len(notes) == 0 {
		return
	}
	fmt.Fprintf(text, "\n%s: %d\n", title, len(notes))
	alike := map[string]int{}
	for _, n := range notes {
		alike[n.Text]++
	}
	said, lines, more := map[string]int{}, 0, len(notes)
	for _, n := range notes {
		if said[n.Text]++; said[n.Text] > idLimit || lines == listLimit {
			continue
		}
		who := subject(n.Order, n.Truck)
		lines, more = lines+1, more-1
		if others := alike[n.Text] - idLimit; others > 0 && said[n.Text] == idLimit {
			who, more = fmt.Sprintf("%s and %s more", who, number(others)), more-others
		}
		fmt.Fprintf(text, "  %s: %s\n", who, Printable(n.Text))
	}
	if more > 0 {
		fmt.Fprintf(text, "  and %d more, which the plan lists\n", more)
	}
}

// subject names an order, a truck or both.
func subject(order, truck string) string {
	switch {
	case order == "":
		return fmt.Sprintf("truck %q", truck)
	case truck == "":
		return fmt.Sprintf("order %q", order)
	}
	return fmt.Sprintf("order %q, truck %q", order, truck)
}

// printTable writes indented columns.
func printTable(text *strings.Builder, rows [][]string) {
	var columns strings.Builder
	table := tabwriter.NewWriter(&columns, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprintf(table, "%s\t", Printable(cell))
		}
		fmt.Fprintln(table)
	}
	_ = table.Flush() // A builder takes everything.
	for line := range strings.Lines(columns.String()) {
		fmt.Fprintf(text, "  %s\n", strings.TrimRight(line, " \n"))
	}
}
