package dispatcher

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
)

const (
	// A district's open orders are swept at most every sweepMinutes, unless one is posted or a truck comes or goes.
	sweepMinutes = 15
	// mostAsked is how many suitable trucks an order is priced for, in search of another district.
	mostAsked = 256
)

// sweepDue returns when the board should next look for orders that none of a district's trucks can do.
// Under the basic rules there are none until a truck has dropped out.
func (b *Board) sweepDue(d *district) float64 {
	l := &b.ledger
	if len(d.open.ranking) == 0 || l.Venues[d.number].Swept == l.Changes || b.rules.Basic && l.Absences == 0 {
		return math.Inf(1)
	}
	return l.Venues[d.number].Sweep
}

// muster notes that a truck has dropped out or come back, which changes what each district can do.
func (b *Board) muster() {
	b.ledger.Absences++
	for i := range b.ledger.Venues {
		b.ledger.Venues[i].Sweep = 0
	}
	b.change()
}

// sweep refers the orders that none of their district's trucks can do to districts that have one.
func (b *Board) sweep() {
	l := &b.ledger
	if l.Unsettled.News > 0 {
		return // talks may yet make room for them
	}
	for _, d := range b.index.districts {
		if b.sweepDue(d) > l.Now {
			continue
		}
		l.Venues[d.number].Sweep, l.Venues[d.number].Swept = l.Now+sweepMinutes, l.Changes
		for _, r := range slices.Clone(d.open.ranking) {
			entry := &l.Orders[r.number]
			if entry.Sought > l.Absences || b.copes(d, entry.Job) {
				continue
			}
			if to := b.taker(d, entry); to != nil {
				b.refer(entry, to)
			} else {
				entry.Sought = l.Absences + 1
			}
		}
	}
}

// copes reports whether a truck that is in a district, or would come back to it, may do a job next.
func (b *Board) copes(d *district, job *freight.Job) bool {
	able := func(truck int32) bool {
		a := &b.ledger.Trucks[truck]
		return b.suits(a, job) && b.allows(a, job)
	}
	return slices.ContainsFunc(d.outlooks, func(r rank) bool { return able(r.number) }) ||
		slices.ContainsFunc(b.index.borders.natives[d.number], func(truck int32) bool { return b.ledger.Trucks[truck].Lent && able(truck) })
}

// taker returns the district of a truck, from the nearest base that has one, that may do an order after
// its schedule. Failing that, and once only, it is one whose talks might put the order ahead of a schedule.
func (b *Board) taker(from *district, entry *Entry) *district {
	var after, ahead *district
	job, borders, asked, within := entry.Job, b.index.borders, 0, math.Inf(1)
	borders.tree.Visit(job.Origin.Space(), func(base int32, squared float64) float64 {
		for i := range borders.bases[base].trucks {
			truck := borders.bases[base].trucks[i].Number
			a, d := &b.ledger.Trucks[truck], b.index.pools[truck].district
			if d == from || !b.suits(a, job) {
				continue
			}
			if asked++; b.allows(a, job) {
				after, within = d, squared
				break
			}
			if ahead == nil && b.market == trading && !entry.Referred && len(a.Schedule) > 0 && b.allowsAt(&a.Position, job, b.ledger.Now) {
				ahead = d
			}
		}
		if asked >= mostAsked {
			within = min(within, squared)
		}
		return within
	})
	if after == nil {
		return ahead
	}
	return after
}

// refer moves an open order to another district.
func (b *Board) refer(entry *Entry, to *district) {
	b.index.removeOrder(entry.Job)
	entry.Status, entry.Referred, entry.Host = Unknown, true, to.number
	b.open(entry.Job.Order)
	b.ledger.Venues[to.number].hasten(b.ledger.Now)
	b.unsettle(exchange.OrderNews, entry.Job.Order, freight.Nobody)
	b.recall()
}
