package dispatcher

import "github.com/dray-fleet/dray/internal/stream"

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
