package nn

import "math"

// A Dense layer computes x·W + b for each row x, like torch.nn.Linear.
type Dense struct {
	In, Out int
	ReLU    bool // whether a ReLU follows; the caller may set it

	weight, bias int // offsets in the weights
	stride       int
}

// Dense adds a layer without a ReLU, as name.weight and name.bias.
func (l *Layout) Dense(name string, in, out int) Dense {
	return l.dense(name+".", in, out, fanIn(in), fanIn(in))
}

func (l *Layout) dense(prefix string, in, out int, weightSpread, biasSpread float64) Dense {
	return Dense{
		In: in, Out: out, stride: out,
		weight: l.add(tensor{name: prefix + "weight", shape: []int{out, in}, spread: weightSpread}),
		bias:   l.add(tensor{name: prefix + "bias", shape: []int{out}, spread: biasSpread}),
	}
}

// fanIn is the bound on torch.nn.Linear's initial values.
func fanIn(in int) float64 {
	return 1 / math.Sqrt(float64(in))
}

// Weight returns a view of W, In by Out, within weights or a gradient.
func (d Dense) Weight(weights []float32) Matrix {
	return Matrix{Rows: d.In, Cols: d.Out, Stride: d.stride, Data: weights[d.weight : d.weight+(d.In-1)*d.stride+d.Out]}
}

// Bias returns a view of b within weights or a gradient.
func (d Dense) Bias(weights []float32) []float32 {
	return weights[d.bias : d.bias+d.Out]
}

// outputs returns the part of the layer that computes the outputs from up to to.
func (d Dense) outputs(from, to int) Dense {
	d.Out, d.weight, d.bias = to-from, d.weight+from, d.bias+from
	return d
}

// A DenseTape is the record of a Dense layer's forward pass.
type DenseTape struct {
	Out    Matrix
	in     Matrix
	sparse *Sparse // the input instead of in, if not nil
}

// Forward applies the layer to each row of x.
func (d Dense) Forward(ws *Workspace, weights []float32, x Matrix) DenseTape {
	var tape DenseTape
	d.record(ws, weights, &x, &tape)
	return tape
}

// record is Forward in place. It fills matrices field by field: copying one that
// was just written stalls the processor, which shows on tiny layers.
func (d *Dense) record(ws *Workspace, weights []float32, x *Matrix, tape *DenseTape) {
	out := ws.vector(x.Rows * d.Out)
	tape.Out.set(x.Rows, d.Out, d.Out, out)
	tape.in.set(x.Rows, x.Cols, x.Stride, x.Data)
	tape.sparse = nil
	if d.Out >= wideLayer && d.In >= wideLayer && mostlyZeros(x) {
		d.forwardThin(ws, weights, *x, tape.Out)
		return
	}

	p := product{relu: d.ReLU}
	p.c.set(x.Rows, d.Out, d.Out, out)
	p.a.set(x.Rows, x.Cols, x.Stride, x.Data)
	p.b.set(d.In, d.Out, d.stride, weights[d.weight:])
	p.start.set(x.Rows, d.Out, 0, weights[d.bias:])
	p.run(ws)
}

// Backward adds the gradient of the layer's weights to grad.
func (d Dense) Backward(ws *Workspace, _, grad []float32, tape DenseTape, dOut Matrix) {
	d.accumulate(ws, grad, tape, dOut)
}

// BackwardInput is like Backward, and also returns the gradient of the input.
func (d Dense) BackwardInput(ws *Workspace, weights, grad []float32, tape DenseTape, dOut Matrix) Matrix {
	dSum := d.accumulate(ws, grad, tape, dOut)
	dIn := ws.Matrix(dOut.Rows, d.In)
	MatMul(ws, dIn, dSum, d.Weight(weights), MulOptions{TransposeB: true})
	return dIn
}

// accumulate adds to grad, and returns the gradient of x·W + b.
func (d Dense) accumulate(ws *Workspace, grad []float32, tape DenseTape, dOut Matrix) Matrix {
	dOut.mustBe(tape.Out.Rows, d.Out)
	tape.Out.mustBe(dOut.Rows, d.Out)
	dSum := dOut
	if d.ReLU {
		dSum = ws.Matrix(dOut.Rows, d.Out)
		for i := range dOut.Rows {
			active.reluGrad(dSum.Row(i), dOut.Row(i), tape.Out.Row(i))
		}
	}
	addRows(ws, d.Bias(grad), dSum)
	if tape.sparse != nil {
		tape.sparse.addGradient(ws, d.Weight(grad), dSum)
	} else {
		MatMul(ws, d.Weight(grad), tape.in, dSum, MulOptions{TransposeA: true, Accumulate: true})
	}
	return dSum
}

// addRows adds every row of m to sum.
func addRows(ws *Workspace, sum []float32, m Matrix) {
	ones := ws.Matrix(1, m.Rows)
	for i := range ones.Data {
		ones.Data[i] = 1
	}
	MatMul(ws, NewMatrix(1, len(sum), sum), ones, m, MulOptions{Accumulate: true})
}
