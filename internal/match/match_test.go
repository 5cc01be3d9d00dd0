package match_test

import (
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/dray-fleet/dray/internal/match"
)

func cheapest(costs [][]float64, taken uint) float64 {
	if len(costs) == 0 {
		return 0
	}
	best := math.Inf(1)
	for col, cost := range costs[0] {
		if taken&(1<<col) == 0 {
			best = min(best, cost+cheapest(costs[1:], taken|1<<col))
		}
	}
	return best
}

func TestMatchingIsAsCheapAsTryingEveryOne(t *testing.T) {
	var m match.Matcher
	rapid.Check(t, func(t *rapid.T) {
		columns := rapid.IntRange(1, 7).Draw(t, "columns")
		cost := rapid.Map(rapid.IntRange(-9, 14), func(n int) float64 {
			if n > 9 {
				return math.Inf(1)
			}
			return float64(n)
		})
		costs := rapid.SliceOfN(rapid.SliceOfN(cost, columns, columns), 0, 6).Draw(t, "costs")
		m.Reset(columns)
		for _, row := range costs {
			m.Row()
			for col, cost := range row {
				if !math.IsInf(cost, 1) {
					m.Add(col, cost)
				}
			}
		}
		got, taken := math.Inf(1), map[int]bool{}
		if m.Solve() {
			got = 0
			for row := range costs {
				col := m.Column(row)
				if got += costs[row][col]; taken[col] {
					t.Fatalf("column %d is given twice", col)
				}
				taken[col] = true
			}
		}
		if want := cheapest(costs, 0); got != want {
			t.Fatalf("the matching costs %v, and the best %v", got, want)
		}
	})
}

func Example() {
	var m match.Matcher
	m.Reset(2)
	m.Row()
	m.Add(0, 1)
	m.Add(1, 2)
	m.Row()
	m.Add(0, 5)
	m.Solve()
	fmt.Println("the first row gives way, and takes column", m.Column(0))
	// Output: the first row gives way, and takes column 1
}
