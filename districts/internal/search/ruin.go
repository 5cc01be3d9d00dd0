package search

const (
	// meanRemoved is about how many stops a round removes, in strings of up to longestString.
	meanRemoved, longestString = 10, 10
	// splitShare of the strings keep a stretch in the middle, which ends at each stop with the chance splitEnd.
	splitShare, splitEnd = 0.5, 0.1
)

// A removal is a stop that the round took out, and the node that it followed.
type removal struct{ stop, after int32 }

// A savedRoute is a route as the round found it.
type savedRoute struct {
	index int32
	route
}

// change returns a route that is about to change, having saved it.
func (p *part) change(r int32) *route {
	route := &p.routes[r]
	if route.round != p.round {
		p.changed = append(p.changed, savedRoute{r, *route})
		route.round = p.round
	}
	return route
}

// ruin removes a string of stops from each of a few routes that pass near one stop.
func (p *part) ruin(meanSize float64) {
	longest := min(longestString, meanSize)
	strings := 1 + int(p.random.share()*(4*meanRemoved/(1+longest)-1))
	seed := int32(p.random.below(int(p.stops)))
	p.removeString(seed, longest)
	for _, stop := range p.nearest(seed) {
		if len(p.changed) >= strings {
			break
		}
		if p.routes[p.links[stop].route].round != p.round {
			p.removeString(stop, longest)
		}
	}
}

// removeString removes a run of stops about the given one. At times it leaves some in the middle.
func (p *part) removeString(stop int32, longest float64) {
	route := p.change(p.links[stop].route)
	count := 1 + int(p.random.share()*min(float64(route.size), longest))
	kept, keepFrom := 0, 0
	if count > 1 && count < route.size && p.random.share() < splitShare {
		for kept = 1; count+kept < route.size && p.random.share() > splitEnd; {
			kept++
		}
		keepFrom = 1 + p.random.below(count-1)
	}
	// The string lies at random among those that hold the stop and not the depot.
	span, behind, ahead := count+kept, 0, 0
	first := stop
	for behind < span-1 && p.links[first].prev < p.stops {
		first, behind = p.links[first].prev, behind+1
	}
	for at := p.links[stop].next; ahead < span-1 && at < p.stops; at = p.links[at].next {
		ahead++
	}
	for range p.random.below(behind + ahead + 2 - span) {
		first = p.links[first].next
	}
	before := p.links[first].prev
	route.Length -= p.links[first].in
	for i := range span {
		link := &p.links[first]
		route.Length -= link.out
		if i >= keepFrom && i < keepFrom+kept {
			route.Length += p.connect(before, first)
			before = first
		} else {
			p.removed = append(p.removed, removal{first, link.prev})
			route.Load -= link.demand
			route.Service -= p.service(first)
			link.in, link.out = gone, gone
		}
		first = link.next
	}
	route.Length += p.connect(before, first)
	route.size -= count
	route.excess = p.excess(route.Tally)
}

func (p *part) service(stop int32) float64 {
	if !p.limited {
		return 0
	}
	return p.problem.ServiceAt(p.ids[stop])
}

// splice links a stop in after a node, and returns the length that it adds.
func (p *part) splice(stop, after int32) float64 {
	was := p.links[after]
	p.links[stop].route = was.route
	return p.connect(after, stop) + p.connect(stop, was.next) - was.out
}

// undo takes back a round that has put in the given stops.
func (p *part) undo(inserted []ranked) {
	for _, r := range inserted {
		p.connect(p.links[r.stop].prev, p.links[r.stop].next)
	}
	for _, r := range p.removed {
		p.splice(r.stop, r.after)
	}
	for _, saved := range p.changed {
		p.routes[saved.index] = saved.route
	}
}
