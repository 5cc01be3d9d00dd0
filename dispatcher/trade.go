package dispatcher

import (
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/grow"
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
	verdict := b.judge(trade)
	if verdict == Committed {
		b.observe(trade)
		b.commit(trade, out)
	}
	return verdict
}

func (b *Board) commit(trade *market.Trade, out *market.Outbox) {
	b.change()
	newFirst := make([]bool, len(trade.Changes))
	for i, change := range trade.Changes {
		was := b.ledger.Trucks[change.Truck].Schedule
		newFirst[i] = len(was) == 0 || len(change.Orders) == 0 || was[0] != change.Orders[0]
		b.reopen(change.Truck)
	}
	for i, change := range trade.Changes {
		for _, order := range change.Orders {
			b.assign(change.Truck, order)
		}
		b.confirm(change.Truck, newFirst[i], out)
	}
}

// assign moves an open order to the end of a truck's schedule.
func (b *Board) assign(truck, order int32) {
	a, entry := &b.ledger.Trucks[truck], &b.ledger.Orders[order]
	b.index.removeOrder(entry.Job)
	entry.Status, entry.Owner, entry.Sought, a.Schedule = Awarded, truck, 0, append(a.Schedule, order)
}

// confirm awards a truck its changed schedule, and waits for it to acknowledge that.
func (b *Board) confirm(truck int32, newFirst bool, out *market.Outbox) {
	a := &b.ledger.Trucks[truck]
	if newFirst {
		a.Told = b.arrival(truck)
	}
	b.owe(&a.OwesBid, false)
	b.owe(&a.OwesAck, true)
	b.award(truck, out)
}

// fits reports whether a truck could ever do a job.
func fits(rules *freight.Rules, truck *freight.State, job *freight.Job) bool {
	return rules.Refuses(truck.Type, job)|job.Bars(truck.TruckTerms) == freight.Allowed
}

func (b *Board) judge(trade *market.Trade) Verdict {
	if trade.Epoch != b.ledger.Epoch {
		return Stale
	}
	party := make(map[int32]bool, len(trade.Changes))
	for _, change := range trade.Changes {
		if b.account(change.Truck) == nil || party[change.Truck] {
			return Malformed
		}
		party[change.Truck] = true
	}
	b.marks.reset(len(b.ledger.Orders))
	for _, change := range trade.Changes {
		a := b.account(change.Truck)
		if change.Version != a.Version || a.Silent || a.Broken {
			return Stale
		}
		for _, order := range change.Orders {
			if order < 0 || int(order) >= len(b.ledger.Orders) || !b.marks.add(order) {
				return Malformed
			}
			entry := &b.ledger.Orders[order]
			if entry.Status != Open && (entry.Status != Awarded || !party[entry.Owner]) {
				return NotTheirs
			}
			if !fits(b.rules, &a.Outlook, entry.Job) {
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
	m.marked = grow.AtLeast(m.marked, orders)
}

func (m *marks) has(order int32) bool { return m.marked[order] == m.current }

// add reports whether the order was new to the set.
func (m *marks) add(order int32) bool {
	had := m.has(order)
	m.marked[order] = m.current
	return !had
}
