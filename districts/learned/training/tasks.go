package training

import (
	"math"
	"math/rand/v2"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/internal/routenet"
)

type point = routenet.Point

// between draws a number whose logarithm is uniform.
func between(rng *rand.Rand, low, high float64) float64 {
	return low * math.Pow(high/low, rng.Float64())
}

// around draws a point at some distance from the middle of the unit square.
func around(rng *rand.Rand, distance float64) point {
	sin, cos := math.Sincos(2 * math.Pi * rng.Float64())
	return point{X: 0.5 + distance*cos, Y: 0.5 + distance*sin}
}

// uniformTask is the benchmark of Nazari et al.: depot and stops uniform in a square,
// demands from 1 to 9, and a capacity of 30, 40 and 50 at 20, 50 and 100 stops.
func uniformTask(rng *rand.Rand, stops int) *routenet.Task {
	p := cvrp.Uniform(rng, stops, int(math.Round(min(30+float64(stops-20)/3, 30+float64(stops)/5))))
	return routenet.TaskOf(p, routenet.AllStops(p))
}

// scatter draws stops in about the unit square: even, in a strip, or in clusters
// of unlike sizes, and now and then several at one address.
func scatter(rng *rand.Rand, stops int) []point {
	type cluster struct {
		centre point
		spread float64
	}
	clusters := make([]cluster, 1+rng.IntN(6))
	for i := range clusters {
		clusters[i] = cluster{point{X: rng.Float64(), Y: rng.Float64()}, between(rng, 0.03, 0.3)}
	}
	even, repeats, height := min(1, max(0, 2*rng.Float64()-0.6)), max(0, rng.Float64()-0.6), between(rng, 0.35, 1)
	points := make([]point, stops)
	for i := range points {
		p := point{X: rng.Float64(), Y: rng.Float64()}
		if rng.Float64() >= even {
			c := clusters[rng.IntN(len(clusters))]
			p = point{X: c.centre.X + c.spread*rng.NormFloat64(), Y: c.centre.Y + c.spread*rng.NormFloat64()}
		}
		points[i] = point{X: p.X, Y: 0.5 + (p.Y-0.5)*height}
		if i > 0 && rng.Float64() < repeats {
			points[i] = points[rng.IntN(i)]
		}
	}
	return points
}

// towns draws stops as settlements lie, dense here and a hundred times sparser there:
// each is at the address of an earlier one, or at a distance from it that has a heavy tail.
func towns(rng *rand.Rand, stops int) []point {
	tail, repeats, least := between(rng, 0.6, 1.5), 0.4*rng.Float64(), between(rng, 0.003, 0.02)
	points := []point{around(rng, 0.3*rng.Float64())}
	for len(points) < stops {
		p := points[rng.IntN(len(points))]
		if rng.IntN(2) == 0 {
			p = points[len(points)-1] // so that hamlets grow too
		}
		if rng.Float64() >= repeats {
			step := around(rng, min(0.6, least*math.Pow(1-rng.Float64(), -1/tail)))
			p = point{X: p.X + step.X - 0.5, Y: p.Y + step.Y - 0.5}
		}
		points = append(points, p)
	}
	return points
}

// partOfCity draws a task without demands. Its depot may lie far outside, a vehicle
// may come in partly loaded, and the work may go on elsewhere.
func partOfCity(rng *rand.Rand, stops int, farthest float64) (*routenet.Task, routenet.Start) {
	t := &routenet.Task{Stops: scatter(rng, stops), Depot: around(rng, between(rng, 0.4, farthest))}
	if rng.IntN(4) == 0 {
		t.Depot = around(rng, 0.5*rng.Float64())
	}
	if rng.IntN(4) > 0 {
		exit := around(rng, between(rng, 0.4, 2))
		t.Exit = &exit
	}
	var start routenet.Start
	if rng.IntN(4) > 0 {
		start.Vehicle = routenet.Vehicle{Away: true, At: around(rng, between(rng, 0.4, 2)), Load: rng.Float64()}
	}
	return t, start
}

// districtTask draws a district with one of five kinds of demand, for vehicles that hold from 2.5 to 150 stops.
func districtTask(rng *rand.Rand, stops int) (*routenet.Task, routenet.Start) {
	t, start := partOfCity(rng, stops, 8)
	kind, total := rng.IntN(5), 0.0
	for range stops {
		demand := [...]float64{1, float64(1 + rng.IntN(9)), float64(1 + rng.IntN(100)), float64(50 + rng.IntN(51)), math.Floor(between(rng, 1, 100))}[kind]
		t.Demands, t.Capacity, total = append(t.Demands, demand), max(t.Capacity, demand), total+demand
	}
	perRoute := between(rng, 2.5, 30)
	if rng.IntN(6) == 0 {
		perRoute = between(rng, 30, 150)
	}
	t.Capacity = max(t.Capacity, math.Round(perRoute*total/float64(stops)))
	start.Load = math.Floor(start.Load * t.Capacity)
	return t, start
}

// cityTask draws districts' centroids. A demand is what is left of a district's after
// whole vehicle loads, which cost the same in any order.
func cityTask(rng *rand.Rand, districts int) (*routenet.Task, routenet.Start) {
	t, start := partOfCity(rng, districts, 3)
	t.Split, t.Capacity = true, 1
	if rng.IntN(2) == 0 {
		t.Exit = nil
	}
	most := min(1, between(rng, 0.05, 20))
	for range districts {
		t.Demands = append(t.Demands, most*(1-rng.Float64()))
	}
	return t, start
}
