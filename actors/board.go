package actors

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/dray-fleet/dray/dispatcher"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/truck"
)

// A boardActor carries the board's messages. The trucks are its children.
type boardActor struct {
	setup   *freight.Setup
	board   *dispatcher.Board
	fleet   []*truck.Truck
	turns   chan<- Turn
	workers *pool

	trucks []*actor.PID
	turn   Turn
	// asked is true while the world waits for a turn. A reply that the board did
	// not wait for, such as a broken truck's, can come at any time.
	asked  bool
	failed bool
}

func (b *boardActor) Receive(ctx actor.Context) {
	if b.failed {
		return
	}
	defer onPanic(b.fail)
	// Other goroutines will read these messages, so their memory is never reused.
	out := &market.Outbox{}
	switch m := ctx.Message().(type) {
	case *actor.Started:
		for _, t := range b.fleet {
			b.trucks = append(b.trucks, ctx.Spawn(b.workers.props(&truckActor{t})))
		}
		return
	case *market.News, *market.Bid, *market.Quote, *market.Ack:
		b.hear(m, out)
	case *failure:
		b.fail(sim.TruckError(b.setup, m.truck, m.err))
		return
	default:
		return
	}
	eachMessage(out, func(truck int32, message any) { ctx.Send(b.trucks[truck], message) })
	b.turn.Dispatches = append(b.turn.Dispatches, out.Dispatches...)
	if b.asked && b.board.Settled() {
		b.conclude()
	}
}

// hear gives the board the world's news, or a truck's reply.
func (b *boardActor) hear(message any, out *market.Outbox) {
	switch m := message.(type) {
	case *market.News:
		b.asked = true
		b.board.Hear(m, out)
	case *market.Bid:
		b.board.Bid(m, out)
	case *market.Quote:
		b.board.Quote(m)
	case *market.Ack:
		b.board.Ack(m, out)
	}
}

// conclude gives the world its turn.
func (b *boardActor) conclude() {
	b.turn.Wake = b.board.Wake()
	b.turns <- b.turn
	b.turn, b.asked = Turn{}, false
}

// eachMessage visits an outbox's messages in the order in which a truck must get them.
func eachMessage(out *market.Outbox, visit func(truck int32, message any)) {
	for i := range out.Reports {
		visit(out.Reports[i].Truck, &out.Reports[i])
	}
	for i := range out.Dispatches {
		visit(out.Dispatches[i].Truck, &out.Dispatches[i])
	}
	for i := range out.Awards {
		visit(out.Awards[i].Truck, &out.Awards[i])
	}
	for i := range out.Calls {
		visit(out.Calls[i].Truck, &out.Calls[i])
	}
	for i := range out.Tenders {
		visit(out.Tenders[i].Truck, &out.Tenders[i])
	}
}

func (b *boardActor) fail(err error) {
	b.failed = true
	b.turns <- Turn{Err: err}
}
