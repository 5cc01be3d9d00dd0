package desk

import (
	"fmt"
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/schedule"
)

const (
	// dailyRest is the minutes between two shifts, under the EU's hours.
	dailyRest = 11 * 60
	// overdueStep is how much longer a trip is expected to take each time that its finish is overdue.
	overdueStep = 5

	unaccepted = "its driver did not accept it in time"
)

// A truck is a truck of the roster as it really is. The exported fields are its record.
type truck struct {
	ID string `json:"id"`
	// Stance, Queue and Schedule are the saved form of state, queue and schedule.
	Stance   stance   `json:"stance"`
	Queue    []string `json:"queue,omitempty"`
	Schedule []string `json:"schedule,omitempty"`

	BrokeDown *float64 `json:"broke_down,omitzero"`
	Withdrawn bool     `json:"withdrawn,omitzero"`
	// Moved is the time of its last start, finish, breakdown or repair. An older report changes only the past.
	Moved *float64 `json:"moved,omitzero"`
	// Worked is when it last finished an order or stopped on one.
	Worked *float64  `json:"worked,omitzero"`
	Seen   *Sighting `json:"seen,omitzero"`
	// HeldUntil is the end of a reported delay, before which it is not expected to leave where it is seen.
	HeldUntil float64 `json:"held_until,omitzero"`
	// Overnight is true while it is still on an earlier date's shift, which ends at ShiftEnd.
	Overnight bool     `json:"overnight,omitzero"`
	ShiftEnd  *float64 `json:"shift_end,omitzero"`

	// state is how it stands, or stood before the first order of its queue.
	state freight.State
	// queue holds its published orders, of which only the first can have started; schedule its tentative ones.
	queue, schedule []*order
	alarm           float64
	// dropped is the date on whose shelf it has been put away, if it has left the roster.
	dropped string
	told    toldState
}

// A stance is the part of a [freight.State] that changes.
type stance struct {
	Lat        float64 `json:"lat"`
	Lon        float64 `json:"lon"`
	Free       float64 `json:"free"`
	Driven     float64 `json:"driven,omitzero"`
	SinceBreak float64 `json:"since_break,omitzero"`
	SplitBreak bool    `json:"split_break,omitzero"`
	Chassis    bool    `json:"chassis,omitzero"`
	Used       bool    `json:"used,omitzero"`
	// Site is the place, if the roads list it.
	Site *freight.Site `json:"site,omitzero"`
}

func (d *Desk) stanceOf(t *truck) stance {
	s := &t.state
	lat, lon := degrees(s.At)
	return stance{lat, lon, s.Free, s.Driven, s.SinceBreak, s.SplitBreak, s.Chassis, s.Used, d.stand(t)}
}

func (s *stance) state() freight.State {
	return freight.State{
		At: freight.StopAt(s.Lat, s.Lon), Free: s.Free, Driven: s.Driven, SinceBreak: s.SinceBreak,
		SplitBreak: s.SplitBreak, Chassis: s.Chassis, Used: s.Used,
	}
}

// degrees returns a stop's position to a tenth of a millimetre, which its own Lat and Lon do not.
func degrees(s *freight.Stop) (lat, lon float64) {
	round := func(radians float64) float64 { return math.Round(radians*180/math.Pi*1e9) / 1e9 }
	return round(math.Atan2(s.Z, math.Hypot(s.X, s.Y))), round(math.Atan2(s.Y, s.X))
}

// A Sighting is a reported position.
type Sighting struct {
	Lat float64 `json:"lat"`
	Lon float64 `json:"lon"`
	At  float64 `json:"at"`
}

func (t *truck) out() bool { return t.BrokeDown != nil || t.Withdrawn }

// movedSince reports whether the truck is known to have moved on after a time.
func (t *truck) movedSince(at float64) bool { return t.Moved != nil && *t.Moved > at }

func (d *Desk) mustFindTruck(id string) (*truck, error) {
	if t := d.truckByID[id]; t != nil {
		return t, nil
	}
	return nil, Refuse(Unknown, "there is no truck %.64q", id)
}

func (d *Desk) listing(t *truck) *freight.Truck { return &d.roster.Day.Trucks[t.state.Number] }

// inNextShift reports whether a time is in the truck's shift of the next date.
func (d *Desk) inNextShift(t *truck, at float64) bool {
	runsOn := at < t.state.ShiftEnd && !math.IsInf(t.state.ShiftEnd, 1)
	return d.Now() < d.dayLength() && at >= d.dayLength() && !runsOn
}

// thisShift returns how many orders of a truck's queue come before those of its next
// shift. The board sees only these, so tomorrow's plan leaves the rest of today free.
func (d *Desk) thisShift(t *truck) int {
	if n := slices.IndexFunc(t.queue, func(o *order) bool { return o.NextShift }); n >= 0 && d.Now() < d.dayLength() {
		return n
	}
	return len(t.queue)
}

// standing reports whether the board may send the truck off.
func (d *Desk) standing(t *truck) bool {
	return !d.settings.Advisory && !t.out() && d.thisShift(t) == 0 && t.state.Free <= d.Now()
}

