package nn

// A Workspace is an arena for one goroutine's results and scratch space.
// The zero value is ready to use. It grows to the most that is taken between
// two calls of Reset, and then allocates no more.
type Workspace struct {
	floats arena[float32]
	ints   arena[int]
	tapes  arena[DenseTape]
	panel  []float32
	terms  termBuffer
}

// cacheLine is in float32s. Matrices start on one, since a vector that
// straddles two costs double.
const cacheLine = 16

// Matrix returns a matrix of arbitrary contents, without gaps between its rows.
// It is valid until Reset.
func (ws *Workspace) Matrix(rows, cols int) Matrix {
	return Matrix{Rows: rows, Cols: cols, Stride: cols, Data: ws.vector(rows * cols)}
}

func (ws *Workspace) vector(n int) []float32 {
	return ws.floats.take(roundUp(n, cacheLine))[:n:n]
}

// Ints returns n arbitrary integers, which are valid until Reset.
func (ws *Workspace) Ints(n int) []int {
	return ws.ints.take(n)
}

// Zeros is like Matrix, but clears the matrix.
func (ws *Workspace) Zeros(rows, cols int) Matrix {
	m := ws.Matrix(rows, cols)
	clear(m.Data)
	return m
}

// Reset takes back every matrix and tape that the workspace has handed out.
func (ws *Workspace) Reset() {
	ws.Release(Usage{})
}

// A Usage is how much of a workspace is taken.
type Usage struct{ Floats, ints, tapes int }

// Mark returns how much is taken now.
func (ws *Workspace) Mark() Usage {
	return Usage{ws.floats.used, ws.ints.used, ws.tapes.used}
}

// Release takes back what has been handed out since the mark.
func (ws *Workspace) Release(mark Usage) {
	ws.floats.used, ws.ints.used, ws.tapes.used = mark.Floats, mark.ints, mark.tapes
}

// scratch returns a matrix that is valid until the next call. Products use it,
// so that they take nothing from the arena.
func (ws *Workspace) scratch(rows, cols int) Matrix {
	if len(ws.panel) < rows*cols {
		ws.panel = make([]float32, roundUp(2*rows*cols, 1024))
	}
	return NewMatrix(rows, cols, ws.panel)
}

type arena[T any] struct {
	block []T
	used  int
}

func (a *arena[T]) take(n int) []T {
	a.used += n
	if a.used > len(a.block) {
		// Earlier slices keep the old block alive. Their places in the new one
		// stay empty, so that it will hold everything after a reset.
		a.block = make([]T, roundUp(a.used+a.used/2, 256))
	}
	return a.block[a.used-n : a.used : a.used]
}

// roundUp rounds n up to a multiple of step, a power of two.
func roundUp(n, step int) int {
	return (n + step - 1) &^ (step - 1)
}
