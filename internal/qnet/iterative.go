package qnet

import "github.com/dray-fleet/dray/internal/nn"

// iterative values one candidate a pass: the candidate leaves its slot for an
// input of its own. All of a decision's candidates share one seating, so the
// slots are multiplied once, and each candidate pays only for its move.
type iterative struct{ slots }

func newIterative(layout *nn.Layout, prefix string, shape Shape, widths Widths) *iterative {
	return &iterative{newSlots(layout, prefix, shape, widths, widths.Order, 1)}
}

func (n *iterative) Forward(ws *nn.Workspace, weights []float32, inputs []Input) Pass {
	seatings := n.seat(ws, inputs)
	candidates := choiceRows(ws, inputs)
	hidden := n.withoutEach(ws, weights, inputs, seatings, candidates)
	nn.MatMul(ws, hidden, candidates, n.candidateWeights(weights), nn.MulOptions{Accumulate: true, ReLU: true})
	head := n.head.Forward(ws, weights, hidden)

	return Pass{Values: head.Out.Data[:hidden.Rows], Backward: func(grad, dValues []float32) {
		dSums := n.unwind(ws, weights, grad, hidden, head, column(dValues))
		nn.MatMul(ws, n.candidateWeights(grad), candidates, dSums, nn.MulOptions{TransposeA: true, Accumulate: true})
		first := 0
		for i := range inputs {
			n.addSlotGradients(ws, grad, &inputs[i], seatings[i], dSums.RowRange(first, first+inputs[i].Choices))
			first += inputs[i].Choices
		}
	}}
}

func (n *iterative) candidateWeights(weights []float32) nn.Matrix {
	return n.input.Weight(weights).RowRange(n.end, n.input.In)
}

// withoutEach returns, for each candidate, the input layer's sum over every slot
// but its own. It multiplies each slot once: a candidate's share is taken off the whole.
func (n *iterative) withoutEach(ws *nn.Workspace, weights []float32, inputs []Input, seatings []seating, candidates nn.Matrix) nn.Matrix {
	linear := n.input
	linear.ReLU = false
	wholes := apply(linear, ws, weights, n.batch(inputs, seatings, func(input, order, column int) int {
		if order < inputs[input].Choices {
			return nowhere
		}
		return column
	}))
	own, negated := takeRows(), ws.Matrix(candidates.Rows, candidates.Cols)
	negated.CopyFrom(candidates)
	nn.Scale(negated.Data, -1)
	next := 0
	for i := range inputs {
		for _, slot := range seatings[i].orders[:inputs[i].Choices] {
			own.AddRow()
			own.Put(n.orderColumn(slot), negated.Row(next))
			next++
		}
	}
	// Each row of sums starts as the bias less the candidate's share.
	sums, first := apply(linear, ws, weights, own), 0
	for i := range inputs {
		whole, end := wholes.Row(i), first+inputs[i].Choices
		nn.Axpy(whole, float32(inputs[i].Choices-1), linear.Bias(weights))
		for j := first; j < end; j++ {
			nn.Axpy(whole, -1, sums.Row(j))
		}
		for ; first < end; first++ {
			nn.Add(sums.Row(first), whole)
		}
	}
	return sums
}

// addSlotGradients uses up dSums, which has a row for each candidate. A slot
// took part in every candidate's pass but that of its own order.
func (n *iterative) addSlotGradients(ws *nn.Workspace, grad []float32, in *Input, seats seating, dSums nn.Matrix) {
	all := ws.Zeros(1, dSums.Cols).Data
	for j := range dSums.Rows {
		nn.Add(all, dSums.Row(j))
	}
	nn.Add(n.input.Bias(grad), all)
	n.runs(in, seats, func(order, column int, features []float32) {
		dSum := all
		if order != notAnOrder && order < in.Choices {
			dSum = dSums.Row(order)
			nn.Scale(dSum, -1)
			nn.Add(dSum, all)
		}
		n.addRunGradient(ws, grad, column, features, dSum)
	})
}

func (n *iterative) Fit(ws *nn.Workspace, weights, grad []float32, inputs []Input, choices []int, slope Slope) {
	rows := n.batch(inputs, n.seat(ws, inputs), func(input, order, column int) int {
		if order == choices[input] {
			return n.end
		}
		return column
	})
	n.fit(ws, weights, grad, rows, func(values nn.Matrix) nn.Matrix { return slopes(ws, values, slope) })
}
