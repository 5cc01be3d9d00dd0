package desk_test

import (
	"math"
	"testing"
	"time"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/internal/livetest"
	"github.com/dray-fleet/dray/live/journal"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestANewBoardKnowsTheFlowOfOrdersAndTheHoursHauled(t *testing.T) {
	j := sure(journal.Open(t.TempDir(), 0))
	defer j.Close() //nolint:errcheck // The test has ended.
	d := sure(desk.New(livetest.Fleet(), time.Date(2024, 3, 14, 0, 0, 0, 0, time.UTC), true, desk.Settings{MaxOpen: 9}, j))
	d.Muster()
	haul := 0.0
	for _, id := range []string{"first", "A", "B"} {
		order := freight.Order{ID: id, Origin: livetest.Yard, Destination: livetest.Mill, Deadline: 600}
		sure(d.Post(&dayfile.Records[dayfile.Posting]{List: []dayfile.Posting{{Order: order}}}, desk.PostOptions{}))
		news, _ := d.News()
		haul = news.Posts[0].Haul.Minutes
	}
	sure(0, d.Publish("A", "T2"))
	sure(0, j.Commit(d.Changes()))

	for name, d := range map[string]*desk.Desk{"replaced": d, "restarted": sure(desk.Restore(sure(j.Shelf(journal.Current)), desk.Settings{}, j))} {
		options := sim.With(policy.Closest())
		options.Market = market.Trading
		board, trucks, err := sim.NewFleet(d.Muster(), options)
		sure(0, err)
		news, _ := d.News()
		board.Hear(news, &market.Outbox{})
		if work := board.Ledger().Barometer.Work; math.Abs(work-2*haul) > 1e-9 || trucks[0].State().Hauled != 0 || trucks[1].State().Hauled != haul {
			t.Errorf("%s, with hauls of %v: the flow is %v, and T2 has hauled %v", name, haul, work, trucks[1].State().Hauled)
		}
	}
}
