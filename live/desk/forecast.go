package desk

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/schedule"
)

// A trip is how an order is expected to go, given all that has been reported of it.
type trip struct {
	freight.Trip
	after freight.State
	// segments run from the truck's state on. They are there only if asked for.
	segments []freight.Segment
}

func (t *trip) times() Times { return Times{t.Depart, t.Start, t.Finish, t.Lateness} }

// rulesFor returns the rules that price a trip. A planner or a driver may take one
// for which there is no road, and its legs are then estimated.
func (d *Desk) rulesFor(state *freight.State, o *order, depart float64) *freight.Rules {
	if d.Roads() != nil && math.IsInf(d.rules.Price(state, o.job, depart).Finish, 1) {
		return d.roadless
	}
	return d.rules
}

// foresee prices an order for a truck that sets off no sooner than depart, and
// corrects that by the reports.
func (d *Desk) foresee(before freight.State, o *order, depart float64, detailed bool) trip {
	if o.NextShift && before.Free < d.dayLength() {
		worked := new(before.Free)
		if !before.Used {
			worked = nil
		}
		before = d.shiftFrom(&before, worked, 1)
	}
	t, rules := trip{after: before}, d.rulesFor(&before, o, depart)
	if t.Trip = rules.Do(&t.after, o.job, depart, nil); rules != d.rules {
		t.Refusal |= freight.Unreachable
	}
	if detailed {
		actual := freight.AsExpected()
		rules.Do(&before, o.job, depart, &actual)
		t.segments = actual.Segments
	}
	start := t.Start
	if o.Status == Started {
		start = o.Times.Start
	}
	t.retime(o, start, t.Finish+(start-t.Start)+o.Delay)
	if o.From != nil {
		t.Depart = o.Times.Depart
	}
	return t
}

// retime stretches a trip to another start and finish.
func (t *trip) retime(o *order, start, finish float64) {
	finish = max(finish, start)
	if start == t.Start && finish == t.Finish {
		return
	}
	depart := min(t.Depart, start)
	between := func(at, from, to, newFrom, newTo float64) float64 {
		if to <= from {
			return newFrom
		}
		return newFrom + (at-from)/(to-from)*(newTo-newFrom)
	}
	moved := func(at float64) float64 {
		if at < t.Start {
			return between(at, t.Depart, t.Start, depart, start)
		}
		return between(at, t.Start, t.Finish, start, finish)
	}
	for i := range t.segments {
		s := &t.segments[i]
		s.Begin, s.End = moved(s.Begin), moved(s.End)
	}
	if o.job.AtDestination {
		t.Measured = max(t.Measured+finish-t.Finish, start)
	} else {
		t.Measured = start
	}
	t.Depart, t.Start, t.Finish, t.Lateness, t.after.Free = depart, start, finish, o.job.Lateness(t.Measured), finish
}

// queueTrips returns a trip for each order of a truck's queue.
func (d *Desk) queueTrips(t *truck) []trip {
	trips, state := make([]trip, len(t.queue)), t.state
	for i, o := range t.queue {
		trips[i] = d.foresee(state, o, o.Times.Depart, false)
		state = trips[i].after
	}
	return trips
}

// outlook returns how a truck is expected to stand once this shift's published orders are done.
func (d *Desk) outlook(t *truck) freight.State {
	if n := d.thisShift(t); n > 0 {
		return d.queueTrips(t)[n-1].after
	}
	return t.state
}

// sequence returns a truck's orders as it is to do them: of each shift, the published and then the tentative ones.
func (d *Desk) sequence(t *truck) []*order {
	published, tentative := d.thisShift(t), 0
	for published < len(t.queue) && tentative < len(t.schedule) && t.schedule[tentative].job.Earliest < d.dayLength() {
		tentative++
	}
	return slices.Concat(t.queue[:published], t.schedule[:tentative], t.queue[published:], t.schedule[tentative:])
}

// plan yields a truck's orders in sequence, each with its
// trip. That is nil if the truck is not expected to do the order after all.
func (d *Desk) plan(t *truck, detailed bool) func(yield func(*order, *trip) bool) {
	return func(yield func(*order, *trip) bool) {
		state := t.state
		for _, o := range d.sequence(t) {
			depart := o.Times.Depart
			if o.Status == Tentative {
				depart = schedule.Leave(d.rules, &state, o.job, d.Now())
			}
			expected := new(d.foresee(state, o, depart, detailed))
			if t.BrokeDown != nil || o.Status == Tentative && expected.Refusal != freight.Allowed {
				expected = nil
			} else {
				state = expected.after
			}
			if !yield(o, expected) {
				return
			}
		}
	}
}

// drawn returns the segments of a detailed trip from the departure on, for a timeline.
func (t *trip) drawn(o *order) []freight.Segment {
	segments := slices.Clone(t.segments)
	if o.From != nil && len(segments) > 0 {
		first := &segments[0]
		from, to := freight.StopAt(float64(o.From.Lat), float64(o.From.Lon)), freight.StopAt(float64(first.From.Lat), float64(first.From.Lon))
		segments = slices.Insert(segments, 0, freight.Segment{
			Activity: freight.DrivingEmpty, Begin: t.Depart, End: first.Begin, From: *o.From, To: first.From, Km: from.Km(&to.Point),
		})
	}
	for i := range segments {
		segments[i].Order = o.ID
	}
	return slices.DeleteFunc(segments, func(s freight.Segment) bool { return s.End <= s.Begin })
}

// stateAt returns how a truck stands at a time on a detailed trip, and what it is doing then.
func (d *Desk) stateAt(t *truck, trip *trip, at float64) (freight.State, freight.Activity) {
	state := trip.after
	if i := slices.IndexFunc(trip.segments, func(s freight.Segment) bool { return s.End > at }); i == 0 && at <= trip.segments[0].Begin {
		return t.state, ""
	} else if i >= 0 {
		segment := trip.segments[i]
		return d.rules.Halt(&segment, max(at, segment.Begin)), segment.Activity
	}
	state.Free = at
	return state, freight.Unloading
}
