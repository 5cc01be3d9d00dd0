package nn

const (
	// groupQueries is how many queries are worked on together. One head's scores
	// for them stay in the first-level cache for sets of a few hundred keys.
	groupQueries = 32
	// A group is padded to a multiple of groupStep, as partial vectors are slow to store.
	groupStep = 8
)

// A group is some queries of one set. It is worked on transposed, a query in each
// column: vectors then run across the queries, so they are full however small a
// head is, and a softmax needs no sums across lanes.
type group struct {
	span
	headSize int
	queries  Matrix // projected and scaled
	keys     Matrix // projected
	values   Matrix
	slopes   []float32 // of a Nearness, if there is one
	apart    Matrix    // then, the distance from each key to each query
}

// eachGroup visits every group in the batch. What visit takes from the workspace is taken back.
func (a Attention) eachGroup(ws *Workspace, tape *AttentionTape, visit func(group)) {
	for s := range spans(tape.sets) {
		g := group{
			span:     s,
			headSize: a.headSize(),
			keys:     tape.key.Out.RowRange(s.fromKey, s.toKey),
			values:   tape.value.Out.RowRange(s.fromKey, s.toKey),
		}
		for ; g.fromQuery < s.toQuery; g.fromQuery = g.toQuery {
			g.toQuery = min(g.fromQuery+groupQueries, s.toQuery)
			g.queries = g.rows(tape.query.Out)
			mark := ws.Mark()
			if g.slopes = tape.near.Slopes; g.slopes != nil {
				g.apart = g.columns(ws, g.keys.Rows)
				tape.near.measure(g.apart, g.span)
			}
			visit(g)
			ws.Release(mark)
		}
	}
}

// rows returns the group's rows of a matrix that has one for each query in the batch.
func (g *group) rows(m Matrix) Matrix {
	return m.RowRange(g.fromQuery, g.toQuery)
}

// columns returns new room for so many numbers for each query, padding included.
func (g *group) columns(ws *Workspace, rows int) Matrix {
	return ws.Matrix(rows, roundUp(g.queries.Rows, groupStep))
}

// unpadded drops the padding from a result of columns.
func (g *group) unpadded(m Matrix) Matrix {
	return m.ColRange(0, g.queries.Rows)
}

// turn returns the transpose of m, a row for each query, padded with zeros.
func (g *group) turn(ws *Workspace, m Matrix) Matrix {
	turned := g.columns(ws, m.Cols)
	if turned.Cols > m.Rows {
		clear(turned.Data)
	}
	transpose(g.unpadded(turned), m)
	return turned
}

// attend sets p to the attention paid to each key by the head whose features are from up to to.
func (g *group) attend(ws *Workspace, p, turnedQueries Matrix, from, to int) {
	MatMul(ws, p, g.keys.ColRange(from, to), turnedQueries.RowRange(from, to), MulOptions{})
	if g.slopes != nil {
		Axpy(p.Data, -g.slopes[from/g.headSize], g.apart.Data)
	}
	active.softmaxColumns(p.Data, p.Rows, p.Cols)
}

// forward sets the group's rows of mixed to each head's weighted mean of the values.
func (g *group) forward(ws *Workspace, mixed Matrix) {
	queries, p, out := g.turn(ws, g.queries), g.columns(ws, g.keys.Rows), g.columns(ws, mixed.Cols)
	for from := 0; from < mixed.Cols; from += g.headSize {
		to := from + g.headSize
		g.attend(ws, p, queries, from, to)
		MatMul(ws, out.RowRange(from, to), g.values.ColRange(from, to), p, MulOptions{TransposeA: true})
	}
	transpose(g.rows(mixed), g.unpadded(out))
}

// backward sets the group's rows of dQuery, and adds to its set's rows of dKey and dValue.
// It computes the attention again: storing it would take heads × queries × keys numbers.
func (g *group) backward(ws *Workspace, dMixed, dQuery, dKey, dValue Matrix) {
	dMixed, dKey, dValue = g.rows(dMixed), dKey.RowRange(g.fromKey, g.toKey), dValue.RowRange(g.fromKey, g.toKey)
	queries, dOut, dQueries := g.turn(ws, g.queries), g.turn(ws, dMixed), g.columns(ws, dMixed.Cols)
	p, d := g.columns(ws, g.keys.Rows), g.columns(ws, g.keys.Rows)
	for from := 0; from < dMixed.Cols; from += g.headSize {
		to := from + g.headSize
		g.attend(ws, p, queries, from, to)
		MatMul(ws, dValue.ColRange(from, to), g.unpadded(p), dMixed.ColRange(from, to), MulOptions{Accumulate: true})
		MatMul(ws, d, g.values.ColRange(from, to), dOut.RowRange(from, to), MulOptions{})
		active.softmaxColumnsGrad(d.Data, p.Data, p.Rows, p.Cols)
		MatMul(ws, dKey.ColRange(from, to), g.unpadded(d), g.queries.ColRange(from, to), MulOptions{Accumulate: true})
		MatMul(ws, dQueries.RowRange(from, to), g.keys.ColRange(from, to), d, MulOptions{TransposeA: true})
	}
	transpose(g.rows(dQuery), g.unpadded(dQueries))
}
