package nn

import (
	"fmt"
	"iter"
	"math"
)

// A Set is one member of a packed batch: its queries attend to its keys and to
// no others. The sets' rows follow one another without padding. Either count may be 0.
type Set struct {
	Queries, Keys int
}

// A span is where one set's rows lie.
type span struct {
	fromQuery, toQuery int
	fromKey, toKey     int
}

func spans(sets []Set) iter.Seq[span] {
	return func(yield func(span) bool) {
		var s span
		for _, set := range sets {
			s = span{s.toQuery, s.toQuery + set.Queries, s.toKey, s.toKey + set.Keys}
			if !yield(s) {
				return
			}
		}
	}
}

// total returns the numbers of queries and keys in all the sets.
func total(sets []Set) (queries, keys int) {
	for _, set := range sets {
		queries, keys = queries+set.Queries, keys+set.Keys
	}
	return queries, keys
}

// Attention is multi-head attention, like torch.nn.MultiheadAttention with the
// same rows as keys and values. A query with no keys attends to a zero vector.
type Attention struct {
	Width, Heads           int
	query, key, value, out Dense
}

// Attention adds name.in_proj_weight, name.in_proj_bias and the layer name.out_proj.
// The heads must divide the width.
func (l *Layout) Attention(name string, width, heads int) Attention {
	if heads < 1 || width%heads != 0 {
		panic(fmt.Sprintf("nn: %d heads do not divide width %d", heads, width))
	}
	xavier := math.Sqrt(6 / float64(width+3*width))
	in := l.dense(name+".in_proj_", width, 3*width, xavier, 0)
	return Attention{
		Width: width, Heads: heads,
		query: in.outputs(0, width),
		key:   in.outputs(width, 2*width),
		value: in.outputs(2*width, 3*width),
		out:   l.dense(name+".out_proj.", width, width, fanIn(width), 0),
	}
}

// An AttentionTape is the record of an Attention layer's forward pass.
type AttentionTape struct {
	Out Matrix // a row for each query

	sets              []Set
	near              Nearness
	query, key, value DenseTape // query.Out is scaled
	out               DenseTape
	folded            foldedTape // instead of key and value, if its keys have columns
}

// Forward lets each set's rows of queries attend to its rows of keys.
// The tape refers to sets.
func (a Attention) Forward(ws *Workspace, weights []float32, queries, keys Matrix, sets []Set) AttentionTape {
	return a.forward(ws, weights, queries, keys, sets, Nearness{})
}

func (a Attention) forward(ws *Workspace, weights []float32, queries, keys Matrix, sets []Set, near Nearness) AttentionTape {
	tape := a.begin(ws, weights, queries, keys, sets)
	tape.near = near
	tape.key, tape.value = a.key.Forward(ws, weights, keys), a.value.Forward(ws, weights, keys)
	mixed := ws.Matrix(queries.Rows, a.Width)
	a.eachGroup(ws, &tape, func(g group) { g.forward(ws, mixed) })
	tape.out = a.out.Forward(ws, weights, mixed)
	tape.Out = tape.out.Out
	return tape
}

// begin checks the shapes and projects the queries.
func (a Attention) begin(ws *Workspace, weights []float32, queries, keys Matrix, sets []Set) AttentionTape {
	allQueries, allKeys := total(sets)
	queries.mustBe(allQueries, a.Width)
	keys.mustBe(allKeys, a.Width)
	tape := AttentionTape{sets: sets, query: a.query.Forward(ws, weights, queries)}
	Scale(tape.query.Out.Data, a.scale())
	return tape
}

func (a Attention) headSize() int  { return a.Width / a.Heads }
func (a Attention) scale() float32 { return 1 / sqrt(float32(a.headSize())) }

// BackwardInput adds the gradient of the layer's weights to grad, and returns those of both inputs.
func (a Attention) BackwardInput(ws *Workspace, weights, grad []float32, tape AttentionTape, dOut Matrix) (dQueries, dKeys Matrix) {
	dMixed := a.out.BackwardInput(ws, weights, grad, tape.out, dOut)
	dQuery := ws.Zeros(dOut.Rows, a.Width)
	if tape.folded.keys.Cols > 0 {
		dKeys = a.unfold(ws, weights, grad, &tape, dMixed, dQuery)
	} else {
		dKey, dValue := ws.Zeros(tape.key.Out.Rows, a.Width), ws.Zeros(tape.key.Out.Rows, a.Width)
		a.eachGroup(ws, &tape, func(g group) { g.backward(ws, dMixed, dQuery, dKey, dValue) })
		dKeys = a.key.BackwardInput(ws, weights, grad, tape.key, dKey)
		dKeys.Add(a.value.BackwardInput(ws, weights, grad, tape.value, dValue))
	}
	Scale(dQuery.Data, a.scale())
	return a.query.BackwardInput(ws, weights, grad, tape.query, dQuery), dKeys
}
