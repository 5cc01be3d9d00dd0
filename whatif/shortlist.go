package whatif

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/dray-fleet/dray/whatif/internal/coevolve"
)

// How many finalists there are, at the most.
const (
	// plainRisks hurt most under the usual decisions, and stubbornRisks under the
	// coevolved ones. The rest are aimed at the best response.
	plainRisks, stubbornRisks, mostRisks = 3, 1, 6
	// broadResponses hold up against all the risks together. The rest each suit one.
	broadResponses, mostResponses = 3, 5
)

// A shortlist is the few risks and responses that are worth reporting.
type shortlist struct {
	*search
	rng       *rand.Rand
	finalists [2][]set
	// pools holds the sets that evolution has thrown up, and favourites the
	// populations in which each side's first finalist was found.
	pools, favourites [2][]set
}

// shortlist picks finalists, starting from the outcome of a coevolution and from any that are given.
func (s *search) shortlist(ctx context.Context, m *coevolve.Match, given [2][]set, seed uint64) (*shortlist, error) {
	l := &shortlist{search: s, rng: forShortlist.stream(seed, 0)}
	for role := range l.pools {
		l.finalists[role] = slices.Clone(given[role])
		l.pools[role] = coevolve.Distinct(slices.Concat(m.Final[role], m.Champions[role], s.first[role]))
	}
	if err := l.addBest(ctx, conditions, s.usual[decisions], plainRisks); err != nil {
		return nil, err
	}
	l.addVaried(conditions, m.Final[decisions], plainRisks+stubbornRisks)
	if err := l.addBest(ctx, decisions, l.finalists[conditions], cmp.Or(len(given[decisions]), broadResponses)); err != nil {
		return nil, err
	}
	// A worst case means little until the conditions have had their reply.
	for range mostRisks - len(l.finalists[conditions]) {
		if added, err := l.addReply(ctx, conditions, l.safest()); err != nil {
			return nil, err
		} else if !added {
			break
		}
	}
	for _, risk := range l.finalists[conditions] {
		// Given responses come from the simulator, and the surrogate cannot better them.
		if given[decisions] == nil && len(l.finalists[decisions]) < mostResponses {
			if _, err := l.addReply(ctx, decisions, risk); err != nil {
				return nil, err
			}
		}
	}
	return l, nil
}

// addBest evolves a side against fixed opponents, and adds its best until it has n finalists.
func (l *shortlist) addBest(ctx context.Context, role coevolve.Role, opponents []set, n int) (err error) {
	if l.favourites[role], err = l.game.Answer(ctx, role, l.pools[role], opponents, l.rng); err != nil {
		return err
	}
	paired := l.withPairs(role, l.favourites[role][0], opponents)
	l.pools[role] = coevolve.Distinct(slices.Concat(l.favourites[role], []set{paired}, l.pools[role]))
	l.addVaried(role, opponents, n)
	return nil
}

// withPairs gives a set each of the surrogate's pairs that serves its side. Evolution
// changes one attribute at a time, and can miss two that only matter together.
func (s *search) withPairs(role coevolve.Role, own set, opponents []set) set {
	own, _ = s.trim(role, own, opponents)
	side, first := s.game.Sides[role], int32(role)*int32(s.split())
	size := int32(len(side.Attributes))
	for a := range size {
		for _, p := range s.model.Partners[first+a] {
			if b := p.Attribute - first; b < size && gain(role, p.Weight) > negligible {
				if other, ok := side.Put(own, a, b); ok {
					own = s.game.Rank(role, []set{own, other}, opponents)[0]
				}
			}
		}
	}
	return own
}

// addReply evolves a side against one opponent, and adds its best unless a finalist does about as well.
func (l *shortlist) addReply(ctx context.Context, role coevolve.Role, opponent set) (added bool, err error) {
	opponents := []set{opponent}
	replies, err := l.game.Answer(ctx, role, l.pools[role], opponents, l.rng)
	if err != nil {
		return false, err
	}
	reply, _ := l.trim(role, replies[0], opponents)
	merit := func(own set) float64 { return gain(role, l.logOdds(role, own, opponents)) }
	if slices.ContainsFunc(l.finalists[role], func(other set) bool { return merit(other) > merit(reply)-negligible }) {
		return false, nil
	}
	l.finalists[role] = append(l.finalists[role], reply)
	return true, nil
}

// safest returns the response whose worst case among the risks is least bad.
func (l *shortlist) safest() set {
	responses := l.finalists[decisions]
	return responses[coevolve.BestFirst(len(responses), func(j int) float64 {
		return -slices.Max(slices.Concat(l.game.Engage(l.finalists[conditions], responses[j:j+1])...))
	})[0]]
}

// mostWeighed bounds how many sets are looked at for one that differs.
const mostWeighed = 500

// addVaried adds a pool's fittest against some opponents, until the side has n finalists.
// After its first, a set must serve it better than the usual does, and what matters in
// the set must not be like what matters in any of the others.
func (l *shortlist) addVaried(role coevolve.Role, opponents []set, n int) {
	var cores []set
	for _, other := range l.finalists[role] {
		_, core := l.trim(role, other, opponents)
		cores = append(cores, core)
	}
	utility := func(sets ...set) float64 { return stat.Mean(l.game.Utilities(role, sets, opponents), nil) }
	usual := utility(l.usual[role]...)
	for _, candidate := range spaced(l.game.Rank(role, l.pools[role], opponents), mostWeighed) {
		if len(cores) >= n {
			return
		}
		trimmed, core := l.trim(role, candidate, opponents)
		if len(cores) == 0 || len(core) > 0 && !likeAny(core, cores) && utility(trimmed) > usual {
			l.finalists[role], cores = append(l.finalists[role], trimmed), append(cores, core)
		}
	}
}

// likeAny reports whether a set differs by a third or less from one of some others.
func likeAny(own set, others []set) bool {
	return slices.ContainsFunc(others, func(other set) bool { return 3*coevolve.Shared(own, other) >= 2*max(len(own), len(other)) })
}

// A change in log-odds is not worth a reader's time if it is negligible, or if
// another is dwarfed times as large.
const negligible, dwarfed = 0.05, 6

// trim returns the attributes of a set that matter to its side, with and without
// those that a column requires. The rest drift in and out of evolving sets, and
// would hide them.
func (s *search) trim(role coevolve.Role, full set, opponents []set) (trimmed, core set) {
	if !s.trims {
		return full, full
	}
	gains, least := make([]float64, len(full)), negligible
	for at := range full {
		gains[at] = gain(role, s.effect(role, full, at, opponents))
		least = max(least, gains[at]/dwarfed)
	}
	for at, a := range full {
		if gains[at] > least {
			core = append(core, a)
		}
		if gains[at] > least || s.game.Sides[role].Attributes[a].Required {
			trimmed = append(trimmed, a)
		}
	}
	return trimmed, core
}
