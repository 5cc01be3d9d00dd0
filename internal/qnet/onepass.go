package qnet

import "github.com/dray-fleet/dray/internal/nn"

// onePass values every order at once: it has an output for each order slot.
type onePass struct{ slots }

func newOnePass(layout *nn.Layout, prefix string, shape Shape, widths Widths) *onePass {
	return &onePass{newSlots(layout, prefix, shape, widths, 0, shape.OrderSlots)}
}

func (n *onePass) Forward(ws *nn.Workspace, weights []float32, inputs []Input) Pass {
	seatings := n.seat(ws, inputs)
	hidden := apply(n.input, ws, weights, n.batch(inputs, seatings, nil))
	head := n.head.Forward(ws, weights, hidden)

	// eachChoice visits the cells of a matrix of outputs that belong to choices.
	eachChoice := func(outputs nn.Matrix, visit func(choice int, cell *float32)) {
		choice := 0
		for i := range inputs {
			row := outputs.Row(i)
			for _, slot := range seatings[i].orders[:inputs[i].Choices] {
				visit(choice, &row[slot])
				choice++
			}
		}
	}
	values := ws.Matrix(countChoices(inputs), 1).Data
	eachChoice(head.Out, func(choice int, cell *float32) { values[choice] = *cell })

	return Pass{Values: values, Backward: func(grad, dValues []float32) {
		dOut := ws.Zeros(len(inputs), n.shape.OrderSlots)
		eachChoice(dOut, func(choice int, cell *float32) { *cell = dValues[choice] })
		dSum := n.unwind(ws, weights, grad, hidden, head, dOut)
		for i := range inputs {
			nn.Add(n.input.Bias(grad), dSum.Row(i))
			n.runs(&inputs[i], seatings[i], func(_, column int, features []float32) {
				n.addRunGradient(ws, grad, column, features, dSum.Row(i))
			})
		}
	}}
}

func (n *onePass) Fit(ws *nn.Workspace, weights, grad []float32, inputs []Input, choices []int, slope Slope) {
	seatings := n.seat(ws, inputs)
	n.fit(ws, weights, grad, n.batch(inputs, seatings, nil), func(outputs nn.Matrix) nn.Matrix {
		dOut := ws.Zeros(outputs.Rows, outputs.Cols)
		for i, choice := range choices {
			slot := seatings[i].orders[choice]
			dOut.Row(i)[slot] = slope(i, outputs.Row(i)[slot])
		}
		return dOut
	})
}
