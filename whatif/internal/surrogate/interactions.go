package surrogate

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/dray-fleet/dray/whatif/internal/pairs"
)

const (
	// pairsAStep is how many new pairs are tried each time that the lasso relaxes.
	pairsAStep = 150
	// leastPairRows is how often a pair must have been seen to be tried.
	leastPairRows = 8
)

// learnInteractions fits a lasso over the attributes and over all pairs of them.
// Only the pairs that promise most are ever laid out as terms.
func learnInteractions(rows []Row, attributes int) *Model {
	outcomes := make([]float64, len(rows))
	for i := range rows {
		outcomes[i] = rows[i].Bad
	}
	_, scatter := stat.PopMeanStdDev(outcomes, nil)
	return tune(rows, attributes, func(r *regression, step int) {
		r.tryPairs()
		r.solve(penalty{ridge: max(4*scatter*scatter, 0.01), lasso: 6 * scatter * math.Pow(0.75, float64(step))})
	})
}

func (r *regression) pairSums(value func(row int) float64) *pairs.Sums {
	return pairs.Sum(r.attributes, len(r.rows), func(i int) []int32 { return r.rows[i].Present }, value)
}

// tryPairs adds the pairs whose rows the regression misses most, and most alike.
func (r *regression) tryPairs() {
	type candidate struct {
		first, second int32
		promise       float64
	}
	if r.together == nil {
		r.together = r.pairSums(func(int) float64 { return 1 })
	}
	missed := r.pairSums(func(i int) float64 { return r.misses[i] })
	taken := map[[2]int32]bool{}
	for _, t := range r.terms[r.attributes:] {
		taken[[2]int32{t.first, t.second}] = true
	}
	var best []candidate
	bar := 0.0
	keepBest := func() {
		slices.SortStableFunc(best, func(a, b candidate) int { return cmp.Compare(b.promise, a.promise) })
		if len(best) > pairsAStep {
			best, bar = best[:pairsAStep], best[pairsAStep].promise
		}
	}
	for a := range int32(r.attributes) {
		for b := a + 1; b < int32(r.attributes); b++ {
			n, miss := r.together.Of(a, b), missed.Of(a, b)
			if n >= leastPairRows && miss*miss > bar*n && !taken[[2]int32{a, b}] {
				best = append(best, candidate{a, b, miss * miss / n})
			}
		}
		if len(best) > 4*pairsAStep {
			keepBest()
		}
	}
	keepBest()
	for _, c := range best {
		r.addPair(c.first, c.second, 0)
	}
}
