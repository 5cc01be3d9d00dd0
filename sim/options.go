package sim

import (
	"fmt"

	"github.com/dray-fleet/dray/dispatcher"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/truck"
)

// Options say how a day is run, on either engine.
type Options struct {
	Policies policy.Mix
	// Seed feeds the policies that draw random numbers.
	Seed uint64
	// Observer, if set, is shown the board's messages. See [EventLog].
	Observer market.Observer
	// Timelines asks for each truck's day, step by step, in the plan.
	Timelines bool
	// Speed, if positive, holds the run to the wall clock, at so many times real time.
	Speed float64
}

// With returns the options under which every truck follows one policy.
func With(p policy.Policy) Options { return Options{Policies: policy.Mix{Default: p}} }

// NewFleet returns a day's trucks, and a board that they have all joined.
func NewFleet(setup *freight.Setup, options Options) (*dispatcher.Board, []*truck.Truck, error) {
	board := dispatcher.New(setup.Rules, options.Observer)
	trucks := make([]*truck.Truck, len(setup.Trucks))
	joins := make([]market.Join, len(trucks))
	for i, position := range setup.Trucks {
		listed := &setup.Day.Trucks[i]
		p := options.Policies.For(listed.Type)
		if p == nil {
			return nil, nil, fmt.Errorf("truck %q: no policy is given for type %q", listed.ID, listed.Type)
		}
		trucks[i] = truck.New(truck.State{Number: int32(i), Seed: options.Seed, Position: position}, setup.Rules, p)
		joins[i] = trucks[i].Join()
	}
	board.Join(joins...)
	return board, trucks, nil
}

// TruckError says which truck's policy failed.
func TruckError(setup *freight.Setup, truck int32, err error) error {
	return fmt.Errorf("truck %q: %w", setup.Day.Trucks[truck].ID, err)
}
