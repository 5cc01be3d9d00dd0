package nn

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

const slotWidth = 19

// slotted returns a batch in which about half of the slots are filled, in both
// forms, and a move for each filled slot into one more, empty, slot at the end.
func slotted(rng *rand.Rand, rows, slots int) (*Sparse, Matrix, []Move) {
	var sparse Sparse
	var moves []Move
	dense := NewMatrix(rows, (slots+1)*slotWidth, make([]float32, rows*(slots+1)*slotWidth))
	for i := range rows {
		sparse.AddRow()
		for _, slot := range rng.Perm(slots)[:slots/2] {
			at := slot * slotWidth
			values := randomise(rng, dense.Row(i)[at:at+slotWidth])
			sparse.Put(at, values)
			moves = append(moves, Move{Row: i, From: at, To: slots * slotWidth, Values: values})
		}
	}
	return &sparse, dense, moves
}

func TestSparseInputEqualsDense(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for _, rows := range []int{1, 31} {
			var layout Layout
			rng, ws := newRand(), dirtyWorkspace()
			sparse, dense, _ := slotted(rng, rows, 6)
			// Runs that overlap, and that line up with no other.
			for _, n := range []int{0, 3, 5, 5, 5} {
				extra := randomMatrix(rng, 1, n).Data
				sparse.Put(slotWidth, extra)
				Add(dense.Row(sparse.Rows() - 1)[slotWidth:][:n], extra)
			}
			mlp := layout.MLP("m", dense.Cols, 70, 3)
			weights, dOut := layout.Init(rng), randomMatrix(rng, rows, 3)
			got, want := mlp.ForwardSparse(ws, weights, sparse), mlp.Forward(ws, weights, dense)
			wantClose(t, "output", got.Out.Data, want.Out.Data, 1e-5)

			gotGrad, wantGrad := make([]float32, layout.Size()), make([]float32, layout.Size())
			mlp.Backward(ws, weights, gotGrad, got, dOut)
			mlp.BackwardInput(ws, weights, wantGrad, want, dOut)
			wantClose(t, "gradient", gotGrad, wantGrad, 1e-5)
		}
	})
}

func TestASparseRowDoesNotDependOnItsBatch(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		var layout Layout
		var ws Workspace
		alone, dense, _ := slotted(newRand(), 1, 8)
		batch, _, _ := slotted(newRand(), 5, 8)
		d := layout.Dense("d", dense.Cols, 20)
		weights := layout.Init(newRand())
		wantClose(t, "first row", d.ForwardSparse(&ws, weights, alone).Out.Data, d.ForwardSparse(&ws, weights, batch).Out.Row(0), 0)
	})
}

func TestMovesEqualMovedRows(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		var layout Layout
		rng, ws := newRand(), dirtyWorkspace()
		sparse, dense, moves := slotted(rng, 35, 6)
		mlp := layout.MLP("m", dense.Cols, 20, 1)
		weights, moved := layout.Init(rng), ws.Matrix(len(moves), dense.Cols)
		for i, m := range moves {
			row := moved.Row(i)
			copy(row, dense.Row(m.Row))
			clear(row[m.From:][:slotWidth])
			copy(row[m.To:], m.Values)
		}
		wantClose(t, "outputs", mlp.ForwardMoves(ws, weights, sparse, moves).Data, mlp.Forward(ws, weights, moved).Out.Data, 1e-5)
	})
}

func BenchmarkSparse(b *testing.B) {
	for _, s := range []struct{ rows, slots int }{{1, 40}, {128, 40}, {1, 272}, {128, 272}} {
		var layout Layout
		var ws Workspace
		rng := newRand()
		x, dense, moves := slotted(rng, s.rows, s.slots)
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
		bench("moves", func() { m.ForwardMoves(&ws, weights, x, moves) })
	}
}
