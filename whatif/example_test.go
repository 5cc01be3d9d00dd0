package whatif_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/whatif"
)

func Example() {
	spec := whatif.DefaultSpec()
	spec.Conditions = []string{"lane", "weather", "weight_kg", "rush"}
	spec.Decisions = []string{"mode", "carrier", "booked_slot"}
	spec.Outcome = "delivered > promised"
	history, err := whatif.LoadHistory("testdata/shipments.csv", spec)
	if err != nil {
		log.Fatal(err)
	}
	result, err := history.Advise(context.Background(), whatif.DefaultOptions())
	if err != nil {
		log.Fatal(err)
	}
	if result.Refusal != "" {
		log.Fatal(result.Refusal)
	}
	pair := result.Interactions[0]
	fmt.Printf("Beware when %s and %s.\n", pair.First, pair.Second)
	fmt.Println("What helps most:", result.Responses[0].Parts[0].Words)
	// Output:
	// Beware when weather is storm and mode is barge.
	// What helps most: booked_slot is yes
}

func ExampleFleet() {
	day, err := sim.Draw(sim.Scenario{Number: 2}, 1)
	if err != nil {
		log.Fatal(err)
	}
	spec := whatif.DefaultFleetSpec()
	spec.Run, spec.Simulations = sim.With(policy.EarliestDeadline()), 400
	spec.Budgets = whatif.Budgets{Disruptions: 1, Charters: 1}
	fleet, err := whatif.NewFleet(day, "scenario 2", spec)
	if err != nil {
		log.Fatal(err)
	}
	result, err := fleet.Advise(context.Background(), whatif.DefaultFleetOptions())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Risks[0].Parts[0].Words)
	fmt.Println(result.Responses[0].Parts[0].Words)
	// Output:
	// 1 terminal-veghel truck breaking down between 06:00 and 08:00
	// hire 1 charter at cuijk from 04:00
}
