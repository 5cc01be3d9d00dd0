package cvrp

import (
	"fmt"
	"math"
	"math/rand/v2"
)

// Uniform returns the problem that papers on learned routing use: a depot and stops
// anywhere in the unit square, with demands from 1 to 9. Their capacities are 30,
// 40 and 50 for 20, 50 and 100 stops.
func Uniform(random *rand.Rand, stops, capacity int) *Problem {
	p := &Problem{
		Name:     fmt.Sprintf("uniform-%d", stops),
		Points:   make([]Point, stops+1),
		Demands:  make([]int, stops+1),
		Capacity: capacity,
	}
	for node := range p.Points {
		p.Points[node] = Point{random.Float64(), random.Float64()}
		if node > 0 {
			p.Demands[node] = 1 + random.IntN(9)
		}
	}
	return p
}

// Clustered returns a city in the unit square, with the depot and demands of
// [Uniform]. Each stop lies normally distributed about the centre of one of the
// districts, which differ in spread and number of stops, and is labelled with it.
func Clustered(random *rand.Rand, stops, districts, capacity int) *Problem {
	p := Uniform(random, stops, capacity)
	p.Name, p.Districts = fmt.Sprintf("clustered-%d", stops), make([]string, stops+1)
	type district struct {
		centre        Point
		spread, share float64
	}
	city := make([]district, districts)
	for i := range city {
		city[i] = district{
			centre: Point{0.1 + 0.8*random.Float64(), 0.1 + 0.8*random.Float64()},
			spread: (0.08 + 0.12*random.Float64()) / math.Sqrt(float64(districts)),
			share:  0.3 + 0.7*random.Float64(),
		}
	}
	for stop := 1; stop <= stops; {
		i := random.IntN(districts)
		d := city[i]
		at := Point{d.centre.X + d.spread*random.NormFloat64(), d.centre.Y + d.spread*random.NormFloat64()}
		if random.Float64() < d.share && min(at.X, at.Y) >= 0 && max(at.X, at.Y) <= 1 {
			p.Points[stop], p.Districts[stop] = at, fmt.Sprintf("D%d", i+1)
			stop++
		}
	}
	return p
}
