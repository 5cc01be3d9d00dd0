package roads

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/dray-fleet/dray/freight"
)

var (
	towns = []freight.Site{{Name: "Veghel", Lat: 51.6185, Lon: 5.5087}, {Name: "Cuijk", Lat: 51.75, Lon: 5.85}, {Name: "Oss", Lat: 51.78, Lon: 5.54}}
	// townLegs is what testdata/long.csv says.
	townLegs = []freight.Leg{
		{}, {Minutes: 36, Km: 38.5}, {Minutes: 24, Km: 21},
		{Minutes: 39, Km: 40.25}, {}, {Minutes: 30, Km: 29},
		{Minutes: 27, Km: 22.5}, freight.NoRoad(), {},
	}
)

const (
	squareMinutes = "minutes,Oss,Uden,Veghel,Cuijk\nVeghel,24,9,5,36\nCuijk,30,x,39,\nUden,1,0,2,3\nOss,0,7,27,-1\n"
	squareKm      = "km;Veghel;Cuijk;Oss\nVeghel;0;38,5;21\nCuijk;40,250;0;29\nOss;22,5;31;0\n"
)

func write(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantLegs(t *testing.T, got *freight.Roads, err error, want []freight.Leg) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	if !slices.EqualFunc(got.Legs, want, func(a, b freight.Leg) bool {
		return a == b || math.Abs(a.Minutes-b.Minutes)+math.Abs(a.Km-b.Km) < 1e-9
	}) {
		t.Fatalf("legs %.200s, want %.200s", fmt.Sprint(got.Legs), fmt.Sprint(want))
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Fatalf("error %v, want one with %q", err, want)
	}
}

func TestEveryFormGivesTheSameLegs(t *testing.T) {
	for name, c := range map[string]struct {
		matrix           Matrix
		times, distances string
	}{
		"long, untidy": {times: "Road times\n\nDistance [m];Destination;note;Origin;TravelTimeSeconds\n" +
			"38500;Cuijk;;Veghel;2160\n38500;Cuijk;again;Veghel;2160\n40250;Veghel;;Cuijk;2340\n21000;Oss;;Veghel;1440\n" +
			"22500;Veghel;;Oss;1620\n29000;Oss;;Cuijk;1800\nNULL;Cuijk;;Oss;NULL\n7;Oss;;Oss;7\n?;Uden;;Oss;?\n"},
		"long, mapped": {
			matrix: Matrix{From: "van", To: "naar", Times: Figures{Column: "tijd", Unit: "Hours"}, Distances: Figures{Column: "afstand (km)"}},
			times: "van,naar,tijd,afstand (km)\nVeghel,Cuijk,0.6,38.5\nCuijk,Veghel,0.65,40.25\nVeghel,Oss,0.4,21\n" +
				"Oss,Veghel,0.45,22.5\nCuijk,Oss,0.5,29\nOss,Cuijk,0.5,\n",
		},
		"squares":                     {times: squareMinutes, distances: squareKm},
		"squares under a title":       {times: "Minutes\n" + squareMinutes, distances: "Roads\n;" + strings.ReplaceAll(squareKm, "\n", "\n;")},
		"squares, header in capitals": {times: strings.Replace(squareMinutes, "minutes,Oss,Uden,Veghel", "MINUTES,OSS,UDEN,VEGHEL", 1), distances: squareKm},
		"squares, unit set":           {matrix: Matrix{Times: Figures{Unit: "min"}}, times: strings.TrimPrefix(squareMinutes, "minutes"), distances: squareKm},
	} {
		t.Run(name, func(t *testing.T) {
			c.matrix.Times.File = write(t, "times.csv", c.times)
			if c.distances != "" {
				c.matrix.Distances.File = write(t, "distances.csv", c.distances)
			}
			got, err := c.matrix.Roads(towns)
			wantLegs(t, got, err, townLegs)
		})
	}
}

