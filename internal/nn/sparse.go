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

// eachStack visits the runs by rising offset, so a row's come in the same order in any
// batch. Runs that line up come together, as a stack: their rows, their values, and
// the rows of w that they multiply.
func (s *Sparse) eachStack(ws *Workspace, w Matrix, visit func(rows []int, values, w Matrix)) {
	order := sortByColumn(ws, len(s.runs), w.Rows, func(i int) int { return s.runs[i].offset })
	rows := ws.ints.take(s.rows)
	for len(order) > 0 {
		first, mark := &s.runs[order[0]], ws.mark()
		width, n := first.to-first.from, 0
		values := ws.vector(s.rows * width)
		for ; n < min(len(order), s.rows); n++ {
			r := &s.runs[order[n]]
			if r.offset != first.offset || r.to-r.from != width {
				break
			}
			rows[n] = r.row
			copy(values[n*width:], s.values[r.from:r.to])
		}
		visit(rows[:n], NewMatrix(n, width, values), w.RowRange(first.offset, first.offset+width))
		ws.release(mark)
		order = order[n:]
	}
}

// addProduct adds s·w to out. A stack's weights stay in the first-level cache, and
// from there single rows go as fast as tiles, without being gathered.
func (s *Sparse) addProduct(ws *Workspace, out, w Matrix) {
	s.eachStack(ws, w, func(rows []int, values, w Matrix) {
		for i, row := range rows {
			addRowProduct(out.Row(row), values.Row(i), &w)
		}
	})
}

// addGradient adds sᵀ·dOut to dW.
func (s *Sparse) addGradient(ws *Workspace, dW, dOut Matrix) {
	// The extra cache line spreads a column over the cache's sets.
	gathered := ws.Matrix(s.rows, dOut.Cols+cacheLine).ColRange(0, dOut.Cols)
	s.eachStack(ws, dW, func(rows []int, values, dW Matrix) {
		for i, row := range rows {
			copy(gathered.Row(i), dOut.Row(row))
		}
		MatMul(ws, dW, values, gathered.RowRange(0, len(rows)), MulOptions{TransposeA: true, Accumulate: true})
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
