package routefile_test

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/routefile"
	"github.com/dray-fleet/dray/internal/browsertest"
)

// written returns an output for stops whose ids would be code if they were not escaped.
func written(t *testing.T, write func(io.Writer, *cvrp.Problem, cvrp.Routes) error) string {
	t.Helper()
	file := read(t, edit(stops, "A2", "=cmd()", "A3", "</template><script>alert(1)</script>"), van)
	var text strings.Builder
	if err := write(&text, file.Problem, cvrp.Routes{{1, 2}, {3, 4}, {5, 6}}); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func TestCSVFollowsEachVehicle(t *testing.T) {
	lines := strings.Split(written(t, routefile.WriteCSV), "\n")
	for i, want := range []string{
		"route,sequence,id,district,lat,lon,demand,aboard,distance,arrival",
		"1,0,depot,,51.4416,5.4697,0,20.5,0,0",
		"1,1,007,Strijp,51.4501,5.4532,12.5,8,1.48",
		"1,2,'=cmd(),Strijp,51.4462,5.4408,8,0,2.44",
		"1,3,depot,,51.4416,5.4697,0,0,4.51",
	} {
		if !strings.HasPrefix(lines[i], want) {
			t.Errorf("line %d is %q, want it to begin %q", i+1, lines[i], want)
		}
	}
	// 4.51 km at 30 km/h, and 15 minutes of service.
	if !strings.Contains(lines[4], ",24.02") {
		t.Errorf("the first vehicle is back at %q", lines[4])
	}
}

func TestAWorkbookKeepsIDsAsText(t *testing.T) {
	book, err := table.Read(strings.NewReader(written(t, routefile.WriteWorkbook)), table.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if got := []string{book.Rows[1].Cell(2), book.Rows[2].Cell(2), book.Rows[1].Cell(6)}; len(book.Rows) != 12 || !slices.Equal(got, []string{"007", "=cmd()", "12.5"}) {
		t.Errorf("%d rows, with %q", len(book.Rows), got)
	}
}

func TestGeoJSONPutsLongitudeFirst(t *testing.T) {
	var got struct {
		Features []struct {
			Geometry struct{ Coordinates json.RawMessage }
		}
	}
	if err := json.Unmarshal([]byte(written(t, routefile.WriteGeoJSON)), &got); err != nil || len(got.Features) != 3+7 {
		t.Fatalf("%d features: %v", len(got.Features), err)
	}
	if line := string(got.Features[0].Geometry.Coordinates); line != "[[5.4697,51.4416],[5.4532,51.4501],[5.4408,51.4462],[5.4697,51.4416]]" {
		t.Errorf("the first route is %s", line)
	}
}

func TestThePageListsAPickedRouteAsText(t *testing.T) {
	path := filepath.Join(t.TempDir(), "map.html")
	if err := os.WriteFile(path, []byte(written(t, routefile.WritePage)), 0o600); err != nil {
		t.Fatal(err)
	}
	page := browsertest.Open(browsertest.Start(t), t, "file://"+filepath.ToSlash(path))
	page.Expect(`$(".lead").textContent`, "6 stops on 3 routes")
	page.Expect(`($(".routes tbody tr:nth-child(2) button").click(), $(".calls li").textContent)`, "</template><script>alert(1)</script> (Woensel): 20")
	page.Expect(`$(".scale").textContent`, "1 km")
	page.Expect(`($(".zoom button").click(), $(".scale").textContent)`, "0.5 km")
	page.FitsEveryScreen()
}
