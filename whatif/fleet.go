package whatif

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/whatif/internal/coevolve"
)

// What a fleet's figures measure.
const (
	latenessOutcome = "lateness"
	costOutcome     = "cost"
)

// A Fleet is a day with all that may go wrong on it and all that may be done about that.
type Fleet struct {
	name       string
	setup      *freight.Setup
	spec       FleetSpec
	catalogues [2]*catalogue
}

// NewFleet prepares the what-if of a day. The name is for reports.
func NewFleet(setup *freight.Setup, name string, spec FleetSpec) (*Fleet, error) {
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	tooMany := fmt.Errorf("%s: its %s and their trucks make more than %d conditions and decisions; take a part of the day",
		name, counted(len(setup.Day.Terminals), "terminal"), MaxAttributes)
	switch {
	case len(setup.Day.Orders) == 0:
		return nil, fmt.Errorf("%s has no orders, so nothing can be late", name)
	case len(setup.Day.Terminals) > MaxAttributes:
		return nil, tooMany
	}
	f := &Fleet{name: name, setup: setup, spec: spec}
	f.catalogues = [2]*catalogue{disruptionsOf(setup, spec.Budgets.Disruptions, spec.Severity), measuresFor(setup, &spec)}
	switch c, d := len(f.catalogues[conditions].words), len(f.catalogues[decisions].words); {
	case c == 0:
		return nil, errors.New("nothing can go wrong; give some kind of disruption a severity above 0")
	case d == 0:
		return nil, fmt.Errorf("%s leaves nothing to decide within the budgets; allow some charters or shifts", name)
	case c+d > MaxAttributes:
		return nil, tooMany
	}
	return f, nil
}

// A Check says how a fleet's findings were checked in the simulator.
type Check struct {
	Market   string   `json:"market"`
	Budgets  Budgets  `json:"budgets"`
	Severity Severity `json:"severity"`
	// Simulations counts those of the search and of the check.
	Simulations int `json:"simulations"`
	// Seeds is how many the figures are means over. The search met none of them.
	Seeds int `json:"seeds"`
	// Rematch is set if a random search was asked for.
	Rematch *Rematch `json:"rematch,omitempty"`
}

// The check plays each finalist, and the day as it is, against each. It takes
// checkShare of the simulations, but at least leastSeeds and at most mostSeeds a pairing.
const (
	checkPairings         = (1 + mostRisks) * (1 + mostResponses)
	checkShare            = 0.15
	leastSeeds, mostSeeds = 2, 50
)

// checkSeeds returns how many seeds each pairing is sure of.
func (f *Fleet) checkSeeds() int {
	return min(max(int(checkShare*float64(f.spec.Simulations))/checkPairings, leastSeeds), mostSeeds)
}

// searchSimulations returns how many are left for the search.
func (f *Fleet) searchSimulations() int { return f.spec.Simulations - f.checkSeeds()*checkPairings }

// Advise builds a history by simulation, coevolves on a surrogate of it, refines the
// best in the simulator, and checks the finalists on fresh seeds. If nothing is found
// that hurts, the result says so in its Refusal.
func (f *Fleet) Advise(ctx context.Context, o Options) (*Result, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	x := &explorer{simulator: &simulator{Fleet: f, options: &o}}
	if err := x.explore(ctx, f.searchSimulations()); err != nil {
		return nil, err
	}
	r := newResult(FromFleet, f.name, o.Seed)
	r.Rows, r.Conditions, r.Decisions = len(x.trials), len(f.catalogues[conditions].words), len(f.catalogues[decisions].words)
	r.Surrogate, r.Outcome = x.account, x.outcome()
	if slices.Max(x.costs) == 0 {
		r.Refusal = "nothing was late on any simulated day; allow more disruptions or harder ones"
		return r, nil
	}
	unchecked := *r
	err := x.check(ctx, r)
	if err != nil {
		return nil, err
	}
	if r.weighDoubt(&unchecked); r.Refusal == "" && f.spec.Random {
		if r.Check.Rematch, err = x.rematch(ctx, r); err != nil {
			return nil, err
		}
	}
	r.Outcome = x.outcome()
	return r, nil
}

