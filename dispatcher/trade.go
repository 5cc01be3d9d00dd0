package dispatcher

import (
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

// A Verdict is what became of a trade.
type Verdict uint8

// The verdicts.
const (
	Committed Verdict = iota
	// Stale trades were priced under another board or on schedules that have since changed.
	Stale
	// Malformed trades name a truck or an order twice, or one that the board does not know.
	Malformed
	// NotTheirs trades take an order that is neither open nor in one of their own schedules.
	NotTheirs
	// Unfit trades give a truck an order that it may never do. Whether a schedule
	// keeps to its hours is for the truck to price.
	Unfit
)

func (v Verdict) String() string {
	return [...]string{"committed", "stale", "malformed", "not theirs", "unfit"}[v]
}

// Trade commits a trade whole and awards each truck its new schedule, or changes nothing.
func (b *Board) Trade(trade *market.Trade, out *market.Outbox) Verdict {
	if verdict := b.judge(trade); verdict != Committed {
		return verdict
	}
	for _, change := range trade.Changes {
		b.reopen(change.Truck)
	}
	for _, change := range trade.Changes {
		a := &b.ledger.Trucks[change.Truck]
		for _, order := range change.Orders {
			entry := &b.ledger.Orders[order]
			b.index.removeOrder(entry.Job)
			entry.Status, entry.Owner = Awarded, change.Truck
		}
		a.Schedule = append(a.Schedule, change.Orders...)
		b.owe(&a.OwesBid, false)
		b.owe(&a.OwesAck, true)
		b.award(change.Truck, out)
	}
	return Committed
}

func (b *Board) judge(trade *market.Trade) Verdict {
	if trade.Epoch != b.ledger.Epoch {
		return Stale
	}
	party := func(changes []market.Change, truck int32) bool {
		return slices.ContainsFunc(changes, func(c market.Change) bool { return c.Truck == truck })
	}
	b.marks.reset(len(b.ledger.Orders))
	for i, change := range trade.Changes {
		a := b.account(change.Truck)
		if a == nil || party(trade.Changes[:i], change.Truck) {
			return Malformed
		}
		if change.Version != a.Version || a.Silent || a.Broken {
			return Stale
		}
		for _, order := range change.Orders {
			if order < 0 || int(order) >= len(b.ledger.Orders) || !b.marks.add(order) {
				return Malformed
			}
			entry := &b.ledger.Orders[order]
			if entry.Status != Open && (entry.Status != Awarded || !party(trade.Changes, entry.Owner)) {
				return NotTheirs
			}
			if b.rules.Refuses(a.Outlook.Type, entry.Job)|entry.Job.Bars(a.Outlook.TruckTerms) != freight.Allowed {
				return Unfit
			}
		}
	}
	return Committed
}

// reopen puts a truck's schedule back on the board.
func (b *Board) reopen(truck int32) {
	a := &b.ledger.Trucks[truck]
	for _, order := range a.Schedule {
		b.open(order)
	}
	a.Schedule = a.Schedule[:0]
}

// marks is a set of orders that empties in constant time.
type marks struct {
	current uint64
	marked  []uint64
}

func (m *marks) reset(orders int) {
	m.current++
	if short := orders - len(m.marked); short > 0 {
		m.marked = append(m.marked, make([]uint64, short)...)
	}
}

func (m *marks) has(order int32) bool { return m.marked[order] == m.current }

// add reports whether the order was new to the set.
func (m *marks) add(order int32) bool {
	had := m.has(order)
	m.marked[order] = m.current
	return !had
}
