package audit_test

import (
	"fmt"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/report"
	"github.com/dray-fleet/dray/review"
	"github.com/dray-fleet/dray/sim"
)

func TestScoringARandomDaysPlanChangesNothing(t *testing.T) {
	forDays(t, 2, func(c trial) error {
		setup := must(review.Undisrupted(must(freight.Compile(c.day))))
		plan := must(sim.Run(c.Context(), setup, c.options))
		card := must(review.Score(setup, dayfile.PlanRows(plan), dayfile.Date{}))
		if len(card.Breaches) > 0 {
			return fmt.Errorf("%+v", card.Breaches)
		}
		for _, kpi := range slices.Concat(freight.AllKPIs, freight.CostKPIs) {
			if got, want := *kpi.In(&card.Plan.KPIs), *kpi.In(&plan.KPIs); !(math.Abs(got-want) <= 1e-9*max(want, 1)) {
				return fmt.Errorf("%s is %v, want %v", kpi.Key, got, want)
			}
		}
		return nil
	})
}

func TestEveryOrderOfARandomDayCanBeExplained(t *testing.T) {
	forDays(t, 10, func(c trial) error {
		setup := must(freight.Compile(c.day))
		for _, o := range c.day.Orders {
			why := must(review.Explain(c.Context(), setup, c.options, o.ID))
			if err := dayfile.WriteJSON(io.Discard, why); err != nil {
				return err
			}
			if err := report.WriteExplanation(io.Discard, why, dayfile.Date{}, false); err != nil {
				return err
			}
		}
		return nil
	})
}

func TestAnyDealOfARandomDayCanBeScored(t *testing.T) {
	forDays(t, 3, func(c trial) error {
		var rows []dayfile.PlanRow
		for i, o := range slices.Backward(c.day.Orders) {
			rows = append(rows, dayfile.PlanRow{Row: len(rows) + 1, Order: o.ID, Truck: c.day.Trucks[i%len(c.day.Trucks)].ID})
		}
		// JSON has no NaN or infinity.
		return dayfile.WriteJSON(io.Discard, must(review.Score(must(freight.Compile(c.day)), rows, dayfile.Date{})))
	})
}
