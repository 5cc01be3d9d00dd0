package stream_test

import (
	"testing"

	"github.com/dray-fleet/dray/internal/stream"
)

func TestNeighbouringSeedsPurposesAndPathsShareNoStream(t *testing.T) {
	seen := map[uint64]bool{}
	for seed := range uint64(20) {
		for purpose := stream.Demand; purpose <= stream.History; purpose++ {
			for i := range uint64(400) {
				seen[stream.Seed(seed, purpose, i/20, i%20)] = true
			}
		}
	}
	if want := 20 * int(stream.History) * 400; len(seen) != want {
		t.Errorf("%d streams of %d are distinct", len(seen), want)
	}
}
