package dispatcher

import (
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/schedule"
)

// A Status is how far an order has come.
type Status uint8

// The statuses.
const (
	// Unknown orders have not been posted, or have been withdrawn.
	Unknown Status = iota
	// Open orders are on the board.
	Open
	// Claimed orders wait for the next auction, off the board: see [Claim].
	Claimed
	// Awarded orders are in a truck's schedule, and can still move.
	Awarded
	// Fixed orders are those that a truck has set off for.
	Fixed
	Done
)

// An Entry is the ledger's record of an order.
type Entry struct {
	Job    *freight.Job
	Status Status
	// Owner is the truck, from Claimed on.
	Owner int32
	// Since is when it was last posted.
	Since float64
	// Referred is true if it has been moved from its own district to the Host.
	Referred bool
	Host     int32
	// Sought is one more than the ledger's Absences were when a search of other districts last found no truck for it.
	Sought int32
}

// An Account is the ledger's record of a truck.
type Account struct {
	Scope policy.Scope
	// Position is how it is expected to stand before its schedule, and Outlook after it.
	Position, Outlook freight.State
	Schedule          []int32
	Version           uint32
	// Serial and Hauled are as in the last [market.Report] or dispatch that it was sent.
	Serial uint32
	Hauled float64
	// Slip is how much of the time at which its Position is free is only the board's doubt.
	Slip float64
	// Standing is true between orders, from the start of its day.
	Standing bool
	// OwesBid and OwesAck mark the replies that the board waits for.
	OwesBid, OwesAck bool
	// OwesQuote is the number of prices that the board waits for.
	OwesQuote int32
	// Told is when the truck hears, or heard, of the first order of its schedule.
	Told float64
	// Leaving is true if it waits to set off, at Leave.
	Leaving bool
	Leave   float64
	// Claims is true while it has a [Claim].
	Claims bool
	// Lent is true while it works for another district than its own, the Host.
	Lent bool
	Host int32
	// Passed is true if it wanted none of its last shortlist. It is called again at
	// Recall, which is 0 until the board has changed.
	Passed bool
	Recall float64
	// Spent is true if the rules allow it none of the open orders. Retry is when lighter traffic would change that, or 0.
	Spent bool
	Retry float64
	// Broken is true once it has broken down.
	Broken bool
	// Silent is true from a missed reply until it is heard from again.
	Silent bool
}

func (a *Account) heard() uint32 { return market.Heard(a.Serial, a.Version) }

// idle reports whether the truck should be called for bids.
func (a *Account) idle() bool { return a.Standing && a.wantsWork() }

// wantsWork reports whether the truck has nothing to go on with when it is next free.
func (a *Account) wantsWork() bool {
	return len(a.Schedule) == 0 && !a.Passed && !a.Claims && a.available()
}

// available reports whether the truck may yet take one of the open orders.
func (a *Account) available() bool { return !a.Spent && !a.Broken && !a.Silent }

// A Ledger is all that a board remembers. It is plain data: a board restored
// from a saved ledger carries on exactly as the first would have, except that
// it begins any talks in progress again.
type Ledger struct {
	market.Stamp
	Now     float64
	Orders  []Entry
	Trucks  []Account
	Traffic market.Traffic

	// Bids are those that have come in at the auctions in progress.
	Bids []market.Bid
	// Venues has an entry for each district. Changes counts those to the board, if there are several.
	Venues  []Venue
	Changes int64
	// Absences counts the times that a truck has dropped out or come back.
	Absences int32

	Unsettled Unsettled
	Barometer schedule.Barometer
	// Sittings counts the talks that have ended.
	Sittings int64
}

func (l *Ledger) clone() Ledger {
	c := *l
	c.Orders, c.Trucks, c.Bids, c.Venues = slices.Clone(l.Orders), slices.Clone(l.Trucks), slices.Clone(l.Bids), slices.Clone(l.Venues)
	c.Unsettled.Orders, c.Unsettled.Trucks = slices.Clone(l.Unsettled.Orders), slices.Clone(l.Unsettled.Trucks)
	for i := range c.Bids {
		c.Bids[i].Offers = slices.Clone(c.Bids[i].Offers)
	}
	for i := range c.Venues {
		c.Venues[i].Claims = slices.Clone(c.Venues[i].Claims)
	}
	for i := range c.Trucks {
		c.Trucks[i].Schedule = slices.Clone(c.Trucks[i].Schedule)
	}
	return c
}

// Ledger returns a copy of what the board remembers.
func (b *Board) Ledger() Ledger { return b.ledger.clone() }

// Restore returns a board that remembers what the ledger holds.
func Restore(rules *freight.Rules, ledger Ledger, options Options) *Board {
	b := New(rules, options)
	b.ledger = ledger.clone()
	b.reindex()
	return b
}
