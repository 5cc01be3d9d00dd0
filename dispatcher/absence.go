package dispatcher

import (
	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
)

// Suspend is [Board.Expire] for trucks that the engine knows to be out of reach,
// whether or not they owe a reply. The board goes on waiting for the others.
func (b *Board) Suspend(trucks []int32, out *market.Outbox) {
	b.interrupt(out)
	b.remindBidders()
	for _, truck := range trucks {
		b.ledger.Trucks[truck].Silent = true
		b.dispossess(truck, out)
	}
	b.hammerIfAllIn(out)
}

// Resume awards suspended trucks their empty schedules again, and waits for them.
// Each is called once it has acknowledged that.
func (b *Board) Resume(trucks []int32, out *market.Outbox) {
	b.interrupt(out)
	for _, truck := range trucks {
		b.unsettle(exchange.MishapNews, freight.Nobody, truck)
		b.confirm(truck, false, out)
	}
}

// interrupt commits what any talks have found, and has them go on among the trucks
// that are then there. Their effort halves each time, and in the end they are given up.
func (b *Board) interrupt(out *market.Outbox) {
	if left := b.ledger.Unsettled; b.sitting.open {
		b.adjourn(out)
		left.Interruptions++
		b.ledger.Unsettled = left
	}
}

// Rescope changes what a truck's calls bring, for one that has taken another policy.
func (b *Board) Rescope(truck int32, scope policy.Scope) { b.ledger.Trucks[truck].Scope = scope }
