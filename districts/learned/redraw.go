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

// leastWidth is the narrowest beam whose routes often beat the first ones.
const leastWidth = 5

// redraw mends what routing district by district leaves: part-filled vehicles, and routes that stop
// at a border. Each time, it draws new districts around whole neighbouring routes, has the district
// network route each from nothing, and keeps the shorter of its old and new routes. If ctx
// ends, it returns the routes so far.
func redraw(ctx context.Context, p *cvrp.Problem, routes cvrp.Routes, o Options) (_ cvrp.Routes, err error) {
	stops := p.Nodes() - 1
	count := max(min(1+stops/drawnStops, len(routes)/drawnRoutes), 1+int(float64(stops)/(fill*float64(o.DistrictStops))))
	// Together they take about as long as the first routes did.
	times, width := min(mostRedraws, DefaultWidth(stops)/leastWidth-1), min(o.Width, max(o.Width/10, leastWidth))
	if count == 1 {
		times = min(times, 1)
	}
	decoders := make([]decoder, min(o.Threads, count))
	for time := 0; time < times && err == nil; time++ {
		drawn := near.Divide(p, routes, func(route []int) []int { return route }, count, stream.New(o.Seed, stream.RouteDecoding, redrawStream, uint64(time)))
		err = parallel.Each(len(decoders), len(drawn), func(worker, i int) error {
			stops, d := slices.Concat(drawn[i]...), &decoders[worker]
			if len(stops) > o.DistrictStops {
				return nil
			}
			d.decoding, d.rng = o.Decoding, stream.New(o.Seed, stream.RouteDecoding, redrawStream, uint64(time), uint64(i))
			tours, err := d.decode(ctx, o.Model.district, routenet.TaskOf(p, stops), []routenet.Start{{}}, width)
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
