package surrogate

import "math/rand/v2"

// Preferences are an attribute's four rules: how much its presence and its
// absence each speak for a good outcome and for a bad one.
type Preferences struct {
	PresentGood, PresentBad, AbsentGood, AbsentBad float64
}

// How Soar-RL is trained. The rate falls in a straight line to zero.
const (
	soarRate    = 0.5
	soarEpsilon = 0.3
	soarEpochs  = 40
	// soarSteps bounds the work on a long history.
	soarSteps = 1_500_000
)

// A verdict is one of the learner's two actions, calling a row good or calling it
// bad, with its rules.
//
// One rule of each attribute fires on every row, and all that fire get the same
// update. So an absent rule holds the sum of all updates less its present rule's,
// and a step need only touch the attributes that are present.
type verdict struct {
	present            []float64
	updates, inPresent float64
}

func (v *verdict) absent(attribute int) float64 { return v.updates - v.present[attribute] }

// value sums the rules that fire.
func (v *verdict) value(present []int32) float64 {
	sum := float64(len(v.present)-len(present))*v.updates - v.inPresent
	for _, a := range present {
		sum += 2 * v.present[a]
	}
	return sum
}

// learn shares a correction equally among the rules that fire.
func (v *verdict) learn(present []int32, correction float64) {
	share := correction / float64(len(v.present))
	for _, a := range present {
		v.present[a] += share
	}
	v.updates += share
	v.inPresent += share * float64(len(present))
}

// learnSoar has the learner call rows good or bad, for a reward of +1 if it is
// right and -1 if not. A row that is bad by degrees pays the mean of the two.
func learnSoar(rows []Row, attributes int, rng *rand.Rand) *Model {
	good, bad := verdict{present: make([]float64, attributes)}, verdict{present: make([]float64, attributes)}
	steps := min(soarEpochs*len(rows), soarSteps)
	for step := range steps {
		row := &rows[rng.IntN(len(rows))]
		forGood, forBad := good.value(row.Present), bad.value(row.Present)
		callsBad := forBad > forGood
		if rng.Float64() < soarEpsilon {
			callsBad = rng.IntN(2) == 0
		}
		rate, reward := soarRate*(1-float64(step)/float64(steps)), 2*row.Bad-1
		if callsBad {
			bad.learn(row.Present, rate*(reward-forBad))
		} else {
			good.learn(row.Present, rate*(-reward-forGood))
		}
	}
	preferences := make([]Preferences, attributes)
	for a := range preferences {
		preferences[a] = Preferences{good.present[a], bad.present[a], good.absent(a), bad.absent(a)}
	}
	m := fromPreferences(preferences)
	m.calibrate(rows)
	return m
}

// fromPreferences returns the model whose sum is minus the reward of the paper's
// Equation 1: all that speaks for a bad outcome less all that speaks for a good one.
func fromPreferences(preferences []Preferences) *Model {
	m := newModel(len(preferences))
	m.Preferences = preferences
	for a, p := range preferences {
		absent := p.AbsentBad - p.AbsentGood
		m.Bias += absent
		m.Weights[a] = p.PresentBad - p.PresentGood - absent
	}
	return m
}

// calibrate stretches and shifts the sum into log-odds, by Newton's method on a
// logistic curve (Platt scaling). A slight pull towards a slope of 0 keeps that
// finite where the sum separates the rows.
func (m *Model) calibrate(rows []Row) {
	const pull, steps = 0.1, 12
	sums := make([]float64, len(rows))
	for i := range rows {
		sums[i] = m.LogOdds(rows[i].Present)
	}
	slope, shift := 0.0, baseLogOdds(rows)
	for range steps {
		bySlope, byShift := -pull*slope, 0.0
		xx, x1, ones := pull, 0.0, 0.0
		for i, x := range sums {
			miss, weight := linearise(rows[i].Bad, slope*x+shift)
			bySlope, byShift = bySlope+miss*x, byShift+miss
			xx, x1, ones = xx+weight*x*x, x1+weight*x, ones+weight
		}
		determinant := xx*ones - x1*x1
		slope += (ones*bySlope - x1*byShift) / determinant
		shift += (xx*byShift - x1*bySlope) / determinant
	}
	m.Bias = slope*m.Bias + shift
	for a := range m.Weights {
		m.Weights[a] *= slope
	}
}
