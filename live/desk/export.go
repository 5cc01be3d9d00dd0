package desk

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"time"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/journal"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/sim"
)

// Export returns a date as a day, and what was done on it as that day's plan, from
// the records on the date's shelf or the current ones. An order belongs to the date
// on which it ended. Those that are unfinished still are unserved, and those that
// were cancelled are only in the plan. If the date had road times, the plan's
// distances are those that roads gives. That may be nil, or return nil, for estimates.
func Export(records []journal.Record, roads func([]freight.Site) *freight.Roads) (*freight.Day, *freight.Plan, error) {
	var fleet roster
	var last head
	var orders []*order
	var errs []error
	for i := range records {
		switch r := &records[i]; {
		case r.Kind == rosterKind, r.Kind == dayKind:
			errs = append(errs, decode(r, &fleet))
		case r.Kind == headKind:
			errs = append(errs, decode(r, &last))
		case r.Kind == orderKind, r.Damage != nil:
			orders = append(orders, &order{})
			errs = append(errs, decode(r, orders[len(orders)-1]))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, nil, err
	}
	slices.SortFunc(orders, func(a, b *order) int { return cmp.Compare(a.Number, b.Number) })
	var cancelled []freight.Unserved
	orders = slices.DeleteFunc(orders, func(o *order) bool {
		if o.Status == Cancelled {
			cancelled = append(cancelled, freight.Unserved{Order: o.ID, Reason: o.History[len(o.History)-1].Reason})
		}
		return o.Status == Cancelled
	})
	day := dayOf(fleet.Day, orders)
	fleet.Clocks.elapse(day)
	if fleet.Roads != "" && roads != nil {
		day.Roads = roads(day.Sites())
	}
	plan, err := planOf(day, orders, last.Now)
	if err == nil && !(plan.KPIs.DistanceKm <= math.MaxFloat64) { // A truck has found a way that the roads lack.
		day.Roads = nil
		plan, err = planOf(day, orders, last.Now)
	}
	if err != nil {
		return nil, nil, err
	}
	plan.Cancelled = cancelled
	return day, plan, nil
}

// dayOf returns a day that stands by itself: nothing in it lies before its midnight or names what it lacks.
func dayOf(day freight.Day, orders []*order) *freight.Day {
	day.Orders = make([]freight.Order, len(orders))
	for i, o := range orders {
		day.Orders[i] = o.Order
	}
	ids := day.IDs()
	for i := range day.Orders {
		o := &day.Orders[i]
		if o.Earliest, o.Deadline = max(o.Earliest, 0), max(o.Deadline, 0); o.Cutoff != nil {
			o.Cutoff = new(max(*o.Cutoff, 0))
		}
		if _, here := ids.Orders[o.After]; !here {
			o.After, o.Gap = "", 0
		}
	}
	// A truck may have changed overnight, so that it no longer suits an order's pin.
	faults, _ := errors.AsType[freight.Faults](day.Validate())
	for _, f := range faults {
		if f.Field == "pinned" {
			day.Orders[f.Index].Pinned = ""
		}
	}
	return &day
}

func planOf(day *freight.Day, orders []*order, now float64) (*freight.Plan, error) {
	setup, err := freight.Compile(day)
	if err != nil {
		return nil, err
	}
	// Under that market, one truck that could have done an order explains why it is left. Otherwise every truck is asked.
	ids, world := day.IDs(), sim.NewWorld(setup, sim.Options{Market: market.Trading})
	done := slices.DeleteFunc(slices.Clone(orders), func(o *order) bool { return o.Status != Done })
	slices.SortStableFunc(done, func(a, b *order) int {
		return cmp.Or(cmp.Compare(a.Times.Depart, b.Times.Depart), cmp.Compare(a.Award, b.Award))
	})
	booked := make([]bool, len(orders))
	for _, o := range done {
		job := &setup.Jobs[ids.Orders[o.ID]]
		if booked[job.Order] = true; job.Follows != freight.Nobody && !booked[job.Follows] {
			job = job.Amended()
			job.Follows = freight.Nobody
		} else if job.Follows != freight.Nobody {
			// The driver knew how long the wait would be, so it counts as rest.
			job = job.Amended()
			job.Earliest = max(job.Earliest, orders[job.Follows].Times.Finish+job.Gap)
		}
		t := o.Times
		world.Record(ids.Trucks[o.Truck], job, &freight.Assignment{Depart: t.Depart, Start: t.Start, Finish: t.Finish, Lateness: t.Lateness})
	}
	plan := world.Plan()
	for i, o := range done {
		plan.Assignments[i].Recovery = o.Recovery != nil
	}
	for i := range plan.Unserved {
		if o := orders[ids.Orders[plan.Unserved[i].Order]]; o.Status != Open || o.Deadline > now {
			plan.Unserved[i].Reason = "it is still " + string(o.Status)
		}
	}
	return plan, nil
}

// A Picture is the date as it has gone and is expected to go on, for a timeline and a map.
type Picture struct {
	Midnight time.Time
	Day      *freight.Day
	// Plan has the assignments, the timelines and the end of the day.
	Plan *freight.Plan
}

// Picture returns the date with every order that has a truck.
func (d *Desk) Picture() *Picture {
	day := d.roster.Day
	day.Disruptions = &freight.Disruptions{}
	plan := &freight.Plan{Timelines: make([]freight.Timeline, len(d.trucks))}
	plan.KPIs.EndOfDay = d.Now()
	add := func(o *order, t *truck, times Times, segments []freight.Segment) {
		day.Orders = append(day.Orders, o.Order)
		plan.Assignments = append(plan.Assignments, freight.Assignment{Order: o.ID, Truck: t.ID, Lateness: times.Lateness})
		timeline := &plan.Timelines[t.state.Number]
		timeline.Segments, plan.KPIs.EndOfDay = append(timeline.Segments, segments...), max(plan.KPIs.EndOfDay, times.Finish)
	}
	for o := range d.each {
		if o.Status == Done {
			add(o, d.truckByID[o.Truck], o.Times, o.Segments)
		}
	}
	for i, t := range d.trucks {
		slices.SortStableFunc(plan.Timelines[i].Segments, func(a, b freight.Segment) int { return cmp.Compare(a.Begin, b.Begin) })
		for o, trip := range d.plan(t, true) {
			if trip != nil {
				add(o, t, trip.times(), trip.drawn(o))
			}
		}
		if t.BrokeDown != nil {
			day.Disruptions.Breakdowns = append(day.Disruptions.Breakdowns, freight.Breakdown{Truck: t.ID, At: *t.BrokeDown})
		}
	}
	d.roster.Clocks.elapse(&day)
	return &Picture{d.Midnight(), &day, plan}
}
