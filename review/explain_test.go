package review_test

import (
	"errors"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/review"
	"github.com/dray-fleet/dray/sim"
)

func TestAnExplanationAgreesWithTheRun(t *testing.T) {
	seen := map[any]bool{}
	for seed := range uint64(24) {
		day := ruleDay(seed)
		if seed%4 == 1 {
			day = must(sim.Mishaps{Noise: 0.2, Breakdowns: 0.3, Cancellations: 0.3, Changes: 0.2}.Draw(day, seed))
		}
		setup, options := must(freight.Compile(day)), sim.With([]policy.Policy{policy.Default(), policy.Random(), policy.Closest()}[seed%3])
		plan := must(sim.Run(t.Context(), setup, options))
		for i := 0; i < len(day.Orders); i += 1 + len(day.Orders)/4 {
			e := must(review.Explain(t.Context(), setup, options, day.Orders[i].ID))
			if err := dayfile.WriteJSON(io.Discard, e); err != nil {
				t.Fatalf("seed %d, %s: %v", seed, e.Order, err)
			}
			seen[e.Outcome] = true
			for _, c := range e.Calls {
				seen[c.Answer] = true
				if c.Answer == review.Preferred && c.Quote.Value != nil && *c.Quote.Value > *c.Rival.Value ||
					(c.Answer == review.Refused) != (c.Refusals != nil) {
					t.Errorf("seed %d, %s: the call makes no sense: %+v", seed, e.Order, c)
				}
			}
			if e.Outcome != review.Done {
				continue
			}
			a, last := e.Assignment, e.Calls[len(e.Calls)-1]
			if !slices.Contains(plan.Assignments, *a) || last.Answer != review.Took || last.Truck != a.Truck || len(e.Others) != len(day.Trucks)-1 ||
				day.Disruptions == nil && math.Abs(last.Quote.Start-a.Start) > 1e-6 {
				t.Errorf("seed %d: %+v does not follow from %+v", seed, a, last)
			}
		}
	}
	for _, want := range []any{review.Done, review.Unserved, review.Cancelled, review.Took, review.Preferred, review.Refused, review.Unlisted, review.Unpaid} {
		if !seen[want] {
			t.Errorf("no case of %q came up", want)
		}
	}
}

func TestOtherTrucksAreShownAsTheyStoodAtTheAward(t *testing.T) {
	day := smallDay()
	day.Orders[1].Handling = 90
	day.Trucks = append(day.Trucks, day.Trucks[0], day.Trucks[0])
	day.Trucks[2].ID, day.Trucks[2].Start = "late", 440
	day.Trucks[3].ID, day.Orders[2].Forbidden = "barred", []string{"barred"}
	e := must(review.Explain(t.Context(), must(freight.Compile(day)), sim.With(policy.EarliestDeadline()), "C"))
	type view struct {
		truck    string
		status   review.Status
		doing    string
		lateness float64
		able     bool
	}
	var got []view
	for _, b := range e.Others {
		got = append(got, view{b.Truck, b.Status, b.Doing, b.Quote.Lateness, b.Able()})
	}
	want := []view{{"late", review.OffShift, "", 38, true}, {"T2", review.Busy, "B", 48, true}, {"barred", review.Idle, "", 18, false}}
	if !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestAnUnknownOrderIsRefused(t *testing.T) {
	if _, err := review.Explain(t.Context(), must(freight.Compile(smallDay())), sim.With(policy.Closest()), "Z"); !errors.Is(err, review.ErrNoSuchOrder) {
		t.Errorf("got %v", err)
	}
}
