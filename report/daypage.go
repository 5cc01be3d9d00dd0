package report

import (
	"cmp"
	"embed"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"math"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/build"
)

// Assets holds page.css and, under day/, the page's scripts and styles. Other pages can use
// fleet.js with timeline.js, map.js or both, and feed them a [Fleet].
//
//go:embed day page.css
var Assets embed.FS

// WritePage writes the day as one HTML file that needs no other, and no network.
func (d *Day) WritePage(w io.Writer) error {
	fleet, err := d.Fleet()
	if err != nil {
		return err
	}
	drivers, err := d.drivers()
	if err != nil {
		return err
	}
	headlines, err := render("headlines", d.headlines())
	if err != nil {
		return err
	}
	player, err := render("player", fleet)
	if err != nil {
		return err
	}
	lead := d.size() + "."
	if date := d.Date.String(); date != "" {
		lead = date + ". " + lead
	}
	page := Page{
		Title: d.Title, Lead: lead,
		Blocks: []Block{{Markup: headlines}, {Text: fmt.Sprintf("Plan: %s. Baseline: %s. Rules applied: %s.", d.Name, d.Baseline.Name, strings.Join(d.Plan.Rules, ", "))}},
		Sections: slices.Concat([]Section{{Title: "The day", Blocks: []Block{{Markup: player}}}}, d.troubles(), []Section{
			{Title: "Drivers", Blocks: []Block{{Table: d.driverTable(drivers)}}},
			{Title: "Key figures", Blocks: []Block{{Table: d.kpiTable()}}},
		}),
		Footer: fmt.Sprintf("Made by dray %s; %s.", build.Version(), d.Method),
		Style:  template.CSS(assets("day.css")),
		Script: template.JS(assets("fleet.js", "timeline.js", "map.js", "day.js")),
	}
	return page.Write(w)
}

func assets(names ...string) string {
	var all []byte
	for _, name := range names {
		text, err := fs.ReadFile(Assets, "day/"+name)
		if err != nil {
			panic(err)
		}
		all = append(all, text...)
	}
	return string(all)
}

// render fills in one of the templates in day.html.
func render(name string, data any) (template.HTML, error) {
	var html strings.Builder
	err := template.Must(template.New("").Parse(assets("day.html"))).ExecuteTemplate(&html, name, data)
	return template.HTML(html.String()), err
}

// A headline is a KPI beside the baseline's.
type headline struct{ Title, Ours, Theirs string }

func (d *Day) headlines() []headline {
	var lines []headline
	kpis := slices.Concat(freight.AllKPIs, freight.CostKPIs)
	for _, key := range []string{"on_time", "lateness", "worst_lateness", "unserved", "distance_km", "cost"} {
		kpi := kpis[slices.IndexFunc(kpis, func(k freight.KPI) bool { return k.Key == key })]
		if key == "cost" && d.Plan.KPIs.Unserved+d.Baseline.KPIs.Unserved > 0 {
			// The penalty would only repeat the count beside it, in a dozen digits.
			kpi.Title, kpi.In = "Cost of work done", func(k *freight.KPIs) *float64 { return new(k.Cost.Lateness + k.Cost.Charters) }
		}
		lines = append(lines, headline{kpi.Title, d.figure(*kpi.In(&d.Plan.KPIs), kpi.Unit), d.figure(*kpi.In(&d.Baseline.KPIs), kpi.Unit)})
	}
	return lines
}

func textCells(texts ...string) []Cell {
	cells := make([]Cell, len(texts))
	for i, text := range texts {
		cells[i].Text = text
	}
	return cells
}

func (d *Day) kpiTable() *Table {
	rows := d.comparison()
	t := &Table{Header: rows[0], Class: "kpis", Caption: "The baseline plays the same day. " +
		"An unserved order counts only in its own row and in the cost, where it outweighs any lateness."}
	for _, row := range rows[1:] {
		t.Rows = append(t.Rows, textCells(row...))
	}
	return t
}

// troubles returns a section for each kind of thing that went less than well.
func (d *Day) troubles() []Section {
	tables, clock := map[string]*Table{}, d.Date.Clock
	add := func(kind, class string, header []string, row ...string) {
		if tables[kind] == nil {
			tables[kind] = &Table{Header: header, Class: "long " + class}
		}
		tables[kind].Rows = append(tables[kind].Rows, textCells(row...))
	}
	entries := d.entries()
	lateness := func(e *entry) float64 { return cmp.Or(e.Assignment, &freight.Assignment{}).Lateness }
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(lateness(&b), lateness(&a)) })
	for _, e := range entries {
		route := placeName(&e.order.Origin) + " → " + placeName(&e.order.Destination)
		deadline := clock(e.deadline)
		if e.unread {
			route, deadline = "", ""
		}
		if e.Assignment == nil {
			add(e.status, "undone", []string{"Order", "Why", "Deadline", "Route"}, e.order.ID, e.note, deadline, route)
		} else if e.Lateness > 0 {
			add(e.status, "late", []string{"Order", "Late by", "Truck", "Deadline", "Start", "Why", "Route"},
				e.Order, lateBy(e.Lateness), e.Truck, deadline, clock(e.Start), d.whyLate(&e), route)
		}
	}
	for _, r := range d.remarks() {
		add("remarks", "remarks", []string{"Truck", "Order", "Remark"}, r.Truck, r.Order, r.Text)
	}
	var sections []Section
	for _, kind := range [][2]string{{"unserved", "Unserved orders"}, {"late", "Late orders"}, {"cancelled", "Cancelled orders"}, {"remarks", "Remarks"}} {
		if t := tables[kind[0]]; t != nil {
			sections = append(sections, Section{Title: fmt.Sprintf("%s (%s)", kind[1], number(len(t.Rows))), Blocks: []Block{{Table: t}}})
		}
	}
	return sections
}

// whyLate names the stage by which an order's deadline had gone.
func (d *Day) whyLate(e *entry) string {
	switch {
	case e.Recovery:
		return "its first truck broke down"
	case e.order.Release >= e.deadline:
		return "it was not known until " + d.Date.Clock(e.order.Release)
	case e.Depart >= e.deadline:
		return "no truck took it until " + d.Date.Clock(e.Depart)
	case e.Start > e.deadline:
		return fmt.Sprintf("its truck set off at %s and needed %s to start", d.Date.Clock(e.Depart), Figure(e.Start-e.Depart, freight.Minutes))
	}
	return "it reached its destination at " + d.Date.Clock(e.deadline+e.Lateness)
}

func (d *Day) driverTable(drivers []driver) *Table {
	hours := func(minutes float64) string {
		whole := int(math.Round(minutes))
		return fmt.Sprintf("%d:%02d", whole/60, whole%60)
	}
	t := &Table{
		Header:  []string{"Truck", "Orders", "Late", "Worked", "Driving", "Rest", "km", "Empty km", "Start", "End", "Type"},
		Caption: "Hours and minutes. Worked runs from a truck's start until it is home; rest is its breaks and its waits for a place or an order.",
		Class:   "long drivers",
	}
	for _, v := range drivers {
		row := []string{v.truck.ID, number(v.orders), number(v.late), "", "", "", "", "", "", "", v.truck.Type}
		if len(v.steps) > 0 {
			copy(row[3:], []string{
				hours(v.worked()), hours(v.driving), hours(v.rest), number(v.km), number(v.emptyKm), d.Date.Clock(v.truck.Start), d.Date.Clock(v.end()),
			})
		}
		t.Rows = append(t.Rows, textCells(row...))
	}
	return t
}
