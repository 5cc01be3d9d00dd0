package learned

import (
	"context"
	"math"
	"slices"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/internal/routenet"
)

// cityWidth is the widest that the city network searches.
const cityWidth = 16

// A hierarchy routes the districts in turn.
type hierarchy struct {
	problem *cvrp.Problem
	options Options
	decoder
	// legs are the ways in which the last district may have been routed, the most promising first.
	legs []*leg
}

// A leg is a tour of a district, and the legs before it. The first has no stops.
type leg struct {
	routenet.Tour
	stops  []int
	before *leg
}

// route serves a district, after which the work goes on at exit, or ends if that is nil.
func (h *hierarchy) route(ctx context.Context, d *district, exit *point) error {
	if d.parts == nil {
		return h.routeStops(ctx, d.stops, exit)
	}
	waiting := slices.Clone(d.parts)
	// The city network chooses one district ahead, so that each knows where to send
	// its last vehicle. It goes by the vehicle that the district before handed back.
	var current *district
	for len(waiting) > 0 {
		i, err := h.choose(ctx, h.vehicleAfter(current), waiting, exit)
		if err != nil {
			return err
		}
		next := waiting[i]
		if current != nil {
			if err := h.route(ctx, current, h.gate(current, next)); err != nil {
				return err
			}
		}
		current, waiting = next, slices.Delete(waiting, i, i+1)
	}
	return h.route(ctx, current, exit)
}

// vehicleAfter predicts the vehicle that will leave d, the next district to be routed, if any.
func (h *hierarchy) vehicleAfter(d *district) routenet.Vehicle {
	v, capacity := h.legs[0].End, float64(h.problem.Capacity)
	if d == nil {
		return v
	}
	if !v.Away {
		v.Load = capacity
	}
	if v.Load -= h.remainder(d); v.Load < 0 {
		v.Load += capacity
	}
	return routenet.Vehicle{Away: true, At: d.centre, Load: v.Load}
}

// remainder returns a district's demand without the whole loads that leave some over.
// Those cost the same in any order of the districts.
func (h *hierarchy) remainder(d *district) float64 {
	capacity := float64(h.problem.Capacity)
	return d.demand - capacity*max(0, math.Ceil(d.demand/capacity)-1)
}

// choose returns the index of the first district in the city network's tour of them all.
func (h *hierarchy) choose(ctx context.Context, v routenet.Vehicle, districts []*district, exit *point) (int, error) {
	if len(districts) == 1 {
		return 0, nil
	}
	task := &routenet.Task{Depot: point(h.problem.Points[0]), Stops: centres(districts), Capacity: float64(h.problem.Capacity), Exit: exit, Split: true}
	stops := 0
	for _, d := range districts {
		task.Demands, stops = append(task.Demands, h.remainder(d)), stops+len(d.stops)
	}
	// Planning anew at each step must not take longer than routing the stops.
	width := max(1, min(h.options.Width, cityWidth, h.options.Width*stops/(2*len(districts)*len(districts))))
	tours, err := h.decode(ctx, h.options.Model.city, task, []routenet.Start{{Vehicle: v}}, width)
	if err != nil {
		return 0, err
	}
	visits := tours[0].Visits
	return visits[slices.IndexFunc(visits, func(stop int) bool { return stop != routenet.Home })], nil
}

// gate returns about where a vehicle from one district will first stop in the next.
func (h *hierarchy) gate(from, to *district) *point {
	points := places(h.problem, to.stops)
	edge := points[nearest(points, from.centre)]
	return &point{X: (edge.X + to.centre.X) / 2, Y: (edge.Y + to.centre.Y) / 2}
}

// routeStops has the district network carry on from the legs so far.
func (h *hierarchy) routeStops(ctx context.Context, stops []int, exit *point) error {
	task := routenet.TaskOf(h.problem, stops)
	task.Exit = exit
	starts := make([]routenet.Start, len(h.legs))
	for i, l := range h.legs {
		starts[i] = routenet.Start{Vehicle: l.End, Handicap: l.Length - h.legs[0].Length}
	}
	tours, err := h.decode(ctx, h.options.Model.district, task, starts, h.options.Width)
	if err != nil {
		return err
	}
	legs := make([]*leg, len(tours))
	for i, tour := range tours {
		legs[i] = &leg{Tour: tour, stops: stops, before: h.legs[tour.Start]}
	}
	h.legs = legs
	return nil
}

// result joins the best leg and those before it.
func (h *hierarchy) result() (r Result) {
	var legs []*leg
	for l := h.legs[0]; l.before != nil; l = l.before {
		legs = append(legs, l)
	}
	r.Routes = cvrp.Routes{nil}
	for _, l := range slices.Backward(legs) {
		r.Districts, r.Routes = append(r.Districts, l.stops), drive(r.Routes, l.Tour, l.stops)
	}
	return r
}
