package nn

import (
	"fmt"
	"math/rand/v2"
	"slices"
)

// A Layout assigns named tensors their places in a flat vector of weights.
// The zero value is empty. Its methods that return layers each add that layer's
// tensors, under the names that PyTorch gives them in a module of that name.
type Layout struct {
	tensors []tensor
	size    int
}

// A tensor is a matrix or a vector within the weights.
type tensor struct {
	name string
	// shape is PyTorch's. A matrix is [out, in] there and in files, but is held
	// transposed, so that an input's weights lie together.
	shape []int
	// Initial values are uniform within centre ± spread.
	centre, spread float64
	from, to       int
}

// add appends a tensor and returns its offset.
func (l *Layout) add(t tensor) int {
	if slices.ContainsFunc(l.tensors, func(u tensor) bool { return u.name == t.name }) {
		panic(fmt.Sprintf("nn: two tensors named %q", t.name))
	}
	n := 1
	for _, side := range t.shape {
		if side < 1 {
			panic(fmt.Sprintf("nn: tensor %q has shape %v", t.name, t.shape))
		}
		n *= side
	}
	t.from, t.to = l.size, l.size+n
	l.tensors, l.size = append(l.tensors, t), t.to
	return t.from
}

// Size returns the number of weights.
func (l *Layout) Size() int {
	return l.size
}

// Init returns new weights, distributed as PyTorch's are by default.
func (l *Layout) Init(rng *rand.Rand) []float32 {
	weights := make([]float32, l.size)
	for _, t := range l.tensors {
		for i := t.from; i < t.to; i++ {
			weights[i] = float32(t.centre + t.spread*(2*rng.Float64()-1))
		}
	}
	return weights
}
