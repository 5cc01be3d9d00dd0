package dispatcher_test

import (
	"fmt"

	"github.com/dray-fleet/dray/dispatcher"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/truck"
)

// This is one round of what an engine does: carry messages between a board and a truck.
func Example() {
	setup, err := sim.Draw(sim.Scenario{Number: 1}, 0)
	if err != nil {
		panic(err)
	}
	t := truck.New(truck.State{Position: setup.Trucks[0]}, setup.Rules, truck.Mind{Policy: policy.EarliestDeadline()})
	board := dispatcher.New(setup.Rules, dispatcher.Options{})
	board.Join(t.Join())

	var out market.Outbox
	var bid market.Bid
	var ack market.Ack
	board.Hear(&market.News{
		Now:     360,
		Reports: []market.Report{{What: market.Ready, Order: freight.Nobody, State: setup.Trucks[0]}},
		Posts:   []*freight.Job{&setup.Jobs[3]},
	}, &out)
	if err := t.Bid(&out.Calls[0], &bid); err != nil {
		panic(err)
	}
	board.Bid(&bid, &out)
	t.Accept(&out.Awards[0], &ack)
	board.Ack(&ack, &out)

	d := out.Dispatches[0]
	fmt.Println(setup.Day.Trucks[d.Truck].ID, "sets off for", setup.Day.Orders[d.Job.Order].ID, "at", d.Depart)
	// Output: T1 sets off for O4 at 360
}
