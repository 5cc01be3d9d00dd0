package dispatcher

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

// Wake returns when the board next has a step to take if no news comes: the
// present time, a later one, or +Inf.
func (b *Board) Wake() float64 {
	if b.sitting.open || b.ledger.Unsettled.News > 0 {
		return b.ledger.Now
	}
	wake := math.Inf(1)
	for _, d := range b.index.districts {
		var eager bool
		if b.market == trading {
			_, eager = b.soonest(d)
		} else {
			_, eager = d.firstFree()
		}
		if eager {
			return b.ledger.Now
		}
		if b.market != firstFree {
			wake = min(wake, b.ledger.Venues[d.number].due(), b.reviewDue(d), b.sweepDue(d))
		}
	}
	if b.market != firstFree {
		wake = min(wake, b.nextDoubt().key)
	}
	wake = min(wake, b.leaving.first(), b.retries.first())
	for _, truck := range b.passed {
		if at := b.ledger.Trucks[truck].Recall; at > 0 {
			wake = min(wake, at)
		}
	}
	return max(wake, b.ledger.Now)
}

// recall follows a change on the board, which concerns the districts and the trucks that passed.
func (b *Board) recall() {
	if b.change(); len(b.passed) > 0 {
		b.recallPassed(true)
	}
}

// change gives the districts a reason to be looked at again.
func (b *Board) change() {
	if b.index.borders != nil {
		b.ledger.Changes++
	}
}

// recallPassed gives the trucks that passed their next turn, if it is due. If the
// board has changed, it sets a time for those that have none.
func (b *Board) recallPassed(changed bool) {
	kept := b.passed[:0]
	for _, truck := range b.passed {
		a := &b.ledger.Trucks[truck]
		if a.Recall == 0 && changed {
			a.Recall = b.ledger.Now + market.RecallMinutes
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

// proceed takes the market's next step at this instant. The board must be settled.
func (b *Board) proceed(out *market.Outbox) {
	for b.retries.due(b.ledger.Now) {
		b.revive(b.retries.ranking[0].number)
	}
	if b.market != firstFree && !b.sitting.open {
		if b.doubt(out); !b.Settled() {
			return
		}
	}
	if b.index.borders != nil && !b.sitting.open {
		b.review()
		b.sweep()
	}
	if b.market == trading {
		b.trade(out)
		return
	}
	for b.leaving.due(b.ledger.Now) {
		b.setOff(b.leaving[0].number, out)
	}
	if b.market == auction {
		b.auction(out)
		return
	}
	for b.Settled() {
		truck, ok := b.index.districts[0].firstFree()
		if !ok {
			return
		}
		if b.ledger.Round++; !b.call(truck, b.ledger.Now, 1, out) {
			b.ledger.Round--
		}
	}
}

// call asks a truck to bid as of a time, and reports whether it may do any of the open orders.
func (b *Board) call(truck int32, at float64, offers int32, out *market.Outbox) bool {
	a, call := &b.ledger.Trucks[truck], next(&out.Calls)
	call.Now, call.Offers, call.Auction = at, offers, b.market != firstFree
	if !b.show(truck, &call.Sight, out) {
		out.Calls = out.Calls[:len(out.Calls)-1]
		b.spend(truck, b.retryAt(a, b.index.pools[truck].open.ranking...))
		b.recall()
		return false
	}
	call.Stamp, call.Truck, call.Heard = b.ledger.Stamp, truck, a.heard()
	b.owe(&a.OwesBid, true)
	b.count(len(call.Jobs) + len(call.Others) + len(call.Rivals))
	b.observe(call)
	return true
}

// Bid takes a truck's answer to the current call. At an auction it waits for the
// others; otherwise the truck is awarded the first of its offers that it may still
// have. Any other bid is ignored.
func (b *Board) Bid(bid *market.Bid, out *market.Outbox) {
	a := b.account(bid.Truck)
	if a == nil || bid.Stamp != b.ledger.Stamp || !a.OwesBid {
		return
	}
	b.owe(&a.OwesBid, false)
	b.count(len(bid.Offers))
	switch {
	case b.behind(bid.Truck, bid.Heard, out), b.lost(bid.Truck, 0):
		b.pass(bid.Truck)
		b.Remind(bid.Truck)
	case b.market != firstFree:
		l := &b.ledger
		l.Bids = slices.Grow(l.Bids, 1)[:len(l.Bids)+1]
		kept := &l.Bids[len(l.Bids)-1]
		kept.Stamp, kept.Truck, kept.Offers = bid.Stamp, bid.Truck, append(kept.Offers[:0], bid.Offers...)
	default:
		b.observe(bid)
		for _, offer := range bid.Offers {
			if b.grant(bid.Truck, offer.Order, out) {
				return
			}
		}
		b.pass(bid.Truck)
	}
	b.hammerIfAllIn(out)
}

// hammerIfAllIn settles the auction in progress, if any, once the board waits for nothing more.
func (b *Board) hammerIfAllIn(out *market.Outbox) {
	if len(b.ledger.Bids) > 0 && b.Settled() {
		b.hammer(out)
	}
}

// grant adds an open order to the end of a truck's schedule, and reports whether it could.
func (b *Board) grant(truck, order int32, out *market.Outbox) bool {
	if !b.mayHave(truck, order) {
		return false
	}
	b.assign(truck, order)
	b.confirm(truck, len(b.ledger.Trucks[truck].Schedule) == 1, out)
	return true
}

// mayHave reports whether an order is open, and one that a working truck could ever do.
func (b *Board) mayHave(truck, order int32) bool {
	return order >= 0 && int(order) < len(b.ledger.Orders) && b.ledger.Orders[order].Status == Open && b.suits(&b.ledger.Trucks[truck], b.job(order))
}

// suits reports whether a truck is working, and could ever do a job.
func (b *Board) suits(a *Account, job *freight.Job) bool {
	return !a.Silent && !a.Broken && fits(b.rules, &a.Outlook, job)
}

// Remind has a truck that is about to pass called again after a pause, even if the board does not change.
func (b *Board) Remind(truck int32) {
	b.ledger.Trucks[truck].Recall = b.ledger.Now + market.RecallMinutes
}

// remindBidders is for a board that changes during a call. A truck that then
// passes has not seen the change, and no other may come to wake it.
func (b *Board) remindBidders() {
	if b.Settled() {
		return
	}
	for i := range b.ledger.Bids {
		b.Remind(b.ledger.Bids[i].Truck)
	}
	for i := range b.ledger.Trucks {
		if b.ledger.Trucks[i].OwesBid {
			b.Remind(int32(i))
		}
	}
}

func (b *Board) pass(truck int32) {
	b.ledger.Trucks[truck].Passed, b.passed = true, append(b.passed, truck)
	b.refile(truck)
}
