package nn

// A Move stands for a row of a Sparse with one run taken from its place and put in another.
type Move struct {
	Row      int
	From, To int       // columns
	Values   []float32 // what the row holds at From
}

// moveBlock moves go through all the layers together, within the second-level cache.
const moveBlock = 16 * tileRows

// ForwardMoves returns a row of output for each move. Each row of x goes through
// the first layer once, however many moves start from it, and there a move costs
// only Values·(W[To] − W[From]). There is no tape: for a gradient, give the moved
// row to ForwardSparse.
func (m MLP) ForwardMoves(ws *Workspace, weights []float32, x *Sparse, moves []Move) Matrix {
	first, linear := m.Layers[0], m.Layers[0]
	linear.ReLU = false
	shared := linear.ForwardSparse(ws, weights, x).Out
	out := ws.Matrix(len(moves), m.Layers[len(m.Layers)-1].Out)
	order := sortByColumn(ws, len(moves), first.In, func(i int) int { return moves[i].From })
	for len(order) > 0 {
		block, mark := order[:min(len(order), moveBlock)], ws.mark()
		sums, change := ws.Matrix(len(block), first.Out), &ws.moves
		change.Reset()
		for i, at := range block {
			move := &moves[at]
			copy(sums.Row(i), shared.Row(move.Row))
			change.AddRow()
			change.Put(move.To, move.Values)
			change.Put(move.From, move.Values)
			Scale(change.values[len(change.values)-len(move.Values):], -1)
		}
		tapes := ws.tapes.take(len(m.Layers))
		tapes[0] = first.finishSparse(ws, weights, change, sums)
		results := m.complete(ws, weights, tapes).Out
		for i, at := range block {
			copy(out.Row(at), results.Row(i))
		}
		ws.release(mark)
		order = order[len(block):]
	}
	return out
}
