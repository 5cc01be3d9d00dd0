package sim_test

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

func Example() {
	day, err := sim.Scenario{Number: 2}.Generate(7)
	if err != nil {
		panic(err)
	}
	setup, err := freight.Compile(day)
	if err != nil {
		panic(err)
	}
	plan, err := sim.Run(context.Background(), setup, sim.With(policy.EarliestDeadline()))
	if err != nil {
		panic(err)
	}
	fmt.Printf("%d orders, %.0f minutes late, %.0f km\n", len(plan.Assignments), plan.KPIs.Lateness, plan.KPIs.DistanceKm)
	// Output: 38 orders, 4385 minutes late, 2923 km
}

type failer interface{ Fatal(args ...any) }

func must[T any](t failer) func(T, error) T {
	return func(value T, err error) T {
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func play(t failer, day *freight.Day, options sim.Options) *freight.Plan {
	return must[*freight.Plan](t)(sim.Run(context.Background(), must[*freight.Setup](t)(freight.Compile(day)), options))
}

var zones = []string{freight.Region, freight.Port, "terminal-a", "terminal-b"}

// A coarse grid and whole quarters of an hour make for many ties.
func drawPlace(t *rapid.T) freight.Place {
	return freight.Place{
		Lat: 51 + 0.1*float64(rapid.IntRange(0, 2).Draw(t, "lat")), Lon: 5 + 0.3*float64(rapid.IntRange(0, 2).Draw(t, "lon")),
		Zone:    rapid.SampledFrom(zones).Draw(t, "zone"),
		Service: rapid.SampledFrom([]freight.Service{freight.Decoupling, freight.LiveLoading, freight.Craning}).Draw(t, "service"),
	}
}

func drawMinutes(t *rapid.T, most int) float64 {
	return float64(15 * rapid.IntRange(0, most/15).Draw(t, "quarters"))
}

func drawOrder(t *rapid.T, id string) freight.Order {
	o := freight.Order{ID: id, Origin: drawPlace(t), Destination: drawPlace(t), Earliest: drawMinutes(t, 600), Handling: drawMinutes(t, 45), Release: drawMinutes(t, 600)}
	o.Deadline = o.Earliest + drawMinutes(t, 90)
	return o
}

func drawDay(t *rapid.T) *freight.Day {
	day := &freight.Day{Terminals: rapid.SliceOfN(rapid.Custom(drawPlace), 0, 3).Draw(t, "terminals")}
	for i := range rapid.IntRange(1, 6).Draw(t, "trucks") {
		day.Trucks = append(day.Trucks, freight.Truck{
			ID: fmt.Sprint("T", i), Type: rapid.SampledFrom(zones).Draw(t, "type"), Home: drawPlace(t), Start: drawMinutes(t, 120),
		})
	}
	for i := range rapid.IntRange(0, 50).Draw(t, "orders") {
		day.Orders = append(day.Orders, drawOrder(t, fmt.Sprint("O", i)))
	}
	return day
}

func drawOptions(t *rapid.T) sim.Options {
	named := func() policy.Policy {
		return must[policy.Policy](t)(policy.Named(rapid.SampledFrom(policy.Names()).Draw(t, "policy")))
	}
	return sim.Options{
		Policies: policy.Mix{Default: named(), ByType: map[string]policy.Policy{freight.Port: named()}},
		Seed:     rapid.Uint64().Draw(t, "seed"),
		Market:   rapid.SampledFrom(market.Names()).Draw(t, "market"),
		Dials: market.Dials{
			Rounds: new(0.1), View: rapid.Ptr(rapid.IntRange(0, 3), true).Draw(t, "view"), Carriers: rapid.IntRange(0, 2).Draw(t, "carriers"),
			Delay: rapid.SampledFrom([]float64{0, 0, 5}).Draw(t, "delay"), Loss: rapid.SampledFrom([]float64{0, 0, 0.3}).Draw(t, "loss"),
		},
	}
}

func TestNoOrderIsLostDoubledOrStartedEarly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		day := drawDay(t)
		plan, ids := play(t, day, drawOptions(t)), day.IDs()
		seen, free := map[string]int{}, map[string]float64{}
		for _, a := range plan.Assignments {
			seen[a.Order]++
			o := day.Orders[ids.Orders[a.Order]]
			if a.Depart < max(o.Release, free[a.Truck], day.Trucks[ids.Trucks[a.Truck]].Start) || a.Start < max(a.Depart, o.Earliest) {
				t.Fatalf("%+v comes too early", a)
			}
			free[a.Truck] = a.Finish
		}
		setup := must[*freight.Setup](t)(freight.Compile(day))
		for _, u := range plan.Unserved {
			seen[u.Order]++
			if u.Reason == "" || slices.ContainsFunc(setup.Trucks, func(truck freight.State) bool {
				return setup.Rules.Refuses(truck.Type, &setup.Jobs[ids.Orders[u.Order]]) == freight.Allowed
			}) {
				t.Fatalf("%+v was dropped", u)
			}
		}
		for _, o := range day.Orders {
			if seen[o.ID] != 1 {
				t.Fatalf("%s is in the plan %d times", o.ID, seen[o.ID])
			}
		}
	})
}

