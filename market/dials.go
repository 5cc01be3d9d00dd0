package market

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// The markets.
const (
	// FirstFree has the truck that is free soonest take one of the open orders that it may do.
	FirstFree = "first-free"
	// Auction has the trucks that are free, or soon will be, bid together.
	Auction = "auction"
	// Trading has each truck hold a tentative schedule, and trade parts of it with others.
	Trading = "trade"
)

// Names lists the markets, the best first.
func Names() []string { return []string{Trading, Auction, FirstFree} }

// Dials are a market's settings. In the zero value each has its default.
type Dials struct {
	// Rounds is the effort that [Trading] spends for each order.
	Rounds *float64
	// Even is the cost of uneven workloads: a truck that hauls for h hours is
	// charged Even × h² minutes of lateness.
	Even float64
	// ChangePrice is the minutes of lateness that it is worth to leave an order
	// with the truck that held it before this instant.
	ChangePrice *float64

	// View is how many of the nearest trucks each one sees. With nil it sees the whole fleet.
	View *int
	// Carriers deals the trucks in turn to so many carriers, who share bids but not schedules.
	Carriers int
	// Delay is the minutes until a truck can act on an award, and Loss the chance
	// that a bid, a quote or an award is lost.
	Delay, Loss float64
}

// The dials' defaults.
const (
	DefaultRounds      = 24
	DefaultChangePrice = 0.25
	// Talks among more than LargeTalks trucks get half of DefaultRounds.
	LargeTalks = 1000
)

// A Dial describes one of the [Dials], for flags and settings files.
type Dial struct {
	Name, Usage string
	// most is its highest value; the lowest is 0.
	most  float64
	whole bool
	get   func(*Dials) float64
	set   func(*Dials, float64)
}

// AllDials lists the dials.
var AllDials = []Dial{
	{
		"rounds", fmt.Sprintf("trade: the effort, in rounds for each order (`N`; default %v, or half that among over %v trucks)", DefaultRounds, LargeTalks), 1e6, false,
		(*Dials).Effort, func(d *Dials, x float64) { d.Rounds = &x },
	},
	{
		"even", "trade: even out the work, charging a truck `W` minutes of lateness times its hours of hauling squared", 1e6, false,
		func(d *Dials) float64 { return d.Even }, func(d *Dials, x float64) { d.Even = x },
	},
	{
		"change-price", fmt.Sprintf("trade: what moving an order to another truck costs, in `MINUTES` of lateness (default %v)", DefaultChangePrice), 1e6, false,
		(*Dials).Change, func(d *Dials, x float64) { d.ChangePrice = &x },
	},
	{
		"view", "a truck sees only the `K` nearest others; 0 is only itself (default: the whole fleet)", 1e6, true,
		func(d *Dials) float64 { return float64(orElse(d.View, 0)) }, func(d *Dials, x float64) { d.View = new(int(x)) },
	},
	{
		"carriers", "deal the trucks in turn to `N` carriers, who share bids but not schedules", 1e6, true,
		func(d *Dials) float64 { return float64(d.Carriers) }, func(d *Dials, x float64) { d.Carriers = int(x) },
	},
	{
		"delay", "an award takes `MINUTES` to reach its truck", 1440, false,
		func(d *Dials) float64 { return d.Delay }, func(d *Dials, x float64) { d.Delay = x },
	},
	{
		"loss", "the `CHANCE` that a bid, a quote or an award is lost", 0.9, false,
		func(d *Dials) float64 { return d.Loss }, func(d *Dials, x float64) { d.Loss = x },
	},
}

func orElse[T any](value *T, absent T) T {
	if value == nil {
		return absent
	}
	return *value
}

// Effort returns Rounds or its default.
func (d *Dials) Effort() float64 { return orElse(d.Rounds, DefaultRounds) }

// Change returns ChangePrice or its default.
func (d *Dials) Change() float64 { return orElse(d.ChangePrice, DefaultChangePrice) }

func (dial *Dial) check(value float64) error {
	if !(value >= 0 && value <= dial.most) || dial.whole && value != float64(int(value)) {
		return fmt.Errorf("%s is %v; it must be a %snumber from 0 to %.7g", dial.Name, value, map[bool]string{true: "whole "}[dial.whole], dial.most)
	}
	return nil
}

// Set turns one dial.
func (d *Dials) Set(name, text string) error {
	i := slices.IndexFunc(AllDials, func(dial Dial) bool { return dial.Name == name })
	if i < 0 {
		return fmt.Errorf("a market has no setting %.32q", name)
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil {
		return fmt.Errorf("%s is %.32q; it must be a number", name, text)
	}
	if err = AllDials[i].check(value); err == nil {
		AllDials[i].set(d, value)
	}
	return err
}

// Validate says what is wrong with the dials, if anything.
func (d *Dials) Validate() (err error) {
	for i := range AllDials {
		err = errors.Join(err, AllDials[i].check(AllDials[i].get(d)))
	}
	return err
}
