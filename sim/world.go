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
	setup    *freight.Setup
	now      float64
	speed    float64
	wall     *clock.Wall
	observed bool

	unreleased []*freight.Job // by release
	events     clock.Queue[event]
	trucks     []freight.State
	trips      []trip
}

type event struct {
	what  market.Happening
	truck int32
	order int32
}

// A trip is the record of one order done.
type trip struct {
	truck int32
	job   *freight.Job
	freight.Trip
}

// NewWorld returns a day before its first event.
func NewWorld(setup *freight.Setup, options Options) *World {
	w := &World{
		setup:      setup,
		speed:      options.Speed,
		observed:   options.Observer != nil,
		unreleased: make([]*freight.Job, len(setup.Jobs)),
		trucks:     slices.Clone(setup.Trucks),
		trips:      make([]trip, 0, len(setup.Jobs)),
	}
	for i := range setup.Jobs {
		w.unreleased[i] = &setup.Jobs[i]
	}
	slices.SortStableFunc(w.unreleased, func(a, b *freight.Job) int { return cmp.Compare(a.Release, b.Release) })
	for i := range w.trucks {
		w.events.Push(w.trucks[i].Free, event{what: market.Ready, truck: int32(i)})
	}
	return w
}

func (w *World) clone() *World {
	c := *w
	c.speed, c.wall, c.observed = 0, nil, false
	c.events, c.trucks = w.events.Clone(), slices.Clone(w.trucks)
	c.trips = append(make([]trip, 0, cap(w.trips)), w.trips...)
	return &c
}

// Next overwrites news with what happens next, and returns false when nothing
// more will. With stay set, which an engine does while the board has another
// call to make, the clock stands still.
func (w *World) Next(ctx context.Context, stay bool, news *market.News) (bool, error) {
	if !stay {
		next := w.events.Next()
		if len(w.unreleased) > 0 {
			next = min(next, w.unreleased[0].Release)
		}
		if math.IsInf(next, 1) {
			return false, nil
		}
		w.now = next
	}
	if err := w.pace(ctx); err != nil {
		return false, err
	}
	released := 0
	for released < len(w.unreleased) && w.unreleased[released].Release <= w.now {
		released++
	}
	news.Now, news.Reports = w.now, news.Reports[:0]
	news.Posts, w.unreleased = w.unreleased[:released:released], w.unreleased[released:]
	for w.events.Next() <= w.now {
		e := w.events.Pop()
		news.Reports = append(news.Reports, market.Report{What: e.what, Truck: e.truck, Order: e.order, State: w.trucks[e.truck]})
	}
	return true, nil
}

// pace waits for the wall clock, if the run is held to one. That clock starts
// with the first truck: nobody wants to watch the night go by.
func (w *World) pace(ctx context.Context) error {
	if w.speed <= 0 {
		return ctx.Err()
	}
	if w.wall == nil {
		w.wall = clock.NewWall(w.events.Next(), w.speed)
	}
	return w.wall.Wait(ctx, w.now)
}

// Execute sets a truck off.
func (w *World) Execute(d *market.Dispatch) {
	state := &w.trucks[d.Truck]
	t := w.setup.Rules.Price(state, d.Job, d.Depart)
	*state = state.After(d.Job, t.Finish)
	w.trips = append(w.trips, trip{d.Truck, d.Job, t})
	// A start that goes as the truck predicted is news only to an observer.
	if w.observed {
		w.events.Push(t.Start, event{market.Started, d.Truck, d.Job.Order})
	}
	w.events.Push(t.Finish, event{market.Finished, d.Truck, d.Job.Order})
}
