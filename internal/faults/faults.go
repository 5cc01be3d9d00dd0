// Package faults plays small days between the real board and trucks over a
// network that fails, and checks every step. All of a run follows from its seed.
//
// Messages are lost, repeated and delayed, and so overtake each other. Trucks are
// cut off or crash, and the board crashes. The world speaks to the board directly,
// as it does in every engine. Once the faults stop, the day must come to its end.
package faults

import (
	"context"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"

	"github.com/dray-fleet/dray/dispatcher"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/awkward"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/truck"
)

// A Trial is a day, how it is run, and what goes wrong with the machines.
type Trial struct {
	Day     *freight.Day
	Options sim.Options
	Storm   Storm
	// Log, if set, is told every message and fault.
	Log io.Writer
}

// wideEvery is how seldom a fleet has districts. Such a day costs as much as twenty others.
const wideEvery = 50

// Draw returns the trial of a seed. Seeds take turns at the markets.
func Draw(seed uint64) (*Trial, error) {
	rng, names := rand.New(rand.NewPCG(seed, 1)), policy.Names()
	p, err := policy.Named(pick(rng, names...))
	if err != nil {
		return nil, err
	}
	t := &Trial{Day: awkward.Day(seed), Options: sim.With(p), Storm: drawStorm(rng)}
	if seed%wideEvery == 0 {
		t.Day, t.Storm.Messages = awkward.Wide(seed), 3*t.Storm.Messages
	}
	t.Options.Seed, t.Options.Timelines, t.Options.Market = seed, true, market.Names()[seed%3]
	t.Options.Dials = pick(rng, market.Dials{}, market.Dials{}, market.Dials{Even: 2}, market.Dials{View: new(1), Carriers: 2})
	t.Options.Dials.Rounds = new(0.1)
	return t, nil
}

func pick[T any](rng *rand.Rand, choices ...T) T { return choices[rng.IntN(len(choices))] }

// A Tally counts, by name, what a run has met with.
type Tally map[string]int

// mostSteps is far more than any of these days needs once its faults have stopped.
const mostSteps = 20_000

// A run is a trial in progress: an engine on one clock, which waits for nobody.
type run struct {
	*Trial
	setup   *freight.Setup
	rng     *rand.Rand
	tally   Tally
	checker *checker
	world   *sim.World
	now     float64
	network

	// board is nil while it is down. It then misses news, and returns with the saved ledger.
	board  *dispatcher.Board
	missed []*market.News
	saved  dispatcher.Ledger
	// overdue is when the board next gives up on its trucks' replies.
	overdue float64
	waiting bool

	// trucks are nil while they are down. Each has a state from the start of the day, and one from some time since.
	trucks       []*truck.Truck
	minds        []truck.Mind
	blank, older []truck.State
}

// Run plays the trial, and returns its plan or the first broken promise, as a [Breach].
func (t *Trial) Run(ctx context.Context) (plan *freight.Plan, tally Tally, err error) {
	r := &run{Trial: t, rng: rand.New(rand.NewPCG(t.Options.Seed, 2)), tally: Tally{}, overdue: math.Inf(1)}
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *Breach:
			err = fmt.Errorf("at minute %v: %w", r.now, cause)
		default:
			err = fmt.Errorf("at minute %v: panic: %v\n%s", r.now, cause, debug.Stack())
		}
	}()
	if err := r.muster(); err != nil {
		return nil, nil, err
	}
	for steps := 0; ; steps++ {
		if steps > r.Storm.Messages+mostSteps {
			breach(Ends, "the day is still going after %d steps", steps)
		}
		if more, err := r.step(ctx); err != nil {
			return nil, nil, err
		} else if !more {
			plan = r.world.Plan()
			r.checker.end(r.now, plan)
			if slices.ContainsFunc(r.checker.ledger.Trucks, func(a dispatcher.Account) bool { return a.Lent }) {
				r.note("days with a truck lent to another district")
			}
			return plan, r.tally, nil
		}
	}
}

func (r *run) muster() (err error) {
	if r.setup, err = freight.Compile(r.Day); err != nil {
		return err
	}
	r.checker, r.world = newChecker(r.setup), sim.NewWorld(r.setup, r.Options)
	options := r.Options
	options.Observer = r.checker.observe
	if r.board, r.trucks, err = sim.NewFleet(r.setup, options); err != nil {
		return err
	}
	for _, t := range r.trucks {
		r.blank, r.minds = append(r.blank, t.State()), append(r.minds, t.Mind())
	}
	r.older, r.saved, r.cut = slices.Clone(r.blank), r.board.Ledger(), make([][2]float64, len(r.trucks))
	return nil
}

