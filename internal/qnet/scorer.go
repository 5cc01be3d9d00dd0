package qnet

import (
	"slices"

	"github.com/dray-fleet/dray/internal/nn"
)

// A scorer values each choice from its own row alone, so its size does not
// depend on the day's.
type scorer struct {
	layout nn.Layout
	mlp    nn.MLP
}

func newScorer(shape Shape, widths Widths) *scorer {
	s := &scorer{}
	s.mlp = s.layout.MLP("score", slices.Concat([]int{widths.Order}, slices.Repeat([]int{shape.Width}, shape.Depth+1), []int{1})...)
	return s
}

func (s *scorer) Layout() *nn.Layout { return &s.layout }

func (s *scorer) Forward(ws *nn.Workspace, weights []float32, inputs []Input) Pass {
	rows := choiceRows(ws, inputs)
	tape := s.mlp.Forward(ws, weights, rows)
	return Pass{Values: tape.Out.Data[:rows.Rows], Backward: func(grad, dValues []float32) {
		s.mlp.Backward(ws, weights, grad, tape, nn.Matrix{Rows: rows.Rows, Cols: 1, Stride: 1, Data: dValues})
	}}
}

// choiceRows stacks the rows of every input's choices.
func choiceRows(ws *nn.Workspace, inputs []Input) nn.Matrix {
	if len(inputs) == 1 {
		rows := inputs[0].Orders
		rows.Rows = inputs[0].Choices
		return rows
	}
	total := 0
	for i := range inputs {
		total += inputs[i].Choices
	}
	rows, next := ws.Matrix(total, inputs[0].Orders.Cols), 0
	for i := range inputs {
		for j := range inputs[i].Choices {
			copy(rows.Row(next), inputs[i].Orders.Row(j))
			next++
		}
	}
	return rows
}
