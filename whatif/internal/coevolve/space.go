// Package coevolve breeds conditions against decisions, after Zhao, Hemberg,
// Derbinsky, Mata and O'Reilly (GECCO 2022).
//
// Each side is a [Space] of yes/no attributes. Every operator keeps a set within
// its space's rules: one value a column, and no budget overspent.
package coevolve

import (
	"math/rand/v2"
	"slices"
)

// A Set lists the attributes that are present, in rising order. Nothing changes a
// set once it is made.
type Set = []int32

// An Attribute is something that may hold or not.
type Attribute struct {
	// Column is shared by neighbouring attributes that exclude each other.
	Column int
	// Required says that the column always has a value.
	Required bool
	// Barred attributes occur in history, but are never proposed.
	Barred bool
	// Cost is what the attribute takes from the space's budget at position Budget.
	Budget, Cost int
}

// A Space is what one side may choose from.
type Space struct {
	Attributes []Attribute
	// Budgets may be empty, if no attribute has a cost.
	Budgets []int
}

// Column returns the range of the attributes that share a's column.
func (s *Space) Column(a int32) (from, to int32) {
	column := s.Attributes[a].Column
	from, to = a, a+1
	for from > 0 && s.Attributes[from-1].Column == column {
		from--
	}
	for int(to) < len(s.Attributes) && s.Attributes[to].Column == column {
		to++
	}
	return from, to
}

// spent returns what a set takes from one budget.
func (s *Space) spent(set Set, budget int) (cost int) {
	for _, a := range set {
		if s.Attributes[a].Budget == budget {
			cost += s.Attributes[a].Cost
		}
	}
	return cost
}

func (s *Space) affords(set Set) bool {
	for budget, limit := range s.Budgets {
		if s.spent(set, budget) > limit {
			return false
		}
	}
	return true
}

// admits reports whether a may join a set.
func (s *Space) admits(set Set, a int32) bool {
	attribute := &s.Attributes[a]
	at, _ := slices.BinarySearch(set, a)
	return !attribute.Barred &&
		(at == 0 || s.Attributes[set[at-1]].Column != attribute.Column) &&
		(at == len(set) || s.Attributes[set[at]].Column != attribute.Column) &&
		(attribute.Cost == 0 || s.spent(set, attribute.Budget)+attribute.Cost <= s.Budgets[attribute.Budget])
}

// Put returns a set with some attributes in the place of their columns' others,
// or false if one is barred or the budgets do not allow it.
func (s *Space) Put(set Set, attributes ...int32) (Set, bool) {
	for _, a := range attributes {
		set = slices.DeleteFunc(slices.Clone(set), func(b int32) bool { return s.Attributes[b].Column == s.Attributes[a].Column })
		if !s.admits(set, a) {
			return nil, false
		}
		set = With(set, a)
	}
	return set, true
}

// With returns a set and one more attribute.
func With(set Set, a int32) Set {
	at, _ := slices.BinarySearch(set, a)
	return slices.Concat(set[:at], Set{a}, set[at:])
}

// Without returns a set less the attribute at one position.
func Without(set Set, at int) Set { return slices.Concat(set[:at], set[at+1:]) }

// Shared counts the attributes that two sets have in common.
func Shared(a, b Set) (n int) {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			a = a[1:]
		case a[0] > b[0]:
			b = b[1:]
		default:
			a, b, n = a[1:], b[1:], n+1
		}
	}
	return n
}

// pick returns a number from the range that passes a test, each as likely as the
// next, or false if none does.
func pick(rng *rand.Rand, from, to int32, passes func(int32) bool) (chosen int32, ok bool) {
	// Mostly a few guesses find one, which saves looking at them all.
	for range min(to-from, 8) {
		if guess := from + rng.Int32N(to-from); passes(guess) {
			return guess, true
		}
	}
	seen := 0
	for n := from; n < to; n++ {
		if passes(n) {
			if seen++; rng.IntN(seen) == 0 {
				chosen = n
			}
		}
	}
	return chosen, seen > 0
}

// Draw returns a random set that spends as much as it can of the given budgets,
// which must be within the space's own. It suits spaces with no required column.
func (s *Space) Draw(rng *rand.Rand, budgets []int) Set {
	return (&Space{s.Attributes, budgets}).grow(nil, len(s.Attributes), rng)
}

// Neighbour returns a set with up to two attributes dropped, and up to two others
// added, at random. It too suits spaces with no required column.
func (s *Space) Neighbour(set Set, rng *rand.Rand) Set {
	// Most neighbours differ by one swap.
	count := func() int { return [...]int{0, 1, 1, 1, 2, 2}[rng.IntN(6)] }
	drops := min(count(), len(set))
	for range drops {
		set = Without(set, rng.IntN(len(set)))
	}
	if rng.IntN(3) == 0 {
		return s.grow(set, count(), rng)
	}
	return s.grow(set, max(drops, 1), rng)
}

// grow adds random attributes to a set, up to so many, for as long as any is admitted.
func (s *Space) grow(set Set, most int, rng *rand.Rand) Set {
	for range most {
		a, ok := pick(rng, 0, int32(len(s.Attributes)), func(a int32) bool { return s.admits(set, a) })
		if !ok {
			break
		}
		set = With(set, a)
	}
	return set
}

// Hash returns a number that other sets share about one time in 2^64.
func Hash(set Set) uint64 {
	hash := uint64(len(set))
	for _, a := range set {
		hash = (hash + uint64(a) + 1) * 0x9e3779b97f4a7c15
		hash ^= hash >> 29
	}
	return hash
}

// A register remembers sets by their hashes. A clash only costs a candidate.
type register map[uint64]bool

// add reports whether the set is new.
func (r register) add(set Set) bool {
	hash := Hash(set)
	known := r[hash]
	r[hash] = true
	return !known
}

// Distinct returns the sets without their repeats.
func Distinct(sets []Set) []Set {
	seen := register{}
	return slices.DeleteFunc(slices.Clone(sets), func(set Set) bool { return !seen.add(set) })
}
