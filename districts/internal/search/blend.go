package search

import (
	"math"

	"github.com/dray-fleet/dray/districts/cvrp"
)

// blend returns the best of a solution and a rival, which may break limits. Wherever some
// routes of one serve the same stops as some routes of the other, it takes the shorter set
// that fits. So a gain in one corner is kept though another corner is worse for the moment.
// Best is nil until there has been a solution.
func blend(p *cvrp.Problem, best cvrp.Routes, tours []tour) cvrp.Routes {
	rival := make(cvrp.Routes, len(tours))
	for i, t := range tours {
		rival[i] = t.stops
	}
	if best == nil {
		if _, err := p.Score(rival); err != nil {
			return nil
		}
		return rival
	}
	// Stops that share a route in either fall into one region.
	parent := make([]int, p.Nodes())
	for stop := range parent {
		parent[stop] = stop
	}
	region := func(stop int) int {
		for parent[stop] != stop {
			stop, parent[stop] = parent[stop], parent[parent[stop]]
		}
		return stop
	}
	for _, routes := range []cvrp.Routes{best, rival} {
		for _, route := range routes {
			for _, stop := range route[1:] {
				parent[region(stop)] = region(route[0])
			}
		}
	}
	gain, extra := make([]float64, p.Nodes()), make([]int, p.Nodes())
	for _, route := range best {
		gain[region(route[0])] += p.Tally(route).Length
		extra[region(route[0])]--
	}
	for _, route := range rival {
		t := p.Tally(route)
		if !p.Fits(t) {
			t.Length = math.Inf(1)
		}
		gain[region(route[0])] -= t.Length
		extra[region(route[0])]++
	}
	if p.Vehicles > 0 {
		ration(gain, extra, p.Vehicles-len(best))
	}
	blended := make(cvrp.Routes, 0, len(best))
	for side, routes := range []cvrp.Routes{best, rival} {
		for _, route := range routes {
			if (gain[region(route[0])] > 0) == (side == 1) {
				blended = append(blended, route)
			}
		}
	}
	return blended
}

// ration cancels the gains of regions that need more vehicles than are free.
func ration(gain []float64, extra []int, free int) {
	for r := range gain {
		if gain[r] > 0 && extra[r] < 0 {
			free -= extra[r]
		}
	}
	for r := range gain {
		switch {
		case gain[r] <= 0 || extra[r] <= 0:
		case extra[r] > free:
			gain[r] = 0
		default:
			free -= extra[r]
		}
	}
}
