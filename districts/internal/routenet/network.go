package routenet

import (
	"fmt"
	"strconv"

	"github.com/dray-fleet/dray/internal/nn"
)

// A Shape is the size of a network.
type Shape struct {
	Width   int `json:"width" toml:"width"`     // of the encoder
	Layers  int `json:"layers" toml:"layers"`   // of the encoder
	Glimpse int `json:"glimpse" toml:"glimpse"` // the width of a move in the decoder's first layer
	Pointer int `json:"pointer" toml:"pointer"` // and in its second
}

// Check refuses a shape that cannot be built, or only at great cost.
func (s Shape) Check() error {
	if s.Width%len(slopes) != 0 || min(s.Width, s.Layers, s.Glimpse, s.Pointer) < 1 || max(s.Width, s.Glimpse, s.Pointer) > 512 || s.Layers > 12 {
		return fmt.Errorf("shape %+v: widths must be from 1 to 512, the encoder's a multiple of %d, and layers from 1 to 12", s, len(slopes))
	}
	return nil
}

// slopes make the encoder's heads look at the whole task, a route's worth of it, and a stop's neighbours.
var slopes = []float32{0, 0.4, 1, 2.5}

// logitGain lets small weights make firm choices.
const logitGain = 4

// A Network is an encoder, a decoder and a critic. Goroutines may share one.
type Network struct {
	Shape   Shape
	Layout  nn.Layout
	Weights []float32

	embed    nn.Dense
	encoders []nn.Encoder
	project  nn.Dense // a node as the end of a move, as its start, and as work to come

	situation nn.Dense
	move      nn.Merge
	glimpse   nn.Glimpse
	context   nn.Dense
	pointer   nn.Merge
	logit     nn.Dense

	critic nn.MLP
}

// New returns a network of a checked shape. The caller gives it Weights.
func New(s Shape) *Network {
	n := &Network{Shape: s}
	l := &n.Layout
	n.embed = l.Dense("embed", nodeFeatures, s.Width)
	for i := range s.Layers {
		n.encoders = append(n.encoders, l.Encoder("encoder."+strconv.Itoa(i), s.Width, len(slopes), 2*s.Width))
	}
	n.project = l.Dense("project", s.Width, 3*s.Glimpse)
	n.situation = l.Dense("situation", situationFeatures, s.Glimpse)
	n.move = l.Merge("move", moveFeatures, s.Glimpse)
	n.glimpse = l.Glimpse("glimpse", s.Glimpse)
	n.context = l.Dense("context", nn.GlimpseHeads*s.Glimpse, s.Pointer)
	n.pointer = l.Merge("pointer", s.Glimpse, s.Pointer)
	n.logit = l.Dense("logit", s.Pointer, 1)
	n.critic = l.MLP("critic", s.Width, s.Width, 1)
	return n
}

// An encoding is the encoder's result for a scene, and its tapes.
type encoding struct {
	hand     float64
	embedded nn.DenseTape
	layers   []nn.EncoderTape
	nodes    nn.DenseTape
}

// thirds splits the projected nodes, or their gradient, by their use.
func thirds(m nn.Matrix) (to, from, open nn.Matrix) {
	w := m.Cols / 3
	return m.ColRange(0, w), m.ColRange(w, 2*w), m.ColRange(2*w, 3*w)
}

// encode reads a scene, given a state at its start.
func (n *Network) encode(ws *nn.Workspace, s *scene, st *state, hand float64) *encoding {
	x, places := ws.Matrix(len(s.nodes), nodeFeatures), ws.Matrix(2, len(s.nodes))
	s.describe(x, st, hand)
	near := nn.Nearness{X: places.Row(0), Y: places.Row(1), Slopes: slopes}
	for i := range s.nodes {
		near.X[i], near.Y[i] = float32(s.nodes[i].at.X), float32(s.nodes[i].at.Y)
	}
	e := &encoding{hand: hand, embedded: n.embed.Forward(ws, n.Weights, x)}
	x = e.embedded.Out
	for i, layer := range n.encoders {
		e.layers = append(e.layers, layer.ForwardNear(ws, n.Weights, x, []nn.Set{{Queries: x.Rows, Keys: x.Rows}}, near))
		x = e.layers[i].Out
	}
	e.nodes = n.project.Forward(ws, n.Weights, x)
	return e
}

