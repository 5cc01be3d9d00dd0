package routefile_test

import (
	"bytes"
	_ "embed"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/dray-fleet/dray/districts"
	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/routefile"
)

var (
	//go:embed testdata/small.vrp
	small string
	//go:embed testdata/stops.csv
	stops string
)

const triangle = `DEMAND_SECTION
1 2 2 0 3 1 4 1
EDGE_WEIGHT_SECTION
%s
EDGE_WEIGHT_FORMAT: %s
CAPACITY: 3
DEPOT_SECTION 2 -1
EDGE_WEIGHT_TYPE: EXPLICIT
DIMENSION: 4`

func Example() {
	file, err := routefile.Load("testdata/small.vrp", routefile.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := routefile.WriteSolution(os.Stdout, file.Problem, cvrp.Routes{{1, 2}, {3, 4, 5}}); err != nil {
		log.Fatal(err)
	}
	// Output:
	// Route #1: 1 2
	// Route #2: 3 4 5
	// Cost 195
}

func read(t *testing.T, text string, o routefile.Options) *routefile.File {
	t.Helper()
	file, err := routefile.Read(strings.NewReader(text), o)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func edit(text string, pairs ...string) string { return strings.NewReplacer(pairs...).Replace(text) }

var van = routefile.Options{Capacity: 40}

func TestEveryMatrixFormatGivesTheSameDistances(t *testing.T) {
	// The depot is the file's second node, and comes first.
	want := []float64{0, 12, 23, 24, 12, 0, 13, 14, 23, 13, 0, 34, 24, 14, 34, 0}
	for format, cells := range map[string]string{
		"LOWER_ROW": "12 13\n23 14 24\n34", "UPPER_COL": "12 13 23 14 24 34",
		"UPPER_ROW": "12 13 14 23 24 34", "LOWER_COL": "12 13 14 23 24 34",
		"LOWER_DIAG_ROW": "0 12 0 13 23 0 14 24 34 0", "UPPER_DIAG_ROW": "0 12 13 14 0 23 24 0 34 0",
		"FULL_MATRIX": "9999 12 13 14 12 9999 23 24 13 23 9999 34 14 24 34 9999",
	} {
		p := read(t, fmt.Sprintf(triangle, cells, format), routefile.Options{})
		if !slices.Equal(p.Matrix, want) || !slices.Equal(p.Demands, []int{0, 2, 1, 1}) {
			t.Errorf("%s gives %v with demands %v", format, p.Matrix, p.Demands)
		}
	}
}

func TestRoundingFollowsTheCustomOfTheSet(t *testing.T) {
	for _, c := range []struct {
		text, rounding string
		want           cvrp.Metric
	}{
		{small, "", cvrp.Rounded},
		{small, "none", cvrp.Exact},
		{edit(small, "61 72", "61.5 72"), "", cvrp.Rounded},
		{edit(small, "EUC_2D", "CEIL_2D"), "", cvrp.RoundedUp},
		{edit(small, ": small", ": Golden_3"), "", cvrp.Exact},
		{edit(small, ": small", ": Golden_3"), "nearest", cvrp.Rounded},
		{edit(small, "five stops", "194.77"), "", cvrp.Exact},
		{edit(small, "50 50", ".5 .5", "61 72", ".6 .7", "80 66", ".8 .6", "23 41", ".2 .4", "30 12", ".3 .1", "55 18", ".5 .2"), "", cvrp.Exact},
	} {
		if got := read(t, c.text, routefile.Options{Rounding: c.rounding}).Metric; got != c.want {
			t.Errorf("got metric %d, want %d, for %q and\n%s", got, c.want, c.rounding, c.text)
		}
	}
}

func TestDistanceCountsService(t *testing.T) {
	p := read(t, "DISTANCE: 130\nSERVICE_TIME: 10\nVEHICLES: 3\n"+small, routefile.Options{})
	if _, err := p.Score(cvrp.Routes{{1, 2}, {3, 4, 5}}); err == nil || !strings.Contains(err.Error(), "route 2 takes 146") || p.Vehicles != 3 {
		t.Errorf("got %v with %d vehicles", err, p.Vehicles)
	}
}

func TestATableOfStops(t *testing.T) {
	p := read(t, stops, van)
	if p.IDs[1] != "007" || p.Districts[3] != "Woensel" || p.Service[3] != 15 || p.Pace != 2 {
		t.Errorf("got %+v", p.Problem)
	}
	if !slices.Equal(p.Demands, []int{0, 1250, 800, 2000, 625, 1400, 900}) || p.Capacity != 4000 || p.Quantity(625) != 6.25 {
		t.Errorf("the demands are %v of %d", p.Demands, p.Capacity)
	}
	if km := p.Distance(0, 3); math.Abs(km-3.342) > 0.002 {
		t.Errorf("the third stop is %v km away", km)
	}
}

func TestNamedPositionsOutrankThoseFound(t *testing.T) {
	o := routefile.Options{Capacity: 5, TableOptions: routefile.TableOptions{Map: []string{"x=east", "y=north"}}}
	if p := read(t, "id,lat,lon,east,north,demand\ndepot,51,5,0,0,0\na,52,5,3,4,1", o); p.Distance(0, 1) != 5 {
		t.Errorf("the stop is %v away", p.Distance(0, 1))
	}
}

func TestOtherFormsOfATableReadTheSame(t *testing.T) {
	records, _ := csv.NewReader(strings.NewReader(stops)).ReadAll()
	book := excelize.NewFile()
	for i, record := range records {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+3), &record); err != nil {
			t.Fatal(err)
		}
	}
	workbook, err := book.WriteToBuffer()
	if err != nil {
		t.Fatal(err)
	}
	want := read(t, stops, van)
	for name, c := range map[string]struct {
		text string
		routefile.TableOptions
	}{
		"a workbook":       {text: workbook.String()},
		"Dutch Excel":      {text: "\ufeffMonday\r\n\r\n" + edit(stops, ",", ";", ".", ",", "\n", "\r\n")},
		"clock times":      {text: edit(stops, ",15\n", ",0:15\n")},
		"one cell":         {text: edit(stops, "lat,lon", "Lat Lon", ",5.4", " 5.4")},
		"other names":      {edit(stops, "demand", "Kilos", "lat,", "LATITUDE,"), routefile.TableOptions{Map: []string{"demand=kilos"}}},
		"a depot by flag":  {edit(stops, "depot,51.4416,5.4697,,,\n", ""), routefile.TableOptions{Depot: "51.4416,5.4697"}},
		"a row is skipped": {stops + "Total,,,,69.75,\n", routefile.TableOptions{SkipInvalid: true}},
	} {
		if got := read(t, c.text, routefile.Options{Capacity: 40, TableOptions: c.TableOptions}); !reflect.DeepEqual(got.Problem, want.Problem) {
			t.Errorf("%s: got %+v", name, got.Problem)
		}
	}
}

