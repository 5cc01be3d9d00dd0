package nn

import "strconv"

// An MLP is a stack of Dense layers.
type MLP struct {
	Layers []Dense
}

// MLP adds layers between the given widths, the input's first, with a ReLU after
// all but the last. They are named name.0, name.2 and so on, as in a
// torch.nn.Sequential in which the ReLUs take the odd numbers.
func (l *Layout) MLP(name string, widths ...int) MLP {
	if len(widths) < 2 {
		panic("nn: an MLP needs an input and an output width")
	}
	layers := make([]Dense, len(widths)-1)
	for i := range layers {
		layers[i] = l.Dense(name+"."+strconv.Itoa(2*i), widths[i], widths[i+1])
		layers[i].ReLU = i < len(layers)-1
	}
	return MLP{Layers: layers}
}

// An MLPTape is the record of an MLP's forward pass.
type MLPTape struct {
	Out    Matrix
	layers []DenseTape
}

// Forward applies the layers to each row of x.
func (m MLP) Forward(ws *Workspace, weights []float32, x Matrix) MLPTape {
	tapes := ws.tapes.take(len(m.Layers))
	m.Layers[0].record(ws, weights, &x, &tapes[0])
	for i := 1; i < len(tapes); i++ {
		m.Layers[i].record(ws, weights, &tapes[i-1].Out, &tapes[i])
	}
	return MLPTape{Out: tapes[len(tapes)-1].Out, layers: tapes}
}

// Backward adds the gradient of the layers' weights to grad.
func (m MLP) Backward(ws *Workspace, weights, grad []float32, tape MLPTape, dOut Matrix) {
	m.Layers[0].Backward(ws, weights, grad, tape.layers[0], m.unwind(ws, weights, grad, tape, dOut))
}

// BackwardInput is like Backward, and also returns the gradient of the input.
func (m MLP) BackwardInput(ws *Workspace, weights, grad []float32, tape MLPTape, dOut Matrix) Matrix {
	return m.Layers[0].BackwardInput(ws, weights, grad, tape.layers[0], m.unwind(ws, weights, grad, tape, dOut))
}

// unwind goes back through the layers after the first, and returns the gradient of its output.
func (m MLP) unwind(ws *Workspace, weights, grad []float32, tape MLPTape, dOut Matrix) Matrix {
	for i := len(m.Layers) - 1; i > 0; i-- {
		dOut = m.Layers[i].BackwardInput(ws, weights, grad, tape.layers[i], dOut)
	}
	return dOut
}
