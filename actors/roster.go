package actors

import (
	"fmt"
	"slices"

	"github.com/asynkron/protoactor-go/actor"

	"github.com/dray-fleet/dray/actors/internal/wire"
	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/truck"
)

// A roster is the board's actor when its trucks may run in other processes.
//
// It keeps a copy of each truck, the fleet, which hears all that the truck is told
// but never bids or quotes. So a lost host's trucks can be seated elsewhere and asked
// the same questions again, and the board notices nothing.
type roster struct {
	*boardActor
	hub   *Hub
	epoch uint64
	// tell reaches this actor from any goroutine.
	tell func(message any)

	home *host
	// hosts has the home and then the workers, as they joined.
	hosts []*host
	roll  roll
	seats []seat
	// policies are those of the board's that can travel.
	policies []policy.Parcel

	// news waits until the trucks are in their places.
	news *market.News
	// orphans are questions for trucks that have no host, and moved tells that some truck has lost or regained one.
	orphans []letter
	moved   bool
	away    []int32
}

// A seat is where a truck runs.
type seat struct {
	// host is nil if only a worker that is absent may host it.
	host *host
	// policy is a position in the roster's, or -1 for one that cannot travel.
	policy int
	// suspended is true while the board has been told that it is out of reach.
	suspended bool
}

// The messages by which a roster hears from its hub and its home.
type (
	stir        struct{}
	homeReplies []any
	answers     struct {
		from *member
		*pb.Answers
	}
)

func newRoster(hub *Hub, board *boardActor) *roster {
	r := &roster{boardActor: board, hub: hub, roll: roll{joins: -1}, seats: make([]seat, len(board.fleet))}
	byType := map[string]int{}
	for i, t := range r.fleet {
		truckType := r.setup.Day.Trucks[i].Type
		position, known := byType[truckType]
		if !known {
			position = r.pack(t.Mind().Policy)
			byType[truckType] = position
		}
		r.seats[i].policy = position
	}
	return r
}

// pack returns the position of a policy's parcel, or -1.
func (r *roster) pack(p policy.Policy) int {
	parcel, ok := policy.Pack(p)
	if !ok {
		return -1
	}
	position := slices.IndexFunc(r.policies, func(other policy.Parcel) bool {
		return other.Name == parcel.Name && slices.EqualFunc(other.Files, parcel.Files, slices.Equal)
	})
	if position < 0 {
		position, r.policies = len(r.policies), append(r.policies, parcel)
	}
	return position
}

func (r *roster) Receive(ctx actor.Context) {
	if _, over := ctx.Message().(*actor.Stopping); over {
		r.hub.detach(r.epoch)
		r.failed = true // What its hosts still say is void.
	}
	if r.failed {
		return
	}
	defer onPanic(r.fail)
	switch m := ctx.Message().(type) {
	case *actor.Started:
		r.begin(ctx)
	case *market.News:
		r.news, r.asked = m, true
	case homeReplies:
		r.take(r.home, m)
	case answers:
		r.takeAnswers(m)
	case stir:
		r.dropLost()
	case error:
		r.fail(m)
		return
	}
	if r.asked {
		r.advance()
	}
}

func (r *roster) begin(ctx actor.Context) {
	root, self := ctx.ActorSystem().Root, ctx.Self()
	r.tell = func(message any) { root.Send(self, message) }
	home := ctx.Spawn(r.workers.props(&relay{
		rules: r.setup.Rules, workers: r.workers,
		mind:   func(s *wire.Seat) truck.Mind { return r.fleet[s.State.Number].Mind() },
		answer: func(replies []any) { r.tell(homeReplies(replies)) },
		fail:   func(truck string, err error) { r.tell(fmt.Errorf("truck %q: %w", truck, err)) },
	}))
	r.home = &host{send: func(messages batch) { root.Send(home, messages) }}
	r.hosts, r.epoch = []*host{r.home}, r.hub.attach(r.tell)
}

// advance takes the turn as far as it can go before some host has answered.
func (r *roster) advance() {
	if r.news != nil && !r.admit() {
		return
	}
	for !r.flush() {
		// Other goroutines will read these messages, so their memory is never reused.
		out := &market.Outbox{}
		switch {
		case r.moved || len(r.orphans) > 0:
			r.callRoll(out)
		case r.news != nil:
			r.hear(r.news, out)
			r.news = nil
		default:
			r.turn.Away = r.away
			r.conclude()
			return
		}
		r.post(out)
	}
}

// flush sends what is due, and reports whether any host is at work.
func (r *roster) flush() (busy bool) {
	for _, h := range r.hosts {
		busy = h.flush() || busy
	}
	return busy
}

// post shows the board's messages to its copies of the trucks, and queues them for the hosts.
func (r *roster) post(out *market.Outbox) {
	r.turn.Dispatches = append(r.turn.Dispatches, out.Dispatches...)
	eachMessage(out, func(number int32, message any) {
		l, double := letter{message: message, truck: number, asks: true}, r.fleet[number]
		switch m := message.(type) {
		case *market.Report:
			l.asks = false
			double.Hear(m)
		case *market.Dispatch:
			l.asks = false
			double.SetOff(m)
		case *market.Award:
			l.ack = &market.Ack{}
			double.Accept(m, l.ack)
		}
		r.route(l)
	})
}

func (r *roster) route(l letter) {
	if h := r.seats[l.truck].host; h != nil {
		h.enqueue(l)
	} else if l.asks {
		r.orphans = append(r.orphans, l)
	}
}

func (r *roster) takeAnswers(m answers) {
	i := slices.IndexFunc(r.hosts, func(h *host) bool { return h.worker == m.from })
	if i < 0 {
		m.from.line.Close(errUnasked) // If it has been dropped, that has ended already.
		return
	}
	if replies, err := r.hosts[i].decode(m.Answers); err != nil {
		m.from.line.Close(err)
		r.dropLost()
	} else {
		r.take(r.hosts[i], replies)
	}
}

// take gives the board a host's replies.
func (r *roster) take(h *host, replies []any) {
	h.busy = false
	out := &market.Outbox{}
	for i, reply := range replies {
		switch m := reply.(type) {
		case *market.Join:
			if h.worker != nil && h.worker.carrier {
				r.board.Rescope(m.Truck, m.Scope)
			}
		case *market.Ack:
			r.hear(h.asked[i].ack, out)
		default:
			r.hear(m, out)
		}
	}
	r.post(out)
}
