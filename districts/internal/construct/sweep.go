package construct

import (
	"cmp"
	"math"
	"slices"

	"github.com/dray-fleet/dray/districts/cvrp"
)

// Sweep is Gillett and Miller's method. A ray turns about the depot and fills one
// vehicle after another, and each vehicle's stops are then put in a good order. It
// keeps the best of both directions from several starting angles, and does not heed
// the number of vehicles. The problem must have points.
//
// Once hurry reports true it finishes the turn in hand, with stops in the ray's order.
func Sweep(p *cvrp.Problem, hurry func() bool) cvrp.Routes {
	angles, stops := make([]float64, p.Nodes()), make([]int, p.Nodes()-1)
	for i := range stops {
		at := p.Points[i+1]
		stops[i], angles[i+1] = i+1, math.Atan2(at.Y-p.Points[0].Y, at.X-p.Points[0].X)
	}
	slices.SortStableFunc(stops, func(a, b int) int { return cmp.Compare(angles[a], angles[b]) })
	best := turn(p, stops, hurry)
	if len(best) < 2 {
		return best
	}
	// A turn costs about the stops times the stops of a route.
	const work, mostStarts = 4_000_000, 16
	starts := min(max(work/(len(stops)*len(stops)/len(best)), 1), mostStarts, len(stops))
	for try := 1; try < 2*starts && !hurry(); try++ {
		first := try / 2 * len(stops) / starts
		order := slices.Concat(stops[first:], stops[:first])
		if try%2 == 1 {
			slices.Reverse(order)
		}
		if routes := turn(p, order, hurry); p.Length(routes) < p.Length(best) {
			best = routes
		}
	}
	return best
}

// turn fills vehicles with stops in the given order.
func turn(p *cvrp.Problem, stops []int, hurry func() bool) cvrp.Routes {
	var routes cvrp.Routes
	for len(stops) > 0 {
		tour, tally := []int{0, stops[0], 0}, p.Tally(stops[:1])
		for stops = stops[1:]; len(stops) > 0; stops = stops[1:] {
			stop, from := stops[0], 1
			if hurry() {
				from = len(tour) - 1
			}
			place, detour := cheapest(p, tour, from, stop)
			grown := cvrp.Tally{Length: tally.Length + detour, Service: tally.Service + p.ServiceAt(stop), Load: tally.Load + p.Demands[stop]}
			if !p.Fits(grown) {
				break
			}
			tour, tally = slices.Insert(tour, place, stop), grown
		}
		for twoOpt(p, tour, hurry) || shift(p, tour, hurry) { //nolint:revive // the calls do the work
		}
		routes = append(routes, tour[1:len(tour)-1])
	}
	return routes
}

// cheapest returns the place in a tour, from some place on, where a stop adds least.
func cheapest(p *cvrp.Problem, tour []int, from, stop int) (place int, detour float64) {
	detour = math.Inf(1)
	for i := from; i < len(tour); i++ {
		if d := p.Distance(tour[i-1], stop) + p.Distance(stop, tour[i]) - p.Distance(tour[i-1], tour[i]); d < detour {
			place, detour = i, d
		}
	}
	return place, detour
}

// shorter is true only of a gain too large to be rounding, which could go round in circles.
func shorter(after, before float64) bool { return after < before*(1-1e-12) }

// twoOpt reverses each stretch of a tour that is shorter so, and reports whether there was one.
func twoOpt(p *cvrp.Problem, tour []int, hurry func() bool) (gained bool) {
	for i := 1; i < len(tour)-2 && !hurry(); i++ {
		for j := i + 1; j < len(tour)-1; j++ {
			a, b, c, d := tour[i-1], tour[i], tour[j], tour[j+1]
			if shorter(p.Distance(a, c)+p.Distance(b, d), p.Distance(a, b)+p.Distance(c, d)) {
				slices.Reverse(tour[i : j+1])
				gained = true
			}
		}
	}
	return gained
}

// shift moves each stop to its cheapest place, and reports whether that gained anything.
func shift(p *cvrp.Problem, tour []int, hurry func() bool) (gained bool) {
	for i := 1; i < len(tour)-1 && !hurry(); i++ {
		stop, legs := tour[i], p.Distance(tour[i-1], tour[i])+p.Distance(tour[i], tour[i+1])
		direct := p.Distance(tour[i-1], tour[i+1])
		rest := slices.Delete(tour, i, i+1)
		place, detour := cheapest(p, rest, 1, stop)
		if shorter(direct+detour, legs) {
			gained = true
		} else {
			place = i
		}
		tour = slices.Insert(rest, place, stop)
	}
	return gained
}
