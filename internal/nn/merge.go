package nn

// A Merge layer computes ReLU(start + x·W). It is a Dense layer on a wider input,
// most of which many rows share: the caller works out that part once, as start.
type Merge struct {
	In, Out int
	weight  int // offset in the weights
}

// Merge adds a layer as name.weight.
func (l *Layout) Merge(name string, in, out int) Merge {
	return Merge{In: in, Out: out, weight: l.add(tensor{name: name + ".weight", shape: []int{out, in}, spread: fanIn(in)})}
}

func (m Merge) matrix(weights []float32) Matrix {
	return NewMatrix(m.In, m.Out, weights[m.weight:m.weight+m.In*m.Out])
}

// A MergeTape is the record of a Merge layer's forward pass.
type MergeTape struct {
	Out Matrix
	in  Matrix
}

// Forward overwrites start, which may have no gaps between its rows, with the result.
func (m Merge) Forward(ws *Workspace, weights []float32, x, start Matrix) MergeTape {
	MatMul(ws, start, x, m.matrix(weights), MulOptions{Accumulate: true, ReLU: true})
	return MergeTape{Out: start, in: x}
}

// Backward adds the gradient of the layer's weights to grad, and returns that of start.
// There may be no gaps between the rows of dOut.
func (m Merge) Backward(ws *Workspace, grad []float32, tape MergeTape, dOut Matrix) (dStart Matrix) {
	dOut.mustBe(tape.Out.Rows, m.Out)
	dStart = ws.Matrix(dOut.Rows, m.Out)
	n := len(dStart.Data)
	active.reluGrad(dStart.Data, dOut.Data[:n], tape.Out.Data[:n])
	MatMul(ws, m.matrix(grad), tape.in, dStart, MulOptions{TransposeA: true, Accumulate: true})
	return dStart
}

// AddInput adds the gradient of x to dIn, given the result of Backward.
func (m Merge) AddInput(ws *Workspace, weights []float32, dIn, dStart Matrix) {
	MatMul(ws, dIn, dStart, m.matrix(weights), MulOptions{TransposeB: true, Accumulate: true})
}
