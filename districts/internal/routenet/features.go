package routenet

import (
	"math"
	"math/bits"
	"slices"

	"github.com/dray-fleet/dray/internal/nn"
)

// How many numbers describe a node, a vehicle's situation, and a move.
const (
	nodeFeatures      = 16
	situationFeatures = 20
	moveFeatures      = 24
)

// From a stop, the moves are to the nearest allowed stops, to some more that lie
// on the way home, and to the depot. From elsewhere they are to up to wideMoves stops.
const (
	nearMoves     = 8
	homewardMoves = 3
	wideMoves     = 64
)

// squash maps 0 to -1, half to 0 and infinity to 1.
func squash(x, half float64) float32 { return float32((x - half) / (x + half)) }

// soft is nearly x when that is small, and stays within ±4.
func soft(x float64) float32 { return float32(4 * x / (4 + math.Abs(x))) }

func flag(b bool) float32 {
	if b {
		return 1
	}
	return 0
}

// describe fills a row of x for each node, given the state at the start.
// A hand of -1 shows the scene in a mirror.
func (s *scene) describe(x nn.Matrix, st *state, hand float64) {
	centre, spread := st.cloud()
	axis, t := centre.direction(), s.task
	for i := range s.nodes {
		v := &s.nodes[i]
		var pull Point
		if i > 0 {
			for _, j := range s.others(s.nearest, i)[:min(6, s.stops-1)] {
				pull = pull.plus(s.nodes[j].at.minus(v.at).direction().times(1.0 / 3))
			}
		}
		off := v.at.minus(centre).times(1 / spread)
		*(*[nodeFeatures]float32)(x.Row(i)) = [...]float32{
			flag(i == 0), soft(axis.dot(off)), soft(hand * axis.cross(off)),
			squash(v.radius, 4), squash(v.radius, 30), soft((v.radius - centre.length()) / spread),
			float32(2 * v.demand / t.Capacity), soft(v.demand/s.meanDemand - 1), squash(t.Capacity, 8*s.meanDemand),
			squash(v.gaps[0], 0.6), squash(v.gaps[2], 1), squash(v.gaps[7], 2),
			float32(v.outward.dot(pull)), float32(hand * v.outward.cross(pull)),
			flag(t.Exit != nil), flag(t.Exit != nil) * soft((v.toExit-centre.To(s.exit))/spread),
		}
	}
}

// choices is the decoder's input for some states of one scene.
type choices struct {
	at         []int     // for each state, the node whose embedding it uses
	situations []float32 // for each state
	shares     []float32 // for each state, each node's share in the open stops
	bounds     []int     // state i has the moves from bounds[i] up to bounds[i+1]
	nodes      []uint16  // for each move, where it goes
	moves      []float32 // for each move, its features
	priors     []float32 // for each move, the logit that the network corrects
}

func (c *choices) reset() {
	*c = choices{c.at[:0], c.situations[:0], c.shares[:0], append(c.bounds[:0], 0), c.nodes[:0], c.moves[:0], c.priors[:0]}
}

// take appends state i of other.
func (c *choices) take(other *choices, i int) {
	from, to, n := other.bounds[i], other.bounds[i+1], len(other.shares)/len(other.at)
	c.at = append(c.at, other.at[i])
	c.situations = append(c.situations, other.situations[i*situationFeatures:(i+1)*situationFeatures]...)
	c.shares = append(c.shares, other.shares[i*n:(i+1)*n]...)
	c.nodes = append(c.nodes, other.nodes[from:to]...)
	c.moves = append(c.moves, other.moves[from*moveFeatures:to*moveFeatures]...)
	c.priors = append(c.priors, other.priors[from:to]...)
	c.bounds = append(c.bounds, len(c.nodes))
}

// list appends the stops that a state may go to, and returns them.
func (c *choices) list(s *scene, st *state) []uint16 {
	first := len(c.nodes)
	fill := func(order []uint16, most, known int) {
		for _, j := range order {
			if st.allows(s, j) && !slices.Contains(c.nodes[first:first+known], j) {
				if c.nodes = append(c.nodes, j); len(c.nodes) == first+most {
					return
				}
			}
		}
	}
	if st.node > 0 {
		if fill(s.others(s.nearest, st.node), nearMoves, 0); len(c.nodes) == first+nearMoves {
			fill(s.others(s.homeward, st.node), nearMoves+homewardMoves, nearMoves)
		}
		return c.nodes[first:]
	}
	fill(s.outwards, s.stops, 0)
	if all := c.nodes[first:]; len(all) > wideMoves {
		for k := range wideMoves {
			all[k] = all[k*(len(all)-1)/(wideMoves-1)]
		}
		c.nodes = c.nodes[:first+wideMoves]
	}
	return c.nodes[first:]
}

// An outlook is what the moves of one state have in common.
type outlook struct {
	hand           float64
	axis, centre   Point
	spread, toExit float64 // of the open stops, and from their centre
	least, reach   float64 // the least and the usual length of a move
}

