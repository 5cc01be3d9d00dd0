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
	for _, role := range roles {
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
	sides := paired(role, []set{own}, opponents)
	return stat.Mean(slices.Concat(s.game.Engage(sides[conditions], sides[decisions])...), nil)
}
