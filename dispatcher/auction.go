package dispatcher

import (
	"cmp"
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

const (
	// Of the busy trucks, the busyBidders that will be free soonest bid at an auction, if that is within soonMinutes.
	busyBidders = 12
	soonMinutes = 240
	// bidders is the most trucks that bid at one auction.
	bidders = 40
	// offers is how many orders each is asked to bid on.
	offers = 32
)

// A Claim is an order that a truck has won at an auction but is waiting to set off
// for. It is off the board, and nobody's, until the next auction.
type Claim struct {
	Truck, Order int32
	Leave        float64
}

// auction holds an auction if a standing truck has nothing to go on with. If this
// instant has had one already, it is only for the trucks and orders left over.
func (b *Board) auction(out *market.Outbox) {
	l := &b.ledger
	if _, idle := b.index.firstFree(); b.claimsDue() <= l.Now || idle && l.Auctioned < l.Now {
		if len(l.Claims) > bidders { // the later ones could not bid now anyway
			slices.SortStableFunc(l.Claims, func(x, y Claim) int { return cmp.Compare(x.Leave, y.Leave) })
		}
		b.releaseFirst(min(len(l.Claims), bidders))
		l.Auctioned = l.Now
	} else if !idle {
		return
	}
	for b.Settled() {
		first, idle := b.index.firstFree()
		if !idle {
			first = freight.Nobody
		}
		if !b.callBidders(first, out) {
			return
		}
	}
}

// callBidders calls the trucks that will be free soonest, and the first truck if
// that is somebody. It reports whether there were any.
func (b *Board) callBidders(first int32, out *market.Outbox) bool {
	at, busy := b.ledger.Auctioned, 0
	b.bidders = b.bidders[:0]
	for _, r := range b.overview().outlooks {
		if r.key > at+soonMinutes || len(b.bidders) == bidders || busy == busyBidders {
			break
		}
		if b.mayBid(&b.ledger.Trucks[r.number]) {
			if b.bidders = append(b.bidders, r.number); r.key > at {
				busy++
			}
		}
	}
	// A full list of overdue trucks must not keep out the one that is waiting.
	if first != freight.Nobody && !slices.Contains(b.bidders, first) {
		b.bidders = append(b.bidders, first)
	}
	if len(b.bidders) > 0 {
		b.ledger.Round++
	}
	for _, truck := range b.bidders {
		b.call(truck, at, offers, out)
	}
	return len(b.bidders) > 0
}

// mayBid reports whether a truck should be asked what it would do after its present work.
func (b *Board) mayBid(a *Account) bool {
	return (a.wantsWork() || b.market == trading && a.available() && !a.Passed) && len(b.index.pools[a.Outlook.Type].open) > 0
}

// claimsDue returns when the next auction is needed for the sake of the claims.
func (b *Board) claimsDue() float64 {
	due := math.Inf(1)
	for _, claim := range b.ledger.Claims {
		due = min(due, claim.Leave)
	}
	return due
}

// hasten brings the next auction forward, for the sake of news that may outdate the claims.
func (b *Board) hasten() {
	if claims := b.ledger.Claims; len(claims) > 0 {
		claims[0].Leave = min(claims[0].Leave, b.ledger.Now+recallMinutes)
	}
}

// release puts every claimed order back on the board.
func (b *Board) release() { b.releaseFirst(len(b.ledger.Claims)) }

func (b *Board) releaseFirst(claims int) {
	for _, claim := range b.ledger.Claims[:claims] {
		b.open(claim.Order)
		b.ledger.Trucks[claim.Truck].Claims = false
		b.refile(claim.Truck)
	}
	b.ledger.Claims = slices.Delete(b.ledger.Claims, 0, claims)
}

// hammer settles an auction once its bids are in, by their best matching.
func (b *Board) hammer(out *market.Outbox) {
	bids := b.ledger.Bids
	b.ledger.Bids = bids[:0]
	slices.SortFunc(bids, func(x, y market.Bid) int { return int(x.Truck - y.Truck) })
	for i := range bids {
		b.observe(&bids[i])
		bids[i].Offers = slices.DeleteFunc(bids[i].Offers, func(o market.Offer) bool { return !b.mayHave(bids[i].Truck, o.Order) })
		if len(bids[i].Offers) == 0 {
			b.pass(bids[i].Truck)
		}
	}
	winners := b.clearing.Match(bids)
	if b.market == trading {
		b.openSchedules(bids, winners, out)
		return
	}
	for i, won := range winners {
		truck := bids[i].Truck
		if won == freight.Nobody {
			continue
		}
		offer := bids[i].Offers[won]
		if offer.Leave > b.ledger.Now+market.CommitMinutes+b.options.Dials.Delay {
			entry := &b.ledger.Orders[offer.Order]
			b.index.removeOrder(entry.Job)
			entry.Status, b.ledger.Trucks[truck].Claims = Claimed, true
			b.ledger.Claims = append(b.ledger.Claims, Claim{truck, offer.Order, offer.Leave - b.options.Dials.Delay})
			b.refile(truck)
		} else {
			b.grant(truck, offer.Order, out)
		}
	}
}
