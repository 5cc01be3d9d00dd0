package actors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	"github.com/dray-fleet/dray/actors/internal/link"
	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/internal/certs"
)

// The defaults of [HubOptions].
const (
	DefaultAddress  = "127.0.0.1:7700"
	DefaultDeadline = 2 * time.Second
)

// HubOptions say which workers a board expects, and how it treats them.
type HubOptions struct {
	// Address is where workers call. Any but a loopback one needs Identity, the board's file from dray certs.
	Address, Identity string
	// Carriers gives, by a worker's name, the ids of trucks that only it may host.
	Carriers map[string][]string
	// Fleet, if set, lists every truck's id, so that a worker that names another is refused.
	Fleet []string
	// The market opens once so many Workers have joined, every carrier among them, or else after Wait.
	Workers int
	Wait    time.Duration
	// Deadline is how long a worker may be silent, or take over a batch.
	Deadline time.Duration
	// Say, if set, is told as workers come and go.
	Say    func(Notice)
	Logger *zap.Logger
}

// A Notice tells that a worker has come or gone.
type Notice struct {
	Text string
	// Trouble is true if one has gone.
	Trouble bool
}

// A Refusal is a fault in a hub's or a worker's options, which trying again would not mend.
type Refusal = link.Refusal

// A line is a link to a worker. Tests have their own.
type line interface {
	Send(proto.Message)
	Expect(within time.Duration)
	Close(cause error)
	Done() <-chan struct{}
	Err() error
}

// A member is a worker, from its joining until its link ends.
type member struct {
	*pb.Hello
	line line
	// carrier is true if it hosts its own trucks, and so no others.
	carrier bool
}

// A Hub is where workers join a board. It outlasts the crews that use it, so
// workers stay when a board is replaced. A process can have only one.
type Hub struct {
	options HubOptions
	door    *link.Door
	fleet   map[string]bool
	notices chan Notice
	// messages counts those for trucks that have gone to workers.
	messages atomic.Int64
	opening  *time.Timer

	mutex   sync.Mutex
	members []*member
	// joins counts the workers that have ever joined, and seen those that the crew knows of.
	joins, seen int
	// owners has the name of the only worker that may host a truck. It is replaced, never changed.
	owners map[string]string
	// ready is true once the market may open, and awaited if [Hub.Await] has been called.
	ready, awaited, closed bool
	// changed is closed and replaced whenever a worker comes or goes, or the hub becomes ready.
	changed chan struct{}
	// tell reaches the present crew, if there is one. Its epoch is above all earlier crews'.
	tell  func(any)
	epoch uint64
}

// OpenHub starts to listen for workers.
func OpenHub(options HubOptions) (*Hub, error) {
	h, err := newHub(options)
	if err != nil {
		return nil, err
	}
	at := link.Options{Address: cmp.Or(options.Address, DefaultAddress), Logger: h.options.Logger}
	if options.Identity != "" {
		if at.Identity, err = certs.LoadBoard(options.Identity); err != nil {
			return nil, Refusal(err.Error())
		}
	}
	if h.door, err = link.Listen(at, h.options.Deadline, porter{h}); err != nil {
		return nil, err
	}
	h.opening = time.AfterFunc(options.Wait, h.open)
	return h, nil
}

func newHub(options HubOptions) (*Hub, error) {
	options.Logger, options.Deadline = cmp.Or(options.Logger, zap.NewNop()), cmp.Or(options.Deadline, DefaultDeadline)
	if options.Deadline < link.MinPatience {
		return nil, Refusal(fmt.Sprintf("the bid deadline is %v; it must be at least %v", options.Deadline, link.MinPatience))
	}
	h := &Hub{options: options, notices: make(chan Notice, 256), changed: make(chan struct{})}
	if options.Fleet != nil {
		h.fleet = map[string]bool{}
		for _, id := range options.Fleet {
			h.fleet[id] = true
		}
	}
	for _, name := range slices.Sorted(maps.Keys(options.Carriers)) {
		if err := cmp.Or(certs.CheckWorkerName(name), h.reserve(name, options.Carriers[name])); err != nil {
			return nil, Refusal(err.Error())
		}
	}
	h.ready = h.missing() == ""
	return h, nil
}

// Address returns where the hub listens.
func (h *Hub) Address() string { return h.door.Listening() }

