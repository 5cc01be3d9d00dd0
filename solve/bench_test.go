package solve_test

import (
	"fmt"
	"testing"

	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/solve"
)

// BenchmarkLibrary times each market and planner from a compiled day to its plan, on a small day,
// a usual one and one of ten times that. Orders come at 180 minutes' notice.
func BenchmarkLibrary(b *testing.B) {
	for _, name := range append(market.Names(), solve.Hindsight, solve.Central) {
		for _, size := range []sim.Scenario{{Number: 1}, {Number: 4}, {Number: 4, Scale: 10}} {
			size.Notice = new(180.0)
			setup, err := sim.Draw(size, 77)
			if err != nil {
				b.Fatal(err)
			}
			b.Run(fmt.Sprintf("%s/%d", name, len(setup.Jobs)), func(b *testing.B) {
				options := sim.Options{Market: name, Policies: policy.Mix{Default: policy.Default()}}
				for b.Loop() {
					if name == solve.Hindsight || name == solve.Central {
						_, err = solve.Run(b.Context(), setup, options, 1)
					} else {
						_, err = sim.Run(b.Context(), setup, options)
					}
					if err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}
