package routenet

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/dray-fleet/dray/internal/stream"
)

// faint is the chance below which a move is not offered to the beam.
const faint = 1e-4

// thrift is how much the logarithm of a tour's chance must rise to make up for a unit of length.
const thrift = 1.0

// A beam is the memory of a beam search.
type beam struct {
	// The tours of this round, those among them that went home, and the next round's.
	now, home, next front
	offers, returns []offer
	steps           []step
	marks           []uint64 // a random number for each node
	rivals          map[uint64]int
}

// A front is tours that have served equally many stops.
type front struct {
	states []state
	tours  []partial
}

type partial struct {
	belief float64 // the logarithm of the tour's chance
	served uint64  // the marks of its stops, combined
	step   int     // its last, in beam.steps
	rival  int     // an earlier tour of the front with the same stops and position, or -1
}

// A step is a move and the index of the one before. A first step holds the index of a start.
type step struct{ before, node int32 }

// An offer is a move that may enter the beam. A tour past the end of beam.now is in beam.home.
type offer struct {
	rank, belief float32
	tour, node   int32
}

// Beam returns up to keep tours, the cheapest first, from a beam of the given width.
// Each round takes every tour one stop further, by way of the depot or not, and keeps
// those that are likely and short. Of tours that have served the same stops and stand
// at the same one, it drops any that is longer than another and has no more load left.
func (d *Decoder) Beam(ctx context.Context, starts []Start, width, keep int) ([]Tour, error) {
	b, s := &d.beam, &d.scene
	b.begin(s, starts)
	for range s.stops {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		b.offers, b.returns = b.offers[:0], b.returns[:0]
		d.offer(&b.now, 0)
		bar := float32(math.Inf(-1))
		if b.offers = best(b.offers, 2*width); len(b.offers) == 2*width {
			bar = b.offers[len(b.offers)-1].rank
		}
		b.admit(s, &b.home, best(slices.DeleteFunc(b.returns, func(o offer) bool { return o.rank < bar }), width), width)
		d.offer(&b.home, len(b.now.tours))
		if b.now.states[0].left == 1 {
			width = len(b.offers) // the last round costs nothing
		}
		b.admit(s, &b.next, best(b.offers, 2*width), width)
		b.now, b.next = b.next, b.now
	}
	return b.results(s, keep), nil
}

func (b *beam) begin(s *scene, starts []Start) {
	for len(b.marks) <= s.stops {
		b.marks = append(b.marks, stream.Seed(uint64(len(b.marks)), stream.RouteDecoding))
	}
	if b.rivals == nil {
		b.rivals = map[uint64]int{}
	}
	b.now.states, b.now.tours, b.steps = sized(b.now.states, len(starts)), b.now.tours[:0], b.steps[:0]
	for i, start := range starts {
		b.now.states[i].begin(s, start)
		b.now.tours, b.steps = append(b.now.tours, partial{step: i}), append(b.steps, step{-1, int32(i)})
	}
}

// promise is a rough length of the whole tour. The way home and the stops that
// the load left can serve share the vehicle's way out.
func (p *progress) promise(s *scene) float64 {
	return p.length + p.burden + p.radius*(1-2*p.load/s.task.Capacity)
}

// offer lists the moves of a front, whose tours are numbered from first.
func (d *Decoder) offer(f *front, first int) {
	b, s := &d.beam, &d.scene
	d.weigh(f.states, func(i, _ int, nodes []uint16, chances []float32) {
		surest := likeliest(chances)
		for k, p := range chances {
			if p < faint && k != surest {
				continue
			}
			after, belief := f.states[i].progress, f.tours[i].belief+math.Log(float64(p))
			after.drive(s, int(nodes[k]))
			o := offer{float32(belief - thrift*(after.promise(s)-b.now.states[0].promise(s))), float32(belief), int32(first + i), int32(nodes[k])}
			if o.node == 0 {
				b.returns = append(b.returns, o)
			} else {
				b.offers = append(b.offers, o)
			}
		}
	})
}

// best returns the n offers of the highest rank, in order.
func best(offers []offer, n int) []offer {
	slices.SortFunc(offers, func(a, b offer) int { return cmp.Compare(b.rank, a.rank) })
	return offers[:min(n, len(offers))]
}

// admit fills a front with up to width of the offers, in their order.
func (b *beam) admit(s *scene, f *front, offers []offer, width int) {
	f.states, f.tours = f.states[:0], f.tours[:0]
	clear(b.rivals)
	for _, o := range offers {
		from, i := &b.now, int(o.tour)
		if i >= len(from.tours) {
			from, i = &b.home, i-len(from.tours)
		}
		after := from.states[i].progress
		after.drive(s, int(o.node))
		t := partial{belief: float64(o.belief), served: from.tours[i].served, step: len(b.steps), rival: -1}
		if o.node != 0 {
			t.served ^= b.marks[o.node]
		}
		key := t.served + uint64(o.node)
		if rival, ok := b.rivals[key]; ok {
			t.rival = rival
		}
		at := f.place(&after, &t)
		if at < 0 || at == width {
			continue
		}
		if at == len(f.tours) {
			f.states, f.tours, b.rivals[key] = slices.Grow(f.states, 1)[:at+1], append(f.tours, t), at
		}
		f.tours[at] = t
		f.states[at].copyFrom(&from.states[i])
		f.states[at].move(s, int(o.node))
		b.steps = append(b.steps, step{int32(from.tours[i].step), o.node})
	}
}

// place returns the index for a new tour: that of a rival that it beats, -1 if a rival
// beats it, and else the end of the front. The winner gets the chance of both.
func (f *front) place(p *progress, t *partial) int {
	beats := func(a, b *progress) bool {
		return a.length <= b.length+1e-9 && a.load >= b.load && a.spent.length <= b.spent.length && a.spent.service <= b.spent.service
	}
	for i := t.rival; i >= 0; i = f.tours[i].rival {
		rival := &f.tours[i]
		pooled := max(rival.belief, t.belief) + math.Log1p(math.Exp(-math.Abs(rival.belief-t.belief)))
		switch other := &f.states[i].progress; {
		case beats(other, p):
			rival.belief = pooled
			return -1
		case beats(p, other):
			t.belief, t.rival = pooled, rival.rival
			return i
		}
	}
	return len(f.tours)
}

func (b *beam) results(s *scene, keep int) []Tour {
	order := make([]int, len(b.now.tours))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return cmp.Compare(b.now.states[i].cost(s), b.now.states[j].cost(s)) })
	var tours []Tour
	for _, i := range order[:min(keep, len(order))] {
		var nodes []int
		at := b.steps[b.now.tours[i].step]
		for ; at.before >= 0; at = b.steps[at.before] {
			nodes = append(nodes, int(at.node))
		}
		slices.Reverse(nodes)
		tours = append(tours, b.now.states[i].tour(s, int(at.node), nodes))
	}
	return tours
}
