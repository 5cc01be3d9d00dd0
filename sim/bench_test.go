package sim_test

import (
	"fmt"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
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

// BenchmarkDriverHours times trading with the EU's limits on driving time, and without.
func BenchmarkDriverHours(b *testing.B) {
	for _, hours := range []string{freight.NoHours, freight.EUHours} {
		b.Run(hours, func(b *testing.B) {
			day := must[*freight.Day](b)(sim.Scenario{Number: 4}.Generate(1000))
			day.Rules.Hours = hours
			options := sim.With(must[policy.Policy](b)(policy.Named(policy.DefaultName)))
			options.Market = market.Trading
			for b.Loop() {
				play(b, day, options)
			}
		})
	}
}

// BenchmarkUnserved times the reasons for what a day under driver hours leaves undone.
func BenchmarkUnserved(b *testing.B) {
	for _, scale := range []int{1, 10, 100} {
		b.Run(fmt.Sprint(255*scale), func(b *testing.B) {
			day := must[*freight.Day](b)(sim.Scenario{Number: 4, Scale: scale}.Generate(1000))
			day.Rules.Hours = freight.EUHours
			run := must[*sim.Direct](b)(sim.NewDirect(must[*freight.Setup](b)(freight.Compile(day)), sim.With(policy.EarliestDeadline())))
			if err := run.Finish(b.Context()); err != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				b.ReportMetric(run.Plan().KPIs.Unserved, "unserved")
			}
		})
	}
}
