package whatif

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/dray-fleet/dray/whatif/internal/coevolve"
	"github.com/dray-fleet/dray/whatif/internal/surrogate"
)

// A search looks for risks and responses on a surrogate.
type search struct {
	*evidence
	model *surrogate.Model
	game  coevolve.Game
	// first is the best of history, with which each side starts.
	first [2][]set
	// trims says whether finalists shed the attributes that hardly matter.
	trims bool
}

func newSearch(e *evidence, model *surrogate.Model, o *Options) *search {
	s := &search{evidence: e, model: model}
	s.game = coevolve.Game{
		Engage: func(c, d []set) [][]float64 { return model.Engage(e.split(), c, d) },
		Size:   o.Population, Generations: o.Generations,
	}
	for role, v := range e.vocabularies {
		s.game.Sides[role] = coevolve.NewSide(&v.Space, e.sets[role])
	}
	for _, role := range []coevolve.Role{conditions, decisions} {
		// A long history is ranked in parts, to bound the table of engagements.
		for part := range slices.Chunk(s.game.Sides[role].Proposable(), 20*o.Population) {
			ranked := s.game.Rank(role, slices.Concat(s.first[role], part), e.usual[role.Opponent()])
			s.first[role] = ranked[:min(len(ranked), o.Population)]
		}
	}
	return s
}

// spaced returns at most n items, evenly spread from the first to the last.
func spaced[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	chosen := make([]T, n)
	for i := range chosen {
		chosen[i] = items[i*(len(items)-1)/(n-1)]
	}
	return chosen
}

// heatRanks is how many individuals of each side a heat map shows.
const heatRanks = 20

// play runs one of the paper's experiments. It is safe for concurrent use.
func (s *search) play(ctx context.Context, v variant, seed uint64) (*coevolve.Match, Experiment, error) {
	game := s.game
	game.Fitness = v.Fitness
	m, err := game.Play(ctx, s.first, forPlay.stream(seed, 0))
	if err != nil {
		return nil, Experiment{}, err
	}
	thin := func(rewards [][]float64) (rows [][]float64) {
		for _, row := range spaced(rewards, heatRanks) {
			rows = append(rows, spaced(row, heatRanks))
		}
		return rows
	}
	champion := func(role coevolve.Role) Champion {
		side, best := game.Sides[role], m.Final[role][0]
		rivals := m.Final[role.Opponent()]
		return Champion{
			Size: len(best), MostSeen: side.Most, Association: side.Association(best), Seen: s.seen(role, best),
			Reward:        game.Utilities(role, []set{best}, rivals)[0],
			HistoryReward: slices.Max(game.Utilities(role, s.first[role], rivals)),
		}
	}
	return m, Experiment{
		Name: v.experiment, Fitness: v.name, Curve: m.Curve, First: thin(m.First), Last: thin(m.Last),
		Conditions: champion(conditions), Decisions: champion(decisions),
	}, nil
}

// How many finalists there are, at the most.
const (
	// plainRisks hurt most under the usual decisions, and stubbornRisks under the best.
	plainRisks, stubbornRisks = 3, 2
	// broadResponses hold up against all the risks together. Others suit one of them.
	broadResponses, mostResponses = 3, 5
)

