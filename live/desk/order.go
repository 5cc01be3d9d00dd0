package desk

import (
	"cmp"
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// A Status is how far an order has come.
type Status string

// The statuses. Done and Cancelled are final.
const (
	// Open orders have no truck.
	Open Status = "open"
	// Held orders are kept off the board by the planner.
	Held Status = "held"
	// Tentative orders are in a truck's schedule, and may move at any time.
	Tentative Status = "tentative"
	// Published orders have been given to a driver, and move only by a revocation.
	Published Status = "published"
	// Started orders are on their way, and move only if the truck breaks down.
	Started   Status = "started"
	Done      Status = "done"
	Cancelled Status = "cancelled"
)

// Statuses lists them all.
func Statuses() []Status { return []Status{Open, Held, Tentative, Published, Started, Done, Cancelled} }

// An order is an order with all that has become of it. The exported fields are its record.
type order struct {
	freight.Order
	// Revision and Digest are those of the last posting, by which repeats are known.
	Revision int    `json:"revision,omitzero"`
	Digest   string `json:"digest"`
	// Source is the watched file that it came from, if any.
	Source string `json:"source,omitzero"`
	Number int32  `json:"number"`
	Status Status `json:"status"`
	Truck  string `json:"truck,omitzero"`
	assignment
	// Unblocked is the soonest start that the order before it allows, once that has been put away.
	Unblocked float64   `json:"unblocked,omitzero"`
	Recovery  *recovery `json:"recovery,omitzero"`
	History   []Step    `json:"history"`
	Bids      []Bid     `json:"bids,omitempty"`

	// closedOn is the date on whose shelf it has been put away, if it has.
	closedOn string
	// job is what is left to do, and posted is what the board has, if anything.
	job, posted *freight.Job
	// postings counts the times that it has gone to the board.
	postings uint32
	hopeless verdict
}

// An assignment is what an order has from its publication on.
type assignment struct {
	Award    int64 `json:"award,omitzero"`
	Accepted bool  `json:"accepted,omitzero"`
	// Offered is when the time to accept it began.
	Offered float64 `json:"offered,omitzero"`
	// Promised is the lateness that was expected then, and Lawful whether it kept every rule.
	Promised float64 `json:"promised,omitzero"`
	Lawful   bool    `json:"lawful,omitzero"`
	// NextShift tells that the planner published it for the truck's shift on the next date.
	NextShift bool `json:"next_shift,omitzero"`
	// Proposal is the reason for a revocation that waits for the planner's approval.
	Proposal string `json:"proposal,omitzero"`

	// Times has the soonest departure, and the real times as they become known.
	Times Times `json:"times,omitzero"`
	// From is where the truck set off, once it has been seen further on.
	From *freight.Position `json:"from,omitzero"`
	// Delay is the minutes that are known to add to the finish.
	Delay float64 `json:"delay,omitzero"`
	// Arrived tells that the truck has been seen at the destination.
	Arrived bool `json:"arrived,omitzero"`
	// These mark the times of a done order that no report has given.
	StartGuessed  bool              `json:"start_guessed,omitzero"`
	FinishGuessed bool              `json:"finish_guessed,omitzero"`
	Segments      []freight.Segment `json:"segments,omitempty"`
}

// Times are a trip's, in minutes from midnight.
type Times struct {
	Depart   float64 `json:"depart"`
	Start    float64 `json:"start"`
	Finish   float64 `json:"finish"`
	Lateness float64 `json:"lateness"`
}

// A recovery is where a broken truck left a container: see [freight.Rules.Recovery].
type recovery struct {
	Lat      float64  `json:"lat"`
	Lon      float64  `json:"lon"`
	Unloaded bool     `json:"unloaded,omitzero"`
	Due      *float64 `json:"due,omitzero"`
}

func (o *order) final() bool { return o.Status == Done || o.Status == Cancelled }

// queued reports whether the order is in a truck's queue.
func (o *order) queued() bool { return o.Status == Published || o.Status == Started }

// find returns an order of any date, or nil.
func (d *Desk) find(id string) (*order, error) {
	if o := cmp.Or(d.orderByID[id], d.unsaved.shelved[id]); o != nil {
		return o, nil
	}
	record, err := d.archive.Get(orderKind, id)
	if record == nil {
		return nil, err
	}
	o := &order{closedOn: record.Shelf}
	if err := decode(record, o); err != nil {
		return nil, err
	}
	return o, nil
}

func (d *Desk) mustFind(id string) (*order, error) {
	o, err := d.find(id)
	if o == nil && err == nil {
		err = Refuse(Unknown, "there is no order %.64q", id)
	}
	return o, err
}

// enter files an order under its number, or under the next if that is taken.
func (d *Desk) enter(o *order) {
	if o.Number < 0 || int(o.Number) < len(d.orders) && d.orders[o.Number] != nil {
		o.Number = int32(len(d.orders))
	}
	d.orders = append(d.orders, make([]*order, max(int(o.Number)+1-len(d.orders), 0))...)
	d.orders[o.Number], d.orderByID[o.ID] = o, o
	if !o.final() {
		d.unfinished++
	}
	d.link(o)
}

func (d *Desk) link(o *order) {
	if o.After != "" && !slices.Contains(d.followers[o.After], o) {
		d.followers[o.After] = append(d.followers[o.After], o)
	}
}

// followersOf returns the unfinished orders that wait for an order.
func (d *Desk) followersOf(o *order) []*order {
	return slices.DeleteFunc(slices.Clone(d.followers[o.ID]), func(f *order) bool { return f.After != o.ID || f.final() })
}

// each yields the date's orders by number.
func (d *Desk) each(yield func(*order) bool) {
	for _, o := range d.orders {
		if o != nil && !yield(o) {
			return
		}
	}
}

// compile gives an order a new job, after a change to it.
func (d *Desk) compile(o *order) {
	job := d.intake.Job(d.cycle.order(o.Order), o.Number)
	if d.rules.Basic && !d.intake.Basic() {
		d.makeRules()
	}
	if r := o.Recovery; r != nil {
		pinned := job.Pinned
		job = d.rules.Recovery(job, d.stopAt(r.Lat, r.Lon), r.Unloaded, r.Due)
		job.Pinned = pinned
	}
	if math.IsInf(job.Haul.Minutes, 1) && (o.queued() || o.Status == Done) {
		d.roadless.Measure(job) // The road has gone since a driver was given it.
	}
	job.Earliest = d.earliest(o)
	o.job = job
	d.board.orders.add(o)
	if o.Release > d.Now() {
		d.alarms.Push(o.Release, alarm{order: o})
	}
}

// earliest returns when an order may start, given the one that it follows once that has started.
func (d *Desk) earliest(o *order) float64 {
	earliest := max(o.Earliest, o.Unblocked)
	if before := d.orderByID[o.After]; o.Recovery != nil {
		earliest = 0
	} else if before != nil && (before.Status == Started || before.Status == Done) {
		earliest = max(earliest, before.Times.Finish+o.Gap)
	}
	if o.Status == Started {
		return min(earliest, o.Times.Start)
	}
	return earliest
}

// waitsFor returns the order that must start before this one can, if there is one.
func (d *Desk) waitsFor(o *order) *order {
	if before := d.orderByID[o.After]; before != nil && before.Status != Started && before.Status != Done && o.Recovery == nil {
		return before
	}
	return nil
}

// offered reports whether the order belongs on the board.
func (d *Desk) offered(o *order) bool {
	return (o.Status == Open || o.Status == Tentative) && o.Release <= d.Now() && d.waitsFor(o) == nil
}

// updateFollowers passes on a change in an order's progress.
func (d *Desk) updateFollowers(o *order) {
	for _, f := range d.followersOf(o) {
		if d.board.orders.add(f); f.Status != Started && d.earliest(f) != f.job.Earliest {
			d.compile(f)
		}
		if f.Status == Published {
			d.toReview.add(d.truckByID[f.Truck])
		}
	}
}

// detach takes an order from its truck without a word, and leaves it open.
func (d *Desk) detach(o *order) {
	if t := d.truckByID[o.Truck]; t != nil {
		other := func(x *order) bool { return x == o }
		t.queue, t.schedule = slices.DeleteFunc(t.queue, other), slices.DeleteFunc(t.schedule, other)
		if d.unsaved.trucks.add(t); o.queued() {
			d.toReview.add(t)
		}
	}
	o.Status, o.Truck, o.assignment = Open, "", assignment{}
	d.unsaved.orders.add(o)
	d.board.orders.add(o)
}

// free takes an order from its truck, by a revocation if it was published.
func (d *Desk) free(o *order, why string) {
	if o.queued() {
		t := d.truckByID[o.Truck]
		if t.queue[0] == o && d.underWay(t) {
			d.halt(t, d.Now())
		}
		if t.queue[0] == o && why == unaccepted {
			t.state.Free = d.Now() + d.settings.AcceptWithin // so that another truck gets the chance
		}
		d.head.Revocations++
		d.tell(o, Event{Event: Revoked, Revocation: d.head.Revocations, Reason: why})
	}
	if d.detach(o); o.posted == o.job {
		o.job = o.job.Amended() // If it is open again by the next news, the board must still hear of it.
	}
}

// propose revokes a published order or, if that needs the planner's approval, asks for it.
func (d *Desk) propose(o *order, why string) {
	if !d.settings.ApproveMoves {
		d.free(o, why)
	} else if o.Proposal != why {
		o.Proposal = why
		d.tell(o, Event{Event: MoveProposed, Reason: why})
	}
}

// publish adds an order that no driver has to a truck's queue, as the last of its shift.
func (d *Desk) publish(o *order, t *truck, depart float64, why string) {
	d.detach(o)
	d.head.Awards++
	o.Status, o.Truck, o.Award, o.Accepted = Published, t.ID, d.head.Awards, d.settings.SimulatedDrivers
	place := len(t.queue)
	if o.NextShift = d.inNextShift(t, depart); !o.NextShift {
		place = d.thisShift(t)
	}
	o.Times.Depart, t.queue = depart, slices.Insert(t.queue, place, o)
	d.brief(o, t, Event{Event: string(Published), Reason: why})
}

// brief tells a driver what a published order now is, and holds it to the times that are expected.
func (d *Desk) brief(o *order, t *truck, e Event) {
	trip := d.queueTrips(t)[slices.Index(t.queue, o)]
	o.Offered, o.Promised, o.Lawful, o.Proposal = d.Now(), trip.Lateness, trip.Refusal == freight.Allowed, ""
	e.Details, e.Expected = &o.Order, new(trip.times())
	d.tell(o, e)
	d.unsaved.trucks.add(t)
	d.toReview.add(t)
}

// unfit says why a truck can never do an order, or returns Allowed.
func (d *Desk) unfit(t *truck, o *order) freight.Refusal {
	return cmp.Or(d.rules.Refuses(t.state.Type, o.job), o.job.Bars(t.state.TruckTerms))
}
