package dayfile_test

import (
	"strings"
	"testing"
	"time"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
)

// clocksGoBack is the date on which 02:00 to 03:00 comes twice.
func clocksGoBack(t *testing.T) dayfile.Date {
	zone, err := time.LoadLocation("Europe/Amsterdam")
	if err != nil {
		t.Fatal(err)
	}
	return dayfile.Date{Midnight: time.Date(2024, 10, 27, 0, 0, 0, 0, zone), Zone: zone}
}

func TestMomentsAreShownAsTheClocksShowedThem(t *testing.T) {
	for _, c := range []struct {
		date        dayfile.Date
		minutes     float64
		clock, cell string
	}{
		{dayfile.Date{}, 449.6, "07:30", "07:30"},
		{dayfile.Date{}, 1530, "01:30 +1", "25:30"},
		{clocksGoBack(t), 150, "02:30", "2024-10-27 02:30+02:00"},
		{clocksGoBack(t), 210, "02:30", "2024-10-27 02:30+01:00"},
		{clocksGoBack(t), 1530, "00:30 +1", "2024-10-28 00:30"},
	} {
		if clock, cell := c.date.Clock(c.minutes), c.date.Cell(c.minutes); clock != c.clock || cell != c.cell {
			t.Errorf("minute %v is %q and %q, want %q and %q", c.minutes, clock, cell, c.clock, c.cell)
		}
	}
}

func TestAPlansDeparturesAreReadOrRefused(t *testing.T) {
	for _, c := range []struct {
		date    dayfile.Date
		cells   string
		want    float64
		refusal string
	}{
		{cells: "7:30", want: 450},
		{cells: "25:30", want: 1530},
		{cells: "450,5", want: 450.5},
		{cells: "7:30;449,75", want: 449.75},
		{cells: "8:00;449,75", want: 480},
		{date: clocksGoBack(t), cells: "7:30", want: 510},
		{date: clocksGoBack(t), cells: "2024-10-27 02:30+01:00", want: 210},
		{date: dayfile.Date{Midnight: time.Date(2024, 4, 3, 0, 0, 0, 0, time.UTC)}, cells: "3-4-2024 7:30", want: 450},
		{date: dayfile.Date{Midnight: time.Date(2024, 4, 3, 0, 0, 0, 0, time.UTC)}, cells: "4/3/24 7:30", want: 450},
		{date: clocksGoBack(t), cells: "2:30", refusal: "show twice"},
		{date: clocksGoBack(t), cells: "2024-10-26 07:30", refusal: "outside the day"},
		{cells: "2024-10-27 07:30", refusal: "the day has no date"},
		{cells: "7,30", refusal: "may not mean minutes"},
		{cells: "soon", refusal: `row 3: depart is "soon"`},
	} {
		rows, err := dayfile.ReadPlanRows(strings.NewReader("Monday\nTruck;Order;Depart;Depart minute\n007;A;"+c.cells), c.date)
		if err != nil || c.refusal != "" {
			if err == nil || c.refusal == "" || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%s: got %v, want %q", c.cells, err, c.refusal)
			}
		} else if r := rows[0]; r.Row != 3 || r.Truck != "007" || *r.Depart != c.want {
			t.Errorf("%s: got %+v at %v, want %v", c.cells, r, *r.Depart, c.want)
		}
	}
}

func FuzzReadPlanRows(f *testing.F) {
	f.Add("order,truck,depart,depart_minute\nA,T1,7:30,449.75\nB,T1,2024-10-27 02:30+01:00,\nC,T2,0:00,0\nD,,,")
	f.Fuzz(func(t *testing.T, text string) {
		rows, _ := dayfile.ReadPlanRows(strings.NewReader(text), clocksGoBack(t))
		for _, r := range rows {
			if r.Order == "" || r.Depart != nil && !(*r.Depart >= -0.5 && *r.Depart <= freight.MaxMinutes+0.5) {
				t.Errorf("%+v was let through", r)
			}
		}
	})
}

func TestADayStatesItsDate(t *testing.T) {
	date, err := dayfile.DateOf(&freight.Day{Date: "2024-10-27", TimeZone: "Europe/Amsterdam"})
	if err != nil || date.Cell(210) != clocksGoBack(t).Cell(210) {
		t.Errorf("got %v, %v", date, err)
	}
	_, err = dayfile.Read(strings.NewReader(`{"version": 1, "time_zone": "Veghel", "trucks": [], "orders": []}`))
	if err == nil || !strings.Contains(err.Error(), `the time zone is "Veghel"`) {
		t.Error(err)
	}
}
