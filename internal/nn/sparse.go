package nn

import (
	"cmp"
	"slices"
)

// A Sparse is a batch of input rows that are zero except for some runs of
// numbers, such as the slots that hold an order. The zero value has no rows.
//
// A batch is fastest when its rows' runs line up, since each slot's weights are
// then fetched once for all rows.
type Sparse struct {
	rows   int
	runs   []run
	values []float32
}

type run struct {
	row, offset int
	from, to    int // in values
}

// Reset removes every row, and keeps the memory.
func (s *Sparse) Reset() {
	s.rows, s.runs, s.values = 0, s.runs[:0], s.values[:0]
}

// Rows returns the number of rows.
func (s *Sparse) Rows() int {
	return s.rows
}

// AddRow appends a row of zeros.
func (s *Sparse) AddRow() {
	s.rows++
}

// Put copies values into the last row, from column offset on. Runs may come in
// any order, and add up where they overlap.
func (s *Sparse) Put(offset int, values []float32) {
	if s.rows == 0 {
		panic("nn: Put before AddRow")
	}
	if len(values) > 0 {
		s.runs = append(s.runs, run{s.rows - 1, offset, len(s.values), len(s.values) + len(values)})
		s.values = append(s.values, values...)
	}
}

// byOffset returns the indices of the runs, stably sorted by their offsets, all below cols.
func (s *Sparse) byOffset(ws *Workspace, cols int) []int {
	order := ws.ints.take(len(s.runs))
	if slices.IsSortedFunc(s.runs, func(a, b run) int { return cmp.Compare(a.offset, b.offset) }) {
		for i := range order {
			order[i] = i
		}
		return order
	}
	next := ws.ints.take(cols)
	clear(next)
	for _, r := range s.runs {
		next[r.offset]++
	}
	before := 0
	for offset, n := range next {
		next[offset], before = before, before+n
	}
	for i, r := range s.runs {
		order[next[r.offset]] = i
		next[r.offset]++
	}
	return order
}

// addProduct adds s·w to out. A run's weights stay in the first-level cache for
// the next row that has it, and from there one row goes nearly as fast as a tile.
func (s *Sparse) addProduct(ws *Workspace, out, w Matrix) {
	var p product
	for _, i := range s.byOffset(ws, w.Rows) {
		r := &s.runs[i]
		p.c = NewMatrix(1, out.Cols, out.Row(r.row))
		p.a = NewMatrix(1, r.to-r.from, s.values[r.from:])
		p.b = w.RowRange(r.offset, r.offset+p.a.Cols)
		p.start = p.c
		p.run(ws)
	}
}

// addGradient adds sᵀ·dOut to dW, with one dense product for each set of runs that line up.
func (s *Sparse) addGradient(ws *Workspace, dW, dOut Matrix) {
	// The extra cache line spreads a column over the cache's sets.
	gathered := ws.Matrix(s.rows, dOut.Cols+cacheLine).ColRange(0, dOut.Cols)
	for order := s.byOffset(ws, dW.Rows); len(order) > 0; {
		first := s.runs[order[0]]
		width, n := first.to-first.from, 0
		for ; n < min(len(order), s.rows); n++ {
			r := s.runs[order[n]]
			if r.offset != first.offset || r.to-r.from != width {
				break
			}
			copy(gathered.Row(n), dOut.Row(r.row))
		}
		mark := ws.floats.used
		values := ws.Matrix(n, width)
		for i, at := range order[:n] {
			copy(values.Row(i), s.values[s.runs[at].from:])
		}
		MatMul(ws, dW.RowRange(first.offset, first.offset+width), values, gathered.RowRange(0, n),
			MulOptions{TransposeA: true, Accumulate: true})
		ws.floats.used, order = mark, order[n:]
	}
}

// ForwardSparse is Forward for a sparse input, which must stay as it is while the tape is in use.
func (d Dense) ForwardSparse(ws *Workspace, weights []float32, x *Sparse) DenseTape {
	out := d.sparseSum(ws, weights, x)
	if d.ReLU {
		rectify(out)
	}
	return DenseTape{Out: out, sparse: x}
}

// sparseSum returns x·W + b.
func (d Dense) sparseSum(ws *Workspace, weights []float32, x *Sparse) Matrix {
	out := ws.Matrix(x.rows, d.Out)
	out.CopyFrom(repeated(d.Bias(weights), x.rows))
	x.addProduct(ws, out, d.Weight(weights))
	return out
}

// A Move stands for a row of a Sparse with one run taken from its place and put in another.
type Move struct {
	Row      int
	From, To int       // columns
	Values   []float32 // what the row holds at From
}

// ForwardMoves returns the layer's output for each move. Each row of x is
// multiplied once, however many moves start from it, and a move costs only
// Values·(W[To] − W[From]). There is no tape: for a gradient, give the moved row
// to ForwardSparse.
func (d Dense) ForwardMoves(ws *Workspace, weights []float32, x *Sparse, moves []Move) Matrix {
	shared, out := d.sparseSum(ws, weights, x), ws.Matrix(len(moves), d.Out)
	change := &ws.moves
	change.Reset()
	for i, m := range moves {
		copy(out.Row(i), shared.Row(m.Row))
		change.AddRow()
		change.Put(m.To, m.Values)
		change.Put(m.From, m.Values)
		Scale(change.values[len(change.values)-len(m.Values):], -1)
	}
	change.addProduct(ws, out, d.Weight(weights))
	if d.ReLU {
		rectify(out)
	}
	return out
}
