//go:build !linux

package nn

import "testing"

// edgeOfMemory returns n numbers. Only on Linux does touching the next one fault.
func edgeOfMemory(_ testing.TB, n int) []float32 {
	return make([]float32, n)
}
