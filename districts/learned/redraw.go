package learned

import (
	"context"
	"slices"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/internal/near"
	"github.com/dray-fleet/dray/districts/internal/routenet"
	"github.com/dray-fleet/dray/internal/parallel"
	"github.com/dray-fleet/dray/internal/stream"
)

// The districts are redrawn up to mostRedraws times. A new one has about drawnStops, the
// most that the shipped network was trained on, and drawnRoutes or more.
const mostRedraws, drawnStops, drawnRoutes = 8, 160, 3

// redraw mends what routing district by district leaves: part-filled vehicles, and routes that stop
// at a border. Each time, it draws new districts around whole neighbouring routes, has the district
// network route each from nothing, and keeps the shorter of its old and new routes. If ctx
// ends, it returns the routes so far.
func redraw(ctx context.Context, p *cvrp.Problem, routes cvrp.Routes, o Options, times int) (_ cvrp.Routes, err error) {
	stops := p.Nodes() - 1
	count := max(min(1+stops/drawnStops, len(routes)/drawnRoutes), 1+int(float64(stops)/(fill*float64(o.DistrictStops))))
	if count == 1 {
		times = min(times, 1)
	}
	decoders := make([]decoder, min(o.Threads, count))
	for time := uint64(0); time < uint64(times) && err == nil; time++ {
		drawn := near.Divide(p, routes, func(route []int) []int { return route }, count, stream.New(o.Seed, stream.RouteDecoding, redrawStream, time))
		err = parallel.Each(len(decoders), len(drawn), func(worker, i int) error {
			stops, d := slices.Concat(drawn[i]...), &decoders[worker]
			if len(stops) > o.DistrictStops {
				return nil
			}
			d.decoding, d.rng = o.Decoding, stream.New(o.Seed, stream.RouteDecoding, redrawStream, time, uint64(i))
			tours, err := d.decode(ctx, o.Model.district, routenet.TaskOf(p, stops), []routenet.Start{{}}, o.Width)
			if err != nil {
				return err
			}
			if fresh := drive(cvrp.Routes{nil}, tours[0], stops); p.Length(fresh) < p.Length(drawn[i]) {
				drawn[i] = fresh
			}
			return nil
		})
		routes = slices.Concat(drawn...)
	}
	return routes, err
}
