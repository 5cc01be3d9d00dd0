// Package schedule prices one truck's schedule: the orders that it holds and has
// not yet set off for. Trucks use it to quote in trades, and the central
// optimiser uses it for each truck in turn.
package schedule

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// Unserved is what a search is charged for an order that nobody holds, in minutes
// of lateness. It is far above what any order can cost to do.
const Unserved = 1e9

// dearest caps the cost of a trip and of uneven work, to keep that so whatever the prices.
const dearest = Unserved / 100

// Terms are what a price depends on, besides the truck and its orders.
type Terms struct {
	// Now is the first moment at which a truck could set off.
	Now float64
	// Guide is what an empty kilometre counts for while a truck picks the place
	// of a lot in its schedule. It steers the search, and is no part of a cost.
	Guide float64
	// Even charges a truck that hauls for h hours in the day Even × h².
	Even    float64
	Climate Climate
}

// A Price is what a schedule would cost its truck.
type Price struct {
	// Cost is the day's cost, in minutes of plain lateness, with what the truck
	// foresees. It is +Inf for a lot that the truck does not want.
	Cost float64
	// Km is the empty driving, the way home included.
	Km float32
	// At is the position in the schedule at which the lot would go.
	At int32
}

// Guided returns the price as one figure, with an empty kilometre at the given weight.
func (p Price) Guided(km float64) float64 { return p.Cost + km*float64(p.Km) }

// Declined is the price of a lot that a truck does not want.
var Declined = Price{Cost: math.Inf(1)}

// A Pricer holds one truck's schedule, and prices it with other orders put in.
// The zero value is ready for [Pricer.Hold].
type Pricer struct {
	rules     *freight.Rules
	terms     Terms
	outlook   outlook
	perMinute float64
	hauled    float64
	jobs      []*freight.Job
	// stages[i] is how things stand before jobs[i]. The last is after them all.
	stages []stage
	// whole is the last stage's step with the day's end added.
	whole step
	// driven is the minutes at the wheel by the last finish, under driver hours.
	driven float64
	trip   freight.Trip // the last one priced
	trial  step
	places []place
	// ways has the way to each job of the lot in hand, as far as it is known. Only the first depends on the place.
	ways []freight.Leg
}

// A place is a position for a lot, and the least that the schedule could then cost.
type place struct {
	floor float64
	at    int
}

// A step is a truck part of the way through a schedule, with the sums so far.
type step struct {
	freight.State
	cost, km float64
}

// A stage is a step of the schedule as held, and what bounds the price of a change there.
type stage struct {
	step
	// start is that of the next job, and due the moment from which it would be late.
	start, due float64
	// slope is the least that each minute's delay to that start costs, it and the jobs after it.
	slope float64
	// empty is the way to that job.
	empty freight.Leg
}

// A Holder is a truck as a pricer needs it.
type Holder struct {
	freight.State
	// Hauled is the minutes of hauling in the orders that it has set off for.
	Hauled float64
	// Foresight is its value of what cannot be known yet. It may be nil.
	Foresight *Foresight
}

// Hold sets the truck and its schedule, which must not change while it is held.
func (p *Pricer) Hold(rules *freight.Rules, terms *Terms, truck *Holder, jobs []*freight.Job) {
	p.rules, p.terms, p.perMinute, p.jobs = rules, *terms, 1/rules.LateMinute, jobs
	p.outlook, p.hauled = truck.Foresight.under(terms.Climate, truck.Type), truck.Hauled
	s := &p.whole
	s.State, s.cost, s.km = truck.State, 0, 0
	p.stages = slices.Grow(p.stages[:0], len(jobs)+1)[:len(jobs)+1]
	for i, job := range jobs {
		at := &p.stages[i]
		at.step = *s
		p.do(s, job, nil)
		at.start, at.due, at.empty, at.slope = p.trip.Start, max(job.Due, p.trip.Start), p.trip.Empty, 0
		if p.trip.Refusal != freight.Allowed {
			at.due = math.Inf(1)
		} else if p.trip.Lateness > 0 && rules.Basic {
			at.slope = job.Priority
		}
		p.hauled += job.Haul.Minutes
	}
	p.stages[len(jobs)], p.driven = stage{step: *s, due: math.Inf(1)}, s.Driven
	for i := len(jobs) - 2; i >= 0; i-- {
		if next := &p.stages[i+1]; next.start > jobs[i+1].Earliest { // a wait would absorb the delay
			p.stages[i].slope += next.slope
		}
	}
	p.end(s)
}

// Price returns the price of the schedule as it is held.
func (p *Pricer) Price() Price {
	return Price{Cost: p.whole.cost + p.evenness(0), Km: float32(p.whole.km)}
}

func (p *Pricer) evenness(more float64) float64 {
	hours := (p.hauled + more) / 60
	return min(p.terms.Even*hours*hours, dearest)
}

// do takes the truck through a job. One that the rules refuse is passed over, at
// more than it costs on the board, so that a trade puts it back there. The way
// to it is worked out, unless it is given.
func (p *Pricer) do(s *step, job *freight.Job, way *freight.Leg) {
	trip, now := &p.trip, p.terms.Now
	if job.Release > now {
		now = job.Release
	}
	if p.rules.Basic {
		if way != nil {
			p.rules.ExpectBy(*way, &s.State, job, now, trip)
		} else {
			p.rules.Expect(&s.State, job, now, trip)
		}
		if trip.Lateness > 0 {
			s.cost += p.rules.LatenessCost(job, trip.Lateness) * p.perMinute
		}
	} else {
		before := s.State
		if p.rules.Expect(&s.State, job, now, trip); trip.Refusal != freight.Allowed {
			s.State, s.cost = before, s.cost+2*Unserved
			return
		}
		s.cost += min(p.rules.Cost(&before, job, trip)*p.perMinute, dearest)
	}
	s.km += trip.Empty.Km
	if p.outlook.foresees {
		s.cost += p.outlook.trip(job, trip, p.terms.Now)
	}
}

