package dispatcher

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

// A Board runs the first-free market. Its methods must not run concurrently.
type Board struct {
	rules    *freight.Rules
	observer market.Observer
	ledger   Ledger

	// The rest follows from the ledger, or is scratch memory.
	index  index
	called []bool  // whether each truck is in its pool's idle list
	passed []int32 // the trucks that have passed
	owed   int     // the replies outstanding
	near   ranking
	marks  marks
}

// New returns a board without trucks or orders. The observer may be nil.
func New(rules *freight.Rules, observer market.Observer) *Board {
	return &Board{rules: rules, observer: observer, index: index{rules: rules, pools: make([]*pool, freight.FirstTerminalZone)}}
}

// Join adds trucks. They join in the order of their numbers, from 0.
func (b *Board) Join(joins ...market.Join) {
	b.ledger.Trucks = slices.Grow(b.ledger.Trucks, len(joins))
	for _, join := range joins {
		if int(join.Truck) != len(b.ledger.Trucks) {
			panic("dispatcher: trucks must join in the order of their numbers")
		}
		b.ledger.Trucks = append(b.ledger.Trucks, Account{Scope: join.Scope, Outlook: join.State})
		b.enrol(join.Truck)
	}
}

// enrol brings what follows from the ledger up to date with a new account.
func (b *Board) enrol(truck int32) {
	a := &b.ledger.Trucks[truck]
	if p, made := b.index.pool(a.Outlook.Type); made {
		for _, entry := range b.ledger.Orders {
			if entry.Status == Open && b.rules.Refuses(p.truckType, entry.Job) == freight.Allowed {
				p.open = append(p.open, urgency(entry.Job))
			}
		}
		p.open.sort()
	}
	b.index.overview = nil // it lacks this truck
	b.called = append(b.called, false)
	if a.Passed {
		b.passed = append(b.passed, truck)
	}
	for _, owes := range [...]bool{a.OwesBid, a.OwesAck} {
		if owes {
			b.owed++
		}
	}
	b.refile(truck)
}

// Settled reports whether every reply that the board waits for is in.
func (b *Board) Settled() bool { return b.owed == 0 }

// HasCall reports whether the board would call for a bid without further news.
func (b *Board) HasCall() bool {
	_, ok := b.index.firstFree()
	return ok
}

// Hear takes in an instant's news. If the board is settled, it then calls the
// first free truck. It calls one at a time, because an order may take no time,
// and its truck is then first again.
func (b *Board) Hear(news *market.News, out *market.Outbox) {
	b.ledger.Now = max(b.ledger.Now, news.Now)
	if len(news.Posts) > 0 {
		b.post(news.Posts)
	}
	for i := range news.Reports {
		b.report(&news.Reports[i], out)
	}
	if !b.Settled() {
		return
	}
	if truck, ok := b.index.firstFree(); ok {
		b.call(truck, out)
	}
}

// post opens the orders that are new to the board, and ignores repeats.
func (b *Board) post(jobs []*freight.Job) {
	last := int32(0)
	for _, job := range jobs {
		last = max(last, job.Order)
	}
	if short := int(last) + 1 - len(b.ledger.Orders); short > 0 {
		b.ledger.Orders = append(b.ledger.Orders, make([]Entry, short)...)
	}
	// In nearly the right order, a batch lands at the lists' cheap end. Packed
	// into integers it sorts several times as fast as through a comparison.
	fresh := make([]uint64, 0, len(jobs))
	for _, job := range jobs {
		if entry := &b.ledger.Orders[job.Order]; entry.Status == Unknown {
			*entry = Entry{Job: job, Status: Open}
			fresh = append(fresh, uint64(math.Float32bits(float32(job.Deadline)))<<32|uint64(job.Order))
			b.observe(job)
		}
	}
	slices.Sort(fresh)
	b.index.reserve(len(fresh))
	for _, packed := range fresh {
		b.index.addOrder(b.job(int32(packed)))
	}
	b.recall()
}

func (b *Board) report(r *market.Report, out *market.Outbox) {
	a := &b.ledger.Trucks[r.Truck]
	if r.What != market.Ready {
		entry := &b.ledger.Orders[r.Order]
		if entry.Status != Fixed || entry.Owner != r.Truck {
			return // a repeat
		}
		if r.What == market.Finished {
			entry.Status = Done
		}
	}
	b.observe(r)
	out.Reports = append(out.Reports, *r)
	if len(a.Schedule) == 0 {
		b.expect(r.Truck, &r.State)
	}
	if r.What != market.Started {
		a.Standing = true
		b.dispatch(r.Truck, out)
	}
}

