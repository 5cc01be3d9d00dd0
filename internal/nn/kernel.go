package nn

import (
	"fmt"
	"slices"
	"strings"
)

// The generator in gen has these constants too.
const (
	tileRows      = 6 // the most rows in a tile
	rowVectors    = 8 // the most vectors in a tile of one row
	transposeRows = 8
	transposeCols = 4

	// negligible is the size below which an optimiser's moments become zero.
	// Left to decay they turn denormal, which slows a step tenfold.
	negligible = 1e-30
	// expCutoff is how far below the largest logit a probability becomes zero,
	// which keeps denormals out of the products that follow.
	expCutoff = -64
	// normEpsilon is added to the variance in a layer norm, as in PyTorch.
	normEpsilon = 1e-5
)

// A kernelSet is the innermost loops for one kind of processor. Kernels check
// no bounds: slices that are given together must be equally long.
type kernelSet struct {
	name string

	// The tiled product, which the portable path leaves to BLAS.
	// Strides are named for the step they make, and count elements.
	lanes      int // float32s in a vector
	tileCols   int // the most columns in a tile of several rows
	panelDepth int // rows of a tileCols-wide panel that stay in the first-level cache
	// tile sets count tiles of c, each rows by cols, to start + a·b. A nil start
	// is zero. The tiles lie side by side if rows is 1, and else one below another.
	tile func(c, a, b, start *float32, cRow, aRow, aCol, bRow, startRow, depth, rows, cols, count int, relu bool)
	// dots does the same for a single column, with b and the rows of a contiguous.
	dots func(c, a, b, start *float32, cRow, aRow, startRow, depth, rows int, relu bool)
	// addSeries adds each series' multiples of rows of b to its row of c, and
	// prefetches a row's length from where the series points in ahead.
	addSeries func(c, b, ahead *float32, list []series, terms []term, cRow, bRow, cols int)
	// transpose turns a run of blocks, each transposeRows by transposeCols.
	transpose func(dst, src *float32, dstRow, srcRow, blocks int)

	// The functions in portable.go define the rest.
	keepNonzero        func(terms []term, values []float32, row uint32) int
	dot                func(x, y []float32) float32
	axpy               func(y []float32, alpha float32, x []float32)
	scale              func(x []float32, alpha float32)
	reluGrad           func(dIn, dOut, out []float32)
	adam               func(w, grad, mean, square []float32, rate, keep1, take1, keep2, take2, epsilon float32)
	sgd                func(w, grad, velocity []float32, rate, momentum float32)
	rmsprop            func(w, grad, square []float32, rate, keep, take, epsilon float32)
	softmax            func(x []float32)
	softmaxColumns     func(x []float32, rows, cols int)
	softmaxColumnsGrad func(d, p []float32, rows, cols int)
	layerNorm          func(out, unit, x, gain, bias []float32, share float32) float32
	layerNormGrad      func(dIn, dGain, dOut, unit, gain []float32, share, factor float32)
}

var (
	kernelNames = []string{"avx512", "avx2", "portable"}
	supported   = append(simdKernels(), &portable)
	active      = supported[0]
)

// Kernel names the kernel path in use. At start-up it is the first of Kernels.
func Kernel() string {
	return active.name
}

// Kernels lists the paths that this processor supports, fastest first.
func Kernels() []string {
	names := make([]string, len(supported))
	for i, k := range supported {
		names[i] = k.name
	}
	return names
}

// UseKernel switches to the path "avx512", "avx2" or "portable".
// No other goroutine may be using the package meanwhile.
func UseKernel(name string) error {
	if !slices.Contains(kernelNames, name) {
		return fmt.Errorf("unknown kernel %q: choose from %s", name, strings.Join(kernelNames, ", "))
	}
	i := slices.Index(Kernels(), name)
	if i < 0 {
		return fmt.Errorf("this processor cannot run kernel %q: it supports %s", name, strings.Join(Kernels(), ", "))
	}
	active = supported[i]
	return nil
}
