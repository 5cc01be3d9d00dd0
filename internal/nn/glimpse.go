package nn

// GlimpseHeads is the number of heads in a Glimpse. They fill one AVX2 vector.
const GlimpseHeads = 8

// A Glimpse sums up each set of rows by attention: every head scores the rows and
// takes their mean, weighted by the softmax of its scores. If the rows come from a
// Merge of keys and a query, this is additive attention.
type Glimpse struct {
	score Dense
}

// Glimpse adds a layer for rows of the given width, as name.weight and name.bias.
func (l *Layout) Glimpse(name string, width int) Glimpse {
	return Glimpse{l.Dense(name, width, GlimpseHeads)}
}

// A GlimpseTape is the record of a Glimpse's forward pass.
type GlimpseTape struct {
	Out Matrix // a row for each set: the heads' means, one after another

	bounds []int
	shares DenseTape
}

// Forward sums up the sets of x. Set i has the rows from bounds[i] up to
// bounds[i+1], and at least one. The tape refers to bounds.
func (g Glimpse) Forward(ws *Workspace, weights []float32, x Matrix, bounds []int) GlimpseTape {
	tape := GlimpseTape{Out: ws.Matrix(len(bounds)-1, GlimpseHeads*x.Cols), bounds: bounds, shares: g.score.Forward(ws, weights, x)}
	for i := range tape.Out.Rows {
		p := tape.shares.Out.RowRange(bounds[i], bounds[i+1])
		active.softmaxColumns(p.Data, p.Rows, p.Cols)
		MatMul(ws, NewMatrix(GlimpseHeads, x.Cols, tape.Out.Row(i)), p, x.RowRange(bounds[i], bounds[i+1]), MulOptions{TransposeA: true})
	}
	return tape
}

// BackwardInput adds the gradient of the layer's weights to grad, and returns that of x.
func (g Glimpse) BackwardInput(ws *Workspace, weights, grad []float32, tape GlimpseTape, dOut Matrix) Matrix {
	x := tape.shares.in
	dScores, dIn := ws.Matrix(x.Rows, GlimpseHeads), ws.Matrix(x.Rows, x.Cols)
	for i := range dOut.Rows {
		from, to := tape.bounds[i], tape.bounds[i+1]
		p, d, dMeans := tape.shares.Out.RowRange(from, to), dScores.RowRange(from, to), NewMatrix(GlimpseHeads, x.Cols, dOut.Row(i))
		MatMul(ws, dIn.RowRange(from, to), p, dMeans, MulOptions{})
		MatMul(ws, d, x.RowRange(from, to), dMeans, MulOptions{TransposeB: true})
		active.softmaxColumnsGrad(d.Data, p.Data, p.Rows, p.Cols)
	}
	g.score.Backward(ws, weights, grad, tape.shares, dScores)
	MatMul(ws, dIn, dScores, g.score.Weight(weights), MulOptions{TransposeB: true, Accumulate: true})
	return dIn
}
