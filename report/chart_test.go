package report

import (
	"encoding/xml"
	"fmt"
	"math"
	"regexp"
	"strings"
	"testing"
)

func TestAwkwardDataStillGivesWellFormedDrawings(t *testing.T) {
	nan, name := math.NaN(), "</text><script>&\x00\xff\n"+strings.Repeat("long ", 500)
	line := func(points ...Point) Panel {
		return Lines{Title: name, XLabel: name, Log: true, Series: []Series{{name, points}}, Levels: []Level{{name, nan}}}
	}
	for about, panel := range map[string]Panel{
		"no series":       Lines{},
		"no points":       line(),
		"one point":       line(Point{0, 5, nan}),
		"flat":            line(Point{0, 0, 0}, Point{1, 0, 0}),
		"not finite":      line(Point{0, nan, 1}, Point{1, math.Inf(1), 1}, Point{2, 1, math.Inf(1)}),
		"band below zero": line(Point{0, 1000, 5000}, Point{1, 0.001, 50}),
		"no rows":         Intervals{},
		"odd rows":        Intervals{Rows: []Interval{{Name: name, Figure: name, Value: nan}, {Value: 1, Margin: nan}, {Value: -1e9, Aside: true}}},
	} {
		chart := &Chart{Panels: []Panel{panel}, Caption: name}
		var svg, html strings.Builder
		if err := chart.WriteSVG(&svg); err != nil {
			t.Fatal(err)
		}
		if err := xml.Unmarshal([]byte(svg.String()), new(struct{})); err != nil {
			t.Errorf("%s: %v", about, err)
		}
		table := &Table{Header: []string{name}, Rows: [][]Cell{{{Text: name, Note: name}}}}
		page := Page{Title: name, Blocks: []Block{{Chart: chart, Table: table, Code: name, Folded: name}}}
		if err := page.Write(&html); err != nil {
			t.Fatal(err)
		}
		if bad := regexp.MustCompile(`<script|NaN|Inf|src=|url\(|href="[^#]`).FindString(svg.String() + html.String()); bad != "" {
			t.Errorf("%s: the output holds %s", about, bad)
		}
	}
}

func TestManySeriesAllLookDifferent(t *testing.T) {
	looks := map[string]bool{}
	for i := range 40 {
		looks[fmt.Sprintf("%#v", seriesPen(i))] = true
	}
	for i := range 15 {
		looks[fmt.Sprintf("%#v", levelPen(i))] = true
	}
	if len(looks) != 55 {
		t.Errorf("only %d looks", len(looks))
	}
}

func TestTicksAreRoundNumbers(t *testing.T) {
	for want, s := range map[string]span{
		"0 2,000 4,000 6,000 8,000 10,000": {low: 0, high: 10_000},
		"−0.10 −0.05 0.00 0.05 0.10":       {low: -0.12, high: 0.11},
		"0.15 0.2 0.3 0.5 0.7 1":           {low: 0.14, high: 1.4, log: true},
	} {
		var labels []string
		for _, tick := range s.ticks() {
			labels = append(labels, tick.Label)
		}
		if got := strings.Join(labels, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
