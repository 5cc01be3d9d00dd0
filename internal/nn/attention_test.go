package nn

import (
	"fmt"
	"slices"
	"testing"
)

// plainAttention is one set's attention by its definition.
func plainAttention(a Attention, weights []float32, queries, keys Matrix) []float32 {
	var ws Workspace
	q, k, v := a.query.Forward(&ws, weights, queries).Out, a.key.Forward(&ws, weights, keys).Out, a.value.Forward(&ws, weights, keys).Out
	mixed, p := ws.Zeros(q.Rows, a.Width), make([]float32, k.Rows)
	for h := range a.Heads {
		for i := range q.Rows {
			for j := range p {
				p[j] = dotGo(a.head(q, h).Row(i), a.head(k, h).Row(j)) / sqrt(float32(a.Width/a.Heads))
			}
			softmaxGo(p)
			for j := range p {
				axpyGo(a.head(mixed, h).Row(i), p[j], a.head(v, h).Row(j))
			}
		}
	}
	return a.out.Forward(&ws, weights, mixed).Out.Data
}

func TestAttentionFollowsItsDefinition(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for _, width := range []int{8, 64, 128} {
			var layout Layout
			a, rng := layout.Attention("a", width, 8), newRand()
			weights := randomMatrix(rng, 1, layout.Size()).Data
			Scale(weights, 2/sqrt(float32(width)))
			for _, set := range []Set{{1, 0}, {1, 1}, {1, 21}, {3, 0}, {37, 9}, {5, 70}} {
				what := fmt.Sprint(width, set)
				queries, keys := randomMatrix(rng, set.Queries, width), randomMatrix(rng, set.Keys, width)
				want := plainAttention(a, weights, queries, keys)
				wantClose(t, what, a.Forward(dirtyWorkspace(), weights, queries, keys, []Set{set}).Out.Data, want, 1e-5)
				if set.Queries == 1 {
					wantClose(t, "folded "+what, a.ForwardFolded(dirtyWorkspace(), weights, queries, keys, []Set{set}).Out.Data, want, 1e-5)
				}
			}
		}
	})
}

func TestAnEncodedRowDependsOnlyOnItsSet(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		var layout Layout
		e, rng, ws := layout.Encoder("e", 16, 2, 24), newRand(), dirtyWorkspace()
		weights, x := layout.Init(rng), randomMatrix(rng, 45, 16)
		batch := e.Forward(ws, weights, x, []Set{{2, 5}, {}, {40, 40}}).Out
		for _, queries := range []int{0, 1, 11} {
			alone := e.Forward(ws, weights, x.RowRange(5, 45), []Set{{queries, 40}}).Out
			wantClose(t, fmt.Sprint(queries, " queries"), alone.Data, batch.RowRange(2, 2+queries).Data, 0)
		}
	})
}

func BenchmarkEncoder(b *testing.B) {
	var layout Layout
	e := layout.Encoder("e", 64, 8, 128)
	for _, c := range []struct {
		name     string
		run      pass
		rows     int
		backward int // rows of the output's gradient
	}{
		{"15 of 24", encoderPass(e, Encoder.Forward, Set{15, 24}), 24, 0},
		{"110 of 165", encoderPass(e, Encoder.Forward, Set{110, 165}), 165, 0},
		{"110 of 165 and back", encoderPass(e, Encoder.Forward, Set{110, 165}), 165, 110},
		{"16 times 1 of 165 and back", encoderPass(e, Encoder.Forward, slices.Repeat([]Set{{1, 165}}, 16)...), 16 * 165, 16},
		{"16 times 1 of 165 and back, folded", encoderPass(e, Encoder.ForwardFolded, slices.Repeat([]Set{{1, 165}}, 16)...), 16 * 165, 16},
	} {
		b.Run(c.name, func(b *testing.B) {
			var ws Workspace
			rng := newRand()
			weights, grad := layout.Init(rng), layout.Init(rng)
			x, dOut := randomMatrix(rng, c.rows, 64), randomMatrix(rng, c.backward, 64)
			for b.Loop() {
				ws.Reset()
				c.run(&ws, weights, grad, x, dOut)
			}
		})
	}
}