// end adds the way home, and what it is worth to end up there and then.
func (p *Pricer) end(s *step) {
	if s.Used {
		// A truck that was stopped on its way may have no road home; no trade changes that.
		if km := p.rules.Reach(&s.State, &s.Home, false).Km; km <= math.MaxFloat64 {
			s.km, s.cost = s.km+km, s.cost+min(s.PricePerKm*km*p.perMinute, dearest)
		}
	}
	if p.outlook.foresees {
		s.cost += p.outlook.ending(p.rules, &s.State, p.terms.Now)
	}
}

// With returns the price of the schedule with a lot, a run of orders, put in at
// its best place. It is [Declined] if the truck may not do one of them, or finds
// no place at which the guided price is below limit.
func (p *Pricer) With(lot []*freight.Job, limit float64) Price {
	if len(lot) == 0 {
		return p.Price()
	}
	// A lot that is begun at time t is late by at least weight × t − grace in all.
	truck, haul, driving, weight, grace := &p.stages[0].State, 0.0, 0.0, 0.0, 0.0
	for _, job := range lot {
		if !freight.MayVisit(truck.Type, job.Type) {
			return Declined
		}
		weight, grace = weight+job.Priority, grace+job.Priority*(job.Due-haul)
		haul, driving = haul+job.Haul.Minutes, driving+job.Driving()
	}
	best, even := Declined, p.evenness(haul)
	first, last := lot[0], lot[len(lot)-1]
	soonest := max(first.Earliest+haul, last.Earliest+last.Haul.Minutes)
	if p.rules.Speeds != nil { // the haul may then take less than its usual time
		soonest, haul, driving, grace = last.Earliest, 0, 0, math.Inf(1)
	}
	limit -= even
	// Most places can be ruled out without working out a drive.
	places, likeliest := p.places[:0], 0
	for at := range p.stages {
		st, floor, done := &p.stages[at], p.whole.cost, soonest
		if late := max((st.Free-first.Due)*first.Priority, weight*st.Free-grace); late > 0 {
			if floor += late; floor > limit {
				break
			}
		}
		if st.Free+haul > done {
			done = st.Free + haul
		}
		if done > st.due && st.slope == 0 {
			floor += (done - st.due) * p.jobs[at].Priority
		} else if done > st.start {
			floor += (done - st.start) * st.slope
		}
		if floor > limit || p.rules.EUHours && p.driven-st.empty.Minutes+driving > freight.MaxDriving {
			continue
		}
		if places = append(places, place{floor, at}); floor < places[likeliest].floor {
			likeliest = len(places) - 1
		}
	}
	// The likeliest goes first, to rule out more.
	if p.places, p.ways = places, p.ways[:0]; likeliest > 0 {
		places[0], places[likeliest] = places[likeliest], places[0]
	}
	for _, place := range places {
		if s := &p.trial; place.floor <= limit && p.finish(s, lot, place.at, limit) {
			best, limit = Price{Cost: s.cost + even, Km: float32(s.km), At: int32(place.at)}, p.guided(s)
		}
	}
	if best != Declined && slices.ContainsFunc(lot, func(job *freight.Job) bool { return p.rules.Refuses(truck.Type, job) != freight.Allowed }) {
		return Declined
	}
	return best
}

func (p *Pricer) guided(s *step) float64 { return s.cost + p.terms.Guide*s.km }

// finish takes a truck through a lot and then the schedule from a position on.
// It gives up, and returns false, as soon as that cannot come in below limit.
func (p *Pricer) finish(s *step, lot []*freight.Job, at int, limit float64) bool {
	*s = p.stages[at].step
	owed := p.whole.cost - s.cost // by the rest of the schedule, which a lot before it rarely makes cheaper
	for i, job := range lot {
		var way *freight.Leg
		if i > 0 && i < len(p.ways) {
			way = &p.ways[i]
		}
		if p.do(s, job, way); i == len(p.ways) {
			p.ways = append(p.ways, p.trip.Empty)
		}
		if p.guided(s)+owed >= limit {
			return false
		}
	}
	var way *freight.Leg // after the first job, each is reached as before
	for i, job := range p.jobs[at:] {
		p.do(s, job, way)
		was := &p.stages[at+i+1]
		way = &was.empty
		if s.Free < was.Free {
			continue
		}
		// No sooner than before, the rest costs no less than before; and just the same once the truck is back in step.
		cost, km := s.cost+(p.whole.cost-was.cost), s.km+(p.whole.km-was.km)
		floor := cost + p.terms.Guide*km
		if was.slope > 0 && was.start > p.jobs[at+i+1].Earliest {
			floor += was.slope * (s.Free - was.Free)
		}
		if floor >= limit {
			return false
		}
		if s.Free == was.Free && (p.rules.Basic || s.State == was.State) {
			s.cost, s.km = cost, km
			return true
		}
	}
	p.end(s)
	return p.guided(s) < limit
}
