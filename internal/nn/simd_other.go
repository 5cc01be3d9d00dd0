//go:build !amd64

package nn

func simdKernels() []*kernelSet { return nil }
