package nn

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

const slotWidth = 19

// slotted returns a batch in which about half of the slots are filled, in both forms.
// Some of their values are zeros.
func slotted(rng *rand.Rand, rows, slots int) (*Sparse, Matrix) {
	var sparse Sparse
	dense := NewMatrix(rows, slots*slotWidth, make([]float32, rows*slots*slotWidth))
	for i := range rows {
		sparse.AddRow()
		for _, slot := range rng.Perm(slots)[:slots/2] {
			at := slot * slotWidth
			values := randomise(rng, dense.Row(i)[at:at+slotWidth])
			for range 5 {
				values[rng.IntN(slotWidth)] = 0
			}
			sparse.Put(at, slices.Clone(values))
		}
	}
	return &sparse, dense
}

func TestSparseInputEqualsDense(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for _, rows := range []int{1, 31} {
			var layout Layout
			rng, ws := newRand(), dirtyWorkspace()
			sparse, dense := slotted(rng, rows, 6)
			// Runs that overlap, and that line up with no other.
			for _, n := range []int{0, 3, 5, 5, 5} {
				extra := randomMatrix(rng, 1, n).Data
				sparse.Put(slotWidth, extra)
				Add(dense.Row(rows - 1)[slotWidth:][:n], extra)
			}
			d := layout.Dense("d", dense.Cols, 230)
			d.ReLU = true
			weights, dOut := layout.Init(rng), randomMatrix(rng, rows, d.Out)
			got, want := d.ForwardSparse(ws, weights, sparse), d.Forward(ws, weights, dense)
			wantClose(t, "output", got.Out.Data, want.Out.Data, 1e-5)

			gotGrad, wantGrad := make([]float32, layout.Size()), make([]float32, layout.Size())
			d.Backward(ws, weights, gotGrad, got, dOut)
			d.BackwardInput(ws, weights, wantGrad, want, dOut)
			wantClose(t, "gradient", gotGrad, wantGrad, 1e-5)
		}
	})
}

func TestEveryPatternOfZerosGivesThePortableTerms(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for pattern := range 1 << 11 {
			values := edgeOfMemory(t, pattern%20+1)
			for i := range values {
				values[i] = float32(pattern>>(i%11)&1) * float32(i+1)
			}
			room := len(values) + termSlack
			got, want := make([]term, room+1), make([]term, room)
			n := active.keepNonzero(got[:room], values, 70)
			if want = want[:keepNonzeroGo(want, values, 70)]; !slices.Equal(got[:n], want) || got[room] != 0 {
				t.Fatalf("%v gives %x, want %x", values, got, want)
			}
		}
	})
}

func TestASparseRowDoesNotDependOnItsBatch(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		var layout Layout
		var ws Workspace
		alone, dense := slotted(newRand(), 1, 8)
		batch, _ := slotted(newRand(), 5, 8)
		d := layout.Dense("d", dense.Cols, 20)
		weights := layout.Init(newRand())
		wantClose(t, "first row", d.ForwardSparse(&ws, weights, alone).Out.Data, d.ForwardSparse(&ws, weights, batch).Out.Row(0), 0)
	})
}

func TestASparseProductOfAnyWidthStaysWithinItsMatrices(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		rng, ws := newRand(), dirtyWorkspace()
		sparse, dense := slotted(rng, 3, 2)
		for cols := 1; cols <= 400; cols += 3 {
			w := NewMatrix(dense.Cols, cols, randomise(rng, edgeOfMemory(t, dense.Cols*cols)))
			got, want := NewMatrix(dense.Rows, cols, edgeOfMemory(t, dense.Rows*cols)), ws.Zeros(dense.Rows, cols)
			sparse.addProduct(ws, got, w)
			MatMul(ws, want, dense, w, MulOptions{})
			wantClose(t, fmt.Sprint(cols, " columns"), got.Data, want.Data, 1e-5)
		}
	})
}

func TestSkippingAWideLayersZerosChangesNoBit(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		var layout Layout
		rng, ws := newRand(), dirtyWorkspace()
		d := layout.Dense("d", 300, 205)
		d.ReLU = true
		weights, x := layout.Init(rng), randomMatrix(rng, 9, d.In)
		for i := d.In; i < len(x.Data); i++ {
			if rng.IntN(10) > 0 {
				x.Data[i] = 0
			}
		}
		// The first row has no zeros, so with it the layer multiplies tiles.
		tiled := d.Forward(ws, weights, x).Out.RowRange(1, x.Rows)
		wantClose(t, "output", d.Forward(ws, weights, x.RowRange(1, x.Rows)).Out.Data, tiled.Data, 0)
	})
}

func BenchmarkSparse(b *testing.B) {
	for _, s := range []struct{ rows, slots int }{{1, 40}, {128, 40}, {1, 272}, {128, 272}} {
		var layout Layout
		var ws Workspace
		rng := newRand()
		x, dense := slotted(rng, s.rows, s.slots)
		m := layout.MLP("m", dense.Cols, 256, 1)
		d := m.Layers[0]
		weights, grad, dOut := layout.Init(rng), layout.Init(rng), randomMatrix(rng, s.rows, 256)
		bench := func(name string, f func()) {
			b.Run(fmt.Sprintf("%s/%dx%d", name, s.rows, dense.Cols), func(b *testing.B) {
				for b.Loop() {
					ws.Reset()
					f()
				}
			})
		}
		bench("forward", func() { d.ForwardSparse(&ws, weights, x) })
		bench("gradient", func() { d.Backward(&ws, weights, grad, DenseTape{Out: dOut, sparse: x}, dOut) })
	}
}
