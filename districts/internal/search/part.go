package search

import (
	"math"
	"math/bits"
	"slices"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/internal/near"
)

// A tour is a route between spells of annealing. It may break its limits.
type tour struct {
	stops []int
	// price is what a unit of excess costs on this route.
	price float64
}

// A part is some of the routes as a problem of their own, small enough to stay in
// a core's cache. Its stops are numbered from 0. After them comes a copy of the depot
// for each route, which closes that route's ring of links.
type part struct {
	*landscape
	random dice

	stops  int32
	ids    []int // each node's number in the problem
	links  []link
	routes []route
	// table holds the distances, unless there are too many nodes.
	table []float64
	// neighbours are cut from one array at starts.
	neighbours, starts []int32
	local              []int32 // each of the problem's stops' number here, or -1

	// length is the sum over the routes, and broken counts those with an excess.
	length float64
	broken int

	// roomy holds the depots of routes with room, which rounds take in turn, and spare that of an empty one.
	roomy []int32
	turn  int
	spare int32

	// A round's working state.
	round   int
	removed []removal
	order   []ranked
	changed []savedRoute
	depots  []int32
	pieces  [4][]int32
}

// A link is a node's place on its route, with the lengths of the legs in and out.
type link struct {
	in, out    float64
	prev, next int32
	route      int32
	demand     int
}

// gone is the length of a removed stop's legs, which makes a place beside it cost too much.
var gone = math.Inf(-1)

type route struct {
	cvrp.Tally
	size   int
	price  float64
	excess float64
	// round is the last one that changed the route.
	round int
}

// tableNodes is the most nodes for which a part has a table, of 8 MB.
const tableNodes = 1024

// A landscape is what all parts know of the problem.
type landscape struct {
	problem *cvrp.Problem
	near    near.Lists
	limited bool
	// step is a typical leg, which sets temperatures and prices. A unit of excess is
	// that much too long, or a mean demand too heavy: perLoad is its inverse.
	step, perLoad float64
}

// excess returns by how many units a route breaks its limits.
func (l *landscape) excess(t cvrp.Tally) float64 {
	excess := float64(max(t.Load-l.problem.Capacity, 0)) * l.perLoad
	if l.limited {
		// Half of the checker's tolerance absorbs the drift of sums that are kept up to date.
		excess += max(t.Length-l.problem.Reach(t.Service)*(1+5e-10), 0) / l.step
	}
	// Beyond a few units it counts ever more. Else one route would swallow another whenever its price was
	// low, and scatter those stops far and wide when the price had risen.
	const few = 2
	if excess > few {
		return excess * excess / few
	}
	return excess
}

// load makes the part hold some tours, and empty routes beside them.
func (p *part) load(tours []tour, empty int, seed uint64) {
	p.random, p.turn = dice(seed), 0
	if p.local == nil {
		p.local = slices.Repeat([]int32{-1}, p.problem.Nodes())
	}
	for _, id := range p.ids {
		p.local[id] = -1
	}
	p.ids = p.ids[:0]
	for _, t := range tours {
		for _, id := range t.stops {
			p.local[id] = int32(len(p.ids))
			p.ids = append(p.ids, id)
		}
	}
	p.stops = int32(len(p.ids))
	p.neighbours, p.starts = p.neighbours[:0], append(p.starts[:0], 0)
	for _, id := range p.ids {
		for _, other := range p.near[id] {
			if local := p.local[other]; local >= 0 {
				p.neighbours = append(p.neighbours, local)
			}
		}
		p.starts = append(p.starts, int32(len(p.neighbours)))
	}
	p.ids = append(p.ids, make([]int, len(tours)+empty)...)
	p.tabulate()

	p.links = slices.Grow(p.links[:0], len(p.ids))[:len(p.ids)]
	p.routes, p.length, p.broken = p.routes[:0], 0, 0
	for r := range int32(len(tours) + empty) {
		t := tours[int(r)%len(tours)]
		if int(r) >= len(tours) {
			t.stops = nil
		}
		stops := p.pieces[0][:0]
		for _, id := range t.stops {
			stops = append(stops, p.local[id])
			p.links[p.local[id]].demand = p.problem.Demands[id]
		}
		p.pieces[0] = stops
		p.links[p.stops+r] = link{route: r}
		p.routes = append(p.routes, route{price: t.price})
		p.thread(r, stops)
	}
}

