package routenet

import (
	"math"
	"slices"
)

const (
	// neighbours is how many nearest stops a stop keeps track of: the bits of a uint16.
	neighbours = 16
	// indexBits of a sort key name a node, and the rest hold its distance.
	indexBits = 13
	// homePull is how much the distance from the depot counts in the homeward order.
	homePull = 0.8
)

// A node is the depot, which is node 0 and lies at the origin, or a stop.
type node struct {
	at      Point
	outward Point   // the direction away from the depot
	radius  float64 // the distance from the depot
	toExit  float64
	demand  float64
	// burden is a rough share of the node in the length of a tour.
	burden float64
	// gaps are the distances to the nearest stops; past the last there is, a large one.
	gaps [neighbours + 1]float64
	// watchers are the nodes among whose neighbours this one is.
	watchers []watcher
}

type watcher struct{ node, bit uint16 }

// A scene is a task's geometry, in units of the usual distance between neighbours.
type scene struct {
	task       *Task
	nodes      []node
	stops      int
	unit       float64
	exit       Point
	meanDemand float64
	// nearest and homeward hold, for each stop, all the others: by distance, and
	// by how little they are out of the way home. outwards holds all by radius.
	nearest, homeward, outwards []uint16
	keys                        []uint32
}

// others returns a stop's part of nearest or homeward.
func (s *scene) others(order []uint16, stop int) []uint16 {
	return order[(stop-1)*(s.stops-1) : stop*(s.stops-1)]
}

// sized returns s at length n, with arbitrary contents.
func sized[T any](s []T, n int) []T { return slices.Grow(s[:0], n)[:n] }

// set describes t, in the memory of the scene before.
func (s *scene) set(t *Task) {
	n := len(t.Stops)
	s.task, s.stops, s.nodes, s.meanDemand = t, n, sized(s.nodes, n+1), 0
	s.nodes[0] = node{}
	for i, p := range t.Stops {
		at := p.minus(t.Depot)
		s.nodes[i+1] = node{at: at, radius: at.length(), demand: t.Demands[i], watchers: s.nodes[i+1].watchers[:0]}
		s.meanDemand += t.Demands[i] / float64(n)
	}
	s.meanDemand = max(s.meanDemand, 1e-6*t.Capacity)
	s.order()
	s.unit = s.spacing()
	if t.Exit != nil {
		s.exit = s.place(*t.Exit)
	}
	for i := range s.nodes {
		v := &s.nodes[i]
		v.at, v.radius = v.at.times(1/s.unit), v.radius/s.unit
		v.outward, v.toExit = v.at.direction(), v.at.To(s.exit)
	}
	for i := 1; i <= n; i++ {
		s.meetNeighbours(i)
	}
}

// place returns where a point of the task lies in the scene.
func (s *scene) place(p Point) Point { return p.minus(s.task.Depot).times(1 / s.unit) }

func (s *scene) order() {
	n := s.stops
	s.nearest, s.homeward, s.outwards = sized(s.nearest, n*(n-1)), sized(s.homeward, n*(n-1)), sized(s.outwards, n)
	inmost := math.Inf(1)
	for _, v := range s.nodes[1:] {
		inmost = min(inmost, v.radius)
	}
	s.rank(s.outwards, 0, func(v *node) float64 { return v.radius - inmost })
	for i := 1; i <= n; i++ {
		from := &s.nodes[i]
		s.rank(s.others(s.nearest, i), i, func(v *node) float64 { return from.at.To(v.at) })
		s.rank(s.others(s.homeward, i), i, func(v *node) float64 { return from.at.To(v.at) + homePull*(v.radius-from.radius) })
	}
}

// rank fills order with every stop but one, by a measure that is not negative,
// rounded to three digits.
func (s *scene) rank(order []uint16, but int, measure func(*node) float64) {
	const index = 1<<indexBits - 1
	s.keys = s.keys[:0]
	for j := 1; j <= s.stops; j++ {
		if j != but {
			s.keys = append(s.keys, math.Float32bits(float32(measure(&s.nodes[j])))<<1&^index|uint32(j))
		}
	}
	slices.Sort(s.keys)
	for k, key := range s.keys {
		order[k] = uint16(key & index)
	}
}

// spacing returns the mean distance from a stop to its four nearest, or
// something of the task's size if stops lie on top of each other.
func (s *scene) spacing() float64 {
	centre, n := Centroid(s.task.Stops).minus(s.task.Depot), float64(s.stops)
	var gap, spread float64
	for i := 1; i <= s.stops; i++ {
		near := s.others(s.nearest, i)[:min(4, s.stops-1)]
		for _, j := range near {
			gap += s.nodes[i].at.To(s.nodes[j].at) / float64(len(near)) / n
		}
		spread += s.nodes[i].at.To(centre) / n
	}
	if unit := max(gap, 0.2*spread/math.Sqrt(n), 1e-4*centre.length()); unit > 0 {
		return unit
	}
	return 1
}

func (s *scene) meetNeighbours(stop int) {
	v, gap := &s.nodes[stop], 0.0
	near := s.others(s.nearest, stop)
	for k := range v.gaps {
		if k >= min(len(near), neighbours) {
			v.gaps[k] = 2*gap + 2
			continue
		}
		other := &s.nodes[near[k]]
		gap = v.at.To(other.at)
		v.gaps[k], other.watchers = gap, append(other.watchers, watcher{uint16(stop), 1 << k})
	}
	v.burden = 2*v.radius*v.demand/s.task.Capacity + (v.gaps[0]+v.gaps[1])/2
}
