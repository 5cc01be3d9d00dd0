package dispatcher_test

import (
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

func TestTalksEndThoughACarrierKeepsDroppingOut(t *testing.T) {
	setup, options := newConversation(t).setup, sim.With(policy.EarliestDeadline())
	options.Market = market.Trading
	board, trucks, err := sim.NewFleet(setup, options)
	if err != nil {
		t.Fatal(err)
	}
	news := market.News{}
	for i, state := range setup.Trucks {
		news.Reports = append(news.Reports, market.Report{Truck: int32(i), Order: freight.Nobody, State: state})
	}
	for i := range setup.Jobs {
		news.Posts = append(news.Posts, &setup.Jobs[i])
	}
	var out market.Outbox
	answer := func() {
		for i := range out.Calls {
			var bid market.Bid
			if err := trucks[out.Calls[i].Truck].Bid(&out.Calls[i], &bid); err != nil {
				t.Fatal(err)
			}
			board.Bid(&bid, &out)
		}
		for i := range out.Awards {
			var ack market.Ack
			trucks[out.Awards[i].Truck].Accept(&out.Awards[i], &ack)
			board.Ack(&ack, &out)
		}
		out.Reset()
	}
	// T0 goes and returns as soon as any talks begin.
	for drops := 0; drops < 100; news = (market.News{}) {
		if board.Hear(&news, &out); len(out.Dispatches) > 0 {
			if drops == 0 {
				t.Error("there were no talks")
			}
			return
		}
		if len(out.Tenders) > 0 {
			drops++
			board.Suspend([]int32{0}, &out)
			board.Resume([]int32{0}, &out)
		}
		answer()
	}
	t.Error("no truck has set off")
}
