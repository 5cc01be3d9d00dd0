package desk

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
)

// An OrderState is an order and what has become of it.
type OrderState struct {
	freight.Order
	Date     string `json:"date" doc:"The date from whose midnight its minutes count"`
	Revision int    `json:"revision"`
	Status   Status `json:"status" enum:"open,held,tentative,published,started,done,cancelled"`
	Truck    string `json:"truck,omitzero"`
	Award    int64  `json:"award,omitzero"`
	Accepted bool   `json:"accepted,omitzero"`
	Times    *Times `json:"times,omitzero" doc:"As expected, or as reported once it is done"`
	// Lateness is that of Times or, without a truck, how overdue it is already.
	Lateness float64 `json:"expected_lateness"`
	// AtRisk marks an unfinished order that needs the planner's eye, and Reason says why.
	AtRisk   bool   `json:"at_risk"`
	Reason   string `json:"reason,omitzero"`
	Proposal string `json:"proposed_move,omitzero" doc:"Why it should leave its truck, if that waits for approval"`
	Recovery bool   `json:"recovery,omitzero" doc:"Its container must be fetched from a broken truck"`
}

// riskMinutes is how near its deadline an order without a truck is at risk.
const riskMinutes = 60

// stateOf describes an order, given its expected trip if it has one.
func (d *Desk) stateOf(o *order, trip *trip) OrderState {
	s := OrderState{
		Order: o.Order, Date: cmp.Or(o.closedOn, d.date()), Revision: o.Revision, Status: o.Status, Truck: o.Truck,
		Award: o.Award, Accepted: o.Accepted, Proposal: o.Proposal, Recovery: o.Recovery != nil,
	}
	switch {
	case o.Status == Done:
		s.Times, s.Lateness = new(o.Times), o.Times.Lateness
	case o.Status == Cancelled:
		s.Reason = o.History[len(o.History)-1].Reason
	case trip == nil:
		var hopeless bool
		s.Reason, hopeless = d.whyWithoutTruck(o)
		s.Lateness, s.AtRisk = o.job.Lateness(d.Now()), hopeless || o.job.Deadline < d.Now()+riskMinutes
	default:
		s.Times, s.Lateness, s.AtRisk = new(trip.times()), trip.Lateness, true
		switch {
		case o.Proposal != "":
			s.Reason = o.Proposal
		case trip.Refusal != freight.Allowed:
			s.Reason = "its truck " + trip.Refusal.String()
		case o.Status == Published && o.Delay > 0:
			s.Reason = "it should be finished by now, and no start has been reported"
		case trip.Lateness < 0.5 || o.Status == Started && trip.Measured <= d.Now():
			s.AtRisk = false // It is on time, or past helping.
		case o.job.Deadline < o.Release:
			s.Reason = "it was not known until " + d.clock(o.Release)
		case trip.Depart > max(o.job.Deadline, d.Now()):
			s.Reason = "its truck cannot set off until " + d.clock(trip.Depart)
		default:
			s.Reason = "its truck cannot be there until " + d.clock(trip.Measured)
		}
	}
	return s
}

func (d *Desk) clock(minutes float64) string {
	return dayfile.Date{Midnight: d.Midnight(), Zone: d.settings.Zone}.Clock(max(minutes, 0))
}

// Order returns an order of any date.
func (d *Desk) Order(id string) (*OrderState, error) {
	o, err := d.mustFind(id)
	if err != nil {
		return nil, err
	}
	if t := d.truckByID[o.Truck]; t != nil && !o.final() {
		for other, trip := range d.plan(t, false) {
			if other == o {
				return new(d.stateOf(o, trip)), nil
			}
		}
	}
	return new(d.stateOf(o, nil)), nil
}

// A Filter picks some of the date's orders. Its zero fields pick all.
type Filter struct {
	Statuses []Status
	Truck    string
	// Text must be in the id or a place's name, in any letter case.
	Text   string
	AtRisk bool
}

func (f *Filter) picks(o *order) bool {
	has := func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(f.Text)) }
	return (len(f.Statuses) == 0 || slices.Contains(f.Statuses, o.Status)) && (f.Truck == "" || f.Truck == o.Truck) &&
		(f.Text == "" || has(o.ID) || has(o.Origin.Name) || has(o.Destination.Name))
}

// states yields the date's orders that a filter picks, by number.
func (d *Desk) states(filter Filter) func(yield func(*OrderState) bool) {
	return func(yield func(*OrderState) bool) {
		trips := map[*order]*trip{}
		for _, t := range d.trucks {
			for o, trip := range d.plan(t, false) {
				trips[o] = trip
			}
		}
		for o := range d.each {
			if !filter.picks(o) {
				continue
			}
			if s := d.stateOf(o, trips[o]); (s.AtRisk || !filter.AtRisk) && !yield(&s) {
				return
			}
		}
	}
}

// Orders returns a page of the orders that a filter picks, by deadline, and how many it picks in all.
func (d *Desk) Orders(filter Filter, offset, limit int) (page []*OrderState, total int) {
	all := slices.SortedStableFunc(d.states(filter), func(a, b *OrderState) int { return cmp.Compare(a.Deadline, b.Deadline) })
	return append([]*OrderState{}, all[min(offset, len(all)):min(offset+limit, len(all))]...), len(all)
}

