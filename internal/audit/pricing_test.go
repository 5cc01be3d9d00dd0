package audit_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/freight"
)

// Striking an order from a plan saves at most its lateness and the charters.
// Planning anew without it saves at most all other costs, and the penalty covers
// that too while orders start within a day of the last deadline.
func TestDroppingAnOrderNeverPays(t *testing.T) {
	forDays(t, 2, func(c trial) error {
		setup, p := must(freight.Compile(c.day)), c.run(c.day)
		cost, penalty, ids := p.KPIs.Cost, setup.UnservedCost(), c.day.IDs()
		last := slices.MaxFunc(c.day.Orders, func(a, b freight.Order) int { return cmp.Compare(a.Deadline, b.Deadline) })
		saved := 0.0
		for _, a := range p.Assignments {
			saved = max(saved, setup.Rules.LatenessCost(&setup.Jobs[ids.Orders[a.Order]], a.Lateness))
		}
		if !slices.ContainsFunc(p.Assignments, func(a freight.Assignment) bool { return a.Start > last.Deadline+1440 }) {
			saved = cost.Lateness
		}
		if penalty <= saved+cost.Charters || cost.Unserved != p.KPIs.Unserved*penalty {
			return fmt.Errorf("an unserved order costs %v, in a plan that costs %+v", penalty, cost)
		}
		return nil
	})
}

// unlimited returns a copy of a day on which a truck that can ever do an order always can, at no price.
func unlimited(d *day) *day {
	free := *d
	free.Rules.Hours, free.Roads, free.Disruptions = "", nil, nil
	free.Trucks, free.Orders = slices.Clone(d.Trucks), slices.Clone(d.Orders)
	for i := range free.Trucks {
		t := &free.Trucks[i]
		t.End, t.Price, t.PricePerKm = nil, 0, 0
	}
	for i := range free.Orders {
		free.Orders[i].Cutoff = nil
	}
	return &free
}

func withCharter(d *day, price, perKm float64) *day {
	hired := *d
	hired.Trucks = append(slices.Clone(d.Trucks), freight.Truck{
		ID: "hired", Type: freight.Charter, Home: d.Trucks[0].Home, Skills: []string{"reefer", "adr"}, Price: price, PricePerKm: perKm,
	})
	// Listed first, it is called first.
	slices.Reverse(hired.Trucks)
	return &hired
}

func TestAbsurdCharterDoesOnlyWhatNobodyElseCan(t *testing.T) {
	forDays(t, 3, func(c trial) error {
		own := unlimited(c.day)
		beyond, p := c.run(own).Unserved, c.run(withCharter(own, freight.MaxPrice, freight.MaxPrice))
		for _, a := range p.Assignments {
			// Once it is out, an order that it need not drive for costs nothing more.
			drives := slices.ContainsFunc(p.Timelines[0].Segments, func(s freight.Segment) bool { return s.Order == a.Order && s.Km > 0 })
			if a.Truck == "hired" && drives && !slices.ContainsFunc(beyond, func(u freight.Unserved) bool { return u.Order == a.Order }) {
				return fmt.Errorf("the charter does %s, which the fleet could", a.Order)
			}
		}
		return nil
	})
}

func TestCheapCharterLowersTheCostOfOverloadedDays(t *testing.T) {
	var without, with float64
	forDays(t, 3, func(c trial) error {
		if len(c.day.Orders) < 5*len(c.day.Trucks) {
			return nil
		}
		// Unserved orders would swamp the sums.
		own := unlimited(c.day)
		if alone := c.run(own).KPIs; alone.Unserved == 0 {
			without, with = without+alone.Cost.Total, with+c.run(withCharter(own, 50, 0.1)).KPIs.Cost.Total
		}
		return nil
	})
	t.Logf("the days cost %.0f without a charter and %.0f with", without, with)
	if without > 0 && with >= without {
		t.Fail()
	}
}

// Driver hours are left out: a truck that sets off into slow traffic can rightly
// be overtaken during a break that a later start would have spared it.
func TestLeavingLaterNeverArrivesSooner(t *testing.T) {
	forDays(t, 5, func(c trial) error {
		setup := must(freight.Compile(unlimited(c.day)))
		var last freight.Trip
		for now := 0.0; now < 2*1440; now += 7.5 {
			trip := setup.Rules.Price(&setup.Trucks[0], &setup.Jobs[0], now)
			if trip.Depart+trip.Empty.Minutes < last.Depart+last.Empty.Minutes-1e-6 || trip.Finish < last.Finish-1e-6 {
				return fmt.Errorf("%+v overtakes %+v", trip, last)
			}
			last = trip
		}
		return nil
	})
}
