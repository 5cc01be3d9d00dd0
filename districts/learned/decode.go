package learned

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/internal/routenet"
)

// handOvers is the most vehicles, each at the end of another tour, that a beam offers the next district.
const handOvers = 8

// mirrorWidth is the width from which two beams of half that, one on the mirror image, do better than one.
const mirrorWidth = 32

// A decoder turns tasks into tours, on one goroutine.
type decoder struct {
	routenet.Decoder
	decoding Decoding
	rng      *rand.Rand
}

// decode returns at least one tour, the best first. Only a beam takes or gives more than one.
func (d *decoder) decode(ctx context.Context, net *routenet.Network, task *routenet.Task, starts []routenet.Start, width int) ([]routenet.Tour, error) {
	d.Read(net, task)
	switch d.decoding {
	case Greedy:
		return []routenet.Tour{d.Greedy(starts[0])}, ctx.Err()
	case Sample:
		tour, err := d.Sample(ctx, starts[0], width, d.rng)
		return []routenet.Tour{tour}, err
	}
	keep := min(width, handOvers)
	if width < mirrorWidth {
		return d.Beam(ctx, starts, width, keep)
	}
	tours, err := d.Beam(ctx, starts, (width+1)/2, keep)
	if err != nil {
		return nil, err
	}
	d.Mirror()
	mirrored, err := d.Beam(ctx, starts, width/2, keep)
	tours = append(tours, mirrored...)
	slices.SortStableFunc(tours, routenet.ByCost)
	return tours, err
}

// drive adds a tour of some stops to routes, whose last is that of the vehicle which begins it.
func drive(routes cvrp.Routes, tour routenet.Tour, stops []int) cvrp.Routes {
	for _, visit := range tour.Visits {
		if last := len(routes) - 1; visit == routenet.Home {
			routes = append(routes, nil)
		} else {
			routes[last] = append(routes[last], stops[visit])
		}
	}
	return routes
}
