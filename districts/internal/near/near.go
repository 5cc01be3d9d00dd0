// Package near lists each stop's nearest stops, without a table of all pairs.
package near

import (
	"math"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/internal/nearby"
	"github.com/dray-fleet/dray/internal/parallel"
)

// Lists hold, for each node, some other stops from the nearest on. The depot's is empty.
type Lists [][]int32

// storey lifts each stop above the one before, by too little to matter unless they are at one
// address. Those then list their neighbours in the file, and not all the same few.
const storey = 1e-100

// Find lists up to k neighbours of each stop.
func Find(p *cvrp.Problem, k, threads int) Lists {
	lists, stops := make(Lists, p.Nodes()), p.Nodes()-1
	if k = min(k, stops-1); k < 1 {
		return lists
	}
	survey := func(q *query) {
		for other := range int32(stops) {
			q.offer(other, p.Distance(int(q.from), int(other)+1))
		}
	}
	if p.Matrix == nil {
		points := make([]nearby.Point, stops)
		for i, at := range p.Points[1:] {
			points[i] = nearby.Point{at.X, at.Y, storey * float64(i)}
		}
		tree := nearby.New(points)
		survey = func(q *query) { tree.Visit(points[q.from-1], q.offer) }
	}
	const batch = 256
	_ = parallel.Each(threads, (stops+batch-1)/batch, func(_, task int) error {
		q := query{gaps: make([]float64, k)}
		for stop := 1 + task*batch; stop <= min(stops, (task+1)*batch); stop++ {
			q.from, q.stops, q.found, q.gaps[k-1] = int32(stop), make([]int32, k), 0, math.Inf(1)
			survey(&q)
			lists[stop] = q.stops
		}
		return nil
	})
	return lists
}

// A query keeps the nearest stops so far, in order.
type query struct {
	from  int32
	stops []int32
	gaps  []float64
	found int
}

// offer takes a stop by its index among the stops, and returns the gap that the next must beat.
func (q *query) offer(index int32, gap float64) float64 {
	last := len(q.gaps) - 1
	if stop := index + 1; gap < q.gaps[last] && stop != q.from {
		i := min(q.found, last)
		for ; i > 0 && q.gaps[i-1] > gap; i-- {
			q.stops[i], q.gaps[i] = q.stops[i-1], q.gaps[i-1]
		}
		q.stops[i], q.gaps[i] = stop, gap
		q.found++
	}
	return q.gaps[last]
}
