package sim_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/audit"
	"github.com/dray-fleet/dray/internal/awkward"
	"github.com/dray-fleet/dray/sim"
)

var lookingAhead = []string{"auction", "trade rounds=0.5"}

// traced returns options under which a plan has the timelines that an audit needs.
func traced(t *testing.T, spec string) sim.Options {
	options := under(t, spec)
	options.Timelines = true
	return options
}

// tileOf returns the tile in a generated truck's or order's id.
func tileOf(id string) string { return id[strings.LastIndex(id, "-")+1:] }

// abroad counts the orders of a plan that a truck of another tile did.
func abroad(t *testing.T, day *freight.Day, plan *freight.Plan) (orders int) {
	t.Helper()
	if err := audit.CheckPlanned(day, plan); err != nil {
		t.Fatal(err)
	}
	for _, a := range plan.Assignments {
		if tileOf(a.Order) != tileOf(a.Truck) {
			orders++
		}
	}
	return orders
}

func TestDistantDistrictsAuctionAsIfAlone(t *testing.T) {
	day, options := generate(t, sim.Scenario{Number: 4, Tiles: 3}, 2), traced(t, "auction")
	together, alone := play(t, day, options), 0.0
	for _, tile := range []string{"0", "1", "2"} {
		part := *day
		part.Trucks = slices.DeleteFunc(slices.Clone(day.Trucks), func(x freight.Truck) bool { return tileOf(x.ID) != tile })
		part.Orders = slices.DeleteFunc(slices.Clone(day.Orders), func(x freight.Order) bool { return tileOf(x.ID) != tile })
		alone += play(t, &part, options).KPIs.Lateness
	}
	if n := abroad(t, day, together); n > 3 || together.KPIs.Lateness > 1.02*alone {
		t.Errorf("together they are %v minutes late, with %d orders done from abroad; alone, %v", together.KPIs.Lateness, n, alone)
	}
}

func TestAnOverloadedDistrictBorrowsTrucks(t *testing.T) {
	for _, spec := range lookingAhead {
		// The first tile has trucks and no orders; the second has half the trucks that it needs.
		day := generate(t, sim.Scenario{Number: 4, Tiles: 2, Notice: new(120.0)}, 3)
		day.Orders, day.Trucks = day.Orders[255:], slices.Delete(day.Trucks, 37+13, 37+31)
		helped := play(t, day, traced(t, spec))
		borrowed := abroad(t, day, helped)
		day.Trucks = day.Trucks[37:]
		if alone := play(t, day, traced(t, spec)); borrowed == 0 || helped.KPIs.Lateness > alone.KPIs.Lateness/2 {
			t.Errorf("%s: %d orders done by borrowed trucks leave %v minutes of lateness, from %v", spec, borrowed, helped.KPIs.Lateness, alone.KPIs.Lateness)
		}
	}
}

func TestNoBorderLeavesAnOrderUnserved(t *testing.T) {
	for name, change := range map[string]func(*freight.Day){
		"pinned abroad": func(day *freight.Day) { day.Orders[100].Pinned = day.Trucks[39].ID },
		"a skill that is only abroad": func(day *freight.Day) {
			day.Orders[100].Skills, day.Trucks[39].Skills = []string{"reefer"}, []string{"reefer"}
		},
		"shifts that end early": func(day *freight.Day) {
			for i := range day.Trucks[4:20] {
				day.Trucks[4+i].End = new(700.0)
			}
		},
		"breakdowns": func(day *freight.Day) {
			day.Disruptions = &freight.Disruptions{}
			for _, truck := range day.Trucks[:20] {
				day.Disruptions.Breakdowns = append(day.Disruptions.Breakdowns, freight.Breakdown{Truck: truck.ID, At: 600})
			}
		},
	} {
		for _, spec := range lookingAhead {
			day := generate(t, sim.Scenario{Number: 3, Tiles: 2}, 4)
			change(day)
			if plan := play(t, day, traced(t, spec)); abroad(t, day, plan) == 0 || len(plan.Unserved) > 0 {
				t.Errorf("%s, %s: no truck crossed the border, or these are unserved: %v", name, spec, plan.Unserved)
			}
		}
	}
}

func TestACopyOfADayInDistrictsEndsAlike(t *testing.T) {
	for _, spec := range lookingAhead {
		day := generate(t, sim.Scenario{Number: 3, Tiles: 2, Notice: new(120.0)}, 5)
		day.Orders = slices.Concat(day.Orders[:10], generate(t, sim.Scenario{Number: 4, Tiles: 2, Notice: new(120.0)}, 5).Orders[255:])
		run := must[*sim.Direct](t)(sim.NewDirect(must[*freight.Setup](t)(freight.Compile(day)), traced(t, spec)))
		for view, _ := run.Next(t.Context()); view.Now < 900; view, _ = run.Next(t.Context()) {
			if err := run.Bid(); err != nil {
				t.Fatal(err)
			}
		}
		clone := run.Clone()
		if run.Finish(t.Context()) != nil || clone.Finish(t.Context()) != nil || abroad(t, day, run.Plan()) == 0 {
			t.Fatalf("%s: a run failed, or lent no truck", spec)
		}
		if !reflect.DeepEqual(run.Plan(), clone.Plan()) {
			t.Errorf("%s: the copy's plan differs", spec)
		}
	}
}

