package train

import (
	"context"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/parallel"
	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// A scaledDay is a day with the unit in which its costs are counted, so that an
// overloaded day teaches no more than a light one.
type scaledDay struct {
	setup    *freight.Setup
	baseline freight.KPIs
	scale    float64
	// view, if set, limits what its trucks see.
	view *int
}

func drawDay(ctx context.Context, source sim.Source, seed uint64) (scaledDay, error) {
	setup, err := sim.Draw(source, seed)
	if err != nil {
		return scaledDay{}, err
	}
	plan, err := sim.Run(ctx, setup, sim.With(policy.EarliestDeadline()))
	if err != nil {
		return scaledDay{}, err
	}
	return scaledDay{setup: setup, baseline: plan.KPIs, scale: dayCost(setup, &plan.KPIs)/4 + 5*float64(len(setup.Jobs)+1)}, nil
}

// An Evaluation is how a policy did, without exploring, on the evaluation days.
type Evaluation struct {
	// KPIs are means over the days.
	KPIs freight.KPIs `json:"kpis"`
	// Ratio is the mean lateness over earliest-deadline's, or 0 if that is never late.
	Ratio float64 `json:"ratio"`
	// Score decides which weights are best: the lower the better. It is the mean
	// of each day's cost in that day's own unit, so no one day dominates it.
	Score float64 `json:"score"`
}

// An examiner holds the evaluation days. They are the same for every seed, and
// come from a stream that training never draws on.
type examiner struct {
	source sim.Source
	days   []scaledDay
}

// prepare draws the days, unless it has done so already.
func (e *examiner) prepare(ctx context.Context, n, threads int) error {
	if e.days != nil {
		return nil
	}
	days := make([]scaledDay, n)
	err := parallel.Each(threads, n, func(_, i int) (err error) {
		days[i], err = drawDay(ctx, e.source, EvaluationSeed(i))
		return err
	})
	if err == nil {
		e.days = days
	}
	return err
}

func (e *examiner) evaluate(ctx context.Context, p policy.Policy, market string, threads int) (Evaluation, error) {
	kpis := make([]freight.KPIs, len(e.days))
	err := parallel.Each(threads, len(e.days), func(_, i int) error {
		options := sim.With(p)
		options.Market, options.Seed = market, uint64(i)
		plan, err := sim.Run(ctx, e.days[i].setup, options)
		if err == nil {
			kpis[i] = plan.KPIs
		}
		return err
	})
	if err != nil {
		return Evaluation{}, err
	}
	result, n, baseline := Evaluation{KPIs: freight.MeanKPIs(kpis)}, float64(len(kpis)), 0.0
	for i, day := range e.days {
		result.Score += dayCost(day.setup, &kpis[i]) / day.scale / n
		baseline += day.baseline.Lateness / n
	}
	if baseline > 0 {
		result.Ratio = result.KPIs.Lateness / baseline
	}
	return result, nil
}

// EvaluationSeed returns the seed for which a source makes its i-th evaluation
// day, so that other policies can be run on the days of a learning curve.
func EvaluationSeed(i int) uint64 { return stream.Seed(0, stream.ValidationDays, uint64(i)) }
