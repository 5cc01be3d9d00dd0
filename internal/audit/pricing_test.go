package audit_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/awkward"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
)

// Planning anew without an order saves at most all other costs.
func droppingNeverPays(c trial) error {
	cost, penalty := c.run(c.day).KPIs.Cost, must(freight.Compile(c.day)).UnservedCost()
	if penalty <= cost.Lateness+cost.Charters {
		return fmt.Errorf("an unserved order costs %v, in a plan that costs %+v", penalty, cost)
	}
	return nil
}

func TestDroppingAnOrderNeverPays(t *testing.T) { forDays(t, 2, droppingNeverPays) }

func TestShortcutsInPricingAgreeWithAWalkOfEveryStep(t *testing.T) {
	rebuffed := 0
	for seed := range *dayCount {
		setup := must(freight.Compile(awkward.Day(seed)))
		for _, truck := range setup.Trucks {
			for i := 0; i < len(setup.Jobs) && !setup.Rules.Basic; i++ {
				rules, job, after := setup.Rules, &setup.Jobs[i], truck
				trip := rules.Do(&after, job, job.Release, new(freight.AsExpected()))
				_, overruns := rules.GoHome(new(after), new(freight.AsExpected()))
				if quick := rules.Price(&truck, job, job.Release); quick != trip || overruns&^trip.Refusal != 0 {
					t.Fatalf("seed %d: priced as %+v, but walked as %+v, and then %v", seed, quick, trip, overruns)
				}
				for least := freight.PastCutoff; least <= freight.PinnedElsewhere; least *= 2 {
					if !rules.Rebuffs(&truck, job, job.Release, least) {
						continue
					}
					if rebuffed++; trip.Refusal < least {
						t.Fatalf("seed %d: rebuffed at %d, but the refusal is %d", seed, least, trip.Refusal)
					}
				}
				if trip.Refusal == freight.Allowed {
					truck = after
				}
			}
		}
	}
	if rebuffed == 0 {
		t.Error("no truck was ever rebuffed")
	}
}

// Opening hours stretch the plans for these days over several more.
func TestDroppingAnOrderDoesNotPayInALongPlan(t *testing.T) {
	for _, seed := range []uint64{5486, 7546, 8764, 9270} {
		for _, name := range policy.Names() {
			c := trial{T: t, day: awkward.Day(seed), options: optionsFor(t, name, seed)}
			if err := c.keeps(droppingNeverPays); err != nil {
				t.Errorf("seed %d, policy %s: %v", seed, name, err)
			}
		}
	}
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
		c.options.Dials = market.Dials{Rounds: c.options.Dials.Rounds} // it must see the fleet to leave it anything
		own := unlimited(c.day)
		beyond, p := c.run(own).Unserved, c.run(withCharter(own, freight.MaxPrice, freight.MaxPrice))
		if c.options.Market == market.Trading && len(beyond) > 0 {
			return nil // it has to go out, and trades then rightly give it orders that lie on its way
		}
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
