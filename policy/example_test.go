package policy_test

import (
	"context"
	"fmt"

	"github.com/dray-fleet/dray/actors"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// Thrifty dislikes time spent not hauling, and orders that could wait.
type Thrifty struct{}

// Scope asks for the 20 most urgent orders that the truck may do.
func (Thrifty) Scope() policy.Scope { return policy.Scope{Urgent: 20} }

func (Thrifty) Value(view *policy.View, values []float64) error {
	for i, job := range view.Jobs {
		trip := view.Trip(i)
		values[i] = -(trip.Start - trip.Depart) - max(0, job.Deadline-trip.Start)/2
	}
	return nil
}

func ExamplePolicy() {
	day, err := sim.Draw(sim.Scenario{Number: 4}, 0)
	if err != nil {
		panic(err)
	}
	// Terminal trucks follow a heuristic, and all others the policy above.
	mixed := policy.Mix{Default: Thrifty{}, ByType: map[string]policy.Policy{policy.AnyTerminal: policy.EarliestDeadline()}}
	for _, mix := range []policy.Mix{mixed, {Default: policy.EarliestDeadline()}} {
		plan, err := actors.Run(context.Background(), day, sim.Options{Policies: mix}, nil)
		if err != nil {
			panic(err)
		}
		fmt.Printf("%.0f hours late\n", plan.KPIs.Lateness/60)
	}
	// Output:
	// 113 hours late
	// 239 hours late
}
