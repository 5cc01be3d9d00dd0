package nn

import (
	"slices"
	"testing"
)

func TestRowsFarApartDoNotAttendToEachOther(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		var layout Layout
		encoder, rng, ws := layout.Encoder("e", 8, 2, 5), newRand(), dirtyWorkspace()
		weights, x := layout.Init(rng), randomMatrix(rng, 40, 8)
		places := slices.Concat(make([]float32, 3), slices.Repeat([]float32{100}, 37))
		got := encoder.ForwardNear(ws, weights, x, []Set{{40, 40}}, Nearness{X: places, Y: places, Slopes: []float32{1, 2}})
		want := encoder.Forward(ws, weights, x, []Set{{3, 3}, {37, 37}})
		wantClose(t, "two towns", got.Out.Data, want.Out.Data, 1e-5)
	})
}
