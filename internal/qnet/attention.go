package qnet

import (
	"strconv"

	"github.com/dray-fleet/dray/internal/nn"
)

const heads = 8

// attention treats orders and trucks as one set of elements, which inform each
// other in its encoder layers. The last of those works out only the elements
// whose values are wanted.
type attention struct {
	widths   Widths
	embed    nn.MLP
	encoders []nn.Encoder
	head     nn.MLP
}

func newAttention(layout *nn.Layout, prefix string, shape Shape, widths Widths) *attention {
	n := &attention{widths: widths}
	n.embed = layout.MLP(prefix+"embed", layers(widths.Order+widths.Truck+widths.Chooser, shape.DepthBefore, shape.Width, shape.Width)...)
	n.embed.Layers[shape.DepthBefore].ReLU = true
	for i := range shape.Encoders {
		n.encoders = append(n.encoders, layout.Encoder(prefix+"encoders."+strconv.Itoa(i), shape.Width, heads, shape.FeedForward))
	}
	n.head = layout.MLP(prefix+"head", layers(shape.Width, shape.DepthAfter, shape.Width, 1)...)
	return n
}

func (n *attention) Forward(ws *nn.Workspace, weights []float32, inputs []Input) Pass {
	return n.pass(ws, weights, inputs, nil)
}

func (n *attention) Fit(ws *nn.Workspace, weights, grad []float32, inputs []Input, choices []int, slope Slope) {
	pass := n.pass(ws, weights, inputs, choices)
	pass.Backward(grad, slopes(ws, column(pass.Values), slope).Data)
}

// pass values one choice of each input or, if none are given, all.
func (n *attention) pass(ws *nn.Workspace, weights []float32, inputs []Input, choices []int) Pass {
	elements, sets := n.elements(ws, inputs, choices)
	embed := n.embed.Forward(ws, weights, elements)
	x, tapes := embed.Out, make([]nn.EncoderTape, len(n.encoders))
	for i, encoder := range n.encoders {
		switch {
		case i < len(n.encoders)-1:
			tapes[i] = encoder.Forward(ws, weights, x, whole(sets))
		case choices != nil:
			tapes[i] = encoder.ForwardFolded(ws, weights, x, sets)
		default:
			tapes[i] = encoder.Forward(ws, weights, x, sets)
		}
		x = tapes[i].Out
	}
	head := n.head.Forward(ws, weights, x)
	return Pass{Values: head.Out.Data[:x.Rows], Backward: func(grad, dValues []float32) {
		d := n.head.BackwardInput(ws, weights, grad, head, column(dValues))
		for i := len(tapes) - 1; i >= 0; i-- {
			d = n.encoders[i].BackwardInput(ws, weights, grad, tapes[i], d)
		}
		n.embed.Backward(ws, weights, grad, embed, d)
	}}
}

// elements packs the inputs' sets, each with its wanted orders first. An element
// is an order's features, a truck's and the chooser's, one of the first two being zeros.
func (n *attention) elements(ws *nn.Workspace, inputs []Input, choices []int) (nn.Matrix, []nn.Set) {
	sets, total := make([]nn.Set, len(inputs)), 0
	for i := range inputs {
		set := nn.Set{Queries: inputs[i].Choices, Keys: inputs[i].Orders.Rows + inputs[i].Trucks.Rows}
		if choices != nil {
			set.Queries = 1
		}
		if len(n.encoders) == 0 {
			set.Keys = set.Queries
		}
		sets[i], total = set, total+set.Keys
	}
	elements, next := ws.Zeros(total, n.embed.Layers[0].In), 0
	for i, set := range sets {
		in, first := &inputs[i], 0
		if choices != nil {
			first = choices[i]
		}
		for j := range set.Keys {
			row := elements.Row(next + j)
			switch {
			case j >= in.Orders.Rows:
				copy(row[n.widths.Order:], in.Trucks.Row(j-in.Orders.Rows))
			case j == 0:
				copy(row, in.Orders.Row(first))
			case j == first:
				copy(row, in.Orders.Row(0))
			default:
				copy(row, in.Orders.Row(j))
			}
			copy(row[n.widths.Order+n.widths.Truck:], in.Chooser)
		}
		next += set.Keys
	}
	return elements, sets
}

// whole returns the same sets with every element a query.
func whole(sets []nn.Set) []nn.Set {
	all := make([]nn.Set, len(sets))
	for i, set := range sets {
		all[i] = nn.Set{Queries: set.Keys, Keys: set.Keys}
	}
	return all
}
