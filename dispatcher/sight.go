package dispatcher

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
)

// nearPool is how many of the most urgent orders are searched for near ones. It
// keeps a call's cost flat however long the backlog grows.
const nearPool = 2048

// show fills in what a truck's scope asks for, in the outbox's memory.
func (b *Board) show(truck int32, sight *policy.Sight, out *market.Outbox) {
	a := &b.ledger.Trucks[truck]
	sight.Now, sight.Offers = b.ledger.Now, 1

	mine := b.index.pools[a.Outlook.Type].open
	urgent := min(len(mine), int(max(a.Scope.Urgent, 0)))
	if a.Scope.Near <= 0 {
		urgent = max(urgent, 1)
	}
	from := len(out.Jobs)
	out.Jobs = slices.Grow(out.Jobs, urgent)
	for _, r := range mine[:urgent] {
		out.Jobs = append(out.Jobs, b.job(r.number))
	}
	if a.Scope.Near > 0 {
		for _, r := range b.nearest(a, mine[urgent:]) {
			out.Jobs = append(out.Jobs, b.job(mine[urgent+int(r.number)].number))
		}
	}
	sight.Jobs = slices.Clip(out.Jobs[from:])

	if a.Scope.Others > 0 {
		b.showOthers(int(a.Scope.Others), sight, out)
	}
	if a.Scope.Rivals > 0 {
		b.showRivals(truck, int(a.Scope.Rivals), sight, out)
		sight.Backlog = b.backlog()
	}
}

// nearest returns the positions in orders of those that a truck could start soonest.
func (b *Board) nearest(a *Account, orders ranking) ranking {
	near, want := b.near[:0], int(a.Scope.Near)
	limit := math.Inf(1)
	for i, r := range orders[:min(len(orders), max(nearPool, want))] {
		job := b.job(r.number)
		if job.Earliest >= limit {
			continue
		}
		if start := b.rules.Price(&a.Outlook, job, b.ledger.Now).Start; start < limit {
			near.insert(rank{start, int32(i)})
			if len(near) >= want {
				near = near[:want]
				limit = near[want-1].key
			}
		}
	}
	b.near = near
	return near
}

func (b *Board) overview() *overview {
	if b.index.overview == nil {
		b.index.overview = newOverview(&b.ledger)
	}
	return b.index.overview
}

func (b *Board) showOthers(want int, sight *policy.Sight, out *market.Outbox) {
	b.marks.reset(len(b.ledger.Orders))
	for _, job := range sight.Jobs {
		b.marks.add(job.Order)
	}
	from := len(out.Jobs)
	for _, r := range b.overview().open {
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
	from := len(out.Rivals)
	out.Rivals = slices.Grow(out.Rivals, min(want, len(b.overview().outlooks)))
	for _, r := range b.overview().outlooks {
		if len(out.Rivals)-from == want {
			break
		}
		rival := &b.ledger.Trucks[r.number]
		if r.number != truck && !rival.Silent && len(b.index.pools[rival.Outlook.Type].open) > 0 {
			out.Rivals = append(out.Rivals, policy.Rival{Truck: r.number, State: rival.Outlook})
		}
	}
	sight.Rivals = slices.Clip(out.Rivals[from:])
}

func (b *Board) backlog() policy.Backlog {
	open, now := b.overview().open, b.ledger.Now
	overdue := open.search(rank{key: now})
	return policy.Backlog{
		Trucks:       int32(len(b.ledger.Trucks)),
		Open:         int32(len(open)),
		Overdue:      int32(overdue),
		DueSoon:      int32(open[overdue:].search(rank{key: now + policy.SoonMinutes})),
		Work:         b.overview().work,
		LastDeadline: open[len(open)-1].key,
	}
}