func (n *Network) encodeBackward(ws *nn.Workspace, grad []float32, e *encoding, dNodes nn.Matrix) {
	d := n.project.BackwardInput(ws, n.Weights, grad, e.nodes, dNodes)
	for i := len(n.encoders) - 1; i >= 0; i-- {
		d = n.encoders[i].BackwardInput(ws, n.Weights, grad, e.layers[i], d)
	}
	n.embed.Backward(ws, n.Weights, grad, e.embedded, d)
}

// A decision is the decoder's result for some choices, and its tapes.
type decision struct {
	chances []float32 // for each move

	query, context, logit nn.DenseTape
	move, pointer         nn.MergeTape
	glimpse               nn.GlimpseTape
}

// decide gives every move its probability.
func (n *Network) decide(ws *nn.Workspace, e *encoding, c *choices) (d decision) {
	w, states, moves := n.Weights, len(c.at), len(c.nodes)
	to, from, open := thirds(e.nodes.Out)
	d.query = n.situation.Forward(ws, w, nn.NewMatrix(states, situationFeatures, c.situations))
	nn.MatMul(ws, d.query.Out, nn.NewMatrix(states, open.Rows, c.shares), open, nn.MulOptions{Accumulate: true})
	start := ws.Matrix(moves, n.Shape.Glimpse)
	for i, at := range c.at {
		query := d.query.Out.Row(i)
		nn.Add(query, from.Row(at))
		for k := c.bounds[i]; k < c.bounds[i+1]; k++ {
			row := start.Row(k)
			copy(row, query)
			nn.Add(row, to.Row(int(c.nodes[k])))
		}
	}
	d.move = n.move.Forward(ws, w, nn.NewMatrix(moves, moveFeatures, c.moves), start)
	d.glimpse = n.glimpse.Forward(ws, w, d.move.Out, c.bounds)
	d.context = n.context.Forward(ws, w, d.glimpse.Out)
	start = ws.Matrix(moves, n.Shape.Pointer)
	for i := range states {
		for k := c.bounds[i]; k < c.bounds[i+1]; k++ {
			copy(start.Row(k), d.context.Out.Row(i))
		}
	}
	d.pointer = n.pointer.Forward(ws, w, d.move.Out, start)
	d.logit = n.logit.Forward(ws, w, d.pointer.Out)
	d.chances = d.logit.Out.Data
	nn.Scale(d.chances, logitGain)
	nn.Add(d.chances, c.priors)
	for i := range states {
		nn.Softmax(d.chances[c.bounds[i]:c.bounds[i+1]])
	}
	return d
}

// decideBackward adds to grad and to dNodes, given the gradient of the logits, which it overwrites.
func (n *Network) decideBackward(ws *nn.Workspace, grad []float32, c *choices, d *decision, dLogits, dNodes nn.Matrix) {
	w := n.Weights
	nn.Scale(dLogits.Data, logitGain)
	dPointer := n.pointer.Backward(ws, grad, d.pointer, n.logit.BackwardInput(ws, w, grad, d.logit, dLogits))
	dGlimpse := n.context.BackwardInput(ws, w, grad, d.context, c.sumMoves(ws, dPointer))
	dMove := n.glimpse.BackwardInput(ws, w, grad, d.glimpse, dGlimpse)
	n.pointer.AddInput(ws, w, dMove, dPointer)
	dStart := n.move.Backward(ws, grad, d.move, dMove)
	dQuery := c.sumMoves(ws, dStart)
	n.situation.Backward(ws, w, grad, d.query, dQuery)
	to, from, open := thirds(dNodes)
	for k, j := range c.nodes {
		nn.Add(to.Row(int(j)), dStart.Row(k))
	}
	for i, at := range c.at {
		nn.Add(from.Row(at), dQuery.Row(i))
	}
	nn.MatMul(ws, open, nn.NewMatrix(len(c.at), open.Rows, c.shares), dQuery, nn.MulOptions{TransposeA: true, Accumulate: true})
}

// sumMoves adds up the rows of each state's moves.
func (c *choices) sumMoves(ws *nn.Workspace, m nn.Matrix) nn.Matrix {
	sums := ws.Zeros(len(c.at), m.Cols)
	for i := range c.at {
		for k := c.bounds[i]; k < c.bounds[i+1]; k++ {
			nn.Add(sums.Row(i), m.Row(k))
		}
	}
	return sums
}
