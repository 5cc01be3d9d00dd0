package live

import (
	"cmp"
	"errors"
	"fmt"

	"go.uber.org/zap"

	"github.com/dray-fleet/dray/actors"
	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/dispatcher"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/roads"
	"github.com/dray-fleet/dray/sim"
)

// Options say how a service runs. Only Data is required, and Fleet the first time.
type Options struct {
	// Data is the folder of the journal.
	Data string
	// MaxBytes, if positive, bounds the journal's size.
	MaxBytes int64
	// Fleet gives the trucks, the terminals and the rules, but not the orders. If the
	// journal was started with another fleet, this one takes over on the next date.
	Fleet *freight.Day
	// Roads gives the road times of each place as it enters. By default they are the fleet's own,
	// if it has any. A journal that has had some is refused without them, unless NoRoads is set.
	Roads   roads.Source
	NoRoads bool
	// KeepDays, if positive, is how many past dates the journal keeps.
	KeepDays int

	// Play gives the policies, the market, its dials and the seed. The defaults are the shipped policy and trade.
	Play sim.Options
	// PolicySpecs are those from which Play's policies were parsed, to show their names.
	PolicySpecs []string
	Desk        desk.Settings
	// Workers, if set, is where the trucks' hosts join. It must stay open while the service runs.
	Workers *actors.Hub

	// Stepped has the clock move only by [Service.Advance].
	Stepped bool
	// Speed, if positive, runs a simulated clock from the first truck's start, at so many times real time.
	Speed float64

	// Mapping and Places say how spreadsheets of orders are read.
	Mapping dayfile.Mapping
	Places  string

	Logger *zap.Logger
}

// MaxSpeed bounds [Options.Speed]: a day in under a second.
const MaxSpeed = 100_000

// complete checks the options and fills in their defaults.
func (o *Options) complete() error {
	o.Logger = cmp.Or(o.Logger, zap.NewNop())
	o.Play.Market = cmp.Or(o.Play.Market, market.Trading)
	o.Desk.MaxOpen = cmp.Or(o.Desk.MaxOpen, desk.DefaultMaxOpen)
	if o.Play.Policies.Default == nil {
		o.Play.Policies.Default = policy.Default()
	}
	minutes := func(name string, value float64) error {
		if value >= 0 && value <= freight.MaxMinutes {
			return nil
		}
		return fmt.Errorf("%s is %v; it must be from 0 to %d minutes", name, value, freight.MaxMinutes)
	}
	switch {
	case o.Data == "":
		return errors.New("the service needs a data folder")
	case !(o.Speed >= 0 && o.Speed <= MaxSpeed):
		return fmt.Errorf("speed is %v; it must be from 0 to %d", o.Speed, MaxSpeed)
	case o.Speed > 0 && o.Stepped:
		return errors.New("a clock that the feeder moves has no speed")
	case o.Desk.MaxOpen < 0 || o.Desk.MaxOpen > freight.MaxOrders:
		return fmt.Errorf("max-open is %d; it must be from 1 to %d", o.Desk.MaxOpen, freight.MaxOrders)
	case o.KeepDays < 0 || o.KeepDays > maxKeepDays:
		return fmt.Errorf("keep-days is %d; it must be from 1 to %d, or 0 for ever", o.KeepDays, maxKeepDays)
	case o.Desk.Advisory && o.Play.Market != market.Trading:
		return fmt.Errorf("advisory mode needs the market %s, the only one that plans ahead", market.Trading)
	}
	board := dispatcher.Options{Market: o.Play.Market, Dials: o.Play.Dials}
	return errors.Join(minutes("accept-within", o.Desk.AcceptWithin), minutes("slip", o.Desk.Slip), board.Validate())
}

// An OptionError is one that other options, or another fleet, would mend.
type OptionError struct{ error }

func (e OptionError) Unwrap() error { return e.error }
