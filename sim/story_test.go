package sim_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// The places of an hourly day.
const (
	depot = iota
	factory
	shop
)

func site(i int) freight.Place {
	return freight.Place{Lat: 51 + 0.1*float64(i), Lon: 5, Zone: freight.Region, Service: freight.Decoupling}
}

// hourlyDay has three places an hour apart, two trucks at the depot from minute
// 0, and an order from the factory to the shop.
func hourlyDay() *freight.Day {
	day := &freight.Day{
		Terminals:   []freight.Place{site(depot)},
		Trucks:      []freight.Truck{{ID: "T1", Type: freight.Port, Home: site(depot)}, {ID: "T2", Type: freight.Port, Home: site(depot)}},
		Orders:      []freight.Order{{ID: "O1", Origin: site(factory), Destination: site(shop), Deadline: 600}},
		Disruptions: &freight.Disruptions{},
	}
	hour := freight.Leg{Minutes: 60, Km: 50}
	day.Roads = &freight.Roads{Sites: day.Sites(), Legs: []freight.Leg{{}, hour, hour, hour, {}, hour, hour, hour, {}}}
	return day
}

func told(t *testing.T, day *freight.Day) *freight.Plan {
	t.Helper()
	setup, err := freight.Compile(day)
	if err != nil {
		t.Fatal(err)
	}
	options := sim.With(policy.EarliestDeadline())
	options.Timelines = true
	plan, err := sim.Run(t.Context(), setup, options)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func wantTimes(t *testing.T, plan *freight.Plan, order string, start, finish float64) {
	t.Helper()
	if !slices.ContainsFunc(plan.Assignments, func(a freight.Assignment) bool { return a.Order == order && a.Start == start && a.Finish == finish }) {
		t.Errorf("want %s from %v to %v; got %+v, unserved %v", order, start, finish, plan.Assignments, plan.Unserved)
	}
}

func TestTruckStoppedAsItLeavesAPlaceIsStillOnTheRoads(t *testing.T) {
	day := hourlyDay()
	day.Disruptions.Breakdowns = []freight.Breakdown{{Truck: "T1", At: 60}}
	wantTimes(t, told(t, day), "O1", 120, 180)
}

func TestRoundingDoesNotMakeATruckMissTheClosingMinute(t *testing.T) {
	day := hourlyDay()
	day.Rules.Speeds = []freight.Speed{{From: 0, Factor: 0.7}}
	day.Roads.Legs[depot*3+factory].Minutes, day.Roads.Legs[factory*3+shop].Minutes = 42, 42
	day.Orders[0].Origin.Closes = 60
	wantTimes(t, told(t, day), "O1", 60, 120)
}

func TestRecoveryDoesNotUnloadTwice(t *testing.T) {
	day := hourlyDay()
	o := &day.Orders[0]
	o.Destination, o.Handling = o.Origin, 30
	o.Destination.Service, o.Origin.Opens, o.Origin.Closes = freight.LiveLoading, 0, 80
	day.Disruptions.Breakdowns = []freight.Breakdown{{Truck: "T1", At: 90}}
	wantTimes(t, told(t, day), "O1", 150, 1440)
	if segments := told(t, day).Timelines[1].Segments; slices.ContainsFunc(segments, func(s freight.Segment) bool { return s.Activity == freight.Unloading }) {
		t.Errorf("the second truck unloads again: %+v", segments)
	}
}

func TestFollowerIsOfferedOnAFreshForecast(t *testing.T) {
	day := hourlyDay()
	day.Orders[0].Destination.Opens, day.Orders[0].Destination.Closes = 300, 900
	day.Orders = append(day.Orders, freight.Order{ID: "O2", Origin: site(factory), Destination: site(depot), After: "O1", Cutoff: new(300.0)})
	// O1 starts an hour late, but still finishes when the shop opens.
	day.Disruptions.Noise = []freight.Noise{{Order: "O1", Empty: 2, Loaded: 1, Handling: 1}}
	wantTimes(t, told(t, day), "O2", 300, 360)
}

func TestWaitForAnOverduePredecessorIsNotRest(t *testing.T) {
	day := hourlyDay()
	day.Rules.Hours = freight.EUHours
	day.Roads.Legs[shop*3+factory].Minutes = 240
	day.Orders = append(day.Orders, freight.Order{ID: "O2", Origin: site(shop), Destination: site(factory), After: "O1"})
	day.Disruptions.Noise = []freight.Noise{{Order: "O1", Empty: 1, Loaded: 2, Handling: 1}}
	wantTimes(t, told(t, day), "O2", 180, 180+240+45)
}

func wantRemark(t *testing.T, plan *freight.Plan, text string) {
	t.Helper()
	if !slices.ContainsFunc(plan.Remarks, func(r freight.Remark) bool { return strings.Contains(r.Text, text) }) {
		t.Errorf("no remark says %q: %+v", text, plan.Remarks)
	}
}

func TestBreakdownHidesNoOverrun(t *testing.T) {
	day := hourlyDay()
	day.Rules.Hours, day.Trucks[0].End = freight.EUHours, new(600.0)
	day.Orders[0].DeadlineAt, day.Orders[0].Cutoff = freight.AtDestination, new(600.0)
	day.Disruptions.Noise = []freight.Noise{{Order: "O1", Empty: 1, Loaded: 10, Handling: 1}}
	day.Disruptions.Breakdowns = []freight.Breakdown{{Truck: "T1", At: 640}}
	plan := told(t, day)
	for _, text := range []string{"missed the cut-off", "40 minutes after the end of its shift", "10 minutes more than 9 hours"} {
		wantRemark(t, plan, text)
	}
}

func TestTruckStoppedWithNoRoadHomeStillGetsThere(t *testing.T) {
	day := hourlyDay()
	day.Roads.Legs[factory*3+depot], day.Orders[0].Earliest = freight.NoRoad(), 300
	day.Disruptions.Cancellations = []freight.Cancellation{{Order: "O1", At: 100}}
	plan := told(t, day)
	wantRemark(t, plan, "no road home")
	if end := plan.KPIs.EndOfDay; end < 100 || end > 200 {
		t.Errorf("the day ends at %v", end)
	}
}

func TestReasonsOutlastAmendmentsAndNameBreakdowns(t *testing.T) {
	amended := hourlyDay()
	amended.Trucks, amended.Orders[0].Cutoff = amended.Trucks[:1], new(100.0)
	amended.Orders = append(amended.Orders, freight.Order{ID: "O2", Origin: site(factory), Destination: site(shop)})
	amended.Disruptions.Changes = []freight.DeadlineChange{{Order: "O1", At: 900, Deadline: 1000}}
	amended.Trucks[0].End = new(800.0)

	dropped := hourlyDay()
	dropped.Orders[0].Cutoff = new(100.0)
	dropped.Disruptions.Breakdowns = []freight.Breakdown{{Truck: "T1", At: 50}}

	for want, day := range map[string]*freight.Day{
		"no truck was free in time for its cut-off":                 amended,
		"its truck broke down, and no truck could meet its cut-off": dropped,
	} {
		if got := told(t, day).Unserved; len(got) != 1 || got[0].Reason != want {
			t.Errorf("got %v, want %q", got, want)
		}
	}
}

func TestReasonNamesACharterThatHeldBack(t *testing.T) {
	day := hourlyDay()
	day.Trucks[0].Price, day.Trucks[0].End, day.Trucks[1].Start = 100, new(200.0), 40
	day.Disruptions.Breakdowns = []freight.Breakdown{{Truck: "T2", At: 40}}
	if got := told(t, day).Unserved; len(got) != 1 || !strings.Contains(got[0].Reason, "a charter left it") {
		t.Errorf("got %v", got)
	}
}

func TestFollowerOutlivesABreakdownAsItsPredecessorEnds(t *testing.T) {
	day := hourlyDay()
	day.Orders[0].Destination = site(factory)
	day.Orders = append(day.Orders, freight.Order{ID: "O2", Origin: site(factory), Destination: site(shop), After: "O1"})
	day.Disruptions.Breakdowns = []freight.Breakdown{{Truck: "T1", At: 60}}
	wantTimes(t, told(t, day), "O2", 120, 180)
}

func TestOrderOfSimultaneousBreakdownsDoesNotMatter(t *testing.T) {
	day := hourlyDay()
	day.Orders = append(day.Orders, freight.Order{ID: "O2", Origin: site(shop), Destination: site(depot), After: "O1"})
	day.Disruptions.Breakdowns = []freight.Breakdown{{Truck: "T1", At: 90}, {Truck: "T2", At: 90}}
	first := told(t, day).KPIs
	slices.Reverse(day.Disruptions.Breakdowns)
	if second := told(t, day).KPIs; first != second {
		t.Errorf("one order gives %+v, the other %+v", first, second)
	}
}
