package dispatcher

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/schedule"
)

// Unsettled is what has happened since the trucks last traded.
type Unsettled struct {
	// News is how much, in the unit of [exchange.Rounds].
	News float64
	// Orders and Trucks are those that it concerns.
	Orders, Trucks []int32
	// Interruptions counts the times that trucks have dropped out of talks on it, or come back to them.
	Interruptions int
}

// due returns how much of the news is still to be traded on. Each interruption brings
// news of its own, so halving alone would let a carrier that comes and goes stop the fleet.
func (u *Unsettled) due() float64 {
	const mostInterruptions = 8
	if u.Interruptions > mostInterruptions {
		return 0
	}
	return math.Ldexp(u.News, -u.Interruptions)
}

// unsettle notes a reason to trade.
func (b *Board) unsettle(news float64, order, truck int32) {
	if b.market != trading {
		return
	}
	u := &b.ledger.Unsettled
	if u.News += news; order != freight.Nobody {
		u.Orders = append(u.Orders, order)
	}
	if truck != freight.Nobody {
		u.Trucks = append(u.Trucks, truck)
	}
}

// A sitting is one instant's talks. It changes nothing in the ledger until it
// closes, so a restored board simply begins it again.
type sitting struct {
	exchange.Talks
	open bool
	// agenda lists the members, and versions holds those of their schedules.
	agenda   exchange.Agenda
	versions []uint32
}

// trade takes the trade market's next step at this instant: open orders are bid
// for, then the trucks trade, and only then does any set off.
func (b *Board) trade(out *market.Outbox) {
	s := &b.sitting
	if s.open {
		s.Settle()
	} else {
		if b.callSoonest(out) {
			return
		}
		if b.ledger.Unsettled.News > 0 {
			b.convene()
		}
	}
	if s.open {
		if progress := s.Progress(b.options.Stopwatch); progress < 1 {
			b.tender(progress, out)
			return
		}
		if b.adjourn(out); !b.Settled() {
			return
		}
	}
	for b.leaving.due(b.ledger.Now) {
		b.setOff(b.leaving[0].number, out)
	}
}

// callSoonest holds the auction that would come next in each district if every truck
// did its schedule as it stands, and reports whether any truck could bid at one.
func (b *Board) callSoonest(out *market.Outbox) bool {
	round := b.ledger.Round + 1
	for _, d := range b.index.districts {
		for owed := b.owed; b.owed == owed; {
			first, ok := b.soonest(d)
			if !ok {
				break
			}
			b.ledger.Venues[d.number].Auctioned = max(b.ledger.Now, b.ledger.Trucks[first].Outlook.Free)
			b.callBidders(d, first, round, out)
		}
	}
	return !b.Settled()
}

// openSchedules adds the orders won at such an auction to the schedules that end
// by then or, if none of those won, to all the winners'.
func (b *Board) openSchedules(bids []market.Bid, won []int32, out *market.Outbox) {
	due := func(i int) bool {
		return won[i] != freight.Nobody && b.ledger.Trucks[bids[i].Truck].Outlook.Free <= b.venueOf(bids[i].Truck).Auctioned+market.CommitMinutes
	}
	anyDue := false
	for i := range bids {
		anyDue = anyDue || due(i)
	}
	for i := range bids {
		if won[i] != freight.Nobody && (due(i) || !anyDue) {
			b.grant(bids[i].Truck, bids[i].Offers[won[i]].Order, out)
		}
	}
}

func (b *Board) soonest(d *district) (truck int32, ok bool) {
	if len(d.open.ranking) == 0 {
		return 0, false
	}
	for _, r := range d.outlooks {
		if b.mayBid(r.number) {
			return r.number, true
		}
	}
	return 0, false
}