// step delivers one message, gives up on some, or moves the clock. It returns false when nothing more can happen.
func (r *run) step(ctx context.Context) (bool, error) {
	if r.flying.Next() <= r.now {
		return true, r.deliver(r.flying.Pop())
	}
	if r.overdue <= r.now {
		r.note("expiries")
		r.overdue = math.Inf(1)
		r.tellBoard(false, r.board.Expire)
		return true, nil
	}
	wake := min(r.flying.Next(), r.overdue)
	if r.board != nil && r.board.Settled() {
		wake = min(wake, max(r.board.Wake(), r.now))
	}
	news := &market.News{}
	if more, err := r.world.Next(ctx, wake, news); !more {
		return false, err
	}
	if r.now = news.Now; r.board == nil {
		r.missed = append(r.missed, news)
	} else {
		r.hear(news)
	}
	return true, nil
}

func (r *run) hear(news *market.News) {
	some := len(news.Reports)+len(news.Withdrawals)+len(news.Posts) > 0
	if some {
		r.log("news", news)
	}
	r.checker.hear(news)
	r.tellBoard(some, func(out *market.Outbox) { r.board.Hear(news, out) })
}

// tellBoard has the board take a step, checks it, and sends what it says. The ledger
// is saved first if the step is one to keep: whatever the world has a part in.
func (r *run) tellBoard(keep bool, step func(*market.Outbox)) {
	out := &market.Outbox{}
	step(out)
	ledger := r.board.Ledger()
	r.tally["trades"] += len(r.checker.trades)
	r.checker.step(out, &ledger)
	if keep || len(out.Dispatches) > 0 || !r.Storm.Forgetful {
		r.saved = ledger
	}
	for i := range out.Reports {
		r.send(toTruck, out.Reports[i].Truck, &out.Reports[i])
	}
	for i := range out.Dispatches {
		r.world.Execute(&out.Dispatches[i])
		r.send(toTruck, out.Dispatches[i].Truck, &out.Dispatches[i])
	}
	for i := range out.Awards {
		r.send(toTruck, out.Awards[i].Truck, &out.Awards[i])
	}
	for i := range out.Calls {
		r.send(toTruck, out.Calls[i].Truck, &out.Calls[i])
	}
	for i := range out.Tenders {
		r.send(toTruck, out.Tenders[i].Truck, &out.Tenders[i])
	}

	// A settled board keeps trying its silent trucks.
	waiting := !r.board.Settled()
	if !waiting && !slices.ContainsFunc(ledger.Trucks, func(a dispatcher.Account) bool { return a.Silent }) {
		r.overdue = math.Inf(1)
	} else if waiting != r.waiting || math.IsInf(r.overdue, 1) {
		r.overdue = r.now + r.Storm.Deadline
	}
	r.waiting = waiting
}

func (r *run) deliver(p packet) error {
	if recovery, ok := p.message.(func()); ok {
		recovery()
		return nil
	}
	r.strike()
	if p.way == toBoard && r.board == nil || p.way == toTruck && r.trucks[p.truck] == nil {
		return nil
	}
	r.log("deliver", p.message)
	switch m := p.message.(type) {
	case *market.Bid:
		r.tellBoard(false, func(out *market.Outbox) { r.board.Bid(m, out) })
	case *market.Ack:
		r.tellBoard(false, func(out *market.Outbox) { r.board.Ack(m, out) })
	case *market.Quote:
		r.tellBoard(false, func(*market.Outbox) { r.board.Quote(m) })
	case *market.Trade:
		r.tellBoard(false, func(out *market.Outbox) {
			verdict := r.board.Trade(m, out)
			if r.note("outside trades " + verdict.String()); verdict != dispatcher.Committed {
				r.checker.refused(r.board.Ledger())
			}
		})
	default:
		return r.tellTruck(p.truck, m)
	}
	return nil
}

func (r *run) tellTruck(number int32, message any) error {
	t := r.trucks[number]
	before := t.State()
	switch m := message.(type) {
	case *market.Report:
		t.Hear(m)
	case *market.Dispatch:
		t.SetOff(m)
	case *market.Award:
		ack := &market.Ack{}
		t.Accept(m, ack)
		r.send(toBoard, number, ack)
	case *market.Tender:
		quote := &market.Quote{}
		t.Quote(m, quote)
		r.send(toBoard, number, quote)
	case *market.Call:
		bid := &market.Bid{}
		if err := t.Bid(m, bid); err != nil {
			return err
		}
		r.send(toBoard, number, bid)
	}
	r.checker.truck(before, t.State())
	return nil
}

func (r *run) note(what string) {
	r.tally[what]++
	r.log(what, nil)
}
