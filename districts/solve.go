package districts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/internal/construct"
	"github.com/dray-fleet/dray/districts/internal/near"
	"github.com/dray-fleet/dray/districts/internal/search"
	"github.com/dray-fleet/dray/districts/learned"
)

// The types that [Solve] takes and gives, so that this is the only import needed.
type (
	// A Problem is a depot, stops and limits.
	Problem = cvrp.Problem
	// A Point is a position in the plane.
	Point = cvrp.Point
	// Routes list each vehicle's stops.
	Routes = cvrp.Routes
)

// A Start is a way to build the first solution.
type Start string

// The starts.
const (
	// Savings is Clarke and Wright's parallel method.
	Savings Start = "savings"
	// Sweep fills vehicles in turn about the depot, and orders each one's stops.
	Sweep Start = "sweep"
	// Hierarchy has one network order the districts, and another route each.
	Hierarchy Start = "hierarchy"
	// Flat has one network route all the stops.
	Flat Start = "flat"
	// None gives each stop a route of its own.
	None Start = "none"
	// Given is the Start of a solution that began from Options.From.
	Given Start = "given"
)

// Starts lists the starts that can be chosen, the default first.
var Starts = []Start{Savings, Sweep, Hierarchy, Flat, None}

// Defaults and limits.
const (
	DefaultTime = 10 * time.Second
	MaxThreads  = 1024
)

// Options vary [Solve]. The zero value searches for DefaultTime on all cores.
type Options struct {
	// Time limits all the stages together. A first solution is made however little there is.
	Time time.Duration
	// Rounds, if set, replaces Time by a number of rounds of search. Equal options then give
	// equal routes, on any number of threads.
	Rounds int
	Start  Start
	// From, if set, is a solution to begin with in place of Start.
	From Routes
	// NoSearch returns the first solution as it is.
	NoSearch bool
	// Learned sets up the Hierarchy and Flat starts. Its Flat, Threads and Seed are ignored.
	Learned learned.Options
	Threads int
	Seed    uint64
}

// A Solution is routes that have passed [cvrp.Problem.Score], and how they came about.
type Solution struct {
	Routes Routes
	Length float64
	// Start made the first solution. It is Savings if the networks ran out of time.
	Start       Start
	StartLength float64
	StartTime   time.Duration
	Rounds      int
}

// ErrVehicles says that no solution was found within the problem's number of vehicles.
// It does not prove that there is none.
var ErrVehicles = errors.New("no solution was found within the limit on vehicles")

// Solve returns short routes for a problem, or an error that says what is wrong with it or the
// options. If ctx ends during the search, it returns the best so far beside ctx's error.
func Solve(ctx context.Context, p *Problem, o Options) (*Solution, error) {
	s := solver{Options: o, problem: p, began: time.Now()}
	if err := s.check(); err != nil {
		return nil, err
	}
	if p.Nodes() == 1 {
		return &Solution{Routes: Routes{}, Start: s.Start}, nil
	}
	routes, err := s.begin(ctx)
	if err = cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	solution := &Solution{Routes: routes, Start: s.Start, StartLength: p.Length(routes), StartTime: time.Since(s.began)}
	if !s.NoSearch && (s.Rounds > 0 || time.Now().Before(s.deadline())) {
		solution.Routes, solution.Rounds = search.Improve(ctx, p, s.neighbours(), routes,
			search.Options{Rounds: s.Rounds, Deadline: s.deadline(), Threads: s.Threads, Seed: s.Seed})
	}
	if solution.Routes == nil || p.Vehicles > 0 && len(solution.Routes) > p.Vehicles {
		return nil, cmp.Or(ctx.Err(), fmt.Errorf("%w, which is %d; %d are enough, and a longer search may find fewer", ErrVehicles, p.Vehicles, len(routes)))
	}
	if solution.Length, err = p.Score(solution.Routes); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBroken, err)
	}
	return solution, ctx.Err()
}

// ErrBroken says that a stage made routes that fail the check, which is a bug.
var ErrBroken = errors.New("the routes that were made are no solution")

type solver struct {
	Options
	problem *Problem
	began   time.Time
	near    near.Lists
}

// check fills in the defaults too.
func (s *solver) check() error {
	s.Start, s.Time, s.Threads = cmp.Or(s.Start, Starts[0]), cmp.Or(s.Time, DefaultTime), cmp.Or(s.Threads, runtime.GOMAXPROCS(0))
	switch {
	case !slices.Contains(Starts, s.Start):
		return fmt.Errorf("the start is %q; it must be one of %v", s.Start, Starts)
	case s.Time < 0 || s.Rounds < 0:
		return fmt.Errorf("the time is %v and the rounds are %d; neither may be negative", s.Time, s.Rounds)
	case s.Threads < 1 || s.Threads > MaxThreads:
		return fmt.Errorf("there are %d threads; there must be from 1 to %d", s.Threads, MaxThreads)
	}
	if err := s.problem.Validate(); err != nil || s.From == nil {
		return err
	}
	// The search can mend too many routes, and nothing else.
	unlimited := *s.problem
	unlimited.Vehicles, s.Start = 0, Given
	if _, err := unlimited.Score(s.From); err != nil {
		return fmt.Errorf("the routes to begin with: %w", err)
	}
	return nil
}

func (s *solver) deadline() time.Time { return s.began.Add(s.Time) }

func (s *solver) neighbours() near.Lists {
	if s.near == nil {
		s.near = near.Find(s.problem, search.Neighbours, s.Threads)
	}
	return s.near
}

// begin makes the first solution, which may have too many routes.
func (s *solver) begin(ctx context.Context) (Routes, error) {
	p := s.problem
	if s.Rounds == 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, s.deadline())
		defer cancel()
	}
	hurry := func() bool { return ctx.Err() != nil }
	switch s.Start {
	case Given:
		return slices.DeleteFunc(slices.Clone(s.From), func(route []int) bool { return len(route) == 0 }), nil
	case None:
		routes := make(Routes, p.Nodes()-1)
		for i := range routes {
			routes[i] = []int{i + 1}
		}
		return routes, nil
	case Sweep:
		if p.Points == nil {
			return nil, errors.New("a sweep needs the stops' coordinates, and this problem has only distances")
		}
		return construct.Sweep(p, hurry), nil
	case Hierarchy, Flat:
		s.Learned.Flat, s.Learned.Threads, s.Learned.Seed = s.Start == Flat, s.Threads, s.Seed
		if result, err := learned.Solve(ctx, p, s.Learned); result.Routes != nil {
			return result.Routes, nil
		} else if !hurry() {
			return nil, err
		}
		s.Start = Savings
	}
	return construct.Savings(p, s.neighbours, hurry), nil
}
