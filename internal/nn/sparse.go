package nn

import (
	"math"
	"runtime"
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
	rows int
	runs []run
	// spare is room for sorting the runs, and inOrder says that they are sorted.
	spare   []run
	inOrder bool
}

type run struct {
	values      []float32
	row, offset int32
}

// A series is a range of terms, whose sum belongs to a row of a product. Ahead is
// the position of memory that later series will need.
type series = struct{ row, from, to, ahead int32 }

// A term is a multiple of a row of a dense matrix: the factor's bits, above the
// row's number. As one word it moves twice as fast as a struct.
type term = uint64

// Reset removes every row, and keeps the memory.
func (s *Sparse) Reset() {
	s.rows, s.runs = 0, s.runs[:0]
}

// AddRow appends a row of zeros.
func (s *Sparse) AddRow() {
	s.rows++
}

// Put refers the last row to values, from column offset on. Runs may come in any
// order, and add up where they overlap.
func (s *Sparse) Put(offset int, values []float32) {
	if s.rows == 0 || offset < 0 {
		panic("nn: Put before AddRow, or before the first column")
	}
	s.runs, s.inOrder = append(s.runs, run{values, int32(s.rows - 1), int32(offset)}), false
}

// keep writes term n, and returns the number of the next: the same if the value is zero. It has no branch.
func keep(terms []term, n int, value float32, row uint32) int {
	bits := uint64(math.Float32bits(value))
	terms[n] = bits<<32 | uint64(row)
	return n + int(-bits>>63)
}

// sort puts the runs by rising offset, so that a row's come in the same order in
// any batch. It counts offsets in fours, which is quicker.
func (s *Sparse) sort(ws *Workspace, cols int) {
	const grain = 4
	if s.inOrder {
		return
	}
	next := ws.ints.take(cols/grain + 1)
	clear(next)
	for i := range s.runs {
		r := &s.runs[i]
		if int(r.offset)+len(r.values) > cols {
			panic("nn: a run ends after the last column")
		}
		next[r.offset/grain]++
	}
	before := 0
	for j, count := range next {
		next[j], before = before, before+count
	}
	sorted := slices.Grow(s.spare[:0], len(s.runs))[:len(s.runs)]
	for _, r := range s.runs {
		sorted[next[r.offset/grain]] = r
		next[r.offset/grain]++
	}
	s.runs, s.spare, s.inOrder = sorted, s.runs, true
}

// fetch brings runs into the cache all at once, and counts their values.
func fetch(runs []run) (n int) {
	var sum float32
	for i := range runs {
		if v := runs[i].values; len(v) > 0 {
			sum, n = sum+(v[0]+v[len(v)-1]), n+len(v)
		}
	}
	runtime.KeepAlive(sum)
	return n
}

// addProduct adds s·w to out. Runs that line up follow each other, so their weights
// stay in the first-level cache, and each fetches a row of the weights after them.
func (s *Sparse) addProduct(ws *Workspace, out, w Matrix) {
	// So many runs' terms stay in that cache too.
	const atOnce = 32
	defer ws.Release(ws.Mark())
	s.sort(ws, w.Rows)
	var ahead int32
	for runs := range slices.Chunk(s.runs, atOnce) {
		list, terms := ws.terms.room(len(runs), fetch(runs))
		var from int32
		for i := range runs {
			r := &runs[i]
			width := int32(len(r.values))
			ahead = min(max(ahead+1, r.offset+width), r.offset+2*width)
			to := from + int32(active.keepNonzero(terms[from:], r.values, uint32(r.offset)))
			list[i], from = series{r.row, from, to, ahead * int32(w.Stride)}, to
		}
		addSeries(out, w, w, list, terms)
	}
}

// addGradient adds sᵀ·dOut to dW, for one stack of runs that line up at a time.
func (s *Sparse) addGradient(ws *Workspace, dW, dOut Matrix) {
	defer ws.Release(ws.Mark())
	// The extra cache line spreads a column over the cache's sets.
	spread := ws.Matrix(s.rows, dOut.Cols+cacheLine).ColRange(0, dOut.Cols)
	spread.CopyFrom(dOut)
	s.sort(ws, dW.Rows)
	for runs, n := s.runs, 0; len(runs) > 0; runs = runs[n:] {
		for n = 1; n < len(runs) && runs[n].offset == runs[0].offset && len(runs[n].values) == len(runs[0].values); {
			n++
		}
		list, terms := transposeStack(ws, runs[:n], dW.Stride)
		// So many columns of dOut stay in the first-level cache.
		const panel = 96
		for j := 0; j < dW.Cols; j += panel {
			end := min(j+panel, dW.Cols)
			part := dW.ColRange(j, end)
			addSeries(part, spread.ColRange(j, end), part, list, terms)
		}
	}
}

// transposeStack returns a series for each column of some runs that line up.
func transposeStack(ws *Workspace, stack []run, stride int) ([]series, []term) {
	offset, width := int(stack[0].offset), len(stack[0].values)
	list, terms := ws.terms.room(width, fetch(stack))
	from := 0
	for k := range list {
		to := from + keepColumn(terms[from:], stack, k)
		list[k], from = series{int32(offset + k), int32(from), int32(to), int32((offset + width + k) * stride)}, to
	}
	return list, terms
}

// keepColumn makes a term of each value but zero in one column of a stack, and counts them.
//
//go:noinline
func keepColumn(terms []term, stack []run, column int) (n int) {
	for i := range stack {
		n = keep(terms, n, stack[i].values[column], uint32(stack[i].row))
	}
	return n
}

// A termBuffer is scratch space for one call of addSeries.
type termBuffer struct {
	list  []series
	terms []term
}

// termSlack is how far past its last term a kernel may write.
const termSlack = 8

func (b *termBuffer) room(list, terms int) ([]series, []term) {
	terms += termSlack
	b.list, b.terms = slices.Grow(b.list[:0], list)[:list], slices.Grow(b.terms[:0], terms)[:terms]
	return b.list, b.terms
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
