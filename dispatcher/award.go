package dispatcher

import (
	"slices"

	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/schedule"
)

// award tells a truck its schedule, under a new version.
func (b *Board) award(truck int32, out *market.Outbox) {
	b.ledger.Trucks[truck].Version++
	b.restate(truck, out)
}

// restate tells a truck its schedule, under the version that it has.
func (b *Board) restate(truck int32, out *market.Outbox) {
	a := &b.ledger.Trucks[truck]
	b.stay(truck)
	from := len(out.Jobs)
	for _, order := range a.Schedule {
		out.Jobs = append(out.Jobs, b.job(order))
	}
	m := next(&out.Awards)
	m.Stamp, m.Truck, m.Version, m.Now, m.Schedule = b.ledger.Stamp, truck, a.Version, max(b.ledger.Now, a.Told), slices.Clip(out.Jobs[from:])
	b.count(len(m.Schedule))
	b.observe(m)
	b.refile(truck)
}

// Ack takes a truck's word that it holds its current schedule, and sends it off
// if it is standing. An acknowledgement of anything older is ignored. A truck that
// has missed a report is told again, and must acknowledge again.
func (b *Board) Ack(ack *market.Ack, out *market.Outbox) {
	a := b.account(ack.Truck)
	if a == nil || ack.Epoch != b.ledger.Epoch || ack.Version != a.Version || !a.OwesAck && !a.Silent {
		return
	}
	if b.behind(ack.Truck, ack.Heard, out) {
		return
	}
	b.owe(&a.OwesAck, false)
	if a.Silent {
		a.Silent = false
		b.muster()
	}
	b.count(0)
	b.observe(ack)
	b.expect(ack.Truck, &ack.Outlook)
	b.dispatch(ack.Truck, out)
	b.hammerIfAllIn(out)
}

// dispatch sends a truck off for its next order, if it has one and can go, or
// notes when it will. Where many are awarded at once, they go at the market's next
// step: in the order of their numbers, and after this instant's trades.
func (b *Board) dispatch(truck int32, out *market.Outbox) {
	if a := &b.ledger.Trucks[truck]; a.Standing && !a.OwesAck && len(a.Schedule) > 0 {
		leave := max(b.ledger.Now, a.Told)
		if b.market == trading {
			leave = schedule.Leave(b.rules, &a.Position, b.job(a.Schedule[0]), leave)
		} else if b.market == firstFree && leave == b.ledger.Now {
			b.setOff(truck, out)
			return
		}
		b.stay(truck)
		a.Leaving, a.Leave = true, leave
		b.leaving.insert(rank{leave, truck})
	}
	b.refile(truck)
}

// stay takes a truck off the list of those that wait to set off.
func (b *Board) stay(truck int32) {
	if a := &b.ledger.Trucks[truck]; a.Leaving {
		a.Leaving = false
		b.leaving.remove(rank{a.Leave, truck})
	}
}

// setOff sends a standing truck off for its next order. If a delay has put that
// beyond the rules since it was awarded, the order goes back on the board instead.
func (b *Board) setOff(truck int32, out *market.Outbox) {
	a := &b.ledger.Trucks[truck]
	order := a.Schedule[0]
	entry := &b.ledger.Orders[order]
	a.Schedule = append(a.Schedule[:0], a.Schedule[1:]...)
	b.stay(truck)
	if !b.foresees() && len(a.Schedule) == 0 {
		a.Position = a.Outlook
	} else if !schedule.Pass(b.rules, &a.Position, entry.Job, b.ledger.Now) {
		b.open(order)
		b.change()
		b.unsettle(exchange.OrderNews, order, truck)
		b.confirm(truck, false, out)
		return
	}
	b.locate(truck)
	entry.Status, a.Standing = Fixed, false
	a.Version, a.Serial, a.Hauled = a.Version+1, a.Serial+1, a.Hauled+entry.Job.Haul.Minutes
	d := next(&out.Dispatches)
	d.Serial = a.Serial
	d.Stamp, d.Truck, d.Version, d.Job, d.Depart = b.ledger.Stamp, truck, a.Version, entry.Job, b.ledger.Now
	b.count(1)
	b.observe(d)
	b.recall()
	b.refile(truck)
}

// foresees reports whether the board must price trips itself. Under plain first-free and
// the basic rules, a truck has just priced its order, and no delay can put that out of reach.
func (b *Board) foresees() bool {
	return b.market != firstFree || !b.rules.Basic || b.options.Dials.View != nil || b.options.Dials.Delay > 0
}

// dispossess stops waiting for a truck, and puts its schedule back on the board.
func (b *Board) dispossess(truck int32, out *market.Outbox) {
	a := &b.ledger.Trucks[truck]
	b.owe(&a.OwesBid, false)
	b.owe(&a.OwesAck, false)
	for _, order := range a.Schedule {
		b.unsettle(exchange.OrderNews, order, freight.Nobody)
	}
	b.release(b.venueOf(truck))
	b.reopen(truck)
	b.muster()
	b.recall()
	b.award(truck, out)
}

// Expire gives up on the replies that are outstanding; the engine decides when
// they are overdue. A silent truck's schedule goes back on the board, and it is
// awarded an empty one. Each later Expire repeats that award, and the truck is
// called again once it acknowledges any of them.
func (b *Board) Expire(out *market.Outbox) {
	var overdue []int32
	for i := range b.ledger.Trucks {
		if a := &b.ledger.Trucks[i]; a.OwesBid || a.OwesAck || a.OwesQuote > 0 {
			overdue = append(overdue, int32(i))
		} else if a.Silent {
			b.restate(int32(i), out)
		}
	}
	if len(overdue) == 0 {
		return
	}
	b.adjourn(out)
	b.Suspend(overdue, out)
}

// TakeOver starts a new epoch, so that replies to a restored board's predecessor
// count for nothing, and has every truck acknowledge its schedule anew. An
// auction or talks in progress begin again.
func (b *Board) TakeOver(out *market.Outbox) {
	b.ledger.Epoch++
	b.ledger.Bids = nil
	b.breakOff()
	for i := range b.ledger.Trucks {
		a := &b.ledger.Trucks[i]
		b.owe(&a.OwesBid, false)
		b.owe(&a.OwesAck, true)
		b.recap(int32(i), out)
		b.award(int32(i), out)
	}
}
