package nn

// MulOptions says what else a matrix product does. With the zero value it
// overwrites c with a·b.
type MulOptions struct {
	TransposeA bool      // use aᵀ for a
	TransposeB bool      // use bᵀ for b
	Accumulate bool      // add to c
	Bias       []float32 // add this to every row; not together with Accumulate
	ReLU       bool      // finally, replace negative numbers by zero
}

// MatMul sets c to a·b, as varied by opt. The result may not overlap a or b.
func MatMul(ws *Workspace, c, a, b Matrix, opt MulOptions) {
	var p product
	p.c, p.a, p.b = c, a, b
	p.transposeA, p.transposeB, p.relu = opt.TransposeA, opt.TransposeB, opt.ReLU
	switch {
	case opt.Accumulate && opt.Bias != nil:
		panic("nn: a product cannot both accumulate and add a bias")
	case opt.Accumulate:
		p.start = c
	case opt.Bias != nil:
		p.start = repeated(opt.Bias, c.Rows)
	}
	p.run(ws)
}

// A product is the job c = start + a·b. A start without data is zero.
type product struct {
	c, a, b, start         Matrix
	transposeA, transposeB bool
	relu                   bool
	depth                  int // the length of each sum; set by run
}

const (
	// blockRows rows of a and c stay in the second-level cache while the panels of b pass.
	blockRows = 32 * tileRows
	// A panel of b is copied together if at least packRows rows will use it and
	// it is spread over more than packSpan elements. Else its rows would fall
	// into too few of the cache's sets.
	packRows = 4 * tileRows
	packSpan = 6 << 10
	// rowSpan is how much of b a single row takes at a time. Going down all of b
	// for each tile would defeat the prefetcher.
	rowSpan = 8 << 10
)

func (p *product) run(ws *Workspace) {
	p.check()
	switch {
	case p.c.Rows == 0 || p.c.Cols == 0:
	case p.depth == 0:
		p.begin()
		p.finish()
	case active.tile == nil:
		p.runBLAS(ws)
	case p.c.Cols == 1 && !p.transposeA:
		p.runDots(ws)
	default:
		p.simplify()
		if p.c.Rows == 1 && !p.transposeB {
			p.runRow()
		} else {
			p.runTiles(ws)
		}
	}
}

func (p *product) check() {
	rows, cols := p.c.Rows, p.c.Cols
	p.c.mustBe(rows, cols)
	if p.start.Data != nil {
		p.start.mustBe(rows, cols)
	}
	if p.transposeA {
		p.depth = p.a.Rows
		p.a.mustBe(p.depth, rows)
	} else {
		p.depth = p.a.Cols
		p.a.mustBe(rows, p.depth)
	}
	if p.transposeB {
		p.b.mustBe(cols, p.depth)
	} else {
		p.b.mustBe(p.depth, cols)
	}
}

// simplify reads contiguous columns as rows. They are what the backward pass of
// a one-column layer multiplies. The sums and their order stay the same.
func (p *product) simplify() {
	asRow := func(column Matrix) Matrix { return repeated(column.Data[:column.Rows], 1) }
	if p.transposeB && p.depth == 1 && p.b.Stride == 1 {
		p.b, p.transposeB = asRow(p.b), false
	}
	if p.c.Cols == 1 && p.c.Stride == 1 && !p.transposeB && (p.start.Data == nil || p.start.Stride == 1) {
		p.c, p.a, p.b = asRow(p.c), p.b, p.a
	}
}

// aSteps returns the distances from an element of a to those for the next row and the next depth.
func (p *product) aSteps() (row, col int) {
	if p.transposeA {
		return 1, p.a.Stride
	}
	return p.a.Stride, 1
}

// startAt returns where the sums at (i, j) begin once done terms are in c, and the stride there.
func (p *product) startAt(i, j, done int) (*float32, int) {
	from := &p.start
	if done > 0 {
		from = &p.c
	}
	if from.Data == nil {
		return nil, 0
	}
	return &from.Data[i*from.Stride+j], from.Stride
}

