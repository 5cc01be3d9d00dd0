package coevolve

import (
	"math"
	"math/rand/v2"
	"slices"
)

// mutationChances returns the chances of swapping an attribute, dropping one and
// adding one, for a set of some size. They sum to 1.
func (s *Side) mutationChances(size int) (swap, drop, add float64) {
	if s.Deviation == 0 {
		return 1, 0, 0
	}
	z := (float64(size) - s.Mean) / s.Deviation
	swap = min(0.9, 1/(z*z))
	return swap, swap * (1 - swap), (1 - swap) * (1 - swap)
}

// Mutate swaps, drops or adds one attribute. It returns the set itself if the
// space's rules leave no room for the move that it drew.
func (s *Side) Mutate(set Set, rng *rand.Rand) Set {
	swap, drop, _ := s.mutationChances(len(set))
	switch draw := rng.Float64(); {
	case draw < swap:
		return s.swap(set, rng)
	case draw < swap+drop:
		if at, ok := pick(rng, 0, int32(len(set)), func(at int32) bool { return !s.Attributes[set[at]].Required }); ok {
			return Without(set, int(at))
		}
	default:
		if a, ok := pick(rng, 0, int32(len(s.Attributes)), func(a int32) bool { return s.admits(set, a) }); ok {
			return With(set, a)
		}
	}
	return set
}

// swap replaces an attribute: from its own column if that needs a value, or else from any.
func (s *Side) swap(set Set, rng *rand.Rand) Set {
	if len(set) == 0 {
		return set
	}
	at := rng.IntN(len(set))
	old, rest := set[at], Without(set, at)
	from, to := int32(0), int32(len(s.Attributes))
	if s.Attributes[old].Required {
		from, to = s.Column(old)
	}
	if a, ok := pick(rng, from, to, func(a int32) bool { return a != old && s.admits(rest, a) }); ok {
		return With(rest, a)
	}
	return set
}

// A cut is a place between two columns, as a position in each of two sets.
type cut struct{ first, second int }

func (c cut) children(first, second Set) (Set, Set) {
	return slices.Concat(first[:c.first], second[c.second:]), slices.Concat(second[:c.second], first[c.first:])
}

// Cross exchanges two sets' tails. It draws a limit on size from history's normal
// distribution, and cuts at random where neither child exceeds it or, failing that,
// where the larger is smallest. It returns the parents if every cut would make a child
// larger than both them and the limit, or if a child overspends.
func (s *Side) Cross(first, second Set, rng *rand.Rand) (Set, Set) {
	limit := int(math.Round(s.Mean + s.Deviation*rng.NormFloat64()))
	column := func(set Set, at int) int {
		if at == len(set) {
			return math.MaxInt
		}
		return s.Attributes[set[at]].Column
	}
	var at, chosen cut
	least, ties := max(len(first), len(second), limit), 0
	for {
		next := min(column(first, at.first), column(second, at.second))
		if next == math.MaxInt {
			break
		}
		size := max(at.first+len(second)-at.second, at.second+len(first)-at.first, limit)
		if at != (cut{}) && size <= least {
			if size < least {
				least, ties = size, 0
			}
			if ties++; rng.IntN(ties) == 0 {
				chosen = at
			}
		}
		if column(first, at.first) == next {
			at.first++
		}
		if column(second, at.second) == next {
			at.second++
		}
	}
	if a, b := chosen.children(first, second); s.affords(a) && s.affords(b) {
		return a, b
	}
	return first, second
}
