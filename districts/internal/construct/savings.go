// Package construct holds the two classic ways to build routes.
package construct

import (
	"container/heap"
	"slices"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/internal/near"
)

// allPairs is the number of stops up to which Savings weighs every pair.
const allPairs = 4000

// Savings is Clarke and Wright's parallel method. Every stop starts on a route of
// its own, and the two route ends whose joining saves most are joined for as long
// as any fit. It does not heed the number of vehicles.
//
// Above allPairs stops, or once hurry reports true, it joins neighbours first, and
// the ends that remain if they are few.
func Savings(p *cvrp.Problem, neighbours func() near.Lists, hurry func() bool) cvrp.Routes {
	s := savings{p: p, ends: make([]end, p.Nodes()), links: make([][]int, p.Nodes())}
	least := p.Capacity
	for stop := 1; stop < p.Nodes(); stop++ {
		s.ends[stop] = end{tally: p.Tally([]int{stop}), other: stop, home: p.Distance(0, stop)}
		least = min(least, p.Demands[stop])
	}
	open := func() (stops []int32) {
		for stop, e := range s.ends {
			if e.other != 0 && e.tally.Load+least <= p.Capacity {
				stops = append(stops, int32(stop))
			}
		}
		return stops
	}
	exact := func() bool {
		stops := open()
		return len(stops) <= allPairs && s.joinAll(stops, func(int) []int32 { return stops }, hurry)
	}
	if !exact() {
		lists := neighbours()
		s.joinAll(open(), func(stop int) []int32 { return lists[stop] }, func() bool { return false })
		exact()
	}
	return s.routes()
}

type savings struct {
	p     *cvrp.Problem
	ends  []end
	links [][]int
}

// An end is a stop's view of its route. Other is the far end, or 0 once the stop is inside.
type end struct {
	tally cvrp.Tally
	other int
	home  float64
}

type join struct {
	saving float64
	a, b   int
}

// joinAll makes joins from the best down, and reports whether it finished. A join
// that does not fit never will, so the queue needs only each stop's best, which is
// sought again when it has gone stale. That spares a list of all pairs.
func (s *savings) joinAll(stops []int32, partners func(stop int) []int32, hurry func() bool) bool {
	var queue joins
	seek := func(a int) {
		best := join{saving: -1, a: a}
		room := s.p.Capacity - s.ends[a].tally.Load
		for _, b := range partners(a) {
			if e := &s.ends[b]; e.other != 0 && e.tally.Load <= room {
				j := join{s.ends[a].home + e.home - s.p.Distance(a, int(b)), a, int(b)}
				if j.saving > best.saving && j.saving >= 0 && s.fits(j) {
					best = j
				}
			}
		}
		if best.b != 0 {
			heap.Push(&queue, best)
		}
	}
	for _, stop := range stops {
		if hurry() {
			return false
		}
		seek(int(stop))
	}
	for len(queue) > 0 {
		if hurry() {
			return false
		}
		j := heap.Pop(&queue).(join)
		if s.fits(j) {
			s.join(j)
		}
		if s.ends[j.a].other != 0 {
			seek(j.a)
		}
	}
	return true
}

func (s *savings) joined(j join) cvrp.Tally {
	a, b := s.ends[j.a].tally, s.ends[j.b].tally
	return cvrp.Tally{Length: a.Length + b.Length - j.saving, Service: a.Service + b.Service, Load: a.Load + b.Load}
}

func (s *savings) fits(j join) bool {
	a, b := s.ends[j.a].other, s.ends[j.b].other
	return a != 0 && b != 0 && j.a != j.b && a != j.b && s.p.Fits(s.joined(j))
}

func (s *savings) join(j join) {
	tally, first, last := s.joined(j), s.ends[j.a].other, s.ends[j.b].other
	s.links[j.a], s.links[j.b] = append(s.links[j.a], j.b), append(s.links[j.b], j.a)
	s.ends[j.a].other, s.ends[j.b].other = 0, 0
	s.ends[first].other, s.ends[first].tally = last, tally
	s.ends[last].other, s.ends[last].tally = first, tally
}

func (s *savings) routes() cvrp.Routes {
	var routes cvrp.Routes
	for first, e := range s.ends {
		if e.other == 0 || e.other < first {
			continue
		}
		route := []int{first}
		for from, at := 0, first; at != e.other; {
			from, at = at, s.links[at][slices.IndexFunc(s.links[at], func(next int) bool { return next != from })]
			route = append(route, at)
		}
		routes = append(routes, route)
	}
	return routes
}

// joins is a heap with the largest saving on top.
type joins []join

func (q joins) Len() int      { return len(q) }
func (q joins) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q *joins) Push(j any)   { *q = append(*q, j.(join)) }

func (q joins) Less(i, j int) bool {
	return q[i].saving > q[j].saving || q[i].saving == q[j].saving && q[i].a < q[j].a
}

func (q *joins) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}
