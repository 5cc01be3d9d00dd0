package report

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
)

// MaxDriverSheets is the most drivers that get a sheet each. Nobody finds a tab
// among more, so their days then share one sheet.
const MaxDriverSheets = 500

// WriteWorkbook writes the plan as XLSX: an overview, the whole plan, the drivers'
// hours, and each working driver's day, step by step.
func (d *Day) WriteWorkbook(w io.Writer) error {
	drivers, err := d.drivers()
	if err != nil {
		return err
	}
	b := newBook(d.Date)
	header, rows := d.planTable()
	b.add(d.overview())
	b.add(tab{
		name: dayfile.PlanSheet, header: header, rows: slices.Values(rows), align: "llrlllrrrrrlrlrl", long: true,
		widths: []float64{14, 14, 7, 12, 26, 26, b.timeWidth, b.timeWidth, b.timeWidth, b.timeWidth, b.timeWidth, 14, 10, 48, 18, 20},
	})
	b.add(hoursTab(drivers, b.timeWidth))
	d.addDrivers(b, slices.DeleteFunc(drivers, func(v driver) bool { return len(v.steps) == 0 }))
	if b.err == nil {
		b.err = b.file.Write(w)
	}
	return errors.Join(b.err, b.file.Close())
}

func (d *Day) overview() tab {
	rows := [][]any{{bold(d.Title)}}
	if date := d.Date.String(); date != "" {
		rows = append(rows, []any{"Date", date})
	}
	rows = append(rows, []any{"Size", d.size()}, []any{"Made with", d.Name + "; " + d.Method})
	for i, rule := range d.Plan.Rules {
		if rows = append(rows, []any{nil, rule}); i == 0 {
			rows[len(rows)-1][0] = "Rules applied"
		}
	}
	rows = append(rows, nil, []any{bold("KPI"), columnTitle(d.Name), columnTitle(d.Baseline.Name)})
	for _, kpi := range d.kpis() {
		row := []any{kpi.Title}
		if kpi.Unit == freight.Minutes || kpi.Unit == freight.Kilometres {
			row[0] = kpi.Title + " (" + string(kpi.Unit) + ")"
		}
		for _, value := range []float64{*kpi.In(&d.Plan.KPIs), *kpi.In(&d.Baseline.KPIs)} {
			switch kpi.Unit {
			case freight.Share:
				row = append(row, fraction(value))
			case freight.TimeOfDay:
				row = append(row, moment(value))
			default:
				row = append(row, rounded(value, 1))
			}
		}
		rows = append(rows, row)
	}
	if remarks := d.remarks(); len(remarks) > 0 {
		rows = append(rows, nil, []any{bold("Remarks")})
		for _, r := range remarks {
			rows = append(rows, []any{subject(r.Order, r.Truck), r.Text})
		}
	}
	return tab{name: "Overview", rows: slices.Values(rows), widths: []float64{30, 26, 26}}
}

func hoursTab(drivers []driver, timeWidth float64) tab {
	rows := make([][]any, len(drivers))
	for i, v := range drivers {
		if rows[i] = []any{v.truck.ID, v.truck.Type, float64(v.orders), float64(v.late)}; len(v.steps) > 0 {
			rows[i] = append(rows[i], moment(v.truck.Start), moment(v.end()),
				duration(v.worked()), duration(v.driving), duration(v.rest), rounded(v.km, 1), rounded(v.emptyKm, 1))
		}
	}
	return tab{
		name: "Hours", long: true, rows: slices.Values(rows), widths: []float64{14, 18, 9, 9, timeWidth, timeWidth, 10, 10, 18, 10, 10},
		header: []string{"truck", "type", "orders", "late", "start", "end", "worked", "driving", "breaks and waits", "km", "empty km"},
		align:  "llrrrrrrrrr",
	}
}

func (d *Day) addDrivers(b *book, drivers []driver) {
	places, names, entries := newGazetteer(d.Day), activityNames(), map[string]entry{}
	for _, e := range d.entries() {
		entries[e.order.ID] = e
	}
	row := func(v *driver, i int) []any {
		s, likely, note := &v.steps[i], []*freight.Place{&v.truck.Home}, ""
		if e, ok := entries[s.Order]; ok {
			likely = []*freight.Place{&e.order.Origin, &e.order.Destination}
			if i == 0 || v.steps[i-1].Order != s.Order {
				note = d.briefing(&e, v.truck.ID)
			}
		} else if s.Activity != idle {
			note = "on the way home"
		}
		var to, km any
		if s.Activity.Driving() {
			to, km = places.name(s.To, likely...), rounded(s.Km, 1)
		}
		return []any{
			v.truck.ID, moment(s.Begin), moment(s.End), math.Round(s.End - s.Begin), names[s.Activity], s.Order,
			places.name(s.From, likely...), to, km, note,
		}
	}
	add := func(name string, drivers []driver) {
		b.add(tab{
			name:   name,
			long:   len(drivers) > 1,
			header: []string{"driver", "from", "until", "minutes", "step", "order", "at", "to", "km", "note"},
			align:  "lrrrllllrl",
			widths: []float64{12, b.timeWidth, b.timeWidth, 9, 24, 12, 28, 28, 7, 27},
			rows: func(yield func([]any) bool) {
				for v := range drivers {
					for i := range drivers[v].steps {
						if !yield(row(&drivers[v], i)) {
							return
						}
					}
				}
			},
		})
	}
	if len(drivers) > MaxDriverSheets {
		add("Drivers", drivers)
		return
	}
	for i := range drivers {
		add(drivers[i].truck.ID, drivers[i:i+1])
	}
}

// briefing is what a driver should know on setting off for an order.
func (d *Day) briefing(e *entry, truck string) string {
	if e.Assignment == nil || e.Truck != truck {
		return "this trip is cut short"
	}
	parts := []string{"start by " + d.Date.Clock(e.deadline)}
	if e.order.DeadlineAt == freight.AtDestination {
		parts[0] = "deliver by " + d.Date.Clock(e.deadline)
	}
	if e.Lateness > 0 {
		parts = append(parts, lateBy(e.Lateness)+" late")
	}
	if e.note != "" {
		parts = append(parts, e.note)
	}
	return strings.Join(parts, "; ")
}
