package search

import (
	"slices"

	"github.com/dray-fleet/dray/districts/cvrp"
)

// cross tries to make a stop and one of its neighbours adjacent by cutting a leg at each:
// within a route that reverses a stretch, and between two it trades their ends. Removing
// short strings cannot do either to a long route.
func (p *part) cross(allowed float64) {
	a := int32(p.random.below(int(p.stops)))
	nearest := p.nearest(a)
	if len(nearest) == 0 {
		return
	}
	b := nearest[p.random.below(min(len(nearest), 10))]
	sides := p.random.below(4)
	forthA, forthB := sides&1 == 0, sides&2 == 0
	ra, rb := p.links[a].route, p.links[b].route
	if ra == rb {
		forthB = forthA
	}
	nextA, legA := p.beside(a, forthA)
	nextB, legB := p.beside(b, forthB)
	joint, other := p.distance(a, b), p.distance(nextA, nextB)
	cost := joint + other - legA - legB
	first, second := &p.routes[ra], &p.routes[rb]
	fines := first.price*first.excess + second.price*second.excess
	if cost-fines >= allowed || nextA == b || nextB == a {
		return
	}
	if ra == rb {
		before, after := *first, *first
		after.Length += cost
		if after.excess = p.excess(after.Tally); cost+first.price*(after.excess-before.excess) < allowed {
			if !forthA {
				a, b = nextA, nextB
			}
			p.reverse(a, b)
			*first = after
			p.account(&before, first)
		}
		return
	}
	headA, headB := p.walk(0, a, !forthA), p.walk(1, b, !forthB)
	heads := cvrp.Tally{Length: headA.Length + headB.Length + joint, Service: headA.Service + headB.Service, Load: headA.Load + headB.Load}
	tails := cvrp.Tally{
		Length:  first.Length + second.Length + cost - heads.Length,
		Service: first.Service + second.Service - heads.Service,
		Load:    first.Load + second.Load - heads.Load,
	}
	if cost-fines+first.price*p.excess(heads)+second.price*p.excess(tails) >= allowed {
		return
	}
	p.walk(2, nextA, forthA)
	p.walk(3, nextB, forthB)
	slices.Reverse(p.pieces[0])
	slices.Reverse(p.pieces[2])
	p.thread(ra, p.pieces[0], p.pieces[1])
	p.thread(rb, p.pieces[2], p.pieces[3])
}

// beside returns the node after or before one, and the leg between them.
func (p *part) beside(node int32, forth bool) (int32, float64) {
	link := &p.links[node]
	if forth {
		return link.next, link.out
	}
	return link.prev, link.in
}

// walk fills a piece with the stops from a node to the depot, and sums them up.
func (p *part) walk(piece int, from int32, forth bool) (t cvrp.Tally) {
	stops := p.pieces[piece][:0]
	for from < p.stops {
		next, leg := p.beside(from, forth)
		t = p.grown(t, from, leg)
		stops, from = append(stops, from), next
	}
	p.pieces[piece] = stops
	return t
}

// reverse cuts a route's ring after two nodes, and turns round the shorter of the two stretches.
func (p *part) reverse(a, b int32) {
	links := p.links
	for x, y := a, b; x != b; x, y = links[x].next, links[y].next {
		if y == a {
			a, b = b, a
			break
		}
	}
	first, beyond := links[a].next, links[b].next
	for at := first; at != beyond; at = links[at].prev {
		l := &links[at]
		l.prev, l.next, l.in, l.out = l.next, l.prev, l.out, l.in
	}
	p.connect(a, b)
	p.connect(first, beyond)
}
