// Package effects fits a sum of normal random effects to noisy figures.
//
// Effects come in classes, and the model learns how much each class varies. So a class
// that matters is followed closely, and one that does not is held near zero. The model
// also imagines truths that fit the figures, which show what is worth measuring next.
package effects

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A Term is some amount of one effect. Key tells the effect from the others of its class.
type Term struct {
	Class  int
	Key    uint64
	Amount float64
}

type name struct {
	class int
	key   uint64
}

// An entry is a term of a figure, with its effect's position.
type entry struct {
	effect int32
	amount float32
}

// A Model is not safe for concurrent use.
type Model struct {
	rng     *rand.Rand
	index   map[name]int32
	classes []int
	figures []float64
	rows    [][]entry
	// variances has one for each class, and noise is that of a figure.
	variances []float64
	noise     float64
	// weights has one for each figure, and gives the means of the effects.
	weights, means []float64
	// imagined holds the effects' values in the latest truth, and guesses those of effects that no figure has.
	imagined []float64
	guesses  map[name]float64
}

// New returns a model of terms whose classes are below a number. Noise is a first
// guess at the figures' standard deviation.
func New(classes int, noise float64, rng *rand.Rand) *Model {
	return &Model{
		rng: rng, index: map[name]int32{}, guesses: map[name]float64{},
		variances: slices.Repeat([]float64{noise * noise}, classes), noise: noise * noise,
	}
}

// Add takes a figure, and the terms whose sum it is but for noise. No effect may be
// among them twice. [Model.Imagine] must follow before anything is asked.
func (m *Model) Add(figure float64, terms []Term) {
	row := make([]entry, len(terms))
	for i, t := range terms {
		at, known := m.index[name{t.Class, t.Key}]
		if !known {
			at = int32(len(m.classes))
			m.index[name{t.Class, t.Key}], m.classes = at, append(m.classes, t.Class)
		}
		row[i] = entry{at, float32(t.Amount)}
	}
	m.figures, m.rows, m.weights = append(m.figures, figure), append(m.rows, row), append(m.weights, 0)
}

// leastNoise keeps the equations well posed when the figures repeat exactly.
const leastNoise = 1e-4

// Imagine fits the figures, draws a new truth, and learns a little about the variances.
//
// It makes up effects and figures by the model's own beliefs, and fits those too. That
// fit errs as the real one may, so the real one plus its error is a draw from the posterior.
// It also shows how much of each class the figures can reveal, which is what MacKay's
// update of a variance needs.
func (m *Model) Imagine() {
	prior, made := make([]float64, len(m.classes)), make([]float64, len(m.classes))
	for i, class := range m.classes {
		prior[i] = m.variances[class]
		made[i] = m.rng.NormFloat64() * math.Sqrt(prior[i])
	}
	figures, weights := make([]float64, len(m.rows)), make([]float64, len(m.rows))
	for i, row := range m.rows {
		figures[i] = sum(row, made) + m.rng.NormFloat64()*math.Sqrt(m.noise)
	}
	fitted := m.fit(prior, figures, weights)
	m.means, m.imagined = m.fit(prior, m.figures, m.weights), made
	clear(m.guesses)

	// Each class starts with one effect of half the noise, so that none is ever ruled out.
	squares, revealed := slices.Repeat([]float64{m.noise / 4}, len(m.variances)), slices.Repeat([]float64{1}, len(m.variances))
	for i, class := range m.classes {
		m.imagined[i] += m.means[i] - fitted[i]
		squares[class] += m.means[i] * m.means[i]
		revealed[class] += fitted[i] * fitted[i] / prior[i]
	}
	// Going half the way evens out the luck of the draws.
	for class, variance := range m.variances {
		m.variances[class] = math.Sqrt(variance * squares[class] / revealed[class])
	}
	if made := floats.Norm(weights, 2); made > 0 {
		m.noise = max(m.noise*floats.Norm(m.weights, 2)/made, leastNoise)
	}
}

func sum(row []entry, effects []float64) (sum float64) {
	for _, e := range row {
		sum += float64(e.amount) * effects[e.effect]
	}
	return sum
}

// fit returns the effects' means given some figures. It improves the figures' weights
// by conjugate gradients, until the misses that are left are small beside the noise.
func (m *Model) fit(prior, figures, weights []float64) []float64 {
	const mostSteps, tolerance = 150, 0.1
	effects := make([]float64, len(prior))
	spread := func(weights []float64) {
		clear(effects)
		for i, row := range m.rows {
			for _, e := range row {
				effects[e.effect] += float64(e.amount) * weights[i]
			}
		}
		floats.Mul(effects, prior)
	}
	image := make([]float64, len(figures))
	apply := func(weights []float64) {
		spread(weights)
		for i, row := range m.rows {
			image[i] = sum(row, effects) + m.noise*weights[i]
		}
	}
	apply(weights)
	misses := floats.SubTo(make([]float64, len(figures)), figures, image)
	direction, missed := slices.Clone(misses), floats.Dot(misses, misses)
	for step := 0; step < mostSteps && missed > tolerance*tolerance*m.noise*float64(len(figures)); step++ {
		apply(direction)
		length := missed / floats.Dot(direction, image)
		floats.AddScaled(weights, length, direction)
		floats.AddScaled(misses, -length, image)
		before := missed
		missed = floats.Dot(misses, misses)
		floats.AddScaledTo(direction, misses, missed/before, direction)
	}
	spread(weights)
	return effects
}

// Imagined returns the sum of some terms in the latest truth. An effect that no figure
// has is drawn as its class varies.
func (m *Model) Imagined(terms []Term) (sum float64) {
	for _, t := range terms {
		n := name{t.Class, t.Key}
		if at, known := m.index[n]; known {
			sum += t.Amount * m.imagined[at]
			continue
		}
		guess, made := m.guesses[n]
		if !made {
			guess = m.rng.NormFloat64() * math.Sqrt(m.variances[t.Class])
			m.guesses[n] = guess
		}
		sum += t.Amount * guess
	}
	return sum
}

// Mean returns the expected sum of some terms.
func (m *Model) Mean(terms []Term) (sum float64) {
	for _, t := range terms {
		if at, known := m.index[name{t.Class, t.Key}]; known {
			sum += t.Amount * m.means[at]
		}
	}
	return sum
}
