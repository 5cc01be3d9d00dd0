package dispatcher

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

func TestAViewHoldsTheNearestTrucks(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		// On a coarse grid, many share a place or a latitude.
		side, trucks := 1+rng.IntN(8), 2+rng.Int32N(60)
		somewhere := func() freight.State {
			return freight.State{At: &freight.Stop{Point: freight.PointAt(51+float64(rng.IntN(side))/10, float64(rng.IntN(side))/10)}}
		}
		view := rng.IntN(int(trucks) - 1)
		b := New(&freight.Rules{Basic: true}, Options{Dials: market.Dials{View: &view}})
		var moves []market.Report
		for truck := range trucks {
			b.Join(market.Join{Truck: truck, State: somewhere()})
			if rng.IntN(2) == 0 {
				moves = append(moves, market.Report{Truck: truck, Order: freight.Nobody, State: somewhere()})
			}
		}
		b.Hear(&market.News{Reports: moves}, &market.Outbox{})
		for truck := range trucks {
			var all ranking
			for other := range trucks {
				all = append(all, b.distance(truck, other))
			}
			if all.sort(); !slices.Equal(b.inView(truck), all[:view+1]) {
				t.Fatalf("T%d sees %v, not %v", truck, b.inView(truck), all[:view+1])
			}
		}
	}
}
