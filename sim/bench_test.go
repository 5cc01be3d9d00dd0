package sim_test

import (
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// BenchmarkDay times all that lies between a day in memory and its plan:
// validating, compiling, running and summing up. It cycles through ten days, so
// that the processor cannot learn one day's branches.
func BenchmarkDay(b *testing.B) {
	var days []*freight.Day
	for seed := range uint64(10) {
		day, err := sim.Scenario{Number: 4}.Generate(seed)
		if err != nil {
			b.Fatal(err)
		}
		days = append(days, day)
	}
	for _, name := range policy.Names() {
		b.Run(name, func(b *testing.B) {
			p := must[policy.Policy](b)(policy.Named(name))
			b.ReportAllocs()
			for i := 0; b.Loop(); i++ {
				setup, err := freight.Compile(days[i%len(days)])
				if err != nil {
					b.Fatal(err)
				}
				if _, err := sim.Run(b.Context(), setup, sim.With(p)); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
