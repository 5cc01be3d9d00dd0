package dispatcher

import (
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// narrow reports whether a truck sees fewer than all the others.
func (b *Board) narrow() bool {
	view := b.options.Dials.View
	return view != nil && *view < len(b.ledger.Trucks)-1
}

// locate files a truck under the place where it is next free.
func (b *Board) locate(truck int32) {
	if b.narrow() {
		b.latitudes.put(truck, b.ledger.Trucks[truck].Position.At.Z)
	}
}

// apart returns the kilometres between the places where two trucks are next free.
func (b *Board) apart(x, y int32) float64 {
	return b.ledger.Trucks[x].Position.At.Km(&b.ledger.Trucks[y].Position.At.Point)
}

// distance ranks a truck by how far it is from another. Of trucks at one place,
// those that come next in the file are the nearer: its number is how many further on it is.
func (b *Board) distance(from, to int32) rank {
	n := int32(len(b.ledger.Trucks))
	return rank{b.apart(from, to), (to - from + n) % n}
}

// inView returns the [Board.distance] of a truck itself and of each that it sees, which must
// not be all. It searches north and then south, for as long as latitude alone rules nobody out.
func (b *Board) inView(truck int32) ranking {
	near, want, at := b.near[:0], *b.options.Dials.View+1, &b.ledger.Trucks[truck].Position.At.Point
	line := b.latitudes.ranking
	own := line.search(rank{at.Z, truck})
	try := func(r rank) bool {
		if len(near) == want && at.Km(&freight.Point{X: at.X, Y: at.Y, Z: r.key}) > near[want-1].key {
			return false
		}
		near.keep(b.distance(truck, r.number), want)
		return true
	}
	// Those at its own place come in their order, and at a terminal they may be thousands.
	crowded := func() bool { return len(near) == want && near[want-1].key == 0 }
	for _, r := range line[own:] {
		if crowded() || !try(r) {
			break
		}
	}
	if !crowded() {
		for _, r := range slices.Backward(line[:own]) {
			if !try(r) {
				break
			}
		}
	}
	b.near = near
	return near
}

// outlooksInView returns those of its district's outlooks that a truck sees.
func (b *Board) outlooksInView(truck int32) ranking {
	all := b.overview(truck).outlooks
	if !b.narrow() {
		return all
	}
	near, pools := b.inView(truck), b.index.pools
	for i, r := range near {
		other := (truck + r.number) % int32(len(pools))
		near[i] = rank{b.ledger.Trucks[other].Outlook.Free, other}
	}
	near = slices.DeleteFunc(near, func(r rank) bool { return pools[r.number].district != pools[truck].district })
	near.sort()
	return near
}

func (b *Board) sameCarrier(x, y int32) bool {
	carriers := int32(b.options.Dials.Carriers)
	return carriers <= 1 || x%carriers == y%carriers
}

// seesLot returns the test of which lots a truck may be shown at this instant, or
// nil if that is all of them. Another carrier's orders come only one at a time,
// since a run of them would give away its schedule.
func (b *Board) seesLot() func(truck, holder int32, orders int) bool {
	if b.options.Dials.View == nil && b.options.Dials.Carriers <= 1 {
		return nil
	}
	horizons := map[int32]rank{}
	sees := func(truck, holder int32) bool {
		farthest, known := horizons[truck]
		if !known {
			farthest = b.inView(truck)[*b.options.Dials.View]
			horizons[truck] = farthest
		}
		return !farthest.before(b.distance(truck, holder))
	}
	return func(truck, holder int32, orders int) bool {
		return (orders == 1 || b.sameCarrier(truck, holder)) && (!b.narrow() || sees(truck, holder))
	}
}
