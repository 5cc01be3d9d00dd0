package dispatcher

import (
	"cmp"
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// spend has a truck left alone until there is an order that the rules allow it, or until a time, which may be +Inf.
func (b *Board) spend(truck int32, until float64) {
	d := b.index.pools[truck].district
	d.spent = append(d.spent, truck)
	b.setSpent(truck, true, until)
}

// revive has a truck called again.
func (b *Board) revive(truck int32) {
	d := b.index.pools[truck].district
	d.spent = slices.DeleteFunc(d.spent, func(t int32) bool { return t == truck })
	b.setSpent(truck, false, math.Inf(1))
}

// rouse revives a district's spent trucks that may do a job, now or when that time comes.
func (b *Board) rouse(d *district, job *freight.Job) {
	d.spent = slices.DeleteFunc(d.spent, func(truck int32) bool {
		a := &b.ledger.Trucks[truck]
		if b.allows(a, job) {
			b.setSpent(truck, false, math.Inf(1))
		} else if at := b.retryAt(a, urgency(job)); at < a.retry() {
			b.setSpent(truck, true, at)
		}
		return !a.Spent
	})
}

func (b *Board) setSpent(truck int32, spent bool, until float64) {
	a := &b.ledger.Trucks[truck]
	if a.Spent, a.Retry = spent, until; math.IsInf(until, 1) {
		a.Retry = 0
	}
	b.retries.put(truck, until)
	b.refile(truck)
}

func (a *Account) retry() float64 { return cmp.Or(a.Retry, math.Inf(1)) }

const minutesPerDay = 24 * 60

// lulls returns the minutes of the day at which traffic eases: the few to the highest speeds. They matter
// only under driver hours. Leaving later never arrives sooner, but it can take less time at the wheel.
func lulls(rules *freight.Rules) (minutes []float64) {
	const most = 4
	if !rules.EUHours {
		return nil
	}
	var eased ranking
	for i, speed := range rules.Speeds {
		if before := rules.Speeds[(i+len(rules.Speeds)-1)%len(rules.Speeds)]; speed.Factor > before.Factor {
			eased.keep(rank{-speed.Factor, int32(i)}, most)
		}
	}
	for _, r := range eased {
		minutes = append(minutes, rules.Speeds[r.number].From)
	}
	return minutes
}

// retryAt returns the first lull, within a day of a truck's being free, in which it may do one of some orders, or +Inf.
func (b *Board) retryAt(a *Account, orders ...rank) float64 {
	first, free := math.Inf(1), max(b.ledger.Now, a.Outlook.Free)
	for _, lull := range b.lulls {
		at := lull + minutesPerDay*(math.Floor((free-lull)/minutesPerDay)+1)
		if at < first && slices.ContainsFunc(orders, func(r rank) bool { return b.allowsAt(&a.Outlook, b.job(r.number), at) }) {
			first = at
		}
	}
	return first
}
