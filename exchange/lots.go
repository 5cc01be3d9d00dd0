package exchange

import (
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/schedule"
)

const (
	// The shares of rounds whose lots are tails and, of the rest: are aimed at one order's
	// deadline, lie at any time of day, or are runs. In those, emptyShare of the members put up nothing.
	tailShare    = 0.4
	aimedShare   = 0.25
	scatterShare = 0.1
	runShare     = 0.55
	emptyShare   = 0.4
	// jitter is the most minutes by which a lot lies off its round's time.
	jitter = 160
	// The anchor is the dearest of up to anchorDraws schedules.
	anchorDraws = 8
	// A member quotes up to leastMargin, and marginPerHeat times the temperature, above breaking even.
	leastMargin   = 15
	marginPerHeat = 4
	// openLots is the most open orders that one group is offered in a round.
	openLots = 8
	// openMargin is how much more a member is asked to quote for while orders are open, to make room for them.
	openMargin = 150
	// longestRun is the most minutes of work that a lot spans, unless it is a tail.
	longestRun = 400
	// usualApproach is the minutes between one order and the next, for guessing at times.
	usualApproach = 15
)

// Tender begins a round, at a share of the way through the talks, and adds to out a tender for each member that has something to price.
func (t *Talks) Tender(progress float64, stamp market.Stamp, out *market.Outbox) {
	t.warm(progress)
	t.regroup()
	out.Tenders = slices.Grow(out.Tenders, len(t.seats))
	out.Lots = slices.Grow(out.Lots, len(t.seats)+len(t.groups)*(1+openLots))
	for i := range t.groups {
		g := &t.groups[i]
		t.cut(g)
		t.offer(g, stamp, out)
	}
}

// cut decides each member's lot. The lots of one round lie at about one time of
// day, since only those can take each other's place.
func (t *Talks) cut(g *group) {
	anchor, at := t.anchor(g)
	when := t.middle(anchor, at)
	tails := t.rng.Float64() < tailShare
	scatter, span := !tails && t.rng.Float64() < scatterShare, 0.0
	if t.rng.Float64() < runShare {
		span = longestRun * t.rng.Float64()
	}
	alone := false
	if jobs := t.seats[anchor].jobs; !tails && len(jobs) > 0 && t.rng.Float64() < aimedShare {
		// The others clear the hours that the anchor's order would need to be on time.
		when, span, alone = jobs[at].Deadline-2*usualApproach, jobs[at].Haul.Minutes+4*usualApproach, true
	}
	blur := jitter * t.rng.Float64()
	for _, i := range g.seats {
		s := &t.seats[i]
		if s.from, s.to, s.prices = 0, 0, s.prices[:0]; !s.priced {
			continue
		}
		near := when + blur*(2*t.rng.Float64()-1)
		switch {
		case i == anchor:
			s.from, near = at, when
		case scatter:
			s.from = t.rng.IntN(len(s.jobs) + 1)
		default:
			s.from = t.before(i, near)
		}
		switch {
		case tails:
			s.to = len(s.jobs)
		case i != anchor && t.rng.Float64() < emptyShare:
			s.to = s.from
		case span > 0 && (i != anchor || !alone):
			s.to = min(max(s.from+1, t.before(i, near+span)), len(s.jobs))
		default:
			s.to = min(s.from+1, len(s.jobs))
		}
	}
}

// anchor picks the seat and the order around which a round's lots are cut: a
// fresh order if it is the turn of one, or else one of a dear schedule's.
func (t *Talks) anchor(g *group) (seat int32, at int) {
	if fresh := t.agenda.Fresh; len(fresh) > 0 && t.rounds%3 != 0 && t.rounds <= 3*len(fresh)+1 {
		order := fresh[t.rng.IntN(len(fresh))]
		for _, i := range g.seats {
			if at := slices.IndexFunc(t.seats[i].jobs, func(j *freight.Job) bool { return j.Order == order }); at >= 0 {
				return i, at
			}
		}
	}
	seat = g.seats[t.rng.IntN(len(g.seats))]
	for range t.rng.IntN(anchorDraws) {
		if other := g.seats[t.rng.IntN(len(g.seats))]; len(t.seats[seat].jobs) == 0 || t.seats[other].price.Cost > t.seats[seat].price.Cost {
			seat = other
		}
	}
	return seat, t.rng.IntN(max(len(t.seats[seat].jobs), 1))
}

