package exchange

import (
	"math"
	"math/rand/v2"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/grow"
	"github.com/dray-fleet/dray/internal/match"
	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/schedule"
)

// GroupSize is the most trucks in one group. More than that trade in several at once.
const GroupSize = 40

// KmWeight is what an empty kilometre counts for, in minutes of lateness, when
// two sets of schedules are compared. It does little more than break ties.
const KmWeight = 0.005

// An Agenda says who trades, and on what terms.
type Agenda struct {
	Members []Member
	// Open lists orders that nobody holds.
	Open []*freight.Job
	// Fresh lists the orders that gave cause to trade. Early lots are cut around them.
	Fresh []int32
	// Terms go out with each tender, with a guide of the round's own.
	Terms schedule.Terms
	// ChangePrice is charged for each order that leaves the member who has Settled it.
	ChangePrice float64
	// Sees, if set, says whether a truck may be shown a lot of so many orders from another.
	Sees func(truck, holder int32, orders int) bool
	// Rounds is about how many there will be, which decides how far the search may stray.
	Rounds int
	Seed   uint64
}

// A Member is a truck as the talks begin.
type Member struct {
	Truck int32
	// At and Free are roughly where and when its schedule begins.
	At   *freight.Stop
	Free float64
	// Jobs is its schedule, which is never changed in place.
	Jobs []*freight.Job
	// Settled lists those of its orders whose moving counts as a change.
	Settled []*freight.Job
}

// A draft is a member's schedule as the talks have it, and the member's own price for it.
type draft struct {
	jobs  []*freight.Job
	price schedule.Price
	// moved counts the orders in it that another member had settled.
	moved int32
}

// A seat is a member's place in the talks.
type seat struct {
	draft
	best  draft
	first schedule.Price
	// priced is false until its first quote, which is for its schedule as it is.
	priced bool

	// The rest is for the round in hand. Its lot is jobs[from:to].
	from, to int
	// shown has the position, among its group's lots, of each in its tender; nil means all of them.
	shown  []int32
	prices []schedule.Price
}

// Talks are a search for better schedules. The zero value is ready for [Talks.Begin].
type Talks struct {
	agenda Agenda
	rng    *rand.Rand
	seats  []seat
	// seatOf finds a truck's seat, and settler the truck that has settled an order, plus one.
	seatOf, settler []int32
	open, bestOpen  []*freight.Job
	// loss is by how much the best drafts cost more than the first ones: never above 0.
	loss                float64
	rounds, spellRounds int

	heat    heat
	order   []int32 // the seats, group by group
	groups  []group
	matcher match.Matcher
}

// Begin opens talks, reusing the memory of earlier ones.
func (t *Talks) Begin(agenda *Agenda) {
	for _, m := range t.agenda.Members {
		for _, job := range m.Settled {
			t.settler[job.Order] = 0
		}
	}
	t.agenda, t.rng = *agenda, stream.New(agenda.Seed, stream.Trading)
	t.seats, t.order, t.groups = grow.Resize(t.seats, len(agenda.Members)), t.order[:0], t.groups[:0]
	orders := len(agenda.Open)
	for i, m := range agenda.Members {
		orders += len(m.Jobs)
		s := &t.seats[i]
		*s = seat{draft: draft{jobs: m.Jobs}, best: draft{jobs: m.Jobs}, prices: s.prices[:0]}
		t.order = append(t.order, int32(i))
		t.seatOf = grow.AtLeast(t.seatOf, int(m.Truck)+1)
		t.seatOf[m.Truck] = int32(i)
		for _, job := range m.Settled {
			t.settler = grow.AtLeast(t.settler, int(job.Order)+1)
			t.settler[job.Order] = m.Truck + 1
		}
	}
	t.open, t.bestOpen = append(t.open[:0], agenda.Open...), append(t.bestOpen[:0], agenda.Open...)
	t.loss, t.rounds, t.heat = 0, 0, heat{}
	t.spellRounds = max(Rounds(spellEffort, float64(orders), len(t.seats), orders), leastSpell)
}

// Rounds returns how many rounds have been settled.
func (t *Talks) Rounds() int { return t.rounds }

// Hear takes a member's answer to this round's tender. It is safe to hear
// different members at once. One that is not heard keeps its draft as it is.
func (t *Talks) Hear(quote *market.Quote) {
	s := &t.seats[t.seatOf[quote.Truck]]
	s.prices = append(s.prices[:0], quote.Prices...)
}

// Settle ends the round: it gives each lot to a member, or to nobody.
func (t *Talks) Settle() {
	for i := range t.groups {
		t.match(&t.groups[i])
	}
	loss := schedule.Unserved * float64(len(t.open)-len(t.agenda.Open))
	for i := range t.seats {
		s := &t.seats[i]
		if !s.priced && len(s.prices) > 0 {
			s.priced, s.price, s.first, s.best.price = true, s.prices[0], s.prices[0], s.prices[0]
		}
		loss += s.price.Guided(KmWeight) - s.first.Guided(KmWeight) + t.agenda.ChangePrice*float64(s.moved)
	}
	const rounding = 1e-4 // of kilometres in single precision
	if t.rounds++; loss < t.loss-rounding {
		t.loss, t.bestOpen = loss, append(t.bestOpen[:0], t.open...)
		for i := range t.seats {
			t.seats[i].best = t.seats[i].draft
		}
	}
}

// backToBest returns to the best drafts so far.
func (t *Talks) backToBest() {
	t.open = append(t.open[:0], t.bestOpen...)
	for i := range t.seats {
		t.seats[i].draft = t.seats[i].best
	}
}

// Best returns the best schedule found for the agenda's member i.
func (t *Talks) Best(i int) []*freight.Job { return t.seats[i].best.jobs }

// Unheld returns the orders that the best schedules leave out.
func (t *Talks) Unheld() []*freight.Job { return t.bestOpen }

// Saved returns by how much the best schedules are better than the first, all things counted.
func (t *Talks) Saved() float64 { return -t.loss }

// Gain returns what the best schedules save, by their members' own quotes, in cost and in empty kilometres.
func (t *Talks) Gain() (cost, km float64) {
	cost = schedule.Unserved * float64(len(t.agenda.Open)-len(t.bestOpen))
	for i := range t.seats {
		s := &t.seats[i]
		cost, km = cost+(s.first.Cost-s.best.price.Cost), km+float64(s.first.Km-s.best.price.Km)
	}
	return cost, km
}

// meanCost returns the drafts' cost for each order in them, leaving out those that are refused.
func (t *Talks) meanCost() float64 {
	cost, orders := 0.0, 1
	for i := range t.seats {
		cost, orders = cost+math.Mod(t.seats[i].price.Cost, schedule.Unserved), orders+len(t.seats[i].jobs)
	}
	return cost / float64(orders)
}
