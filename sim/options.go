package sim

import (
	"fmt"
	"time"

	"github.com/dray-fleet/dray/dispatcher"
	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/schedule"
	"github.com/dray-fleet/dray/truck"
)

// Options say how a day is run, on either engine.
type Options struct {
	Policies policy.Mix
	// Market is one of [market.Names]; empty means [market.FirstFree].
	Market string
	Dials  market.Dials
	// Foresight enters the trucks' quotes in trades. Nil is the shipped one.
	Foresight *schedule.Foresight
	// Time, if positive, has the trucks trade until the run has taken that long, in
	// place of a count of rounds. The plan then no longer repeats.
	Time time.Duration
	// Seed feeds trading, and the policies that draw random numbers.
	Seed uint64
	// Observer, if set, is shown the board's messages. See [EventLog].
	Observer market.Observer
	// Timelines asks for each truck's day, step by step, in the plan.
	Timelines bool
	// Traffic asks for the count of messages among the KPIs.
	Traffic bool
	// Speed, if positive, holds the run to the wall clock, at so many times real time.
	Speed float64
}

// With returns the options under which every truck follows one policy.
func With(p policy.Policy) Options { return Options{Policies: policy.Mix{Default: p}} }

// looksAhead reports whether a truck can stand free while an order that it could do waits.
func (o *Options) looksAhead() bool {
	return o.Market != "" && o.Market != market.FirstFree || o.Dials.Delay > 0 || o.Dials.Loss > 0
}

func (o *Options) board() dispatcher.Options {
	return dispatcher.Options{Market: o.Market, Dials: o.Dials, Seed: o.Seed, Observer: o.Observer}
}

func (o *Options) mind(truckType string) truck.Mind {
	mind := truck.Mind{Policy: o.Policies.For(truckType), Foresight: o.Foresight}
	if mind.Foresight == nil && o.Market == market.Trading {
		mind.Foresight = schedule.DefaultForesight()
	}
	return mind
}

// ExpectedNews returns how much news a day will bring, in the unit of [exchange.Rounds], for sharing out time.
func ExpectedNews(setup *freight.Setup) float64 {
	news := exchange.OrderNews * float64(len(setup.Jobs))
	if setup.Day.Disruptions != nil {
		news += 2 * exchange.MishapNews * float64(len(setup.Jobs)) // a start and a finish may each be a surprise
	}
	return news
}

// NewFleet returns a day's trucks, and a board that they have all joined.
func NewFleet(setup *freight.Setup, options Options) (*dispatcher.Board, []*truck.Truck, error) {
	settings := options.board()
	if err := settings.Validate(); err != nil {
		return nil, nil, err
	}
	if options.Time > 0 {
		settings.Stopwatch = exchange.NewStopwatch(options.Time, ExpectedNews(setup))
	}
	board := dispatcher.New(setup.Rules, settings)
	trucks := make([]*truck.Truck, len(setup.Trucks))
	joins := make([]market.Join, len(trucks))
	for i, position := range setup.Trucks {
		listed := &setup.Day.Trucks[i]
		mind := options.mind(listed.Type)
		if mind.Policy == nil {
			return nil, nil, fmt.Errorf("truck %q: no policy is given for type %q", listed.ID, listed.Type)
		}
		state := truck.State{Number: int32(i), Seed: options.Seed, Position: position}
		if setup.Hauled != nil {
			state.Hauled = setup.Hauled[i]
		}
		trucks[i] = truck.New(state, setup.Rules, mind)
		joins[i] = trucks[i].Join()
	}
	board.Join(joins...)
	return board, trucks, nil
}

// TruckError says which truck's policy failed.
func TruckError(setup *freight.Setup, truck int32, err error) error {
	return fmt.Errorf("truck %q: %w", setup.Day.Trucks[truck].ID, err)
}