func TestWorkbookHoldsBothSquares(t *testing.T) {
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "roads.xlsx")
	for sheet, rows := range map[string][][]any{
		"Times": {{"minutes", "Veghel", "Oss", "Cuijk"}, {"Veghel", 0, 24, 36}, {"Cuijk", 39, 30}, {"Oss", 27}},
		"Far":   {{"km", "Veghel", "Oss", "Cuijk"}, {"Veghel", 0, 21, 38.5}, {"Cuijk", 40.25, 29}, {"Oss", 22.5}},
	} {
		_, err := book.NewSheet(sheet)
		for i := 0; i < len(rows) && err == nil; i++ {
			err = book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &rows[i])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := book.SaveAs(path); err != nil {
		t.Fatal(err)
	}
	got, err := Matrix{Times: Figures{File: path}, Distances: Figures{Sheet: "far"}}.Roads(towns)
	wantLegs(t, got, err, townLegs)
}

func TestMissingDistancesAreEstimatedAndSaidToBe(t *testing.T) {
	got, err := Matrix{Times: Figures{File: write(t, "times.csv", squareMinutes)}}.Roads(towns[:2])
	a, b := freight.PointAt(towns[0].Lat, towns[0].Lon), freight.PointAt(towns[1].Lat, towns[1].Lon)
	wantLegs(t, got, err, []freight.Leg{{}, {Minutes: 36, Km: a.Km(&b)}, {Minutes: 39, Km: a.Km(&b)}, {}})
	if got.Source != "times.csv with estimated distances" {
		t.Errorf("source %q", got.Source)
	}
}

func TestCellsThatMeanNoRoad(t *testing.T) {
	for _, cell := range []string{"", "null", "N/A", "NaN", "inf", "-1", "599940", "2147483647", "1e308", "99999", "86400"} {
		file := write(t, "m.csv", "from,to,seconds,miles\nVeghel,Cuijk,"+cell+",1\nCuijk,Veghel,599880,10\n")
		got, err := Matrix{Times: Figures{File: file}, NoRoad: 86400}.Roads(towns[:2])
		wantLegs(t, got, err, []freight.Leg{{}, freight.NoRoad(), {Minutes: 9998, Km: 16.09344}, {}})
	}
}

func TestFaultsOfAFileAreNamed(t *testing.T) {
	const header, both = "from,to,minutes\n", "Veghel,Cuijk,1\nCuijk,Veghel,2\n"
	for _, c := range []struct {
		matrix     Matrix
		text, want string
	}{
		{text: "from,to,time\n" + both, want: `m.csv: the header "time" does not say whether the time is in seconds, minutes or hours`},
		{text: "from,to,times\n" + both, want: "does not say"},
		{text: "from,to,driver's time\n" + both, matrix: Matrix{Times: Figures{Column: "driver's time"}}, want: "does not say"},
		{text: ",Veghel,Cuijk\nVeghel,0,1\nCuijk,1,0\n", want: "in the corner cell"},
		{text: header + both, matrix: Matrix{Times: Figures{Unit: "seconds"}}, want: `set to seconds, but the header says "minutes"`},
		{text: header + both, matrix: Matrix{Times: Figures{Unit: "km"}}, want: "it must be seconds, minutes or hours"},
		{text: header + both, matrix: Matrix{Distances: Figures{Unit: "km"}}, want: "no distance column"},
		{text: header + both, matrix: Matrix{From: "van"}, want: `no column "van"; the header is "from, to, minutes"`},
		{text: squareMinutes, matrix: Matrix{Distances: Figures{Unit: "km"}}, want: "a square holds times only"},
		{text: "from,to,minutes,seconds\n", want: "could be the time column"},
		{text: "Cuijk,Veghel,min\n1,0,Veghel\n0,1,Cuijk\n", want: "first column must hold the origins' names"},
		{text: "min,Veghel,Cuijk\n", want: "no rows"},
		{text: "a,b,minutes\n" + both, want: "neither from and to columns"},
		{text: header + "Veghel,Cuijk,1\n", want: `lacks the leg from "Cuijk" to "Veghel"`},
		{text: header + "Veghel,Oss,1\n", want: `lacks the place "Cuijk"`},
		{text: header + "Veghel,CUIJK,1\n", want: `it has "CUIJK"`},
		{text: header + both + "Veghel,Cuijk,3\n", want: `row 4: the time from "Veghel" to "Cuijk" is "3", which differs`},
		{text: header + "Veghel,Cuijk,soon\nCuijk,Veghel,0:30\n", want: "2 faults"},
		{text: header + "Veghel,Cuijk,\"1,234\"\n", want: "could be 1.234 or 1234"},
		{text: "minuten;Veghel;Cuijk\nVeghel;0;1\nCuijk;0;0\n", want: `from "Cuijk" to "Veghel" is 0, but they are about`},
		{text: header + "Veghel,Cuijk,1,5\n", want: "row 2 has 4 cells"},
		{text: "min,Veghel,Cuijk\nCuijk,1,0\nVeghel,0", want: "row 3 has 2 cells"},
		{text: header + both + strings.Repeat("Veghel,Cuijk,x\n", 25), want: "and 5 more"},
	} {
		c.matrix.Times.File = write(t, "m.csv", c.text)
		_, err := c.matrix.Roads(towns[:2])
		wantError(t, err, c.want)
	}
}

