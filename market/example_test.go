package market_test

import (
	"context"
	"fmt"

	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

func ExampleObserver() {
	setup, err := sim.Draw(sim.Scenario{Number: 1}, 0)
	if err != nil {
		panic(err)
	}
	seen := map[string]int{}
	options := sim.With(policy.Closest())
	options.Observer = market.Observer(func(_ float64, message any) { seen[fmt.Sprintf("%T", message)]++ })
	if _, err := sim.Run(context.Background(), setup, options); err != nil {
		panic(err)
	}
	fmt.Println(seen)
	// Output: map[*freight.Job:13 *market.Ack:13 *market.Award:13 *market.Bid:13 *market.Call:13 *market.Dispatch:13 *market.Report:28]
}
