package whatif

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/whatif/internal/coevolve"
	"github.com/dray-fleet/dray/whatif/internal/surrogate"
)

// The shares of the search's simulations. The first are drawn at random, and the next
// in rounds from what the coevolution favours. The rest go to refining each side in
// turn, twice; the responses have what is left over the second time. They get most,
// since the worst risks stand out early and the best responses differ by less than the noise.
const (
	randomShare               = 0.2
	guidedShare, guidedRounds = 0.1, 2
	firstRisksShare           = 0.14
	firstResponsesShare       = 0.2
	secondRisksShare          = 0.07
)

// An explorer builds a fleet's history in rounds, searching on it after each.
type explorer struct {
	*simulator
	trials []trial
	costs  []float64
	// opponents holds those against which each side has been refined, and proven the
	// finalists that came of it.
	opponents, proven [2][]set
	// forms holds each side's latest.
	forms [2]*form

	// The rest is from the latest search.
	account    *Surrogate
	experiment Experiment
	list       *shortlist
}

func (x *explorer) explore(ctx context.Context, simulations int) error {
	share := func(share float64) int { return int(share * float64(simulations)) }
	for round := range 1 + guidedRounds {
		rng, trials := forSampling.stream(x.options.Seed, round), make([]trial, share(guidedShare)/guidedRounds)
		if round == 0 {
			trials = make([]trial, share(randomShare))
		}
		for i := range trials {
			trials[i] = trial{x.sample(rng), forSimulating.seed(x.options.Seed, len(x.trials)+i)}
		}
		if err := x.run(ctx, trials); err != nil {
			return err
		}
		if err := x.learn(ctx); err != nil {
			return err
		}
	}
	if err := x.refineRisks(ctx, []goal{{nil}, {x.list.safest()}}, share(firstRisksShare)); err != nil {
		return err
	}
	if err := x.refineResponses(ctx, share(firstResponsesShare)); err != nil {
		return err
	}
	if err := x.refineRisks(ctx, []goal{{x.proven[decisions][0]}}, share(secondRisksShare)); err != nil {
		return err
	}
	return x.refineResponses(ctx, simulations-x.played)
}

// refineRisks proves the worst risks with nothing done, and the worst for each response that they have met.
func (x *explorer) refineRisks(ctx context.Context, goals []goal, simulations int) error {
	form, err := x.refine(ctx, conditions, goals, simulations)
	if err != nil {
		return err
	}
	risks := form.winners(goal{nil}, plainRisks)
	for _, response := range slices.Backward(form.opponents[1:]) {
		risks = append(risks, form.winners(goal{response}, 1)...)
	}
	x.proven[conditions] = coevolve.Distinct(risks)
	return x.learn(ctx)
}

// refineResponses proves the responses whose worst cases among the risks are least bad, and the best for each risk.
func (x *explorer) refineResponses(ctx context.Context, simulations int) error {
	risks := x.list.finalists[conditions]
	form, err := x.refine(ctx, decisions, []goal{risks}, simulations)
	if err != nil {
		return err
	}
	responses := form.winners(risks, broadResponses)
	for _, risk := range risks {
		responses = coevolve.Distinct(append(responses, form.winners(goal{risk}, 1)...))
	}
	x.proven = [2][]set{risks, responses[:min(len(responses), mostResponses)]}
	return x.learn(ctx)
}

// typicalCost returns the median of the trials' costs with nothing done, plus 1.
func (x *explorer) typicalCost() float64 {
	idle := []float64{0}
	for i, t := range x.trials {
		if len(t.sets[decisions]) == 0 {
			idle = append(idle, x.costs[i])
		}
	}
	slices.Sort(idle)
	return 1 + idle[len(idle)/2]
}

// run plays some trials, and adds them to the history.
func (x *explorer) run(ctx context.Context, trials []trial) error {
	kpis, err := x.play(ctx, trials)
	x.trials, x.costs = append(x.trials, trials...), append(x.costs, costsOf(kpis)...)
	return err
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

// evidence returns the trials with each seed's together, and the seeds in random order.
// A day is bad by degrees: its odds are its cost over the typical cost. So log-odds
// are log costs, and effects multiply.
func (x *explorer) evidence() *evidence {
	typical := 0.0
	for _, cost := range x.costs {
		typical += math.Log1p(cost) / float64(len(x.costs))
	}
	e := &evidence{vocabularies: [2]*vocabulary{&x.catalogues[conditions].vocabulary, &x.catalogues[decisions].vocabulary}}
	e.usual = [2][]set{{nil}, {nil}}
	seeds, trials := sortInto(len(x.trials), func(i int) uint64 { return x.trials[i].seed })
	for group, at := range forSplit.stream(x.options.Seed, len(x.trials)).Perm(len(seeds)) {
		for _, i := range trials[seeds[at]] {
			e.add(x.trials[i].sets, surrogate.Row{Bad: surrogate.Chance(math.Log1p(x.costs[i]) - typical), Group: int32(group)}, i+1)
		}
	}
	return e
}

// learn tests the surrogates, fits the best to all the trials, and searches on it.
func (x *explorer) learn(ctx context.Context) (err error) {
	e, o := x.evidence(), x.options
	// AUC sees only which side of typical a day is on; the loss also sees how far.
	if x.account, err = e.contest(ctx, o, func(s *Score) float64 { return -s.LogLoss }); err != nil {
		return err
	}
	x.account.HeldOut = "simulated days, in whole seeds drawn at random; bad is worse than typical"
	x.account.model = surrogate.Learn(x.account.Name, e.rows, len(x.account.words), forLearning.seed(o.Seed, 0))
	s := newSearch(e, x.account.model, o)
	// The budgets keep sets realistic, so the plain fitness serves.
	match, experiment, err := s.play(ctx, variants[0], o.Seed)
	if err != nil {
		return err
	}
	x.experiment = experiment
	x.list, err = s.shortlist(ctx, match, x.proven, o.Seed)
	return err
}
