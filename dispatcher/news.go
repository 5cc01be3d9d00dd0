package dispatcher

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/grow"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/schedule"
)

// Hear takes in an instant's news, which ends any talks in progress. If the board
// is settled, it then takes the market's next step: one call, one auction or one
// round of trading. [Board.Wake] says when it has another to take.
func (b *Board) Hear(news *market.News, out *market.Outbox) {
	changed := len(news.Reports)+len(news.Withdrawals)+len(news.Posts) > 0
	if changed || news.Hurry && b.leaving.due(news.Now) {
		b.adjourn(out)
	}
	if b.ledger.Now = max(b.ledger.Now, news.Now); changed {
		b.remindBidders()
	}
	for i := range news.Holdings {
		b.seat(&news.Holdings[i], out)
	}
	for i := range news.Reports {
		b.report(&news.Reports[i], out)
	}
	for _, order := range news.Withdrawals {
		if int(order) < len(b.ledger.Orders) && b.takeBack(order, out) {
			b.observe(&market.Withdrawal{Order: order})
		}
	}
	if len(news.Posts) > 0 {
		b.post(news.Posts, out)
	}
	if news.Barometer != nil {
		b.ledger.Barometer = *news.Barometer
	}
	// On a basic day, starts are reported only to an observer, who must change nothing. A live
	// service reports only those that are a surprise, so no other is a reason to review districts.
	if len(news.Withdrawals)+len(news.Posts) > 0 || slices.ContainsFunc(news.Reports, func(r market.Report) bool { return r.What != market.Started }) {
		b.recall()
	} else if len(b.passed) > 0 {
		b.recallPassed(changed && !b.rules.Basic)
	}
	b.hammerIfAllIn(out) // the last truck that an auction waited for may have broken down
	if b.Settled() {
		b.proceed(out)
	}
}

// takeBack removes an order from the board or from its schedule, and reports
// whether it could: an order that a truck has set off for is the world's to stop.
func (b *Board) takeBack(order int32, out *market.Outbox) bool {
	if b.ledger.Orders[order].Status == Claimed {
		b.release(b.venueOf(b.ledger.Orders[order].Owner))
	}
	switch entry := &b.ledger.Orders[order]; entry.Status {
	case Open:
		b.index.removeOrder(entry.Job)
	case Awarded:
		a := &b.ledger.Trucks[entry.Owner]
		wasFirst := a.Schedule[0] == order
		a.Schedule = slices.DeleteFunc(a.Schedule, func(o int32) bool { return o == order })
		b.unsettle(exchange.MishapNews, freight.Nobody, entry.Owner)
		b.confirm(entry.Owner, wasFirst, out)
	default:
		return false
	}
	b.ledger.Orders[order].Status = Unknown
	return true
}

// post opens orders that are new to the board, or newer than it has them.
func (b *Board) post(jobs []*freight.Job, out *market.Outbox) {
	last := int32(0)
	for _, job := range jobs {
		last = max(last, job.Order)
	}
	b.ledger.Orders = grow.AtLeast(b.ledger.Orders, int(last)+1)
	if b.market == trading {
		b.ledger.Barometer.Post(b.ledger.Now, jobs)
	}
	// In nearly the right order, a batch lands at the lists' cheap end. Packed
	// into integers it sorts several times as fast as through a comparison.
	fresh := make([]uint64, 0, len(jobs))
	for _, job := range jobs {
		if b.market != firstFree {
			venue := &b.ledger.Venues[b.index.districtOf(job).number]
			venue.Sweep = 0
			venue.hasten(b.ledger.Now)
		}
		entry := &b.ledger.Orders[job.Order]
		if entry.Job != nil && (job.Revision <= entry.Job.Revision || entry.Status >= Fixed) {
			continue
		}
		if entry.Job != nil {
			b.takeBack(job.Order, out)
		}
		entry.Job, entry.Since, entry.Referred, entry.Sought = job, b.ledger.Now, false, 0
		b.unsettle(exchange.OrderNews, job.Order, freight.Nobody)
		fresh = append(fresh, uint64(math.Float32bits(float32(max(job.Deadline, 0))))<<32|uint64(job.Order))
		b.observe(job)
	}
	slices.Sort(fresh)
	b.index.reserve(len(fresh))
	for _, packed := range fresh {
		b.open(int32(packed))
	}
}

