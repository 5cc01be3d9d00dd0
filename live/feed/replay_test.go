package feed_test

import (
	"bytes"
	"fmt"
	"math"
	"net/http"
	"runtime"
	"testing"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/osrmtest"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/feed"
	"github.com/dray-fleet/dray/live/internal/livetest"
	"github.com/dray-fleet/dray/live/journal"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/review"
	"github.com/dray-fleet/dray/sim"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func serveDay(t *testing.T, day *freight.Day, play sim.Options) (*livetest.Site, *feed.Replay) {
	options := livetest.Options(t.TempDir())
	options.Fleet, options.Play, options.Desk.SimulatedDrivers = day, play, true
	options.Desk.AcceptWithin, options.Desk.Slip = desk.DefaultAcceptWithin, desk.DefaultSlip
	site := livetest.Start(t, options)
	return site, &feed.Replay{Client: &feed.Client{URL: site.URL}}
}

// withRules gives a day some of each rule that changes what the world tells the board.
func withRules(day *freight.Day) *freight.Day {
	day.Rules.Hours, day.Trucks[4].Type, day.Trucks[4].Price = freight.EUHours, freight.Charter, 50
	for i := 14; i+1 < len(day.Orders); i += 6 {
		day.Orders[i].After, day.Orders[i].Gap, day.Orders[i+1].DeadlineAt = day.Orders[i-1].ID, 5, freight.AtDestination
	}
	return day
}

// withRoads gives a day the legs of a map on which driving east is slower.
func withRoads(day *freight.Day) *freight.Day {
	day.Roads = &freight.Roads{Source: "a test", Sites: day.Sites()}
	for _, from := range day.Roads.Sites {
		for _, to := range day.Roads.Sites {
			seconds, metres, _ := osrmtest.Leg(osrmtest.Location{from.Lon, from.Lat}, osrmtest.Location{to.Lon, to.Lat})
			day.Roads.Legs = append(day.Roads.Legs, freight.Leg{Minutes: seconds / 60, Km: metres / 1000})
		}
	}
	return day
}

// onTheMinute has orders come in just as the board's timers run out.
func onTheMinute(day *freight.Day) *freight.Day {
	for i := range day.Orders {
		day.Orders[i].Release = 5 * math.Floor(day.Orders[i].Release/5)
	}
	return day
}

// restfulWait has T2 wait 87 minutes for an order's forerunner. That is its break, so its next falls on the way home.
func restfulWait() *freight.Day {
	day, far, aside := livetest.Fleet(), livetest.Mill, livetest.Mill
	far.Name, far.Lat, aside.Name, aside.Lat, aside.Lon = "far", 53.2, "aside", 52.4, 6.61
	day.Rules.Hours, day.Orders = freight.EUHours, []freight.Order{
		{ID: "A", Origin: livetest.Yard, Destination: livetest.Yard, Deadline: 360, Handling: 300, Pinned: "T1"},
		{ID: "B", Origin: far, Destination: aside, Deadline: 600, After: "A", Pinned: "T2"},
	}
	return day
}

func TestADayFedLiveGivesThePlanOfARun(t *testing.T) {
	for seed, name := range market.Names() {
		generate := func(notice *float64) *freight.Day {
			return sure(sim.Scenario{Number: 2, Notice: notice}.Generate(uint64(seed)))
		}
		for kind, c := range map[string]struct {
			day    *freight.Day
			policy policy.Policy
		}{
			"all at midnight":       {generate(nil), policy.Default()},
			"short notice and ties": {generate(new(150.0)), policy.Closest()},
			"road times":            {withRoads(generate(new(150.0))), policy.Default()},
			"districts":             {onTheMinute(sure(sim.Scenario{Number: 3, Tiles: 2, Notice: new(150.0)}.Generate(1001))), policy.Default()},
			"a restful wait":        {restfulWait(), policy.Default()},
			"further rules":         {withRules(generate(new(200.0))), policy.Default()},
		} {
			t.Run(name+"/"+kind, func(t *testing.T) {
				t.Parallel()
				play := sim.With(c.policy)
				play.Market, play.Seed, play.Dials.Rounds = name, 7, new(1.0)
				site, replay := serveDay(t, c.day, play)
				sure(replay.Play(t.Context(), c.day))

				ran := sure(sim.Run(t.Context(), sure(freight.Compile(c.day)), play))
				day, fed, err := site.Export("today")
				if err != nil {
					t.Fatal(err)
				}
				// Why an order was left is worded from what each knows.
				for i := range min(len(ran.Unserved), len(fed.Unserved)) {
					ran.Unserved[i].Reason = fed.Unserved[i].Reason
				}
				var want, got bytes.Buffer
				sure(0, dayfile.WritePlan(&want, ran))
				sure(0, dayfile.WritePlan(&got, fed))
				if got.String() != want.String() {
					t.Errorf("fed live:\n%s\nrun:\n%s", &got, &want)
				}
				if card := sure(review.Score(sure(freight.Compile(day)), dayfile.PlanRows(fed), dayfile.Date{})); len(card.Breaches) > 0 {
					t.Errorf("the export breaks its own day's rules: %+v", card.Breaches)
				}
				if tally := sure(replay.Play(t.Context(), c.day)); tally.Outcomes[desk.Unchanged] != len(c.day.Orders) {
					t.Errorf("feeding it again came to %v", tally.Outcomes)
				}
			})
		}
	}
}

func TestADisruptedDayIsPlayed(t *testing.T) {
	t.Parallel()
	day := sure(sim.Scenario{Number: 2}.Generate(1))
	day.Orders[0].Release = 100 // That is after its cancellation.
	day.Disruptions = &freight.Disruptions{
		Delays:        []freight.TerminalDelay{{Terminal: 1, From: 300, Until: 900, Minutes: 40}},
		Breakdowns:    []freight.Breakdown{{Truck: "T2", At: 500}},
		Cancellations: []freight.Cancellation{{Order: "O1", At: 10}},
		Changes:       []freight.DeadlineChange{{Order: "O2", At: 20, Deadline: 1234}, {Order: "O1", At: 20, Deadline: 1234}},
	}
	site, replay := serveDay(t, day, sim.Options{Market: market.FirstFree})
	if tally := sure(replay.Play(t.Context(), day)); tally.Unplayed != 1 || tally.Status.Trucks != 4 || tally.Status.Orders[desk.Done] != 37 {
		t.Errorf("it came to %+v", tally)
	}
	site.Want("GET /v1/orders/O2", "", http.StatusOK, "'deadline':1234")
	site.Want("GET /v1/days/today/plan", "", http.StatusOK, "'cancelled': [\n  {'order': 'O1'")
	site.Want("GET /v1/timeline", "", http.StatusOK, "'held'")
	site.Want("GET /v1/status", "", http.StatusOK, "'from':300,'until':900,'minutes':40")
	site.Audit()

	events := site.LastEvent()
	if sure(replay.Play(t.Context(), day)); site.LastEvent() != events {
		t.Errorf("feeding it again made %d events", site.LastEvent()-events)
	}
	replay.NextDay, replay.Prefix, day.Disruptions = true, "next-", nil
	if tally := sure(replay.Play(t.Context(), day)); tally.Status.Trucks != 5 {
		t.Errorf("the next day had %d trucks", tally.Status.Trucks)
	}
}

// The long form is BenchmarkServeMonth, in cmd/dray.
func TestNothingPilesUpFromDayToDay(t *testing.T) {
	scenario := sim.Scenario{Number: 1}
	site, replay := serveDay(t, sure(scenario.Generate(0)), sim.Options{Market: market.Auction})
	var records, goroutines []int
	for i := range 8 {
		replay.NextDay, replay.Prefix = i > 0, fmt.Sprint(i, "-")
		if tally := sure(replay.Play(t.Context(), sure(scenario.Generate(uint64(i))))); tally.Status.Orders[desk.Done] != 13 {
			t.Fatalf("day %d came to %v", i, tally.Status.Orders)
		}
		records, goroutines = append(records, len(sure(site.Journal().Shelf(journal.Current)))), append(goroutines, runtime.NumGoroutine())
	}
	if records[7] != records[0] || goroutines[7] > goroutines[0]+5 {
		t.Errorf("a restart would read %v records, and there were %v goroutines", records, goroutines)
	}
	site.Want("GET /v1/orders/0-O1", "", http.StatusOK, "'status':'done'")
	site.Audit()
}
