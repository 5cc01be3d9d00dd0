package link

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"math"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/metadata"
	"google.golang.org/protobuf/proto"

	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/internal/certs"
)

// boardPatience is how long a worker bears with a silent board. Nothing waits on that but its rejoining.
const boardPatience = 5 * time.Second

// A Caller is a worker's end of one link after another.
type Caller struct {
	node
	// awaited is the link whose board has yet to call back.
	awaited atomic.Pointer[Link]
}

// NewCaller starts to listen for the board's calls back.
func NewCaller(options Options) (*Caller, error) {
	c := &Caller{}
	c.Options, c.accept = options, c.admit
	return c, c.start(math.MaxInt32)
}

// Call begins a link to the board at an address. Receive gets its messages, in order.
func (c *Caller) Call(address string, hello *pb.Hello, receive func(*Link, proto.Message)) (*Link, error) {
	_, port, err := c.Check(c.Listening())
	if err != nil {
		return nil, err
	}
	hello = proto.CloneOf(hello)
	hello.Port, hello.Token = uint32(port), rand.Text()
	packed, err := proto.Marshal(hello)
	if err != nil {
		return nil, err
	}
	l := c.newLink(hello, side{
		name: certs.Board, address: address, patience: boardPatience, receive: receive,
		greeting: metadata.Pairs(versionKey, version(), helloKey, string(packed)),
	})
	c.awaited.Store(l)
	go l.watch()
	return l, nil
}

func (c *Caller) admit(stream context.Context) (*Link, error) {
	l := c.awaited.Load()
	if l == nil || subtle.ConstantTimeCompare([]byte(header(stream, tokenKey)), []byte(l.Hello.Token)) == 0 || !c.awaited.CompareAndSwap(l, nil) {
		return nil, Refusal("this is a worker's port, and it expects no such call")
	}
	return l, nil
}

// FailedHandshake reports whether a link ended because something answered at its
// address, but not as a peer with matching certificates would.
func FailedHandshake(err error) bool { return errors.As(err, new(*handshakeError)) }

// Broke reports whether a link ended because the peer's process did, as far as can be told.
func Broke(err error) bool { return errors.Is(err, errBroken) }
