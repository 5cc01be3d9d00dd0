package desk

import (
	"fmt"
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/schedule"
)

// firstTrip returns the detailed trip of the first order in a truck's queue.
func (d *Desk) firstTrip(t *truck) *trip {
	return new(d.foresee(t.state, t.queue[0], t.queue[0].Times.Depart, true))
}

// changed has a truck saved and reviewed.
func (d *Desk) changed(t *truck) {
	d.unsaved.trucks.add(t)
	d.toReview.add(t)
}

// halt stops a truck where it is thought to be on its first trip, and returns what it was doing.
func (d *Desk) halt(t *truck, at float64) (activity freight.Activity) {
	const recent = 10 // minutes for which a reported position is better than an estimate
	t.state, activity = d.stateAt(t, d.firstTrip(t), at)
	if t.Seen != nil && math.Abs(at-t.Seen.At) < recent && !t.movedSince(t.Seen.At) {
		t.state.At = d.stopAt(t.Seen.Lat, t.Seen.Lon)
	}
	t.state.Free, t.Worked = at, &at
	o := t.queue[0]
	o.From, o.Delay, o.Times.Depart = nil, 0, at
	d.changed(t)
	return activity
}

// relocate puts a truck that has set off at a stop, from which the rest of its first trip is priced.
func (d *Desk) relocate(t *truck, stop *freight.Stop, at float64) {
	o, trip := t.queue[0], d.firstTrip(t)
	if o.From == nil {
		o.From, o.Times.Depart = &freight.Position{Lat: t.state.At.Lat, Lon: t.state.At.Lon}, min(trip.Depart, at)
	}
	t.state, _ = d.stateAt(t, trip, min(at, trip.Start))
	t.state.At, t.state.Free, o.Delay = stop, at, 0
	d.unsaved.orders.add(o)
	d.changed(t)
}

// lead makes an order the first of a truck's queue, because the truck has been at work on it since a time.
func (d *Desk) lead(t *truck, o *order, since float64) {
	if t.HeldUntil = 0; t.BrokeDown != nil {
		d.repair(t, since)
	}
	if len(t.queue) > 0 && t.queue[0] != o {
		if first := t.queue[0]; first.Status == Started {
			d.finish(t, first, max(min(d.firstTrip(t).Finish, since), first.Times.Start))
			first.FinishGuessed = true
		} else {
			first.From, first.Delay = nil, 0
		}
	}
	if !t.holds(o) {
		d.free(o, fmt.Sprintf("truck %s has taken it", t.ID))
		o.Status, o.Truck, o.Times.Depart = Published, t.ID, since-d.rulesFor(&t.state, o, since).Approach(&t.state, o.job).Minutes
	}
	o.NextShift = false
	t.queue = slices.Insert(slices.DeleteFunc(t.queue, func(x *order) bool { return x == o }), 0, o)
}

// start has a truck begin an order at its origin.
func (d *Desk) start(t *truck, o *order, at float64) {
	d.lead(t, o, at)
	if math.Abs(d.foresee(t.state, o, o.Times.Depart, false).Start-at) > schedule.Noticeable {
		d.relocate(t, &o.job.Origin, at)
		t.state.Chassis = o.job.Origin.Craning
	}
	o.Status, o.Accepted, o.Proposal, o.Times.Start, o.Delay, t.Moved = Started, true, "", at, 0, &at
	if at < o.job.Earliest {
		d.compile(o)
	}
	o.Times.Finish = d.foresee(t.state, o, o.Times.Depart, false).Finish
	d.tell(o, Event{Event: string(Started)})
	d.updateFollowers(o)
	d.changed(t)
	d.board.trucks.add(t)
}

// finish has a truck end an order, whether or not its start was reported.
func (d *Desk) finish(t *truck, o *order, at float64) {
	d.lead(t, o, at-o.job.Haul.Minutes)
	trip := d.firstTrip(t)
	start := trip.Start
	if o.Status != Started {
		start, o.StartGuessed = min(start, max(at-o.job.Haul.Minutes, trip.Depart), at), true
	}
	trip.retime(o, start, at)
	t.state, t.queue, t.Moved, t.Worked = trip.after, slices.Delete(t.queue, 0, 1), &at, &at
	d.complete(o, trip)
	d.changed(t)
}

// finishInThePast books an order that a truck did before what it is known to have done since.
func (d *Desk) finishInThePast(t *truck, o *order, start, finish float64) {
	award := assignment{}
	if t.holds(o) {
		award.Award = o.Award
		d.detach(o)
	} else {
		d.free(o, fmt.Sprintf("truck %s has done it", t.ID))
	}
	o.Truck, o.assignment = t.ID, award
	state := t.state
	state.At, state.Free, state.Chassis = &o.job.Origin, start, o.job.Origin.Craning
	trip := d.foresee(state, o, start, true)
	trip.retime(o, start, finish)
	d.complete(o, &trip)
}

func (d *Desk) complete(o *order, trip *trip) {
	o.Status, o.Accepted, o.Proposal, o.Times, o.Segments = Done, true, "", trip.times(), trip.drawn(o)
	d.unfinished--
	d.tell(o, Event{Event: string(Done)})
	d.updateFollowers(o)
}

