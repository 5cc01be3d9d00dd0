package solve

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/parallel"
	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/schedule"
)

// insertionGuide is what an empty kilometre counts for while new orders are put in.
const insertionGuide = 0.2

// A search is one set of talks, and its memory.
type search struct {
	exchange.Talks
	out market.Outbox
}

// A desk is a thread's memory for quoting.
type desk struct {
	pricer schedule.Pricer
	quote  market.Quote
}

// improve finds places for the new orders, and then searches for as long as the news is worth.
func (p *planner) improve(ctx context.Context) error {
	news, fresh := p.news, p.fresh
	if news == 0 {
		return nil
	}
	p.news, p.fresh = 0, nil
	agenda := exchange.Agenda{
		Fresh: fresh, ChangePrice: p.options.Dials.Change(),
		Terms: schedule.Terms{Now: p.now, Guide: insertionGuide, Even: p.options.Dials.Even, Climate: p.barometer.Climate(p.now, len(p.trucks))},
	}
	if err := p.insert(ctx, &agenda.Terms); err != nil {
		return err
	}
	orders := len(p.open)
	for _, i := range p.company() {
		t := &p.trucks[i]
		settled := slices.DeleteFunc(slices.Clone(t.jobs), func(j *freight.Job) bool { return p.orders[j.Order].since == p.now })
		agenda.Members = append(agenda.Members, exchange.Member{Truck: i, At: t.At, Free: max(t.Free, p.now), Jobs: t.jobs, Settled: settled})
		orders += len(t.jobs)
	}
	agenda.Open, agenda.Rounds = p.open, exchange.Rounds(p.options.Dials.Effort(), news, len(agenda.Members), orders)
	if agenda.Rounds == 0 || len(agenda.Members) == 0 || p.watch != nil && !p.watch.Start(news) {
		return nil
	}
	p.sittings++
	// The best of several searches is no better than one over many groups, so there the threads share its quotes.
	searches, desks := p.searches, 1
	if len(agenda.Members) > 2*exchange.GroupSize {
		searches, desks = searches[:1], len(searches)
	}
	err := parallel.Each(len(searches), len(searches), func(_, i int) error {
		own := agenda
		own.Seed = stream.Seed(p.options.Seed, stream.Trading, p.sittings, uint64(i))
		return p.talk(ctx, &searches[i], &own, p.desks[i:i+desks])
	})
	if err != nil {
		return err
	}
	best := &searches[0]
	for i := range searches {
		if searches[i].Saved() > best.Saved() {
			best = &searches[i]
		}
	}
	for i, m := range agenda.Members {
		p.trucks[m.Truck].jobs = best.Best(i)
	}
	p.open = slices.Clone(best.Unheld())
	return p.insert(ctx, &agenda.Terms)
}

// company returns the trucks that the news has stirred and their neighbours, and forgets the stirring.
func (p *planner) company() []int32 {
	crowd := exchange.Crowd{
		Size: len(p.trucks), Seed: p.options.Seed, Sitting: p.sittings,
		Truck: func(i int) int32 { return int32(i) },
		State: func(truck int32) *freight.State {
			if p.trucks[truck].broken {
				return nil
			}
			return &p.trucks[truck].State
		},
	}
	for _, job := range p.open {
		if p.orders[job.Order].since == p.now {
			p.stirred = crowd.AppendCandidates(p.stirred, p.rules, job, p.now)
		}
	}
	trucks := crowd.AppendCompany(nil, p.stirred)
	p.stirred = p.stirred[:0]
	return trucks
}

func (p *planner) talk(ctx context.Context, s *search, agenda *exchange.Agenda, desks []desk) error {
	s.Begin(agenda)
	for ctx.Err() == nil {
		progress := s.Progress(p.watch)
		if progress >= 1 {
			break
		}
		s.out.Reset()
		s.Tender(progress, market.Stamp{}, &s.out)
		_ = parallel.Each(len(desks), len(s.out.Tenders), func(worker, i int) error { // it never fails
			tender, d := &s.out.Tenders[i], &desks[worker]
			tender.Answer(&d.pricer, p.rules, &p.trucks[tender.Truck].Holder, &d.quote)
			s.Hear(&d.quote)
			return nil
		})
		s.Settle()
	}
	return ctx.Err()
}

// insert puts each open order, the most urgent first, where it adds least.
func (p *planner) insert(ctx context.Context, terms *schedule.Terms) error {
	untried := p.open
	if p.open = nil; len(untried) == 0 {
		return nil
	}
	slices.SortStableFunc(untried, func(a, b *freight.Job) int { return cmp.Compare(a.Deadline, b.Deadline) })
	for i := range p.trucks {
		t := &p.trucks[i]
		t.pricer.Hold(p.rules, terms, &t.Holder, t.jobs)
	}
	for i, job := range untried {
		if err := ctx.Err(); err != nil {
			return err
		}
		best, least, at := -1, float64(schedule.Unserved), 0
		// Once the time is up, a group's worth of trucks is tried, and more only until one can do it.
		hurry := p.watch != nil && p.watch.Over()
		for k := 0; k < len(p.trucks) && (best < 0 || !hurry || k < exchange.GroupSize); k++ {
			truck := (i + k) % len(p.trucks)
			t := &p.trucks[truck]
			if t.broken {
				continue
			}
			held := t.pricer.Price().Guided(terms.Guide)
			if price := t.pricer.With(untried[i:i+1], held+least); !math.IsInf(price.Cost, 1) {
				best, least, at = truck, price.Guided(terms.Guide)-held, int(price.At)
			}
		}
		if best < 0 {
			p.open = append(p.open, job)
			continue
		}
		t := &p.trucks[best]
		t.jobs, p.stirred = slices.Insert(slices.Clone(t.jobs), at, job), append(p.stirred, int32(best))
		t.pricer.Hold(p.rules, terms, &t.Holder, t.jobs)
	}
	return nil
}
