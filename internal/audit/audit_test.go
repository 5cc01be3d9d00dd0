package audit_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"runtime/debug"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/audit"
	"github.com/dray-fleet/dray/internal/awkward"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/solve"
)

var (
	dayCount = flag.Uint64("days", 200, "how many random days to audit")
	onlySeed = flag.Int64("seed", -1, "audit only the day with this seed, and print it with its plans")
)

var markets = []string{
	"first-free", "auction", "trade rounds=0.3", "first-free", "auction", "trade rounds=0.1 even=2",
	"first-free view=1 delay=3 loss=0.2", "auction carriers=2 delay=3 loss=0.2", "trade rounds=0.2 view=2 carriers=2 delay=3 loss=0.2",
}

// A trial is a random day under one policy.
type trial struct {
	*testing.T
	day     *freight.Day
	options sim.Options
}

// forDays holds one random day in every so many to a promise, under each built-in
// policy. The policies take turns at the markets and their dials.
func forDays(t *testing.T, every uint64, promise func(trial) error) {
	first, end, failures := uint64(0), *dayCount, 0
	if *onlySeed >= 0 {
		first, end = uint64(*onlySeed), uint64(*onlySeed)+1
	}
	for seed := first; seed < end && failures < 20; seed += every {
		day := awkward.Day(seed)
		for i, name := range policy.Names() {
			c := trial{t, day, optionsFor(t, name, seed)}
			spec := markets[(int(seed/every)+i)%len(markets)]
			if err := c.options.SetMarket(spec, market.Names()...); err != nil {
				t.Fatal(err)
			}
			if err := c.keeps(promise); err != nil {
				t.Errorf("seed %d, policy %s, market %s: %v", seed, name, spec, err)
				if failures++; *onlySeed >= 0 {
					t.Logf("day: %s\nroads: %v\nplan: %s", asJSON(t, day), day.Roads, asJSON(t, c.run(day)))
				}
				break
			}
		}
	}
}

func (c trial) keeps(promise func(trial) error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	return promise(c)
}

func optionsFor(t *testing.T, name string, seed uint64) sim.Options {
	p, err := policy.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	options := sim.With(p)
	options.Seed, options.Timelines = seed, true
	return options
}

// must panics on an error, which [trial.keeps] reports with the seed.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (c trial) run(day *freight.Day) *freight.Plan {
	return must(sim.Run(c.Context(), must(freight.Compile(day)), c.options))
}

func asJSON(t *testing.T, value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		t.Log(err)
		return fmt.Sprintf("%+v", value)
	}
	return string(text)
}

// plain reports whether each truck takes an order as soon as it is free.
func (c trial) plain() bool {
	return c.options.Market == market.FirstFree && c.options.Dials == (market.Dials{})
}

// check audits a plan, which must also go into JSON: that has no NaN or infinity.
func (c trial) check(d *freight.Day, p *freight.Plan) error {
	if _, err := json.Marshal(p); err != nil {
		return err
	}
	if c.plain() {
		return audit.Check(d, p)
	}
	err := audit.CheckPlanned(d, p)
	if breach, ok := errors.AsType[*audit.Breach](err); ok && (breach.Rule == audit.Neglect || breach.Rule == audit.Reasons) && c.options.Dials.Delay > 0 {
		return nil // the checker does not know how late a truck hears of an order
	}
	return err
}

func TestRandomDaysBreakNoRule(t *testing.T) {
	forDays(t, 1, func(c trial) error { return c.check(c.day, c.run(c.day)) })
}

func TestCentralPlansBreakNoRule(t *testing.T) {
	// On this day an order once waited for a truck that was held up overnight, beside a free one.
	seeds := []uint64{9921}
	for seed := range *dayCount {
		seeds = append(seeds, seed)
	}
	if *onlySeed >= 0 {
		seeds = []uint64{uint64(*onlySeed)}
	}
	for _, seed := range seeds {
		c := trial{t, awkward.Day(seed), sim.Options{Timelines: true, Dials: market.Dials{Rounds: new(0.2)}}}
		c.options.Market = []string{solve.Central, solve.Hindsight}[seed%2]
		if err := c.check(c.day, must(solve.Run(t.Context(), must(freight.Compile(c.day)), c.options, 1))); err != nil {
			t.Errorf("seed %d, %s: %v", seed, c.options.Market, err)
		}
	}
}
