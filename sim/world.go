package sim

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/dray-fleet/dray/clock"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

// A World releases a day's orders, moves the trucks that the board sends off,
// and reports what happens to them. It alone knows the future.
type World struct {
	setup   *freight.Setup
	options Options
	now     float64
	wall    *clock.Wall

	unreleased []*freight.Job // by release
	events     clock.Queue[event]
	trucks     []vehicle
	trips      []trip
	// story is nil on a day whose orders are simply released, taken and done.
	story *story
}

// A vehicle is a truck as it really is, or will be when its trip ends.
type vehicle struct {
	freight.State
	// trip is the position of the trip that it is on, or freight.Nobody.
	trip   int32
	broken bool
	// stranded is true if it broke down on a trip, and so never comes home.
	stranded bool
	// haltedAt is when a trip of its was last cut short.
	haltedAt float64
}

type eventKind uint8

const (
	truckReady eventKind = iota
	tripStart
	tripFinish
	breakdown
	cancellation
	deadlineChange
)

// An event's subject is a truck, a trip, or a position in the list of its kind of disruption.
type event struct {
	kind    eventKind
	subject int32
}

// A trip is the record of one truck setting off for one order.
type trip struct {
	freight.Trip
	job   *freight.Job
	truck int32
	// detail is nil unless the world has a story.
	*detail
}

// NewWorld returns a day before its first event.
func NewWorld(setup *freight.Setup, options Options) *World {
	w := &World{
		setup:      setup,
		options:    options,
		unreleased: make([]*freight.Job, len(setup.Jobs)),
		trucks:     make([]vehicle, len(setup.Trucks)),
		trips:      make([]trip, 0, len(setup.Jobs)),
	}
	for i := range setup.Jobs {
		w.unreleased[i] = &setup.Jobs[i]
	}
	if byRelease := func(a, b *freight.Job) int { return cmp.Compare(a.Release, b.Release) }; !slices.IsSortedFunc(w.unreleased, byRelease) {
		slices.SortStableFunc(w.unreleased, byRelease)
	}
	for i := range w.trucks {
		w.trucks[i] = vehicle{State: setup.Trucks[i], trip: freight.Nobody}
		w.events.Push(w.trucks[i].Free, event{truckReady, int32(i)})
	}
	if !setup.Rules.Basic || setup.Day.Disruptions != nil || options.Timelines {
		w.beginStory()
	}
	return w
}

func (w *World) clone() *World {
	c := *w
	c.options.Speed, c.options.Observer, c.wall = 0, nil, nil
	c.events, c.trucks = w.events.Clone(), slices.Clone(w.trucks)
	c.trips = append(make([]trip, 0, cap(w.trips)), w.trips...)
	if w.story != nil {
		c.story = w.story.clone()
	}
	return &c
}

// Next overwrites news with what happens next, and returns false when nothing
// more will. The clock goes no further than wake, the board's next call.
func (w *World) Next(ctx context.Context, wake float64, news *market.News) (bool, error) {
	next := min(wake, w.events.Next())
	if len(w.unreleased) > 0 {
		next = min(next, w.unreleased[0].Release)
	}
	if math.IsInf(next, 1) {
		return false, nil
	}
	w.now = next
	if err := w.pace(ctx); err != nil {
		return false, err
	}
	released := 0
	for released < len(w.unreleased) && w.unreleased[released].Release <= w.now {
		released++
	}
	news.Now, news.Reports, news.Withdrawals = w.now, news.Reports[:0], news.Withdrawals[:0]
	news.Posts, w.unreleased = w.unreleased[:released:released], w.unreleased[released:]
	for w.events.Next() <= w.now {
		w.happen(w.events.Pop(), news)
	}
	if w.story != nil {
		w.revise(news)
	}
	return true, nil
}

// pace waits for the wall clock, if the run is held to one. That clock starts
// with the first truck: nobody wants to watch the night go by.
func (w *World) pace(ctx context.Context) error {
	if w.options.Speed <= 0 {
		return ctx.Err()
	}
	if w.wall == nil {
		first := slices.MinFunc(w.setup.Trucks, func(a, b freight.State) int { return cmp.Compare(a.Free, b.Free) })
		w.wall = clock.NewWall(first.Free, w.options.Speed)
	}
	return w.wall.Wait(ctx, w.now)
}

func (w *World) happen(e event, news *market.News) {
	switch e.kind {
	case truckReady:
		if v := &w.trucks[e.subject]; !v.broken {
			tell(news, market.Ready, freight.Nobody, &v.State)
		}
	case tripStart, tripFinish:
		t := &w.trips[e.subject]
		v := &w.trucks[t.truck]
		switch {
		case v.trip != e.subject: // it was cut short
		case e.kind == tripFinish:
			v.trip = freight.Nobody
			tell(news, market.Finished, t.job.Order, &v.State)
			if w.story != nil {
				w.finish(t)
			}
		case w.story != nil:
			w.start(t, news)
		default:
			tell(news, market.Started, t.job.Order, &v.State)
		}
	default:
		w.disrupt(e, news)
	}
}

func tell(news *market.News, what market.Happening, order int32, state *freight.State) {
	news.Reports = append(news.Reports, market.Report{})
	r := &news.Reports[len(news.Reports)-1]
	r.What, r.Truck, r.Order = what, state.Number, order
	r.State = *state
}

// Execute sets a truck off.
func (w *World) Execute(d *market.Dispatch) {
	v := &w.trucks[d.Truck]
	v.trip = int32(len(w.trips))
	w.trips = append(w.trips, trip{})
	t := &w.trips[v.trip]
	t.job, t.truck = d.Job, d.Truck
	if w.story != nil {
		w.perform(t, v, d.Depart)
	} else {
		t.Trip = w.setup.Rules.Do(&v.State, d.Job, d.Depart, nil)
	}
	// Without a story the start goes as the truck predicted, and is news only to an observer.
	if w.story != nil || w.options.Observer != nil {
		w.events.Push(t.Start, event{tripStart, v.trip})
	}
	w.events.Push(t.Finish, event{tripFinish, v.trip})
}
