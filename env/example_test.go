package env_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dray-fleet/dray/env"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// Always taking the most urgent order is the earliest-deadline heuristic.
func Example() {
	ctx := context.Background()
	setup, err := sim.Draw(sim.Scenario{Number: 2}, 7)
	if err != nil {
		log.Fatal(err)
	}
	episode, err := env.Begin(ctx, setup, policy.Scope{Urgent: 8}, sim.Options{})
	if err != nil {
		log.Fatal(err)
	}
	steps, total := 0, 0.0
	for episode.View() != nil {
		outcome, err := episode.Step(ctx, 0)
		if err != nil {
			log.Fatal(err)
		}
		steps, total = steps+1, total+outcome.Reward
	}
	fmt.Println(steps, total == -episode.Plan().KPIs.Lateness)
	// Output: 38 true
}
