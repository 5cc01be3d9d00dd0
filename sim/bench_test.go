package sim_test

import (
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// benchmarkDays returns several days, so that the processor cannot learn one day's branches.
func benchmarkDays(b *testing.B) (days []*freight.Setup) {
	for seed := range uint64(10) {
		days = append(days, must[*freight.Setup](b)(sim.Draw(sim.Scenario{Number: 4}, seed)))
	}
	return days
}

// BenchmarkEngine times the direct engine, from a compiled day to its plan.
func BenchmarkEngine(b *testing.B) {
	days := benchmarkDays(b)
	for _, name := range policy.Names() {
		b.Run(name, func(b *testing.B) {
			options := sim.With(must[policy.Policy](b)(policy.Named(name)))
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				must[*freight.Plan](b)(sim.Run(b.Context(), days[i%len(days)], options))
			}
		})
	}
}

// BenchmarkDay adds validating and compiling the day, under earliest-deadline.
func BenchmarkDay(b *testing.B) {
	days, options := benchmarkDays(b), sim.With(policy.EarliestDeadline())
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		play(b, days[i%len(days)].Day, options)
	}
}
