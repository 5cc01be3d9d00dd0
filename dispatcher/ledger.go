package dispatcher

import (
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
)

// A Status is how far an order has come.
type Status uint8

// The statuses.
const (
	// Unknown orders have not been posted, or have been withdrawn.
	Unknown Status = iota
	// Open orders are on the board.
	Open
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
	// Owner is the truck, from Awarded on.
	Owner int32
}

// An Account is the ledger's record of a truck.
type Account struct {
	Scope policy.Scope
	// Outlook is how it expects to stand when its schedule is done.
	Outlook  freight.State
	Schedule []int32
	Version  uint32
	// Standing is true between orders, from the start of its day.
	Standing bool
	// OwesBid and OwesAck mark the replies that the board waits for.
	OwesBid, OwesAck bool
	// Passed is true if it wanted none of its last shortlist. It is called again at
	// Recall, which is 0 until the board has changed.
	Passed bool
	Recall float64
	// Spent is true if the rules allow it none of the open orders.
	Spent bool
	// Broken is true once it has broken down.
	Broken bool
	// Silent is true from a missed reply until it is heard from again.
	Silent bool
}

// idle reports whether the truck should be called for bids.
func (a *Account) idle() bool {
	return a.Standing && len(a.Schedule) == 0 && !a.Passed && a.available()
}

// available reports whether the truck may yet take one of the open orders.
func (a *Account) available() bool { return !a.Spent && !a.Broken && !a.Silent }

// A Ledger is all that a board remembers. It is plain data: a board restored
// from a saved ledger carries on exactly as the first would have.
type Ledger struct {
	market.Stamp
	Now    float64
	Orders []Entry
	Trucks []Account
}

func (l *Ledger) clone() Ledger {
	c := Ledger{Stamp: l.Stamp, Now: l.Now, Orders: slices.Clone(l.Orders), Trucks: slices.Clone(l.Trucks)}
	for i := range c.Trucks {
		c.Trucks[i].Schedule = slices.Clone(c.Trucks[i].Schedule)
	}
	return c
}

// Ledger returns a copy of what the board remembers.
func (b *Board) Ledger() Ledger { return b.ledger.clone() }

// Restore returns a board that remembers what the ledger holds.
func Restore(rules *freight.Rules, ledger Ledger, observer market.Observer) *Board {
	b := New(rules, observer)
	b.ledger = ledger.clone()
	for i := range b.ledger.Trucks {
		b.enrol(int32(i))
	}
	return b
}
