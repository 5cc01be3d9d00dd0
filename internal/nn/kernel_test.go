package nn

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
)

func TestUseKernelExplainsARefusal(t *testing.T) {
	defer func(all []*kernelSet) { supported = all }(supported)
	supported = []*kernelSet{&portable}
	before := Kernel()
	for name, want := range map[string]string{"sse": "unknown kernel", "avx512": "it supports portable"} {
		if err := UseKernel(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("UseKernel(%q) = %v, want %q", name, err, want)
		}
	}
	if Kernel() != before {
		t.Errorf("kernel changed to %s", Kernel())
	}
}

func TestKernelsMatchThePortablePath(t *testing.T) {
	// Each case gets five equally long vectors, the last of them positive.
	cases := map[string]func(k *kernelSet, v [5][]float32){
		"dot":      func(k *kernelSet, v [5][]float32) { Scale(v[2], k.dot(v[0], v[1])) },
		"axpy":     func(k *kernelSet, v [5][]float32) { k.axpy(v[0], 0.3, v[1]) },
		"scale":    func(k *kernelSet, v [5][]float32) { k.scale(v[0], -1.5) },
		"reluGrad": func(k *kernelSet, v [5][]float32) { k.reluGrad(v[0], v[1], v[2]) },
		"adam":     func(k *kernelSet, v [5][]float32) { k.adam(v[0], v[1], v[2], v[4], 0.1, 0.9, 0.2, 0.8, 0.3, 0.01) },
		"sgd":      func(k *kernelSet, v [5][]float32) { k.sgd(v[0], v[1], v[2], 0.1, 0.9) },
		"rmsprop":  func(k *kernelSet, v [5][]float32) { k.rmsprop(v[0], v[1], v[4], 0.1, 0.9, 0.2, 0.01) },
		"softmax":  func(k *kernelSet, v [5][]float32) { k.softmax(v[0]) },
		"softmaxColumns": func(k *kernelSet, v [5][]float32) {
			k.softmaxColumns(v[0][len(v[0])%3:], 3, len(v[0])/3)
		},
		"softmaxColumnsGrad": func(k *kernelSet, v [5][]float32) {
			k.softmaxColumnsGrad(v[0][len(v[0])%3:], v[1][len(v[0])%3:], 3, len(v[0])/3)
		},
		"layerNorm": func(k *kernelSet, v [5][]float32) {
			Scale(v[4], k.layerNorm(v[0], v[1], v[2], v[3], v[4], 1/float32(len(v[0]))))
		},
		"layerNormGrad": func(k *kernelSet, v [5][]float32) {
			k.layerNormGrad(v[0], v[1], v[2], v[3], v[4], 1/float32(len(v[0])), 0.7)
		},
	}
	eachKernel(t, func(t *testing.T) {
		f := fence{tb: t}
		for name, call := range cases {
			rng := newRand()
			for _, n := range []int{0, 1, 2, 3, 7, 8, 9, 15, 16, 17, 24, 31, 32, 33, 48, 63, 64, 65, 100, 129, 211} {
				var got, want [5][]float32
				for i := range got {
					got[i] = randomise(rng, f.slice(n))
				}
				for i := range got[4] {
					got[4][i]++
				}
				for i := range got {
					want[i] = slices.Clone(got[i])
				}
				call(active, got)
				call(&portable, want)
				what := fmt.Sprintf("%s of %d", name, n)
				wantClose(t, what, slices.Concat(got[:]...), slices.Concat(want[:]...), 1e-5)
				f.check(what)
			}
		}
	})
}

func TestSoftmaxIsSafeAtTheExtremes(t *testing.T) {
	masked := float32(math.Inf(-1))
	eachKernel(t, func(t *testing.T) {
		for _, c := range []struct{ logits, want []float32 }{
			{[]float32{1e30, 1e30, -1e30}, []float32{0.5, 0.5, 0}},
			{[]float32{-500, masked, -500}, []float32{0.5, 0, 0.5}},
			{[]float32{0, -100}, []float32{1, 0}},
			{[]float32{masked, masked}, []float32{0, 0}},
		} {
			got := slices.Clone(c.logits)
			Softmax(got)
			wantClose(t, fmt.Sprint(c.logits), got, c.want, 0)
		}
	})
}

func TestSmallProbabilitiesKeepTheirPrecision(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		for x := float32(0); x > expCutoff; x -= 0.37 {
			p := []float32{0, x}
			Softmax(p)
			ratio := float64(p[1]/p[0]) / math.Exp(float64(x))
			wantClose(t, fmt.Sprint("exp ", x), []float32{float32(ratio)}, []float32{1}, 1e-5)
		}
	})
}

func TestNaNIsNotHidden(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		var ws Workspace
		x := NewMatrix(1, 2, []float32{1, float32(math.NaN())})
		for cols := 1; cols <= 2; cols++ {
			c := ws.Matrix(1, cols)
			MatMul(&ws, c, x, randomMatrix(newRand(), 2, cols), MulOptions{ReLU: true})
			if !math.IsNaN(float64(c.Data[0])) {
				t.Errorf("ReLU over %d columns turned NaN into %v", cols, c.Data[0])
			}
		}
		if Softmax(x.Data); !math.IsNaN(float64(x.Data[0])) {
			t.Errorf("softmax gave %v", x.Data)
		}
	})
}

func TestVectorHelpers(t *testing.T) {
	eachKernel(t, func(t *testing.T) {
		x := []float32{1, 2}
		Axpy(x, 2, []float32{1, 0})
		Add(x, []float32{0, 2})
		Scale(x, 2)
		wantClose(t, "results", append(x, Dot(x, []float32{1, -1}), SumSquares(x)), []float32{6, 8, -2, 100}, 0)
	})
}