func (b *Board) call(truck int32, out *market.Outbox) {
	b.ledger.Round++
	b.owe(&b.ledger.Trucks[truck].OwesBid, true)
	out.Calls = append(out.Calls, market.Call{Stamp: b.ledger.Stamp, Truck: truck})
	call := &out.Calls[len(out.Calls)-1]
	b.show(truck, &call.Sight, out)
	b.observe(call)
}

// Bid takes a truck's answer to the current call, and awards it the first of
// its offers that it may still have. Any other bid is ignored.
func (b *Board) Bid(bid *market.Bid, out *market.Outbox) {
	a := b.account(bid.Truck)
	if a == nil || bid.Stamp != b.ledger.Stamp || !a.OwesBid {
		return
	}
	b.owe(&a.OwesBid, false)
	b.observe(bid)
	for _, offer := range bid.Offers {
		change := market.Change{Truck: bid.Truck, Version: a.Version, Orders: []int32{offer.Order}}
		if b.Trade(&market.Trade{Stamp: bid.Stamp, Changes: []market.Change{change}}, out) == Committed {
			return
		}
	}
	a.Passed, b.passed = true, append(b.passed, bid.Truck)
	b.refile(bid.Truck)
}

// Ack takes a truck's word that it holds its current schedule, and sends it off
// if it is standing. An acknowledgement of anything older is ignored.
func (b *Board) Ack(ack *market.Ack, out *market.Outbox) {
	a := b.account(ack.Truck)
	if a == nil || ack.Epoch != b.ledger.Epoch || ack.Version != a.Version || !a.OwesAck && !a.Silent {
		return
	}
	b.owe(&a.OwesAck, false)
	a.Silent = false
	b.observe(ack)
	b.expect(ack.Truck, &ack.Outlook)
	b.dispatch(ack.Truck, out)
}

// dispatch sends a truck off for its next order, if it has one and can go.
func (b *Board) dispatch(truck int32, out *market.Outbox) {
	if a := &b.ledger.Trucks[truck]; a.Standing && !a.OwesAck && len(a.Schedule) > 0 {
		entry := &b.ledger.Orders[a.Schedule[0]]
		entry.Status = Fixed
		a.Schedule = append(a.Schedule[:0], a.Schedule[1:]...)
		a.Standing = false
		a.Version++
		out.Dispatches = append(out.Dispatches, market.Dispatch{
			Stamp: b.ledger.Stamp, Truck: truck, Version: a.Version, Job: entry.Job, Depart: b.ledger.Now,
		})
		b.observe(&out.Dispatches[len(out.Dispatches)-1])
		b.recall()
	}
	b.refile(truck)
}

// recall gives the trucks that passed another turn, now that the board has changed.
func (b *Board) recall() {
	for _, truck := range b.passed {
		b.ledger.Trucks[truck].Passed = false
		b.refile(truck)
	}
	b.passed = b.passed[:0]
}

// refile puts a truck on or off its pool's idle list, as its account now requires.
func (b *Board) refile(truck int32) {
	a := &b.ledger.Trucks[truck]
	if a.idle() == b.called[truck] {
		return
	}
	p := b.index.pools[a.Outlook.Type]
	if b.called[truck] = a.idle(); a.idle() {
		p.idle.insert(rank{number: truck})
		b.index.enliven(p)
	} else {
		p.idle.remove(rank{number: truck})
	}
}

func (b *Board) expect(truck int32, outlook *freight.State) {
	a := &b.ledger.Trucks[truck]
	if o := b.index.overview; o != nil && a.Outlook.Free != outlook.Free {
		o.outlooks.remove(rank{a.Outlook.Free, truck})
		o.outlooks.insert(rank{outlook.Free, truck})
	}
	a.Outlook = *outlook
}

func (b *Board) owe(flag *bool, owes bool) {
	switch {
	case owes && !*flag:
		b.owed++
	case !owes && *flag:
		b.owed--
	}
	*flag = owes
}

// account returns nil for a truck that has not joined.
func (b *Board) account(truck int32) *Account {
	if truck < 0 || int(truck) >= len(b.ledger.Trucks) {
		return nil
	}
	return &b.ledger.Trucks[truck]
}

func (b *Board) job(order int32) *freight.Job { return b.ledger.Orders[order].Job }

func (b *Board) observe(message any) {
	if b.observer != nil {
		b.observer(b.ledger.Now, message)
	}
}
