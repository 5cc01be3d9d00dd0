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
			b.trucks = append(b.trucks, ctx.Spawn(actor.PropsFromProducer(func() actor.Actor { return &truckActor{t} }, actor.WithDispatcher(b.workers))))
		}
		return
	case *market.News:
		b.asked = true
		b.board.Hear(m, out)
	case *market.Bid:
		b.board.Bid(m, out)
	case *market.Quote:
		b.board.Quote(m)
	case *market.Ack:
		b.board.Ack(m, out)
	case *failure:
		b.fail(sim.TruckError(b.setup, m.truck, m.err))
		return
	default:
		return
	}
	b.send(ctx, out)
	b.turn.Dispatches = append(b.turn.Dispatches, out.Dispatches...)
	if b.asked && b.board.Settled() {
		b.turn.Wake = b.board.Wake()
		b.turns <- b.turn
		b.turn, b.asked = Turn{}, false
	}
}

func (b *boardActor) send(ctx actor.Context, out *market.Outbox) {
	for i := range out.Reports {
		ctx.Send(b.trucks[out.Reports[i].Truck], &out.Reports[i])
	}
	for i := range out.Dispatches {
		ctx.Send(b.trucks[out.Dispatches[i].Truck], &out.Dispatches[i])
	}
	for i := range out.Awards {
		ctx.Send(b.trucks[out.Awards[i].Truck], &out.Awards[i])
	}
	for i := range out.Calls {
		ctx.Send(b.trucks[out.Calls[i].Truck], &out.Calls[i])
	}
	for i := range out.Tenders {
		ctx.Send(b.trucks[out.Tenders[i].Truck], &out.Tenders[i])
	}
}

func (b *boardActor) fail(err error) {
	b.failed = true
	b.turns <- Turn{Err: err}
}
