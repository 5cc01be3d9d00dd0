// Package grow changes the lengths of lists whose memory is used again and again.
package grow

// AtLeast lengthens a table with zeros, if need be, to so many entries.
func AtLeast[T any](table []T, n int) []T {
	return append(table, make([]T, max(n-len(table), 0))...)
}

// Resize gives a list a length. The entries hold whatever they last did, and with it their own memory.
func Resize[T any](list []T, n int) []T { return AtLeast(list[:min(n, cap(list))], n) }
