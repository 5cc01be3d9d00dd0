package dispatcher

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

// watch puts a truck on the watchlist if it is on a trip with more orders to follow, and takes it off if not.
func (b *Board) watch(truck int32) {
	a, at := &b.ledger.Trucks[truck], math.Inf(1)
	if !a.Standing && a.Serial > 0 && len(a.Schedule) > 0 {
		at = exchange.DoubtedAt(&a.Position)
	}
	b.watchlist.put(truck, at)
}

// nextDoubt returns the next truck to be doubted and when, which is +Inf for none.
// One that is overdue already is left alone until another of its district has nothing to do.
func (b *Board) nextDoubt() rank {
	for _, r := range b.watchlist.ranking {
		if r.key > b.ledger.Now || b.standsFree(b.index.pools[r.number].district) {
			return r
		}
	}
	return rank{key: math.Inf(1)}
}

func (b *Board) standsFree(d *district) bool {
	return slices.ContainsFunc(d.outlooks, func(r rank) bool {
		a := &b.ledger.Trucks[r.number]
		return a.Standing && len(a.Schedule) == 0 && !a.Silent
	})
}

// doubt tells overdue trucks to expect a later finish, and has their orders traded on or auctioned again.
func (b *Board) doubt(out *market.Outbox) {
	for r := b.nextDoubt(); r.key <= b.ledger.Now; r = b.nextDoubt() {
		a := &b.ledger.Trucks[r.number]
		a.Slip, a.Serial = exchange.Doubt(&a.Position, a.Slip, b.ledger.Now), a.Serial+1
		b.recap(r.number, out)
		if b.market == auction {
			b.reopen(r.number)
			b.venueOf(r.number).hasten(b.ledger.Now)
			b.recall()
			b.confirm(r.number, false, out)
			continue
		}
		b.foresee(r.number)
		b.unsettle(0, freight.Nobody, r.number)
		for _, order := range a.Schedule {
			b.unsettle(exchange.MishapNews, order, freight.Nobody)
		}
		b.watch(r.number)
	}
}
