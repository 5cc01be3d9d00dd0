package dispatcher

import (
	"slices"

	"github.com/dray-fleet/dray/market"
)

// award tells a truck its schedule, under a new version.
func (b *Board) award(truck int32, out *market.Outbox) {
	a := &b.ledger.Trucks[truck]
	a.Version++
	from := len(out.Jobs)
	for _, order := range a.Schedule {
		out.Jobs = append(out.Jobs, b.job(order))
	}
	m := next(&out.Awards)
	m.Stamp, m.Truck, m.Version, m.Now, m.Schedule = b.ledger.Stamp, truck, a.Version, b.ledger.Now, slices.Clip(out.Jobs[from:])
	b.observe(m)
	b.refile(truck)
}

// Ack takes a truck's word that it holds its current schedule, and sends it off
// if it is standing. An acknowledgement of anything older is ignored.
func (b *Board) Ack(ack *market.Ack, out *market.Outbox) {
	a := b.account(ack.Truck)
	if a == nil || ack.Epoch != b.ledger.Epoch || ack.Version != a.Version || !a.OwesAck && !a.Silent {
		return
	}
	b.owe(&a.OwesAck, false)
	a.Silent = false
	b.observe(ack)
	b.expect(ack.Truck, &ack.Outlook)
	b.dispatch(ack.Truck, out)
}

// dispatch sends a truck off for its next order, if it has one and can go.
func (b *Board) dispatch(truck int32, out *market.Outbox) {
	if a := &b.ledger.Trucks[truck]; a.Standing && !a.OwesAck && len(a.Schedule) > 0 {
		entry := &b.ledger.Orders[a.Schedule[0]]
		entry.Status = Fixed
		a.Schedule = append(a.Schedule[:0], a.Schedule[1:]...)
		a.Standing = false
		a.Version++
		d := next(&out.Dispatches)
		d.Stamp, d.Truck, d.Version, d.Job, d.Depart = b.ledger.Stamp, truck, a.Version, entry.Job, b.ledger.Now
		b.observe(d)
		b.recall(true)
	}
	b.refile(truck)
}

// dispossess stops waiting for a truck, and puts its schedule back on the board.
func (b *Board) dispossess(truck int32, out *market.Outbox) {
	a := &b.ledger.Trucks[truck]
	b.owe(&a.OwesBid, false)
	b.owe(&a.OwesAck, false)
	b.reopen(truck)
	b.recall(true)
	b.award(truck, out)
}

// Expire gives up on the replies that are outstanding; the engine decides when
// they are overdue. A silent truck's schedule goes back on the board. Each
// Expire awards it an empty one, and it is called again once it acknowledges that.
func (b *Board) Expire(out *market.Outbox) {
	for i := range b.ledger.Trucks {
		if a := &b.ledger.Trucks[i]; a.OwesBid || a.OwesAck || a.Silent {
			a.Silent = true
			b.dispossess(int32(i), out)
		}
	}
}

// TakeOver starts a new epoch on a restored board, so that replies to its
// predecessor count for nothing, and has every truck acknowledge its schedule anew.
func (b *Board) TakeOver(out *market.Outbox) {
	b.ledger.Epoch++
	for i := range b.ledger.Trucks {
		a := &b.ledger.Trucks[i]
		b.owe(&a.OwesBid, false)
		b.owe(&a.OwesAck, true)
		b.award(int32(i), out)
	}
}
