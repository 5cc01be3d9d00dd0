package nn

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"
)

// A Sparse is a batch of input rows that are zero except for some runs of
// numbers, such as the slots that hold an order. Zeros within a run cost nothing
// either. The zero value has no rows.
//
// A batch is fastest when its rows' runs line up, since each slot's weights are
// then fetched once for all rows.
type Sparse struct {
	rows  int
	runs  []run
	terms []term
}

type run struct {
	series
	offset, width int32
}

// A series is a range of terms, whose sum belongs to a row of a product. Ahead is
// the position of memory that later series will need.
type series = struct{ row, from, to, ahead int32 }

// A term is a multiple of a row of a dense matrix: the factor's bits, above the
// row's number. As one word it moves twice as fast as a struct.
type term = uint64

// Reset removes every row, and keeps the memory.
func (s *Sparse) Reset() {
	s.rows, s.runs, s.terms = 0, s.runs[:0], s.terms[:0]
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
	if s.rows == 0 || offset < 0 {
		panic("nn: Put before AddRow, or before the first column")
	}
	from := len(s.terms)
	s.terms = slices.Grow(s.terms, len(values))
	s.terms = s.terms[:from+int(keepNonzero(s.terms[from:from+len(values)], values, uint32(offset)))]
	if len(s.terms) > from {
		s.runs = append(s.runs, run{series{row: int32(s.rows - 1), from: int32(from), to: int32(len(s.terms))}, int32(offset), int32(len(values))})
	}
}

// keepNonzero makes a term of each value but zero, and counts them, without a branch on the values.
//
//go:noinline
func keepNonzero(terms []term, values []float32, row uint32) (n uint64) {
	for i, value := range values {
		bits := uint64(math.Float32bits(value))
		terms[n] = bits<<32 | uint64(row+uint32(i))
		n += -bits >> 63
	}
	return n
}

// sorted returns the runs' numbers by rising offset, so that a row's runs come in
// the same order in any batch. It counts offsets in fours, which is quicker.
func (s *Sparse) sorted(ws *Workspace, cols int) []int {
	const grain = 4
	order, next := ws.ints.take(len(s.runs)), ws.ints.take(cols/grain+1)
	clear(next)
	for i := range s.runs {
		r := &s.runs[i]
		if int(r.offset+r.width) > cols {
			panic("nn: a run ends after the last column")
		}
		next[r.offset/grain]++
	}
	before := 0
	for j, count := range next {
		next[j], before = before, before+count
	}
	for i := range s.runs {
		j := s.runs[i].offset / grain
		order[next[j]] = i
		next[j]++
	}
	return order
}

// addProduct adds s·w to out. Runs that line up follow each other, so their weights
// stay in the first-level cache, and each fetches a row of the weights after them.
func (s *Sparse) addProduct(ws *Workspace, out, w Matrix) {
	defer ws.release(ws.mark())
	ws.series = slices.Grow(ws.series[:0], len(s.runs))[:len(s.runs)]
	var ahead int32
	for i, at := range s.sorted(ws, w.Rows) {
		r := &s.runs[at]
		ahead = min(max(ahead+1, r.offset+r.width), r.offset+2*r.width)
		ws.series[i] = series{r.row, r.from, r.to, ahead * int32(w.Stride)}
	}
	addSeries(out, w, w, ws.series, s.terms)
}

// addGradient adds sᵀ·dOut to dW, for one stack of runs that line up at a time.
func (s *Sparse) addGradient(ws *Workspace, dW, dOut Matrix) {
	defer ws.release(ws.mark())
	// The extra cache line spreads a column over the cache's sets.
	spread := ws.Matrix(s.rows, dOut.Cols+cacheLine).ColRange(0, dOut.Cols)
	spread.CopyFrom(dOut)
	for order := s.sorted(ws, dW.Rows); len(order) > 0; {
		order = order[s.transposeStack(ws, order, dW.Stride):]
		// So many columns of dOut stay in the first-level cache.
		const panel = 96
		for j := 0; j < dW.Cols; j += panel {
			end := min(j+panel, dW.Cols)
			part := dW.ColRange(j, end)
			addSeries(part, spread.ColRange(j, end), part, ws.series, ws.terms)
		}
	}
}

// transposeStack gives the workspace a series for each column of the first runs
// in order that line up, and returns the number of those runs.
func (s *Sparse) transposeStack(ws *Workspace, order []int, stride int) (n int) {
	first, rows := &s.runs[order[0]], int32(s.rows)
	columns := slices.Grow(ws.series[:0], int(first.width))[:first.width]
	terms := slices.Grow(ws.terms[:0], int(first.width*rows))[:first.width*rows]
	for k := range first.width {
		columns[k] = series{first.offset + k, k * rows, k * rows, (first.offset + first.width + k) * int32(stride)}
	}
	for ; n < min(len(order), s.rows); n++ {
		r := &s.runs[order[n]]
		if r.offset != first.offset || r.width != first.width {
			break
		}
		scatter(terms, columns, s.terms[r.from:r.to], r.offset, term(r.row))
	}
	ws.series, ws.terms = columns, terms
	return n
}

// scatter appends each of a row's terms to the series of its column, counted from offset.
//
//go:noinline
func scatter(to []term, columns []series, terms []term, offset int32, row term) {
	for _, t := range terms {
		end := &columns[int32(t)-offset].to
		to[*end], *end = t>>32<<32|row, *end+1
	}
}

// addSeries adds each series' multiples of rows of b to its row of c, in order.
func addSeries(c, b, ahead Matrix, list []series, terms []term) {
	if active.addSeries != nil && len(list) > 0 {
		active.addSeries(&c.Data[0], &b.Data[0], &ahead.Data[0], list, terms, c.Stride, b.Stride, c.Cols)
		return
	}
	for _, s := range list {
		for _, t := range terms[s.from:s.to] {
			gonum.Implementation{}.Saxpy(c.Cols, math.Float32frombits(uint32(t>>32)), b.Row(int(int32(t))), 1, c.Row(int(s.row)), 1)
		}
	}
}

// ForwardSparse is Forward for a sparse input, which must stay as it is while the tape is in use.
func (d Dense) ForwardSparse(ws *Workspace, weights []float32, x *Sparse) DenseTape {
	out := ws.Matrix(x.rows, d.Out)
	out.CopyFrom(repeated(d.Bias(weights), x.rows))
	x.addProduct(ws, out, d.Weight(weights))
	if d.ReLU {
		rectify(out)
	}
	return DenseTape{Out: out, sparse: x}
}