func TestTriangleIsRefused(t *testing.T) {
	_, err := Matrix{Times: Figures{File: write(t, "m.csv", "min,Veghel,Cuijk,Oss\nVeghel,0,,\nCuijk,1,0,\nOss,2,3,0\n")}}.Roads(towns)
	wantError(t, err, "the matrix is directed")
}

func TestNamesMustTellPlacesApart(t *testing.T) {
	for want, sites := range map[string][]freight.Site{
		"the place at lat 51, lon 5 has no name":  {{Lat: 51, Lon: 5}},
		`and "Oss" at lat 51, lon 5 share a name`: {towns[2], {Name: "Oss", Lat: 51, Lon: 5}},
		"has 5001 places; road times allow 5000":  make([]freight.Site, MaxSites+1),
	} {
		_, err := Matrix{Times: Figures{File: "testdata/long.csv"}}.Roads(sites)
		wantError(t, err, want)
	}
}

func TestMalformedSpeedsAreRefused(t *testing.T) {
	for _, text := range []string{"", "7:00", "7=1", "24:00=1", "7:60=1", "7:00=0,7", "7:00=fast"} {
		_, err := ParseSpeeds(text)
		wantError(t, err, "such as 7:30=0.7")
	}
}

func FuzzMatrix(f *testing.F) {
	f.Add(squareMinutes)
	f.Add("from;to;time_s;miles\nVeghel;Cuijk;1,5;2\nCuijk;Veghel;;inf\n")
	path := write(f, "m.csv", "")
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Matrix{Times: Figures{File: path}}.Roads(towns[:2])
		if err != nil {
			return
		}
		for _, leg := range got.Legs {
			if leg != freight.NoRoad() && !(min(leg.Minutes, leg.Km) >= 0 && max(leg.Minutes, leg.Km) < noRoadFrom) {
				t.Fatalf("leg %v", leg)
			}
		}
	})
}

func TestSpacingInNamesDoesNotMatter(t *testing.T) {
	sites := []freight.Site{{Name: "Den  Bosch", Lat: 51.69, Lon: 5.3}, towns[2]}
	got, err := Matrix{Times: Figures{File: write(t, "times.csv", "from,to,min,km\nDen Bosch,Oss,25,20\nOss,Den\u00a0Bosch,26,21\n")}}.Roads(sites)
	if want := []freight.Leg{{}, {Minutes: 25, Km: 20}, {Minutes: 26, Km: 21}, {}}; err != nil || !slices.Equal(got.Legs, want) {
		t.Error(got, err)
	}
}
