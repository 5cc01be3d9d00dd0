// Package link joins a board and a worker through Proto.Actor's remoting.
//
// Remoting has each side call the other and keep a stream open. A [Link] ties the
// two streams together, so that they begin and end as one. It adds what the
// library lacks: a peer is known by its certificate, reaches one actor and no
// other, and is given up in seconds when it falls silent.
package link

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"github.com/asynkron/protoactor-go/remote"
	"go.uber.org/zap"
	"go.uber.org/zap/exp/zapslog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"github.com/dray-fleet/dray/internal/certs"
)

// maxAnswerBytes bounds what a worker sends at once. The board's messages have no bound but gRPC's.
const maxAnswerBytes = 16 << 20

// Options say where a node listens, and who it is.
type Options struct {
	Address string
	// Identity may be nil only if every address is a loopback one.
	Identity *certs.Identity
	// Logger gets Proto.Actor's messages only if it takes debug ones.
	Logger *zap.Logger
}

// Check splits an address, and refuses one that needs certificates if there are none.
func (o *Options) Check(address string) (host string, port int, err error) {
	host, text, err := net.SplitHostPort(address)
	number, badPort := strconv.ParseUint(text, 10, 16)
	switch {
	case err != nil || badPort != nil:
		return "", 0, Refusal(fmt.Sprintf("the address %.300q is not HOST:PORT", address))
	case o.Identity == nil && !certs.Loopback(host):
		return "", 0, Refusal(address + " is not a loopback address, so it needs --identity; 'dray certs' makes the files")
	case strings.EqualFold(host, "localhost"):
		host = "127.0.0.1"
	}
	return host, int(number), nil
}

// A node is one process's end of its links. The library allows a process only one.
type node struct {
	Options
	system *actor.ActorSystem
	remote *remote.Remote
	// accept returns the link to which a peer's stream belongs.
	accept func(stream context.Context) (*Link, error)
	// links has the open ones, by their aliases.
	links  sync.Map
	opened atomic.Int64

	messages, bytes atomic.Int64
}

func (n *node) start(maxBytes int) (err error) {
	host, port, err := n.Check(n.Address)
	if err != nil {
		return err
	}
	server, client := insecure.NewCredentials(), insecure.NewCredentials()
	if n.Identity != nil {
		server, client = credentials.NewTLS(n.Identity.Server()), credentials.NewTLS(n.Identity.Client(""))
	}
	// The library calls each failed attempt an error.
	logs := slog.DiscardHandler
	if n.Logger.Core().Enabled(zap.DebugLevel) {
		logs = zapslog.NewHandler(n.Logger.Core(), zapslog.WithName("protoactor"))
	}
	n.system = actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger { return slog.New(logs) }))
	// A window of fixed size spares the pings by which gRPC would measure one, at each message.
	const window = 4 << 20
	config := remote.Configure(strings.TrimSuffix(net.JoinHostPort(host, ""), ":"), port,
		remote.WithEndpointWriterBatchSize(1), remote.WithEndpointWriterQueueSize(16),
		remote.WithServerOptions(
			grpc.Creds(server), grpc.MaxRecvMsgSize(maxBytes), grpc.MaxConcurrentStreams(1),
			grpc.ConnectionTimeout(callPatience), grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionIdle: time.Minute}),
			grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window),
			grpc.StreamInterceptor(n.serve), grpc.UnaryInterceptor(refuseUnary)),
		remote.WithDialOptions(grpc.WithTransportCredentials(client), grpc.WithContextDialer(n.dial), grpc.WithStreamInterceptor(n.open)))
	config.MaxRetryCount = 1
	n.remote = remote.NewRemote(n.system, config)
	defer func() {
		if cause := recover(); cause != nil { // It is how the library reports an address in use.
			n.system.Shutdown()
			err = errors.New(strings.TrimPrefix(fmt.Sprint(cause), "failed to listen: "))
		}
	}()
	n.remote.Start()
	return nil
}

// refuseUnary guards the library's diagnostic calls, which panic.
func refuseUnary(context.Context, any, *grpc.UnaryServerInfo, grpc.UnaryHandler) (any, error) {
	return nil, status.Error(codes.Unimplemented, "dray takes no such call")
}

// Listening returns the address at which the node listens.
func (n *node) Listening() string { return n.system.Address() }

// Traffic returns how many messages have been sent and received, apart from pulses, and their bytes.
func (n *node) Traffic() (messages, bytes int64) { return n.messages.Load(), n.bytes.Load() }

// each visits the open links.
func (n *node) each(visit func(*Link)) {
	n.links.Range(func(_, l any) bool {
		visit(l.(*Link))
		return true
	})
}

// Close ends every link, and stops listening.
func (n *node) Close() {
	n.each(func(l *Link) { l.Close(errors.New("it has stopped")) })
	// The library's graceful way can panic on a stream that ends meanwhile.
	n.remote.Shutdown(false)
	n.system.Shutdown()
}
