package nn

import "math"

// An Optimiser moves weights against their gradient. All follow PyTorch's
// formulas and defaults.
type Optimiser interface {
	// Step updates weights[from:to], given the whole of both vectors. The caller
	// numbers the steps from 1. Goroutines may share a step by taking separate
	// ranges, and the result does not depend on the split.
	Step(weights, grad []float32, from, to, step int, rate float32)
	// State returns the optimiser's own vectors, not copies. Pass them to Encode
	// to save them and to File.Restore to resume.
	State() []Vector
}

const optimiserEpsilon = 1e-8

type adam struct{ mean, square []float32 }

// NewAdam returns Adam for size weights, with betas 0.9 and 0.999.
func NewAdam(size int) Optimiser {
	return &adam{mean: make([]float32, size), square: make([]float32, size)}
}

func (o *adam) Step(weights, grad []float32, from, to, step int, rate float32) {
	const beta1, beta2 = 0.9, 0.999
	if step < 1 {
		panic("nn: steps are numbered from 1")
	}
	// Both bias corrections fold into the rate and epsilon.
	first, second := 1-math.Pow(beta1, float64(step)), math.Sqrt(1-math.Pow(beta2, float64(step)))
	active.adam(weights[from:to], grad[from:to], o.mean[from:to], o.square[from:to],
		float32(float64(rate)*second/first), beta1, 1-beta1, beta2, 1-beta2, float32(optimiserEpsilon*second))
}

func (o *adam) State() []Vector {
	return []Vector{{"adam.mean", o.mean}, {"adam.square", o.square}}
}

type sgd struct {
	velocity []float32
	momentum float32
}

// NewSGD returns stochastic gradient descent for size weights. Momentum may be 0.
func NewSGD(size int, momentum float32) Optimiser {
	return &sgd{velocity: make([]float32, size), momentum: momentum}
}

func (o *sgd) Step(weights, grad []float32, from, to, _ int, rate float32) {
	active.sgd(weights[from:to], grad[from:to], o.velocity[from:to], rate, o.momentum)
}

func (o *sgd) State() []Vector {
	return []Vector{{"sgd.velocity", o.velocity}}
}

type rmsprop struct{ square []float32 }

// NewRMSprop returns RMSprop for size weights, with smoothing 0.99.
func NewRMSprop(size int) Optimiser {
	return &rmsprop{square: make([]float32, size)}
}

func (o *rmsprop) Step(weights, grad []float32, from, to, _ int, rate float32) {
	const alpha = 0.99
	active.rmsprop(weights[from:to], grad[from:to], o.square[from:to], rate, alpha, 1-alpha, optimiserEpsilon)
}

func (o *rmsprop) State() []Vector {
	return []Vector{{"rmsprop.square", o.square}}
}
