package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// ErrNoSuchOrder is the error for an id that is not in the day.
var ErrNoSuchOrder = errors.New("the day has no such order")

// Explain replays a day and explains one of its orders. Each policy is asked
// exactly what a run asks it, so the plan is the one that the run gives.
func Explain(ctx context.Context, setup *freight.Setup, options sim.Options, order string) (*Explanation, error) {
	number := slices.IndexFunc(setup.Day.Orders, func(o freight.Order) bool { return o.ID == order })
	if number < 0 {
		return nil, fmt.Errorf("order %q: %w%s", order, ErrNoSuchOrder, lookalikesOf(setup.Day.IDs().Orders).hint(order))
	}
	w := &witness{
		Explanation: Explanation{Order: order, Market: cmp.Or(options.Market, market.FirstFree), Calls: []Call{}, Others: []Bystander{}},
		setup:       setup, job: &setup.Jobs[number], trucks: make([]standing, len(setup.Trucks)),
	}
	for i, state := range setup.Trucks {
		w.trucks[i] = standing{State: state, outlook: state, status: OffShift}
	}
	options.Observer, options.Policies = w.observe, w.overhear(options.Policies)
	plan, err := sim.Run(ctx, setup, options)
	if err != nil {
		return nil, err
	}
	if w.open {
		w.survey(w.postedAt, freight.Nobody)
	}
	w.conclude(plan)
	return &w.Explanation, nil
}

// A witness follows one order through a run's messages.
type witness struct {
	Explanation
	setup *freight.Setup
	// job is the order as last posted, at postedAt. It is open while it is on the board.
	job      *freight.Job
	postedAt float64
	open     bool
	// held is true while it is in a truck's schedule, and holders are those that were last awarded it.
	held    bool
	holders []*standing
	// bidding is true from a bid that was made while it was on the board until the next trade or bid.
	bidding bool
	trucks  []standing
}

// A standing is what the messages have told of a truck.
type standing struct {
	freight.State
	status   Status
	doing    string
	schedule []*freight.Job
	// outlook is how it expects to stand after that schedule.
	outlook freight.State

	// shown is its last call's shortlist; weighed is the part of it that the
	// truck put to its policy, and values is the policy's answer.
	shown, weighed []*freight.Job
	values         []float64
}

func (w *witness) observe(now float64, message any) {
	switch m := message.(type) {
	case *freight.Job:
		if m.Order == w.job.Order {
			w.job, w.postedAt, w.open, w.held, w.Posted = m, now, true, false, cmp.Or(w.Posted, &now)
		}
	case *market.Withdrawal:
		if m.Order == w.job.Order {
			w.survey(now, freight.Nobody)
		}
	case *market.Call:
		t := &w.trucks[m.Truck]
		t.shown, t.weighed = append(t.shown[:0], m.Jobs...), t.weighed[:0]
	case *market.Bid:
		if w.bidding = w.open && !w.held; w.bidding {
			w.Calls = append(w.Calls, w.call(now, m))
		}
	case *market.Trade:
		w.bidding = false
		w.trade(now, m)
	case *market.Award:
		w.award(now, m)
	case *market.Ack:
		w.trucks[m.Truck].outlook = m.Outlook
	case *market.Dispatch:
		if m.Job.Order == w.job.Order {
			w.survey(now, m.Truck)
		}
		t := &w.trucks[m.Truck]
		w.setup.Rules.Do(&t.State, m.Job, m.Depart, nil)
		t.schedule = slices.DeleteFunc(t.schedule, func(job *freight.Job) bool { return job.Order == m.Job.Order })
		t.status, t.doing = Busy, w.setup.Day.Orders[m.Job.Order].ID
	case *market.Report:
		t := &w.trucks[m.Truck]
		switch t.State = m.State; m.What {
		case market.Started:
		case market.BrokeDown:
			t.status, t.doing = Broken, ""
		default:
			t.status, t.doing = Idle, ""
		}
	}
}

// award notes a truck's schedule, and which bid won the order if that is in it.
func (w *witness) award(now float64, award *market.Award) {
	t, id := &w.trucks[award.Truck], w.setup.Day.Trucks[award.Truck].ID
	t.schedule = slices.Clone(award.Schedule)
	w.holders = slices.DeleteFunc(w.holders, func(other *standing) bool { return other == t || !slices.ContainsFunc(other.schedule, w.isOrder) })
	if slices.ContainsFunc(t.schedule, w.isOrder) {
		w.holders = append(w.holders, t)
	}
	if w.held = len(w.holders) > 0; w.Market == market.FirstFree || !w.bidding || !slices.ContainsFunc(t.schedule, w.isOrder) {
		return
	}
	for i := len(w.Calls) - 1; i >= 0 && w.Calls[i].Time == now; i-- {
		if w.Calls[i].Truck == id {
			w.Calls[i].Answer = Took
			return
		}
	}
}

