package actors

import (
	"github.com/asynkron/protoactor-go/actor"

	"github.com/dray-fleet/dray/actors/internal/wire"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/truck"
)

// A batch is the board's messages for one host's trucks. The next waits for its replies.
type batch []any

// A relay hands a batch out to a host's trucks, which are its children, and gathers their replies.
type relay struct {
	rules   *freight.Rules
	workers *pool
	mind    func(*wire.Seat) truck.Mind
	// answer takes a batch's replies, in the order of its questions. After fail, none come.
	answer func(replies []any)
	fail   func(truck string, err error)

	trucks  map[int32]*hosted
	replies []any
	owed    int
}

type hosted struct {
	id  string
	pid *actor.PID
	// slots has the positions of the replies that it owes, of which it has given the first few.
	slots []int
	given int
}

func (r *relay) Receive(ctx actor.Context) {
	defer onPanic(func(err error) { r.fail("", err) })
	switch m := ctx.Message().(type) {
	case *actor.Started:
		r.trucks = map[int32]*hosted{}
	case batch:
		r.handOut(ctx, m)
	case *market.Join:
		r.gather(m.Truck, m)
	case *market.Ack:
		r.gather(m.Truck, m)
	case *market.Bid:
		r.gather(m.Truck, m)
	case *market.Quote:
		r.gather(m.Truck, m)
	case *failure:
		r.fail(r.trucks[m.truck].id, m.err)
	}
}

func (r *relay) handOut(ctx actor.Context, messages batch) {
	for _, message := range messages {
		number, asks := wire.Addressee(message)
		t := r.trucks[number]
		if seat, ok := message.(*wire.Seat); ok {
			if t == nil {
				t = &hosted{id: seat.ID, pid: ctx.Spawn(r.workers.props(&truckActor{}))}
				r.trucks[number] = t
			}
			message = truck.New(seat.State, r.rules, r.mind(seat))
		}
		if asks {
			t.slots = append(t.slots, r.owed)
			r.owed++
		}
		ctx.Send(t.pid, message)
	}
	if r.replies = make([]any, r.owed); r.owed == 0 {
		r.answer(nil)
	}
}

func (r *relay) gather(number int32, reply any) {
	t := r.trucks[number]
	r.replies[t.slots[t.given]] = reply
	if t.given++; t.given == len(t.slots) {
		t.slots, t.given = t.slots[:0], 0
	}
	if r.owed--; r.owed == 0 {
		r.answer(r.replies)
	}
}
