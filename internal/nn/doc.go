// Package nn holds neural-network layers, optimisers and the SIMD kernels under them.
//
// A network is only a shape. A [Layout] gives each layer its place in one flat
// []float32 of weights, which every call takes as an argument; gradients and
// optimiser state are slices of the same layout. So a target network is a copy,
// and any number of goroutines may share one network, each with its own
// [Workspace] and gradient.
//
// Every layer's Forward returns a tape, whose Out field is the result. Its
// Backward takes the tape and the loss's gradient with respect to Out, which it
// leaves unchanged, and adds to the gradient of the weights. BackwardInput also
// returns the gradient of the input. Results and tapes live in the workspace until
// its next Reset, and a tape refers to its input.
//
// On one kernel path (see [UseKernel]) results are repeatable to the bit, and a
// row's result depends neither on the rest of its batch nor on where it lies in
// memory. Different paths agree to within rounding.
//
// Shapes that do not fit together are the caller's bug, and panic. Files are
// input, and give errors.
package nn

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg nn
