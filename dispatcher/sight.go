package dispatcher

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
)

// nearPool is how many of the most urgent orders are searched for near ones. It
// keeps a call's cost flat however long the backlog grows.
const nearPool = 2048

// auctionUrgent is the fewest urgent orders that a bidder at an auction is shown,
// so that those who lose the first have others to fall back on.
const auctionUrgent = 16

// show fills in what a truck's scope asks for as of the sight's time, in the outbox's memory. It
// returns false if the truck may do none of the open orders.
func (b *Board) show(truck int32, sight *policy.Sight, out *market.Outbox) bool {
	a := &b.ledger.Trucks[truck]
	rest := b.index.pools[truck].open.ranking
	urgent := int(a.Scope.Urgent)
	if a.Scope.Near <= 0 {
		urgent = max(urgent, 1)
	}
	if sight.Auction && a.Scope.Near <= 0 {
		urgent = max(urgent, auctionUrgent)
	}
	reserve(&out.Jobs, min(urgent, len(rest))+min(int(a.Scope.Near), len(rest)))
	from := len(out.Jobs)
	for ; len(rest) > 0 && len(out.Jobs)-from < urgent; rest = rest[1:] {
		if job := b.job(rest[0].number); b.rules.Basic || b.allows(a, job) {
			out.Jobs = append(out.Jobs, job)
		}
	}
	if a.Scope.Near > 0 {
		for _, r := range b.nearest(a, rest, max(sight.Now, a.Outlook.Free)) {
			out.Jobs = append(out.Jobs, b.job(rest[r.number].number))
		}
	}
	if len(out.Jobs) == from {
		return false
	}
	sight.Jobs = slices.Clip(out.Jobs[from:])
	if a.Scope.Others > 0 {
		b.showOthers(b.overview(truck), int(a.Scope.Others), sight, out)
	}
	if a.Scope.Rivals > 0 {
		b.showRivals(truck, int(a.Scope.Rivals), sight, out)
		sight.Backlog = b.overview(truck).backlog(sight.Now)
	}
	return true
}

// allows reports whether the rules let a truck do a job next.
func (b *Board) allows(a *Account, job *freight.Job) bool {
	return b.allowsAt(&a.Outlook, job, b.ledger.Now)
}

// allowsAt is the same for a truck in any state, and an award at any time.
func (b *Board) allowsAt(truck *freight.State, job *freight.Job, now float64) bool {
	// Most refusals on a full day are plain without pricing.
	now += b.options.Dials.Delay
	if job.Cutoff < now || max(now, job.Earliest) > truck.ShiftEnd {
		return false
	}
	return !b.rules.Rebuffs(truck, job, now, 1) && b.rules.Price(truck, job, now).Refusal == freight.Allowed
}

// backlogShare is how much of an order's own length counts against it as a near one, once
// more orders are overdue than the urgent ones. A short order then holds up the fewest.
const backlogShare = 0.3

// nearest returns the positions in orders of those that a truck could start soonest.
func (b *Board) nearest(a *Account, orders ranking, free float64) ranking {
	near, want := b.near[:0], int(a.Scope.Near)
	limit, share := math.Inf(1), 0.0
	if len(orders) > 0 && orders[0].key < free {
		share = backlogShare
	}
	for i, r := range orders {
		if len(near) == want && (i >= nearPool || limit <= free) {
			break
		}
		job := b.job(r.number)
		// As the crow flies, a detour for a chassis is never shorter; and a long one is dear to find.
		if job.Earliest >= limit || a.Outlook.Chassis != job.Origin.Craning && b.rules.Roads == nil &&
			free+b.rules.Drive(a.Outlook.At, &job.Origin).Minutes >= limit {
			continue
		}
		start := max(free+b.rules.Approach(&a.Outlook, job).Minutes, job.Earliest) + share*job.Haul.Minutes
		if start < limit && (b.rules.Basic || b.allows(a, job)) {
			if near.keep(rank{start, int32(i)}, want); len(near) == want {
				limit = near[want-1].key
			}
		}
	}
	b.near = near
	return near
}

// overview returns that of a truck's district.
func (b *Board) overview(truck int32) *overview {
	d := b.index.pools[truck].district
	if d.overview == nil {
		b.index.survey()
	}
	return d.overview
}

func (b *Board) showOthers(o *overview, want int, sight *policy.Sight, out *market.Outbox) {
	b.marks.reset(len(b.ledger.Orders))
	for _, job := range sight.Jobs {
		b.marks.add(job.Order)
	}
	reserve(&out.Jobs, min(want, len(o.open.ranking)))
	from := len(out.Jobs)
	for _, r := range o.open.ranking {
		if len(out.Jobs)-from == want {
			break
		}
		if !b.marks.has(r.number) {
			out.Jobs = append(out.Jobs, b.job(r.number))
		}
	}
	sight.Others = slices.Clip(out.Jobs[from:])
}

func (b *Board) showRivals(truck int32, want int, sight *policy.Sight, out *market.Outbox) {
	// A truck with a claim is no rival for what is left, but may still spare the fleet a charter.
	outlooks, priced := b.outlooksInView(truck), b.ledger.Trucks[truck].Outlook.Priced()
	reserve(&out.Rivals, min(want, len(outlooks)))
	from := len(out.Rivals)
	for _, r := range outlooks {
		if len(out.Rivals)-from == want {
			break
		}
		rival := &b.ledger.Trucks[r.number]
		if r.number != truck && rival.available() && (!rival.Claims || priced) && b.index.pools[r.number].hasOrders() && b.sameCarrier(truck, r.number) {
			out.Rivals = append(out.Rivals, policy.Rival{Truck: r.number, State: rival.Outlook})
		}
	}
	sight.Rivals = slices.Clip(out.Rivals[from:])
}

func (o *overview) backlog(now float64) policy.Backlog {
	open := o.open.ranking
	if len(open) == 0 {
		return policy.Backlog{Trucks: int32(len(o.outlooks))}
	}
	overdue := open.search(rank{key: now})
	return policy.Backlog{
		Trucks:       int32(len(o.outlooks)),
		Open:         int32(len(open)),
		Overdue:      int32(overdue),
		DueSoon:      int32(open[overdue:].search(rank{key: now + policy.SoonMinutes})),
		Work:         o.work,
		LastDeadline: open[len(open)-1].key,
	}
}