func TestRefusalsNameTheCause(t *testing.T) {
	for want, text := range map[string]string{
		`the problem type "VRPTW" is not supported`:                    edit(small, ": CVRP", ": VRPTW"),
		"time windows are not supported":                               edit(small, "DEPOT_SECTION", "TIME_WINDOW_SECTION"),
		`EDGE_WEIGHT_TYPE "GEO" is not supported`:                      edit(small, "EUC_2D", "GEO"),
		"line 6: CAPACTY is not a known keyword; the nearest is CAPAC": edit(small, "CAPACITY", "CAPACTY"),
		"lists 2 depots": edit(small, "-1", "2 -1"),
		`stop 2 (id "3") has a demand of 55, above the capacity of 40`: edit(small, "\n3 5\n", "\n3 55\n"),
		"DEMAND_SECTION has node 2 twice":                              edit(small, "\n3 5\n", "\n2 5\n"),
		"NODE_COORD_SECTION has 15 numbers":                            edit(small, "6 55 18\n", ""),
		`line 9: in NODE_COORD_SECTION, "NaN" is not a number`:         edit(small, "61", "NaN"),
		"DIMENSION must be given, from 1 to":                           edit(small, ": 6", ": 999999999"),
		"asymmetric":                                                   fmt.Sprintf(triangle, "0 1 1 1 2 0 1 1 1 1 0 1 1 1 1 0", "FULL_MATRIX"),
		"has 2 numbers, and a LOWER_ROW of DIMENSION 4 needs 6":        fmt.Sprintf(triangle, "1 2", "LOWER_ROW"),

		"there is no depot":                                          edit(stops, "depot,51.4416,5.4697,,,\n", ""),
		"there is no column demand":                                  edit(stops, "demand", "kilos"),
		`row 4 (id "007"): row 3 has the same id`:                    edit(stops, "A2", "007"),
		"2 faults:\n  row 4 (id \"A2\"): demand is missing\n  row 5": edit(stops, "Strijp,8", "Strijp,", "51.4712", "north"),
		"from the depot, and --area-km is 1500; are latitude and":    edit(stops, "51.4712,5.4781", "5.4781,51.4712"),
		"the depot at 5.4697, 51.4416 is":                            edit(stops, "51.4416,5.4697", "5.4697,51.4416"),
		"demand is -8":                                               edit(stops, "Strijp,8", "Strijp,-8"),
		`row 5 (id "A3"): the demand of 41 is above`:                 edit(stops, "Woensel,20", "Woensel,41"),
	} {
		if _, err := routefile.Read(strings.NewReader(text), van); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// FuzzRead demands that whatever is accepted can be solved, written, and read back at the same cost.
func FuzzRead(f *testing.F) {
	for _, seed := range []string{small, "DISTANCE: 130\nSERVICE_TIME: 10\nVEHICLES: 2\n" + small, stops, "id;x;y;demand\ndepot;0;0;0\na;1;2;3", fmt.Sprintf(triangle, "1 2 3 4 5 6", "LOWER_ROW")} {
		f.Add(seed, 0.0)
		f.Add(seed, 40.5)
	}
	f.Fuzz(func(t *testing.T, text string, capacity float64) {
		file, err := routefile.Read(strings.NewReader(text), routefile.Options{Capacity: capacity})
		if err != nil {
			return
		}
		solution, err := districts.Solve(t.Context(), file.Problem, districts.Options{Rounds: 50, Threads: 1})
		if errors.Is(err, districts.ErrVehicles) {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		var written bytes.Buffer
		if err := errors.Join(routefile.WriteSolution(&written, file.Problem, solution.Routes),
			routefile.WriteCSV(io.Discard, file.Problem, solution.Routes), routefile.WriteJSON(io.Discard, file.Problem, solution.Routes)); err != nil {
			t.Fatal(err)
		}
		back, err := routefile.ReadSolution(&written)
		if err != nil {
			t.Fatal(err)
		}
		if length, err := file.Score(back.Routes); err != nil || !back.States(length) {
			t.Fatalf("a solution that states %s scores %v: %v", back.Cost, length, err)
		}
	})
}

func FuzzReadSolution(f *testing.F) {
	f.Add("Route #1: 1 2\r\nRoute #2: 3 4 5 \r\nCost 195\r\n")
	file, err := routefile.Read(strings.NewReader(small), routefile.Options{})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, err := routefile.ReadSolution(strings.NewReader(text))
		if err != nil {
			return
		}
		if _, err := file.Score(s.Routes); err == nil && !slices.Equal(slices.Sorted(slices.Values(slices.Concat(s.Routes...))), []int{1, 2, 3, 4, 5}) {
			t.Fatalf("%v passed", s.Routes)
		}
	})
}
