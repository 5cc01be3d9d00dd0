package routenet

import "math"

// A state is a tour under way. Lengths are in the scene's units.
type state struct {
	progress
	open []float32 // 1 for each node that is still to serve, and else 0
	near []uint16  // for each node, a bit for each of its neighbours that is open
}

type progress struct {
	node   int // where the vehicle is, or entering
	at     Point
	radius float64
	load   float64
	spent  Spent
	length float64
	// The open stops: their number, and the sums of their demands, places, squared radii and burdens.
	left            int
	demand          float64
	sum             Point
	squares, burden float64
}

// entering is the node of a vehicle that comes from outside the scene.
const entering = -1

// onwardWorth is the share of the load left at the exit that is expected to save driving.
const onwardWorth = 0.9

func (st *state) begin(s *scene, start Start) {
	st.progress = progress{load: s.task.Capacity, left: s.stops, length: start.Handicap / s.unit}
	if start.Away {
		st.node, st.at, st.load, st.spent = entering, s.place(start.At), start.Load, start.Spent
		st.radius = st.at.length()
	}
	st.open, st.near = sized(st.open, s.stops+1), sized(st.near, s.stops+1)
	st.open[0] = 0
	for i := 1; i <= s.stops; i++ {
		st.open[i], st.near[i] = 1, uint16(1<<min(neighbours, s.stops-1)-1)
		st.count(&s.nodes[i], 1)
	}
}

// count adds a stop to the sums, or with a sign of -1 takes it off.
func (p *progress) count(v *node, sign float64) {
	p.demand += sign * v.demand
	p.sum = p.sum.plus(v.at.times(sign))
	p.squares += sign * v.radius * v.radius
	p.burden += sign * v.burden
}

func (st *state) copyFrom(other *state) {
	st.progress, st.open, st.near = other.progress, append(st.open[:0], other.open...), append(st.near[:0], other.near...)
}

// allows is the mask: it reports whether the vehicle may serve a stop next.
func (st *state) allows(s *scene, stop uint16) bool {
	return st.open[stop] != 0 && (st.node == 0 || st.fits(s, int(stop)))
}

func (p *progress) fits(s *scene, stop int) bool {
	t := s.task
	if t.Split {
		return p.load > 0
	}
	return s.nodes[stop].demand <= p.load && (t.Limits == nil || p.spent.after(t.Limits, t.Nodes[stop-1]).returnable(t.Limits))
}

// drive takes the vehicle to a node.
func (p *progress) drive(s *scene, to int) {
	v := &s.nodes[to]
	leg := p.at.To(v.at)
	p.node, p.at, p.radius, p.length = to, v.at, v.radius, p.length+leg
	if to == 0 {
		p.load, p.spent = s.task.Capacity, Spent{}
		return
	}
	p.load, p.left = p.load-v.demand, p.left-1
	if t := s.task; t.Limits != nil {
		p.spent = p.spent.after(t.Limits, t.Nodes[to-1])
	}
	if p.load < 0 { // only if the task is split
		p.load, p.length = p.load+s.task.Capacity, p.length+2*v.radius
	}
	p.count(v, -1)
}

func (st *state) move(s *scene, to int) {
	st.drive(s, to)
	st.open[to] = 0
	for _, w := range s.nodes[to].watchers {
		st.near[w.node] &^= w.bit
	}
}

// cost returns the length of a finished tour, with what follows its last stop.
// Going on to the exit saves a new vehicle's way there and back, in proportion to the load left.
func (p *progress) cost(s *scene) float64 {
	if s.task.Exit == nil {
		return p.length + p.radius
	}
	far := s.nodes[0].toExit
	return p.length + min(p.radius, p.at.To(s.exit)+far-2*far*onwardWorth*p.load/s.task.Capacity)
}

// cloud returns the centroid of the open stops, and roughly their distance from it.
func (p *progress) cloud() (centre Point, spread float64) {
	centre = p.sum.times(1 / float64(p.left))
	return centre, math.Sqrt(max(p.squares/float64(p.left)-centre.dot(centre), 0) + 1)
}

// tour returns a finished state in the task's terms, given the nodes that it went to.
func (p *progress) tour(s *scene, start int, nodes []int) Tour {
	visits := make([]int, len(nodes))
	for i, v := range nodes {
		visits[i] = v - 1
	}
	end := Vehicle{Away: true, At: s.task.Stops[p.node-1], Load: p.load, Spent: p.spent}
	return Tour{Start: start, Visits: visits, End: end, Length: p.length * s.unit, Cost: p.cost(s) * s.unit}
}
