package report

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/review"
)

// WithBreaches returns a copy whose plan has a remark for each broken rule, so that no file hides them.
func (d *Day) WithBreaches(breaches []review.Breach) *Day {
	day, plan := *d, *d.Plan
	day.Plan, plan.Remarks = &plan, slices.Clone(plan.Remarks)
	for _, b := range breaches {
		plan.Remarks = append(plan.Remarks, freight.Remark{Truck: b.Truck, Order: b.Order, Text: "a rule is broken: " + b.Problem})
	}
	return &day
}

// WriteScore writes the rules that the day's plan breaks, every one, and then its KPIs.
func (d *Day) WriteScore(w io.Writer, breaches []review.Breach) error {
	var text strings.Builder
	if len(breaches) == 0 {
		fmt.Fprintf(&text, "%s breaks no rule.\n", d.Name)
	} else {
		fmt.Fprintf(&text, "%s breaks %s:\n", d.Name, counted(len(breaches), "rule"))
	}
	missing := map[string]bool{}
	for _, b := range breaches {
		where := subject(b.Order, b.Truck)
		if missing[b.Order] = b.Row == 0; b.Row > 0 {
			where = fmt.Sprintf("row %d, %s", b.Row, where)
		}
		fmt.Fprintf(&text, "  %s: %s\n", where, b.Problem)
	}
	text.WriteByte('\n')
	d.printKPIs(&text)
	if len(breaches) > 0 {
		text.WriteString("\nThe cost has no penalty for a broken rule, so it may flatter the plan.\n")
	}
	if d.Day.Disruptions != nil {
		text.WriteString("\nBoth plans are scored without the day's disruptions, which a fixed plan cannot answer.\n")
	}
	printList(&text, "Left undone", slices.DeleteFunc(d.undone(d.Plan.Unserved), func(r freight.Remark) bool { return missing[r.Order] }))
	printList(&text, "Remarks", d.remarks())
	_, err := io.WriteString(w, text.String())
	return err
}
