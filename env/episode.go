package env

import (
	"context"
	"errors"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// ErrOver is the error of a step when no day is in progress.
var ErrOver = errors.New("no day is in progress; reset first")

// An Episode is a day that stops at each choice of an order.
type Episode struct {
	day  *sim.Direct
	view *policy.View
	// charged holds each trip's lateness as rewards have counted it, and spare is room for the next count.
	charged, spare []float64
}

// An Outcome is what came of one choice.
type Outcome struct {
	// Reward is minus the real lateness of the order taken, corrected for what
	// disruptions have since done to earlier ones. A day's rewards add up to minus its lateness.
	Reward float64
	// Illegal says that the action was not on the shortlist, and that the truck
	// took the shortlist's first order instead.
	Illegal bool
}

// Begin runs a day up to its first choice. Each truck is shown as much as scope asks for.
func Begin(ctx context.Context, setup *freight.Setup, scope policy.Scope, seed uint64) (*Episode, error) {
	// The trucks need a policy only for its scope: Step chooses for them.
	options := sim.With(policy.Ranked(scope, nil))
	options.Seed = seed
	day, err := sim.NewDirect(setup, options)
	if err != nil {
		return nil, err
	}
	view, err := day.Next(ctx)
	if err != nil {
		return nil, err
	}
	return &Episode{day: day, view: view}, nil
}

// View returns what the truck that must choose sees, or nil once the day is over.
// It is valid until the next step.
func (e *Episode) View() *policy.View { return e.view }

// Step has that truck take the order at a position of its shortlist, and runs on to the next choice.
func (e *Episode) Step(ctx context.Context, action int64) (outcome Outcome, err error) {
	if e.view == nil {
		return outcome, ErrOver
	}
	if action < 0 || action >= int64(len(e.view.Jobs)) {
		action, outcome.Illegal = 0, true
	}
	e.day.Take(int(action))
	e.view, err = e.day.Next(ctx)
	outcome.Reward -= e.charge()
	return outcome, err
}

// charge returns the lateness that no reward has counted yet. It goes trip by
// trip, so that without disruptions the rewards' sum has no rounding of its own.
func (e *Episode) charge() (minutes float64) {
	latest := e.day.World().AppendLateness(e.spare[:0])
	for i, lateness := range latest {
		if i < len(e.charged) {
			lateness -= e.charged[i]
		}
		minutes += lateness
	}
	e.charged, e.spare = latest, e.charged
	return minutes
}

// Plan returns what has been done so far.
func (e *Episode) Plan() *freight.Plan { return e.day.World().Plan() }

// OneDay is a [sim.Source] that gives the same day for every seed.
type OneDay struct{ Day *freight.Day }

// Generate implements [sim.Source].
func (o OneDay) Generate(uint64) (*freight.Day, error) { return o.Day, nil }
