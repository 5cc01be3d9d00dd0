package audit_test

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dray-fleet/dray/dispatcher"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/awkward"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

var districtMarkets = []string{
	"auction", "trade rounds=0.3", "auction", "trade rounds=0.1 even=2", "auction view=1 carriers=2 loss=0.2",
	"trade rounds=0.2 view=2 carriers=2 delay=3 loss=0.2", "auction delay=3",
}

// forDistricts is [forDays] for fleets with districts, each under one policy.
func forDistricts(t *testing.T, every uint64, promise func(trial) error) {
	first, end := uint64(0), *dayCount
	if *onlySeed >= 0 {
		first, end = uint64(*onlySeed), uint64(*onlySeed)+1
	}
	for seed := first; seed < end; seed += every {
		forDistrictDay(t, seed, promise)
	}
}

func forDistrictDay(t *testing.T, seed uint64, promise func(trial) error) {
	names := policy.Names()
	name, spec := names[rand.New(rand.NewPCG(seed, 4)).IntN(len(names))], districtMarkets[int(seed)%len(districtMarkets)]
	c := trial{t, awkward.Districts(seed), optionsFor(t, name, seed)}
	if err := errors.Join(c.options.SetMarket(spec, market.Names()...), c.keeps(promise)); err != nil {
		t.Errorf("seed %d, policy %s, market %s: %.2000v", seed, name, spec, err)
	}
}

func TestDistrictsBreakNoRule(t *testing.T) {
	audited := func(c trial) error { return c.check(c.day, c.run(c.day)) }
	forDistricts(t, 1, audited)
	// On this day a truck could do an order only after its other work, when the traffic was lighter.
	forDistrictDay(t, 1299, audited)
}

func TestDistrictsRepeat(t *testing.T) {
	forDistricts(t, 5, trial.cloneEndsAlike)
	forDistricts(t, 5, trial.watchingChangesNothing)
	forDistricts(t, 20, trial.enginesAgree)
}

func TestDistrictsOutlastAbsencesAndRestores(t *testing.T) {
	forDistricts(t, 3, func(c trial) error {
		plan := must(c.runWithAbsence(c.Context(), false))
		if err := c.same("a board restored at every step", must(c.runWithAbsence(c.Context(), true)), plan); err != nil {
			return err
		}
		// An audit would count a suspended truck as free, so it holds only the trips to the rules.
		c.options.Dials.Delay = 1
		return c.check(c.day, plan)
	})
}

// runWithAbsence plays a day on which a run of trucks is suspended for a while.
func (c trial) runWithAbsence(ctx context.Context, restoring bool) (*plan, error) {
	setup, rng := must(freight.Compile(c.day)), rand.New(rand.NewPCG(c.options.Seed, 5))
	board, trucks, err := sim.NewFleet(setup, c.options)
	if err != nil {
		return nil, err
	}
	var absent []int32
	for truck := rng.IntN(16); truck < len(trucks) && len(absent) < 24; truck++ {
		absent = append(absent, int32(truck))
	}
	world, turns := sim.NewWorld(setup, c.options), []float64{300 + 400*rng.Float64(), 700 + 400*rng.Float64(), math.Inf(1)}
	for range 100_000 {
		news, out := &market.News{}, &market.Outbox{}
		if more, err := world.Next(ctx, min(board.Wake(), turns[0]), news); !more {
			return world.Plan(), err
		}
		if restoring && board.Wake() > board.Ledger().Now { // talks in progress would begin again
			board = dispatcher.Restore(setup.Rules, board.Ledger(), dispatcher.Options{Market: c.options.Market, Dials: c.options.Dials, Seed: c.options.Seed})
		}
		board.Hear(news, out)
		for turning := news.Now >= turns[0]; out != nil; {
			sent := out
			out = &market.Outbox{}
			for i := range sent.Reports {
				trucks[sent.Reports[i].Truck].Hear(&sent.Reports[i])
			}
			for i := range sent.Dispatches {
				trucks[sent.Dispatches[i].Truck].SetOff(&sent.Dispatches[i])
				world.Execute(&sent.Dispatches[i])
			}
			for i, award := range sent.Awards {
				if away := len(turns) == 2 && award.Truck >= absent[0] && award.Truck <= absent[len(absent)-1]; !away {
					var ack market.Ack
					trucks[award.Truck].Accept(&sent.Awards[i], &ack)
					board.Ack(&ack, out)
				}
			}
			for i := range sent.Calls {
				var bid market.Bid
				if err := trucks[sent.Calls[i].Truck].Bid(&sent.Calls[i], &bid); err != nil {
					return nil, err
				}
				board.Bid(&bid, out)
			}
			for i := range sent.Tenders {
				var quote market.Quote
				trucks[sent.Tenders[i].Truck].Quote(&sent.Tenders[i], &quote)
				board.Quote(&quote)
			}
			switch {
			case len(out.Reports)+len(out.Dispatches)+len(out.Awards) > 0:
			case !turning:
				out = nil
			case len(turns) == 3:
				board.Suspend(absent, out)
				turning, turns = false, turns[1:]
			default:
				board.Resume(absent, out)
				turning, turns = false, turns[1:]
			}
		}
	}
	return nil, errors.New("the day does not end")
}
