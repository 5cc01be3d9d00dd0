package dispatcher

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

const (
	// Of the busy trucks, the busyBidders that will be free soonest bid at an auction, if that is within soonMinutes.
	// Each claim of theirs keeps an order from a truck that it suits less. Trading mends that anyway, so fewer open its schedules.
	busyBidders = 24
	busyOpeners = 12
	// In a deep backlog there is nothing to look ahead to, and claims would only keep the best orders from the standing trucks.
	busyInBacklog = 3
	soonMinutes   = 240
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

// A Venue is the ledger's record of a district's auctions.
type Venue struct {
	// Claims has those that are due soonest first.
	Claims []Claim
	// Auctioned is the time as of which the last auction was held.
	Auctioned float64
	// Review is when the board may next ask whether the district needs more trucks, and Seen its count of changes when it last did.
	Review float64
	Seen   int64
	// Sweep and Swept are the same for the search for orders that its trucks cannot do.
	Sweep float64
	Swept int64
}

// clearVenues gives each district a venue without a past, for a fleet whose districts have changed.
func (b *Board) clearVenues() {
	l := &b.ledger
	for i := range l.Orders {
		if l.Orders[i].Referred = false; l.Orders[i].Status == Claimed {
			l.Orders[i].Status = Open
		}
	}
	for i := range l.Trucks {
		l.Trucks[i].Claims, l.Trucks[i].Lent = false, false
	}
	l.Venues = slices.Repeat([]Venue{{Auctioned: -1}}, len(b.index.districts))
}

// due returns when the next auction is needed for the sake of the claims.
func (v *Venue) due() float64 {
	if len(v.Claims) == 0 {
		return math.Inf(1)
	}
	return v.Claims[0].Leave
}

// auction holds an auction in each district where a standing truck has nothing to go on with.
// If this instant has had one there already, it is only for the trucks and orders left over.
func (b *Board) auction(out *market.Outbox) {
	now, round := b.ledger.Now, b.ledger.Round+1
	for _, d := range b.index.districts {
		venue := &b.ledger.Venues[d.number]
		if _, idle := d.firstFree(); venue.due() <= now || idle && venue.Auctioned < now {
			b.releaseFirst(venue, min(len(venue.Claims), bidders)) // the later ones could not bid now anyway
			venue.Auctioned = now
		} else if !idle {
			continue
		}
		for owed := b.owed; b.owed == owed; {
			first, idle := d.firstFree()
			if !idle {
				first = freight.Nobody
			}
			if !b.callBidders(d, first, round, out) {
				break
			}
		}
	}
}

// callBidders calls a district's trucks that will be free soonest, and the first truck if
// that is somebody. It reports whether there were any.
func (b *Board) callBidders(d *district, first int32, round uint64, out *market.Outbox) bool {
	at, busy := b.ledger.Venues[d.number].Auctioned, busyBidders
	if b.market == trading {
		busy = busyOpeners
	} else if backlog := d.backlog(at); backlog.Depth() > 0 {
		busy = busyInBacklog
	}
	b.bidders = b.bidders[:0]
	for _, r := range d.outlooks {
		if r.key > at+soonMinutes || len(b.bidders) == bidders || busy == 0 {
			break
		}
		if b.mayBid(r.number) {
			if b.bidders = append(b.bidders, r.number); r.key > at {
				busy--
			}
		}
	}
	// A full list of overdue trucks must not keep out the one that is waiting.
	if first != freight.Nobody && !slices.Contains(b.bidders, first) {
		b.bidders = append(b.bidders, first)
	}
	if len(b.bidders) > 0 {
		b.ledger.Round = round
	}
	for _, truck := range b.bidders {
		b.call(truck, at, offers, out)
	}
	return len(b.bidders) > 0
}

// mayBid reports whether a truck should be asked what it would do after its present work.
func (b *Board) mayBid(truck int32) bool {
	a := &b.ledger.Trucks[truck]
	return b.index.pools[truck].hasOrders() && (a.wantsWork() || b.market == trading && a.available() && !a.Passed)
}

func (b *Board) venueOf(truck int32) *Venue {
	return &b.ledger.Venues[b.index.pools[truck].district.number]
}

// hasten brings the next auction forward, for the sake of news that may outdate the claims.
func (v *Venue) hasten(now float64) {
	if len(v.Claims) > 0 {
		v.Claims[0].Leave = min(v.Claims[0].Leave, now+market.RecallMinutes)
	}
}

// release puts every order that is claimed at a venue back on the board.
func (b *Board) release(venue *Venue) { b.releaseFirst(venue, len(venue.Claims)) }

func (b *Board) releaseFirst(venue *Venue, claims int) {
	for _, claim := range venue.Claims[:claims] {
		b.open(claim.Order)
		b.ledger.Trucks[claim.Truck].Claims = false
		b.refile(claim.Truck)
	}
	venue.Claims = slices.Delete(venue.Claims, 0, claims)
}

// claim takes an order off the board for a truck that need not leave yet.
func (b *Board) claim(claim Claim) {
	entry, venue := &b.ledger.Orders[claim.Order], b.venueOf(claim.Truck)
	b.index.removeOrder(entry.Job)
	entry.Status, entry.Owner, b.ledger.Trucks[claim.Truck].Claims = Claimed, claim.Truck, true
	at := sort.Search(len(venue.Claims), func(i int) bool { return venue.Claims[i].Leave > claim.Leave })
	venue.Claims = slices.Insert(venue.Claims, at, claim)
	b.refile(claim.Truck)
}

// hammer settles the auctions once their bids are in.
func (b *Board) hammer(out *market.Outbox) {
	bids, pools := b.ledger.Bids, b.index.pools
	b.ledger.Bids = bids[:0]
	slices.SortFunc(bids, func(x, y market.Bid) int {
		return int(cmp.Or(pools[x.Truck].district.number-pools[y.Truck].district.number, x.Truck-y.Truck))
	})
	for from, to := 0, 1; from < len(bids); to++ {
		if to == len(bids) || pools[bids[to].Truck].district != pools[bids[from].Truck].district {
			b.settle(bids[from:to], out)
			from = to
		}
	}
}

// settle ends one district's auction, by the best matching of its bids.
func (b *Board) settle(bids []market.Bid, out *market.Outbox) {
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
		if won == freight.Nobody {
			continue
		}
		if truck, offer := bids[i].Truck, bids[i].Offers[won]; offer.Leave > b.ledger.Now+market.CommitMinutes+b.options.Dials.Delay {
			b.claim(Claim{truck, offer.Order, offer.Leave - b.options.Dials.Delay})
		} else {
			b.grant(truck, offer.Order, out)
		}
	}
}
