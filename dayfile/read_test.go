package dayfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"github.com/dray-fleet/dray/dayfile/internal/input"
	"github.com/dray-fleet/dray/freight"
)

const sample = `{"version": 1,
 "trucks": [{"id": "T1", "type": "port", "home": {"lat": 51.6, "lon": 5.5, "zone": "region"}, "start": 360}],
 "orders": [{"id": "O1", "deadline": 600, "handling": 30,
  "origin": {"lat": 51.7, "lon": 5.8, "zone": "region", "service": "decoupling"},
  "destination": {"lat": 51.9, "lon": 4.1, "zone": "port", "service": "craning"}}]}`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func readEdited(edits ...string) (*freight.Day, error) {
	return Read(strings.NewReader(strings.NewReplacer(edits...).Replace(sample)))
}

// wantLines checks that an error has one line for each wanted text, besides any count of faults.
func wantLines(t *testing.T, err error, want ...string) {
	t.Helper()
	lines := strings.Split(fmt.Sprint(err), "\n")
	if strings.HasSuffix(lines[0], " faults:") {
		lines = lines[1:]
	}
	for i := range want {
		if len(lines) != len(want) || !strings.Contains(lines[i], want[i]) {
			t.Fatalf("got %v\nwant %q", err, want)
		}
	}
}

func TestEachMistakeIsOneFault(t *testing.T) {
	for _, c := range [][3]string{
		{`"deadline"`, `"dealine"`, `order "O1" (number 1): "dealine" is not a known key; the nearest is "deadline"`},
		{`"deadline": 600,`, ``, `deadline is missing`},
		{`600`, `null`, `deadline is null`},
		{`600`, `1e999`, `deadline is 1e999; it must be a finite number`},
		{`600`, `-1`, `deadline is -1`},
		{`600`, `600, "deadline": 5`, `deadline is given twice`},
		{`600`, `NaN`, `line 3, column 38: not valid JSON`},
		{`"lat": 51.7,`, ``, `origin.lat is missing`},
		{`"lat": 51.7, "lon": 5.8`, `"lon": 51.7, "lat": 5.8`, `swapped`},
		{`, "service": "craning"`, ``, `destination.service is missing`},
		{`"O1"`, `true`, `order number 1: id is true; it must be text`},
		{`{"lat": 51.6, "lon": 5.5, "zone": "region"}`, `"Veghel"`, `home is the text "Veghel"; it must be an object`},
		{`"trucks"`, `"truks"`, `the nearest is "trucks"`},
		{`"version": 1,`, ``, `version is missing`},
		{`"version": 1,`, `"version": 0,`, `version is 0`},
		{`"version": 1,`, `"version": 2, "drones": [],`, `install a newer dray`},
		{`}}]}`, `}}]} {}`, `more text follows`},
		{`}}]}`, `}`, `line 5`},
		{sample, ``, `the file is empty`},
		{sample, `[]`, `the file is a list`},
		{`600`, strings.Repeat("[", 20_000), `depth`},
		{`"trucks"`, `"terminals": [` + strings.Repeat(`{"lat": 1, "lon": 1, "zone": "port"},`, freight.MaxTerminals+1), `limit of 10000`},
	} {
		_, err := readEdited(c[0], c[1])
		wantLines(t, err, c[2])
	}
}

func TestFaultsOfFormAndSenseComeTogether(t *testing.T) {
	_, err := readEdited(`"type": "port"`, `"type": "barge"`, `30`, `"30"`)
	wantLines(t, err, `type is "barge"`, `handling is the text "30"`)
	if _, ok := errors.AsType[freight.Faults](err); !ok {
		t.Errorf("got a %T", err)
	}
}

func TestPositionsSurviveSmallReads(t *testing.T) {
	_, err := Read(iotest.OneByteReader(strings.NewReader(strings.Replace(sample, "4.1", "4,1", 1))))
	wantLines(t, err, "line 5, column 41")
}

func TestSpellingsOfOneDayReadAlike(t *testing.T) {
	want := must(readEdited())
	for _, text := range []string{
		"\ufeff" + sample,
		must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(sample)),
		strings.ReplaceAll(sample, `"port"`, `" Port "`),
		strings.Replace(sample, `600`, `6e2, "earliest": null`, 1),
	} {
		if got, err := Read(strings.NewReader(text)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %v, %v", text, got, err)
		}
	}
}

func TestNumericIDsKeepTheirText(t *testing.T) {
	if id := must(readEdited(`"O1"`, `12345678901234567890.10`)).Orders[0].ID; id != "12345678901234567890.10" {
		t.Error(id)
	}
}

func TestHomesServeOnlyIfTerminalsAreAbsent(t *testing.T) {
	day := must(readEdited(`360}`, `360}, {"id": "T2", "type": "port", "home": {"lat": 51.6, "lon": 5.5, "zone": "region"}, "start": 0}`))
	if len(day.Terminals) != 1 || day.Terminals[0].Service != freight.Decoupling {
		t.Error(day.Terminals)
	}
	if day = must(readEdited(`"trucks"`, `"terminals": [], "trucks"`)); len(day.Terminals) != 0 {
		t.Error(day.Terminals)
	}
}

func TestHugeFilesAreRefusedUnread(t *testing.T) {
	path := filepath.Join(t.TempDir(), "day.json")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Truncate(path, input.MaxBytes+1)); err != nil {
		t.Fatal(err)
	}
	_, err := Load(path)
	wantLines(t, err, "1 GiB")
}

