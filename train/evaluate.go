package train

import (
	"context"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/parallel"
	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// An Evaluation is how a policy did, without exploring, on the evaluation days.
type Evaluation struct {
	// KPIs are means over the days.
	KPIs freight.KPIs `json:"kpis"`
	// Ratio is the mean lateness over earliest-deadline's, or 0 if that is never late.
	Ratio float64 `json:"ratio"`
	// Score decides which weights are best: the lower the better. It is the mean
	// of each day's lateness in that day's own unit, so no one day dominates it.
	Score float64 `json:"score"`
}

// An examiner holds the evaluation days. They are the same for every seed, and
// come from a stream that training never draws on.
type examiner struct {
	threads int
	days    []scaledDay
}

func newExaminer(ctx context.Context, source sim.Source, days, threads int) (*examiner, error) {
	e := &examiner{threads, make([]scaledDay, days)}
	return e, parallel.Each(threads, days, func(_, i int) (err error) {
		e.days[i], err = drawDay(ctx, source, stream.Seed(0, stream.ValidationDays, uint64(i)))
		return err
	})
}

func (e *examiner) evaluate(ctx context.Context, p policy.Policy) (Evaluation, error) {
	kpis := make([]freight.KPIs, len(e.days))
	err := parallel.Each(e.threads, len(e.days), func(_, i int) error {
		plan, err := sim.Run(ctx, e.days[i].setup, sim.With(p))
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
		result.Score += kpis[i].Lateness / day.scale / n
		baseline += day.baseline.Lateness / n
	}
	if baseline > 0 {
		result.Ratio = result.KPIs.Lateness / baseline
	}
	return result, nil
}
