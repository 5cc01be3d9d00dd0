package api_test

import (
	"fmt"
	"math"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/internal/livetest"
)

// A weekend is a service on the eve of a change of the clocks.
type weekend struct {
	*livetest.Site
	t   *testing.T
	eve time.Time
}

// eachWeekend also covers changes at midnight, and one of half an hour.
func eachWeekend(t *testing.T, amend func(*freight.Day), test func(weekend)) {
	for _, name := range []string{
		"Europe/Amsterdam 2024-03-30", "Europe/Amsterdam 2024-10-26", "America/Santiago 2024-09-07", "America/Santiago 2024-04-06", "Australia/Lord_Howe 2024-10-05",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			options := livetest.Options(t.TempDir())
			place, date, _ := strings.Cut(name, " ")
			zone, err := time.LoadLocation(place)
			if err != nil {
				t.Fatal(err)
			}
			options.Fleet.Date, options.Desk.Zone, options.Desk.SimulatedDrivers = date, zone, true
			amend(options.Fleet)
			s := livetest.Start(t, options)
			test(weekend{s, t, s.Frame().Midnight})
		})
	}
}

// instant returns a time on the clocks, so many dates after the eve.
func (w weekend) instant(dates, hour int) time.Time {
	return time.Date(w.eve.Year(), w.eve.Month(), w.eve.Day()+dates, hour, 0, 0, 0, w.eve.Location())
}

func (w weekend) minute(dates, hour int) float64 {
	return w.instant(dates, hour).Sub(w.Frame().Midnight).Minutes()
}

func (w weekend) nextDay() { w.Want("POST /v1/clock/next-day", "", http.StatusOK) }

func (w weekend) same(what string, got, want float64) {
	w.t.Helper()
	if math.Abs(got-want) > 0.1 {
		w.t.Errorf("%s is at minute %v of %v, want %v", what, got, w.Frame().Midnight, want)
	}
}

func (w weekend) times(order string) *desk.Times {
	return livetest.Get[desk.OrderState](w.Site, "/v1/orders/"+order).Times
}

func TestShiftsKeepToTheClocksWhenTheyChange(t *testing.T) {
	eachWeekend(t, func(fleet *freight.Day) { fleet.Trucks[0].End = new(18 * 60.0) }, func(w weekend) {
		w.Want("PUT /v1/roster", fmt.Sprintf(`[{"id": "T1", "start": 360, "end": 1080, %s}, {"id": "T2", "start": %q, "end": %q, %[1]s}]`,
			`"type": "region", "home": {"name": "yard", "lat": 51.6, "lon": 5.5, "zone": "region"}`,
			w.instant(1, 6).Format(time.RFC3339), w.instant(1, 18).Format(time.RFC3339)), http.StatusNoContent)
		w.Want("POST /v1/orders?date="+w.instant(1, 12).Format(time.DateOnly), livetest.Order("planned"), http.StatusCreated)
		w.Want("POST /v1/orders/planned/publish?truck=T2", "", http.StatusOK)
		w.same("tomorrow's departure", w.times("planned").Depart, w.minute(1, 6))
		for dates := 1; dates <= 2; dates++ {
			w.nextDay()
			w.Restart()
			id := fmt.Sprint("A", dates)
			w.Add(id, `"pinned": "T1"`)
			w.At(720)
			w.same("the departure", w.times(id).Depart, w.minute(dates, 6))
			for _, id := range []string{"T1", "T2"} {
				truck := livetest.Get[desk.TruckState](w.Site, "/v1/trucks/"+id)
				w.same(id+"'s start", truck.Start, w.minute(dates, 6))
				w.same(id+"'s end", *truck.End, w.minute(dates, 18))
			}
			w.At(w.minute(dates, 18) - 1)
			w.Want("GET /v1/trucks/T1", "", http.StatusOK, "'status':'idle'")
			w.At(w.minute(dates, 18))
			w.Want("GET /v1/trucks/T1", "", http.StatusOK, "'status':'off-duty'")
		}
		day, plan, err := w.Export(w.instant(1, 12).Format(time.DateOnly))
		if err != nil || day.Trucks[0].Start != plan.Assignments[0].Depart {
			w.t.Errorf("the export is %+v, %+v, %v", day, plan, err)
		}
	})
}

func TestATruckAddedAsTheClocksChangeKeepsItsTime(t *testing.T) {
	eachWeekend(t, func(*freight.Day) {}, func(w weekend) {
		w.nextDay()
		const truck = `{"id": %q, "type": "region", "start": %v, "home": {"name": "yard", "lat": 51.6, "lon": 5.5, "zone": "region"}}`
		w.Want("POST /v1/trucks", fmt.Sprintf(truck, "T1", 360), http.StatusOK) // as the fleet has it
		for range 2 {
			w.Want("POST /v1/trucks", fmt.Sprintf(truck, "T3", w.minute(1, 8)), http.StatusOK, fmt.Sprint("'free':", w.minute(1, 8)))
		}
		w.nextDay()
		w.Want("GET /v1/trucks/T3", "", http.StatusOK, "'start':480")
	})
}