func (p *product) runDots(ws *Workspace) {
	column := p.b
	if !p.transposeB && column.Stride != 1 {
		column = ws.scratch(1, p.depth)
		transpose(column, p.b)
	}
	start, startRow := p.startAt(0, 0, 0)
	active.dots(&p.c.Data[0], &p.a.Data[0], &column.Data[0], start, p.c.Stride, p.a.Stride, startRow, p.depth, p.c.Rows, p.relu)
}

func (p *product) runRow() {
	_, aCol := p.aSteps()
	step := p.depth
	if p.c.Cols > rowVectors*active.lanes && p.depth*p.c.Cols > rowSpan {
		step = max(rowSpan/p.c.Cols, 8)
	}
	c, start := p.c.Row(0), p.start.Data
	for k := 0; k < p.depth; k += step {
		depth := min(step, p.depth-k)
		tileRow(c, start, &p.a.Data[k*aCol], aCol, p.b.Data[k*p.b.Stride:], p.b.Stride, depth, p.relu && k+depth == p.depth)
		start = c
	}
}

// tileRow sets the row c to start + a·b.
func tileRow(c, start []float32, a *float32, aCol int, b []float32, bRow, depth int, relu bool) {
	width := rowVectors * active.lanes
	for j := 0; j < len(c); {
		cols, count := len(c)-j, 1
		if cols > width {
			cols, count = width, cols/width
		}
		var from *float32
		if start != nil {
			from = &start[j]
		}
		active.tile(&c[j], a, &b[j], from, 0, 0, aCol, bRow, 0, depth, 1, cols, count, relu)
		j += cols * count
	}
}

func (p *product) runTiles(ws *Workspace) {
	aRow, aCol := p.aSteps()
	for top, rows := 0, 0; top < p.c.Rows; top += rows {
		// A short last block would not repay the packing of b.
		if rows = p.c.Rows - top; rows > blockRows*3/2 {
			rows = blockRows
		}
		bands := splitRows(rows)
		for k, depth := 0, 0; k < p.depth; k += depth {
			if depth = p.depth - k; depth > active.panelDepth*9/8 {
				depth = active.panelDepth
			}
			relu := p.relu && k+depth == p.depth
			for j := 0; j < p.c.Cols; j += active.tileCols {
				cols := min(active.tileCols, p.c.Cols-j)
				b, bRow := p.panel(ws, k, j, depth, cols, rows)
				i := top
				for _, band := range &bands {
					if band.count == 0 {
						continue
					}
					start, startRow := p.startAt(i, j, k)
					active.tile(&p.c.Data[i*p.c.Stride+j], &p.a.Data[i*aRow+k*aCol], b, start,
						p.c.Stride, aRow, aCol, bRow, startRow, depth, band.rows, cols, band.count, relu)
					i += band.rows * band.count
				}
			}
		}
	}
}

// A band is count tiles of equal height, one below another.
type band struct{ rows, count int }

// splitRows covers n rows with tiles of nearly equal height, since a low one
// has too few sums to keep the processor busy. Only n = 1 gives a one-row tile.
func splitRows(n int) [2]band {
	tiles := (n + tileRows - 1) / tileRows
	low := tileRows - 1
	for low*tiles > n {
		low--
	}
	tall := n - low*tiles
	return [2]band{{low + 1, tall}, {low, tiles - tall}}
}

// panel returns the depth by cols block of b at (k, j), and its stride, laid
// out for use by so many rows of a.
func (p *product) panel(ws *Workspace, k, j, depth, cols, rows int) (*float32, int) {
	if !p.transposeB && (rows < packRows || depth*p.b.Stride <= packSpan) {
		return &p.b.Data[k*p.b.Stride+j], p.b.Stride
	}
	panel := ws.scratch(depth, active.tileCols).ColRange(0, cols)
	if p.transposeB {
		transpose(panel, p.b.view(j*p.b.Stride+k, cols, depth))
		return &panel.Data[0], panel.Stride
	}
	// A product of depth 0 copies its start.
	i := 0
	for _, band := range splitRows(depth) {
		if band.count > 0 {
			active.tile(&panel.Data[i*panel.Stride], nil, nil, &p.b.Data[(k+i)*p.b.Stride+j],
				panel.Stride, 0, 0, 0, p.b.Stride, 0, band.rows, cols, band.count, false)
			i += band.rows * band.count
		}
	}
	return &panel.Data[0], panel.Stride
}
