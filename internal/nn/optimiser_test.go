package nn

import (
	"math"
	"slices"
	"testing"
)

// optimisers pairs each with PyTorch's formula for the step of one weight, before the rate.
var optimisers = map[string]struct {
	build   func(size int) Optimiser
	formula func(g float64, m, v *float64, step float64) float64
}{
	"adam": {NewAdam, func(g float64, m, v *float64, step float64) float64 {
		*m, *v = 0.9**m+0.1*g, 0.999**v+0.001*g*g
		return *m / (1 - math.Pow(0.9, step)) / (math.Sqrt(*v/(1-math.Pow(0.999, step))) + 1e-8)
	}},
	"sgd": {func(size int) Optimiser { return NewSGD(size, 0.9) }, func(g float64, m, _ *float64, _ float64) float64 {
		*m = 0.9**m + g
		return *m
	}},
	"rmsprop": {NewRMSprop, func(g float64, _, v *float64, _ float64) float64 {
		*v = 0.99**v + 0.01*g*g
		return g / (math.Sqrt(*v) + 1e-8)
	}},
}

func TestOptimisersFollowTheirFormulas(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for name, c := range optimisers {
			const n = 37
			rng, o := newRand(), c.build(n)
			got := randomise(rng, make([]float32, n))
			want := slices.Clone(got)
			var m, v [n]float64
			for step := 1; step <= 20; step++ {
				grad, rate := randomise(rng, make([]float32, n)), 0.1/float32(step)
				Scale(grad[:5], 1e-8) // where epsilon matters
				o.Step(got, grad, 0, n, step, rate)
				for i, g := range grad {
					want[i] -= rate * float32(c.formula(float64(g), &m[i], &v[i], float64(step)))
				}
			}
			wantClose(t, name, got, want, 1e-5)
		}
	})
}

func TestSplitAndResumedStepsAreExact(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for name, c := range optimisers {
			var layout Layout
			layout.Dense("l", 7, 5)
			n, rng := layout.Size(), newRand()
			whole, want := c.build(n), layout.Init(rng)
			whole.Step(want, layout.Init(rng), 0, n, 1, 0.1)

			file := mustDecode(t, mustEncode(t, &layout, want, nil, whole.State()...))
			split := c.build(n)
			got, err := file.Weights(&layout)
			if err != nil {
				t.Fatal(err)
			}
			if err := file.Restore(split.State()...); err != nil {
				t.Fatal(err)
			}

			grad := layout.Init(rng)
			whole.Step(want, grad, 0, n, 2, 0.1)
			split.Step(got, grad, 13, n, 2, 0.1)
			split.Step(got, grad, 0, 13, 2, 0.1)
			wantClose(t, name, got, want, 0)
		}
	})
}

func TestIdleMomentsReachZero(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for name, c := range optimisers {
			o := c.build(2)
			for _, v := range o.State() {
				v.Data[0] = negligible
			}
			o.Step(make([]float32, 2), make([]float32, 2), 0, 2, 1, 0.1)
			for _, v := range o.State() {
				wantClose(t, name, v.Data, []float32{0, 0}, 0)
			}
		}
	})
}

func TestLosses(t *testing.T) {
	for _, c := range []struct {
		loss                   Loss
		prediction, cost, rise float32
	}{{MSE, 4, 9, 6}, {SmoothL1, 1.5, 0.125, 0.5}, {SmoothL1, 4, 2.5, 1}, {SmoothL1, -2, 2.5, -1}} {
		if cost, rise := c.loss(c.prediction, 1); cost != c.cost || rise != c.rise {
			t.Errorf("loss of %v for 1 is %v with slope %v, want %v and %v", c.prediction, cost, rise, c.cost, c.rise)
		}
	}
}