// overhear returns a mix whose policies tell the witness their values.
func (w *witness) overhear(mix policy.Mix) policy.Mix {
	heard := policy.Mix{ByType: map[string]policy.Policy{}}
	for _, t := range w.setup.Day.Trucks {
		if p := mix.For(t.Type); p != nil {
			heard.ByType[t.Type] = overheard{p, w}
		}
	}
	return heard
}

type overheard struct {
	policy.Policy
	by *witness
}

func (o overheard) Value(view *policy.View, values []float64) error {
	err := o.Policy.Value(view, values)
	t := &o.by.trucks[view.Truck]
	t.weighed, t.values = append(t.weighed[:0], view.Jobs...), append(t.values[:0], values...)
	return err
}

// call accounts for a bid that was made while the order was on the board.
func (w *witness) call(now float64, bid *market.Bid) Call {
	t := &w.trucks[bid.Truck]
	truck := &t.State
	if len(t.schedule) > 0 {
		truck = &t.outlook
	}
	c := Call{Time: now, Truck: w.setup.Day.Trucks[bid.Truck].ID, Prospect: w.prospect(truck, w.job, now), Shortlist: len(t.weighed)}
	valued := func(i int) *Quote {
		quote := w.prospect(truck, t.weighed[i], now).Quote
		if quote != nil && t.values[i] > -math.MaxFloat64 {
			quote.Value = new(t.values[i])
		}
		return quote
	}
	at := slices.IndexFunc(t.weighed, w.isOrder)
	switch {
	case at >= 0 && w.Market != market.FirstFree:
		c.Answer = Offered
	case at >= 0 && bid.Offers[0].Order == w.job.Order:
		c.Answer = Took
	case at >= 0:
		c.Answer = Preferred
	case c.Refusals != nil:
		c.Answer = Refused
	case slices.ContainsFunc(t.shown, w.isOrder):
		c.Answer = Unpaid
	default:
		c.Answer = Unlisted
	}
	if at >= 0 {
		c.Quote = valued(at)
		t.values[at] = math.Inf(-1)
	}
	if len(t.weighed) == 0 {
		return c
	}
	if best := policy.Best(t.weighed, t.values); t.values[best] > -math.MaxFloat64 {
		c.Rival = valued(best)
	}
	return c
}

func (w *witness) prospect(truck *freight.State, job *freight.Job, now float64) Prospect {
	rules := w.setup.Rules
	trip := rules.Price(truck, job, now)
	p := Prospect{Refusals: (trip.Refusal | rules.Refuses(truck.Type, job)).Reasons()}
	if !math.IsInf(trip.Finish, 1) {
		p.Quote = &Quote{
			Order: w.setup.Day.Orders[job.Order].ID, EmptyMinutes: trip.Empty.Minutes, EmptyKm: trip.Empty.Km,
			Wait: max(0, trip.Wait()), Start: trip.Start, Deadline: job.Due, Lateness: trip.Lateness, Cost: rules.Cost(truck, job, &trip),
		}
	}
	return p
}

// survey takes the order off the board, and notes how every truck but its taker stands.
func (w *witness) survey(now float64, taker int32) {
	w.open, w.Others = false, w.Others[:0]
	for i := range w.trucks {
		t := &w.trucks[i]
		b := Bystander{Truck: w.setup.Day.Trucks[i].ID, Status: t.status, Doing: t.doing, Free: t.Free}
		if t.status != Broken {
			b.Prospect = w.prospect(&t.State, w.job, now)
		}
		if t.status != Broken && w.Market == market.Trading {
			b.Burden = w.burden(t, now)
		}
		if int32(i) == taker {
			w.Burden = b.Burden
		} else {
			w.Others = append(w.Others, b)
		}
	}
	rank := func(b *Bystander) []float64 {
		if !b.Able() {
			return []float64{math.Inf(1)}
		}
		burden := cmp.Or(b.Burden, &Burden{Cost: math.MaxFloat64})
		return []float64{burden.Cost, burden.EmptyKm, b.Quote.Cost, b.Quote.Start, b.Quote.EmptyMinutes}
	}
	slices.SortStableFunc(w.Others, func(a, b Bystander) int { return slices.Compare(rank(&a), rank(&b)) })
}

func (w *witness) conclude(plan *freight.Plan) {
	w.Rules, w.Earliest, w.Deadline = plan.Rules, w.job.Earliest, w.job.Due
	w.Interrupted = slices.DeleteFunc(plan.Interrupted, func(i freight.Interruption) bool { return i.Order != w.Order })
	isOrder := func(u freight.Unserved) bool { return u.Order == w.Order }
	if i := slices.IndexFunc(plan.Unserved, isOrder); i >= 0 {
		w.Outcome, w.Reason = Unserved, plan.Unserved[i].Reason
	} else if i := slices.IndexFunc(plan.Cancelled, isOrder); i >= 0 {
		w.Outcome, w.Reason = Cancelled, plan.Cancelled[i].Reason
	} else {
		i := slices.IndexFunc(plan.Assignments, func(a freight.Assignment) bool { return a.Order == w.Order })
		w.Outcome, w.Assignment = Done, &plan.Assignments[i]
	}
}
