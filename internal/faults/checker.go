package faults

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/dray-fleet/dray/dispatcher"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/audit"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/truck"
)

// A Promise is something that must hold whatever fails.
type Promise string

// The promises.
const (
	Kept     Promise = "an order never vanishes"
	OneOwner Promise = "an order never has two owners"
	Whole    Promise = "a trade happens whole or not at all"
	Agreed   Promise = "a truck sets off only for what it has accepted"
	Lawful   Promise = "the plan breaks no rule"
	Ends     Promise = "all work ends once the faults stop"
)

// A Breach is a broken promise.
type Breach struct {
	Promise Promise
	Text    string
}

func (b *Breach) Error() string { return string(b.Promise) + ": " + b.Text }

// breach ends the run: [Trial.Run] recovers it.
func breach(promise Promise, format string, args ...any) {
	panic(&Breach{promise, fmt.Sprintf(format, args...)})
}

// An edition names one version of one truck's schedule.
type edition struct {
	truck          int32
	epoch, version uint32
}

// A member is a truck as the world and the messages to it have it.
type member struct {
	edition
	schedule         []int32
	position         freight.State
	standing, broken bool
}

// A checker keeps books of its own from what the world and the board say, and
// holds the board's ledger and the trucks' memories to them. It calls neither.
type checker struct {
	setup *freight.Setup
	// wanted has each order that the world has posted, and that nobody has set off for.
	wanted []*freight.Job
	fleet  []member
	// instants are the times of all the news.
	instants []float64
	// said has every schedule that a board has stated, and held those that their trucks have had.
	said map[edition][]int32
	held map[edition]bool
	// trades are those that the board has announced in this step, and ledger is as of the last.
	trades []market.Trade
	ledger *dispatcher.Ledger
}

func newChecker(setup *freight.Setup) *checker {
	return &checker{
		setup: setup, wanted: make([]*freight.Job, len(setup.Jobs)), fleet: make([]member, len(setup.Trucks)),
		said: map[edition][]int32{}, held: map[edition]bool{},
	}
}

func numbers(jobs []*freight.Job) []int32 {
	orders := make([]int32, len(jobs))
	for i, job := range jobs {
		orders[i] = job.Order
	}
	return orders
}

func (c *checker) hear(news *market.News) {
	if !slices.Contains(c.instants[max(len(c.instants)-1, 0):], news.Now) {
		c.instants = append(c.instants, news.Now)
	}
	for _, r := range news.Reports {
		m := &c.fleet[r.Truck]
		m.position, m.broken = r.State, m.broken || r.What == market.BrokeDown
		m.standing = r.What != market.Started && !m.broken
	}
	for _, order := range news.Withdrawals {
		c.wanted[order] = nil
	}
	for _, job := range news.Posts {
		c.wanted[job.Order] = job
	}
}

func (c *checker) observe(_ float64, message any) {
	if trade, ok := message.(*market.Trade); ok {
		c.trades = append(c.trades, *trade)
	}
}

// step checks what the board has just sent, and the ledger that it is left with.
func (c *checker) step(out *market.Outbox, ledger *dispatcher.Ledger) {
	for _, trade := range c.trades {
		c.trade(&trade, out.Awards)
	}
	// A truck's dispatches and awards are numbered together.
	awards := out.Awards
	for _, d := range out.Dispatches {
		awards = slices.DeleteFunc(slices.Clone(awards), func(a market.Award) bool {
			before := a.Truck == d.Truck && a.Version < d.Version
			if before {
				c.award(&a)
			}
			return before
		})
		c.dispatch(&d)
	}
	for i := range awards {
		c.award(&awards[i])
	}
	c.trades, c.ledger = nil, ledger
	c.owners()
}

// trade holds that each party agreed on its current schedule, and is awarded its part in the same step.
func (c *checker) trade(trade *market.Trade, awards []market.Award) {
	for _, change := range trade.Changes {
		if m := c.fleet[change.Truck]; m.epoch != trade.Epoch || m.version != change.Version {
			breach(Whole, "T%d traded on version %d of epoch %d, but was at %d of %d", change.Truck, change.Version, trade.Epoch, m.version, m.epoch)
		}
		i := slices.IndexFunc(awards, func(a market.Award) bool { return a.Truck == change.Truck })
		if i < 0 || !slices.Equal(numbers(awards[i].Schedule), change.Orders) {
			breach(Whole, "T%d was not awarded its part of %+v", change.Truck, trade.Changes)
		}
	}
}

// refused checks the ledger after a trade that the board turned down.
func (c *checker) refused(ledger dispatcher.Ledger) {
	if !reflect.DeepEqual(&ledger, c.ledger) {
		breach(Whole, "a refused trade changed the ledger")
	}
}

func (c *checker) award(a *market.Award) {
	c.state(edition{a.Truck, a.Epoch, a.Version}, numbers(a.Schedule))
}

