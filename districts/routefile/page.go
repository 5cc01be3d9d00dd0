package routefile

import (
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/report"
)

var (
	//go:embed map.html
	mapHTML string
	//go:embed map.css
	mapCSS string
	//go:embed map.js
	mapJS string
)

// mapSize is the longer side of the drawing, in its own units. It is large so that whole numbers are precise enough.
const mapSize = 100_000

// A drawing is what map.html shows.
type drawing struct {
	Box    string
	Depot  string
	Routes []drawnRoute
	// PerKm is the drawing's units in a kilometre, or 0 if that is not known.
	PerKm float64
}

type drawnRoute struct {
	Hue int
	// Points run from First to Last, and Dots mark each.
	First, Last, Points, Dots string
	Calls                     []string
}

// WritePage writes one HTML file that needs no network, with a map and a table of the routes.
func WritePage(w io.Writer, p *cvrp.Problem, routes cvrp.Routes) error {
	if p.Points == nil {
		return ErrNoPoints
	}
	d := draw(p, routes)
	var markup strings.Builder
	if err := template.Must(template.New("map").Parse(mapHTML)).Execute(&markup, d); err != nil {
		return err
	}
	page := report.Page{
		Title: cmp.Or(p.Name, "Routes"),
		Lead:  Summary(p, routes) + ".",
		Blocks: []report.Block{
			{Markup: template.HTML(markup.String())},
			{Table: routeTable(p, routes)},
		},
		Footer: "Made by dray route. Legs are drawn as straight lines.",
		Style:  template.CSS(mapCSS),
		Script: template.JS(mapJS),
	}
	return page.Write(w)
}

// Summary says in a line how many stops and routes there are, and how long those are.
func Summary(p *cvrp.Problem, routes cvrp.Routes) string {
	printer := message.NewPrinter(language.English)
	counted := func(n int, noun string) string {
		if n != 1 {
			noun += "s"
		}
		return printer.Sprintf("%d %s", n, noun)
	}
	return fmt.Sprintf("%s on %s, %s long in all", counted(p.Nodes()-1, "stop"), counted(len(routes), "route"), distance(printer, p, p.Length(routes)))
}

func distance(printer *message.Printer, p *cvrp.Problem, length float64) string {
	switch {
	case p.Places != nil:
		return printer.Sprintf("%.1f km", length)
	case length == math.Trunc(length):
		return printer.Sprintf("%.0f", length)
	}
	return printer.Sprintf("%.2f", length)
}

func routeTable(p *cvrp.Problem, routes cvrp.Routes) *report.Table {
	printer := message.NewPrinter(language.English)
	t := &report.Table{Header: []string{"Route", "Stops", "Load", "Full", "Length"}, Class: "routes"}
	timed := p.Pace != 0 || p.Service != nil
	if timed {
		t.Header = append(t.Header, "Minutes")
	}
	for _, s := range summarise(p, routes) {
		row := []report.Cell{
			{Text: strconv.Itoa(s.Route)}, {Text: strconv.Itoa(len(s.Stops))}, {Text: plain(s.Load)},
			{Text: fmt.Sprintf("%.0f%%", 100*s.Load/p.Quantity(p.Capacity))}, {Text: distance(printer, p, s.Length)},
		}
		if timed {
			row = append(row, report.Cell{Text: printer.Sprintf("%.0f", s.Duration)})
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func draw(p *cvrp.Problem, routes cvrp.Routes) drawing {
	low, high := p.Points[0], p.Points[0]
	for _, at := range p.Points {
		low, high = cvrp.Point{X: min(low.X, at.X), Y: min(low.Y, at.Y)}, cvrp.Point{X: max(high.X, at.X), Y: max(high.Y, at.Y)}
	}
	scale := mapSize / cmp.Or(max(high.X-low.X, high.Y-low.Y), 1)
	spot := func(node int) string {
		return fmt.Sprintf("%.0f,%.0f", (p.Points[node].X-low.X)*scale, (high.Y-p.Points[node].Y)*scale)
	}
	const margin = mapSize / 40
	d := drawing{
		Box:   fmt.Sprintf("%d %d %.0f %.0f", -margin, -margin, (high.X-low.X)*scale+2*margin, (high.Y-low.Y)*scale+2*margin),
		Depot: spot(0),
	}
	if p.Places != nil {
		// Points may have been stretched to allow for detours, which a scale bar must not be.
		var drawn, km float64
		for node, place := range p.Places {
			drawn, km = drawn+p.Points[node].Distance(p.Points[0]), km+p.Places[0].Project(place).Distance(cvrp.Point{})
		}
		d.PerKm = scale * drawn / cmp.Or(km, 1)
	}
	for r, route := range routes {
		// The golden angle keeps neighbouring routes' hues apart.
		drawn := drawnRoute{Hue: (205 + r*137) % 360}
		spots := make([]string, len(route))
		for i, stop := range route {
			call := id(p, stop)
			if name := district(p, stop); name != "" {
				call += " (" + name + ")"
			}
			spots[i], drawn.Calls = spot(stop), append(drawn.Calls, call+": "+plain(p.Quantity(p.Demands[stop])))
		}
		if len(spots) == 0 {
			spots = []string{d.Depot}
		}
		drawn.First, drawn.Last = spots[0], spots[len(spots)-1]
		drawn.Points, drawn.Dots = strings.Join(spots, " "), "M"+strings.Join(spots, "h0M")+"h0"
		d.Routes = append(d.Routes, drawn)
	}
	return d
}
