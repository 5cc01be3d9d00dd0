package dispatcher

import (
	"math"

	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/internal/grow"
	"github.com/dray-fleet/dray/market"
)

// seat gives a truck back the schedule that it held under an earlier board. Its
// orders count as settled there, so moving them has the change price.
func (b *Board) seat(h *market.Holding, out *market.Outbox) {
	for _, job := range h.Jobs {
		b.ledger.Orders = grow.AtLeast(b.ledger.Orders, int(job.Order)+1)
		b.ledger.Orders[job.Order] = Entry{Job: job, Since: -math.MaxFloat64}
		b.open(job.Order)
		b.assign(h.Truck, job.Order)
		if h.Doubtful {
			b.unsettle(exchange.MishapNews, job.Order, h.Truck)
		}
	}
	b.confirm(h.Truck, true, out)
}