// Notices returns what [HubOptions.Say] is told, less what the reader falls far behind on.
// After one, a crew needs news, which may be empty, to put its trucks in their places.
// It is nil for a nil hub.
func (h *Hub) Notices() <-chan Notice {
	if h == nil {
		return nil
	}
	return h.notices
}

// Traffic returns how many messages have gone to the workers' trucks, and how many
// packets and bytes have carried those and their replies.
func (h *Hub) Traffic() (messages, packets, bytes int64) {
	packets, bytes = h.door.Traffic()
	return h.messages.Load(), packets, bytes
}

// Close tells the workers that the board has finished, and stops listening.
func (h *Hub) Close() {
	h.opening.Stop()
	h.change(func() { h.closed = true })
	h.door.Close()
}

// open ends the wait for the first workers, and says who is missing unless Await will.
func (h *Hub) open() {
	missing := ""
	h.change(func() {
		if !h.ready && !h.awaited {
			missing = h.missing()
		}
		h.ready = true
	})
	if missing != "" {
		h.notify(Notice{"the market opens, though " + missing, true})
	}
}

// change makes a change under the lock, and wakes all who wait for one.
func (h *Hub) change(change func()) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	change()
	h.ready = h.ready || h.missing() == ""
	close(h.changed)
	if h.changed = make(chan struct{}); h.tell != nil {
		h.tell(stir{})
	}
}

// await reports whether something, which is tested under the lock, became so before the context ended.
func (h *Hub) await(ctx context.Context, so func() bool) bool {
	for {
		h.mutex.Lock()
		done, changed := so(), h.changed
		h.mutex.Unlock()
		if done {
			return true
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return false
		}
	}
}

// Await returns once the market can open, with an error if some workers have not come in time.
func (h *Hub) Await(ctx context.Context) error {
	missing := ""
	if !h.await(ctx, func() bool { missing, h.awaited = h.missing(), true; return h.ready }) {
		return ctx.Err()
	}
	if missing != "" {
		return fmt.Errorf("after %v, %s", h.options.Wait, missing)
	}
	return nil
}

// missing says who has yet to join, or returns "".
func (h *Hub) missing() string {
	var names []string
	for name := range h.options.Carriers {
		if h.carrier(name) == nil {
			names = append(names, name)
		}
	}
	if slices.Sort(names); names != nil {
		return "no worker has joined for " + strings.Join(names, ", ")
	}
	if len(h.members) < h.options.Workers {
		return fmt.Sprintf("only %d of %d workers have joined", len(h.members), h.options.Workers)
	}
	return ""
}

// awaitReturn reports whether a carrier that the crew does not know of joins in time.
func (h *Hub) awaitReturn(ctx context.Context, orders int) bool {
	h.say(Notice{fmt.Sprintf("%d orders are left that unavailable trucks could do; waiting up to %v for their workers", orders, h.options.Wait), true})
	ctx, cancel := context.WithTimeout(ctx, h.options.Wait)
	defer cancel()
	return h.await(ctx, func() bool { return h.joins != h.seen })
}

// attach makes a crew the present one, and returns its epoch.
func (h *Hub) attach(tell func(any)) uint64 {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	h.tell = tell
	h.epoch++
	return h.epoch
}

func (h *Hub) detach(epoch uint64) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if epoch == h.epoch {
		h.tell = nil
		for _, m := range h.members {
			m.line.Expect(0)
		}
	}
}

// A roll is who has joined a hub, as of some count of joins.
type roll struct {
	joins   int
	members []*member
	owners  map[string]string
}

// update brings a roll up to date if a worker has joined since.
func (h *Hub) update(r *roll) (changed, ready bool) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if changed = h.ready && r.joins != h.joins; changed {
		*r, h.seen = roll{h.joins, slices.Clone(h.members), h.owners}, h.joins
	}
	return changed, h.ready
}

var errUnasked = errors.New("it answered without being asked")

// receive passes a worker's answers to the crew, unless they are for an earlier one.
func (h *Hub) receive(from line, m *pb.Answers) {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	if i := slices.IndexFunc(h.members, func(m *member) bool { return m.line == from }); i < 0 {
		from.Close(errUnasked)
	} else if m.Epoch == h.epoch && h.tell != nil {
		from.Expect(0)
		h.tell(answers{h.members[i], m})
	}
}

// A porter leads a door's links to a hub.
type porter struct{ *Hub }

func (p porter) Join(l *link.Link) error             { return p.join(l.Hello, l) }
func (p porter) Receive(l *link.Link, m *pb.Answers) { p.receive(l, m) }