// add appends an unfinished state.
func (c *choices) add(s *scene, st *state, hand float64) {
	first := len(c.nodes)
	stops := c.list(s, st)
	o := outlook{hand: hand, axis: st.at.direction(), least: math.MaxFloat64, reach: 0.1}
	o.centre, o.spread = st.cloud()
	o.toExit = o.centre.To(s.exit)
	if st.node == 0 {
		o.axis = o.centre.direction()
	}
	var legs [wideMoves + 1]float64
	for k, j := range stops {
		legs[k] = st.at.To(s.nodes[j].at)
		if o.reach += legs[k] / float64(len(stops)); legs[k] < o.least {
			o.least = legs[k]
		}
	}
	if st.node != 0 {
		legs[len(stops)], o.least, c.nodes = st.radius, min(o.least, st.radius), append(c.nodes, 0)
	}
	c.moves = slices.Grow(c.moves, (len(c.nodes)-first)*moveFeatures)[:len(c.nodes)*moveFeatures]
	for k, j := range c.nodes[first:] {
		f := (*[moveFeatures]float32)(c.moves[(first+k)*moveFeatures:])
		o.describeMove(f, s, st, int(j), legs[k])
		// Before any training, near stops are likelier, and going home is if little is left.
		prior := -2 * (f[2] + 1) * flag(st.node != 0)
		if j == 0 {
			prior = float32(-1 - 8*st.load/s.task.Capacity)
		}
		c.priors = append(c.priors, prior)
	}
	c.at, c.bounds = append(c.at, max(st.node, 0)), append(c.bounds, len(c.nodes))
	situation := o.situation(s, st)
	c.situations, c.shares = append(c.situations, situation[:]...), append(c.shares, st.open...)
	nn.Scale(c.shares[len(c.shares)-len(st.open):], 1/float32(st.left))
}

func (o *outlook) situation(s *scene, st *state) [situationFeatures]float32 {
	t := s.task
	// slack is the load that may go to waste before one more vehicle is needed.
	slack := math.Ceil((st.demand-st.load)/t.Capacity-1e-9)*t.Capacity + st.load - st.demand
	closed, off := flag(t.Exit == nil), st.at.minus(o.centre).times(1/o.spread)
	return [...]float32{
		flag(st.node == 0), flag(st.node == entering), 1 - closed,
		float32(4*st.load/t.Capacity - 2), squash(st.load, 2*s.meanDemand), squash(t.Capacity, 8*s.meanDemand),
		squash(max(st.demand, 0), 2*t.Capacity), squash(float64(st.left), 10), flag(st.demand <= st.load),
		float32(2*slack/t.Capacity - 1), closed * flag(st.load > slack), closed * squash(max(slack, 0), s.meanDemand),
		squash(st.radius, 3), squash(st.radius, 30), squash(o.reach, 2), squash(o.spread, 4), squash(o.centre.length(), o.spread),
		soft(o.axis.dot(off)), soft(o.hand * o.axis.cross(off)),
		(1 - closed) * soft((s.nodes[0].toExit-o.centre.length())/o.spread),
	}
}

func (o *outlook) describeMove(f *[moveFeatures]float32, s *scene, st *state, to int, leg float64) {
	v, capacity := &s.nodes[to], s.task.Capacity
	per := 1 / (leg + 0.05)
	long, out, side := soft(2*leg/o.reach), float32((v.radius-st.radius)*per), float32(o.hand*o.axis.cross(v.at.minus(st.at))*per)
	f[0], f[1], f[2] = long-1, 2*squash(leg, 1), squash(leg-o.least, 1)
	f[3], f[4], f[5], f[6] = out, side, long*out, long*side
	if to == 0 {
		clear(f[7:])
		f[7] = 2
		return
	}
	left := st.load - v.demand
	if left < 0 {
		left += capacity
	}
	f[7], f[8], f[9] = 0, squash(math.Abs(leg+v.radius-st.radius), 1), squash(v.radius, 4)
	f[10], f[11] = soft(v.demand/s.meanDemand-1), 2*squash(v.demand, st.load+1e-9*capacity)+1
	f[12], f[13], f[14] = squash(left, 2*s.meanDemand), squash(left, 0.3*s.meanDemand), float32(2*left/capacity-1)

	// Is the stop about to be stranded?
	near := st.near[to]
	first := bits.TrailingZeros16(near)
	gap := v.gaps[first]
	f[15], f[16], f[17] = 2*squash(gap, 1), 2*squash(v.gaps[bits.TrailingZeros16(near&(near-1))], 1.5), soft(2*gap/o.reach)-1
	f[18], f[19], f[20] = float32(bits.OnesCount16(near))/8-1, float32(bits.OnesCount16(near&0x1f))/2.5-1, 0
	if near != 0 {
		f[20] = float32((s.nodes[s.others(s.nearest, to)[first]].radius - v.radius) / (gap + 0.05))
	}

	off := v.at.minus(o.centre).times(1 / o.spread)
	f[21], f[22], f[23] = soft(v.outward.dot(off)), soft(o.hand*v.outward.cross(off)), 0
	if s.task.Exit != nil {
		f[23] = soft((v.toExit - o.toExit) / o.spread)
	}
}
