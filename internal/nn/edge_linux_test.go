package nn

import (
	"os"
	"syscall"
	"testing"
	"unsafe"
)

// edgeOfMemory returns n numbers that are followed by a page which faults when touched.
func edgeOfMemory(tb testing.TB, n int) []float32 {
	tb.Helper()
	page := os.Getpagesize()
	size := roundUp(4*n, page)
	memory, err := syscall.Mmap(-1, 0, size+page, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_ANON|syscall.MAP_PRIVATE)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := syscall.Munmap(memory); err != nil {
			tb.Error(err)
		}
	})
	if err := syscall.Mprotect(memory[size:], syscall.PROT_NONE); err != nil {
		tb.Fatal(err)
	}
	return unsafe.Slice((*float32)(unsafe.Pointer(&memory[size-4*n])), n)
}