func (p *part) tabulate() {
	n := len(p.ids)
	if p.table = p.table[:0]; n > tableNodes {
		return
	}
	p.table = slices.Grow(p.table, n*n)[:n*n]
	for a, from := range p.ids {
		for b, to := range p.ids[:a+1] {
			d := p.problem.Distance(from, to)
			p.table[a*n+b], p.table[b*n+a] = d, d
		}
	}
}

func (p *part) distance(a, b int32) float64 {
	if len(p.table) > 0 {
		return p.table[int(a)*len(p.ids)+int(b)]
	}
	return p.measure(a, b)
}

//go:noinline
func (p *part) measure(a, b int32) float64 { return p.problem.Distance(p.ids[a], p.ids[b]) }

func (p *part) nearest(stop int32) []int32 { return p.neighbours[p.starts[stop]:p.starts[stop+1]] }

// connect makes b follow a, and returns the leg's length.
func (p *part) connect(a, b int32) float64 {
	d := p.distance(a, b)
	from, to := &p.links[a], &p.links[b]
	from.next, from.out, to.prev, to.in = b, d, a, d
	return d
}

// thread makes a route of the given pieces, in place of what it held.
func (p *part) thread(r int32, pieces ...[]int32) {
	var t cvrp.Tally
	at, size := p.stops+r, 0
	for _, piece := range pieces {
		for _, stop := range piece {
			t.Length += p.connect(at, stop)
			t.Load += p.links[stop].demand
			t.Service += p.problem.ServiceAt(p.ids[stop])
			p.links[stop].route, at = r, stop
		}
		size += len(piece)
	}
	t.Length += p.connect(at, p.stops+r)
	route := &p.routes[r]
	before := *route
	route.Tally, route.size, route.excess = t, size, p.excess(t)
	p.account(&before, route)
}

// account brings the part's totals up to date with a route's change.
func (p *part) account(before, after *route) {
	p.length += after.Length - before.Length
	if before.excess > 0 {
		p.broken--
	}
	if after.excess > 0 {
		p.broken++
	}
}

// successors appends each node's next to a list, which is all that [part.tours] needs.
func (p *part) successors(next []int32) []int32 {
	for i := range p.links {
		next = append(next, p.links[i].next)
	}
	return next
}

// tours returns the routes that are in use, as some successors link them.
func (p *part) tours(next []int32) []tour {
	var tours []tour
	stops := make([]int, 0, p.stops)
	for r := range p.routes {
		for at := next[int(p.stops)+r]; at < p.stops; at = next[at] {
			stops = append(stops, p.ids[at])
		}
		if n := len(stops); n > 0 {
			tours = append(tours, tour{stops[:n:n], p.routes[r].price})
			stops = stops[n:]
		}
	}
	return tours
}

// dice are the wyrand generator, which unlike those of math/rand is small enough to inline.
type dice uint64

func (d *dice) roll() uint64 {
	*d += 0xa0761d6478bd642f
	high, low := bits.Mul64(uint64(*d), uint64(*d)^0xe7037ed1a0b428db)
	return high ^ low
}

func (d *dice) below(n int) int { return int(d.roll() >> 32 * uint64(n) >> 32) }
func (d *dice) share() float64  { return float64(int64(d.roll()>>11)) / (1 << 53) }

// allowance returns how much worse a move may be at a temperature.
func (d *dice) allowance(temperature float64) float64 { return -temperature * math.Log(1-d.share()) }
