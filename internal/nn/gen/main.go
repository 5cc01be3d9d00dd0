// Command gen writes the SIMD kernels of package nn. Run it with go generate.
//
// Every kernel is written once, against the isa type, and emitted for AVX2 and
// for AVX-512. The kernelSet type in package nn gives their contracts.
package main

import . "github.com/mmcloughlin/avo/build"

func main() {
	for _, s := range []isa{avx2, avx512} {
		s.tile()
		s.addSeries()
		s.dots()
		s.dot()
		s.axpy()
		s.scale()
		s.reluGrad()
		s.adam()
		s.sgd()
		s.rmsprop()
		s.softmax()
		s.softmaxColumns()
		s.softmaxColumnsGrad()
		s.layerNorm()
		s.layerNormGrad()
	}
	transpose()
	keepNonzero()
	Generate()
}