// weighDoubt deals with a surrogate that does not beat chance. The findings were refined and
// measured in the simulator, so they stand if they hurt there. Otherwise the check is undone.
func (r *Result) weighDoubt(unchecked *Result) {
	switch doubt := r.Surrogate.doubt(); {
	case doubt == "":
	case r.Risks[0].Usual.Value > r.Usual.Value:
		r.Notes = append(r.Notes, "The surrogate does not beat chance, so worse risks and better responses may have been missed; more simulations help. The figures are the simulator's, and hold.")
	default:
		*r = *unchecked
		r.Refusal = doubt
	}
}

// check gives a result the explorer's finalists, with their figures in the simulator.
func (x *explorer) check(ctx context.Context, r *Result) error {
	var sets [2][]set
	for role, finalists := range x.list.finalists {
		sets[role] = slices.Concat([]set{nil}, finalists)
	}
	seeds := min((x.spec.Simulations-x.played)/(len(sets[conditions])*len(sets[decisions])), mostSeeds)
	trials := x.pairings(sets, seeds, forChecking)
	days, err := x.play(ctx, trials)
	if err != nil {
		return err
	}
	// A few seeds alone would often crown a fluke, so the search's trials have a say too.
	var favourites [2]set
	for role, g := range [2]goal{conditions: {nil}, decisions: x.list.finalists[conditions]} {
		form := x.forms[role]
		form.opponents = slices.Concat(form.opponents, g)
		form.study(trials, costsOf(days))
		favourites[role] = form.ranked(x.list.finalists[role], g)[0]
	}
	r.rank(x.list.findings(x.factor), tabulate(days, len(sets[decisions]), seeds, sumUp), favourites)
	r.Interactions, r.Fitness, r.Experiments = x.list.interactions(), x.experiment.Fitness, []Experiment{x.experiment}
	r.Check = &Check{Market: cmp.Or(x.spec.Run.Market, market.FirstFree), Budgets: x.spec.Budgets, Severity: x.spec.Severity, Simulations: x.played, Seeds: seeds}
	if worst(r.Responses[0].Against).Value >= r.Risks[0].Usual.Value {
		r.Notes = append(r.Notes, "In the simulator, no response did better in its worst case than doing nothing.")
	}
	if r.promoted() {
		r.Notes = append(r.Notes, "Where the fresh seeds cannot tell findings apart, the first place goes by all the simulations.")
	}
	return nil
}

// factor returns what a part does to the cost. A response's is that on its worst case,
// by the refinement, since most are too small for the surrogate to tell.
func (x *explorer) factor(role coevolve.Role, finalist set, at int) float64 {
	if role == conditions {
		return x.list.factor(role, finalist, at)
	}
	form, risks := x.forms[decisions], x.list.finalists[conditions]
	return form.cost(finalist, risks) / form.cost(coevolve.Without(finalist, at), risks)
}

// A Case is a day on which one of a result's risks has come true.
type Case struct {
	// Name is such as "risk-1" or "risk-1-answered".
	Name string
	Day  *freight.Day
	// Policies lists the response's changes of policy, which a day cannot hold, as --policy takes them.
	Policies []string
}

// Cases returns each risk of one of the fleet's own results as two days: with
// nothing done, and with its best response. They are those of the check's first seed.
func (f *Fleet) Cases(r *Result) (cases []Case) {
	add := func(name string, c, d set) {
		s := f.stage([2]set{c, d}, forChecking.seed(r.Seed, 0))
		cases = append(cases, Case{name, &s.Day, s.switched})
	}
	for i, risk := range r.Risks {
		add(fmt.Sprintf("risk-%d", i+1), risk.set, nil)
		add(fmt.Sprintf("risk-%d-answered", i+1), risk.set, r.Responses[best(risk.Against)].set)
	}
	return cases
}
