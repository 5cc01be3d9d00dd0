package dispatcher

import (
	"math"

	"github.com/dray-fleet/dray/market"
)

// recallMinutes is how long after a change on the board a truck that passed is
// called again. Without the pause, each award would call every charter.
const recallMinutes = 5

// Wake returns when the board next has a call to make if no news comes: the
// present time, a later one, or +Inf.
func (b *Board) Wake() float64 {
	if _, ok := b.index.firstFree(); ok {
		return b.ledger.Now
	}
	wake := math.Inf(1)
	for _, truck := range b.passed {
		if at := b.ledger.Trucks[truck].Recall; at > 0 {
			wake = min(wake, at)
		}
	}
	return wake
}

// recall gives the trucks that passed their next turn, if it is due. If the
// board has changed, it sets a time for those that have none.
func (b *Board) recall(changed bool) {
	if len(b.passed) > 0 {
		b.recallPassed(changed)
	}
}

func (b *Board) recallPassed(changed bool) {
	kept := b.passed[:0]
	for _, truck := range b.passed {
		a := &b.ledger.Trucks[truck]
		if a.Recall == 0 && changed {
			a.Recall = b.ledger.Now + recallMinutes
		}
		if a.Recall > 0 && a.Recall <= b.ledger.Now {
			a.Passed, a.Recall = false, 0
			b.refile(truck)
		} else {
			kept = append(kept, truck)
		}
	}
	b.passed = kept
}

// callFirstFree calls the first idle truck that may do one of the open orders.
func (b *Board) callFirstFree(out *market.Outbox) {
	for truck, ok := b.index.firstFree(); ok; truck, ok = b.index.firstFree() {
		a := &b.ledger.Trucks[truck]
		call := next(&out.Calls)
		if b.show(truck, &call.Sight, out) {
			b.ledger.Round++
			call.Stamp, call.Truck = b.ledger.Stamp, truck
			b.owe(&a.OwesBid, true)
			b.observe(call)
			return
		}
		out.Calls = out.Calls[:len(out.Calls)-1]
		a.Spent, b.spent = true, append(b.spent, truck)
		b.refile(truck)
		b.recall(true)
	}
}

// Bid takes a truck's answer to the current call, and awards it the first of
// its offers that it may still have. Any other bid is ignored.
func (b *Board) Bid(bid *market.Bid, out *market.Outbox) {
	a := b.account(bid.Truck)
	if a == nil || bid.Stamp != b.ledger.Stamp || !a.OwesBid {
		return
	}
	b.owe(&a.OwesBid, false)
	b.observe(bid)
	for _, offer := range bid.Offers {
		change := market.Change{Truck: bid.Truck, Version: a.Version, Orders: []int32{offer.Order}}
		if b.Trade(&market.Trade{Stamp: bid.Stamp, Changes: []market.Change{change}}, out) == Committed {
			return
		}
	}
	a.Passed, b.passed = true, append(b.passed, bid.Truck)
	b.refile(bid.Truck)
}
