package sim

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

// A story follows each order of a day on which orders wait for one another, or
// things go wrong, or every step is to be recorded.
type story struct {
	orders []order
	// touched lists the orders whose place on the board may have changed this instant.
	touched []int32
	remarks []freight.Remark

	// These never change.
	followers map[int32][]int32
	noise     map[int32]*freight.Noise
	delays    []freight.TerminalDelay
	ids       *freight.IDs
}

// An order is what the world knows of one order now.
type order struct {
	// job is what is left to do, and posted is what the board has, if anything.
	job, posted *freight.Job
	// since is when it last came on the board, and postedAt when it was last posted there.
	since, postedAt float64
	// revision is the number for its next posting.
	revision uint32
	// trip is the position of the trip that is doing it or has done it, or freight.Nobody.
	trip     int32
	released bool
	// started is true once its container is on its way; a breakdown does not undo that.
	started bool
	// dropped is true if a truck broke down on a trip for it.
	dropped bool
	// moving is true from the start of its trip, unless that is cut short.
	moving bool
	// ready is when its followers may expect it to finish.
	ready float64
	// cancelled is the reason, if it is.
	cancelled string
}

// detail is what a story adds to a trip. It is replaced, never changed, so clones share it.
type detail struct {
	segments []freight.Segment
	// expected is the finish that the truck predicts at the start.
	expected freight.State
	// unloaded is when handling at the destination is over.
	unloaded float64
	recovery bool
	// interruption is why it ended early, at the trip's Finish.
	interruption string
}

func (w *World) beginStory() {
	s := &story{orders: make([]order, len(w.setup.Jobs)), followers: map[int32][]int32{}}
	for i := range s.orders {
		job := &w.setup.Jobs[i]
		s.orders[i] = order{job: job, trip: freight.Nobody}
		if job.Follows != freight.Nobody {
			s.followers[job.Follows] = append(s.followers[job.Follows], job.Order)
		}
	}
	w.story = s
	if d := w.setup.Day.Disruptions; d != nil {
		w.schedule(d)
	}
}

func (s *story) clone() *story {
	c := *s
	c.orders, c.touched, c.remarks = slices.Clone(s.orders), nil, slices.Clone(s.remarks)
	return &c
}

// revise replaces the news's releases with the posts and withdrawals that bring
// the board up to date.
func (w *World) revise(news *market.News) {
	s := w.story
	for _, job := range news.Posts {
		s.orders[job.Order].released = true
		s.touched = append(s.touched, job.Order)
	}
	news.Posts = nil
	slices.Sort(s.touched)
	for _, number := range slices.Compact(s.touched) {
		o := &s.orders[number]
		job := s.offer(o)
		switch {
		case job == nil && o.posted != nil:
			o.posted, news.Withdrawals = nil, append(news.Withdrawals, number)
		case job == nil, o.posted != nil && job.Due == o.posted.Due && job.Earliest == o.posted.Earliest:
		default:
			if job.Revision != o.revision {
				job = job.Amended()
				job.Revision = o.revision
			}
			if o.posted == nil {
				o.since = w.now
			}
			o.posted, o.postedAt, o.revision = job, w.now, o.revision+1
			news.Posts = append(news.Posts, job)
		}
	}
	s.touched = s.touched[:0]
}

// offer returns the order as it should now stand on the board, or nil if it should not.
func (s *story) offer(o *order) *freight.Job {
	if !o.released || o.cancelled != "" || o.trip != freight.Nobody || math.IsInf(o.job.Haul.Minutes, 1) {
		return nil
	}
	if o.job.Follows == freight.Nobody {
		return o.job
	}
	before := &s.orders[o.job.Follows]
	if !before.moving {
		return nil
	}
	job := o.job.Amended()
	job.Earliest = max(job.Earliest, before.ready+job.Gap)
	return job
}

// perform works out how a trip really goes, for as long as nothing cuts it short.
func (w *World) perform(t *trip, v *vehicle, depart float64) {
	s, rules := w.story, w.setup.Rules
	o := &s.orders[t.job.Order]
	o.trip, o.posted = v.trip, nil

	before, actual := v.State, s.actual()
	if noise, ok := s.noise[t.job.Order]; ok {
		actual.Empty, actual.Loaded, actual.Handling = noise.Empty, noise.Loaded, noise.Handling
	}
	if t.job.Follows != freight.Nobody {
		actual.Promised = t.job.Earliest
		actual.NotBefore = w.trips[s.orders[t.job.Follows].trip].Finish + t.job.Gap
	}
	// The order's own earliest time holds, not the board's guess at its predecessor's finish.
	t.job = o.job
	t.Trip = rules.Do(&v.State, t.job, depart, &actual)
	t.detail = &detail{segments: actual.Segments, expected: actual.Outlook, unloaded: actual.Unloaded, recovery: o.started}
	if rules.Basic && w.setup.Day.Disruptions == nil {
		// Adding up steps rounds differently, and asking for timelines must not break a tie.
		t.Trip = rules.Do(&before, t.job, depart, nil)
		v.State, t.expected = before, before
	}
}

func (s *story) actual() freight.Actual {
	actual := freight.AsExpected()
	actual.Delays, actual.Segments = s.delays, make([]freight.Segment, 0, 4)
	return actual
}

// start reports a start, with the finish that the truck may now expect, and puts
// the order's followers on the board.
func (w *World) start(t *trip, news *market.News) {
	o := &w.story.orders[t.job.Order]
	o.started, o.moving, o.ready = true, true, t.expected.Free
	w.story.touch(w.story.followers[t.job.Order]...)
	tell(news, market.Started, t.job.Order, &t.expected)
}

func (w *World) finish(t *trip) {
	w.story.orders[t.job.Order].ready = w.now
	w.story.touch(w.story.followers[t.job.Order]...)
}

func (s *story) touch(orders ...int32) { s.touched = append(s.touched, orders...) }
