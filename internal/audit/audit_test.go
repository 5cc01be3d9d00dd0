package audit_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"runtime/debug"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/audit"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

var (
	dayCount = flag.Uint64("days", 200, "how many random days to audit")
	onlySeed = flag.Int64("seed", -1, "audit only the day with this seed, and print it with its plans")
)

// A trial is a random day under one policy.
type trial struct {
	*testing.T
	day     *freight.Day
	options sim.Options
}

// forDays holds one random day in every so many to a promise, under each built-in policy.
func forDays(t *testing.T, every uint64, promise func(trial) error) {
	first, end, failures := uint64(0), *dayCount, 0
	if *onlySeed >= 0 {
		first, end = uint64(*onlySeed), uint64(*onlySeed)+1
	}
	for seed := first; seed < end && failures < 20; seed += every {
		day := randomDay(t, seed)
		for _, name := range policy.Names() {
			c := trial{t, day, optionsFor(t, name, seed)}
			if err := c.keeps(promise); err != nil {
				t.Errorf("seed %d, policy %s: %v", seed, name, err)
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

// check audits a plan, which must also go into JSON: that has no NaN or infinity.
func check(d *freight.Day, p *freight.Plan) error {
	if _, err := json.Marshal(p); err != nil {
		return err
	}
	return audit.Check(d, p)
}

func TestRandomDaysBreakNoRule(t *testing.T) {
	forDays(t, 1, func(c trial) error { return check(c.day, c.run(c.day)) })
}
