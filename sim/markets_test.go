package sim_test

import (
	"context"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/schedule"
	"github.com/dray-fleet/dray/sim"
)

func under(t failer, spec string) sim.Options {
	options := sim.With(policy.Default())
	if err := options.SetMarket(spec, market.Names()...); err != nil {
		t.Fatal(err)
	}
	return options
}

func generate(t failer, scenario sim.Scenario, seed uint64) *freight.Day {
	return must[*freight.Day](t)(scenario.Generate(seed))
}

// A bookkeeper follows each truck's position and schedule through the messages.
type bookkeeper struct {
	setup     *freight.Setup
	trucks    []freight.State
	schedules [][]*freight.Job
}

func newBookkeeper(setup *freight.Setup) *bookkeeper {
	return &bookkeeper{setup, slices.Clone(setup.Trucks), make([][]*freight.Job, len(setup.Trucks))}
}

func (b *bookkeeper) observe(_ float64, message any) {
	switch m := message.(type) {
	case *market.Award:
		b.schedules[m.Truck] = slices.Clone(m.Schedule)
	case *market.Dispatch:
		b.schedules[m.Truck] = b.schedules[m.Truck][1:]
		b.setup.Rules.Do(&b.trucks[m.Truck], m.Job, m.Depart, nil)
	}
}

// outcome drives a truck through some jobs and home.
func (b *bookkeeper) outcome(truck int32, jobs []*freight.Job, now float64) (lateness, emptyKm float64) {
	state := b.trucks[truck]
	for _, job := range jobs {
		trip := b.setup.Rules.Do(&state, job, now, nil)
		lateness, emptyKm = lateness+trip.Lateness, emptyKm+trip.Empty.Km
	}
	home, _ := b.setup.Rules.GoHome(&state, nil)
	return lateness, emptyKm + home
}

func TestEachTradeGainsWhatItsQuotesPromised(t *testing.T) {
	trades := 0
	rapid.Check(t, func(t *rapid.T) {
		setup := must[*freight.Setup](t)(freight.Compile(drawDay(t)))
		books, options := newBookkeeper(setup), under(t, "trade rounds=0.2 foresight=none")
		options.Observer = func(now float64, message any) {
			if trade, ok := message.(*market.Trade); ok {
				gain, km := 0.0, 0.0
				for _, change := range trade.Changes {
					var jobs []*freight.Job
					for _, order := range change.Orders {
						jobs = append(jobs, &setup.Jobs[order])
					}
					lateBefore, kmBefore := books.outcome(change.Truck, books.schedules[change.Truck], now)
					lateAfter, kmAfter := books.outcome(change.Truck, jobs, now)
					gain, km = gain+lateBefore-lateAfter, km+kmBefore-kmAfter
				}
				if trades++; math.Abs(gain-trade.Gain) > 1e-6 || math.Abs(km-trade.GainKm) > 1e-2 || gain+km/200 <= 0 {
					t.Fatalf("a trade promises %v minutes and %v km, and gains %v and %v", trade.Gain, trade.GainKm, gain, km)
				}
			}
			books.observe(now, message)
		}
		must[*freight.Plan](t)(sim.Run(context.Background(), setup, options))
	})
	if trades < 100 {
		t.Errorf("there were only %d trades", trades)
	}
}

func TestTheDaysLatenessFallsByTheGainOfItsTrade(t *testing.T) {
	day, promised := generate(t, sim.Scenario{Number: 3}, 5), 0.0
	options := under(t, "trade rounds=1")
	options.Observer = func(_ float64, message any) {
		if trade, ok := message.(*market.Trade); ok {
			promised += trade.Gain
		}
	}
	gain := play(t, day, under(t, "trade rounds=0")).KPIs.Lateness - play(t, day, options).KPIs.Lateness
	if gain <= 0 || math.Abs(gain-promised) > 1e-6 {
		t.Errorf("trading promised %v minutes, and gained %v", promised, gain)
	}
}

// over sums a figure over a few days of scenario 3 with two hours' notice.
func over(t *testing.T, options sim.Options, figure func(*freight.Plan) float64) (sum float64) {
	for seed := range uint64(6) {
		sum += figure(play(t, generate(t, sim.Scenario{Number: 3, Notice: new(120.0)}, 500+seed), options))
	}
	return sum
}

func TestEachMarketAndTheForesightCutLateness(t *testing.T) {
	lateness := func(p *freight.Plan) float64 { return p.KPIs.Lateness }
	worse := over(t, sim.With(policy.EarliestDeadline()), lateness)
	for _, spec := range []string{"auction", "trade rounds=4 foresight=none", "trade rounds=4"} {
		got := over(t, under(t, spec), lateness)
		if got >= worse {
			t.Errorf("%s is %.0f minutes late, and the one before it %.0f", spec, got, worse)
		}
		if spec != "auction" {
			worse = got
		}
	}
}

func TestEvenWorkloadsAndThePriceOfAChange(t *testing.T) {
	unevenness := func(p *freight.Plan) (squares float64) {
		hauled := map[string]float64{}
		for _, a := range p.Assignments {
			hauled[a.Truck] += a.Finish - a.Start
		}
		for _, minutes := range hauled {
			squares += minutes * minutes
		}
		return squares
	}
	if plain, even := over(t, under(t, "trade rounds=2"), unevenness), over(t, under(t, "trade rounds=2 even=20"), unevenness); even >= plain {
		t.Errorf("the squares of the workloads sum to %.0f, and to %.0f when evened", plain, even)
	}
	changes := func(spec string) (n int) {
		type holding struct {
			truck int32
			since float64
		}
		held, options := map[int32]holding{}, under(t, spec)
		options.Observer = func(now float64, message any) {
			switch m := message.(type) {
			case *freight.Job:
				held[m.Order] = holding{since: now}
			case *market.Award:
				for _, job := range m.Schedule {
					if h := held[job.Order]; h.truck != m.Truck && h.since < now {
						n++
					}
					held[job.Order] = holding{m.Truck, held[job.Order].since}
				}
			}
		}
		over(t, options, func(*freight.Plan) float64 { return 0 })
		return n
	}
	free, usual, dear := changes("trade rounds=2 change-price=0"), changes("trade rounds=2"), changes("trade rounds=2 change-price=1e6")
	if dear != 0 || usual >= free {
		t.Errorf("orders change trucks %d times for free, %d by default and %d at a forbidding price", free, usual, dear)
	}
}

