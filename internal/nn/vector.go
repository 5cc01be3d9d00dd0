package nn

import "fmt"

// Axpy adds alpha*x to y.
func Axpy(y []float32, alpha float32, x []float32) {
	mustMatch(y, x)
	active.axpy(y, alpha, x)
}

// Add adds x to y.
func Add(y, x []float32) {
	Axpy(y, 1, x)
}

// Scale multiplies x by alpha.
func Scale(x []float32, alpha float32) {
	active.scale(x, alpha)
}

// Dot returns the inner product of x and y.
func Dot(x, y []float32) float32 {
	mustMatch(x, y)
	return active.dot(x, y)
}

// SumSquares returns the square of x's Euclidean norm.
func SumSquares(x []float32) float32 {
	return Dot(x, x)
}

// Softmax turns logits into probabilities, in place and without overflow.
// A logit of -Inf, or more than 64 below the largest, gets exactly zero, so -Inf
// masks a choice. If all are masked, all are zero.
func Softmax(x []float32) {
	active.softmax(x)
}

func mustMatch(x, y []float32) {
	if len(x) != len(y) {
		panic(fmt.Sprintf("nn: vectors of lengths %d and %d", len(x), len(y)))
	}
}
