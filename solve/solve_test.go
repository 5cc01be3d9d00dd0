package solve_test

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/awkward"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/solve"
)

func ExampleRun() {
	setup, err := sim.Draw(sim.Scenario{Number: 2}, 7)
	if err != nil {
		panic(err)
	}
	plan, err := solve.Run(context.Background(), setup, sim.Options{Market: solve.Hindsight}, 1)
	if err != nil {
		panic(err)
	}
	fmt.Println(len(plan.Assignments), "orders done")
	// Output: 38 orders done
}

func plan(t *testing.T, day *freight.Day, planner string, threads int) *freight.Plan {
	t.Helper()
	setup, err := freight.Compile(day)
	if err != nil {
		t.Fatal(err)
	}
	p, err := solve.Run(t.Context(), setup, sim.Options{Market: planner, Dials: market.Dials{Rounds: new(2.0)}}, threads)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func shortNotice(t *testing.T) *freight.Day {
	day, err := sim.Scenario{Number: 3, Notice: new(60.0)}.Generate(1)
	if err != nil {
		t.Fatal(err)
	}
	return day
}

func TestHindsightBeatsReplanningYetWaitsForEachRelease(t *testing.T) {
	day := shortNotice(t)
	hindsight, ids := plan(t, day, solve.Hindsight, 1), day.IDs()
	for _, a := range hindsight.Assignments {
		if a.Depart < day.Orders[ids.Orders[a.Order]].Release {
			t.Errorf("%+v sets off before the release", a)
		}
	}
	if central := plan(t, day, solve.Central, 1); len(hindsight.Assignments) != len(day.Orders) || hindsight.KPIs.Lateness >= central.KPIs.Lateness {
		t.Errorf("hindsight gives %+v, and replanning %+v", hindsight.KPIs, central.KPIs)
	}
}

func TestTheReplannerDoesNotKnowTheFuture(t *testing.T) {
	const noon = 720
	day := shortNotice(t)
	morning := func() []freight.Assignment {
		return slices.DeleteFunc(plan(t, day, solve.Central, 1).Assignments, func(a freight.Assignment) bool { return a.Depart >= noon })
	}
	want := morning()
	day.Orders = slices.DeleteFunc(day.Orders, func(o freight.Order) bool { return o.Release >= noon })
	if got := morning(); len(want) == 0 || !slices.Equal(got, want) {
		t.Errorf("without the afternoon's orders the morning is\n%v\nand with them\n%v", got, want)
	}
}

func TestSeveralSearchesRepeatAndDoNoWorseThanOne(t *testing.T) {
	day := shortNotice(t)
	one, three := plan(t, day, solve.Hindsight, 1), plan(t, day, solve.Hindsight, 3)
	if !reflect.DeepEqual(three, plan(t, day, solve.Hindsight, 3)) || three.KPIs.Lateness > one.KPIs.Lateness+1 {
		t.Errorf("three searches give %+v, or another plan each time; one gives %+v", three.KPIs, one.KPIs)
	}
}

func TestWithNoTimeEachOrderStillGoesWhereItAddsLeast(t *testing.T) {
	setup, err := freight.Compile(shortNotice(t))
	if err != nil {
		t.Fatal(err)
	}
	hurried, err1 := solve.Run(t.Context(), setup, sim.Options{Market: solve.Hindsight, Time: 1}, 1)
	want, err2 := solve.Run(t.Context(), setup, sim.Options{Market: solve.Hindsight, Dials: market.Dials{Rounds: new(0.0)}}, 1)
	if err := errors.Join(err1, err2); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(hurried, want) {
		t.Errorf("with no time the plan has %+v, and with no rounds %+v", hurried.KPIs, want.KPIs)
	}
}

func TestASearchStopsWithItsContextAndRefusesDials(t *testing.T) {
	setup, err := freight.Compile(shortNotice(t))
	if err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := solve.Run(ctx, setup, sim.Options{Market: solve.Hindsight, Dials: market.Dials{Rounds: new(1e6)}}, 2); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gives %v", err)
	}
	if _, err := solve.Run(t.Context(), setup, sim.Options{Market: solve.Central, Dials: market.Dials{Loss: 0.1}}, 1); err == nil {
		t.Error("a central planner takes a loss of messages")
	}
}

func TestAFreeTruckTakesOverFromAnOverdueOne(t *testing.T) {
	here := freight.Place{Lat: 51, Lon: 5, Zone: freight.Region, Service: freight.Decoupling}
	day := &freight.Day{
		Trucks: []freight.Truck{{ID: "early", Type: freight.Region, Home: here}, {ID: "late", Type: freight.Region, Home: here, Start: 200}},
		Orders: []freight.Order{
			{ID: "slow", Origin: here, Destination: here, Handling: 100},
			{ID: "next", Origin: here, Destination: here, Handling: 100, Deadline: 100},
		},
		Disruptions: &freight.Disruptions{Noise: []freight.Noise{{Order: "slow", Empty: 1, Loaded: 1, Handling: 8}}},
	}
	for _, planner := range []string{solve.Hindsight, solve.Central} {
		if done := plan(t, day, planner, 1).Assignments; len(done) != 2 || done[1].Truck != "late" || done[1].Start != 200 {
			t.Errorf("%s: %+v", planner, done)
		}
	}
}

func TestInALargeFleetTheOnlyTruckForAnOrderMakesRoomForIt(t *testing.T) {
	setup, err := freight.Compile(awkward.OnePortTruck())
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(5) {
		if p, err := solve.Run(t.Context(), setup, sim.Options{Market: solve.Central, Seed: seed}, 1); err != nil || len(p.Unserved) > 0 {
			t.Errorf("seed %d: %v, %+v", seed, err, p.Unserved)
		}
	}
}

func TestThreadsShareALargeFleetsSearch(t *testing.T) {
	day, err := sim.Scenario{Number: 2, Scale: 20}.Generate(1)
	if err != nil {
		t.Fatal(err)
	}
	if one, three := plan(t, day, solve.Hindsight, 1), plan(t, day, solve.Hindsight, 3); !reflect.DeepEqual(one, three) {
		t.Errorf("one thread gives %+v, and three %+v", one.KPIs, three.KPIs)
	}
}