func TestATruckWaitsRatherThanCommit(t *testing.T) {
	depot := freight.Place{Lat: 51, Lon: 5, Zone: freight.Region, Service: freight.Decoupling}
	day := &freight.Day{
		Trucks: []freight.Truck{{ID: "T", Type: freight.Region, Home: depot}},
		Orders: []freight.Order{
			{ID: "evening", Origin: depot, Destination: depot, Earliest: 1000, Deadline: 1030, Handling: 30},
			{ID: "sudden", Origin: depot, Destination: depot, Release: 400, Deadline: 430, Handling: 30},
		},
	}
	for name, late := range map[string]float64{market.FirstFree: 600, market.Auction: 0, market.Trading: 0} {
		if got := play(t, day, under(t, name)).KPIs.Lateness; got != late {
			t.Errorf("under %s the day is %v minutes late; want %v", name, got, late)
		}
	}
}

// T0's nearest truck is T2, which is also of its carrier if there are two. T1 stands far off.
func TestHiddenStateChangesNoBid(t *testing.T) {
	firstBid := func(spec string, hiddenStart float64) (offers []market.Offer) {
		day := generate(t, sim.Scenario{Number: 2}, 3)
		day.Trucks = day.Trucks[2:]
		for i := range day.Trucks {
			day.Trucks[i].Home, day.Trucks[i].Start = day.Terminals[i%2], 361
		}
		day.Trucks[0].Start, day.Trucks[1].Start = 360, hiddenStart
		options := under(t, spec)
		options.Observer = func(_ float64, message any) {
			if bid, ok := message.(*market.Bid); ok && bid.Truck == 0 && offers == nil {
				offers = slices.Clone(bid.Offers)
			}
		}
		play(t, day, options)
		return offers
	}
	for _, name := range []string{"auction", "trade rounds=0"} {
		for dial, hidden := range map[string]bool{"view=0": true, "view=1": true, "carriers=2": true, "view=2": false, "": false} {
			spec := name + " " + dial
			if same := reflect.DeepEqual(firstBid(spec, 365), firstBid(spec, 700)); same != hidden {
				t.Errorf("under %s, that T0 bids the same whenever T1 starts is %v", spec, same)
			}
		}
	}
}

func TestDialsBoundWhatCallsAndTendersShow(t *testing.T) {
	setup := must[*freight.Setup](t)(freight.Compile(generate(t, sim.Scenario{Number: 3, Notice: new(200.0)}, 2)))
	for _, spec := range []string{"first-free view=3", "auction view=0", "trade rounds=1 view=0", "trade rounds=1 carriers=2"} {
		books, options, calls := newBookkeeper(setup), under(t, spec), 0
		options.Foresight = &schedule.Foresight{}
		view, carriers := len(setup.Trucks), int32(max(options.Dials.Carriers, 1))
		if options.Dials.View != nil {
			view = *options.Dials.View
		}
		options.Observer = func(now float64, message any) {
			switch m := message.(type) {
			case *market.Call:
				calls++
				if len(m.Rivals) > view || slices.ContainsFunc(m.Rivals, func(r policy.Rival) bool { return r.Truck%carriers != m.Truck%carriers }) {
					t.Errorf("under %s truck %d is shown %v", spec, m.Truck, m.Rivals)
				}
			case *market.Trade:
				for _, change := range m.Changes {
					if view == 0 && slices.ContainsFunc(change.Orders, func(o int32) bool { return !slices.Contains(books.schedules[change.Truck], &setup.Jobs[o]) }) {
						t.Errorf("under %s truck %d gets an order of a truck that it cannot see", spec, change.Truck)
					}
				}
			}
			books.observe(now, message)
		}
		if must[*freight.Plan](t)(sim.Run(t.Context(), setup, options)); calls == 0 {
			t.Errorf("under %s nobody is called", spec)
		}
	}
}

func TestAnAwardTakesItsDelayToArrive(t *testing.T) {
	day := generate(t, sim.Scenario{Number: 2, Notice: new(40.0)}, 1)
	ids := day.IDs()
	for _, name := range market.Names() {
		for _, a := range play(t, day, under(t, name+" delay=7 loss=0.3")).Assignments {
			if release := day.Orders[ids.Orders[a.Order]].Release; a.Depart < release+7-1e-9 {
				t.Errorf("under %s, %+v sets off for an order released at %v", name, a, release)
			}
		}
	}
}

func TestInADeepBacklogBidsBeatTheNearestOrder(t *testing.T) {
	day := generate(t, sim.Scenario{Number: 4, Scale: 3, NoEarliest: true}, 9)
	day.Trucks = day.Trucks[len(day.Trucks)-30:]
	closest := play(t, day, sim.With(policy.Closest())).KPIs.Lateness
	for _, spec := range []string{"first-free", "auction"} {
		if late := play(t, day, under(t, spec)).KPIs.Lateness; late > 0.9*closest {
			t.Errorf("%s is %.0f minutes late, and closest %.0f", spec, late, closest)
		}
	}
}
