// Package qnet holds the Q-networks' architectures. They work on rows of
// features and know nothing of trucks; package policy makes the rows.
package qnet

import (
	"slices"

	"github.com/dray-fleet/dray/internal/nn"
)

// An Input is one decision, encoded.
type Input struct {
	// Orders has a row for each order. The first Choices rows are those that the truck may take.
	Orders  nn.Matrix
	Choices int
	// Trucks has a row for each truck, the chooser's first. Chooser is the
	// chooser's shorter description of itself. A scorer reads neither.
	Trucks  nn.Matrix
	Chooser []float32
	// Type is the position in [Types] of the chooser's type.
	Type int
	// Seed decides the shuffle of the slots.
	Seed uint64
}

// Clone returns a copy that outlives the input's workspace.
func (in Input) Clone() Input {
	all := slices.Concat(in.Orders.Data, in.Trucks.Data, in.Chooser)
	orders, trucks := len(in.Orders.Data), len(in.Trucks.Data)
	in.Orders.Data, in.Trucks.Data, in.Chooser = all[:orders], all[orders:orders+trucks], all[orders+trucks:]
	return in
}

// Widths are the numbers of features in an input's rows.
type Widths struct{ Order, Truck, Chooser int }

// A Net is an architecture. It holds no weights, so goroutines share it.
// An input's values do not depend on the rest of its batch, even in their rounding.
type Net interface {
	// Forward values every choice of every input.
	Forward(ws *nn.Workspace, weights []float32, inputs []Input) Pass
	// Fit values one choice of each input, and adds the gradient of a loss to
	// grad. It does far less work than Forward and Backward would.
	Fit(ws *nn.Workspace, weights, grad []float32, inputs []Input, choices []int, slope Slope)
}

// A Slope returns the derivative of a loss by the value of an input's choice.
type Slope func(input int, value float32) float32

// A Pass is the result of a forward pass. It lives in that pass's workspace.
type Pass struct {
	// Values holds the inputs' values end to end.
	Values []float32
	// Backward adds to grad the gradient of the sum of Values weighted by dValues.
	Backward func(grad, dValues []float32)
}

// column views values as a matrix of one column.
func column(values []float32) nn.Matrix { return nn.NewMatrix(len(values), 1, values) }

// slopes returns the loss's derivatives by a column of values, one for each input.
func slopes(ws *nn.Workspace, values nn.Matrix, slope Slope) nn.Matrix {
	d := ws.Matrix(values.Rows, 1)
	for i := range d.Data {
		d.Data[i] = slope(i, values.Data[i])
	}
	return d
}

func countChoices(inputs []Input) (n int) {
	for i := range inputs {
		n += inputs[i].Choices
	}
	return n
}

// layers returns the widths of an MLP with so many hidden layers.
func layers(in, hidden, width, out int) []int {
	return slices.Concat([]int{in}, slices.Repeat([]int{width}, hidden), []int{out})
}
