package whatif

import (
	"cmp"
	"errors"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/valid"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// Limits on a fleet's what-if.
const (
	MinSimulations = 400
	MaxSimulations = 1_000_000
	MaxBudget      = 100
)

// Budgets say how much may go wrong at once, and how much may be done about it.
type Budgets struct {
	Disruptions int `json:"disruptions"`
	// Charters is how many trucks may be hired, Shifts how many may start at another
	// time, and Homes how many from another terminal.
	Charters int `json:"charters"`
	Shifts   int `json:"shifts"`
	Homes    int `json:"homes"`
	// Policies is how many types of truck may change their policy.
	Policies int `json:"policies"`
}

// The budgets of the decisions, by position.
const (
	charterBudget = iota
	shiftBudget
	homeBudget
	policyBudget
	decisionBudgets
)

func (b *Budgets) ofDecisions() []int {
	return []int{charterBudget: b.Charters, shiftBudget: b.Shifts, homeBudget: b.Homes, policyBudget: b.Policies}
}

func (b *Budgets) words() string {
	var allowed []string
	for i, noun := range []string{"charter", "moved shift", "moved home", "policy change"} {
		if n := b.ofDecisions()[i]; n > 0 {
			allowed = append(allowed, counted(n, noun))
		}
	}
	return counted(b.Disruptions, "disruption") + " against " + listed(allowed)
}

// Severity says how hard one disruption of each kind strikes. A zero leaves the kind out.
type Severity struct {
	// Broken is how many trucks of a type break down together.
	Broken int `json:"broken"`
	// Surge is the share by which a zone's orders for the day grow.
	Surge float64 `json:"surge"`
	// Delay is the minutes for which a terminal holds each truck.
	Delay float64 `json:"delay"`
	// Slowdown is the share of their speed that the roads lose.
	Slowdown float64 `json:"slowdown"`
	// Notice is how many minutes before their deadlines orders become known.
	Notice float64 `json:"notice"`
}

// A NamedPolicy is one that a type of truck may change to.
type NamedPolicy struct {
	// Name is as --policy takes it.
	Name   string
	Policy policy.Policy
}

// A FleetSpec says what may happen to a day, and how much simulating to spend on it.
type FleetSpec struct {
	// Run gives the market and the trucks' usual policies. Its seed is not used.
	Run sim.Options
	// Alternatives are the policies to try.
	Alternatives []NamedPolicy
	Budgets      Budgets
	Severity     Severity
	// Simulations is the most days that are played, the check included.
	Simulations int
	// Random also runs a random search, with twice as many again, to compare with.
	Random bool
	// OnProgress, if set, is told how many days have been played, by one goroutine at a time.
	OnProgress func(played int)
}

// DefaultFleetSpec returns a spec for the shipped policy under the auction, with no alternatives to it.
func DefaultFleetSpec() FleetSpec {
	return FleetSpec{
		Run:         sim.Options{Policies: policy.Mix{Default: policy.Default()}, Market: market.Auction},
		Budgets:     Budgets{Disruptions: 4, Charters: 3, Shifts: 3, Homes: 2, Policies: 1},
		Severity:    Severity{Broken: 1, Surge: 0.05, Delay: 15, Slowdown: 0.15, Notice: 60},
		Simulations: 2000,
	}
}

// Validate says what is wrong with the spec, as far as it shows without the day.
func (s *FleetSpec) Validate() error {
	b, v := &s.Budgets, &s.Severity
	var idle error
	if slices.Max(b.ofDecisions()) <= 0 {
		idle = errors.New("nothing may be decided; allow some charters, shifts, homes or policies")
	}
	return errors.Join(
		valid.Within("simulations", s.Simulations, MinSimulations, MaxSimulations),
		valid.Within("disruptions", b.Disruptions, 1, MaxBudget),
		cmp.Or(errors.Join(
			valid.Within("charters", b.Charters, 0, MaxBudget), valid.Within("shifts", b.Shifts, 0, MaxBudget),
			valid.Within("homes", b.Homes, 0, MaxBudget), valid.Within("policies", b.Policies, 0, MaxBudget),
		), idle),
		valid.Within("broken", v.Broken, 0, freight.MaxTrucks), valid.Within("surge", v.Surge, 0, 1), valid.Within("terminal-delay", v.Delay, 0, minutesPerDay),
		valid.Within("slowdown", v.Slowdown, 0, 0.9), valid.Within("notice", v.Notice, 0, minutesPerDay),
	)
}

// DefaultFleetOptions returns the options that suit a fleet, whose sets are small
// and whose search is run again after each round of simulations.
func DefaultFleetOptions() Options { return Options{Surrogate: Best, Population: 50, Generations: 50} }
