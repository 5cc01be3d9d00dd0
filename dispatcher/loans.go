package dispatcher

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// A district is reviewed at most every reviewMinutes, and after a search in vain only after vainMinutes.
const (
	reviewMinutes = 5
	vainMinutes   = 30
)

// reviewDue returns when the board should next ask whether a district has trucks enough for its open orders.
func (b *Board) reviewDue(d *district) float64 {
	venue := &b.ledger.Venues[d.number]
	if len(d.open.ranking) == 0 || venue.Seen == b.ledger.Changes {
		return math.Inf(1)
	}
	return venue.Review
}

// review brings trucks to the districts that need them: their own first, and then others that can be spared.
func (b *Board) review() {
	for _, d := range b.index.districts {
		if b.reviewDue(d) > b.ledger.Now {
			continue
		}
		venue := &b.ledger.Venues[d.number]
		venue.Review, venue.Seen = b.ledger.Now+reviewMinutes, b.ledger.Changes
		for _, truck := range b.index.borders.natives[d.number] {
			if a := &b.ledger.Trucks[truck]; a.Lent && a.movable() && b.mayHelp(d, a) {
				b.move(truck, d)
			}
		}
		if !b.borrow(d) {
			venue.Review = b.ledger.Now + vainMinutes
		}
	}
}

// borrow lends a district the spare trucks that are worth their journeys, the nearest first.
// That is so if one gains more than the drive on the district's own trucks, as any does if those can do nothing more.
// It returns false if the district needs trucks, and none of those that were tried can help.
func (b *Board) borrow(d *district) bool {
	const nearest = 30 // minutes: no other district is closer
	now, urgent := b.ledger.Now, b.job(d.open.ranking[0].number)
	pays := func(arrival float64) bool {
		by := max(arrival, urgent.Deadline)
		return b.cleared(d, by)-by > arrival-now
	}
	if !pays(now + nearest) {
		return true
	}
	var spare ranking
	latest := (now + b.cleared(d, math.Inf(1))) / 2 // no later arrival pays
	for truck, p := range b.index.pools {
		if a := &b.ledger.Trucks[truck]; p.district != d && (!p.hasOrders() || a.Spent) && a.movable() {
			drive := freight.DriveMinutes(a.Outlook.At.Km(&urgent.Origin.Point))
			if arrival := max(a.Outlook.Free, now) + drive; arrival < min(latest, a.Outlook.ShiftEnd) && (!b.rules.EUHours || a.Outlook.Driven+drive < freight.MaxDriving) {
				spare = append(spare, rank{arrival, int32(truck)})
			}
		}
	}
	spare.sort()
	tried, lent := false, false
	for _, r := range spare {
		if !pays(r.key) {
			break
		}
		if tried = true; b.mayHelp(d, &b.ledger.Trucks[r.number]) {
			b.move(r.number, d)
			lent = true
		}
	}
	return lent || !tried
}

// cleared estimates when a district's trucks will have begun all its open orders that are due by
// a time. It is +Inf if there are open orders and none of the trucks can take one.
func (b *Board) cleared(d *district, by float64) float64 {
	due, trucks, free := d.open.search(rank{by, math.MaxInt32}), 0, b.ledger.Now
	for _, r := range d.outlooks {
		if b.ledger.Trucks[r.number].available() && b.index.pools[r.number].hasOrders() {
			if trucks, free = trucks+1, max(free, r.key); trucks == due {
				return free
			}
		}
	}
	if trucks == 0 {
		return math.Inf(1)
	}
	return free + float64(due-trucks)/float64(trucks)*float64(d.work)/float64(len(d.open.ranking))
}

// movable reports whether a truck can change districts.
func (a *Account) movable() bool { return !a.Claims && !a.Broken && !a.Silent }

// mayHelp reports whether a truck may do one of a district's open orders next.
func (b *Board) mayHelp(d *district, a *Account) bool {
	return slices.ContainsFunc(d.open.ranking, func(r rank) bool {
		return fits(b.rules, &a.Outlook, b.job(r.number)) && b.allows(a, b.job(r.number))
	})
}

// move takes a truck to another district.
func (b *Board) move(truck int32, to *district) {
	b.revive(truck)
	a, from := &b.ledger.Trucks[truck], b.index.pools[truck]
	from.idle.remove(rank{number: truck})
	from.district.outlooks.remove(rank{a.Outlook.Free, truck})
	to.outlooks.insert(rank{a.Outlook.Free, truck})
	p, made := to.pool(a.Outlook.Type)
	if made {
		for _, r := range to.open.ranking {
			b.index.offer(p, b.job(r.number))
		}
	}
	a.Lent, a.Host = to.number != b.index.borders.homes[truck], to.number
	b.index.pools[truck], b.filed[truck] = p, false
	b.refile(truck)
}
