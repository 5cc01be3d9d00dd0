package report_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/dray-fleet/dray/report"
)

func ExamplePage() {
	chart := &report.Chart{Panels: []report.Panel{report.Lines{
		Title: "Lateness, min", XLabel: "Episodes",
		Series: []report.Series{{Name: "ours", Points: []report.Point{{X: 0, Y: 900, Margin: 80}, {X: 500, Y: 310, Margin: 25}}}},
		Levels: []report.Level{{Name: "earliest-deadline", Value: 420}},
	}}}
	page := report.Page{Title: "Trucks & trains", Sections: []report.Section{{Title: "Training", Blocks: []report.Block{{Chart: chart}}}}}
	var html strings.Builder
	if err := page.Write(&html); err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Contains(html.String(), "<h1>Trucks &amp; trains</h1>"), len(page.Charts()))
	// Output: true 1
}
