package whatif

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/whatif/internal/coevolve"
)

// A Rematch sets the best findings beside random search's, on seeds that had no part
// in choosing either.
type Rematch struct {
	// Simulations is how many random search had for each side.
	Simulations int `json:"simulations"`
	Seeds       int `json:"seeds"`
	// Risk is the figure of the first risk, and RandomRisk that of the worst conditions
	// that random search found, both with nothing done.
	Risk       Figure `json:"risk"`
	RandomRisk Figure `json:"random_risk"`
	// Nothing, Response and RandomResponse are worst cases over all those risks: of
	// doing nothing, of the first response, and of random search's best decisions.
	Nothing        Figure `json:"nothing"`
	Response       Figure `json:"response"`
	RandomResponse Figure `json:"random_response"`
	// Lead is RandomResponse less Response. Its margin is that of the seeds' own
	// differences, and so is narrower than theirs.
	Lead Figure `json:"lead"`
}

// rematch runs two random searches: for conditions with nothing done, and for
// decisions against the worst of those.
func (s *simulator) rematch(ctx context.Context, r *Result) (*Rematch, error) {
	risk, err := s.searchAtRandom(ctx, conditions, nil)
	if err != nil {
		return nil, err
	}
	response, err := s.searchAtRandom(ctx, decisions, risk)
	if err != nil {
		return nil, err
	}
	sets := [2][]set{conditions: {risk}, decisions: {nil, r.Responses[0].set, response}}
	for _, found := range r.Risks {
		sets[conditions] = append(sets[conditions], found.set)
	}
	// Good responses differ by a hundredth or two, which takes many seeds to see.
	m := &Rematch{Simulations: s.spec.Simulations, Seeds: min(6*s.checkSeeds(), mostSeeds)}
	played, err := s.play(ctx, s.pairings(sets, m.Seeds, forRematch))
	if err != nil {
		return nil, err
	}
	days := tabulate(played, len(sets[decisions]), m.Seeds, slices.Clone)
	worstCase := func(j int) []freight.KPIs {
		return slices.MaxFunc(days, func(a, b [][]freight.KPIs) int { return byValue(sumUp(a[j]), sumUp(b[j])) })[j]
	}
	found, rival := worstCase(1), worstCase(2)
	m.RandomRisk, m.Risk = sumUp(days[0][0]), sumUp(days[1][0])
	m.Nothing, m.Response, m.RandomResponse = sumUp(worstCase(0)), sumUp(found), sumUp(rival)
	leads := costsOf(rival)
	floats.Sub(leads, costsOf(found))
	m.Lead = Figure{Value: m.RandomResponse.Value - m.Response.Value, Margin: margin(leads)}
	return m, nil
}

// searchAtRandom spends the whole of the simulations on one side. It plays random
// sets once each and then, like the check, plays the best again on several seeds, so
// that it does not settle on a fluke.
func (s *simulator) searchAtRandom(ctx context.Context, role coevolve.Role, opponent set) (set, error) {
	seeds, rng := s.checkSeeds(), forRandomSearch.stream(s.options.Seed, int(role))
	trials := make([]trial, s.searchSimulations())
	for i := range trials {
		trials[i] = trial{paired(role, s.draw(role, rng), opponent), rng.Uint64()}
	}
	kpis, err := s.play(ctx, trials)
	if err != nil {
		return nil, err
	}
	sets := paired(role, nil, []set{opponent})
	for _, i := range coevolve.BestFirst(len(trials), func(i int) float64 { return gain(role, kpis[i].Cost.Total) })[:checkPairings] {
		sets[role] = append(sets[role], trials[i].sets[role])
	}
	table, err := s.cross(ctx, sets, seeds, forRandomChecking)
	if err != nil {
		return nil, err
	}
	figures := slices.Concat(table...)
	return sets[role][coevolve.BestFirst(len(figures), func(i int) float64 { return gain(role, figures[i].Value) })[0]], nil
}