func TestWatchingDistrictsChangesNothing(t *testing.T) {
	for seed := range uint64(3) {
		day := generate(t, sim.Scenario{Number: 3, Tiles: 2}, seed)
		day.Orders = slices.Concat(day.Orders[:10], generate(t, sim.Scenario{Number: 4, Tiles: 2}, seed).Orders[255:])
		if !slices.Equal(play(t, day, traced(t, "auction")).Assignments, play(t, day, under(t, "auction")).Assignments) {
			t.Errorf("seed %d: asking for timelines changes the plan", seed)
		}
	}
}

// twoTowns returns a day without orders, with 16 trucks at each of two terminals 80 km apart: T0 to T15 in the south.
func twoTowns() (day *freight.Day, south freight.Place) {
	day = &freight.Day{}
	for _, lat := range []float64{51, 51.72} {
		town := freight.Place{Lat: lat, Lon: 5, Zone: freight.Region, Service: freight.Decoupling}
		day.Terminals = append(day.Terminals, town)
		for range 16 {
			day.Trucks = append(day.Trucks, freight.Truck{ID: fmt.Sprint("T", len(day.Trucks)), Type: freight.Region, Home: town})
		}
	}
	return day, day.Terminals[0]
}

func TestAnOrderThatItsDistrictCannotDoGoesAbroadInTime(t *testing.T) {
	for name, disable := range map[string]func(*freight.Day){
		"a breakdown": func(day *freight.Day) {
			day.Disruptions = &freight.Disruptions{Breakdowns: []freight.Breakdown{{Truck: "T0", At: 10}}}
		},
		"a short shift": func(day *freight.Day) { day.Trucks[0].End = new(60.0) },
		"a late start":  func(day *freight.Day) { day.Trucks[0].Start = 500 },
	} {
		for _, spec := range []string{"auction", "trade"} {
			// The south has other work until late, and so has the only other truck with the skill.
			day, south := twoTowns()
			north := day.Terminals[1]
			day.Trucks[0].Skills, day.Trucks[31].Skills = []string{"reefer"}, []string{"reefer"}
			day.Orders = []freight.Order{
				{ID: "cold", Origin: south, Destination: south, Handling: 30, Release: 20, Earliest: 200, Deadline: 200, Cutoff: new(260.0), Skills: []string{"reefer"}},
				{ID: "south", Origin: south, Destination: south, Handling: 30, Earliest: 900, Deadline: 900},
				{ID: "north", Origin: north, Destination: north, Handling: 30, Earliest: 900, Deadline: 900, Pinned: "T31"},
			}
			disable(day)
			plan := play(t, day, traced(t, spec))
			if err := audit.CheckPlanned(day, plan); err != nil || len(plan.Unserved) > 0 || plan.KPIs.Lateness > 0 {
				t.Errorf("%s, %s: %v; unserved %v; %v minutes late", name, spec, err, plan.Unserved, plan.KPIs.Lateness)
			}
		}
	}
}

func TestAFreeTruckTakesOverFromAnOverdueOne(t *testing.T) {
	day, here := twoTowns()
	day.Trucks = day.Trucks[:2]
	day.Trucks[1].Start = 200
	day.Orders = []freight.Order{
		{ID: "slow", Origin: here, Destination: here, Handling: 100},
		{ID: "next", Origin: here, Destination: here, Handling: 100, Deadline: 100},
	}
	day.Disruptions = &freight.Disruptions{Noise: []freight.Noise{{Order: "slow", Empty: 1, Loaded: 1, Handling: 8}}}
	for _, spec := range lookingAhead {
		if done := play(t, day, traced(t, spec)).Assignments; len(done) != 2 || done[1].Truck != "T1" || done[1].Start != 200 {
			t.Errorf("%s: %+v", spec, done)
		}
	}
}

func TestInALargeDistrictTheOnlyTruckForAnOrderMakesRoomForIt(t *testing.T) {
	day := awkward.OnePortTruck()
	for seed := range uint64(5) {
		options := under(t, "trade")
		options.Seed = seed
		if left := play(t, day, options).Unserved; len(left) > 0 {
			t.Errorf("seed %d: %+v", seed, left)
		}
	}
}
