package dispatcher

import (
	"math"

	"github.com/dray-fleet/dray/internal/stream"
)

// lost reports whether one of this round's messages to or from a truck goes astray.
func (b *Board) lost(truck int32, try uint64) bool {
	loss := b.options.Dials.Loss
	return loss > 0 && stream.Uniform(b.options.Seed, stream.Loss, b.ledger.Round, uint64(truck), try) < loss
}

// arrival returns when an award that is sent now reaches a truck. A lost one is
// sent again when its acknowledgement fails to come.
func (b *Board) arrival(truck int32) float64 {
	at := b.ledger.Now + b.options.Dials.Delay
	for try := uint64(1); b.lost(truck, try); try++ {
		at += 2 * b.options.Dials.Delay
		b.count(0)
	}
	return at
}

// count books a message with so many items in it.
func (b *Board) count(items int) {
	b.ledger.Traffic.Messages++
	b.ledger.Traffic.Items += int64(items)
}

// apart returns the kilometres between the places where two trucks are next free.
func (b *Board) apart(x, y int32) float64 {
	return b.ledger.Trucks[x].Position.At.Km(&b.ledger.Trucks[y].Position.At.Point)
}

func (b *Board) sameCarrier(x, y int32) bool {
	carriers := int32(b.options.Dials.Carriers)
	return carriers <= 1 || x%carriers == y%carriers
}

// A horizon is the farthest truck that another sees.
type horizon struct {
	truck int32
	limit rank
}

// distance ranks a truck by how far it is from another. Of trucks at one place,
// those that come next in the file are the nearer.
func (b *Board) distance(from, to int32) rank {
	n := int32(len(b.ledger.Trucks))
	return rank{b.apart(from, to), (to - from + n) % n}
}

func (b *Board) horizon(truck int32) horizon {
	view := b.options.Dials.View
	if view == nil || *view >= len(b.ledger.Trucks)-1 {
		return horizon{truck, rank{key: math.Inf(1)}}
	}
	// The truck itself is the nearest of all.
	near := b.near[:0]
	for other := range int32(len(b.ledger.Trucks)) {
		near.keep(b.distance(truck, other), *view+1)
	}
	b.near = near
	return horizon{truck, near[*view]}
}

func (b *Board) within(h horizon, other int32) bool {
	return math.IsInf(h.limit.key, 1) || !h.limit.before(b.distance(h.truck, other))
}

// seesLot returns the test of which lots a truck may be shown at this instant, or
// nil if that is all of them. Another carrier's orders come only one at a time,
// since a run of them would give away its schedule.
func (b *Board) seesLot() func(truck, holder int32, orders int) bool {
	if b.options.Dials.View == nil && b.options.Dials.Carriers <= 1 {
		return nil
	}
	horizons := map[int32]horizon{}
	return func(truck, holder int32, orders int) bool {
		h, known := horizons[truck]
		if !known {
			h = b.horizon(truck)
			horizons[truck] = h
		}
		return (orders == 1 || b.sameCarrier(truck, holder)) && b.within(h, holder)
	}
}