func (c *checker) state(e edition, schedule []int32) {
	if was, said := c.said[e]; said && !slices.Equal(was, schedule) {
		breach(OneOwner, "%+v is both %v and %v", e, was, schedule)
	}
	c.said[e], c.fleet[e.truck].edition, c.fleet[e.truck].schedule = schedule, e, schedule
}

func (c *checker) dispatch(d *market.Dispatch) {
	m, order := &c.fleet[d.Truck], d.Job.Order
	switch {
	case c.wanted[order] != d.Job:
		breach(OneOwner, "T%d is sent for order %d, which is taken, withdrawn or amended", d.Truck, order)
	case !m.standing:
		breach(Lawful, "T%d is sent for order %d, but is not free", d.Truck, order)
	case len(m.schedule) == 0 || m.schedule[0] != order || !c.held[m.edition]:
		breach(Agreed, "T%d is sent for order %d; its schedule is %v, and it has had that: %v", d.Truck, order, m.schedule, c.held[m.edition])
	}
	if refusal := c.refusal(m, d.Job, d.Depart); refusal != freight.Allowed {
		breach(Lawful, "T%d is sent for order %d, which the rules refuse it: %v", d.Truck, order, refusal)
	}
	c.wanted[order], m.standing = nil, false
	rest := edition{d.Truck, d.Epoch, d.Version}
	c.state(rest, m.schedule[1:])
	c.held[rest] = true // it accepted these with the first
}

func (c *checker) refusal(m *member, job *freight.Job, now float64) freight.Refusal {
	return c.setup.Rules.Refuses(m.position.Type, job) | c.setup.Rules.Price(&m.position, job, now).Refusal
}

// owners holds that each order that is wanted is in just one place, on which the ledger and the messages agree.
func (c *checker) owners() {
	places := make([]int, len(c.wanted))
	for number, m := range c.fleet {
		if listed := c.ledger.Trucks[number].Schedule; !slices.Equal(listed, m.schedule) {
			breach(OneOwner, "T%d was told %v, but the ledger has %v", number, m.schedule, listed)
		}
		for _, order := range m.schedule {
			if places[order]++; c.ledger.Orders[order].Owner != int32(number) {
				breach(OneOwner, "T%d holds order %d, which is T%d's", number, order, c.ledger.Orders[order].Owner)
			}
		}
	}
	for _, venue := range c.ledger.Venues {
		for _, claim := range venue.Claims {
			places[claim.Order]++
		}
	}
	for order, entry := range c.ledger.Orders {
		if entry.Status == dispatcher.Open {
			places[order]++
		}
	}
	for order, job := range c.wanted {
		if job != nil && places[order] == 0 {
			breach(Kept, "order %d is neither on the board nor in a schedule", order)
		}
		if places[order] > 1 || job == nil && places[order] > 0 {
			breach(OneOwner, "order %d is in %d places, and wanted: %v", order, places[order], job != nil)
		}
	}
}

// truck holds that a truck never goes back, and believes only what a board has said.
func (c *checker) truck(before, after truck.State) {
	if after.Epoch < before.Epoch || after.Epoch == before.Epoch && after.Version < before.Version {
		breach(OneOwner, "T%d went back from version %d of epoch %d to %d of %d", after.Number, before.Version, before.Epoch, after.Version, after.Epoch)
	}
	e := edition{after.Number, after.Epoch, after.Version}
	if holds := numbers(after.Schedule); !slices.Equal(holds, c.said[e]) {
		breach(OneOwner, "%+v is %v, but the truck holds %v", e, c.said[e], holds)
	}
	c.held[e] = true
}

// patience is how long the board may take to ask a truck again.
const patience = 5

// end checks a day on which nothing more will happen.
func (c *checker) end(now float64, plan *freight.Plan) {
	for number, m := range c.fleet {
		if len(m.schedule) > 0 || !m.standing && !m.broken {
			breach(Ends, "T%d is left with %v, and standing: %v", number, m.schedule, m.standing)
		}
		for _, job := range c.wanted {
			// Traffic can put an order beyond a truck's hours for just the while in which the board looks at it.
			refused := func(at float64) bool { return c.refusal(&m, job, at) != freight.Allowed }
			if job != nil && !m.broken && !refused(now+patience) && !slices.ContainsFunc(c.instants, refused) {
				breach(Ends, "order %d is left, though T%d could do it", job.Order, number)
			}
		}
	}
	// While the faults last, an order may well lapse beside a free truck. And they can keep the
	// fleet idle for days, which the penalty for an unserved order is not meant to outweigh.
	excused := []audit.Rule{audit.Neglect, audit.Reasons, audit.Cost}
	err := audit.CheckPlanned(c.setup.Day, plan)
	if b, ok := errors.AsType[*audit.Breach](err); ok && !slices.Contains(excused, b.Rule) {
		breach(Lawful, "%v", err)
	}
}
