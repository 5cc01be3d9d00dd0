package near

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/districts/cvrp"
)

func TestListsAreTheNearestStops(t *testing.T) {
	p := cvrp.Clustered(rand.New(rand.NewPCG(1, 1)), 400, 3, 50)
	copy(p.Points[300:], p.Points[:50])
	withMatrix := &cvrp.Problem{Demands: p.Demands}
	for a := range p.Nodes() {
		for b := range p.Nodes() {
			withMatrix.Matrix = append(withMatrix.Matrix, p.Distance(a, b))
		}
	}
	for _, lists := range []Lists{Find(p, 10, 2), Find(withMatrix, 10, 1)} {
		for stop := 1; stop < p.Nodes(); stop++ {
			var got, want []float64
			for other := 1; other < p.Nodes(); other++ {
				if other != stop {
					want = append(want, p.Distance(stop, other))
				}
			}
			for _, other := range lists[stop] {
				got = append(got, p.Distance(stop, int(other)))
			}
			if slices.Sort(want); !slices.Equal(got, want[:10]) {
				t.Fatalf("stop %d has neighbours at %v, want %v", stop, got, want[:10])
			}
		}
	}
}

func TestStopsAtOneAddressListDifferentNeighbours(t *testing.T) {
	p := &cvrp.Problem{Points: slices.Repeat([]cvrp.Point{{X: 3, Y: 4}}, 500), Demands: make([]int, 500)}
	listed := make([]int, p.Nodes())
	for _, stop := range slices.Concat(Find(p, 10, 1)...) {
		listed[stop]++
	}
	if least, most := slices.Min(listed[1:]), slices.Max(listed); least < 5 || most > 20 {
		t.Errorf("a stop is on from %d to %d lists", least, most)
	}
}

func BenchmarkFind(b *testing.B) {
	p := cvrp.Uniform(rand.New(rand.NewPCG(1, 1)), 30_000, 50)
	for b.Loop() {
		Find(p, 64, 1)
	}
}
