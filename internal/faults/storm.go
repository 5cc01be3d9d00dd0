package faults

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/clock"
	"github.com/dray-fleet/dray/dispatcher"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/truck"
)

// A Storm is what goes wrong with the machines. With no Messages, nothing does.
type Storm struct {
	// Messages is how many are sent before the faults stop. Those in flight may still come late.
	Messages int
	// Deadline is the minutes that the board waits for a reply.
	Deadline float64
	// Loss, Repeat and Delay are the chances for each message. A delay is up to Lag deadlines.
	Loss, Repeat, Delay, Lag float64
	// These are the chances that each begins as a message arrives.
	Partition, TruckCrash, BoardCrash, Trade float64
	// Forgetful has the board save only the steps that the world has a part in, so a crash undoes the others.
	Forgetful bool
}

// drawStorm leaves each kind of fault out of some storms, since one can mask another.
func drawStorm(rng *rand.Rand) Storm {
	upTo := func(most float64) float64 { return most * pick(rng, 0, 0.1*rng.Float64(), rng.Float64(), 1) }
	return Storm{
		Messages: 1 + rng.IntN(pick(rng, 100, 400, 1600)), Deadline: pick(rng, 0.001, 0.05, 2, 15),
		Loss: upTo(0.3), Repeat: upTo(0.5), Delay: upTo(1), Lag: pick(rng, 0.1, 0.4, 2, 30),
		Partition: upTo(0.02), TruckCrash: upTo(0.03), BoardCrash: upTo(0.02), Trade: upTo(0.1),
		Forgetful: rng.IntN(2) == 0,
	}
}

// The ways that a message can go.
const (
	toTruck = iota
	toBoard
)

// A packet is a message between the board and a truck, or a func() that ends a crash.
type packet struct {
	way     int
	truck   int32
	message any
}

type network struct {
	flying clock.Queue[packet]
	sent   int
	// cut has, for each truck and way, the time until which nothing gets through.
	cut [][2]float64
}

// happens draws a fault, and counts it.
func (r *run) happens(chance float64, what string) bool {
	if r.sent >= r.Storm.Messages || r.rng.Float64() >= chance {
		return false
	}
	r.note(what)
	return true
}

// later returns a time up to so many deadlines from now.
func (r *run) later(deadlines float64) float64 {
	return r.now + r.rng.Float64()*deadlines*r.Storm.Deadline
}

func (r *run) send(way int, truck int32, message any) {
	r.log("send", message)
	if r.sent++; r.cut[truck][way] > r.now {
		return
	}
	for again := true; again; again = r.happens(r.Storm.Repeat, "repeats") {
		at := r.now
		if r.happens(r.Storm.Delay, "delays") {
			at = r.later(r.Storm.Lag)
		}
		if !r.happens(r.Storm.Loss, "losses") {
			r.flying.Push(at, packet{way, truck, message})
		}
	}
}

// outage is the most deadlines for which a machine is down or cut off.
const outage = 10

// strike draws the faults that are not those of one message.
func (r *run) strike() {
	if r.happens(r.Storm.Partition, "partitions") {
		until, ways := r.later(outage), pick(r.rng, []int{toTruck}, []int{toBoard}, []int{toTruck, toBoard})
		for _, number := range r.rng.Perm(len(r.trucks))[r.rng.IntN(len(r.trucks)):] {
			for _, way := range ways {
				r.cut[number][way] = until
			}
		}
	}
	if number := r.rng.IntN(len(r.trucks)); r.trucks[number] != nil && r.happens(r.Storm.TruckCrash, "truck crashes") {
		r.crashTruck(number)
	}
	if r.board != nil && r.happens(r.Storm.BoardCrash, "board crashes") {
		r.crashBoard()
	}
	if r.happens(r.Storm.Trade, "outside trades") {
		r.propose()
	}
}

// crashTruck takes a truck down. It returns as it was, as it was at its last crash, or knowing nothing.
func (r *run) crashTruck(number int) {
	last := r.trucks[number].State()
	state := pick(r.rng, last, r.older[number], r.blank[number])
	r.trucks[number], r.older[number] = nil, last
	r.flying.Push(r.later(pick(r.rng, 0.0, outage)), packet{message: func() {
		r.log("restart", &state)
		r.trucks[number] = truck.New(state, r.setup.Rules, r.minds[number])
	}})
}

func (r *run) crashBoard() {
	r.board, r.overdue, r.waiting = nil, math.Inf(1), false
	r.flying.Push(r.later(pick(r.rng, 0.0, outage)), packet{message: func() {
		o := &r.Options
		r.board = dispatcher.Restore(r.setup.Rules, r.saved, dispatcher.Options{Market: o.Market, Dials: o.Dials, Seed: o.Seed, Observer: r.checker.observe})
		r.tellBoard(true, r.board.TakeOver)
		for _, news := range r.missed {
			r.hear(news)
		}
		r.missed = nil
	}})
}

// propose has up to three trucks deal out the orders that they believe they hold, and tell the
// board. Unlike the board's own talks, such a trade can be out of date, or come twice.
func (r *run) propose() {
	trade, orders := &market.Trade{}, []int32{}
	for _, number := range r.rng.Perm(len(r.trucks))[:min(3, len(r.trucks))] {
		if r.trucks[number] == nil {
			return
		}
		state := r.trucks[number].State()
		trade.Epoch, trade.Changes = state.Epoch, append(trade.Changes, market.Change{Truck: state.Number, Version: state.Version})
		orders = slices.Concat(orders, numbers(state.Schedule))
	}
	for _, order := range orders {
		change := &trade.Changes[r.rng.IntN(len(trade.Changes))]
		change.Orders = append(change.Orders, order)
	}
	if len(orders) > 0 {
		r.send(toBoard, trade.Changes[0].Truck, trade)
	}
}
