package surrogate

import (
	"math"
	"slices"
)

// A fit solves a regression under a penalty that relaxes with each step.
type fit func(r *regression, step int)

// manyRows is the length of history from which one fold judges a penalty well enough.
const manyRows = 10_000

// tune relaxes a penalty for as long as that lowers the loss in cross-validation,
// and then fits all the rows under the penalty that did best.
func tune(rows []Row, attributes int, solve fit) *Model {
	const steps, patience = 16, 2
	var folds []*regression
	var watched [][]Row
	for quarter := quarters - 1; quarter >= 0 && (folds == nil || len(rows) < manyRows); quarter-- {
		from, to := boundary(rows, quarter), boundary(rows, quarter+1)
		folds, watched = append(folds, newRegression(slices.Concat(rows[:from], rows[to:]), attributes)), append(watched, rows[from:to])
	}
	best, bestStep, least := folds[0].model(), 0, math.Inf(1)
	for step := 0; step < steps && step <= bestStep+patience; step++ {
		loss := 0.0
		for i, fold := range folds {
			solve(fold, step)
			loss += fold.model().logLoss(watched[i]) * float64(len(watched[i]))
		}
		// A tie means that the penalty has not yet let any weight through.
		if loss <= least+1e-6 {
			best, bestStep, least = folds[0].model(), step, loss
		}
	}
	r := newRegression(rows, attributes)
	r.resume(best)
	solve(r, bestStep)
	return r.model()
}

// learnLogistic fits a ridge regression on the attributes alone.
func learnLogistic(rows []Row, attributes int) *Model {
	return tune(rows, attributes, func(r *regression, step int) {
		r.solve(penalty{ridge: 300 * math.Pow(0.5, float64(step))})
	})
}
