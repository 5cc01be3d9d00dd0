package dispatcher_test

import (
	"testing"

	"github.com/dray-fleet/dray/dispatcher"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

func TestAHeldScheduleGoesAheadOnceItsTruckIsReadyAndTheTalksAreHurried(t *testing.T) {
	setup := newConversation(t).setup
	board := dispatcher.New(setup.Rules, dispatcher.Options{Market: market.Trading, Dials: market.Dials{Rounds: new(1e6)}})
	board.Join(market.Join{Truck: 0, State: setup.Trucks[0]})
	// hear answers for the truck, and returns what was dispatched and whether it was asked to quote.
	hear := func(news market.News) (dispatches []market.Dispatch, talking bool) {
		var out market.Outbox
		board.Hear(&news, &out)
		for _, award := range out.Awards {
			board.Ack(&market.Ack{Stamp: award.Stamp, Version: award.Version, Outlook: setup.Trucks[0]}, &out)
		}
		return out.Dispatches, len(out.Tenders) > 0
	}
	report := func(what market.Happening) []market.Report {
		return []market.Report{{What: what, Order: freight.Nobody, State: setup.Trucks[0]}}
	}

	hear(market.News{Holdings: []market.Holding{{Jobs: []*freight.Job{&setup.Jobs[1], &setup.Jobs[0]}}}, Reports: report(market.Ready)})
	if sent, talking := hear(market.News{Reports: report(market.Engaged)}); sent != nil || talking {
		t.Fatalf("an engaged truck got %v, or a tender without cause", sent)
	}
	hear(market.News{Holdings: []market.Holding{{Jobs: []*freight.Job{&setup.Jobs[2]}, Doubtful: true}}, Reports: report(market.Ready)})
	if sent, talking := hear(market.News{}); sent != nil || !talking {
		t.Fatalf("a doubtful schedule gave %v, and no tender", sent)
	}
	if sent, _ := hear(market.News{Hurry: true}); len(sent) != 1 || sent[0].Job.Order != 1 {
		t.Errorf("in a hurry, the truck got %v", sent)
	}
}
