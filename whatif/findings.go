package whatif

import (
	"cmp"
	"math"
	"slices"

	"github.com/dray-fleet/dray/whatif/internal/coevolve"
)

// mostListed is how many interactions, and how many links, a result has.
const mostListed = 10

// factor returns what the part at one position of a finalist does to the odds: a risk's
// under the usual decisions, and a response's under the risks.
func (l *shortlist) factor(role coevolve.Role, finalist set, at int) float64 {
	opponents := [2][]set{conditions: l.usual[decisions], decisions: l.finalists[conditions]}
	return math.Exp(l.effect(role, finalist, at, opponents[role]))
}

// findings describes the finalists, with the factors that a function gives their parts.
func (l *shortlist) findings(factor func(role coevolve.Role, finalist set, at int) float64) (findings [2][]Finding) {
	for _, role := range roles {
		for _, finalist := range l.finalists[role] {
			f := Finding{Parts: []Part{}, Seen: l.seen(role, finalist), set: finalist}
			for at, a := range finalist {
				f.Parts = append(f.Parts, Part{l.vocabularies[role].words[a], factor(role, finalist, at)})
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
// under the usual decisions, and the responses from the best in their worst case. A
// side's favourite comes first if its figure is within its margin of the first's.
// The table has the usual conditions and decisions first, and then the findings'.
func (r *Result) rank(findings [2][]Finding, table [][]Figure, favourites [2]set) {
	for i := range findings[conditions] {
		findings[conditions][i].Usual, findings[conditions][i].at = table[i+1][0], i+1
	}
	r.Usual, r.Risks = table[0][0], inOrder(conditions, findings[conditions], favourites[conditions])
	for j := range findings[decisions] {
		response := &findings[decisions][j]
		response.Usual = table[0][j+1]
		for _, risk := range r.Risks {
			response.Against = append(response.Against, table[risk.at][j+1])
		}
	}
	// Responses with the very same figures differ in nothing that matters.
	for _, response := range inOrder(decisions, findings[decisions], favourites[decisions]) {
		if !slices.ContainsFunc(r.Responses, func(f Finding) bool { return f.Usual == response.Usual && slices.Equal(f.Against, response.Against) }) {
			r.Responses = append(r.Responses, response)
		}
	}
	for i := range r.Risks {
		for _, response := range r.Responses {
			r.Risks[i].Against = append(r.Risks[i].Against, response.Against[i])
		}
	}
}

// standing returns the figure by which a role's finding is ranked.
func (f *Finding) standing(role coevolve.Role) Figure {
	if role == conditions {
		return f.Usual
	}
	return worst(f.Against)
}

func byStanding(role coevolve.Role) func(a, b Finding) int {
	return func(a, b Finding) int {
		return cmp.Compare(gain(role, b.standing(role).Value), gain(role, a.standing(role).Value))
	}
}

func inOrder(role coevolve.Role, findings []Finding, favourite set) []Finding {
	slices.SortStableFunc(findings, byStanding(role))
	for i, f := range findings {
		if own := f.standing(role); slices.Equal(f.set, favourite) && math.Abs(own.Value-findings[0].standing(role).Value) < own.Margin {
			return slices.Concat(findings[i:i+1], findings[:i], findings[i+1:])
		}
	}
	return findings
}

// promoted reports whether a favourite has passed a finding with a better figure.
func (r *Result) promoted() bool {
	return !slices.IsSortedFunc(r.Risks, byStanding(conditions)) || !slices.IsSortedFunc(r.Responses, byStanding(decisions))
}

func byValue(a, b Figure) int { return cmp.Compare(a.Value, b.Value) }

func worst(figures []Figure) Figure { return slices.MaxFunc(figures, byValue) }

// best returns the position of the lowest figure.
func best(figures []Figure) int { return slices.Index(figures, slices.MinFunc(figures, byValue)) }
