package nn

import "fmt"

// A Matrix is a row-major view of numbers. Element (i, j) is Data[i*Stride+j].
type Matrix struct {
	Rows, Cols, Stride int
	Data               []float32
}

// NewMatrix views data as a matrix without gaps between its rows.
func NewMatrix(rows, cols int, data []float32) Matrix {
	return Matrix{Rows: rows, Cols: cols, Stride: cols, Data: data[:rows*cols]}
}

// Row returns a view of row i.
func (m Matrix) Row(i int) []float32 {
	if m.Cols == 0 {
		return nil
	}
	at := i * m.Stride
	return m.Data[at : at+m.Cols : at+m.Cols]
}

// RowRange returns a view of the rows from up to, but without, to.
func (m Matrix) RowRange(from, to int) Matrix {
	if from < 0 || to < from || to > m.Rows {
		panic("nn: rows out of range")
	}
	return m.view(from*m.Stride, to-from, m.Cols)
}

// ColRange returns a view of the columns from up to, but without, to.
func (m Matrix) ColRange(from, to int) Matrix {
	if from < 0 || to < from || to > m.Cols {
		panic("nn: columns out of range")
	}
	return m.view(from, m.Rows, to-from)
}

func (m Matrix) view(at, rows, cols int) Matrix {
	v := Matrix{Rows: rows, Cols: cols, Stride: m.Stride}
	if rows > 0 && cols > 0 {
		v.Data = m.Data[at : at+(rows-1)*m.Stride+cols]
	}
	return v
}

func (m *Matrix) set(rows, cols, stride int, data []float32) {
	m.Rows, m.Cols, m.Stride, m.Data = rows, cols, stride, data
}

// CopyFrom overwrites m with src, which must have the same shape.
func (m Matrix) CopyFrom(src Matrix) {
	m.zip(src, func(dst, src []float32) { copy(dst, src) })
}

// Add adds src, which must have the same shape, to m.
func (m Matrix) Add(src Matrix) {
	m.zip(src, Add)
}

// rectify replaces m's negative numbers by zero.
func rectify(m Matrix) {
	m.zip(m, func(x, _ []float32) { active.reluGrad(x, x, x) })
}

// zip calls f on matching stretches of two matrices, as long as their strides allow.
func (m Matrix) zip(other Matrix, f func(a, b []float32)) {
	other.mustBe(m.Rows, m.Cols)
	if m.Stride == m.Cols && other.Stride == m.Cols {
		f(m.Data[:m.Rows*m.Cols], other.Data[:m.Rows*m.Cols])
		return
	}
	for i := range m.Rows {
		f(m.Row(i), other.Row(i))
	}
}

// mustBe panics unless m has the given shape and the data to go with it.
// The assembly kernels rely on this check to stay in bounds.
func (m *Matrix) mustBe(rows, cols int) {
	if m.Rows != rows || m.Cols != cols || rows|cols|m.Stride < 0 ||
		rows > 0 && cols > 0 && (rows-1)*m.Stride+cols > len(m.Data) {
		panic(fmt.Sprintf("nn: want a %dx%d matrix, have %dx%d with stride %d over %d numbers",
			rows, cols, m.Rows, m.Cols, m.Stride, len(m.Data)))
	}
}

// repeated views one row as a matrix of n equal rows, for reading only.
func repeated(row []float32, n int) Matrix {
	return Matrix{Rows: n, Cols: len(row), Data: row}
}

// transpose overwrites dst with the transpose of src.
func transpose(dst, src Matrix) {
	src.mustBe(dst.Cols, dst.Rows)
	dst.mustBe(src.Cols, src.Rows)
	var rows, cols int // the corner of src that the kernel covers
	if active.transpose != nil && src.Cols >= transposeCols {
		rows, cols = src.Rows-src.Rows%transposeRows, src.Cols-src.Cols%transposeCols
	}
	for i := 0; i < rows; i += transposeRows {
		active.transpose(&dst.Data[i], &src.Data[i*src.Stride], dst.Stride, src.Stride, cols/transposeCols)
	}
	for i := range src.Rows {
		if i == rows {
			cols = 0
		}
		for j, v := range src.Row(i)[cols:] {
			dst.Data[(cols+j)*dst.Stride+i] = v
		}
	}
}
