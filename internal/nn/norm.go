package nn

// A LayerNorm gives each row mean 0 and variance 1, then a learned gain and bias,
// like torch.nn.LayerNorm.
type LayerNorm struct {
	Width      int
	gain, bias int // offsets in the weights
}

// LayerNorm adds a layer norm, as name.weight and name.bias.
func (l *Layout) LayerNorm(name string, width int) LayerNorm {
	return LayerNorm{
		Width: width,
		gain:  l.add(tensor{name: name + ".weight", shape: []int{width}, centre: 1}),
		bias:  l.add(tensor{name: name + ".bias", shape: []int{width}}),
	}
}

// A LayerNormTape is the record of a LayerNorm's forward pass.
type LayerNormTape struct {
	Out     Matrix
	unit    Matrix    // the rows before gain and bias
	factors []float32 // what each row was scaled by
}

// Forward normalises each row of x.
func (n LayerNorm) Forward(ws *Workspace, weights []float32, x Matrix) LayerNormTape {
	x.mustBe(x.Rows, n.Width)
	tape := LayerNormTape{Out: ws.Matrix(x.Rows, n.Width), unit: ws.Matrix(x.Rows, n.Width), factors: ws.vector(x.Rows)}
	gain, bias := n.vectors(weights)
	for i := range tape.factors {
		tape.factors[i] = active.layerNorm(tape.Out.Row(i), tape.unit.Row(i), x.Row(i), gain, bias, 1/float32(n.Width))
	}
	return tape
}

// BackwardInput adds the gradient of the gain and bias to grad, and returns that of the input.
func (n LayerNorm) BackwardInput(ws *Workspace, weights, grad []float32, tape LayerNormTape, dOut Matrix) Matrix {
	dOut.mustBe(tape.unit.Rows, n.Width)
	tape.unit.mustBe(dOut.Rows, n.Width)
	gain, _ := n.vectors(weights)
	dGain, dBias := n.vectors(grad)
	addRows(ws, dBias, dOut)
	dIn := ws.Matrix(dOut.Rows, n.Width)
	for i, factor := range tape.factors {
		active.layerNormGrad(dIn.Row(i), dGain, dOut.Row(i), tape.unit.Row(i), gain, 1/float32(n.Width), factor)
	}
	return dIn
}

func (n LayerNorm) vectors(weights []float32) (gain, bias []float32) {
	return weights[n.gain : n.gain+n.Width], weights[n.bias : n.bias+n.Width]
}
