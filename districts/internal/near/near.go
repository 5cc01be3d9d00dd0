// Package near finds each stop's nearest stops, without a table of all pairs.
package near

import (
	"cmp"
	"math"
	"slices"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/internal/parallel"
)

// Lists hold, for each node, some other stops from the nearest on. The depot's is empty.
type Lists [][]int32

// Find lists up to k neighbours of each stop.
func Find(p *cvrp.Problem, k, threads int) Lists {
	lists := make(Lists, p.Nodes())
	stops := make([]site, p.Nodes()-1)
	if k = min(k, len(stops)-1); k < 1 {
		return lists
	}
	for i := range stops {
		stops[i].stop = int32(i + 1)
		if p.Matrix == nil {
			stops[i].at = [2]float64{p.Points[i+1].X, p.Points[i+1].Y}
		}
	}
	if p.Matrix == nil {
		plant(stops)
	}
	const batch = 256
	_ = parallel.Each(threads, (len(stops)+batch-1)/batch, func(_, task int) error {
		gaps := make([]float64, k)
		for _, from := range stops[task*batch : min(len(stops), (task+1)*batch)] {
			q := query{from: from, stops: make([]int32, k), gaps: gaps}
			gaps[k-1] = math.Inf(1)
			if p.Matrix == nil {
				q.search(stops)
			} else {
				for _, to := range stops {
					q.offer(to.stop, p.Distance(int(from.stop), int(to.stop)))
				}
			}
			lists[from.stop] = q.stops
		}
		return nil
	})
	return lists
}

// A site is a stop in a k-d tree. The tree is a slice, whose middle site divides the rest along its axis.
type site struct {
	at         [2]float64
	stop, axis int32
}

// leaf is the size up to which a part of the tree is in no order.
const leaf = 12

func plant(tree []site) {
	if len(tree) <= leaf {
		return
	}
	low, high := tree[0].at, tree[0].at
	for _, s := range tree {
		for axis, x := range s.at {
			low[axis], high[axis] = min(low[axis], x), max(high[axis], x)
		}
	}
	var axis int32
	if high[1]-low[1] > high[0]-low[0] {
		axis = 1
	}
	slices.SortFunc(tree, func(a, b site) int { return cmp.Or(cmp.Compare(a.at[axis], b.at[axis]), cmp.Compare(a.stop, b.stop)) })
	middle := len(tree) / 2
	tree[middle].axis = axis
	plant(tree[:middle])
	plant(tree[middle+1:])
}

// A query keeps the nearest stops so far, in order.
type query struct {
	from  site
	stops []int32
	gaps  []float64
	found int
}

func (q *query) offer(stop int32, gap float64) {
	last := len(q.gaps) - 1
	if gap >= q.gaps[last] || stop == q.from.stop {
		return
	}
	i := min(q.found, last)
	for ; i > 0 && q.gaps[i-1] > gap; i-- {
		q.stops[i], q.gaps[i] = q.stops[i-1], q.gaps[i-1]
	}
	q.stops[i], q.gaps[i] = stop, gap
	q.found++
}

func (q *query) visit(s site) {
	dx, dy := s.at[0]-q.from.at[0], s.at[1]-q.from.at[1]
	q.offer(s.stop, float64(dx*dx)+float64(dy*dy))
}

func (q *query) search(tree []site) {
	if len(tree) <= leaf {
		for _, s := range tree {
			q.visit(s)
		}
		return
	}
	middle := len(tree) / 2
	divide := tree[middle]
	own, other := tree[:middle], tree[middle+1:]
	// Ties fall as they did in planting, so that many stops at one address do not all list the same few.
	gap := q.from.at[divide.axis] - divide.at[divide.axis]
	if gap > 0 || gap == 0 && q.from.stop > divide.stop {
		own, other = other, own
	}
	q.search(own)
	q.visit(divide)
	if gap*gap < q.gaps[len(q.gaps)-1] {
		q.search(other)
	}
}