// underWay reports whether the truck has set off for the first order of its queue.
func (d *Desk) underWay(t *truck) bool {
	if len(t.queue) == 0 || t.BrokeDown != nil {
		return false
	}
	o := t.queue[0]
	heeded := o.Accepted || d.settings.AcceptWithin == 0
	return o.Status == Started || o.From != nil || heeded && max(o.Times.Depart, t.state.Free) <= d.Now()
}

// reviewTrucks brings the trucks that have changed up to date with the clock.
func (d *Desk) reviewTrucks() {
	for len(d.toReview.items) > 0 {
		for _, t := range d.toReview.take() {
			if next := d.review(t); next < t.alarm {
				t.alarm = next
				d.alarms.Push(next, alarm{truck: t})
			}
			d.compareWithBoard(t)
		}
	}
}

// review does the first thing that is due for a truck, which puts it up for
// review again, or returns when something will be.
func (d *Desk) review(t *truck) (next float64) {
	next = math.Inf(1)
	// due reports whether a time has come, and otherwise has the truck looked at then.
	due := func(at float64) bool {
		if at > d.Now() {
			next = min(next, at)
		}
		return at <= d.Now()
	}
	if t.Overnight && !d.underWay(t) && (t.ShiftEnd == nil || due(*t.ShiftEnd)) {
		d.beginShift(t)
	}
	if t.BrokeDown != nil {
		return next
	}
	if d.thisShift(t) == 0 {
		due(t.state.Free)
	}
	if d.thisShift(t) < len(t.queue) {
		due(d.dayLength())
	}
	if len(t.queue) == 0 {
		return next
	}
	trips := d.queueTrips(t)
	for i, o := range t.queue {
		if o.Times.Finish != trips[i].Finish {
			o.Times.Finish = trips[i].Finish
			d.updateFollowers(o)
		}
		if why := d.slipped(o, &trips[i]); why != "" && (i > 0 || !d.underWay(t)) {
			d.propose(o, why)
			d.toReview.add(t)
			return next
		}
	}
	switch o, trip := t.queue[0], &trips[0]; {
	case d.settings.SimulatedDrivers && o.Status == Published:
		if d.waitsFor(o) == nil && due(trip.Start) {
			d.start(t, o, trip.Start)
		}
	case d.settings.SimulatedDrivers:
		if due(trip.Finish) {
			d.finish(t, o, trip.Finish)
		}
	case !o.Accepted && o.Proposal == "" && d.settings.AcceptWithin > 0 && due(max(o.Offered, trip.Depart)+d.settings.AcceptWithin):
		d.propose(o, unaccepted)
		d.toReview.add(t)
	case due(trip.Finish):
		o.Delay += d.Now() + overdueStep - trip.Finish
		d.unsaved.orders.add(o)
		d.toReview.add(t)
	}
	return next
}

// slipped says why a published order should be taken from its truck, if it should.
func (d *Desk) slipped(o *order, trip *trip) string {
	switch {
	case o.Status != Published || o.Proposal != "" || o.Pinned != "":
	case o.Lawful && trip.Refusal != freight.Allowed:
		return "its truck " + trip.Refusal.String()
	case d.settings.Slip > 0 && trip.Lateness > o.Promised+d.settings.Slip:
		return fmt.Sprintf("it would now be %.0f minutes late", trip.Lateness)
	}
	return ""
}

// shiftFrom returns how a truck begins its shift so many dates on, if it last
// worked at a time, which may be nil. It keeps its place and its chassis.
func (d *Desk) shiftFrom(state *freight.State, worked *float64, dates float64) freight.State {
	fresh := d.fresh(state.Number, dates)
	fresh.At, fresh.Chassis = state.At, state.Chassis
	if d.rules.EUHours && worked != nil {
		fresh.Free = max(fresh.Free, *worked+dailyRest)
	}
	return fresh
}

// beginShift ends an earlier date's shift.
func (d *Desk) beginShift(t *truck) {
	t.state, t.Overnight, t.ShiftEnd = d.shiftFrom(&t.state, t.Worked, 0), false, nil
	d.unsaved.trucks.add(t)
	d.doubt()
}

// toldState is what the board knows of a truck.
type toldState struct {
	state         freight.State
	standing, out bool
	// fixed is the order that the board sent it off for, until it hears how that ended.
	fixed *order
}

// compareWithBoard has the board told of a truck if that has changed enough to
// matter. Every piece of news ends the trucks' talks, so a stream of positions must not all be news.
func (d *Desk) compareWithBoard(t *truck) {
	const noticeableKm = 1
	now, was := d.outlook(t), &t.told
	if was.standing != d.standing(t) || was.out != t.out() || was.fixed != nil && !t.holds(was.fixed) || was.state.At == nil ||
		math.Abs(max(now.Free, d.Now())-max(was.state.Free, d.Now())) > schedule.Noticeable ||
		now.Chassis != was.state.Chassis || now.At.Km(&was.state.At.Point) > noticeableKm {
		d.board.trucks.add(t)
	}
}

// holds reports whether an order is in the truck's queue.
func (t *truck) holds(o *order) bool { return o.queued() && o.Truck == t.ID }