// convene opens talks among the trucks that the news concerns and their neighbours.
func (b *Board) convene() {
	s, u, now := &b.sitting, &b.ledger.Unsettled, b.ledger.Now
	s.agenda = exchange.Agenda{
		Fresh: u.Orders, ChangePrice: b.options.Dials.Change(), Sees: b.seesLot(),
		Terms: schedule.Terms{Now: now + b.options.Dials.Delay, Even: b.options.Dials.Even, Climate: b.ledger.Barometer.Climate(now, len(b.ledger.Trucks))},
		Seed:  stream.Seed(b.options.Seed, stream.Trading, uint64(b.ledger.Sittings)),
	}
	s.versions = s.versions[:0]
	held := 0
	trucks, districts := b.concerned()
	for _, truck := range trucks {
		a := &b.ledger.Trucks[truck]
		m := exchange.Member{Truck: truck, At: a.Position.At, Free: max(a.Position.Free, now), Jobs: make([]*freight.Job, len(a.Schedule))}
		for i, order := range a.Schedule {
			entry := &b.ledger.Orders[order]
			if m.Jobs[i] = entry.Job; entry.Since < now {
				m.Settled = append(m.Settled, entry.Job)
			}
		}
		s.agenda.Members, s.versions, held = append(s.agenda.Members, m), append(s.versions, a.Version), held+len(m.Jobs)
	}
	for _, d := range districts {
		for _, r := range d.open.ranking {
			if job := b.job(r.number); job.Cutoff >= now && b.index.wanted(job) {
				s.agenda.Open = append(s.agenda.Open, job)
			}
		}
	}
	s.agenda.Rounds = exchange.Rounds(b.effort(len(trucks)), u.due(), max(len(s.agenda.Members), min(len(b.ledger.Trucks), exchange.GroupSize)), held+len(s.agenda.Open))
	s.open = len(s.agenda.Members) > 0 && s.agenda.Rounds > 0
	if watch := b.options.Stopwatch; watch != nil && s.open {
		s.open = watch.Start(u.due())
	}
	if s.open {
		s.Begin(&s.agenda)
	} else {
		*u = Unsettled{}
	}
}

// effort returns the rounds for each order in talks among so many trucks. Among very many an order
// soon meets a truck that suits it, and the second half of the usual rounds gains little.
func (b *Board) effort(trucks int) float64 {
	if b.options.Dials.Rounds == nil && trucks > market.LargeTalks {
		return market.DefaultRounds / 2
	}
	return b.options.Dials.Effort()
}

// tender begins a round of the talks.
func (b *Board) tender(progress float64, out *market.Outbox) {
	b.ledger.Round++
	from := len(out.Tenders)
	b.sitting.Tender(progress, b.ledger.Stamp, out)
	for i := from; i < len(out.Tenders); i++ {
		t := &out.Tenders[i]
		b.ledger.Trucks[t.Truck].OwesQuote = int32(len(t.Lots))
		b.owed++
		b.count(len(t.Keep) + len(t.Lots))
	}
}

// Quote takes a truck's answer to the current tender. Any other quote is ignored.
func (b *Board) Quote(quote *market.Quote) {
	a := b.account(quote.Truck)
	if a == nil || quote.Stamp != b.ledger.Stamp || a.OwesQuote == 0 || int(a.OwesQuote) != len(quote.Prices) {
		return
	}
	a.OwesQuote = 0
	b.owed--
	b.count(len(quote.Prices))
	if !b.lost(quote.Truck, 0) {
		b.sitting.Hear(quote)
	}
}

// breakOff ends the talks, if there are any, and stops waiting for their quotes.
func (b *Board) breakOff() {
	b.sitting.open = false
	for _, m := range b.sitting.agenda.Members {
		if a := &b.ledger.Trucks[m.Truck]; a.OwesQuote > 0 {
			a.OwesQuote = 0
			b.owed--
		}
	}
}

// adjourn ends the talks, if there are any, and commits the best that they have found.
func (b *Board) adjourn(out *market.Outbox) {
	s := &b.sitting
	if !s.open {
		return
	}
	b.breakOff()
	b.ledger.Unsettled = Unsettled{}
	b.ledger.Sittings++
	trade := market.Trade{Stamp: b.ledger.Stamp, Rounds: s.Rounds()}
	trade.Gain, trade.GainKm = s.Gain()
	for i, m := range s.agenda.Members {
		if best := s.Best(i); !slices.Equal(best, m.Jobs) {
			change := market.Change{Truck: m.Truck, Version: s.versions[i], Orders: make([]int32, len(best))}
			for at, job := range best {
				change.Orders[at] = job.Order
			}
			trade.Changes = append(trade.Changes, change)
		}
	}
	if len(trade.Changes) > 0 {
		b.Trade(&trade, out)
	}
}
