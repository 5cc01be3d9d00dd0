package nn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func newRand() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

// onKernel runs f on the named path.
func onKernel(tb testing.TB, name string, f func()) {
	tb.Helper()
	defer func(before *kernelSet) { active = before }(active)
	if err := UseKernel(name); err != nil {
		tb.Fatal(err)
	}
	f()
}

// eachKernel runs test on every path that the processor supports.
func eachKernel(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	for _, name := range Kernels() {
		t.Run(name, func(t *testing.T) { onKernel(t, name, func() { test(t) }) })
	}
}

func randomise(rng *rand.Rand, x []float32) []float32 {
	for i := range x {
		x[i] = 2*rng.Float32() - 1
	}
	return x
}

func randomMatrix(rng *rand.Rand, rows, cols int) Matrix {
	return NewMatrix(rows, cols, randomise(rng, make([]float32, rows*cols)))
}

func flatten(m Matrix) []float32 {
	var all []float32
	for i := range m.Rows {
		all = append(all, m.Row(i)...)
	}
	return all
}

// wantClose fails unless got is within tolerance of want: absolutely below 1, relatively above.
func wantClose(t *testing.T, what string, got, want []float32, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d numbers, want %d", what, len(got), len(want))
	}
	for i, w := range want {
		if off := math.Abs(float64(got[i] - w)); math.IsNaN(off) || off > tolerance*max(1, math.Abs(float64(w))) {
			t.Fatalf("%s: element %d is %v, want %v", what, i, got[i], w)
		}
	}
}

const guardValue = 12345

// A fence hands out slices that end where readable memory does, on systems that
// allow it, and that have guard values before them.
type fence struct {
	tb     testing.TB
	blocks [][]float32
	guards [][]float32
}

func (f *fence) slice(n int) []float32 {
	const guards, capacity = 32, 1 << 18
	i := len(f.guards)
	if i == len(f.blocks) {
		f.blocks = append(f.blocks, edgeOfMemory(f.tb, capacity))
	}
	block := f.blocks[i][capacity-n-guards:]
	for j := range block {
		block[j] = guardValue
	}
	f.guards = append(f.guards, block[:guards])
	return block[guards:]
}

// matrix returns a random matrix with gap guard values between its rows.
func (f *fence) matrix(rng *rand.Rand, rows, cols, gap int) Matrix {
	m := Matrix{Rows: rows, Cols: cols, Stride: cols + gap}
	m.Data = f.slice(max(0, rows*m.Stride-gap))
	for i := range rows {
		randomise(rng, m.Row(i))
	}
	return m
}

// check fails if a guard has changed, and takes the slices back.
func (f *fence) check(what string) {
	f.tb.Helper()
	for _, guards := range f.guards {
		if slices.ContainsFunc(guards, func(v float32) bool { return v != guardValue }) {
			f.tb.Fatalf("%s wrote before a slice", what)
		}
	}
	f.guards = nil
}
