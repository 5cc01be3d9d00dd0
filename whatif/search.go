package whatif

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/dray-fleet/dray/internal/parallel"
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
	_ = parallel.Each(o.threads(), len(roles), func(_, i int) error { // Nothing here fails.
		role := roles[i]
		s.game.Sides[role] = coevolve.NewSide(&e.vocabularies[role].Space, e.sets[role])
		// A long history is ranked in parts, to bound the table of engagements.
		for part := range slices.Chunk(s.game.Sides[role].Proposable(), 20*o.Population) {
			ranked := s.game.Rank(role, slices.Concat(s.first[role], part), e.usual[role.Opponent()])
			s.first[role] = ranked[:min(len(ranked), o.Population)]
		}
		return nil
	})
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

// playAll runs the paper's experiments. If no set can be too long, those with the length
// penalty would repeat those without it, move for move.
func (s *search) playAll(ctx context.Context, o *Options) ([]*coevolve.Match, []Experiment, error) {
	matches, experiments := make([]*coevolve.Match, len(variants)), make([]Experiment, len(variants))
	bounded := !slices.ContainsFunc(s.game.Sides[:], (*coevolve.Side).CanOutgrow)
	err := parallel.Each(o.threads(), len(variants), func(_, i int) (err error) {
		if !bounded || !variants[i].Length {
			matches[i], experiments[i], err = s.play(ctx, variants[i], o.Seed)
		}
		return err
	})
	for i, v := range variants {
		if bounded && v.Length {
			matches[i], experiments[i] = matches[i-1], experiments[i-1]
			experiments[i].Name, experiments[i].Fitness = v.experiment, v.name
		}
	}
	return matches, experiments, err
}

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
