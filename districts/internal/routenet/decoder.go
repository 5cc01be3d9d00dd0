package routenet

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/internal/nn"
)

// chunk is how many states the decoder takes at a time, so that its rows stay in the cache.
const chunk = 16

// A Decoder is one goroutine's memory for running networks. The zero value is ready to use.
type Decoder struct {
	net      *Network
	scene    scene
	encoding *encoding
	// The encoder's results last for a task, and the decoder's for a move.
	lasting, brief nn.Workspace
	choices        choices
	states         []state
	paths          [][]int
	beam           beam
}

// Read makes t the task that the other methods solve, with the network n.
func (d *Decoder) Read(n *Network, t *Task) {
	d.net = n
	d.scene.set(t)
	d.encode(1)
}

// Mirror shows the network the task's mirror image, for which it finds other tours.
func (d *Decoder) Mirror() { d.encode(-d.encoding.hand) }

func (d *Decoder) encode(hand float64) {
	d.states = sized(d.states, 1)
	d.states[0].begin(&d.scene, Start{})
	d.lasting.Reset()
	d.encoding = d.net.encode(&d.lasting, &d.scene, &d.states[0], hand)
}

// weigh asks the network about each of the states that is unfinished. It calls
// visit with the state's index, its index in d.choices, and its moves and their chances.
func (d *Decoder) weigh(states []state, visit func(i, choice int, nodes []uint16, chances []float32)) {
	c := &d.choices
	var asked [chunk]int
	for next := 0; next < len(states); {
		c.reset()
		for ; next < len(states) && len(c.at) < chunk; next++ {
			if states[next].left > 0 {
				asked[len(c.at)] = next
				c.add(&d.scene, &states[next], d.encoding.hand)
			}
		}
		if len(c.at) == 0 {
			return
		}
		d.brief.Reset()
		chances := d.net.decide(&d.brief, d.encoding, c).chances
		for k, i := range asked[:len(c.at)] {
			visit(i, k, c.nodes[c.bounds[k]:c.bounds[k+1]], chances[c.bounds[k]:c.bounds[k+1]])
		}
	}
}

// play builds count tours side by side in d.states and d.paths, by the moves that pick
// chooses. It leaves them unfinished if ctx ends.
func (d *Decoder) play(ctx context.Context, start Start, count int, pick func(tour, choice int, chances []float32) int) {
	d.states, d.paths = sized(d.states, count), sized(d.paths, count)
	for i := range d.states {
		d.states[i].begin(&d.scene, start)
		d.paths[i] = d.paths[i][:0]
	}
	for moved := true; moved && ctx.Err() == nil; {
		moved = false
		d.weigh(d.states, func(i, choice int, nodes []uint16, chances []float32) {
			to := int(nodes[pick(i, choice, chances)])
			d.states[i].move(&d.scene, to)
			d.paths[i], moved = append(d.paths[i], to), true
		})
	}
}

// Greedy returns the tour that always takes the likeliest move.
func (d *Decoder) Greedy(start Start) Tour {
	d.play(context.Background(), start, 1, func(_, _ int, chances []float32) int { return likeliest(chances) })
	return d.states[0].tour(&d.scene, 0, d.paths[0])
}

// Sample returns the best of count tours: the greedy one, and others whose moves are drawn by their chances.
func (d *Decoder) Sample(ctx context.Context, start Start, count int, rng *rand.Rand) (Tour, error) {
	d.play(ctx, start, count, func(tour, _ int, chances []float32) int {
		if tour == 0 {
			return likeliest(chances)
		}
		return draw(chances, rng)
	})
	if err := ctx.Err(); err != nil {
		return Tour{}, err
	}
	best := 0
	for i := range d.states {
		if d.states[i].cost(&d.scene) < d.states[best].cost(&d.scene) {
			best = i
		}
	}
	return d.states[best].tour(&d.scene, 0, d.paths[best]), nil
}

func likeliest(chances []float32) int {
	return max(slices.Index(chances, slices.Max(chances)), 0)
}

func draw(chances []float32, rng *rand.Rand) int {
	u := rng.Float32()
	for k, p := range chances {
		if u -= p; u < 0 {
			return k
		}
	}
	return likeliest(chances)
}

// ByCost orders tours, the cheapest first.
func ByCost(a, b Tour) int { return cmp.Compare(a.Cost, b.Cost) }
