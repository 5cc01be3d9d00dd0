package dispatcher_test

import (
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/audit"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

func TestAnOrderIsTriedAgainWhenTrafficEases(t *testing.T) {
	// There and back is six hours at the wheel at the usual speed, which begins at 20:00. Before that it is over nine.
	home := freight.Place{Lat: 51, Lon: 5, Zone: freight.Region, Service: freight.Decoupling}
	far := home
	far.Lat += 1.3
	near, long := freight.Order{ID: "near", Origin: home, Destination: home}, freight.Order{ID: "long", Origin: home, Destination: far}
	late, never := long, long
	late.Release, never.ID, never.Destination.Lat = 100, "never", 55
	for _, orders := range [][]freight.Order{{near, long, never}, {never, late}} {
		day := &freight.Day{Trucks: []freight.Truck{{ID: "T", Type: freight.Region, Home: home}}, Orders: orders}
		day.Rules.Hours, day.Rules.Speeds = freight.EUHours, []freight.Speed{{From: 0, Factor: 0.5}, {From: 1200, Factor: 1}}
		setup, err := freight.Compile(day)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range market.Names() {
			options := sim.With(policy.Default())
			options.Market, options.Timelines = name, true
			plan, err := sim.Run(t.Context(), setup, options)
			if err == nil {
				err = audit.CheckPlanned(day, plan)
			}
			if err != nil {
				t.Fatal(name, err)
			}
			if len(plan.Unserved) != 1 || plan.Assignments[len(plan.Assignments)-1].Depart != 1200 {
				t.Errorf("%s: %+v are done, and %v are not", name, plan.Assignments, plan.Unserved)
			}
		}
	}
}
