package env_test

import (
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/env"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

var auction = sim.Options{Market: market.Auction}

// auctions plays a day, and returns it with the sum of its rewards and the number of its illegal steps.
func auctions(t *testing.T, days sim.Source, options sim.Options, bid func(*policy.View) *policy.Answer) (e *env.Episode, total float64, illegal int) {
	t.Helper()
	setup, err := sim.Draw(days, 1)
	if err == nil {
		e, err = env.Begin(t.Context(), setup, policy.Default().Scope(), options)
	}
	for steps := 0; err == nil && e.View() != nil; steps++ {
		if steps > 10_000 {
			t.Fatal("the day does not end")
		}
		var bids []*policy.Answer
		for _, view := range e.Views() {
			bids = append(bids, bid(view))
		}
		var outcome env.Outcome
		outcome, err = e.Bid(t.Context(), bids)
		if total += outcome.Reward; outcome.Illegal {
			illegal++
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return e, total, illegal
}

func TestAPolicysValuesGiveItsOwnPlan(t *testing.T) {
	days := sim.Scenario{Number: 2, Notice: new(120.0)}
	options := sim.With(policy.Default())
	if err := options.SetMarket("auction view=2 loss=0.1 delay=3", env.Markets()...); err != nil {
		t.Fatal(err)
	}
	e, total, _ := auctions(t, days, options, func(view *policy.View) *policy.Answer {
		values := make([]float64, len(view.Jobs)+len(view.Others))
		if err := policy.Default().Value(view, values[:len(view.Jobs)]); err != nil {
			t.Fatal(err)
		}
		bid := &policy.Answer{}
		for i := range values {
			bid.Values = append(bid.Values, &values[i])
		}
		return bid
	})
	setup, err := sim.Draw(days, 1)
	if err != nil {
		t.Fatal(err)
	}
	want, err := sim.Run(t.Context(), setup, options)
	if err != nil || !reflect.DeepEqual(e.Plan(), want) || math.Abs(total+want.KPIs.Lateness) > 1e-6 {
		t.Errorf("rewards of %v end with %+v, want %+v; error %v", total, e.Plan().KPIs, want.KPIs, err)
	}
}

func TestTrucksThatAlwaysPassStillDoEveryOrder(t *testing.T) {
	for _, days := range []sim.Scenario{{Number: 2}, {Number: 2, Notice: new(60.0)}} {
		e, total, illegal := auctions(t, days, auction, func(*policy.View) *policy.Answer { return nil })
		if k := e.Plan().KPIs; k.Unserved != 0 || total == 0 || illegal == 0 || math.Abs(total+k.Lateness) > 1e-6 {
			t.Errorf("rewards of %v and %d illegal steps end with %+v", total, illegal, k)
		}
	}
}

func TestATruckThatPassesIsCalledAgainSoon(t *testing.T) {
	var times []float64
	auctions(t, scenario1, auction, func(view *policy.View) *policy.Answer {
		if view.Truck == 0 {
			times = append(times, view.Now)
		}
		return nil
	})
	if gaps := []float64{times[1] - times[0], times[2] - times[1]}; !slices.Equal(gaps, []float64{5, 5}) {
		t.Errorf("the calls came at %v", times[:3])
	}
}

func TestBadBidsGetAnErrorAndChangeNothing(t *testing.T) {
	const good = `{"bids":[{"action":1},null]}`
	undisturbed := converseUnder(t, auction, scenario1, `{"reset":{}}`, good)
	if !strings.Contains(undisturbed[1], `"calls":[{"truck":`) {
		t.Fatalf("got %.200s", undisturbed[1])
	}
	for request, want := range map[string]string{
		`{"action":0}`:                          "an auction takes bids",
		`{"bids":[]}`:                           "0 bids for 2 calls",
		`{"bids":[{"action":0},{"action":99}]}`: "bid 1: action 99 is illegal",
		`{"bids":[null,{"values":[1]}]}`:        "1 numbers for",
		`{"bids":[null,{}]}`:                    "exactly one of",
		`{"bids":[null,null],"action":0}`:       "exactly one of",
	} {
		lines := converseUnder(t, auction, scenario1, `{"reset":{}}`, request, good)
		if !strings.Contains(parse(t, lines[1]).Error, want) || lines[2] != undisturbed[1] {
			t.Errorf("%s got %.200q; want an error with %q", request, lines[1], want)
		}
	}
}
