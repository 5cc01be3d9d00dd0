package dayfile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
)

const postedEnds = `"origin": {"lat": 51.6, "lon": 5.5, "zone": "region", "service": "craning", "name": "mill"},
	"destination": {"lat": 51.7, "lon": 5.6, "zone": "Port", "service": "craning"}`

var postedMidnight = time.Date(2024, 3, 14, 0, 0, 0, 0, time.FixedZone("", 3600))

func TestRecordsTakeMomentsInBothForms(t *testing.T) {
	text := `[{"id": 7, "revision": 2, "earliest": "2024-03-13T22:30:00Z", "deadline": 600, "handling": 5, ` + postedEnds + `},
		{"deadline": -5, "handling": "2024-03-14T10:00:00Z", "release": "10:00", ` + postedEnds + `}]`
	records, err := dayfile.ReadRecords[dayfile.Posting](strings.NewReader(text), "orders", postedMidnight)
	if err != nil {
		t.Fatal(err)
	}
	if p := records.List[0]; p.ID != "7" || p.Revision != 2 || p.Earliest != -30 || p.Deadline != 600 || p.Destination.Zone != freight.Port {
		t.Errorf("read %+v", p)
	}
	var fields []string
	for _, f := range records.Faults(nil) {
		fields = append(fields, f.Field)
	}
	if got := strings.Join(fields, " "); got != "deadline handling release" {
		t.Errorf("the faults are in %q", got)
	}
}

func TestAmendReplacesOnlyWhatItMentions(t *testing.T) {
	was := freight.Order{ID: "A", Origin: freight.Place{Name: "old", Handling: 9}, Deadline: 600, Cutoff: new(700.0), Handling: 20}
	changes := `{"cutoff": null, "deadline": 500, "origin": {"lat": 51, "lon": 5, "zone": "region", "service": "craning"}}`
	records, err := dayfile.Amend(strings.NewReader(changes), was, postedMidnight)
	if err != nil || len(records.Faults(nil)) > 0 {
		t.Fatal(err, records.Faults(nil))
	}
	if o := records.List[0]; o.ID != "A" || o.Deadline != 500 || o.Cutoff != nil || o.Handling != 20 || o.Origin.Name != "" || o.Origin.Handling != 0 {
		t.Errorf("amended to %+v", o)
	}
}

func TestAPostedSheetNamesItsUnreadColumns(t *testing.T) {
	text := "id,origin,destination,deadline,handling,equipment\nA,yard,yard,10:00,5,ADR\n"
	records, err := dayfile.OrderTable{Midnight: postedMidnight}.Read(strings.NewReader(text), "orders")
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(records.Notes, "; "); got != "columns that are not read: equipment" {
		t.Errorf("the notes are %q", got)
	}
}

func FuzzRecords(f *testing.F) {
	f.Add(`{"deadline": "2024-03-14T10:00:00+01:00", "handling": 5, ` + postedEnds + `}`)
	f.Add(`[{"id": null, "revision": 1.5}, 3]`)
	f.Add("id,origin,destination,deadline,handling\nA,yard,yard,10:00,5\nA,yard,mill,-3,\n")
	f.Fuzz(func(t *testing.T, text string) {
		sheet := dayfile.OrderTable{Midnight: postedMidnight, Terminals: []freight.Place{{Name: "yard", Lat: 51, Lon: 5, Zone: freight.Region, Service: freight.Craning}}}
		check := func(records *dayfile.Records[dayfile.Posting], err error) {
			if err != nil {
				return
			}
			for _, fault := range records.Faults(nil) {
				if fault.Index >= len(records.List) || fault.Problem == "" || records.Row(fault.Index) < 0 {
					t.Errorf("the fault %+v is not about one of the %d records", fault, len(records.List))
				}
			}
		}
		check(dayfile.ReadRecords[dayfile.Posting](strings.NewReader(text), "orders", postedMidnight))
		check(sheet.Read(strings.NewReader(text), "orders"))
		if records, err := dayfile.Amend(strings.NewReader(text), freight.Order{}, postedMidnight); err == nil && len(records.List) != 1 {
			t.Errorf("an amendment gave %d orders", len(records.List))
		}
	})
}