// A TruckState is a truck and its work.
type TruckState struct {
	freight.Truck
	Status      string           `json:"status" enum:"off-duty,idle,busy,broken-down,withdrawn"`
	Unavailable bool             `json:"unavailable,omitzero" doc:"Its own worker is out of reach, so it wins no orders"`
	Position    freight.Position `json:"position" doc:"Where it is thought to be now"`
	Seen        *Sighting        `json:"seen,omitzero" doc:"Its last reported position"`
	Chassis     bool             `json:"chassis" doc:"Whether it has an empty chassis"`
	Free        float64          `json:"free" doc:"When this shift's published orders are expected to be done"`
	Driven      float64          `json:"driven" doc:"Its minutes at the wheel by then, under the EU's hours"`
	Schedule    []Stop           `json:"schedule"`
}

// A Stop is an order in a truck's schedule.
type Stop struct {
	Order    string `json:"order"`
	Status   Status `json:"status"`
	Award    int64  `json:"award,omitzero"`
	Accepted bool   `json:"accepted,omitzero"`
	Times    *Times `json:"times,omitzero"`
}

func (d *Desk) truckState(t *truck) *TruckState {
	now, outlook := t.state, d.outlook(t)
	s := &TruckState{Truck: withShift(*d.listing(t), d.roster.Clocks.elapsed), Status: "idle", Unavailable: d.away[t.ID], Seen: t.Seen, Free: outlook.Free, Driven: outlook.Driven, Schedule: []Stop{}}
	if d.underWay(t) {
		now, _ = d.stateAt(t, d.firstTrip(t), d.Now())
	}
	s.Position, s.Chassis = freight.Position{Lat: now.At.Lat, Lon: now.At.Lon}, now.Chassis
	switch {
	case t.BrokeDown != nil:
		s.Status = "broken-down"
	case t.Withdrawn:
		s.Status = "withdrawn"
	case d.underWay(t):
		s.Status = "busy"
	case t.state.Free > d.Now() || t.state.ShiftEnd <= d.Now():
		s.Status = "off-duty"
	}
	for o, trip := range d.plan(t, false) {
		stop := Stop{Order: o.ID, Status: o.Status, Award: o.Award, Accepted: o.Accepted}
		if trip != nil {
			stop.Times = new(trip.times())
		}
		s.Schedule = append(s.Schedule, stop)
	}
	return s
}

// Truck returns one truck of the roster.
func (d *Desk) Truck(id string) (*TruckState, error) {
	t, err := d.mustFindTruck(id)
	if err != nil {
		return nil, err
	}
	return d.truckState(t), nil
}

// Trucks returns the roster's trucks.
func (d *Desk) Trucks() []*TruckState {
	trucks := make([]*TruckState, len(d.trucks))
	for i, t := range d.trucks {
		trucks[i] = d.truckState(t)
	}
	return trucks
}

// A Summary is the date so far.
type Summary struct {
	Date     string         `json:"date"`
	Midnight time.Time      `json:"midnight" doc:"The instant from which minutes count"`
	Time     time.Time      `json:"time"`
	Now      float64        `json:"now"`
	Orders   map[Status]int `json:"orders"`
	ToCome   int            `json:"to_come" doc:"The open orders that wait for their release, or for the order before them"`
	AtRisk   int            `json:"at_risk"`
	// Lateness sums that of the done orders, and ExpectedLateness adds the unfinished ones'.
	Lateness         float64  `json:"lateness"`
	ExpectedLateness float64  `json:"expected_lateness"`
	Trucks           int      `json:"trucks" doc:"Those in service"`
	Unavailable      []string `json:"unavailable" doc:"The ids of the trucks whose own worker is out of reach"`
	Trading          bool     `json:"trading" doc:"Whether the market is still at work on the latest news"`
	Roads            string   `json:"roads,omitzero" doc:"Where road times come from; without it, legs are estimated"`
	Holdups          []Holdup `json:"holdups"`
	Damaged          []string `json:"damaged" doc:"The ids of the orders whose rows in the journal are damaged"`
	LastEvent        int64    `json:"last_event"`
}

// Summary sums the date up.
func (d *Desk) Summary() *Summary {
	s := &Summary{
		Date: d.date(), Midnight: d.Midnight(), Time: d.instant(d.Now()), Now: d.Now(), Orders: map[Status]int{}, Trading: d.head.Trading,
		Unavailable: d.unavailable(), Roads: d.RoadSource(), Holdups: d.Holdups(), Damaged: d.Damaged(), LastEvent: d.LastEvent(),
	}
	for _, status := range Statuses() {
		s.Orders[status] = 0
	}
	for o := range d.states(Filter{}) {
		if s.Orders[o.Status]++; o.Status == Open && !d.offered(d.orderByID[o.ID]) {
			s.ToCome++
		}
		if s.ExpectedLateness += o.Lateness; o.Status == Done {
			s.Lateness += o.Lateness
		} else if o.AtRisk {
			s.AtRisk++
		}
	}
	for _, t := range d.trucks {
		if !t.out() {
			s.Trucks++
		}
	}
	return s
}

// Damaged lists the orders that were left out on restoring, and have not been posted again.
func (d *Desk) Damaged() []string { return append([]string{}, d.damaged...) }
