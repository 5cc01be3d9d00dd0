package nearby_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/dray-fleet/dray/internal/nearby"
)

func TestNearestAgreesWithTryingEveryPoint(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	// A coarse grid makes many ties.
	draw := func() nearby.Point {
		return nearby.Point{float64(rng.IntN(9)), float64(rng.IntN(9)), float64(rng.IntN(2))}
	}
	for size := range 120 {
		points := make([]nearby.Point, size)
		for i := range points {
			points[i] = draw()
		}
		tree := nearby.New(points)
		for every := int32(1); every < 20; every++ {
			centre, want, least := draw(), int32(-1), math.Inf(1)
			passes := func(number int32) bool { return number%every == every-1 }
			for i, p := range points {
				x, y, z := p[0]-centre[0], p[1]-centre[1], p[2]-centre[2]
				if d := x*x + y*y + z*z; d < least && passes(int32(i)) {
					want, least = int32(i), d
				}
			}
			if got, squared := tree.Nearest(centre, passes); got != want || squared != least {
				t.Fatalf("%d points: got %d at %v, want %d at %v", size, got, squared, want, least)
			}
		}
	}
}
