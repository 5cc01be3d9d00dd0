package main

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/districts/cvrp"
)

// varied returns a problem on a grid of 1,000 by 1,000 whose depot, clusters and demands vary
// with the seed, in the ways that CVRPLIB's X set does. The search's constants are tuned on these.
func varied(seed uint64, stops int, perRoute float64) *cvrp.Problem {
	random := rand.New(rand.NewPCG(seed, 0))
	p := cvrp.Uniform(random, stops, 0)
	city := cvrp.Clustered(random, stops, 3+random.IntN(6), 0)
	copy(p.Points[1:], city.Points[1:1+stops*int(seed%3)/2])
	p.Points[0] = []cvrp.Point{{}, {X: 0.5, Y: 0.5}, p.Points[0]}[random.IntN(3)]
	total := 0
	for node, at := range p.Points {
		p.Points[node] = cvrp.Point{X: math.Round(1000 * at.X), Y: math.Round(1000 * at.Y)}
		if node == 0 {
			continue
		}
		span := [][2]int{{1, 1}, {1, 10}, {5, 10}, {1, 100}, {50, 100}, {1, 50}, {1, 10}}[seed%7]
		if seed%7 == 5 && (at.X < 0.5) == (at.Y < 0.5) || seed%7 == 6 && random.IntN(5) == 0 {
			span = [2]int{50, 100}
		}
		p.Demands[node] = span[0] + random.IntN(span[1]-span[0]+1)
		total, p.Capacity = total+p.Demands[node], max(p.Capacity, p.Demands[node])
	}
	p.Capacity = max(p.Capacity, int(math.Ceil(perRoute*float64(total)/float64(stops))))
	p.Name, p.Metric = fmt.Sprintf("varied-%d-n%d-r%g", seed, stops, perRoute), cvrp.Rounded
	return p
}

// towns returns a land in ten labelled districts whose stops lie in tight knots, often several at
// one address, with a few in between. Each gets one parcel.
func towns(seed uint64, stops, capacity int) *cvrp.Problem {
	random := rand.New(rand.NewPCG(seed, 0))
	p := cvrp.Uniform(random, stops, capacity)
	p.Name, p.Districts = fmt.Sprintf("towns-%d-n%d", seed, stops), make([]string, stops+1)
	about := func(at cvrp.Point, spread float64) cvrp.Point {
		return cvrp.Point{X: at.X + spread*random.NormFloat64(), Y: at.Y + spread*random.NormFloat64()}
	}
	middle, centres := cvrp.Point{X: 0.5, Y: 0.5}, make([]cvrp.Point, 24)
	for i := range centres {
		centres[i] = about(middle, 0.18)
	}
	p.Points[0] = about(middle, 0.1)
	for stop := 1; stop <= stops; stop++ {
		at := about(centres[random.IntN(1+random.IntN(len(centres)))], 0.014)
		switch earlier, kind := p.Points[1+random.IntN(stop)], random.Float64(); {
		case kind < 0.02:
			at = about(middle, 0.2)
		case kind < 0.35:
			at = earlier
		case kind < 0.7:
			at = about(earlier, 0.003)
		}
		seat := slices.MinFunc(centres[:10], func(a, b cvrp.Point) int { return cmp.Compare(at.Distance(a), at.Distance(b)) })
		p.Points[stop], p.Demands[stop], p.Districts[stop] = at, 1, fmt.Sprint(slices.Index(centres, seat))
	}
	return p
}
