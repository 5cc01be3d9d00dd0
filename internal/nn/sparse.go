package nn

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

// sortByColumn returns the numbers below n, stably sorted by their columns, all below cols.
func sortByColumn(ws *Workspace, n, cols int, column func(i int) int) []int {
	order, sorted := ws.ints.take(n), true
	for i := range order {
		order[i] = i
		sorted = sorted && (i == 0 || column(i-1) <= column(i))
	}
	if sorted {
		return order
	}
	mark := ws.mark()
	next := ws.ints.take(cols)
	clear(next)
	for i := range n {
		next[column(i)]++
	}
	before := 0
	for j, count := range next {
		next[j], before = before, before+count
	}
	for i := range n {
		j := column(i)
		order[next[j]] = i
		next[j]++
	}
	ws.release(mark)
	return order
}

// A stack is runs of different rows that line up, and so make a dense product.
type stack struct {
	rows   []int
	values Matrix // a row for each run
	w      Matrix // the runs' rows of the weights, or of their gradient
}

// eachStack visits all runs by rising offset, in stacks of at most height. The order of
// a row's runs is thus the same in any batch. What visit takes from the workspace is taken back.
func (s *Sparse) eachStack(ws *Workspace, w Matrix, height int, visit func(stack)) {
	order := sortByColumn(ws, len(s.runs), w.Rows, func(i int) int { return s.runs[i].offset })
	rows := ws.ints.take(height)
	for len(order) > 0 {
		first, mark := s.runs[order[0]], ws.mark()
		values, n := ws.Matrix(height, first.to-first.from), 0
		for ; n < min(len(order), height); n++ {
			r := s.runs[order[n]]
			if r.offset != first.offset || r.to-r.from != values.Cols || n > 0 && r.row == rows[n-1] {
				break
			}
			rows[n] = r.row
			copy(values.Row(n), s.values[r.from:r.to])
		}
		visit(stack{rows[:n], values.RowRange(0, n), w.RowRange(first.offset, first.offset+values.Cols)})
		ws.release(mark)
		order = order[n:]
	}
}

// gather returns the stack's rows of m: a view if they are adjacent, and else a copy.
func (t *stack) gather(ws *Workspace, m Matrix) (rows Matrix, copied bool) {
	n := len(t.rows)
	if top := t.rows[0]; t.rows[n-1] == top+n-1 {
		return m.RowRange(top, top+n), false
	}
	// The extra cache line spreads a column over the cache's sets.
	rows = ws.Matrix(n, m.Cols+cacheLine).ColRange(0, m.Cols)
	for i, row := range t.rows {
		copy(rows.Row(i), m.Row(row))
	}
	return rows, true
}

// addProduct adds s·w to out. Stacks are low, so that their rows of out stay in the first-level cache.
func (s *Sparse) addProduct(ws *Workspace, out, w Matrix) {
	s.eachStack(ws, w, 2*tileRows, func(t stack) {
		sums, copied := t.gather(ws, out)
		MatMul(ws, sums, t.values, t.w, MulOptions{Accumulate: true})
		if copied {
			for i, row := range t.rows {
				copy(out.Row(row), sums.Row(i))
			}
		}
	})
}

// addGradient adds sᵀ·dOut to dW.
func (s *Sparse) addGradient(ws *Workspace, dW, dOut Matrix) {
	s.eachStack(ws, dW, s.rows, func(t stack) {
		d, _ := t.gather(ws, dOut)
		MatMul(ws, t.w, t.values, d, MulOptions{TransposeA: true, Accumulate: true})
	})
}

// ForwardSparse is Forward for a sparse input, which must stay as it is while the tape is in use.
func (d Dense) ForwardSparse(ws *Workspace, weights []float32, x *Sparse) DenseTape {
	out := ws.Matrix(x.rows, d.Out)
	out.CopyFrom(repeated(d.Bias(weights), x.rows))
	return d.finishSparse(ws, weights, x, out)
}

// finishSparse adds x·W to out, and applies the ReLU if there is one.
func (d Dense) finishSparse(ws *Workspace, weights []float32, x *Sparse, out Matrix) DenseTape {
	x.addProduct(ws, out, d.Weight(weights))
	if d.ReLU {
		rectify(out)
	}
	return DenseTape{Out: out, sparse: x}
}
