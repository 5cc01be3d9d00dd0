package whatif

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/whatif/internal/coevolve"
	"github.com/dray-fleet/dray/whatif/internal/surrogate"
)

// The first round of simulations is drawn at random, and takes firstShare of them.
// Each later one tries what the search then favours.
const (
	firstShare  = 0.35
	laterRounds = 5
)

// An explorer builds a fleet's history in rounds, searching on it after each.
type explorer struct {
	*simulator
	trials []trial
	costs  []float64

	// The rest is from the latest search.
	account    *Surrogate
	experiment Experiment
	list       *shortlist
}

func (x *explorer) explore(ctx context.Context, simulations int) error {
	first := int(firstShare * float64(simulations))
	for round := range 1 + laterRounds {
		rng := forSampling.stream(x.options.Seed, round)
		trials := make([]trial, first+(simulations-first)*round/laterRounds-len(x.trials))
		for i := range trials {
			trials[i] = trial{x.sample(rng), forSimulating.seed(x.options.Seed, len(x.trials)+i)}
		}
		kpis, err := x.play(ctx, trials)
		if err != nil {
			return err
		}
		for i := range trials {
			x.trials, x.costs = append(x.trials, trials[i]), append(x.costs, kpis[i].Cost.Total)
		}
		if err := x.learn(ctx, round); err != nil {
			return err
		}
	}
	return nil
}

// idleShare of the trials have nothing decided, since that is what risks are ranked by.
const idleShare = 0.25

// sample draws the conditions and decisions of a trial.
func (x *explorer) sample(rng *rand.Rand) (sets [2]set) {
	for _, role := range roles {
		if x.list == nil {
			sets[role] = x.draw(role, rng)
			continue
		}
		favourites := x.list.favourites[role]
		// The lower of two ranks leans to the fittest, and a mutation keeps others in sight.
		if sets[role] = favourites[min(rng.IntN(len(favourites)), rng.IntN(len(favourites)))]; rng.IntN(2) == 0 {
			sets[role] = x.list.game.Sides[role].Mutate(sets[role], rng)
		}
	}
	if rng.Float64() < idleShare {
		sets[decisions] = nil
	}
	return sets
}

// draw returns a random set. It spends the budgets of disruptions and of charters in
// full, since those can hardly fail to serve their side, and each other half the time.
func (f *Fleet) draw(role coevolve.Role, rng *rand.Rand) set {
	space := &f.catalogues[role].Space
	budgets := slices.Clone(space.Budgets)
	for i, budget := range budgets {
		if role == decisions && i != charterBudget && budget > 0 && rng.IntN(2) == 0 {
			budgets[i] = rng.IntN(budget)
		}
	}
	return space.Draw(rng, budgets)
}

// evidence returns the trials in random order. A day is bad by degrees: its odds are
// its cost over the typical cost. So log-odds are log costs, and effects multiply.
func (x *explorer) evidence(round int) *evidence {
	typical := 0.0
	for _, cost := range x.costs {
		typical += math.Log1p(cost) / float64(len(x.costs))
	}
	e := &evidence{vocabularies: [2]*vocabulary{&x.catalogues[conditions].vocabulary, &x.catalogues[decisions].vocabulary}}
	e.usual = [2][]set{{nil}, {nil}}
	for group, i := range forSplit.stream(x.options.Seed, round).Perm(len(x.trials)) {
		e.add(x.trials[i].sets, surrogate.Row{Bad: surrogate.Chance(math.Log1p(x.costs[i]) - typical), Group: int32(group)}, i+1)
	}
	return e
}

// learn tests the surrogates, fits the best to all the trials, and searches on it.
func (x *explorer) learn(ctx context.Context, round int) (err error) {
	e, o := x.evidence(round), x.options
	// AUC sees only which side of typical a day is on; the loss also sees how far.
	if x.account, err = e.contest(ctx, o, func(s *Score) float64 { return -s.LogLoss }); err != nil {
		return err
	}
	x.account.HeldOut = "simulated days, drawn at random; bad is worse than typical"
	x.account.model = surrogate.Learn(x.account.Name, e.rows, len(x.account.words), forLearning.seed(o.Seed, 0))
	s := newSearch(e, x.account.model, o)
	// The budgets keep sets realistic, so the plain fitness serves.
	match, experiment, err := s.play(ctx, variants[0], o.Seed)
	if err != nil {
		return err
	}
	x.experiment = experiment
	x.list, err = s.shortlist(ctx, match, o.Seed)
	return err
}

// doubt says why the history supports no advice, or returns "".
func (x *explorer) doubt() string {
	if slices.Max(x.costs) == 0 {
		return "nothing was late on any simulated day; allow more disruptions or harder ones"
	}
	return x.account.doubt()
}
