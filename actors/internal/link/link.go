package link

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/internal/certs"
)

const (
	// Time is counted in ticks, of which a process that is itself held up misses
	// some. So it does not blame its peers for its own pause.
	tick       = 50 * time.Millisecond
	pulseTicks = 4
	// MinPatience is the least for which a peer can be waited.
	MinPatience = 10 * tick
	// callPatience is how long a link may take to come up.
	callPatience = 5 * time.Second
	// scheme keeps gRPC from looking an alias up.
	scheme = "passthrough:///"
)

// A Refusal is a fault that trying again would not mend.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// A Link is one spell of contact between a board and a worker. Messages on it
// arrive once and in order, until it ends; nothing passes from one link to the next.
type Link struct {
	// Hello is the worker's, with its name as verified.
	Hello *pb.Hello

	node *node
	ctx  context.Context
	end  context.CancelCauseFunc
	side
	// alias is the peer's address as Proto.Actor knows it. It is new for each link,
	// or the library would deliver what was queued for the last one.
	alias       string
	peer, inbox *actor.PID

	// up is closed once the peer has taken our stream.
	up chan struct{}
	// silent counts the ticks since the peer was heard, and due those left for a reply, if positive.
	silent, due atomic.Int64
}

// A side is what differs between a link's two ends.
type side struct {
	// name and address are the peer's, and greeting goes with the call to it.
	name, address string
	greeting      metadata.MD
	patience      time.Duration
	receive       func(*Link, proto.Message)
}

func (n *node) newLink(hello *pb.Hello, s side) *Link {
	l := &Link{Hello: hello, node: n, side: s, up: make(chan struct{})}
	l.ctx, l.end = context.WithCancelCause(context.Background())
	l.alias = fmt.Sprintf("%s:%d", certs.HostName(s.name), n.opened.Add(1))
	l.peer = actor.NewPID(scheme+l.alias, "inbox")
	l.inbox = n.system.Root.Spawn(actor.PropsFromFunc(l.deliver, actor.WithDispatcher(actor.NewSynchronizedDispatcher(300))))
	n.links.Store(l.alias, l)
	return l
}

// deliver runs on the goroutine that reads the stream, so a busy receiver slows its sender.
func (l *Link) deliver(ctx actor.Context) {
	defer l.closeOnPanic()
	switch m := ctx.Message().(type) {
	case *pb.Pulse, *actor.Stop:
	case proto.Message:
		if l.Err() == nil {
			l.receive(l, m)
		}
	}
}

func (l *Link) closeOnPanic() {
	if cause := recover(); cause != nil {
		l.Close(fmt.Errorf("%w: %v", errMalformed, cause))
	}
}

// Send never waits. Nobody may change the message afterwards.
func (l *Link) Send(message proto.Message) {
	if l.Err() == nil {
		l.node.system.Root.Send(l.peer, message)
	}
}

// Expect ends the link unless it is called again within a time. Zero calls that off.
func (l *Link) Expect(within time.Duration) { l.due.Store(int64(within / tick)) }

// Close ends the link, unless it has ended. A worker is told the board's cause.
func (l *Link) Close(cause error) { l.end(cause) }

// Done is closed when the link has ended.
func (l *Link) Done() <-chan struct{} { return l.ctx.Done() }

// Err returns why the link has ended, or nil.
func (l *Link) Err() error {
	if l.ctx.Err() == nil {
		return nil
	}
	return context.Cause(l.ctx)
}

func (l *Link) isUp() bool {
	select {
	case <-l.up:
		return true
	default:
		return false
	}
}

var errNoAnswer = errors.New("there is no answer")

// watch calls the peer, and then keeps the pulse and the deadlines until the link ends.
func (l *Link) watch() {
	defer l.node.links.Delete(l.alias)
	defer l.node.system.Root.Stop(l.inbox)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	l.Send(&pb.Pulse{})
	for ticks := 1; ; ticks++ {
		select {
		case <-l.Done():
			return
		case <-ticker.C:
		}
		switch due := l.due.Load(); {
		case !l.isUp():
			if time.Duration(ticks)*tick > callPatience {
				l.Close(errNoAnswer)
			}
		case time.Duration(l.silent.Add(1))*tick > l.patience:
			l.Close(fmt.Errorf("nothing was heard for %v", l.patience))
		case due > 0 && l.due.CompareAndSwap(due, due-1) && due == 1:
			l.Close(errors.New("a bid deadline was missed"))
		case ticks%pulseTicks == 0:
			l.Send(&pb.Pulse{})
		}
	}
}
