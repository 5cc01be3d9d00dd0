package actors_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"github.com/dray-fleet/dray/actors"
	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func ExampleRun() {
	day, err := sim.Draw(sim.Scenario{Number: 4}, 0)
	if err != nil {
		panic(err)
	}
	plan, err := actors.Run(context.Background(), day, sim.With(policy.Default()), nil)
	if err != nil {
		panic(err)
	}
	fmt.Println(len(plan.Assignments), "orders done")
	// Output: 255 orders done
}

func draw(t *testing.T, days sim.Days, seed uint64) *freight.Setup {
	t.Helper()
	source, err := days.Open()
	if err != nil {
		t.Fatal(err)
	}
	setup, err := sim.Draw(source, seed)
	if err != nil {
		t.Fatal(err)
	}
	return setup
}

func TestActorsGiveTheDirectEnginesPlanByteForByte(t *testing.T) {
	text := func(plan *freight.Plan, err error) string {
		var b bytes.Buffer
		if err != nil || dayfile.WritePlan(&b, plan) != nil {
			t.Fatal("no plan:", err)
		}
		return b.String()
	}
	mishaps := sim.Mishaps{Noise: 0.2, Breakdowns: 0.2, Cancellations: 0.1, Changes: 0.1, Delays: 0.5}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for i, name := range policy.Names() {
		mix, err := policy.ParseMix([]string{name, "terminal=random"})
		if err != nil {
			t.Fatal(err)
		}
		for k, days := range []sim.Days{{Scenario: sim.Scenario{Number: 4}}, {Scenario: sim.Scenario{Number: 3, Notice: new(90.0)}}, {Varied: true, Disrupt: mishaps}} {
			setup, options := draw(t, days, uint64(i)), sim.Options{Policies: mix, Seed: 5, Traffic: true}
			options.Market, options.Dials.Rounds = market.Names()[(i+k)%3], new(0.5)
			want := text(sim.Run(t.Context(), setup, options))
			for _, procs := range []int{1, 8} {
				runtime.GOMAXPROCS(procs)
				if text(actors.Run(t.Context(), setup, options, nil)) != want {
					t.Errorf("%s under %s on %+v with GOMAXPROCS %d: the plans differ", name, options.Market, days, procs)
				}
			}
		}
	}
}

func TestAFailureEndsTheRunWithItsCause(t *testing.T) {
	setup := draw(t, sim.Days{Scenario: sim.Scenario{Number: 2}}, 0)
	acting := func(act func() error) sim.Options {
		return sim.With(policy.Ranked(policy.Scope{}, func(v *policy.View, _ []float64) error {
			if v.Now > 600 {
				return act()
			}
			return nil
		}))
	}
	watched := sim.With(policy.Closest())
	watched.Observer = func(float64, any) { panic("bad observer") }
	for want, options := range map[string]sim.Options{
		`": no licence`:       acting(func() error { return errors.New("no licence") }),
		`": panic: flat tyre`: acting(func() error { panic("flat tyre") }),
		"panic: bad observer": watched,
		"no policy is given":  {},
	} {
		if _, err := actors.Run(t.Context(), setup, options, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if _, err := actors.Run(ctx, setup, acting(func() error { cancel(); return nil }), nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled run gave %v", err)
	}
}
