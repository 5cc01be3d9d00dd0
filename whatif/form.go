package whatif

import (
	"math"
	"math/rand/v2"

	"github.com/dray-fleet/dray/whatif/internal/coevolve"
	"github.com/dray-fleet/dray/whatif/internal/effects"
)

// A form is how a side's sets do against a few opponents, by the trials so far. A
// trial's merit is taken as a sum: the opponent's level, the seed's luck with each
// disruption, the effects of the set's traits, and what those add against this opponent.
type form struct {
	*catalogue
	role      coevolve.Role
	opponents []set
	typical   float64
	model     *effects.Model
	// tried holds every set that has met an opponent.
	tried   []set
	scratch []effects.Term
}

// The classes of a form's effects. How well a decision fits a seed has one for each
// budget, and the catalogue's follow twice: for all opponents, and for each.
const (
	levelClass = iota
	luckClass
	fitClasses
	traitClasses = fitClasses + decisionBudgets
)

const (
	// usualNoise is the merit's standard deviation, roughly. Levels differ by levelSpread times as much.
	usualNoise, levelSpread = 0.03, 10
	// opponentSway is a first guess at how much of a trait's effect depends on the opponent.
	opponentSway = 0.5
	// The variances take about settlingFits to follow much new evidence.
	settlingFits = 12
)

func newForm(c *catalogue, role coevolve.Role, opponents []set, typical float64, rng *rand.Rand) *form {
	return &form{catalogue: c, role: role, opponents: opponents, typical: typical, model: effects.New(traitClasses+2*c.classes(), usualNoise, rng)}
}

// terms returns those of a set against an opponent. They hold until the next call.
// Quirks are what a set does that its traits do not explain.
func (f *form) terms(own, opponent set, quirks bool) []effects.Term {
	key := coevolve.Hash(opponent)
	terms := f.appendTerms(f.scratch[:0], own, traitClasses, quirks)
	for _, t := range terms {
		terms = append(terms, effects.Term{Class: t.Class + f.classes(), Key: t.Key + key, Amount: opponentSway * t.Amount})
	}
	terms = append(terms, effects.Term{Class: levelClass, Key: key, Amount: levelSpread})
	f.scratch = terms
	return terms
}

// study learns from those of some trials that were against an opponent.
func (f *form) study(trials []trial, costs []float64) {
	for i, t := range trials {
		own, opponent := t.sets[f.role], t.sets[f.role.Opponent()]
		if !among(opponent, f.opponents) {
			continue
		}
		terms := f.terms(own, opponent, true)
		for _, a := range t.sets[conditions] {
			terms = append(terms, effects.Term{Class: luckClass, Key: t.seed + uint64(a), Amount: 1})
		}
		if f.role == decisions {
			// What a decision is worth can turn on the seed too, and one seed must not pass for many.
			for _, a := range own {
				terms = append(terms, effects.Term{Class: fitClasses + f.Attributes[a].Budget, Key: t.seed + uint64(a), Amount: 1})
			}
		}
		// Effects on lateness do less than multiply and more than add, and this scale lies between.
		f.model.Add(gain(f.role, math.Log1p(costs[i]/f.typical)), terms)
		f.tried = append(f.tried, own)
	}
	f.tried = coevolve.Distinct(f.tried)
	f.model.Imagine()
}

// settle lets the model learn how much each class of effects matters.
func (f *form) settle() {
	for range settlingFits {
		f.model.Imagine()
	}
}

// merit returns how well a set does at a goal, as far as the trials show.
func (f *form) merit(own set, g goal) float64 {
	merit := math.Inf(1)
	for _, opponent := range g {
		merit = min(merit, f.model.Mean(f.terms(own, opponent, true)))
	}
	return merit
}

// cost returns what a set's merit at a goal stands for. It is never quite 0, so that costs can be divided.
func (f *form) cost(own set, g goal) float64 {
	return f.typical * max(math.Expm1(gain(f.role, f.merit(own, g))), 0.001)
}

// ranked returns some sets from the best at a goal.
func (f *form) ranked(sets []set, g goal) (ranked []set) {
	merits := make([]float64, len(sets))
	for i, own := range sets {
		merits[i] = f.merit(own, g)
	}
	for _, i := range coevolve.BestFirst(len(merits), func(i int) float64 { return merits[i] }) {
		ranked = append(ranked, sets[i])
	}
	return ranked
}

// standings ranks the sets that were tried.
func (f *form) standings(g goal) []set { return f.ranked(f.tried, g) }

// winners returns the n best at a goal that are not like each other.
func (f *form) winners(g goal, n int) (winners []set) {
	for _, own := range f.standings(g) {
		if len(winners) < n && len(own) > 0 && !likeAny(own, winners) {
			winners = append(winners, own)
		}
	}
	return winners
}

// imagined returns a set's merit at a goal in the model's latest truth, or any that is not
// above a floor. It leaves out quirks: among hundreds of untried sets, some would always be lucky.
func (f *form) imagined(own set, g goal, floor float64) float64 {
	merit := math.Inf(1)
	for _, opponent := range g {
		if merit = min(merit, f.model.Imagined(f.terms(own, opponent, false))); merit <= floor {
			break
		}
	}
	return merit
}

// threat returns the opponent of a goal that is hardest for a set in that truth.
func (f *form) threat(own set, g goal) set {
	return g[coevolve.BestFirst(len(g), func(i int) float64 { return -f.model.Imagined(f.terms(own, g[i], true)) })[0]]
}
