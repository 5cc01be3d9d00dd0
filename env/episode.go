package env

import (
	"context"
	"errors"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// ErrOver is the error of a step when no day is in progress.
var ErrOver = errors.New("no day is in progress; reset first")

// Markets lists the markets that an episode may have, the default first.
func Markets() []string { return []string{market.FirstFree, market.Auction} }

// An Episode is a day that stops at each choice of an order, or at each auction.
type Episode struct {
	day   *sim.Direct
	views []*policy.View
	// trips counts those that rewards have seen, of which a disruption may yet change those under way.
	trips    int
	underWay []charge
}

// A charge is a trip's lateness as rewards have counted it.
type charge struct {
	trip    int
	minutes float64
}

// An Outcome is what came of one step.
type Outcome struct {
	// Reward is minus the real lateness of the orders set off for, corrected for what
	// disruptions have since done to earlier ones. A day's rewards add up to minus its lateness.
	Reward float64
	// Illegal says that an action was not on the shortlist, or that a truck passed
	// when it might not, and that it chose the shortlist's first order instead.
	Illegal bool
}

// Begin runs a day up to its first choice, under one of [Markets]. Each truck is
// shown as much as scope asks for, and the options' policies play no part.
func Begin(ctx context.Context, setup *freight.Setup, scope policy.Scope, options sim.Options) (*Episode, error) {
	options.Policies = policy.Mix{Default: policy.Ranked(scope, nil)}
	day, err := sim.NewDirect(setup, options)
	if err != nil {
		return nil, err
	}
	e := &Episode{day: day}
	_, err = e.advance(ctx)
	return e, err
}

// Views returns what each truck that must now choose sees: one under first-free,
// and none once the day is over. They are valid until the next step.
func (e *Episode) Views() []*policy.View { return e.views }

// View returns the first of [Episode.Views], or nil.
func (e *Episode) View() *policy.View {
	if len(e.views) == 0 {
		return nil
	}
	return e.views[0]
}

// Step has the truck that is free first take the order at a position of its
// shortlist, and runs on to the next choice.
func (e *Episode) Step(ctx context.Context, action int64) (outcome Outcome, err error) {
	switch view := e.View(); {
	case view == nil:
		return outcome, ErrOver
	case view.Auction:
		return outcome, errors.New("an auction takes bids, not an action")
	case action < 0 || action >= int64(len(view.Jobs)):
		action, outcome.Illegal = 0, true
	}
	e.day.Take(int(action))
	outcome.Reward, err = e.advance(ctx)
	return outcome, err
}

// advance runs on to the next choice, and returns the reward for the way there.
func (e *Episode) advance(ctx context.Context) (reward float64, err error) {
	e.views, err = e.day.Together(ctx, e.views)
	return 0 - e.charge(), err // never −0
}

// charge returns the lateness that no reward has counted yet. It goes trip by
// trip, so that without disruptions the rewards' sum has no rounding of its own.
func (e *Episode) charge() (minutes float64) {
	world := e.day.World()
	for ; e.trips < world.Trips(); e.trips++ {
		e.underWay = append(e.underWay, charge{trip: e.trips})
	}
	still := e.underWay[:0]
	for _, before := range e.underWay {
		_, _, trip, cut := world.Trip(before.trip)
		lateness := trip.Lateness
		if cut {
			lateness = 0
		}
		if minutes += lateness - before.minutes; len(e.views) > 0 && trip.Finish >= e.views[0].Now {
			still = append(still, charge{before.trip, lateness})
		}
	}
	e.underWay = still
	return minutes
}

// Plan returns what has been done so far.
func (e *Episode) Plan() *freight.Plan { return e.day.World().Plan() }

// OneDay is a [sim.Source] that gives the same day for every seed.
type OneDay struct{ Day *freight.Day }

// Generate implements [sim.Source].
func (o OneDay) Generate(uint64) (*freight.Day, error) { return o.Day, nil }
