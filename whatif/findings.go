package whatif

import (
	"cmp"
	"math"
	"slices"

	"github.com/dray-fleet/dray/whatif/internal/coevolve"
)

// mostListed is how many interactions, and how many links, a result has.
const mostListed = 10

// findings describes the finalists. A risk's parts are weighed under the usual
// decisions, and a response's under the risks.
func (s *search) findings(finalists [2][]set) (findings [2][]Finding) {
	opponents := [2][]set{conditions: s.usual[decisions], decisions: finalists[conditions]}
	for _, role := range roles {
		for _, finalist := range finalists[role] {
			f := Finding{Parts: []Part{}, Seen: s.seen(role, finalist), set: finalist}
			for at, a := range finalist {
				f.Parts = append(f.Parts, Part{s.vocabularies[role].words[a], math.Exp(s.effect(role, finalist, at, opponents[role]))})
			}
			slices.SortStableFunc(f.Parts, func(a, b Part) int { return cmp.Compare(gain(role, b.Factor), gain(role, a.Factor)) })
			findings[role] = append(findings[role], f)
		}
	}
	return findings
}

// seen finds the rows of history that have the most of a set's attributes.
func (e *evidence) seen(role coevolve.Role, own set) Seen {
	seen := Seen{Of: len(own)}
	for i, other := range e.sets[role] {
		shared := coevolve.Shared(own, other)
		if shared > seen.Shared {
			seen = Seen{Of: len(own), Shared: shared}
		}
		if shared < seen.Shared {
			continue
		}
		if seen.Rows++; seen.Rows == 1 || e.numbers[i] < seen.Example {
			seen.Example = e.numbers[i]
		}
		if e.rows[i].IsBad() {
			seen.Bad++
		}
	}
	return seen
}

// strongest returns the few pairs with the highest strengths.
func strongest(pairs []Pair, strength func(*Pair) float64) []Pair {
	slices.SortStableFunc(pairs, func(a, b Pair) int { return cmp.Compare(strength(&b), strength(&a)) })
	return slices.Clone(pairs[:min(len(pairs), mostListed)])
}

// interactions returns the surrogate's heaviest pairs.
func (s *search) interactions() (pairs []Pair) {
	words := s.words()
	for a, partners := range s.model.Partners {
		for _, p := range partners {
			if math.Abs(p.Weight) > negligible {
				pairs = append(pairs, Pair{words[a], words[p.Attribute], math.Exp(p.Weight)})
			}
		}
	}
	return strongest(pairs, func(p *Pair) float64 { return max(p.Factor, 1/p.Factor) })
}

// links returns the pairs of conditions, and of decisions, with the highest lift.
// It passes over those that are rare, or whose count luck could explain.
func (s *search) links() (pairs []Pair) {
	const leastShare, deviations = 0.01, 4
	for role, side := range s.game.Sides {
		words := s.vocabularies[role].words
		for a := range int32(len(words)) {
			for b := a + 1; b < int32(len(words)); b++ {
				expected := side.Share(a, a) * side.Share(b, b) * float64(len(s.rows))
				if side.Share(a, b) >= leastShare && (side.Lift(a, b)-1)*math.Sqrt(expected) > deviations {
					pairs = append(pairs, Pair{words[a], words[b], side.Lift(a, b)})
				}
			}
		}
	}
	return strongest(pairs, func(p *Pair) float64 { return p.Factor })
}

// rank gives the result its findings and their figures: the risks from the worst
// under the usual decisions, and the responses from the best in their worst case.
// The table has the usual conditions and decisions first, and then the findings'.
func (r *Result) rank(findings [2][]Finding, table [][]Figure) {
	r.Usual, r.Risks, r.Responses = table[0][0], findings[conditions], findings[decisions]
	for i := range r.Risks {
		r.Risks[i].Usual = table[i+1][0]
	}
	order := coevolve.BestFirst(len(r.Risks), func(i int) float64 { return r.Risks[i].Usual.Value })
	slices.SortStableFunc(r.Risks, func(a, b Finding) int { return cmp.Compare(b.Usual.Value, a.Usual.Value) })
	for j := range r.Responses {
		response := &r.Responses[j]
		response.Usual = table[0][j+1]
		for _, i := range order {
			response.Against = append(response.Against, table[i+1][j+1])
		}
	}
	slices.SortStableFunc(r.Responses, func(a, b Finding) int { return cmp.Compare(worst(a.Against).Value, worst(b.Against).Value) })
	for i := range r.Risks {
		for _, response := range r.Responses {
			r.Risks[i].Against = append(r.Risks[i].Against, response.Against[i])
		}
	}
}

func byValue(a, b Figure) int { return cmp.Compare(a.Value, b.Value) }

func worst(figures []Figure) Figure { return slices.MaxFunc(figures, byValue) }

// best returns the position of the lowest figure.
func best(figures []Figure) int { return slices.Index(figures, slices.MinFunc(figures, byValue)) }
