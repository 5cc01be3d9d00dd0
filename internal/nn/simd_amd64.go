package nn

import "golang.org/x/sys/cpu"

// simdKernels returns the assembly paths that this processor supports, fastest first.
func simdKernels() []*kernelSet {
	switch x := &cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA:
		return nil
	case x.HasAVX512F && x.HasAVX512DQ && x.HasAVX512VL:
		return []*kernelSet{&avx512, &avx2}
	default:
		return []*kernelSet{&avx2}
	}
}

var avx2 = kernelSet{
	name: "avx2", lanes: 8, tileCols: 16, panelDepth: 256,

	tile:               tileAVX2,
	addSeries:          addSeriesAVX2,
	dots:               dotsAVX2,
	transpose:          transposeAVX2,
	keepNonzero:        keepNonzeroAVX2,
	dot:                dotAVX2,
	axpy:               axpyAVX2,
	scale:              scaleAVX2,
	reluGrad:           reluGradAVX2,
	adam:               adamAVX2,
	sgd:                sgdAVX2,
	rmsprop:            rmspropAVX2,
	softmax:            softmaxAVX2,
	softmaxColumns:     softmaxColumnsAVX2,
	softmaxColumnsGrad: softmaxColumnsGradAVX2,
	layerNorm:          layerNormAVX2,
	layerNormGrad:      layerNormGradAVX2,
}

var avx512 = kernelSet{
	name: "avx512", lanes: 16, tileCols: 64, panelDepth: 128,

	tile:               tileAVX512,
	addSeries:          addSeriesAVX512,
	dots:               dotsAVX512,
	transpose:          transposeAVX2,
	keepNonzero:        keepNonzeroAVX2,
	dot:                dotAVX512,
	axpy:               axpyAVX512,
	scale:              scaleAVX512,
	reluGrad:           reluGradAVX512,
	adam:               adamAVX512,
	sgd:                sgdAVX512,
	rmsprop:            rmspropAVX512,
	softmax:            softmaxAVX512,
	softmaxColumns:     softmaxColumnsAVX512,
	softmaxColumnsGrad: softmaxColumnsGradAVX512,
	layerNorm:          layerNormAVX512,
	layerNormGrad:      layerNormGradAVX512,
}
