package surrogate

import (
	"cmp"
	"math"
	"slices"
)

// A Score says how well a model foresaw the outcomes of held-out rows.
type Score struct {
	Name string `json:"name"`
	// AUC is the chance that a bad row is ranked as riskier than a good one, and
	// AUCError its standard error, with the rows of a group counted as one draw.
	AUC      float64 `json:"auc"`
	AUCError float64 `json:"auc_error"`
	// Accuracy is the share of rows on the right side of an even chance.
	Accuracy float64 `json:"accuracy"`
	// LogLoss is the mean cross-entropy.
	LogLoss float64 `json:"log_loss"`
	// CalibrationError is the mean gap between the two figures of Calibration's bins.
	CalibrationError float64 `json:"calibration_error"`
	Calibration      []Bin   `json:"calibration"`
}

// A Bin is about a tenth of the rows, by their predicted chance of a bad outcome.
type Bin struct {
	Rows      int     `json:"rows"`
	Predicted float64 `json:"predicted"`
	Observed  float64 `json:"observed"`
}

// standardErrors is how far an AUC must be above a half to count. Luck gets a
// model there about once in 700 tries.
const standardErrors = 3

// Least returns the lowest AUC that the held-out rows leave plausible.
func (s *Score) Least() float64 { return s.AUC - standardErrors*s.AUCError }

// BeatsChance reports whether the AUC is above a half by more than luck explains.
func (s *Score) BeatsChance() bool { return s.Least() > 0.5 }

// A forecast is a row with how risky it was thought to be.
type forecast struct {
	*Row
	risk float64
}

// rank returns the rows from the safest to the riskiest, in runs of equal risk.
func (m *Model) rank(rows []Row) (runs [][]forecast) {
	all := make([]forecast, len(rows))
	for i := range rows {
		all[i] = forecast{&rows[i], m.LogOdds(rows[i].Present)}
	}
	slices.SortFunc(all, func(a, b forecast) int { return cmp.Compare(a.risk, b.risk) })
	start := 0
	for i := range all {
		if i+1 == len(all) || all[i+1].risk != all[i].risk {
			runs, start = append(runs, all[start:i+1]), i+1
		}
	}
	return runs
}

func score(name string, m *Model, rows []Row) Score {
	runs := m.rank(rows)
	s := Score{Name: name, LogLoss: m.logLoss(rows)}
	s.AUC, s.AUCError = auc(runs)
	n := float64(len(rows))
	var sums Bin
	left := len(rows)
	for _, run := range runs {
		for _, f := range run {
			sums = Bin{sums.Rows + 1, sums.Predicted + Chance(f.risk), sums.Observed + f.Bad}
			if (f.risk > 0) == f.IsBad() {
				s.Accuracy++
			}
		}
		// The last few rows join the bin before them.
		left -= len(run)
		if size := float64(sums.Rows); size >= n/10 && float64(left) >= n/20 || left == 0 {
			s.Calibration = append(s.Calibration, Bin{sums.Rows, sums.Predicted / size, sums.Observed / size})
			s.CalibrationError += math.Abs(sums.Predicted-sums.Observed) / n
			sums = Bin{}
		}
	}
	s.Accuracy /= n
	return s
}

// A Tally counts the bad and good rows among some that seem equally risky.
type Tally struct{ Bad, Good float64 }

// Add counts a row.
func (t *Tally) Add(bad bool) {
	if bad {
		t.Bad++
	} else {
		t.Good++
	}
}

// Plus returns the sum of two tallies.
func (t Tally) Plus(u Tally) Tally { return Tally{t.Bad + u.Bad, t.Good + u.Good} }

// AUC returns the chance that a bad row is in a later tally than a good one. Ties
// count as a half, as does the lack of either kind.
func AUC(tallies []Tally) float64 {
	var below Tally
	area := 0.0
	for _, t := range tallies {
		area, below = area+t.Bad*(below.Good+t.Good/2), below.Plus(t)
	}
	if below.Bad == 0 || below.Good == 0 {
		return 0.5
	}
	return area / (below.Bad * below.Good)
}

// auc also returns DeLong's standard error, with each group's rows summed first.
func auc(runs [][]forecast) (area, standardError float64) {
	var all, below Tally
	tallies, groups := make([]Tally, len(runs)), int32(0)
	for i, run := range runs {
		for _, f := range run {
			tallies[i].Add(f.IsBad())
			groups = max(groups, f.Group+1)
		}
		all = all.Plus(tallies[i])
	}
	if area = AUC(tallies); all.Bad == 0 || all.Good == 0 {
		return area, 0
	}
	sway := make([]float64, groups)
	for i, run := range runs {
		ofBad := ((below.Good+tallies[i].Good/2)/all.Good - area) / all.Bad
		ofGood := (1 - (below.Bad+tallies[i].Bad/2)/all.Bad - area) / all.Good
		for _, f := range run {
			if f.IsBad() {
				sway[f.Group] += ofBad
			} else {
				sway[f.Group] += ofGood
			}
		}
		below = below.Plus(tallies[i])
	}
	variance := 0.0
	for _, s := range sway {
		variance += s * s
	}
	return area, math.Sqrt(variance)
}
