package sim

import (
	"fmt"
	"slices"
	"sort"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

// schedule puts a day's disruptions on the clock.
func (w *World) schedule(d *freight.Disruptions) {
	s := w.story
	s.ids, s.delays, s.noise = w.setup.Day.IDs(), d.Delays, make(map[int32]*freight.Noise, len(d.Noise))
	for i := range d.Noise {
		s.noise[s.ids.Orders[d.Noise[i].Order]] = &d.Noise[i]
	}
	for i, b := range d.Breakdowns {
		w.events.Push(b.At, event{breakdown, int32(i)})
	}
	for i, c := range d.Cancellations {
		w.events.Push(c.At, event{cancellation, int32(i)})
	}
	for i, c := range d.Changes {
		w.events.Push(c.At, event{deadlineChange, int32(i)})
	}
}

func (w *World) disrupt(e event, news *market.News) {
	d, ids := w.setup.Day.Disruptions, w.story.ids
	switch e.kind {
	case breakdown:
		w.breakDown(ids.Trucks[d.Breakdowns[e.subject].Truck], news)
	case cancellation:
		w.cancel(ids.Orders[d.Cancellations[e.subject].Order], news)
	case deadlineChange:
		w.changeDeadline(ids.Orders[d.Changes[e.subject].Order], d.Changes[e.subject].Deadline)
	}
}

// underWay reports whether an order has started, or starts this very instant.
func (w *World) underWay(o *order) bool {
	return o.started || o.trip != freight.Nobody && w.trips[o.trip].Start <= w.now
}

func (w *World) tooLate(number int32, what string) {
	w.story.remarks = append(w.story.remarks, freight.Remark{
		Order: w.setup.Day.Orders[number].ID,
		Text:  fmt.Sprintf("its %s at minute %.0f came after it had started, and changed nothing", what, w.now),
	})
}

func (w *World) changeDeadline(number int32, deadline float64) {
	o := &w.story.orders[number]
	if w.underWay(o) {
		w.tooLate(number, "new deadline")
		return
	}
	o.job = o.job.Amended()
	o.job.Due = deadline
	w.setup.Rules.Measure(o.job)
	w.story.touch(number)
	if o.trip != freight.Nobody {
		t := &w.trips[o.trip]
		t.job, t.Lateness = o.job, o.job.Lateness(t.Measured)
	}
}

// cancel drops an order that has not started, and every order down its chain.
func (w *World) cancel(first int32, news *market.News) {
	s := w.story
	if w.underWay(&s.orders[first]) {
		w.tooLate(first, "cancellation")
		return
	}
	reason := fmt.Sprintf("cancelled at minute %.0f", w.now)
	for chain := []int32{first}; len(chain) > 0; chain = chain[1:] {
		if o := &s.orders[chain[0]]; o.cancelled == "" {
			o.cancelled = reason
			w.callOff(chain[0], "the order was cancelled", news)
			chain = append(chain, s.followers[chain[0]]...)
		}
		reason = fmt.Sprintf("cancelled at minute %.0f with %s, which it follows", w.now, w.setup.Day.Orders[first].ID)
	}
}

// callOff takes an order that has not started off the board, or stops the truck
// that is on its way to it.
func (w *World) callOff(number int32, why string, news *market.News) {
	w.story.touch(number)
	if o := &w.story.orders[number]; o.trip != freight.Nobody {
		v := &w.trucks[w.trips[o.trip].truck]
		w.halt(v, why)
		tell(news, market.Stopped, number, &v.State)
	}
}

// halt ends a truck's trip where it stands, and returns the steps that it took.
func (w *World) halt(v *vehicle, why string) (done []freight.Segment) {
	t := &w.trips[v.trip]
	cut := *t.detail
	in := sort.Search(len(cut.segments)-1, func(i int) bool { return cut.segments[i].End > w.now })
	cut.segments, cut.interruption = slices.Clone(cut.segments[:in+1]), why
	v.State, v.trip = w.setup.Rules.Halt(&cut.segments[in], w.now), freight.Nobody
	t.detail, t.Finish, v.haltedAt = &cut, w.now, w.now

	o := &w.story.orders[t.job.Order]
	o.trip, o.moving = freight.Nobody, false
	w.story.touch(t.job.Order)
	return cut.segments
}

func (w *World) breakDown(truck int32, news *market.News) {
	v, s := &w.trucks[truck], w.story
	if v.broken {
		return
	}
	// A finish of this very instant still happens, and so does the start of an order that takes no time.
	if v.trip != freight.Nobody && w.trips[v.trip].Finish <= w.now {
		if !s.orders[w.trips[v.trip].job.Order].moving {
			w.happen(event{tripStart, v.trip}, news)
		}
		w.happen(event{tripFinish, v.trip}, news)
	}
	v.broken = true
	s.remarks = append(s.remarks, freight.Remark{Truck: w.setup.Day.Trucks[truck].ID, Text: fmt.Sprintf("broke down at minute %.0f", w.now)})
	if v.trip == freight.Nobody {
		// A truck that was called off this very instant is still out on its trip.
		v.stranded = v.haltedAt == w.now
		tell(news, market.BrokeDown, freight.Nobody, &v.State)
		return
	}
	t := &w.trips[v.trip]
	o := &s.orders[t.job.Order]
	done := w.halt(v, "the truck broke down")
	v.stranded = true
	tell(news, market.BrokeDown, t.job.Order, &v.State)
	// Until loading is over, the container is still where the order says.
	o.started, o.dropped = t.recovery, true
	if last := done[len(done)-1]; last.Begin >= t.Start && last.Activity != freight.Loading {
		o.job, o.started = w.recovery(t, v), true
	}
	for _, follower := range s.followers[t.job.Order] {
		w.callOff(follower, "the order before it broke down", news)
	}
}

// recovery returns the job of bringing in a container from where its truck broke down.
func (w *World) recovery(t *trip, v *vehicle) *freight.Job {
	// Once the order's lateness has been measured, each minute that the container waits adds to it.
	var due *float64
	if t.Measured <= w.now {
		due = new(w.now - t.Lateness)
	}
	return w.setup.Rules.Recovery(t.job, v.At, t.unloaded <= w.now, due)
}
