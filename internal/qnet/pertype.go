package qnet

import "github.com/dray-fleet/dray/internal/nn"

// The types of truck that can have a network each.
const (
	TerminalTruck = iota
	RegionTruck
	PortTruck
)

// Types names the types of truck, as the prefixes of their networks' tensors do.
var Types = [...]string{TerminalTruck: "terminal", RegionTruck: "region", PortTruck: "port"}

// perType sends each input to its type's network. They lie in one vector of
// weights, so a learner trains them together without knowing of them.
type perType [len(Types)]Net

func newPerType(build func(prefix string) Net) *perType {
	var n perType
	for t, name := range Types {
		n[t] = build(name + ".")
	}
	return &n
}

// A share is the inputs of one type, with their positions in the whole batch.
type share struct {
	inputs    []Input
	positions []int
}

func shareOut(inputs []Input) (shares [len(Types)]share) {
	for i := range inputs {
		s := &shares[inputs[i].Type]
		s.inputs, s.positions = append(s.inputs, inputs[i]), append(s.positions, i)
	}
	return shares
}

func (n *perType) Forward(ws *nn.Workspace, weights []float32, inputs []Input) Pass {
	if len(inputs) == 1 {
		return n[inputs[0].Type].Forward(ws, weights, inputs)
	}
	var passes [len(Types)]Pass
	for t, s := range shareOut(inputs) {
		if len(s.inputs) > 0 {
			passes[t] = n[t].Forward(ws, weights, s.inputs)
		}
	}
	// match visits each input's stretch of the batch's values, and where it begins among its type's.
	match := func(values []float32, visit func(stretch []float32, t, from int)) {
		var from [len(Types)]int
		for i := range inputs {
			t, choices := inputs[i].Type, inputs[i].Choices
			visit(values[:choices], t, from[t])
			values, from[t] = values[choices:], from[t]+choices
		}
	}
	values := ws.Matrix(countChoices(inputs), 1).Data
	match(values, func(stretch []float32, t, from int) { copy(stretch, passes[t].Values[from:]) })

	return Pass{Values: values, Backward: func(grad, dValues []float32) {
		var dShares [len(Types)][]float32
		match(dValues, func(stretch []float32, t, _ int) { dShares[t] = append(dShares[t], stretch...) })
		for t, pass := range passes {
			if pass.Backward != nil {
				pass.Backward(grad, dShares[t])
			}
		}
	}}
}

func (n *perType) Fit(ws *nn.Workspace, weights, grad []float32, inputs []Input, choices []int, slope Slope) {
	for t, s := range shareOut(inputs) {
		if len(s.inputs) == 0 {
			continue
		}
		own := make([]int, len(s.inputs))
		for i, position := range s.positions {
			own[i] = choices[position]
		}
		n[t].Fit(ws, weights, grad, s.inputs, own, func(i int, value float32) float32 { return slope(s.positions[i], value) })
	}
}
