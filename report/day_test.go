package report_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/report"
	"github.com/dray-fleet/dray/sim"
)

const hostileName = `</script><script>window.hacked=1</script><img src=x onerror="window.hacked=1">`

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func played(day *freight.Day) *report.Day {
	setup, options := sure(freight.Compile(day)), sim.With(policy.Default())
	options.Timelines = true
	baseline := sure(sim.Run(context.Background(), setup, sim.With(policy.EarliestDeadline())))
	return &report.Day{
		Title: "day.json", Name: "q", Method: "market first-free", Day: day, Plan: sure(sim.Run(context.Background(), setup, options)),
		Baseline: report.Result{Name: policy.BaselineName, KPIs: baseline.KPIs},
	}
}

// awkwardDay has driver hours, disruptions, and ids that a spreadsheet or a browser might act on.
func awkwardDay() *report.Day {
	day := sure(sim.Scenario{Number: 4}.Generate(1))
	day.Rules.Hours = freight.EUHours
	long := strings.Repeat("🚚", 20)
	for i, id := range []string{"007", "=cmd()", "plan", "a/b", "A:B", "History", "'x'", long + "1", long + "2", hostileName} {
		day.Trucks[i].ID = id
	}
	day.Orders[0].ID, day.Orders[1].ID, day.Orders[2].ID = "0042", "=1+1", hostileName
	day.Orders[0].Origin.Name, day.Terminals[0].Name = "@SUM(A1)", hostileName
	return played(sure(sim.Mishaps{Noise: 0.1, Breakdowns: 0.1, Cancellations: 0.05, Changes: 0.1, Delays: 1}.Draw(day, 1)))
}

func written(t *testing.T, write func(io.Writer) error) *bytes.Buffer {
	t.Helper()
	var file bytes.Buffer
	if err := write(&file); err != nil {
		t.Fatal(err)
	}
	return &file
}

func TestExportsReadBack(t *testing.T) {
	day, zone := awkwardDay(), sure(time.LoadLocation("Europe/Amsterdam"))
	lines := func(rows []dayfile.PlanRow) (lines []string) {
		for _, r := range rows {
			if lines = append(lines, r.Order+" "+r.Truck); r.Depart != nil {
				lines[len(lines)-1] += fmt.Sprintf(" %.6f", *r.Depart)
			}
		}
		return slices.Sorted(slices.Values(lines))
	}
	// The clocks go back in the night that this day runs into.
	for _, day.Date = range []dayfile.Date{{}, {Midnight: time.Date(2024, 10, 26, 0, 0, 0, 0, zone), Zone: zone}} {
		for format, write := range map[string]func(io.Writer) error{"CSV": day.WriteCSV, "XLSX": day.WriteWorkbook} {
			got := lines(sure(dayfile.ReadPlanRows(written(t, write), day.Date)))
			if want := lines(dayfile.PlanRows(day.Plan)); !slices.Equal(got, want) {
				t.Errorf("%s on %q: got %q, want %q", format, day.Date, got, want)
			}
		}
	}
	text := written(t, day.WriteCSV).String()
	for _, want := range []string{"\n'=1+1,", ",'@SUM(A1),", ",2024-10-26 06:00,", ",Europe/Amsterdam\n", ",unserved,", ",cancelled at "} {
		if !strings.Contains(text, want) || strings.Contains(text, "at minute") {
			t.Errorf("the CSV lacks %q, or counts in minutes", want)
		}
	}
}

func TestAFigureThatRoundsToNothingHasNoSign(t *testing.T) {
	if got := report.Figure(-0.3, freight.Kilometres); got != "0 km" {
		t.Error(got)
	}
}

func TestAHugePenaltyIsShownInShort(t *testing.T) {
	day := played(sure(sim.Scenario{Number: 1}.Generate(1)))
	day.Plan.KPIs.Unserved, day.Plan.KPIs.Cost = 19_998, freight.Cost{Total: 19_998e18, Unserved: 19_998e18}
	if text := written(t, day.WriteText).String(); !strings.Contains(text, " 2.00e+22 ") || !strings.Contains(text, " 19,998 ") {
		t.Error(text)
	}
}

func TestEachDriverHasASheetWithAnUnbrokenDay(t *testing.T) {
	day := awkwardDay()
	book := sure(excelize.OpenReader(written(t, day.WriteWorkbook)))
	sheets := book.GetSheetList()
	want := []string{
		"Overview", "Plan", "Hours", "007", "=cmd()", "plan (2)", "a_b", "A_B (2)", "History (2)", "_x_",
		strings.Repeat("🚚", 15), strings.Repeat("🚚", 13) + " (2)",
	}
	if !slices.Equal(sheets[:len(want)], want) {
		t.Errorf("got sheets %q, want them to begin %q", sheets, want)
	}
	breaks := 0
	for i, sheet := range sheets[3:] {
		rows := sure(book.GetRows(sheet))[1:]
		for j, row := range rows {
			if row[0] != day.Day.Trucks[i].ID || j > 0 && row[1] != rows[j-1][2] {
				t.Errorf("sheet %q, row %d does not carry on: %q", sheet, j+2, row)
			}
			if row[4] == "break" {
				breaks++
			}
		}
	}
	if formula := sure(book.GetCellFormula("=cmd()", "A2")); formula != "" || breaks == 0 {
		t.Errorf("got the formula %q and %d breaks", formula, breaks)
	}
}

func TestAHugeFleetSharesOneSheet(t *testing.T) {
	day := sure(sim.Scenario{Number: 1}.Generate(1))
	truck, order := day.Trucks[len(day.Trucks)-1], day.Orders[0]
	day.Trucks, day.Orders = nil, nil
	for i := range report.MaxDriverSheets + 1 {
		truck.ID, order.ID = fmt.Sprint("T", i), fmt.Sprint("O", i)
		day.Trucks, day.Orders = append(day.Trucks, truck), append(day.Orders, order)
	}
	sheets := sure(excelize.OpenReader(written(t, played(day).WriteWorkbook))).GetSheetList()
	if want := []string{"Overview", "Plan", "Hours", "Drivers"}; !slices.Equal(sheets, want) {
		t.Errorf("got %q, want %q", sheets, want)
	}
}

func TestAPlanWithoutTimelinesIsRefused(t *testing.T) {
	day := played(sure(sim.Scenario{Number: 1}.Generate(1)))
	day.Plan.Timelines = nil
	if day.WritePage(io.Discard) == nil || day.WriteWorkbook(io.Discard) == nil {
		t.Error("it was written")
	}
}
