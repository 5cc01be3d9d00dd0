package nn

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

type shape struct{ m, k, n int }

func (s shape) String() string { return fmt.Sprintf("%dx%dx%d", s.m, s.k, s.n) }

// awkwardShapes reaches every shape of tile, whole and ragged, and every kind of blocking.
func awkwardShapes() []shape {
	shapes := []shape{
		{0, 3, 4}, {3, 0, 4}, {3, 4, 0}, {1, 1, 1}, {9, 1, 33}, {33, 9, 1}, {5, 32, 1}, {7, 150, 1},
		{1, 70, 300}, {1, 300, 17}, {25, 300, 70}, {301, 5, 19}, {13, 17, 129},
	}
	for m := 1; m <= tileRows+1; m++ {
		for n := 8; n <= 72 || m == 1 && n <= 136; n += 8 {
			shapes = append(shapes, shape{m, 3, n}, shape{m, 2, n - 1 - m%7})
		}
	}
	if !testing.Short() {
		rng := newRand()
		for range 40 {
			shapes = append(shapes, shape{1 + rng.IntN(40), 1 + rng.IntN(70), 1 + rng.IntN(90)})
		}
		shapes = append(shapes, shape{300, 300, 33})
	}
	return shapes
}

// plainProduct is MatMul by its definition. It returns all of c's data, gaps included.
func plainProduct(c, a, b Matrix, depth int, opt MulOptions) []float32 {
	at := func(m Matrix, i, j int, transposed bool) float64 {
		if transposed {
			i, j = j, i
		}
		return float64(m.Data[i*m.Stride+j])
	}
	want := slices.Clone(c.Data)
	for i := range c.Rows {
		for j := range c.Cols {
			var sum float64
			if opt.Accumulate {
				sum = at(c, i, j, false)
			} else if opt.Bias != nil {
				sum = float64(opt.Bias[j])
			}
			for k := range depth {
				sum += at(a, i, k, opt.TransposeA) * at(b, k, j, opt.TransposeB)
			}
			if opt.ReLU {
				sum = max(sum, 0)
			}
			want[i*c.Stride+j] = float32(sum)
		}
	}
	return want
}

func TestProductsAreRightAndStayInBounds(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		var ws Workspace
		rng, f := newRand(), fence{tb: t}
		rounds := 24
		if testing.Short() {
			rounds = 4
		}
		for _, s := range awkwardShapes() {
			for round := range rounds {
				if round >= 4 && s.m*s.k*s.n > 1e5 {
					break
				}
				opt := MulOptions{TransposeA: round&1 != 0, TransposeB: round&2 != 0, ReLU: rng.IntN(2) == 0}
				operand := func(rows, cols int, transposed bool) Matrix {
					if transposed {
						rows, cols = cols, rows
					}
					return f.matrix(rng, rows, cols, 3*rng.IntN(2))
				}
				a, b, c := operand(s.m, s.k, opt.TransposeA), operand(s.k, s.n, opt.TransposeB), operand(s.m, s.n, false)
				switch rng.IntN(3) {
				case 0:
					opt.Accumulate = true
				case 1:
					opt.Bias = randomise(rng, f.slice(s.n))
				}
				want := plainProduct(c, a, b, s.k, opt)
				MatMul(&ws, c, a, b, opt)
				what := fmt.Sprintf("%v %+v", s, opt)
				wantClose(t, what, c.Data, want, 2e-5)
				f.check(what)
			}
		}
	})
}

// shifted returns a copy of m at another alignment.
func shifted(rng *rand.Rand, m Matrix) Matrix {
	by := 1 + rng.IntN(7)
	moved := NewMatrix(m.Rows, m.Cols, make([]float32, by+m.Rows*m.Cols)[by:])
	moved.CopyFrom(m)
	return moved
}

func TestARowDoesNotDependOnItsBatchOrAlignment(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		var ws Workspace
		rng := newRand()
		for _, s := range []shape{{26, 300, 70}, {9, 37, 1}, {8, 32, 32}, {70, 1, 9}} {
			for _, transposed := range []bool{false, true} {
				a, b, c := randomMatrix(rng, s.m, s.k), randomMatrix(rng, s.k, s.n), ws.Matrix(s.m, s.n)
				if transposed {
					b = NewMatrix(s.n, s.k, b.Data)
				}
				opt := MulOptions{TransposeB: transposed, Bias: randomMatrix(rng, 1, s.n).Data}
				MatMul(&ws, c, a, b, opt)
				for rows := 1; rows <= 3; rows++ {
					part := shifted(rng, ws.Zeros(rows, s.n))
					MatMul(&ws, part, shifted(rng, a.RowRange(5, 5+rows)), shifted(rng, b), opt)
					wantClose(t, s.String(), part.Data, c.RowRange(5, 5+rows).Data, 0)
				}
			}
		}
	})
}

func TestMisshapenProductsPanic(t *testing.T) {
	square := randomMatrix(newRand(), 4, 4)
	for name, b := range map[string]Matrix{
		"wrong depth":     square.RowRange(0, 3),
		"short data":      {Rows: 4, Cols: 4, Stride: 5, Data: square.Data},
		"negative stride": {Rows: 4, Cols: 4, Stride: -4, Data: square.Data},
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("no panic")
				}
			}()
			var ws Workspace
			MatMul(&ws, ws.Matrix(4, 4), square, b, MulOptions{})
		})
	}
}

func benchmarkProducts(b *testing.B, opt MulOptions, shapes ...shape) {
	for _, s := range shapes {
		b.Run(s.String(), func(b *testing.B) {
			var ws Workspace
			rng := newRand()
			x, y, c := randomMatrix(rng, s.m, s.k), randomMatrix(rng, s.k, s.n), ws.Matrix(s.m, s.n)
			if opt.TransposeA {
				x = NewMatrix(s.k, s.m, x.Data)
			}
			if opt.TransposeB {
				y = NewMatrix(s.n, s.k, y.Data)
			}
			for b.Loop() {
				MatMul(&ws, c, x, y, opt)
			}
			b.ReportMetric(2*float64(s.m*s.k*s.n)*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOP/s")
		})
	}
}

func BenchmarkMatMul(b *testing.B) {
	benchmarkProducts(b, MulOptions{},
		shape{128, 770, 256}, shape{128, 5200, 256}, shape{4864, 790, 256}, shape{292, 64, 64},
		shape{292, 64, 128}, shape{256, 32, 64}, shape{1, 770, 256},
		shape{8, 32, 32}, shape{48, 32, 32}, shape{48, 32, 64}, shape{48, 32, 1})
}

func BenchmarkPortableMatMul(b *testing.B) {
	defer func(was *kernelSet) { active = was }(active)
	active = &portable
	BenchmarkMatMul(b)
}

func BenchmarkWeightGradient(b *testing.B) {
	benchmarkProducts(b, MulOptions{TransposeA: true, Accumulate: true}, shape{770, 128, 256}, shape{256, 128, 256}, shape{32, 48, 32})
}

func BenchmarkInputGradient(b *testing.B) {
	benchmarkProducts(b, MulOptions{TransposeB: true}, shape{128, 256, 256}, shape{48, 32, 32})
}
