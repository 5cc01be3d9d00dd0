package nn

// A foldedTape is what ForwardFolded keeps instead of projected keys and values.
// A probe is a query carried back through one head's key projection, so that its
// product with a raw key is that head's score. A mean is a head's weighted mean
// of the raw keys.
type foldedTape struct {
	keys          Matrix
	probes, means Matrix // a row for each query, holding Width numbers for each head
	attention     Matrix // a row for each key, a column for each head
}

// ForwardFolded is Forward for sets of exactly one query each, and agrees with it
// to within rounding. It never projects the keys: it folds the query into the key
// projection, and applies the value projection after the weighted mean. That is
// several times less work, forward and backward.
func (a Attention) ForwardFolded(ws *Workspace, weights []float32, queries, keys Matrix, sets []Set) AttentionTape {
	tape := a.begin(ws, weights, queries, keys, sets)
	f := foldedTape{
		keys:      keys,
		probes:    a.expand(ws, tape.query.Out, a.key.Weight(weights)),
		means:     ws.Matrix(queries.Rows, a.Heads*a.Width),
		attention: ws.Matrix(keys.Rows, a.Heads),
	}
	mixed := ws.Zeros(queries.Rows, a.Width)
	for s := range spans(sets) {
		if s.toQuery != s.fromQuery+1 {
			panic("nn: a folded set must have exactly one query")
		}
		x, p := keys.RowRange(s.fromKey, s.toKey), f.attention.RowRange(s.fromKey, s.toKey)
		// The key bias adds the same to every score, which a softmax ignores.
		MatMul(ws, p, x, a.byHead(f.probes, s), MulOptions{TransposeB: true})
		active.softmaxColumns(p.Data, p.Rows, p.Cols)
		MatMul(ws, a.byHead(f.means, s), p, x, MulOptions{TransposeA: true})
		if x.Rows > 0 {
			copy(mixed.Row(s.fromQuery), a.value.Bias(weights))
		}
	}
	a.contract(ws, mixed, f.means, a.value.Weight(weights))
	tape.folded, tape.out = f, a.out.Forward(ws, weights, mixed)
	tape.Out = tape.out.Out
	return tape
}

// unfold is the backward pass between the query and output projections.
// It adds to dQuery, and returns the gradient of the keys.
func (a Attention) unfold(ws *Workspace, weights, grad []float32, tape *AttentionTape, dMixed, dQuery Matrix) Matrix {
	f := &tape.folded
	dMeans := a.expand(ws, dMixed, a.value.Weight(weights))
	dProbes, dKeys := ws.Matrix(dMeans.Rows, dMeans.Cols), ws.Matrix(f.keys.Rows, a.Width)
	dScores := ws.Matrix(f.keys.Rows, a.Heads)
	for s := range spans(tape.sets) {
		x, dX := f.keys.RowRange(s.fromKey, s.toKey), dKeys.RowRange(s.fromKey, s.toKey)
		p, d := f.attention.RowRange(s.fromKey, s.toKey), dScores.RowRange(s.fromKey, s.toKey)
		MatMul(ws, d, x, a.byHead(dMeans, s), MulOptions{TransposeB: true})
		active.softmaxColumnsGrad(d.Data, p.Data, p.Rows, p.Cols)
		MatMul(ws, a.byHead(dProbes, s), d, x, MulOptions{TransposeA: true})
		MatMul(ws, dX, p, a.byHead(dMeans, s), MulOptions{})
		MatMul(ws, dX, d, a.byHead(f.probes, s), MulOptions{Accumulate: true})
		if x.Rows > 0 {
			Add(a.value.Bias(grad), dMixed.Row(s.fromQuery))
		}
	}
	a.contract(ws, dQuery, dProbes, a.key.Weight(weights))
	for h := range a.Heads {
		opt := MulOptions{TransposeA: true, Accumulate: true}
		MatMul(ws, a.head(a.value.Weight(grad), h), a.head(f.means, h), a.head(dMixed, h), opt)
		MatMul(ws, a.head(a.key.Weight(grad), h), a.head(dProbes, h), a.head(tape.query.Out, h), opt)
	}
	return dKeys
}

// expand carries each head's share of x back through its share of the projection w.
func (a Attention) expand(ws *Workspace, x, w Matrix) Matrix {
	wide := ws.Matrix(x.Rows, a.Heads*a.Width)
	for h := range a.Heads {
		MatMul(ws, a.head(wide, h), a.head(x, h), a.head(w, h), MulOptions{TransposeB: true})
	}
	return wide
}

// contract projects each head's share of wide by its share of w, and adds the results to x.
func (a Attention) contract(ws *Workspace, x, wide, w Matrix) {
	for h := range a.Heads {
		MatMul(ws, a.head(x, h), a.head(wide, h), a.head(w, h), MulOptions{Accumulate: true})
	}
}

// head returns head h's share of m's columns.
func (a Attention) head(m Matrix, h int) Matrix {
	n := m.Cols / a.Heads
	return m.ColRange(h*n, (h+1)*n)
}

// byHead views a set's row of probes or means as a row for each head.
func (a Attention) byHead(wide Matrix, s span) Matrix {
	return NewMatrix(a.Heads, a.Width, wide.Row(s.fromQuery))
}