func TestNewKindsOfFieldNeedOnlyTags(t *testing.T) {
	var got struct {
		End    *float64 `json:"end,omitzero"`
		Skills []string `json:"skills,omitempty"`
		Hard   bool     `json:"hard,omitzero"`
		Rank   int      `json:"rank,omitzero"`
	}
	text := `{"end": 0, "skills": ["reefer"], "hard": true, "rank": 1.5}`
	wantLines(t, must(decode(strings.NewReader(text), shapeOf(reflect.TypeOf(got), ""), &got)), "rank is 1.5; it must be a whole number")
	if got.End == nil || len(got.Skills) != 1 || !got.Hard {
		t.Error(got)
	}
}

func TestWrittenDaysReadBackTheSame(t *testing.T) {
	name, minutes := rapid.StringN(0, 20, 80), rapid.Float64Range(0, 3000)
	place := rapid.Custom(func(t *rapid.T) freight.Place {
		return freight.Place{
			Name: name.Draw(t, "name"), Lat: rapid.Float64Range(50, 53).Draw(t, "lat"), Lon: rapid.Float64Range(-2, 7).Draw(t, "lon"),
			Zone:    rapid.SampledFrom([]string{"region", "port", "terminal-oss"}).Draw(t, "zone"),
			Service: rapid.SampledFrom([]freight.Service{freight.Craning, freight.Decoupling, freight.LiveLoading}).Draw(t, "service"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		day := &freight.Day{Terminals: rapid.SliceOfN(place, 0, 3).Draw(t, "terminals"), Orders: []freight.Order{}}
		day.Trucks = []freight.Truck{{ID: "T" + name.Draw(t, "id"), Type: "charter", Home: place.Draw(t, "home"), Start: minutes.Draw(t, "start")}}
		for i := range rapid.IntRange(0, 4).Draw(t, "orders") {
			earliest := minutes.Draw(t, "earliest")
			day.Orders = append(day.Orders, freight.Order{
				ID: fmt.Sprint(i, name.Draw(t, "id")), Origin: place.Draw(t, "origin"), Destination: place.Draw(t, "destination"),
				Earliest: earliest, Deadline: earliest + minutes.Draw(t, "window"), Handling: minutes.Draw(t, "handling"),
			})
		}
		var file bytes.Buffer
		if err := Write(&file, day); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(&file); err != nil || !reflect.DeepEqual(got, day) {
			t.Fatalf("got %v, %v", got, err)
		}
	})
}

func TestPlansKeepEmptyListsAndZeros(t *testing.T) {
	plan := must(ReadPlan(strings.NewReader(
		`{"assignments": [{"order": 7, "truck": "T1", "depart": 0, "start": 1, "finish": 2.5, "lateness": -0}]}`)))
	var file strings.Builder
	want := `{"version": 1,
 "assignments": [
  {"order": "7", "truck": "T1", "depart": 0, "start": 1, "finish": 2.5, "lateness": 0}],
 "unserved": [],
 "kpis": {"lateness": 0, `
	if err := WritePlan(&file, plan); err != nil || !strings.HasPrefix(file.String(), want) || !strings.HasSuffix(file.String(), "}\n") {
		t.Errorf("got %s, %v", &file, err)
	}
	file.Reset()
	if plan.KPIs.Lateness = math.NaN(); WritePlan(&file, plan) == nil || file.Len() > 0 {
		t.Errorf("a NaN gave %q", &file)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Add(`{"assignments": [{"order": "O1"}], "unserved": [null], "kpis": {}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if plan, err := ReadPlan(strings.NewReader(text)); err == nil && WritePlan(io.Discard, plan) != nil {
			t.Error("a plan was read that cannot be written")
		}
		if day, err := Read(strings.NewReader(text)); err == nil {
			if err := errors.Join(day.Validate(), Write(io.Discard, day)); err != nil {
				t.Error(err)
			}
		}
	})
}

var benchmarkSizes = []int{255, 2550, 25_500, 100_000}

func BenchmarkRead(b *testing.B) {
	for _, n := range benchmarkSizes {
		day := must(readEdited())
		for i := 1; i < n; i++ {
			day.Orders = append(day.Orders, day.Orders[0])
			day.Orders[i].ID = fmt.Sprint(i)
		}
		var file bytes.Buffer
		if err := Write(&file, day); err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				must(Read(bytes.NewReader(file.Bytes())))
			}
		})
	}
}

func TestTheManualsSamplesAreValid(t *testing.T) {
	blocks := strings.Split(string(must(os.ReadFile("../docs/files.md"))), "```")
	block := func(i int) io.Reader {
		_, text, _ := strings.Cut(blocks[2*i+1], "\n")
		return strings.NewReader(text)
	}
	_, dayErr := Read(block(0))
	_, planErr := ReadPlan(block(1))
	_, mappingErr := ReadMapping(block(2))
	history, historyErr := ReadMapping(block(3))
	_, tablesErr := LoadTables(Tables{Mapping: history, Orders: save(t, "trips.csv",
		"BookingID,Origin_Location,Org_lat_lon,Destination_Location,Des_lat_lon,trip_start_date,Planned_ETA\n"+
			`B1,Here,"51.7,5.5",There,"51.5,5.5",2020-08-18 08:00:00,2020-08-19 12:00:00`,
	), Trucks: "testdata/trucks.csv", Places: "testdata/places.csv"})
	if err := errors.Join(dayErr, planErr, mappingErr, historyErr, tablesErr); err != nil {
		t.Error(err)
	}
}
