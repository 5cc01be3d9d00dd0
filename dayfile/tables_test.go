package dayfile

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/dray-fleet/dray/freight"
)

func save(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// tablesOf returns tables with the given orders, mapped by the entries.
func tablesOf(t testing.TB, orders string, entries ...string) Tables {
	t.Helper()
	tables := Tables{Orders: save(t, "orders.csv", orders), Trucks: "testdata/trucks.csv", Places: "testdata/places.csv"}
	for _, entry := range entries {
		if err := tables.Mapping.Set(entry); err != nil {
			t.Fatal(err)
		}
	}
	return tables
}

var fixedTrip = []string{"origin:=Veghel", "destination:=Maasvlakte", "handling:=30"}

func TestWindowsAreRealElapsedMinutes(t *testing.T) {
	for _, c := range []struct{ cells, date, want string }{
		{"540,600", "", "540 600"},
		{"7:30,1:15 PM", "", "450 795"},
		{"23:00,01:00", "", "1380 1500"},
		{"600,540", "", "is before earliest"},
		{"2024-03-14 23:00,2024-03-14 01:00", "", `"2024-03-14 01:00" is before earliest`},
		{"2024-03-14 23:00,2024-03-15T00:00Z", "", "1380 1500"},
		{"1:00,4:00", "2024-03-31", "60 180"},
		{"1:00,4:00", "2024-10-27", "60 300"},
		{"23:00,4:00", "2024-03-30", "1380 1620"},
		{",2:30", "2024-03-31", "skip on 2024-03-31"},
		{",2:30", "2024-10-27", "show twice"},
		{"2:30+02:00,2:15+01:00", "2024-10-27", "150 195"},
		{",01/02/2024 7:30", "", "--date-order"},
		{",2024-03-14", "", "without a time of day"},
		{",1899-12-30 04:06", "", "the date was lost"},
		{",7.30", "", "may not mean minutes"},
		{",0730", "", "may not mean minutes"},
		{",45365.3", "", "may not mean minutes"},
		{"NaN,600", "", "must be a number"},
		{"540,NULL", "", "deadline is missing"},
	} {
		tables := tablesOf(t, "id,earliest,deadline\nO1,"+c.cells, fixedTrip...)
		tables.Mapping.Date, tables.Mapping.TimeZone = c.date, "Europe/Amsterdam"
		read, err := LoadTables(tables)
		if err != nil {
			wantLines(t, err, c.want)
		} else if o := read.Day.Orders[0]; fmt.Sprint(o.Earliest, o.Deadline) != c.want {
			t.Errorf("%s: got %v, want %s", c.cells, o, c.want)
		}
	}
}

func TestBadRowsAreAllNamedAndCanBeSkipped(t *testing.T) {
	tables := tablesOf(t, `Ref,From,Due

A,"51.7,5.8",600
B,"5.8,51.7",600
A,"51.7,5.8",soon
C,51.7,5.8,600
D,here,600
E,51.7 5.8,600`, "id=Ref", "origin_lat_lon=From", "deadline=Due", "origin_zone:=Region", "origin_service:=craning", fixedTrip[1], fixedTrip[2])
	want := []string{
		"row 4, order \"B\": origin at lat 5.8", `row 5, order "A": deadline (column "Due") is "soon"`, "is also that of row 3",
		"row 6, order \"C\": has 4 cells", `origin_lat_lon (column "From") is "here"`,
	}
	_, err := LoadTables(tables)
	wantLines(t, err, want...)
	tables.SkipInvalid = true
	read := must(LoadTables(tables))
	wantLines(t, read.Skipped, want...)
	if orders := read.Day.Orders; len(orders) != 2 || orders[1].ID != "E" {
		t.Error(orders)
	}
}

func TestHalfAPositionIsNotAnUnknownPlace(t *testing.T) {
	_, err := LoadTables(tablesOf(t, "id,origin,origin_lat,origin_lon,deadline\nA,Veghel,,5.8,600", fixedTrip[1:]...))
	wantLines(t, err, "origin_lat is missing")
}

func TestAFaultOfANamedPlaceSaysWhereToMendIt(t *testing.T) {
	for cells, want := range map[string]string{
		"5.5,51.7,region,craning": "swapped",
		",5.5,region,craning":     "origin_lat is missing",
		"51.7,5.5,region,crane":   `origin_service is "crane"`,
	} {
		tables := tablesOf(t, "id,origin,deadline\nA,Oss,600", "destination:=Veghel", fixedTrip[2])
		tables.Places = save(t, "places.csv", "name,lat,lon,zone,service\nVeghel,51.6,5.5,region,craning\nOss,"+cells)
		_, err := LoadTables(tables)
		wantLines(t, err, want)
		wantLines(t, err, fmt.Sprintf(`("Oss" is in %s, row 3)`, tables.Places))
	}
}

func TestANamedPlaceIsSpeltAsInItsTable(t *testing.T) {
	wantDay(t, tablesOf(t, "id,origin,deadline\nA,VEGHEL,600", fixedTrip[1:]...), "Veghel", func(d *freight.Day) any { return d.Orders[0].Origin.Name })
}

func TestAPlaceThatIsLeftOutIsOneFault(t *testing.T) {
	_, err := LoadTables(tablesOf(t, "id,orign,deadline\nA,Veghel,600", fixedTrip[1:]...))
	wantLines(t, err, `no column "origin" (the nearest is "orign"); name it with --map orders.origin=COLUMN`)
	_, err = LoadTables(tablesOf(t, "id,origin,deadline\nA,,600", fixedTrip[1:]...))
	wantLines(t, err, "origin is missing; give its name, or its lat, lon, zone, service")
}

func TestSkillsThatNoTruckHasArePointedOut(t *testing.T) {
	tables := tablesOf(t, "id,deadline,skills\nA,600,REEFER\nB,600,refer\nC,600,Refer", fixedTrip...)
	tables.Trucks = save(t, "trucks.csv", "id,type,home,start,skills\nT1,port,Veghel,0,reefer")
	want := `no truck has the skill "refer", which order "B" needs (the nearest is "reefer")`
	if notes := must(LoadTables(tables)).Notes; len(notes) != 1 || notes[0] != want {
		t.Error(notes)
	}
}

func TestSkippingEveryTruckIsAnError(t *testing.T) {
	tables := tablesOf(t, "id,deadline\n", fixedTrip...)
	tables.Trucks, tables.SkipInvalid = save(t, "trucks.csv", "id,type,home,start\nT1,barge,Veghel,0"), true
	_, err := LoadTables(tables)
	wantLines(t, err, "no trucks", "barge")
}

func TestMisspeltColumnsArePointedOut(t *testing.T) {
	_, err := LoadTables(tablesOf(t, "id,dealine\nA,600", fixedTrip...))
	wantLines(t, err, `no column "deadline" (the nearest is "dealine")`)
	if notes := must(LoadTables(tablesOf(t, "id,deadline,earlest\nA,600,500", fixedTrip...))).Notes; len(notes) != 1 {
		t.Error(notes)
	}
}

func TestOneDateIsPickedFromAHistory(t *testing.T) {
	tables := tablesOf(t, "id,deadline,release\nA,02/01/2022 8:00,\nB,14/03/2024 9:00,13/03/2024 9:00\nB,15/03/2024 9:00,", fixedTrip...)
	_, err := LoadTables(tables)
	wantLines(t, err, "from 2022-01-02 to 2024-03-15", "is also that of row 3")
	tables.Mapping.Date = "2024-03-14"
	read := must(LoadTables(tables))
	if o := read.Day.Orders; len(o) != 1 || o[0].Deadline != 540 || o[0].Release != 0 || read.OtherDates != 2 || read.Midnight.Day() != 14 {
		t.Error(read, o)
	}
}

func TestUnknownPlacesAreAddedOnceAndReadBack(t *testing.T) {
	for _, name := range []string{"places.csv", "places.xlsx"} {
		tables := tablesOf(t, "id,origin,deadline\nA,=cmd(),600\nB,''@home,600\nC,=CMD(),600", fixedTrip[1:]...)
		tables.Places = filepath.Join(t.TempDir(), name)
		read, _ := LoadTables(tables)
		if added := must(read.AddUnknown(tables.Places, Mapping{})); added != 4 {
			t.Errorf("%s: added %d", name, added)
		}
		again, err := LoadTables(tables)
		if len(again.Unknown) > 0 || !strings.Contains(err.Error(), "complete it in") || must(read.AddUnknown(tables.Places, Mapping{})) > 0 {
			t.Errorf("%s: %v, %v", name, again.Unknown, err)
		}
	}
}

func TestAddingPlacesKeepsThePlannersWork(t *testing.T) {
	const completed = "Our places\nNote;Name;Lat;Lon;Zone;Service\ngate 2;Veghel;51,6;5,5;region;craning"
	tables := tablesOf(t, "id,origin,origin_lat,origin_lon,deadline\nA,=cmd(),51.7,5.8,600", "destination:=veghel", fixedTrip[2])
	tables.Places = save(t, "places.csv", completed)
	read, _ := LoadTables(tables)
	must(read.AddUnknown(tables.Places, Mapping{}))
	if got := string(must(os.ReadFile(tables.Places))); got != "\ufeff"+completed+"\n;'=cmd();51,7;5,8;;\n" {
		t.Errorf("%q", got)
	}
}

func TestPlacesAreAddedAsThePlannersExcelReadsThem(t *testing.T) {
	tables := tablesOf(t, "id;origin;deadline\nA;Café;600", fixedTrip[1:]...)
	tables.Places = filepath.Join(t.TempDir(), "places.csv")
	read, _ := LoadTables(tables)
	must(read.AddUnknown(tables.Places, Mapping{}))
	if got := string(must(os.ReadFile(tables.Places))); !strings.Contains(got, "\nCafé;;;") {
		t.Errorf("%q", got)
	}
	if _, err := read.AddUnknown(save(t, "old.csv", "name\nM\xfcller"), Mapping{}); err == nil || !strings.Contains(err.Error(), "not UTF-8") {
		t.Errorf("two encodings in one file gave %v", err)
	}
}

func TestPlacesWithoutNamesAreOneFault(t *testing.T) {
	tables := tablesOf(t, "id,deadline\nA,600", fixedTrip...)
	tables.Places = save(t, "places.csv", "Naam,lat,lon\nOss,51.7,5.5\nUden,51.6,5.6")
	_, err := LoadTables(tables)
	wantLines(t, err, "name it with --map places.name=COLUMN")
}

func TestMappingsNameTheNearestKey(t *testing.T) {
	m, err := ReadMapping(strings.NewReader("date = 2024-03-14\ntimezone = 'UTC'\n[orders.columns]\ndealine = 'Due'\nid = 'Ref'"))
	wantLines(t, err, `the nearest is "orders.columns.deadline"`, `the nearest is "time_zone"`)
	if m.Date != "2024-03-14" || m.Orders.Columns["id"] != "Ref" {
		t.Error(m)
	}
	wantLines(t, m.Set("trucks.strat=Begin"), `the nearest is "trucks.start"`)
}

func FuzzReadMapping(f *testing.F) {
	f.Add("date = 2024-03-14\ntime_zone = 'UTC'\ndecimal = 'comma'\n[orders]\nsheet = 'A'\ncolumns = {id = 'id'}\n[orders.constants]\npriority = 2")
	tables := Tables{Orders: "testdata/orders.csv", Trucks: "testdata/trucks.csv", Places: "testdata/places.csv"}
	f.Fuzz(func(t *testing.T, text string) {
		var err error
		if tables.Mapping, err = ReadMapping(strings.NewReader(text)); err != nil {
			return
		}
		if read, err := LoadTables(tables); err == nil {
			if err := read.Day.Validate(); err != nil {
				t.Error(err)
			}
		}
	})
}

func FuzzLoadTables(f *testing.F) {
	f.Add(string(must(os.ReadFile("testdata/orders.csv"))))
	f.Add("id,origin_lat_lon,origin,destination,earliest,deadline,handling\nA,51.7 5.8,Veghel,Veghel,2024-10-27 2:30+02:00,1500,0")
	f.Add("id,origin,destination,deadline,handling,cutoff,after,skills,forbidden,origin_opens,origin_closes\n" +
		"A,Veghel,Veghel,23:00,0,1:00,,a/b,T1,6:00,24:00\nB,Veghel,Veghel,600,0,,A,,,,")
	tables := tablesOf(f, "")
	tables.SkipInvalid, tables.Mapping.TimeZone = true, "Europe/Amsterdam"
	f.Fuzz(func(t *testing.T, text string) {
		tables.Orders = save(t, "orders.csv", text)
		if read, err := LoadTables(tables); err == nil {
			if err := errors.Join(read.Day.Validate(), Write(&strings.Builder{}, read.Day)); err != nil {
				t.Error(err)
			}
		}
	})
}

func BenchmarkLoadTables(b *testing.B) {
	for _, orders := range benchmarkSizes {
		b.Run(fmt.Sprint(orders), func(b *testing.B) { benchmarkTables(b, orders) })
	}
}

func benchmarkTables(b *testing.B, orders int) {
	random := rand.New(rand.NewPCG(1, 2))
	book := excelize.NewFile()
	stream := must(book.NewStreamWriter("Sheet1"))
	var text strings.Builder
	cells := []any{
		"id", "origin_lat", "origin_lon", "origin_zone", "origin_service",
		"destination_lat", "destination_lon", "destination_zone", "destination_service", "earliest", "deadline", "handling",
	}
	for i := range orders + 1 {
		if err := stream.SetRow(fmt.Sprint("A", i+1), cells); err != nil {
			b.Fatal(err)
		}
		for _, cell := range cells {
			if at, ok := cell.(time.Time); ok {
				cell = at.Format(time.DateTime)
			}
			fmt.Fprint(&text, cell, ",")
		}
		text.WriteByte('\n')
		near := func(degrees float64) float64 { return (degrees*1e6 + float64(random.IntN(1e6))) / 1e6 }
		at := time.Date(2024, 3, 14, 6, random.IntN(600), 0, 0, time.UTC)
		cells = []any{fmt.Sprint("O", i), near(51), near(5), "region", "decoupling", near(51), near(4), "port", "craning", at, at.Add(time.Hour), 30}
	}
	tables := tablesOf(b, text.String())
	tables.Mapping.TimeZone = "Europe/Amsterdam"
	workbook := filepath.Join(b.TempDir(), "orders.xlsx")
	if err := errors.Join(stream.Flush(), book.SaveAs(workbook), book.Close()); err != nil {
		b.Fatal(err)
	}
	for _, tables.Orders = range []string{tables.Orders, workbook} {
		b.Run(filepath.Ext(tables.Orders)[1:], func(b *testing.B) {
			for b.Loop() {
				must(LoadTables(tables))
			}
		})
	}
}