// open puts an order on the board, and wakes the spent trucks that may do it.
func (b *Board) open(order int32) {
	entry := &b.ledger.Orders[order]
	if entry.Status == Open {
		return // two revisions came in one batch
	}
	entry.Status = Open
	if d := b.index.addOrder(entry.Job); len(d.spent) > 0 {
		b.rouse(d, entry.Job)
	}
}

func (b *Board) report(r *market.Report, out *market.Outbox) {
	a := &b.ledger.Trucks[r.Truck]
	if r.Order != freight.Nobody {
		entry := &b.ledger.Orders[r.Order]
		if entry.Status != Fixed || entry.Owner != r.Truck {
			return // a repeat
		}
		switch r.What {
		case market.Finished:
			entry.Status = Done
		case market.Stopped, market.BrokeDown:
			entry.Status = Unknown // until the world posts what is left of it
		}
	}
	b.observe(r)
	if a.Serial > 0 || r.State != a.Position { // it knows where it joined
		a.Serial++
		out.Reports = append(out.Reports, *r)
		b.number(&out.Reports[len(out.Reports)-1])
	}
	if b.foresees() {
		b.compare(r)
	} else {
		a.Position = r.State
	}
	if b.locate(r.Truck); len(a.Schedule) == 0 {
		b.expect(r.Truck, &r.State)
	}
	switch r.What {
	case market.Started:
	case market.Engaged:
		a.Standing = false
		b.stay(r.Truck)
		b.refile(r.Truck)
	case market.BrokeDown:
		a.Broken, a.Standing = true, false
		b.dispossess(r.Truck, out)
	default:
		a.Standing = !a.Broken
		b.dispatch(r.Truck, out)
	}
}

// number marks a report as the latest word to its truck.
func (b *Board) number(r *market.Report) {
	a := &b.ledger.Trucks[r.Truck]
	r.Epoch, r.Serial, r.Hauled = b.ledger.Epoch, a.Serial, a.Hauled
}

// recap tells a truck again where it stands, in place of all its reports and dispatches so far.
func (b *Board) recap(truck int32, out *market.Outbox) {
	a := &b.ledger.Trucks[truck]
	if a.Serial == 0 {
		return
	}
	r := next(&out.Reports)
	r.What, r.Truck, r.Order, r.State = market.Engaged, truck, freight.Nobody, a.Position
	if a.Standing {
		r.What = market.Ready
	}
	b.number(r)
}

// behind reports whether a reply shows that its truck has missed something, and if so tells it all again.
func (b *Board) behind(truck int32, heard uint32, out *market.Outbox) bool {
	a := &b.ledger.Trucks[truck]
	if heard == 0 || heard == a.heard() {
		return false
	}
	b.recap(truck, out)
	b.owe(&a.OwesAck, true)
	b.award(truck, out)
	return true
}

// compare replaces a truck's expected position with the reported one, and notes any surprise.
func (b *Board) compare(r *market.Report) {
	a := &b.ledger.Trucks[r.Truck]
	miss := r.State.Free - a.Position.Free
	if r.What == market.Finished {
		b.ledger.Barometer.Finish(b.job(r.Order), miss+a.Slip)
	}
	if a.Position, a.Slip = r.State, 0; b.market != firstFree {
		b.watch(r.Truck)
	}
	if math.Abs(miss) <= schedule.Noticeable && r.What != market.Stopped {
		return
	}
	b.change()
	b.unsettle(exchange.MishapNews, freight.Nobody, r.Truck)
	if a.Claims {
		b.venueOf(r.Truck).hasten(b.ledger.Now)
	}
	if len(a.Schedule) > 0 {
		b.foresee(r.Truck)
	}
}

// foresee works out a truck's outlook anew, from its position.
func (b *Board) foresee(truck int32) {
	a := &b.ledger.Trucks[truck]
	outlook := a.Position
	for _, order := range a.Schedule {
		schedule.Pass(b.rules, &outlook, b.job(order), b.ledger.Now)
	}
	b.expect(truck, &outlook)
}
