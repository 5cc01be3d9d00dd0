package actors

import (
	"fmt"
	"runtime/debug"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/truck"
)

// A failure tells the board that a truck could not answer.
type failure struct {
	truck int32
	err   error
}

// A truckActor carries one truck's messages.
type truckActor struct{ truck *truck.Truck }

func (t *truckActor) Receive(ctx actor.Context) {
	fail := func(err error) { ctx.Send(ctx.Parent(), &failure{t.truck.State().Number, err}) }
	defer onPanic(fail)
	switch m := ctx.Message().(type) {
	case *truck.Truck: // It has come from another host.
		t.truck = m
		ctx.Send(ctx.Parent(), new(m.Join()))
	case *market.Call:
		bid := &market.Bid{}
		if err := t.truck.Bid(m, bid); err != nil {
			fail(err)
		} else {
			ctx.Send(ctx.Parent(), bid)
		}
	case *market.Tender:
		quote := &market.Quote{}
		t.truck.Quote(m, quote)
		ctx.Send(ctx.Parent(), quote)
	case *market.Award:
		ack := &market.Ack{}
		t.truck.Accept(m, ack)
		ctx.Send(ctx.Parent(), ack)
	case *market.Dispatch:
		t.truck.SetOff(m)
	case *market.Report:
		t.truck.Hear(m)
	}
}

// onPanic, deferred, turns a panic in a user's policy or observer into an error.
// Proto.Actor would restart the actor, and the run would wait for its reply for ever.
func onPanic(fail func(error)) {
	if cause := recover(); cause != nil {
		fail(fmt.Errorf("panic: %v\n%s", cause, debug.Stack()))
	}
}
