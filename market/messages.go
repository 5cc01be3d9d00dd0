package market

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/schedule"
)

// A Stamp places a message in the board's history. A reply repeats the stamp of
// what it answers.
type Stamp struct {
	// Epoch goes up each time a board takes over from another.
	Epoch uint32
	// Round goes up with each call for bids, and each round of talks.
	Round uint64
}

// Join brings a truck to the board's notice.
type Join struct {
	Truck int32
	Scope policy.Scope
	State freight.State
	// Hauled is the minutes of hauling that it has done already.
	Hauled float64
}

// News is everything that happened at one instant.
type News struct {
	Now float64
	// Holdings, in a board's first news, carry on from an earlier board. So does
	// Barometer, which has counted this news already.
	Holdings  []Holding
	Barometer *schedule.Barometer
	Reports   []Report
	// Withdrawals are orders that are no longer to be done, or not for now.
	Withdrawals []int32
	// Posts are orders that have just been released, amended or given back.
	Posts []*freight.Job
	// Hurry ends any talks in progress if they keep a truck from setting off.
	Hurry bool
}

// A Holding is the schedule that a truck had under an earlier board.
type Holding struct {
	Truck int32
	Jobs  []*freight.Job
	// Doubtful tells that something has changed since, which is a reason to trade.
	Doubtful bool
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
	// Engaged is work, or a pause, that the board did not arrange. The truck is
	// not sent off until it is Ready again.
	Engaged
)

func (h Happening) String() string {
	return [...]string{"ready", "start", "finish", "stop", "breakdown", "engaged"}[h]
}

// A Report is the world's word on what a truck really did. The board passes it
// on to the truck, unless that has done nothing yet and stands as it joined.
type Report struct {
	What  Happening
	Truck int32
	// Order is freight.Nobody if the truck is not on a trip.
	Order int32
	// State is where and when the truck is next free, as far as can be told now.
	State freight.State

	// The board fills in the rest as it passes the report on. Serial numbers a truck's
	// reports and dispatches together, from 1; a report without one is always news.
	Epoch, Serial uint32
	// Hauled is the minutes of hauling in the orders that the truck has set off for.
	Hauled float64
}

// Heard sums up how much a truck has been told in one epoch: its last serial number and
// the version of its schedule. Neither falls, so a truck that has missed anything
// gives a lower figure than its board, which then tells it all again. It is never
// 0, and a message with 0 is taken on trust.
func Heard(serial, version uint32) uint32 { return 1 + serial + version }

// A Call asks one truck for a bid, and tells it as much as its scope asked for.
type Call struct {
	Stamp
	Truck int32
	policy.Sight
	// Heard is the board's figure for [Heard]. The call is meant for a truck that has the same.
	Heard uint32
}

// An Offer is a truck's value for one order, in minutes of fleet cost saved.
type Offer struct {
	Order int32
	Value float64
	// Leave, at an auction, is when the truck would set off. Until then it waits
	// rather than commit itself.
	Leave float64
}

// A Bid answers a call with the truck's best offers: best first, unless at an
// auction. A truck that offers nothing passes.
type Bid struct {
	Stamp
	Truck  int32
	Offers []Offer
	// Heard is the truck's figure for [Heard].
	Heard uint32
}

// A Lot is a run of orders that changes hands whole. It may be empty.
type Lot struct {
	Jobs []*freight.Job
	// Worth bounds what its holder could save by being rid of it.
	Worth float64
}

// A Tender asks a truck what its schedule would cost with each of some lots put
// into it. It commits nobody to anything.
type Tender struct {
	Stamp
	Truck int32
	Terms schedule.Terms
	// Keep is the draft of its schedule without the lot that it puts up, which is Lots[Own].
	Keep []*freight.Job
	Lots []Lot
	Own  int32
	// Limit, with a lot's worth added, is the guided price beyond which the truck need not quote.
	Limit float64
}

// A Quote answers a tender with a price for each lot.
type Quote struct {
	Stamp
	Truck  int32
	Prices []schedule.Price
}

// An Award replaces a truck's schedule: the orders that it owns and has not yet
// set off for. Hearing one twice, or after a later one, changes nothing.
type Award struct {
	Stamp
	Truck   int32
	Version uint32
	// Now is when the truck can act on it.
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
	// Heard is the truck's figure for [Heard].
	Heard uint32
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
	// Serial is as in a [Report].
	Serial uint32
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
	// Rounds is how many it took to find. Gain is the minutes of lateness that
	// it saves by the trucks' own quotes, and GainKm the empty kilometres.
	Rounds       int
	Gain, GainKm float64
}

// Traffic counts what a board and its trucks have told each other, apart from
// the world's reports.
type Traffic struct {
	Messages int64
	// Items counts the orders, rivals, offers and prices inside them.
	Items int64
}

// Answer prices a tender for a truck, reusing the memory of the pricer and the quote.
func (t *Tender) Answer(pricer *schedule.Pricer, rules *freight.Rules, truck *schedule.Holder, quote *Quote) {
	pricer.Hold(rules, &t.Terms, truck, t.Keep)
	quote.Stamp, quote.Truck = t.Stamp, t.Truck
	quote.Prices = slices.Grow(quote.Prices[:0], len(t.Lots))[:len(t.Lots)]
	for i := range t.Lots {
		limit := t.Limit + t.Lots[i].Worth
		if i == int(t.Own) {
			limit = math.Inf(1)
		}
		quote.Prices[i] = pricer.With(t.Lots[i].Jobs, limit)
	}
}
