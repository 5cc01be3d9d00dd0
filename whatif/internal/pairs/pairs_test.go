package pairs

import (
	"math"
	"testing"
)

func TestSumsCoverPairsAndSingles(t *testing.T) {
	sets := [][]int32{{0, 2}, {0, 1, 2}, nil, {1}}
	s := Sum(3, len(sets), func(i int) []int32 { return sets[i] }, math.Pow10)
	if got, want := [...]float64{s.Of(0, 2), s.Of(0, 1), s.Of(1, 1)}, [...]float64{11, 10, 1010}; got != want || s.Rows != 4 {
		t.Errorf("sums %v over %d rows, want %v over 4", got, s.Rows, want)
	}
}

func TestTooMuchWorkIsSampled(t *testing.T) {
	const attributes, rows = 1000, 200
	all := make([]int32, attributes)
	for a := range all {
		all[a] = int32(a)
	}
	s := Sum(attributes, rows, func(int) []int32 { return all }, func(int) float64 { return 1 })
	if s.Rows != rows/2 || s.Of(3, 900) != rows/2 {
		t.Errorf("%d rows were summed, to %v; want every other", s.Rows, s.Of(3, 900))
	}
}
