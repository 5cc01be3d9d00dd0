package exchange

import (
	"cmp"
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/grow"
	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/schedule"
)

// Groups stay together for regroupEvery rounds.
const regroupEvery = 8

// A group is the members who see each other's lots in a round.
type group struct {
	seats []int32
	lots  []market.Lot
	// holders has the seat that put up each lot, or freight.Nobody.
	holders []int32
}

// regroup divides the members into groups of neighbours, differently each time.
func (t *Talks) regroup() {
	if t.rounds > 0 && (t.rounds%regroupEvery != 0 || len(t.groups) == 1) {
		return
	}
	t.groups = t.groups[:0]
	t.divide(t.order)
}

func (t *Talks) divide(seats []int32) {
	parts := (len(seats) + GroupSize - 1) / GroupSize
	if parts <= 1 {
		t.groups = grow.Resize(t.groups, len(t.groups)+1)
		t.groups[len(t.groups)-1].seats = seats
		return
	}
	// They are lined up along a direction, and shuffled over some tens of kilometres.
	const blur = 0.004
	type place struct {
		along float64
		seat  int32
	}
	x, y, z := t.direction(seats)
	places := make([]place, len(seats))
	for i, seat := range seats {
		at := t.agenda.Members[seat].At
		places[i] = place{x*at.X + y*at.Y + z*at.Z + blur*t.rng.NormFloat64(), seat}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Or(cmp.Compare(a.along, b.along), cmp.Compare(a.seat, b.seat)) })
	for i := range seats {
		seats[i] = places[i].seat
	}
	half := len(seats) * (parts / 2) / parts
	t.divide(seats[:half])
	t.divide(seats[half:])
}

// direction draws one across which to divide some seats. Where they lie far apart, it is
// mostly that between two distant ones, which keeps the groups compact.
func (t *Talks) direction(seats []int32) (x, y, z float64) {
	// Far is some 60 km, as a share of the earth's radius. A random direction is about usual long.
	const far, usual, stray = 0.01, 1.6, 0.2
	x, y, z = t.rng.NormFloat64(), t.rng.NormFloat64(), t.rng.NormFloat64()
	draw := func() *freight.Stop { return t.agenda.Members[seats[t.rng.IntN(len(seats))]].At }
	widest := far
	for range 3 {
		p, q := draw(), draw()
		dx, dy, dz := p.X-q.X, p.Y-q.Y, p.Z-q.Z
		if d := math.Sqrt(dx*dx + dy*dy + dz*dz); d > widest {
			widest, x, y, z = d, stray*x+usual*dx/d, stray*y+usual*dy/d, stray*z+usual*dz/d
		}
	}
	return x, y, z
}

// match gives each of a group's lots to one member, at most one each, or leaves
// its orders open, for the least sum of the quotes.
func (t *Talks) match(g *group) {
	for _, i := range g.seats {
		t.seats[i].spread(len(g.lots))
	}
	draw, stride := t.rng.Uint32(), t.rng.Uint32()|1
	m := &t.matcher
	m.Reset(len(g.seats) + len(g.lots))
	for l := 1; l < len(g.lots); l++ {
		m.Row()
		jobs, holder := g.lots[l].Jobs, g.holders[l]
		if holder != freight.Nobody && len(t.seats[holder].prices) == 0 {
			m.Add(len(g.seats)+l, 0) // its holder was not heard, and keeps it
			continue
		}
		for col, i := range g.seats {
			s := &t.seats[i]
			if len(s.prices) == 0 || math.IsInf(s.prices[l].Cost, 1) {
				continue
			}
			draw += stride
			cost := s.prices[l].Guided(t.heat.guide) - s.prices[0].Guided(t.heat.guide) - t.heat.temperature*stream.Gumbel(draw)
			m.Add(col, cost+t.agenda.ChangePrice*float64(t.moved(i, jobs)))
		}
		// Of orders that must go unserved, the longest make the most room.
		open := 0.0
		for _, job := range jobs {
			open += schedule.Unserved - t.heat.guide*job.Haul.Km
		}
		m.Add(len(g.seats)+l, open)
	}
	m.Solve() // every row has a column of its own to fall back on

	var won [GroupSize]int
	for l := 1; l < len(g.lots); l++ {
		if col := m.Column(l - 1); col < len(g.seats) {
			won[col] = l
		} else if holder := g.holders[l]; holder == freight.Nobody || len(t.seats[holder].prices) > 0 {
			t.open = append(t.open, g.lots[l].Jobs...)
		}
	}
	for col, i := range g.seats {
		if s := &t.seats[i]; s.priced && len(s.prices) > 0 {
			t.redraft(i, g.lots[won[col]].Jobs, s.prices[won[col]])
		}
	}
}

// spread puts a quote's prices at the positions that their lots have in the group.
func (s *seat) spread(lots int) {
	if s.shown == nil || len(s.prices) == 0 {
		return
	}
	quoted := len(s.prices) - 1
	s.prices = grow.Resize(s.prices, lots)
	for l := lots - 1; l > 0; l-- {
		if s.prices[l] = s.prices[quoted]; int(s.shown[quoted]) == l {
			quoted--
		} else {
			s.prices[l] = schedule.Declined
		}
	}
}

// moved counts those of some orders that another member than a seat's has settled.
func (t *Talks) moved(seat int32, jobs []*freight.Job) (n int32) {
	for _, job := range jobs {
		if int(job.Order) < len(t.settler) && t.settler[job.Order] != 0 && t.settler[job.Order] != t.agenda.Members[seat].Truck+1 {
			n++
		}
	}
	return n
}

// redraft replaces a seat's lot with the one that it has won.
func (t *Talks) redraft(seat int32, lot []*freight.Job, price schedule.Price) {
	s, at := &t.seats[seat], int(price.At)
	given := s.jobs[s.from:s.to]
	if s.price = price; len(lot) == len(given) && (len(lot) == 0 || lot[0] == given[0] && at == s.from) {
		return
	}
	jobs := append(append(make([]*freight.Job, 0, len(s.jobs)-len(given)+len(lot)), s.jobs[:s.from]...), s.jobs[s.to:]...)
	s.jobs, s.moved = slices.Insert(jobs, at, lot...), s.moved+t.moved(seat, lot)-t.moved(seat, given)
}