// next guesses, without working out a drive, when a truck that is free at some time will finish a job.
func next(free float64, job *freight.Job) float64 {
	return max(free+usualApproach, job.Earliest) + job.Haul.Minutes
}

// middle guesses when a seat's truck will be half way through the order at a position.
func (t *Talks) middle(seat int32, at int) float64 {
	free, jobs := t.agenda.Members[seat].Free, t.seats[seat].jobs
	if len(jobs) == 0 {
		return free
	}
	for _, job := range jobs[:at+1] {
		free = next(free, job)
	}
	return free - jobs[at].Haul.Minutes/2
}

// before guesses how many of a seat's orders will be more than half done at a time.
func (t *Talks) before(seat int32, when float64) int {
	free, jobs := t.agenda.Members[seat].Free, t.seats[seat].jobs
	for i, job := range jobs {
		if free = next(free, job); free-job.Haul.Minutes/2 >= when {
			return i
		}
	}
	return len(jobs)
}

// offer lists a group's lots, the empty one first, and writes its tenders.
func (t *Talks) offer(g *group, stamp market.Stamp, out *market.Outbox) {
	terms, first := t.agenda.Terms, len(out.Lots)
	terms.Guide = t.heat.guide
	out.Lots, g.holders = append(out.Lots, market.Lot{}), append(g.holders[:0], freight.Nobody)
	for _, i := range g.seats {
		if s := &t.seats[i]; s.to > s.from {
			out.Lots = append(out.Lots, market.Lot{Jobs: s.jobs[s.from:s.to:s.to], Worth: s.price.Guided(terms.Guide)})
			g.holders = append(g.holders, i)
		}
	}
	margin := leastMargin + marginPerHeat*t.heat.temperature
	if t.rounds > 0 && len(t.open) > 0 {
		margin += openMargin
		for range min(len(t.open), openLots) {
			i, last := t.rng.IntN(len(t.open)), len(t.open)-1
			out.Lots = append(out.Lots, market.Lot{Jobs: []*freight.Job{t.open[i]}, Worth: schedule.Unserved})
			g.holders, t.open[i], t.open = append(g.holders, freight.Nobody), t.open[last], t.open[:last]
		}
	}
	g.lots = slices.Clip(out.Lots[first:])

	own := int32(0)
	for _, i := range g.seats {
		s := &t.seats[i]
		out.Tenders = append(out.Tenders, market.Tender{
			Stamp: stamp, Truck: t.agenda.Members[i].Truck, Terms: terms, Keep: s.jobs[:s.from], Lots: g.lots,
			Limit: s.price.Guided(terms.Guide) + margin,
		})
		tender := &out.Tenders[len(out.Tenders)-1]
		if s.to > s.from {
			own++
			tender.Own = own
		}
		if s.to == s.from {
			tender.Keep = s.jobs
		} else if s.to < len(s.jobs) {
			from := len(out.Jobs)
			out.Jobs = append(append(out.Jobs, s.jobs[:s.from]...), s.jobs[s.to:]...)
			tender.Keep = slices.Clip(out.Jobs[from:])
		}
		if s.shown = nil; t.agenda.Sees != nil || !s.priced {
			t.hide(g, i, tender, out)
		}
		if s.priced && len(tender.Lots) == 1 { // there is nothing to ask
			out.Tenders = out.Tenders[:len(out.Tenders)-1]
		}
	}
}

// hide takes out of a tender the lots that its truck may not see.
func (t *Talks) hide(g *group, seat int32, tender *market.Tender, out *market.Outbox) {
	s, from := &t.seats[seat], len(out.Lots)
	for l, holder := range g.holders {
		if holder == seat {
			tender.Own = int32(len(s.shown))
		}
		lot, own := g.lots[l], holder == freight.Nobody || holder == seat
		sees := func(orders int) bool {
			return own || t.agenda.Sees(tender.Truck, t.agenda.Members[holder].Truck, orders)
		}
		if l > 0 && (!s.priced || !sees(len(lot.Jobs))) {
			continue
		}
		if l > 0 && !sees(2) { // its worth would tell of a schedule that is hidden
			lot.Worth = schedule.Unserved
		}
		s.shown, out.Lots = append(s.shown, int32(l)), append(out.Lots, lot)
	}
	tender.Lots = slices.Clip(out.Lots[from:])
}
