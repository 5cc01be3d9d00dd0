package experiments

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// An Estimate is a mean with its 95% confidence interval.
type Estimate struct {
	Mean float64
	// Margin is half the interval's width. It is NaN if nothing was replicated.
	Margin float64
}

// Low returns the interval's lower end.
func (e Estimate) Low() float64 { return e.Mean - e.Margin }

// High returns the interval's upper end.
func (e Estimate) High() float64 { return e.Mean + e.Margin }

// Clear reports whether the interval leaves out zero.
func (e Estimate) Clear() bool { return math.Abs(e.Mean) > e.Margin }

// estimate sums up a table with a row for each seed and a column for each day.
//
// Seeds and days are crossed, so the cells are not independent. The variance of
// their mean is taken as that of the mean of the rows' means plus that of the
// mean of the columns' means, with Welch and Satterthwaite's degrees of freedom.
// That counts the residual twice, and so errs on the wide side. With one row or
// one column it is Student's interval.
func estimate(table [][]float64) Estimate {
	if len(table) == 0 {
		return Estimate{math.NaN(), math.NaN()}
	}
	bySeed, byDay := make([]float64, len(table)), make([]float64, len(table[0]))
	for seed, row := range table {
		bySeed[seed] = stat.Mean(row, nil)
		for day, value := range row {
			byDay[day] += value / float64(len(table))
		}
	}
	e := Estimate{Mean: stat.Mean(bySeed, nil), Margin: math.NaN()}
	if math.IsNaN(e.Mean) {
		return e
	}
	var variance, spread float64
	for _, means := range [][]float64{bySeed, byDay} {
		if n := float64(len(means)); n > 1 {
			part := stat.Variance(means, nil) / n
			variance, spread, e.Margin = variance+part, spread+part*part/(n-1), 0
		}
	}
	if spread > 0 {
		student := distuv.StudentsT{Sigma: math.Sqrt(variance), Nu: variance * variance / spread}
		e.Margin = student.Quantile(0.975)
	}
	return e
}
