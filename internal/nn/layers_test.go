package nn

import (
	"math"
	"slices"
	"testing"
)

// A pass runs a layer forward. If dOut has rows it also goes backward, adds to
// grad, and returns the gradient of x, if the layer has one.
type pass func(ws *Workspace, weights, grad []float32, x, dOut Matrix) (out, dX Matrix)

// passOf makes a pass from a layer's two halves. The forward half returns the tape and its output.
func passOf[T any](
	forward func(*Workspace, []float32, Matrix) (T, Matrix),
	backward func(*Workspace, []float32, []float32, T, Matrix) Matrix,
) pass {
	return func(ws *Workspace, weights, grad []float32, x, dOut Matrix) (out, dX Matrix) {
		tape, out := forward(ws, weights, x)
		if dOut.Rows > 0 {
			dX = backward(ws, weights, grad, tape, dOut)
		}
		return out, dX
	}
}

func mlpPass(m MLP) pass {
	return passOf(func(ws *Workspace, w []float32, x Matrix) (MLPTape, Matrix) {
		tape := m.Forward(ws, w, x)
		return tape, tape.Out
	}, m.BackwardInput)
}

func encoderPass(e Encoder, forward func(Encoder, *Workspace, []float32, Matrix, []Set) EncoderTape, sets ...Set) pass {
	return passOf(func(ws *Workspace, w []float32, x Matrix) (EncoderTape, Matrix) {
		tape := forward(e, ws, w, x, sets)
		return tape, tape.Out
	}, e.BackwardInput)
}

// attentionPass takes the queries from the top of x and the keys from below them.
func attentionPass(a Attention, forward func(Attention, *Workspace, []float32, Matrix, Matrix, []Set) AttentionTape, sets ...Set) pass {
	queries, keys := total(sets)
	return passOf(func(ws *Workspace, w []float32, x Matrix) (AttentionTape, Matrix) {
		tape := forward(a, ws, w, x.RowRange(0, queries), x.RowRange(queries, x.Rows), sets)
		return tape, tape.Out
	}, func(ws *Workspace, w, grad []float32, tape AttentionTape, dOut Matrix) Matrix {
		dQueries, dKeys := a.BackwardInput(ws, w, grad, tape, dOut)
		dX := ws.Matrix(queries+keys, a.Width)
		dX.RowRange(0, queries).CopyFrom(dQueries)
		dX.RowRange(queries, dX.Rows).CopyFrom(dKeys)
		return dX
	})
}

var layerCases = map[string]struct {
	rows, cols int
	build      func(l *Layout) pass
}{
	"dense":   {5, 7, func(l *Layout) pass { return mlpPass(l.MLP("m", 7, 9)) }},
	"mlp":     {4, 5, func(l *Layout) pass { return mlpPass(l.MLP("m", 5, 9, 6, 1)) }},
	"one row": {1, 5, func(l *Layout) pass { return mlpPass(l.MLP("m", 5, 9, 1)) }},
	"layer norm": {3, 11, func(l *Layout) pass {
		n := l.LayerNorm("n", 11)
		return passOf(func(ws *Workspace, w []float32, x Matrix) (LayerNormTape, Matrix) {
			tape := n.Forward(ws, w, x)
			return tape, tape.Out
		}, n.BackwardInput)
	}},
	"attention": {47, 6, func(l *Layout) pass {
		return attentionPass(l.Attention("a", 6, 2), Attention.Forward, Set{2, 4}, Set{1, 0}, Set{0, 2}, Set{}, Set{35, 3})
	}},
	"folded attention": {10, 6, func(l *Layout) pass {
		return attentionPass(l.Attention("a", 6, 2), Attention.ForwardFolded, Set{1, 4}, Set{1, 0}, Set{1, 3})
	}},
	"encoder": {8, 8, func(l *Layout) pass {
		return encoderPass(l.Encoder("e", 8, 2, 5), Encoder.Forward, Set{2, 5}, Set{}, Set{3, 3})
	}},
	"near encoder": {8, 8, func(l *Layout) pass {
		places := randomMatrix(newRand(), 2, 8)
		near := Nearness{X: places.Row(0), Y: places.Row(1), Slopes: []float32{0.5, 4}}
		return encoderPass(l.Encoder("e", 8, 2, 5), func(e Encoder, ws *Workspace, w []float32, x Matrix, sets []Set) EncoderTape {
			return e.ForwardNear(ws, w, x, sets, near)
		}, Set{5, 5}, Set{3, 3})
	}},
	"glimpse": {9, 5, func(l *Layout) pass {
		g, bounds := l.Glimpse("g", 5), []int{0, 1, 4, 9}
		return passOf(func(ws *Workspace, w []float32, x Matrix) (GlimpseTape, Matrix) {
			tape := g.Forward(ws, w, x, bounds)
			return tape, tape.Out
		}, g.BackwardInput)
	}},
	// The first three columns are the input, and the rest the start.
	"merge": {4, 8, func(l *Layout) pass {
		m := l.Merge("m", 3, 5)
		return passOf(func(ws *Workspace, w []float32, x Matrix) (MergeTape, Matrix) {
			start := ws.Matrix(x.Rows, 5)
			start.CopyFrom(x.ColRange(3, 8))
			tape := m.Forward(ws, w, x.ColRange(0, 3), start)
			return tape, tape.Out
		}, func(ws *Workspace, w, grad []float32, tape MergeTape, dOut Matrix) Matrix {
			dX, dStart := ws.Zeros(dOut.Rows, 8), m.Backward(ws, grad, tape, dOut)
			m.AddInput(ws, w, dX.ColRange(0, 3), dStart)
			dX.ColRange(3, 8).CopyFrom(dStart)
			return dX
		})
	}},
	"folded encoder": {7, 8, func(l *Layout) pass {
		return encoderPass(l.Encoder("e", 8, 4, 5), Encoder.ForwardFolded, Set{1, 6}, Set{1, 1})
	}},
}

