package exchange_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/schedule"
	"github.com/dray-fleet/dray/sim"
)

// talk runs talks to their end. It answers a tender only if heard says so.
func talk(setup *freight.Setup, agenda *exchange.Agenda, heard func() bool) *exchange.Talks {
	var (
		talks  exchange.Talks
		pricer schedule.Pricer
		quote  market.Quote
	)
	for talks.Begin(agenda); talks.Progress(nil) < 1; talks.Settle() {
		var out market.Outbox
		talks.Tender(talks.Progress(nil), market.Stamp{}, &out)
		for _, tender := range out.Tenders {
			if tender.Answer(&pricer, setup.Rules, &schedule.Holder{State: setup.Trucks[tender.Truck]}, &quote); heard() {
				talks.Hear(&quote)
			}
		}
	}
	return &talks
}

// allOpen returns the agenda on which every truck begins with nothing.
func allOpen(setup *freight.Setup, rounds int) *exchange.Agenda {
	agenda := &exchange.Agenda{Rounds: rounds}
	for _, truck := range setup.Trucks {
		agenda.Members = append(agenda.Members, exchange.Member{Truck: truck.Number, At: truck.At, Free: truck.Free})
	}
	for i := range setup.Jobs {
		agenda.Open = append(agenda.Open, &setup.Jobs[i])
	}
	return agenda
}

func Example() {
	setup, err := sim.Draw(sim.Scenario{Number: 1}, 0)
	if err != nil {
		panic(err)
	}
	talks := talk(setup, allOpen(setup, 200), func() bool { return true })
	fmt.Println(len(talks.Best(0))+len(talks.Best(1)), "orders are held, and", len(talks.Unheld()), "open")
	// Output: 13 orders are held, and 0 open
}

func TestVeryLongSchedulesGetFewerRounds(t *testing.T) {
	work := func(orders int) int { return exchange.Rounds(24, float64(orders), 1, orders) * orders * orders }
	if some, double := work(1000), work(2000); some == 0 || double > 2*some*101/100 {
		t.Errorf("pricing one truck's 1,000 orders takes up to %d steps, and 2,000 take %d", some, double)
	}
}

func TestTalksKeepEveryOrderOnceThoughQuotesGoMissing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		scenario := rapid.SampledFrom([]sim.Scenario{{Number: 2}, {Number: 1, Scale: 25}}).Draw(t, "scenario") // the second needs two groups
		setup, err := sim.Draw(scenario, rapid.Uint64().Draw(t, "seed"))
		if err != nil {
			t.Fatal(err)
		}
		agenda, missEvery, quotes := allOpen(setup, 30), rapid.IntRange(2, 50).Draw(t, "miss every"), 0
		if rapid.Bool().Draw(t, "blinkered") {
			agenda.Sees = func(truck, holder int32, orders int) bool { return (int(truck+holder)+orders)%3 != 0 }
		}
		talks := talk(setup, agenda, func() bool { quotes++; return quotes%missEvery != 0 })
		all := slices.Clone(talks.Unheld())
		for i, truck := range setup.Trucks {
			for _, job := range talks.Best(i) {
				if all = append(all, job); setup.Rules.Refuses(truck.Type, job) != freight.Allowed {
					t.Fatalf("truck %d holds order %d, which it may not do", i, job.Order)
				}
			}
		}
		if slices.SortFunc(all, func(a, b *freight.Job) int { return int(a.Order - b.Order) }); !slices.Equal(all, agenda.Open) {
			t.Fatalf("%d orders have become %d, or others", len(agenda.Open), len(all))
		}
	})
}

// leastLateness tries every way of giving out the jobs that are not yet done, the trucks one after another.
func leastLateness(setup *freight.Setup, trucks []freight.State, done uint) float64 {
	if done == 1<<len(setup.Jobs)-1 {
		return 0
	}
	if len(trucks) == 0 {
		return math.Inf(1)
	}
	least := leastLateness(setup, trucks[1:], done)
	for i := range setup.Jobs {
		if job := &setup.Jobs[i]; done&(1<<i) == 0 && setup.Rules.Refuses(trucks[0].Type, job) == freight.Allowed {
			after := slices.Clone(trucks)
			late := setup.Rules.Do(&after[0], job, 0, nil).Lateness
			least = min(least, late+leastLateness(setup, after, done|1<<i))
		}
	}
	return least
}

func TestTalksFindTheBestPlanOfASmallDay(t *testing.T) {
	for seed := range uint64(12) {
		day, err := sim.Scenario{Number: 1}.Generate(seed)
		if err != nil {
			t.Fatal(err)
		}
		day.Orders = day.Orders[6:]
		for i := range day.Orders {
			day.Orders[i].Earliest, day.Orders[i].Deadline = 0, 200+day.Orders[i].Deadline/2
		}
		setup, err := freight.Compile(day)
		if err != nil {
			t.Fatal(err)
		}
		talks, got := talk(setup, allOpen(setup, 3000), func() bool { return true }), 0.0
		for i, truck := range setup.Trucks {
			for _, job := range talks.Best(i) {
				got += setup.Rules.Do(&truck, job, 0, nil).Lateness
			}
		}
		// Empty kilometres may tip the choice between plans that are all but equal.
		if want := leastLateness(setup, setup.Trucks, 0); len(talks.Unheld()) > 0 || got > want+1 {
			t.Errorf("seed %d: the talks are %.1f minutes late, and the best plan %.1f", seed, got, want)
		}
	}
}