// shortlist picks finalists that differ from each other. The risks are the worst
// conditions under the usual decisions and under the coevolved ones, and the
// responses are the best answers to them. It also returns the populations in which
// the best of each were found.
func (s *search) shortlist(ctx context.Context, m *coevolve.Match, seed uint64) (finalists, populations [2][]set, err error) {
	rng := forShortlist.stream(seed, 0)
	var pools [2][]set
	for role := range pools {
		pools[role] = coevolve.Distinct(slices.Concat(m.Final[role], m.Champions[role], s.first[role]))
	}
	// choose evolves a side against fixed opponents, and adds its best to the finalists.
	choose := func(role coevolve.Role, opponents []set, n int) error {
		if populations[role], err = s.game.Answer(ctx, role, pools[role], opponents, rng); err != nil {
			return err
		}
		pools[role] = coevolve.Distinct(slices.Concat(populations[role], pools[role]))
		finalists[role] = s.diversify(role, finalists[role], s.game.Rank(role, pools[role], opponents), opponents, n)
		return nil
	}
	if err := choose(conditions, s.usual[decisions], plainRisks); err != nil {
		return finalists, populations, err
	}
	coevolved := s.game.Rank(conditions, pools[conditions], m.Final[decisions])
	finalists[conditions] = s.diversify(conditions, finalists[conditions], coevolved, m.Final[decisions], stubbornRisks)
	if err := choose(decisions, finalists[conditions], broadResponses); err != nil {
		return finalists, populations, err
	}
	for risk := range slices.Chunk(finalists[conditions], 1) {
		if len(finalists[decisions]) == mostResponses {
			break
		}
		answers, err := s.game.Answer(ctx, decisions, pools[decisions], risk, rng)
		if err != nil {
			return finalists, populations, err
		}
		answer, _ := s.trim(decisions, answers[0], risk)
		if logOdds := s.game.Engage(risk, append([]set{answer}, finalists[decisions]...))[0]; logOdds[0] < slices.Min(logOdds[1:])-negligible {
			finalists[decisions] = append(finalists[decisions], answer)
		}
	}
	return finalists, populations, nil
}

// mostWeighed bounds how many sets are looked at for one that differs.
const mostWeighed = 500

// diversify adds up to n of some ranked sets to those chosen. After the first, a set
// must serve its side better than the usual does, and what matters in it must differ
// by over a third from what matters in each of the others.
func (s *search) diversify(role coevolve.Role, chosen, ranked, opponents []set, n int) []set {
	var cores []set
	for _, other := range chosen {
		_, core := s.trim(role, other, opponents)
		cores = append(cores, core)
	}
	usual := stat.Mean(s.game.Utilities(role, s.usual[role], opponents), nil)
	for _, candidate := range spaced(ranked, mostWeighed) {
		if n == 0 {
			break
		}
		trimmed, core := s.trim(role, candidate, opponents)
		alike := func(other set) bool { return 3*coevolve.Shared(core, other) >= 2*max(len(core), len(other)) }
		if len(chosen) == 0 || len(core) > 0 && !slices.ContainsFunc(cores, alike) && s.game.Utilities(role, []set{trimmed}, opponents)[0] > usual {
			chosen, cores, n = append(chosen, trimmed), append(cores, core), n-1
		}
	}
	return chosen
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

// gain returns a change in the log-odds of a bad outcome as a role sees it.
func gain(role coevolve.Role, change float64) float64 {
	if role == decisions {
		return -change
	}
	return change
}

// effect returns how much the attribute at one position adds to a set's log-odds:
// beside its absence or, if its column needs a value, beside the column's usual mix.
func (s *search) effect(role coevolve.Role, full set, at int, opponents []set) float64 {
	side, rest := s.game.Sides[role], coevolve.Without(full, at)
	if !side.Attributes[full[at]].Required {
		return s.logOdds(role, full, opponents) - s.logOdds(role, rest, opponents)
	}
	usual := 0.0
	for a, to := side.Column(full[at]); a < to; a++ {
		usual += side.Share(a, a) * s.logOdds(role, coevolve.With(rest, a), opponents)
	}
	return s.logOdds(role, full, opponents) - usual
}

// logOdds returns the mean log-odds of a bad outcome for one set against its opponents.
func (s *search) logOdds(role coevolve.Role, own set, opponents []set) float64 {
	var sides [2][]set
	sides[role], sides[role.Opponent()] = []set{own}, opponents
	return stat.Mean(slices.Concat(s.game.Engage(sides[conditions], sides[decisions])...), nil)
}
