package train

import (
	"math"

	"github.com/dray-fleet/dray/internal/nn"
)

// A fitter is some weights, the gradient gathered for them, and their optimiser.
type fitter struct {
	weights, grad []float32
	optimiser     nn.Optimiser
}

func newFitter(weights []float32, optimiser nn.Optimiser) *fitter {
	return &fitter{weights, make([]float32, len(weights)), optimiser}
}

func (f *fitter) add(grad []float32) { nn.Add(f.grad, grad) }

// normalise gives the gradient unit length, so that one wild batch cannot swamp
// the optimiser's memory.
func (f *fitter) normalise() {
	if squares := nn.SumSquares(f.grad); squares > 0 {
		nn.Scale(f.grad, float32(1/math.Sqrt(float64(squares))))
	}
}

// step applies the gradient and clears it. Steps are numbered from 1.
func (f *fitter) step(number int, rate float64) {
	f.optimiser.Step(f.weights, f.grad, 0, len(f.weights), number, float32(rate))
	clear(f.grad)
}

// memory returns the optimiser's vectors, named after their owner.
func (f *fitter) memory(owner string) []nn.Vector {
	var vectors []nn.Vector
	for _, v := range f.optimiser.State() {
		vectors = append(vectors, nn.Vector{Name: owner + "." + v.Name, Data: v.Data})
	}
	return vectors
}
