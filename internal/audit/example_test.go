package audit_test

import (
	"context"
	"fmt"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/audit"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

func Example() {
	day, options := plainDay(), sim.With(policy.EarliestDeadline())
	options.Timelines = true
	plan := must(sim.Run(context.Background(), must(freight.Compile(day)), options))
	fmt.Println(audit.Check(day, plan))

	day.Trucks[0].End = new(240.0)
	fmt.Println(audit.Check(day, plan))
	// Output:
	// <nil>
	// shift end: T1 may not set off for O2 at 150
}
