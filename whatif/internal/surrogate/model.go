// Package surrogate learns how likely a bad outcome is from yes/no attributes,
// and tests what it has learnt on rows that it has not seen.
//
// Soar-RL, logistic regression and regression with interactions all give a
// [Model], so the search need not know which of them won.
package surrogate

import (
	"math"
	"slices"
)

// A Row is one case from a history.
type Row struct {
	// Present lists the attributes that hold, in rising order.
	Present []int32
	// Bad is 1 for a bad outcome and 0 for a good one. Between them it is a
	// degree, and counts as bad above a half.
	Bad float64
	// Group is shared by rows that are not independent, and so are never split.
	Group int32
}

// IsBad reports whether the outcome counts as bad.
func (r *Row) IsBad() bool { return r.Bad > 0.5 }

// A Model gives the log-odds of a bad outcome as a sum: a bias, a weight for each
// attribute that is present, and one for some pairs that are present together.
type Model struct {
	Bias    float64
	Weights []float64
	// Partners lists, for each attribute, the later ones with which it interacts.
	Partners [][]Partner
	// Preferences are the rules from which a Soar-RL model was made, and nil for others.
	Preferences []Preferences
}

// A Partner is the second attribute of a pair, and the pair's weight.
type Partner struct {
	Attribute int32
	Weight    float64
}

func newModel(attributes int) *Model {
	return &Model{Weights: make([]float64, attributes), Partners: make([][]Partner, attributes)}
}

// LogOdds returns the log-odds of a bad outcome.
func (m *Model) LogOdds(present []int32) float64 { return m.Bias + m.sum(present, 0) }

// sum adds the weights within a set whose attributes are counted from first.
func (m *Model) sum(set []int32, first int32) (sum float64) {
	for i, a := range set {
		sum += m.Weights[first+a]
		for _, p := range m.Partners[first+a] {
			if _, both := slices.BinarySearch(set[i+1:], p.Attribute-first); both {
				sum += p.Weight
			}
		}
	}
	return sum
}

// Engage returns the log-odds of each set of conditions with each set of
// decisions, a row for each of the first. The model's attributes from split on
// are the decisions, which their sets count from 0.
func (m *Model) Engage(split int, conditions, decisions [][]int32) [][]float64 {
	alone := make([]float64, len(decisions))
	for j, d := range decisions {
		alone[j] = m.sum(d, int32(split))
	}
	table := make([][]float64, len(conditions))
	cells := make([]float64, len(conditions)*len(decisions))
	// across is what the conditions in hand add to each decision's weight.
	across := make([]float64, len(m.Weights)-split)
	for i, c := range conditions {
		clear(across)
		interacts := false
		for _, a := range c {
			for _, p := range m.Partners[a] {
				if d := int(p.Attribute) - split; d >= 0 {
					across[d] += p.Weight
					interacts = true
				}
			}
		}
		own := m.LogOdds(c)
		table[i] = cells[i*len(decisions) : (i+1)*len(decisions)]
		for j, d := range decisions {
			sum := own + alone[j]
			if interacts {
				for _, a := range d {
					sum += across[a]
				}
			}
			table[i][j] = sum
		}
	}
	return table
}

// Chance turns log-odds into a probability.
func Chance(logOdds float64) float64 { return 1 / (1 + math.Exp(-logOdds)) }

// baseLogOdds returns the log-odds of a bad outcome when nothing else is known.
// They are finite even if every row is alike.
func baseLogOdds(rows []Row) float64 {
	bad := 0.0
	for i := range rows {
		bad += rows[i].Bad
	}
	return math.Log((bad + 0.5) / (float64(len(rows)) - bad + 0.5))
}

// logLoss returns the mean cross-entropy of a model's chances.
func (m *Model) logLoss(rows []Row) (loss float64) {
	for i := range rows {
		x := m.LogOdds(rows[i].Present)
		loss += max(x, 0) + math.Log1p(math.Exp(-math.Abs(x))) - rows[i].Bad*x
	}
	return loss / float64(max(len(rows), 1))
}
