package dispatcher

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

// A watchlist holds the trucks that are on a trip with more orders to follow.
type watchlist struct {
	// ranking has them by when they would be doubted, and keys each truck's such time, or 0.
	ranking
	keys []float64
}

// watch puts a truck on or off the watchlist, as its account now requires.
func (b *Board) watch(truck int32) {
	a, w, key := &b.ledger.Trucks[truck], &b.watched, 0.0
	if !a.Standing && a.Serial > 0 && len(a.Schedule) > 0 {
		key = exchange.DoubtedAt(&a.Position)
	}
	if key == w.keys[truck] {
		return
	}
	if w.keys[truck] != 0 {
		w.remove(rank{w.keys[truck], truck})
	}
	if w.keys[truck] = key; key != 0 {
		w.insert(rank{key, truck})
	}
}

// nextDoubt returns the next truck to be doubted and when, which is +Inf for none.
// One that is overdue already is left alone until another of its district has nothing to do.
func (b *Board) nextDoubt() rank {
	for _, r := range b.watched.ranking {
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