func TestOpeningHoursAndSpeedsKeepToTheClocks(t *testing.T) {
	eachWeekend(t, func(fleet *freight.Day) {
		fleet.Terminals[0].Opens, fleet.Terminals[0].Closes = 8*60, 24*60
		fleet.Rules.Speeds = []freight.Speed{{From: 8 * 60, Factor: 0.5}, {From: 9 * 60, Factor: 1}}
	}, func(w weekend) {
		check := func(id string, dates int) {
			w.t.Helper()
			w.same(id+"'s start", w.times(id).Start, w.minute(dates, 8))
			w.same(id+"'s finish", w.times(id).Finish, w.minute(dates, 8)+haul+30) // The slow hour loses it half.
		}
		const origin = `"origin": {"lat": 51.6, "lon": 5.5, "zone": "region", "service": "decoupling", "opens": 480, "closes": 1440}`
		w.At(w.minute(0, 16))
		w.Want("POST /v1/orders?date="+w.instant(1, 12).Format(time.DateOnly), livetest.Order("eve", origin, `"earliest": 300`), http.StatusCreated)
		w.Want("POST /v1/orders/eve/publish?truck=T1", "", http.StatusOK)
		check("eve", 1)

		w.nextDay()
		w.Want("POST /v1/orders", "id,origin,destination,deadline,handling,pinned\nsheet,yard,yard,9:00,10,T2", http.StatusCreated)
		w.Want("GET /v1/orders/sheet", "", http.StatusOK, "'opens':480,'closes':1440", fmt.Sprint("'deadline':", w.minute(1, 9)))
		w.At(w.minute(1, 12))
		check("eve", 1)
		w.same("the sheet's start", w.times("sheet").Start, w.minute(1, 8))
		day, err := dayfile.Read(strings.NewReader(w.Want("GET /v1/days/today/day", "", http.StatusOK)))
		if err != nil {
			w.t.Fatal(err)
		}
		w.same("the exported opening", day.Orders[0].Origin.Opens, w.minute(1, 8))
		w.same("the exported slow hour", day.Rules.Speeds[0].From, w.minute(1, 8))

		w.At(w.minute(1, 23))
		w.Add("late", origin, `"deadline": 2000`)
		w.At(w.minute(1, 23) + 1)
		if start := w.times("late").Start; start > w.minute(1, 23)+33 { // It comes from the mill.
			w.t.Errorf("a place that closes at midnight is shut at 23:00, until minute %v", start)
		}
		w.nextDay()
		w.Add("after", origin)
		w.At(720)
		check("after", 2)
	})
}

func TestTheDashboardKnowsOfAChangeOutsideItsTimeline(t *testing.T) {
	t.Parallel()
	options := livetest.Options(t.TempDir())
	options.Fleet.Date = "2024-03-30"
	options.Desk.Zone, _ = time.LoadLocation("Europe/Amsterdam")
	w := weekend{Site: livetest.Start(t, options)}
	w.Want("GET /v1/timeline", "", http.StatusOK, "'clock_changes':[{'from':1560,'ahead':60}]")
	w.nextDay()
	w.Want("GET /v1/timeline", "", http.StatusOK, "'begin':300")
	w.nextDay()
	w.Want("GET /v1/timeline", "", http.StatusOK, "'ahead':-60},{'from':-1260,'ahead':0}]")
}

func TestTheExportOfAChangeOfTheClocksServesAsAFleet(t *testing.T) {
	eachWeekend(t, func(fleet *freight.Day) {
		fleet.Trucks[0].End, fleet.Terminals[0].Opens, fleet.Terminals[0].Closes = new(18*60.0), 5*60, 22*60
		fleet.Rules.Speeds = []freight.Speed{{From: 7 * 60, Factor: 0.5}, {From: 9 * 60, Factor: 1}}
	}, func(w weekend) {
		for range 2 { // The eve, and the date itself.
			exported, _, err := w.Export("today")
			if err != nil {
				w.t.Fatal(err)
			}
			options := w.Options
			options.Data, options.Fleet = w.t.TempDir(), exported
			other := livetest.Start(w.t, options)
			other.Restart()
			for range 3 {
				other.Want("POST /v1/clock/next-day", "", http.StatusOK)
			}
			other.Want("GET /v1/days/today/day", "", http.StatusOK,
				"'start': 360, 'end': 1080", "'opens': 300, 'closes': 1320", "{'from': 420, 'factor': 0.5}, {'from': 540, 'factor': 1}")
			w.nextDay()
		}
	})
}
