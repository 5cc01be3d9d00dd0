package search

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/districts/cvrp"
)

const (
	// A stop is tried beside so many of its neighbours, and at the ends of so many routes with room.
	triedNeighbours, triedRoutes = 30, 8
	// reachSteps is the longest leg, in steps, that the look among neighbours is sure not to miss.
	reachSteps = 1.5
)

type ranked struct {
	stop int32
	rank float64
}

// rebuild is one round of ruin and recreate. It keeps the result if that costs less than allowed.
func (p *part) rebuild(meanSize, allowed float64) {
	p.round++
	p.removed, p.changed = p.removed[:0], p.changed[:0]
	p.ruin(meanSize)
	cost := 0.0
	p.depots = p.depots[:0]
	for range min(triedRoutes, len(p.roomy)) {
		p.turn = (p.turn + 1) % len(p.roomy)
		p.depots = append(p.depots, p.roomy[p.turn])
	}
	if p.spare != nowhere {
		p.depots = append(p.depots, p.spare)
	}
	for i := range p.changed {
		p.depots = append(p.depots, p.stops+p.changed[i].index)
		before, after := &p.changed[i], &p.routes[p.changed[i].index]
		cost += after.Length - before.Length + after.price*(after.excess-before.excess)
	}
	p.rank()
	for i, r := range p.order {
		// Putting a stop in never saves anything to speak of, so a round can be given up early.
		best := p.place(r.stop, allowed-cost)
		if best.after == nowhere {
			p.undo(p.order[:i])
			return
		}
		p.insert(r.stop, best.after)
		cost += best.cost
	}
	for i := range p.changed {
		p.account(&p.changed[i].route, &p.routes[p.changed[i].index])
	}
}

// rank orders the removed stops: at random, the largest first, the farthest or the nearest.
func (p *part) rank() {
	rule := p.random.below(11)
	order := p.order[:0]
	for _, r := range p.removed {
		next := ranked{stop: r.stop}
		switch {
		case rule < 4:
			next.rank = p.random.share()
		case rule < 8:
			next.rank = p.random.share() - float64(p.links[r.stop].demand)
		case rule < 10:
			next.rank = -p.distance(r.stop, p.stops)
		default:
			next.rank = p.distance(r.stop, p.stops)
		}
		i := len(order)
		for order = append(order, next); i > 0 && order[i-1].rank > next.rank; i-- {
			order[i] = order[i-1]
		}
		order[i] = next
	}
	p.order = order
}

// An offer is the cheapest place so far for a stop: after some node, or nowhere.
type offer struct {
	after int32
	cost  float64
}

const nowhere = -1

// place returns where a stop costs least, if that is below the bound. It looks beside
// the stop's neighbours, and at the ends of the routes that may have room.
func (p *part) place(stop int32, bound float64) offer {
	nearest := p.nearest(stop)
	nearest = nearest[:min(len(nearest), triedNeighbours)]
	row := p.row(stop, nearest)
	best := p.scan(stop, row, nearest, offer{nowhere, bound}, reachSteps*p.step)
	return p.scan(stop, row, p.depots, best, math.Inf(1))
}

// row returns the distances from a stop, at least to the nodes that place will ask about.
func (p *part) row(stop int32, nearest []int32) []float64 {
	n := len(p.ids)
	if len(p.table) > 0 {
		return p.table[int(stop)*n:][:n]
	}
	row := slices.Grow(p.table, n)[:n]
	p.table = row[:0]
	for _, nodes := range [...][]int32{nearest, p.depots} {
		for _, node := range nodes {
			for _, to := range [...]int32{node, p.links[node].prev, p.links[node].next} {
				row[to] = p.measure(stop, to)
			}
		}
	}
	return row
}

// scan betters an offer with the places on either side of some nodes. If they are in order of
// distance, it can stop where only a place on a leg longer than reach could still be better.
func (p *part) scan(stop int32, row []float64, nodes []int32, best offer, reach float64) offer {
	links, routes := p.links, p.routes
	demand := links[stop].demand
	full, perLoad := p.problem.Capacity-demand, p.perLoad
	for _, node := range nodes {
		link, leg := &links[node], row[node]
		if leg+leg-reach > best.cost {
			break
		}
		route := &routes[link.route]
		fine := float64(route.price * perLoad * float64(min(max(route.Load-full, 0), demand)))
		front, back := row[link.prev]-link.in, row[link.next]-link.out
		if left := best.cost - leg - fine; front >= left && back >= left {
			continue
		}
		at, detour := node, leg+back
		if front < back {
			at, detour = link.prev, leg+front
		}
		if p.limited || fine > 0 {
			fine = route.price * (p.excess(p.grown(route.Tally, stop, detour)) - route.excess)
		}
		// One place in a hundred is overlooked, so that equal ruins can end differently.
		if detour+fine < best.cost && p.random.below(100) != 0 {
			best = offer{at, detour + fine}
		}
	}
	return best
}

func (p *part) grown(t cvrp.Tally, stop int32, detour float64) cvrp.Tally {
	return cvrp.Tally{Length: t.Length + detour, Service: t.Service + p.service(stop), Load: t.Load + p.links[stop].demand}
}

func (p *part) insert(stop, after int32) {
	route := p.change(p.links[after].route)
	route.Tally = p.grown(route.Tally, stop, p.splice(stop, after))
	route.excess = p.excess(route.Tally)
	route.size++
}

// survey finds the depots of an empty route and of those that may have room for a stop,
// and returns the mean number of stops on a route.
func (p *part) survey() (meanSize float64) {
	p.roomy, p.spare = p.roomy[:0], nowhere
	used, demand := 0, p.links[p.random.below(int(p.stops))].demand
	for r := range p.routes {
		route, depot := &p.routes[r], p.stops+int32(r)
		if route.size == 0 {
			p.spare = depot
			continue
		}
		if used++; route.Load+demand <= p.problem.Capacity {
			p.roomy = append(p.roomy, depot)
		}
	}
	return float64(p.stops) / float64(used)
}
