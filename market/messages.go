package market

import (
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
)

// FirstFree names the market in which the truck that is free soonest takes one
// of the open orders that it may do.
const FirstFree = "first-free"

// A Stamp places a message in the board's history. A reply repeats the stamp of
// what it answers.
type Stamp struct {
	// Epoch goes up each time a board takes over from another.
	Epoch uint32
	// Round goes up with each call for bids.
	Round uint64
}

// Join brings a truck to the board's notice.
type Join struct {
	Truck int32
	Scope policy.Scope
	State freight.State
}

// News is everything that happened at one instant.
type News struct {
	Now     float64
	Reports []Report
	// Withdrawals are orders that are no longer to be done, or not for now.
	Withdrawals []int32
	// Posts are orders that have just been released, amended or given back.
	Posts []*freight.Job
}

// A Withdrawal shows an observer that an order has left the board.
type Withdrawal struct{ Order int32 }

// A Happening is what a report is about.
type Happening uint8

// The happenings.
const (
	// Ready is the start of a truck's day.
	Ready Happening = iota
	Started
	Finished
	// Stopped is a trip broken off because its order was withdrawn.
	Stopped
	// BrokeDown ends a truck's day, and its trip if it is on one.
	BrokeDown
)

func (h Happening) String() string {
	return [...]string{"ready", "start", "finish", "stop", "breakdown"}[h]
}

// A Report is the world's word on what a truck really did. The board passes it
// on to the truck.
type Report struct {
	What  Happening
	Truck int32
	// Order is freight.Nobody if the truck is not on a trip.
	Order int32
	// State is where and when the truck is next free, as far as can be told now.
	State freight.State
}

// A Call asks one truck for a bid, and tells it as much as its scope asked for.
type Call struct {
	Stamp
	Truck int32
	policy.Sight
}

// An Offer is a truck's value for one order, in minutes of fleet cost saved.
type Offer struct {
	Order int32
	Value float64
}

// A Bid answers a call with the truck's best offers, best first. A truck that
// offers nothing passes.
type Bid struct {
	Stamp
	Truck  int32
	Offers []Offer
}

// An Award replaces a truck's schedule: the orders that it owns and has not yet
// set off for. Hearing one twice, or after a later one, changes nothing.
type Award struct {
	Stamp
	Truck    int32
	Version  uint32
	Now      float64
	Schedule []*freight.Job
}

// An Ack confirms that a truck holds a version of its schedule.
type Ack struct {
	Stamp
	Truck   int32
	Version uint32
	// Outlook is how the truck expects to stand at the end of that schedule.
	Outlook freight.State
}

// A Dispatch sends a truck off for the first order of its acknowledged
// schedule, and fixes that order for good. It goes to the truck and the world.
type Dispatch struct {
	Stamp
	Truck int32
	// Version is that of the schedule that is left.
	Version uint32
	Job     *freight.Job
	Depart  float64
}

// A Change is one truck's part in a trade.
type Change struct {
	Truck int32
	// Version is that of the schedule on which the truck priced the change.
	Version uint32
	// Orders is its new schedule.
	Orders []int32
}

// A Trade rewrites some trucks' schedules, all of them or none. It may draw on
// their own orders and on open ones; orders that it drops go back on the board.
type Trade struct {
	Stamp
	Changes []Change
}
