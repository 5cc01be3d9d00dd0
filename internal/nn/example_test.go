package nn_test

import (
	"fmt"
	"math/rand/v2"

	"github.com/dray-fleet/dray/internal/nn"
)

// A small network learns exclusive or.
func Example() {
	var layout nn.Layout
	mlp := layout.MLP("xor", 2, 16, 1)
	weights := layout.Init(rand.New(rand.NewPCG(1, 1)))
	grad := make([]float32, layout.Size())
	adam := nn.NewAdam(layout.Size())

	x := nn.NewMatrix(4, 2, []float32{0, 0, 0, 1, 1, 0, 1, 1})
	targets := []float32{0, 1, 1, 0}

	var ws nn.Workspace
	for step := 1; step <= 300; step++ {
		ws.Reset()
		clear(grad)
		tape := mlp.Forward(&ws, weights, x)
		dOut := ws.Matrix(x.Rows, 1)
		for i, target := range targets {
			_, slope := nn.MSE(tape.Out.Data[i], target)
			dOut.Data[i] = slope / float32(x.Rows)
		}
		mlp.Backward(&ws, weights, grad, tape, dOut)
		adam.Step(weights, grad, 0, len(weights), step, 0.01)
	}

	for i, y := range mlp.Forward(&ws, weights, x).Out.Data {
		fmt.Println(x.Row(i), y > 0.5)
	}
	// Output:
	// [0 0] false
	// [0 1] true
	// [1 0] true
	// [1 1] false
}
