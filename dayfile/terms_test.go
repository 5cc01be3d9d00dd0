package dayfile

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/freight"
)

// wantDay checks what describe says of the tables' day, or else the error.
func wantDay(t *testing.T, tables Tables, want string, describe func(*freight.Day) any) {
	t.Helper()
	read, err := LoadTables(tables)
	if err != nil {
		wantLines(t, err, want)
	} else if got := fmt.Sprint(describe(read.Day)); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFurtherRulesReadAsInJSON(t *testing.T) {
	tables := tablesOf(t, `ID;Deadline;Deadline at;Cut-off;Priority;After;Gap;Skills;Pinned;Forbidden;Origin opens;Origin closes;Origin handling
A;9:00;Destination;10:00;2,5;;;"reefer; ADR";T1;T2 / T3,;0:00;18:00;0:10
B;12:00;;;;A;1:30;;;;;;`, fixedTrip...)
	tables.Trucks = save(t, "trucks.csv", `id,type,home,Shift start,Shift end,skills,price,price per km
T1,port,Veghel,6:00,24:00,"Reefer, adr",€ 150,1.25
T2,port,Veghel,22:00,6:00,,,
T3,port,Veghel,6:00,,,,`)
	const home, port = `"name": "Veghel", "lat": 51.6185, "lon": 5.5087, "zone": "terminal-veghel", "service": "decoupling"`,
		`"name": "Maasvlakte", "lat": 51.95, "lon": 4.05, "zone": "port", "service": "craning"`
	want := must(Read(strings.NewReader(fmt.Sprintf(`{"version": 1, "rules": {"hours": " EU", "lateness_doubles": 60}, "trucks": [
{"id": "T1", "type": "port", "home": {%s}, "start": 360, "end": 1440, "skills": ["Reefer", "adr"], "price": 150, "price_per_km": 1.25},
{"id": "T2", "type": "port", "home": {%[1]s}, "start": 1320, "end": 1800}, {"id": "T3", "type": "port", "home": {%[1]s}, "start": 360}], "orders": [
{"id": "A", "origin": {%[1]s, "opens": 0, "closes": 1080, "handling": 10}, "destination": {%s}, "deadline": 540, "handling": 30,
 "deadline_at": "DESTINATION", "cutoff": 600, "priority": 2.5, "skills": ["reefer", "ADR"], "pinned": "T1", "forbidden": ["T2", "T3"]},
{"id": "B", "origin": {%[1]s}, "destination": {%s}, "deadline": 720, "handling": 30, "after": "A", "gap": 90}]}`, home, port))))
	got := must(LoadTables(tables)).Day
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
	var file bytes.Buffer
	if err := Write(&file, got); err != nil || !reflect.DeepEqual(must(Read(&file)), want) {
		t.Error("the day does not read back as it was written", err)
	}
}

func TestCutoffsPassMidnightOnlyWhereThatIsPlain(t *testing.T) {
	for cells, want := range map[string]string{
		"22:00,23:00,1:00":                   "1500",
		",23:00,1:00":                        "1500",
		"23:00,1:00,2:00":                    "1560",
		",16:00,30:00":                       "1800",
		",16:00,24:00":                       "1440",
		",16:00,900":                         "900",
		",16:00,6:00":                        "before the deadline; give its date",
		",2024-03-14 16:00,2024-03-15 06:00": "1800",
		",2024-03-14 16:00,2024-03-13 06:00": "before the day begins at midnight on 2024-03-14",
		",16:00,2024-03-15 06:00":            "the day has no date",
	} {
		wantDay(t, tablesOf(t, "id,earliest,deadline,cutoff\nA,"+cells, fixedTrip...), want, func(d *freight.Day) any { return *d.Orders[0].Cutoff })
	}
}

func TestOpeningHoursAreLocalClockTimesInPairs(t *testing.T) {
	for _, c := range []struct{ cells, date, want string }{
		{"6:00,24:00", "", "[360 1440]"},
		{"22:00,2:00", "", "[1320 120]"},
		{"22:00,26:00", "", "[1320 120]"},
		{"360,1080", "", "[360 1080]"},
		{"6:00,18:00", "2024-03-31", "[300 1020]"},
		{"6:00,18:00", "2024-10-27", "[420 1140]"},
		{"0:00,24:00", "2024-03-31", "[0 0]"},
		{"0:00,23:30", "2024-10-27", "[0 0]"},
		{"6:00,", "", "origin_closes is missing, though opens is given"},
		{",18:00", "", "origin_opens is missing, though closes is given"},
		{"6,18:00", "", "must be a local time of day"},
		{"0600,18:00", "", "must be a local time of day"},
		{"6:00,2024-03-14 18:00", "", "must be a local time of day"},
	} {
		tables := tablesOf(t, "id,deadline,origin_opens,origin_closes\nA,600,"+c.cells, fixedTrip...)
		tables.Mapping.Date, tables.Mapping.TimeZone = c.date, "Europe/Amsterdam"
		wantDay(t, tables, c.want, func(d *freight.Day) any { return []float64{d.Orders[0].Origin.Opens, d.Orders[0].Origin.Closes} })
	}
	_, err := readEdited(`"lat": 51.7,`, `"lat": 51.7, "opens": 360,`, `"lat": 51.9,`, `"lat": 51.9, "opens": null, "closes": 0,`)
	wantLines(t, err, "origin.closes is missing, though opens is given", "destination.opens is missing")
}

func TestNamedPlacesLendWhatARowLacks(t *testing.T) {
	tables := tablesOf(t, "id,deadline,origin_handling\nA,600,\nB,600,0", append(fixedTrip, "destination_handling:=5")...)
	tables.Places = save(t, "places.csv", "name,lat,lon,zone,service,handling\nVeghel,51.6,5.5,region,craning,20\nMaasvlakte,51.9,4.1,port,craning,")
	tables.Terminals = save(t, "terminals.csv", "name,opens,closes\nVeghel,5:00,23:00")
	wantDay(t, tables, "[300 20 5 0]", func(d *freight.Day) any {
		return []float64{d.Orders[0].Origin.Opens, d.Orders[0].Origin.Handling, d.Orders[0].Destination.Handling, d.Orders[1].Origin.Handling}
	})
}

func TestLinksToOtherDates(t *testing.T) {
	const others = "id,deadline,after,gap,pinned,forbidden\nOld,2024-03-13 9:00,,,,\nNew,2024-03-15 9:00,,,,\nA,2024-03-14 9:00,"
	for cells, want := range map[string]string{
		"Old,60,,T2": `"" 0 []`,
		"New,,,":     `after names order "New", which falls on a later date`,
		"Lost,,,":    `after names order "Lost", which is not in the day`,
		",,T2,":      `pinned names truck "T2", which falls on an earlier date`,
	} {
		tables := tablesOf(t, others+cells, fixedTrip...)
		tables.Trucks = save(t, "trucks.csv", "id,type,home,start\nT1,port,Veghel,2024-03-14 6:00\nT2,port,Veghel,2024-03-13 6:00")
		tables.Mapping.Date = "2024-03-14"
		wantDay(t, tables, want, func(d *freight.Day) any {
			return fmt.Sprintf("%q %v %v", d.Orders[0].After, d.Orders[0].Gap, d.Orders[0].Forbidden)
		})
	}
}

func TestARowFallsOnItsLocalDate(t *testing.T) {
	tables := tablesOf(t, "id,deadline\nA,2024-03-13T23:30Z\nB,2024-03-14T23:30Z", fixedTrip...)
	tables.Mapping.Date, tables.Mapping.TimeZone = "2024-03-14", "Europe/Amsterdam"
	wantDay(t, tables, "[1 30]", func(d *freight.Day) any { return []any{len(d.Orders), d.Orders[0].Deadline} })
}

func TestSkippingTakesAlongWhatDependsOnARow(t *testing.T) {
	tables := tablesOf(t, "id,deadline,after,pinned,forbidden\nC,600,B,,\nB,600,A,,\nA,soon,,,\nD,600,,T2,\nE,600,,,T2\nE,600,,,\n,600,,,", fixedTrip...)
	tables.Trucks, tables.SkipInvalid = save(t, "trucks.csv", "id,type,home,start\nT1,port,Veghel,0\nT2,barge,Veghel,0"), true
	read := must(LoadTables(tables))
	wantLines(t, read.Skipped, "barge", `"B", which was skipped`, `"A", which was skipped`, "soon", `"T2", whose row has a fault`, "row 6", "id is missing")

	setup, plan := must(freight.Compile(read.Day)), &freight.Plan{}
	read.AddSkipped(plan, setup)
	var ids []string
	for _, u := range plan.Unserved {
		ids = append(ids, u.Order)
	}
	if !slices.Equal(ids, []string{"C", "B", "A", "D", "E (row 7)", "(row 8)"}) || plan.KPIs.Cost.Total != 6*setup.UnservedCost() {
		t.Error(plan)
	}
}

func TestLongListsReadBack(t *testing.T) {
	const n = maxListLength + 1
	day := must(readEdited())
	day.Disruptions = &freight.Disruptions{Cancellations: slices.Repeat([]freight.Cancellation{{Order: "O1"}}, n)}
	plan := &freight.Plan{
		Rules: []string{"basic"}, Assignments: []freight.Assignment{{Recovery: true}}, Unserved: []freight.Unserved{},
		Cancelled: make([]freight.Unserved, n), Interrupted: make([]freight.Interruption, n), Remarks: make([]freight.Remark, n),
		Timelines: slices.Repeat([]freight.Timeline{{Segments: []freight.Segment{}}}, n),
	}
	plan.Timelines[0].Segments = slices.Repeat([]freight.Segment{{Activity: freight.Resting, To: freight.Position{Lat: 51.6185, Lon: 5.5087}}}, n)
	var dayFile, planFile bytes.Buffer
	if err := Write(&dayFile, day); err != nil || !reflect.DeepEqual(must(Read(&dayFile)), day) {
		t.Error("the day differs", err)
	}
	if err := WritePlan(&planFile, plan); err != nil || !reflect.DeepEqual(must(ReadPlan(&planFile)), plan) {
		t.Error("the plan differs", err)
	}
}