func TestAnUnreleasedOrderChangesNoEarlierDecision(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		day, options := drawDay(t), drawOptions(t)
		if len(day.Orders) == 0 {
			return
		}
		before := play(t, day, options).Assignments
		o := &day.Orders[rapid.IntRange(0, len(day.Orders)-1).Draw(t, "changed")]
		release := o.Release
		*o = drawOrder(t, o.ID)
		o.Release += release
		after := play(t, day, options).Assignments
		later := func(a freight.Assignment) bool { return a.Depart >= release }
		if before, after = slices.DeleteFunc(before, later), slices.DeleteFunc(after, later); !slices.Equal(before, after) {
			t.Fatalf("before minute %v the plan was\n%v\nand is now\n%v", release, before, after)
		}
	})
}

// thesisMarket is first-free under earliest-deadline as the thesis describes it, with no board.
func thesisMarket(setup *freight.Setup) (orders []string) {
	trucks, done := slices.Clone(setup.Trucks), make([]bool, len(setup.Jobs))
	for {
		var truck *freight.State
		var job *freight.Job
		soonest := math.Inf(1)
		for i := range trucks {
			for j := range setup.Jobs {
				candidate := &setup.Jobs[j]
				if done[j] || setup.Rules.Refuses(trucks[i].Type, candidate) != freight.Allowed {
					continue
				}
				if at := max(trucks[i].Free, candidate.Release); at < soonest || at == soonest && truck == &trucks[i] && candidate.Deadline < job.Deadline {
					truck, job, soonest = &trucks[i], candidate, at
				}
			}
		}
		if job == nil {
			return orders
		}
		done[job.Order] = true
		setup.Rules.Do(truck, job, soonest, nil)
		orders = append(orders, fmt.Sprint(setup.Day.Trucks[truck.Number].ID, setup.Day.Orders[job.Order].ID, soonest))
	}
}

func TestTheBoardPlaysTheThesissMarket(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		day := drawDay(t)
		var got []string
		for _, a := range play(t, day, sim.With(policy.EarliestDeadline())).Assignments {
			got = append(got, fmt.Sprint(a.Truck, a.Order, a.Depart))
		}
		if want := thesisMarket(must[*freight.Setup](t)(freight.Compile(day))); !slices.Equal(got, want) {
			t.Fatalf("got %v\nwant %v", got, want)
		}
	})
}

func TestACloneCarriesOnAsTheOriginalDoes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		day, options, ctx := drawDay(t), drawOptions(t), context.Background()
		run := must[*sim.Direct](t)(sim.NewDirect(must[*freight.Setup](t)(freight.Compile(day)), options))
		for steps := rapid.IntRange(0, 20).Draw(t, "steps"); must[*policy.View](t)(run.Next(ctx)) != nil && steps > 0; steps-- {
			if err := run.Bid(); err != nil {
				t.Fatal(err)
			}
		}
		twin, branch := run.Clone(), run.Clone()
		if view := must[*policy.View](t)(branch.Next(ctx)); view != nil {
			branch.Take(len(view.Jobs) - 1)
		}
		want := play(t, day, options)
		for _, d := range []*sim.Direct{branch, run, twin} {
			if err := d.Finish(ctx); err != nil {
				t.Fatal(err)
			}
			if d != branch && !reflect.DeepEqual(d.World().Plan(), want) {
				t.Fatalf("got %+v\nwant %+v", d.World().Plan(), want)
			}
		}
	})
}

func TestACallShowsNoMoreThanItsScope(t *testing.T) {
	setup := must[*freight.Setup](t)(sim.Draw(sim.Scenario{Number: 4, Notice: new(300.0)}, 1))
	scope, full := policy.Scope{Urgent: 5, Near: 3, Others: 4, Rivals: 6}, 0
	spy := policy.Ranked(scope, func(v *policy.View, _ []float64) error {
		shown := slices.Concat(v.Jobs, v.Others)
		slices.SortFunc(shown, func(a, b *freight.Job) int { return int(a.Order - b.Order) })
		switch {
		case len(v.Jobs) > 8 || len(v.Others) > 4 || len(v.Rivals) > 6:
			return errors.New("too much is shown")
		case len(slices.Compact(slices.Clone(shown))) < len(shown):
			return errors.New("an order is shown twice")
		case slices.ContainsFunc(shown, func(job *freight.Job) bool { return job.Release > v.Now }):
			return errors.New("an unreleased order is shown")
		case slices.ContainsFunc(v.Rivals, func(r policy.Rival) bool { return r.Truck == v.Truck }):
			return errors.New("a truck is its own rival")
		case !slices.IsSortedFunc(v.Rivals, func(a, b policy.Rival) int { return cmp.Compare(a.Free, b.Free) }):
			return errors.New("the rivals are out of order")
		case len(shown) == 12 && len(v.Rivals) == 6:
			full++
		}
		return nil
	})
	must[*freight.Plan](t)(sim.Run(t.Context(), setup, sim.With(spy)))
	if full < 100 {
		t.Errorf("only %d calls showed all that was asked for", full)
	}
}

