package whatif

import (
	"slices"

	"github.com/dray-fleet/dray/whatif/internal/coevolve"
	"github.com/dray-fleet/dray/whatif/internal/effects"
)

// A label says what an attribute has in common with others, so that a simulation of
// one teaches something of them all. A kind is such as a surge or a charter, its
// subject such as a zone or a crew, and its option such as a window or a start.
type label struct{ kind, subject, option string }

// Traits are a label in numbers, by the ways in which attributes can be alike.
type traits [twoSubjects]uint64

// The ways in which sets can be alike. Each has a class of effects for each budget.
const (
	sameKind = iota
	sameSubject
	sameOption
	sameLabel
	twoSubjects
	wholeSet
	likenesses
)

func (c *catalogue) traitsOf(l label) (t traits) {
	if c.numbers == nil {
		c.numbers = map[label]uint64{}
	}
	for likeness, part := range [...]label{
		sameKind: {kind: l.kind}, sameSubject: {kind: l.kind, subject: l.subject}, sameOption: {kind: l.kind, option: l.option}, sameLabel: l,
	} {
		if _, known := c.numbers[part]; !known {
			c.numbers[part] = uint64(len(c.numbers))
		}
		t[likeness] = c.numbers[part]
	}
	return t
}

// classes returns how many classes a catalogue's terms have.
func (c *catalogue) classes() int { return likenesses * len(c.Budgets) }

// appendTerms appends a set's terms to an empty list, in the classes from first on.
// With quirks, there is also one that no other set has.
func (c *catalogue) appendTerms(terms []effects.Term, own set, first int, quirks bool) []effects.Term {
	for _, a := range own {
		// An amount is 1 for a disruption, and a decision's share of its budget.
		attribute, amount := &c.Attributes[a], 1.0
		if len(c.Budgets) > 1 {
			amount = float64(attribute.Cost) / float64(c.Budgets[attribute.Budget])
		}
		for likeness, key := range c.traits[a] {
			if at := slices.IndexFunc(terms, func(t effects.Term) bool { return t.Key == key }); at >= 0 {
				terms[at].Amount += amount
			} else {
				terms = append(terms, effects.Term{Class: first + likenesses*attribute.Budget + likeness, Key: key, Amount: amount})
			}
		}
	}
	isSubject := func(t effects.Term) bool { return (t.Class-first)%likenesses == sameSubject }
	singles := terms
	for i, t := range singles {
		for _, u := range singles[i:] {
			if isSubject(t) && isSubject(u) {
				class := max(t.Class, u.Class) - sameSubject + twoSubjects
				terms = append(terms, effects.Term{Class: class, Key: min(t.Key, u.Key)<<32 | max(t.Key, u.Key), Amount: t.Amount * u.Amount})
			}
		}
	}
	// The empty set has none, so that what sets it apart is put down to the others' traits.
	if quirks && len(own) > 0 {
		terms = append(terms, effects.Term{Class: first + wholeSet, Key: coevolve.Hash(own), Amount: 1})
	}
	return terms
}