// correct replaces a done order's guessed times with reported ones.
func (d *Desk) correct(o *order, start, finish float64) {
	was := o.Times
	t := trip{segments: o.Segments}
	t.Depart, t.Start, t.Finish, t.Lateness = was.Depart, was.Start, was.Finish, was.Lateness
	if t.Measured = o.job.Due + was.Lateness; was.Lateness == 0 {
		t.Measured = min(t.Measured, was.Finish-o.job.Handling)
	}
	t.retime(o, start, finish)
	o.Times = t.times()
	d.unsaved.orders.add(o)
	d.updateFollowers(o)
}

// locate follows a truck to a reported position.
func (d *Desk) locate(t *truck, seen *Sighting) {
	t.Seen = seen
	d.changed(t)
	switch stop, at := d.stopAt(seen.Lat, seen.Lon), max(seen.At, t.HeldUntil); {
	case !d.underWay(t):
		t.state.At = stop
	case t.queue[0].Status == Published:
		d.relocate(t, stop, at)
	default:
		d.followHaul(t, freight.StopAt(seen.Lat, seen.Lon), at)
	}
}

// followHaul works out from a position when a started order will be finished.
func (d *Desk) followHaul(t *truck, stop *freight.Stop, at float64) {
	const nearKm = 1
	o := t.queue[0]
	job, trip := o.job, d.firstTrip(t)
	d.unsaved.orders.add(o)
	if stop.Km(&job.Destination.Point) < nearKm {
		if o.Arrived {
			return // Nobody can tell how far the handling has come.
		}
		o.Arrived = true
	} else if _, doing := d.stateAt(t, trip, at); job.Destination.LiveLoading && (o.Arrived || doing == freight.DrivingBack) {
		o.Delay += at + d.rules.Drive(stop, job.End()).Minutes - trip.Finish
		return
	} else if o.Arrived {
		return
	}
	rest, state := d.rules.Recovery(job, stop, false, nil), t.state
	state.At, state.Free, state.Chassis = &rest.Origin, at, false
	o.Delay += d.rulesFor(&t.state, o, o.Times.Depart).Price(&state, rest, at).Finish - trip.Finish
}

// delay holds a truck up for some minutes from a time.
func (d *Desk) delay(t *truck, at, minutes float64) {
	d.emit(Event{Event: Delayed, Truck: t.ID, Reason: fmt.Sprintf("by %.0f minutes", minutes)})
	d.changed(t)
	if t.HeldUntil = max(t.HeldUntil, at) + minutes; !d.underWay(t) {
		t.state.Free = max(t.state.Free, at) + minutes
		return
	}
	o, trip := t.queue[0], d.firstTrip(t)
	if o.Status == Started {
		o.Delay += minutes
		d.unsaved.orders.add(o)
		return
	}
	// Until the start, a wait at the origin may still absorb it.
	here, _ := d.stateAt(t, trip, min(at, trip.Start))
	d.relocate(t, here.At, max(at, t.state.Free))
	t.state.Free += minutes
}

// breakDown takes a truck out of service. A container that it carries is left to be recovered.
func (d *Desk) breakDown(t *truck, at float64, seen *Sighting) {
	if seen != nil {
		t.Seen = seen
	}
	if d.underWay(t) {
		o, trip := t.queue[0], d.firstTrip(t)
		if doing := d.halt(t, at); o.Status == Started {
			o.Status = Published
			d.strand(o, t, trip, at, doing)
		}
	} else if seen != nil {
		t.state.At = d.stopAt(seen.Lat, seen.Lon)
	}
	t.BrokeDown, t.Moved = &at, &at
	d.emit(Event{Event: BrokeDown, Truck: t.ID})
	for _, o := range slices.Clone(t.queue) {
		d.propose(o, "its truck broke down")
	}
	d.dropSchedule(t, "its truck broke down")
	d.changed(t)
}

// strand leaves an order's container where its truck stands, unless it was still being loaded.
func (d *Desk) strand(o *order, t *truck, trip *trip, at float64, doing freight.Activity) {
	if doing != freight.Loading {
		r := &recovery{Unloaded: doing == freight.DrivingBack || o.Recovery != nil && o.Recovery.Unloaded}
		r.Lat, r.Lon = degrees(t.state.At)
		if trip.Measured <= at {
			r.Due = new(at - trip.Lateness)
		}
		o.Recovery, o.Pinned = r, ""
	}
	d.compile(o)
	for _, f := range d.followersOf(o) {
		if d.board.orders.add(f); f.Status == Published {
			d.propose(f, "the order before it broke down")
		}
	}
}

func (d *Desk) dropSchedule(t *truck, why string) {
	for _, o := range slices.Clone(t.schedule) {
		d.detach(o)
		d.tell(o, Event{Event: string(Open), Reason: why})
	}
}

func (d *Desk) repair(t *truck, at float64) {
	t.BrokeDown, t.Moved, t.state.Free = nil, &at, max(t.state.Free, at)
	for _, o := range t.queue {
		o.Proposal, o.Offered = "", d.Now()
		d.unsaved.orders.add(o)
	}
	d.emit(Event{Event: Repaired, Truck: t.ID})
	d.changed(t)
	d.doubt() // A board never takes a broken truck back.
}
