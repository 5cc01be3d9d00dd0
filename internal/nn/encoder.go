package nn

// An Encoder is a post-norm transformer layer, equal to
// torch.nn.TransformerEncoderLayer with a ReLU and without dropout.
type Encoder struct {
	attention    Attention
	feedForward  MLP
	norm1, norm2 LayerNorm
}

// Encoder adds an encoder layer whose feed-forward block is hidden wide.
func (l *Layout) Encoder(name string, width, heads, hidden int) Encoder {
	attention := l.Attention(name+".self_attn", width, heads)
	linear1 := l.Dense(name+".linear1", width, hidden)
	linear1.ReLU = true
	return Encoder{
		attention:   attention,
		feedForward: MLP{Layers: []Dense{linear1, l.Dense(name+".linear2", hidden, width)}},
		norm1:       l.LayerNorm(name+".norm1", width),
		norm2:       l.LayerNorm(name+".norm2", width),
	}
}

// An EncoderTape is the record of an Encoder's forward pass.
type EncoderTape struct {
	Out Matrix // a row for each query

	attention    AttentionTape
	feedForward  MLPTape
	norm1, norm2 LayerNormTape
}

// Forward encodes packed sets. Each has Keys rows of x, and its first Queries rows
// get an output; the rest are only attended to, which costs far less.
// The tape refers to sets.
func (e Encoder) Forward(ws *Workspace, weights []float32, x Matrix, sets []Set) EncoderTape {
	queries := gatherQueries(ws, x, sets)
	return e.complete(ws, weights, queries, e.attention.Forward(ws, weights, queries, x, sets))
}

// ForwardFolded is Forward for sets of exactly one query each: see [Attention.ForwardFolded].
// The order of a set's rows is free, so put the one that matters first.
func (e Encoder) ForwardFolded(ws *Workspace, weights []float32, x Matrix, sets []Set) EncoderTape {
	queries := gatherQueries(ws, x, sets)
	return e.complete(ws, weights, queries, e.attention.ForwardFolded(ws, weights, queries, x, sets))
}

// complete runs what follows the attention. It adds the residuals in place, as no
// backward pass reads the output of a layer without a ReLU.
func (e Encoder) complete(ws *Workspace, weights []float32, queries Matrix, attention AttentionTape) EncoderTape {
	tape := EncoderTape{attention: attention}
	attention.Out.Add(queries)
	tape.norm1 = e.norm1.Forward(ws, weights, attention.Out)
	tape.feedForward = e.feedForward.Forward(ws, weights, tape.norm1.Out)
	tape.feedForward.Out.Add(tape.norm1.Out)
	tape.norm2 = e.norm2.Forward(ws, weights, tape.feedForward.Out)
	tape.Out = tape.norm2.Out
	return tape
}

// BackwardInput adds the gradient of the layer's weights to grad, and returns that of all of x.
func (e Encoder) BackwardInput(ws *Workspace, weights, grad []float32, tape EncoderTape, dOut Matrix) Matrix {
	dSecond := e.norm2.BackwardInput(ws, weights, grad, tape.norm2, dOut)
	dSecond.Add(e.feedForward.BackwardInput(ws, weights, grad, tape.feedForward, dSecond))
	dFirst := e.norm1.BackwardInput(ws, weights, grad, tape.norm1, dSecond)
	dQueries, dX := e.attention.BackwardInput(ws, weights, grad, tape.attention, dFirst)
	dQueries.Add(dFirst)
	for s := range spans(tape.attention.sets) {
		queryRows(dX, s).Add(dQueries.RowRange(s.fromQuery, s.toQuery))
	}
	return dX
}

// gatherQueries returns the rows of x that are queries.
func gatherQueries(ws *Workspace, x Matrix, sets []Set) Matrix {
	n, _ := total(sets)
	queries := ws.Matrix(n, x.Cols)
	for s := range spans(sets) {
		queries.RowRange(s.fromQuery, s.toQuery).CopyFrom(queryRows(x, s))
	}
	return queries
}

// queryRows returns a set's queries within a matrix that has a row for each key.
func queryRows(x Matrix, s span) Matrix {
	return x.RowRange(s.fromKey, s.toKey).RowRange(0, s.toQuery-s.fromQuery)
}
