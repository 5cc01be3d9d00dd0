package surrogate

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/whatif/internal/pairs"
)

// A term is an attribute, or a pair of them, with its weight.
type term struct {
	// second is single for an attribute on its own.
	first, second int32
	weight        float64
	// rows lists those in which the term holds.
	rows []int32
}

const single = -1

// A penalty holds weights back. Ridge is the cost of a weight's square. Lasso is
// how far a term's gradient must be from zero, over the root of its rows, for it
// to get any weight.
type penalty struct{ ridge, lasso float64 }

// pairCaution raises the lasso for pairs, of which many more get a chance to fit noise.
const pairCaution = 1.4

// A regression is a penalised logistic regression, part of the way to its solution.
type regression struct {
	rows       []Row
	attributes int
	bias       float64
	// terms begins with each attribute on its own.
	terms []term
	// misses and weights linearise the loss at each row.
	misses, weights []float64
	// together counts the rows of each pair, once pairs are tried.
	together *pairs.Sums
}

func newRegression(rows []Row, attributes int) *regression {
	r := &regression{
		rows: rows, attributes: attributes, bias: baseLogOdds(rows), terms: make([]term, attributes),
		misses: make([]float64, len(rows)), weights: make([]float64, len(rows)),
	}
	for a := range r.terms {
		r.terms[a] = term{first: int32(a), second: single}
	}
	for i := range rows {
		for _, a := range rows[i].Present {
			r.terms[a].rows = append(r.terms[a].rows, int32(i))
		}
	}
	r.refresh()
	return r
}

// resume carries on from a model that was fitted to other rows.
func (r *regression) resume(m *Model) {
	r.bias = m.Bias
	for a, weight := range m.Weights {
		r.terms[a].weight = weight
		for _, p := range m.Partners[a] {
			r.addPair(int32(a), p.Attribute, p.Weight)
		}
	}
	r.refresh()
}

func (r *regression) addPair(first, second int32, weight float64) {
	pair := term{first: first, second: second, weight: weight}
	others := r.terms[second].rows
	for _, row := range r.terms[first].rows {
		for len(others) > 0 && others[0] < row {
			others = others[1:]
		}
		if len(others) > 0 && others[0] == row {
			pair.rows = append(pair.rows, row)
		}
	}
	r.terms = append(r.terms, pair)
}

// linearise returns the loss's slope and curvature at a row. The floor on the
// curvature keeps Newton's steps short where a chance is near 0 or 1.
func linearise(bad, logOdds float64) (miss, weight float64) {
	chance := Chance(logOdds)
	return bad - chance, max(chance*(1-chance), 0.01)
}

// refresh linearises the loss at the present weights.
func (r *regression) refresh() {
	sums := r.misses
	clear(sums)
	for _, t := range r.terms {
		if t.weight != 0 {
			for _, i := range t.rows {
				sums[i] += t.weight
			}
		}
	}
	for i := range r.rows {
		r.misses[i], r.weights[i] = linearise(r.rows[i].Bad, r.bias+sums[i])
	}
}

// solve takes Newton steps until they no longer pay, and drops the pairs that end without weight.
func (r *regression) solve(p penalty) {
	const steps = 12
	// One large group can leave a fold with no rows.
	for range min(steps, len(r.rows)) {
		gain := r.step(p)
		r.refresh()
		if gain < r.enough() {
			break
		}
	}
	r.terms = slices.DeleteFunc(r.terms, func(t term) bool { return t.second != single && t.weight == 0 })
}

// enough is the fall in the summed loss that is not worth a further pass.
func (r *regression) enough() float64 { return 2e-5 * float64(len(r.rows)) }

// step minimises the linearised loss by coordinate descent, and returns about how
// far the loss fell. The bias moves with every weight, as if the terms were
// centred; without that, common terms would converge very slowly.
func (r *regression) step(p penalty) (gain float64) {
	const sweeps = 10
	var whole, missed float64
	for i, weight := range r.weights {
		whole, missed = whole+weight, missed+r.misses[i]
	}
	masses := make([]float64, len(r.terms))
	for j, t := range r.terms {
		masses[j] = sumAt(r.weights, t.rows)
	}
	// shift is the change of bias, which the misses do not yet show.
	shift := missed / whole
	for range sweeps {
		fall := 0.0
		for j := range r.terms {
			t, mass := &r.terms[j], masses[j]
			curvature := mass * (1 - mass/whole)
			pull := sumAt(r.misses, t.rows) - shift*mass + curvature*t.weight
			weight := shrink(pull, p.lasso*r.threshold(t)) / (curvature + p.ridge)
			change := weight - t.weight
			if change == 0 {
				continue
			}
			for _, i := range t.rows {
				r.misses[i] -= change * r.weights[i]
			}
			t.weight = weight
			shift -= change * mass / whole
			fall += (curvature + p.ridge) * change * change / 2
		}
		if gain += fall; fall < r.enough() {
			break
		}
	}
	r.bias += shift
	return gain
}

// shrink takes a threshold off a pull, as the lasso does, but less and less of it as
// the pull grows (the minimax concave penalty). Strong effects so keep their size, and
// no crowd of chance pairs is called in to make up for them.
func shrink(pull, threshold float64) float64 {
	// A pull of so many thresholds is left whole.
	const whole = 6
	size := math.Abs(pull)
	return math.Copysign(min(max(size-threshold, 0)*whole/(whole-1), size), pull)
}

// threshold is how a term's gradient would scatter if it meant nothing, up to a common factor.
func (r *regression) threshold(t *term) float64 {
	n := float64(len(t.rows))
	scatter := math.Sqrt(n * (1 - n/float64(len(r.rows))))
	if t.second != single {
		return pairCaution * scatter
	}
	return scatter
}

func sumAt(values []float64, at []int32) (sum float64) {
	for _, i := range at {
		sum += values[i]
	}
	return sum
}

func (r *regression) model() *Model {
	m := newModel(r.attributes)
	m.Bias = r.bias
	for _, t := range r.terms {
		if t.second == single {
			m.Weights[t.first] = t.weight
		} else {
			m.Partners[t.first] = append(m.Partners[t.first], Partner{t.second, t.weight})
		}
	}
	return m
}