// dirtyWorkspace returns a workspace in which reading before writing gives NaN.
func dirtyWorkspace() *Workspace {
	var ws Workspace
	for _, m := range []Matrix{ws.Matrix(1, 1<<16), ws.scratch(1, 1<<12)} {
		for i := range m.Data {
			m.Data[i] = float32(math.NaN())
		}
	}
	ws.Reset()
	return &ws
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	for name, c := range layerCases {
		t.Run(name, func(t *testing.T) {
			eachKernel(t, func(t *testing.T) {
				var layout Layout
				run, rng, ws := c.build(&layout), newRand(), dirtyWorkspace()
				weights, x := randomMatrix(rng, 1, layout.Size()).Data, randomMatrix(rng, c.rows, c.cols)
				out, _ := run(ws, weights, nil, x, Matrix{})
				dOut := randomMatrix(rng, out.Rows, out.Cols)

				// Two passes must add up.
				grad := make([]float32, layout.Size())
				run(ws, weights, grad, x, dOut)
				_, dX := run(ws, weights, grad, x, dOut)
				Scale(grad, 0.5)
				got := slices.Concat(grad, flatten(dX))

				lossAt := func(v *float32, value float32) float32 {
					defer func(before float32) { *v = before }(*v)
					*v = value
					ws.Reset()
					out, _ := run(ws, weights, nil, x, Matrix{})
					return dotGo(out.Data, dOut.Data)
				}
				want, step := slices.Clone(got), 1
				if testing.Short() {
					step = 7
				}
				for i := 0; i < len(want); i += step {
					v := &weights[min(i, len(weights)-1)]
					if i >= len(weights) {
						v = &x.Data[i-len(weights)]
					}
					const h = 1.0 / 512
					want[i] = (lossAt(v, *v+h) - lossAt(v, *v-h)) / (2 * h)
				}
				wantClose(t, "gradient", got, want, 5e-3)
			})
		})
	}
}

func TestPassesDoNotAllocate(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for name, c := range layerCases {
			var layout Layout
			var ws Workspace
			run, rng := c.build(&layout), newRand()
			weights, grad, x := layout.Init(rng), layout.Init(rng), randomMatrix(rng, c.rows, c.cols)
			out, _ := run(&ws, weights, nil, x, Matrix{})
			dOut := randomMatrix(rng, out.Rows, out.Cols)
			if n := testing.AllocsPerRun(2, func() {
				ws.Reset()
				run(&ws, weights, grad, x, dOut)
			}); n > 0 {
				t.Errorf("%s allocates %v times", name, n)
			}
		}
	})
}

func TestInitFollowsPyTorch(t *testing.T) {
	var layout Layout
	layout.Encoder("e", 64, 8, 256)
	weights := layout.Init(newRand())
	ranges := map[string][2]float32{
		"e.self_attn.in_proj_weight": {-0.153, 0.153}, "e.self_attn.in_proj_bias": {},
		"e.self_attn.out_proj.weight": {-0.125, 0.125}, "e.self_attn.out_proj.bias": {},
		"e.linear1.weight": {-0.125, 0.125}, "e.linear1.bias": {-0.125, 0.125},
		"e.linear2.weight": {-0.0625, 0.0625}, "e.linear2.bias": {-0.0625, 0.0625},
		"e.norm1.weight": {1, 1}, "e.norm1.bias": {}, "e.norm2.weight": {1, 1}, "e.norm2.bias": {},
	}
	for _, tensor := range layout.tensors {
		want, ok := ranges[tensor.name]
		if !ok {
			t.Errorf("PyTorch has no tensor %q", tensor.name)
		}
		values := weights[tensor.from:tensor.to]
		wantClose(t, tensor.name, []float32{slices.Min(values), slices.Max(values)}, want[:], 0.006)
	}
}

func BenchmarkScorer(b *testing.B) {
	for name, rows := range map[string]int{"8 rows": 8, "48 rows": 48} {
		b.Run(name, func(b *testing.B) {
			var layout Layout
			var ws Workspace
			mlp := layout.MLP("m", 32, 32, 32, 1)
			weights, x := layout.Init(newRand()), randomMatrix(newRand(), rows, 32)
			for b.Loop() {
				ws.Reset()
				mlp.Forward(&ws, weights, x)
			}
		})
	}
}