func TestKPIsOfADayWorkedByHand(t *testing.T) {
	// Places lie on the equator; 35 km take an hour.
	at := func(km float64) freight.Place {
		return freight.Place{Lon: km / 1.2 / 6371 * 180 / math.Pi, Zone: freight.Region, Service: freight.Decoupling}
	}
	got := play(t, &freight.Day{
		Trucks: []freight.Truck{{ID: "T1", Type: freight.Region, Home: at(0), Start: 360}, {ID: "unused", Type: "terminal-a", Home: at(0)}},
		Orders: []freight.Order{
			{ID: "O1", Origin: at(0), Destination: at(35), Earliest: 400, Deadline: 400, Handling: 20},
			{ID: "O2", Origin: at(70), Destination: at(35), Deadline: 510, Handling: 40},
		},
	}, sim.With(policy.EarliestDeadline())).KPIs
	want := freight.KPIs{Lateness: 30, DistanceKm: 140, OnTime: 0.5, Worked: 340, EndOfDay: 700, LoadedTime: 180.0 / 340, LoadedDistance: 0.5}
	for _, kpi := range freight.AllKPIs {
		if math.Abs(*kpi.In(&got)-*kpi.In(&want)) > 1e-6 {
			t.Errorf("%s is %v, want %v", kpi.Key, *kpi.In(&got), *kpi.In(&want))
		}
	}
}

func TestTheShippedPolicyFarOutdoesEarliestDeadline(t *testing.T) {
	for scenario, limit := range map[int]float64{2: 0.60, 4: 0.25} {
		var ours, baseline float64
		for seed := range uint64(20) {
			day := must[*freight.Day](t)(sim.Scenario{Number: scenario}.Generate(seed))
			ours += play(t, day, sim.With(policy.Default())).KPIs.Lateness
			baseline += play(t, day, sim.With(policy.EarliestDeadline())).KPIs.Lateness
		}
		if ours > limit*baseline {
			t.Errorf("scenario %d: %.3f of earliest-deadline's lateness, want at most %v", scenario, ours/baseline, limit)
		}
	}
}

func TestTheEventLogTellsEachOrdersStory(t *testing.T) {
	day := must[*freight.Day](t)(sim.Scenario{Number: 2, Notice: new(60.0)}.Generate(3))
	var text bytes.Buffer
	log, options := sim.NewEventLog(&text, day), sim.With(policy.Closest())
	want := play(t, day, options)
	options.Observer = log.Observe
	if got := play(t, day, options); !reflect.DeepEqual(got, want) || log.Flush() != nil {
		t.Fatal("logging failed, or changed the plan")
	}
	stories, now := map[string]string{}, 0.0
	for lines := bufio.NewScanner(&text); lines.Scan(); {
		var e struct {
			Run, Event, Order string
			Time              float64
			Orders            []string
			Offers            []struct{ Order string }
		}
		if err := json.Unmarshal(lines.Bytes(), &e); err != nil || e.Run != log.Run.String() || e.Time < now {
			t.Fatalf("%s: %v", lines.Bytes(), err)
		}
		now, e.Orders = e.Time, append(e.Orders, e.Order)
		for _, offer := range e.Offers {
			e.Orders = append(e.Orders, offer.Order)
		}
		for _, order := range e.Orders {
			stories[order] += " " + e.Event
		}
	}
	for _, o := range day.Orders {
		if stories[o.ID] != " post bid award depart start finish" {
			t.Errorf("%s:%s", o.ID, stories[o.ID])
		}
	}
}

func TestARunCanFollowTheWallClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options := sim.With(policy.Closest())
		options.Speed = 60
		began := time.Now()
		plan := play(t, must[*freight.Day](t)(sim.Scenario{Number: 1}.Generate(0)), options)
		last := slices.MaxFunc(plan.Assignments, func(a, b freight.Assignment) int { return cmp.Compare(a.Finish, b.Finish) })
		if took := time.Since(began).Seconds(); math.Abs(took-(last.Finish-360)) > 0.001 {
			t.Errorf("from minute 360 to minute %v took %v s", last.Finish, took)
		}
	})
}
