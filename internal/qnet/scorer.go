package qnet

import "github.com/dray-fleet/dray/internal/nn"

// A scorer values each choice from its own row alone, so its size does not
// depend on the day's.
type scorer struct{ mlp nn.MLP }

func newScorer(layout *nn.Layout, prefix string, shape Shape, widths Widths) *scorer {
	return &scorer{layout.MLP(prefix+"score", layers(widths.Order, shape.Depth+1, shape.Width, 1)...)}
}

func (s *scorer) Forward(ws *nn.Workspace, weights []float32, inputs []Input) Pass {
	rows := choiceRows(ws, inputs)
	tape := s.mlp.Forward(ws, weights, rows)
	return Pass{Values: tape.Out.Data[:rows.Rows], Backward: func(grad, dValues []float32) {
		s.mlp.Backward(ws, weights, grad, tape, column(dValues))
	}}
}

func (s *scorer) Fit(ws *nn.Workspace, weights, grad []float32, inputs []Input, choices []int, slope Slope) {
	rows := ws.Matrix(len(inputs), inputs[0].Orders.Cols)
	for i, choice := range choices {
		copy(rows.Row(i), inputs[i].Orders.Row(choice))
	}
	tape := s.mlp.Forward(ws, weights, rows)
	s.mlp.Backward(ws, weights, grad, tape, slopes(ws, tape.Out, slope))
}

// choiceRows stacks the rows of every input's choices.
func choiceRows(ws *nn.Workspace, inputs []Input) nn.Matrix {
	if len(inputs) == 1 {
		return inputs[0].Orders.RowRange(0, inputs[0].Choices)
	}
	rows, next := ws.Matrix(countChoices(inputs), inputs[0].Orders.Cols), 0
	for i := range inputs {
		in := &inputs[i]
		rows.RowRange(next, next+in.Choices).CopyFrom(in.Orders.RowRange(0, in.Choices))
		next += in.Choices
	}
	return rows
}
