package whatif

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/whatif/internal/coevolve"
)

const (
	// A heat plays heatSize sets against one opponent, all on the same seed, so that
	// they share their luck. Past mostHeats, a heat has more seeds.
	heatSize, mostHeats = 12, 60
	// climbSteps is how many neighbours are weighed in the search for a challenger.
	climbSteps = 200
	// challengersATruth share one imagined truth, since each takes a fit.
	challengersATruth = 4
)

// A goal is some opponents. A set does as well at it as against the hardest of them.
type goal = []set

// A refinement improves one side in the simulator itself. The surrogate has to span
// every kind of day, and cannot tell apart sets that are all nearly the best.
type refinement struct {
	*explorer
	*form
	rng *rand.Rand
}

// refine spends some simulations on a side's goals, which take turns. It also learns
// from the earlier trials against the side's opponents.
func (x *explorer) refine(ctx context.Context, role coevolve.Role, goals []goal, simulations int) (*form, error) {
	x.opponents[role] = coevolve.Distinct(slices.Concat(x.opponents[role], slices.Concat(goals...)))
	rng := forRefining.stream(x.options.Seed, len(x.trials))
	r := &refinement{x, newForm(x.catalogues[role], role, x.opponents[role], x.typicalCost(), rng), rng}
	r.study(x.trials, x.costs)
	r.settle()
	seeds := 1 + simulations/(heatSize*mostHeats)
	heats := simulations / (heatSize * seeds)
	for heat := range heats {
		g := goals[heat%len(goals)]
		var entrants []set
		if heat < len(goals) {
			entrants = r.favourites(g)
		} else {
			entrants = r.entrants(g, float64(heat)/float64(heats))
		}
		// Every opponent has one heat, and then whichever may be the hardest for a leader.
		opponent, from := r.threat(entrants[rng.IntN(min(len(entrants), 3))], g), len(x.trials)
		if turn := heat/len(goals) - 1; turn >= 0 && turn < len(g) {
			opponent = g[turn]
		}
		var trials []trial
		for i := range seeds {
			for _, own := range entrants {
				trials = append(trials, trial{paired(role, own, opponent), forSimulating.seed(x.options.Seed, from+i)})
			}
		}
		if err := x.run(ctx, trials); err != nil {
			return nil, err
		}
		r.study(x.trials[from:], x.costs[from:])
	}
	x.forms[role] = r.form
	return r.form, nil
}

// favourites opens a goal's heats with the side's finalists and the best of its coevolution.
func (r *refinement) favourites(g goal) []set {
	sets := coevolve.Distinct(slices.Concat(r.list.finalists[r.role], r.list.game.Rank(r.role, r.list.pools[r.role], g)))
	return sets[:min(len(sets), heatSize)]
}

// entrants returns the leaders, of whom there are more as the end nears, and challengers.
func (r *refinement) entrants(g goal, progress float64) []set {
	standings := r.standings(g)
	standings = standings[:min(len(standings), heatSize)]
	entrants := slices.Clone(standings[:min(len(standings), 1+int(progress*progress*heatSize))])
	for i := range heatSize - len(entrants) {
		if i%challengersATruth == challengersATruth-1 {
			r.model.Imagine()
		}
		if challenger, found := r.challenger(standings[r.rng.IntN(len(standings))], g, entrants); found {
			entrants = append(entrants, challenger)
		}
	}
	return entrants
}

// challenger climbs from a set to the best that is not entered, in one truth that fits
// the trials. So a set is tried about as often as it might be the best.
func (r *refinement) challenger(own set, g goal, entered []set) (challenger set, found bool) {
	best := math.Inf(-1)
	for next := range climbSteps {
		other := own
		if next > 0 {
			other = r.Neighbour(own, r.rng)
		}
		if among(other, entered) {
			continue
		}
		if merit := r.imagined(other, g, best); merit > best {
			own, best, found = other, merit, true
		}
	}
	return own, found
}

func among(own set, sets []set) bool {
	return slices.ContainsFunc(sets, func(other set) bool { return slices.Equal(own, other) })
}
