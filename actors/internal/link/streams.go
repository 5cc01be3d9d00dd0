package link

import (
	"context"
	"errors"
	"net"
	"strings"
	"time"

	"github.com/asynkron/protoactor-go/remote"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/dray-fleet/dray/internal/certs"
)

var (
	errEnded     = errors.New("the link has ended")
	errBroken    = errors.New("the connection broke")
	errMalformed = errors.New("a message was malformed")
)

func (n *node) link(alias string) (*Link, error) {
	if l, ok := n.links.Load(strings.TrimPrefix(alias, scheme)); ok {
		return l.(*Link), nil
	}
	return nil, errEnded
}

// dial connects to the address behind an alias.
func (n *node) dial(ctx context.Context, alias string) (net.Conn, error) {
	l, err := n.link(alias)
	if err != nil {
		return nil, err
	}
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", l.address)
	if err != nil {
		l.Close(err) // gRPC would wrap it thrice.
		return nil, err
	}
	return conn, nil
}

// open begins a link's outgoing stream. It ends with the link, which frees a write to a frozen peer.
func (n *node) open(_ context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn, method string, begin grpc.Streamer, options ...grpc.CallOption) (grpc.ClientStream, error) {
	l, err := n.link(conn.Target())
	if err != nil {
		return nil, err
	}
	stream, err := begin(metadata.NewOutgoingContext(l.ctx, l.greeting), desc, conn, method, options...)
	if err != nil {
		l.Close(&handshakeError{status.Convert(err).Message()})
		return nil, err
	}
	return &outgoing{stream, l}, nil
}

// A handshakeError is a peer that was reached, but with which no stream could be opened.
type handshakeError struct{ detail string }

func (e *handshakeError) Error() string {
	return "the handshake failed; both ends need an --identity from the same 'dray certs' folder that is not revoked, or neither: " + e.detail
}

type outgoing struct {
	grpc.ClientStream
	link *Link
}

func (s *outgoing) SendMsg(m any) error {
	s.link.node.count(m.(*remote.RemoteMessage).GetMessageBatch())
	// Only a read can tell why a stream has ended, and after an error here the library would not get to one.
	_ = s.ClientStream.SendMsg(m)
	return nil
}

// RecvMsg gets the peer's acceptance, and after that only the stream's end.
func (s *outgoing) RecvMsg(m any) error {
	l := s.link
	err := s.ClientStream.RecvMsg(m)
	if err == nil && !l.isUp() && m.(*remote.RemoteMessage).GetConnectResponse() != nil {
		close(l.up)
		return nil
	}
	// Only the board's words are passed on.
	switch said := status.Convert(err); {
	case l.name == certs.Board && said.Code() == codes.FailedPrecondition:
		l.Close(Refusal("the board refuses this worker: " + said.Message()))
	case l.name == certs.Board && said.Code() == codes.Aborted:
		l.Close(errors.New("the board says: " + said.Message()))
	case !l.isUp() && said.Code() == codes.Unavailable:
		l.Close(&handshakeError{said.Message()})
	default:
		l.Close(errBroken)
	}
	return errEnded // After io.EOF the library would keep the connection.
}

// serve holds a peer's stream open for as long as its link lasts.
func (n *node) serve(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, read grpc.StreamHandler) error {
	l, err := n.accept(stream.Context())
	if err == nil {
		go func() {
			defer l.closeOnPanic()
			in := &incoming{ServerStream: stream, link: l}
			if _ = read(service, in); !in.ended { // The error is the wrapper's, or a message that could not be decoded.
				l.Close(errMalformed)
			}
			// The other stream ends too, and may bring the reason.
			time.AfterFunc(time.Second, func() { l.Close(errBroken) })
		}()
		if <-l.Done(); l.name == certs.Board {
			return status.Error(codes.Canceled, "the worker has left") // Its reasons are its own.
		}
		if err = l.Err(); !l.isUp() && !errors.Is(err, errMalformed) {
			err = errors.New("it cannot call the worker back at " + l.address + ": " + err.Error())
		}
	}
	if errors.As(err, new(Refusal)) {
		return status.Error(codes.FailedPrecondition, err.Error())
	}
	return status.Error(codes.Aborted, err.Error())
}

type incoming struct {
	grpc.ServerStream
	link         *Link
	begun, ended bool
}

// RecvMsg lets through only dray's messages, and only to the link's inbox. The
// library would index by a peer's numbers unchecked, and let it stop any actor.
func (s *incoming) RecvMsg(m any) error {
	if err := s.ServerStream.RecvMsg(m); err != nil {
		code := status.Code(err)
		s.ended = code != codes.Internal && code != codes.ResourceExhausted
		return err
	}
	l, message := s.link, m.(*remote.RemoteMessage)
	l.silent.Store(0)
	if !s.begun && message.GetConnectRequest().GetServerConnection() != nil {
		s.begun = true
		return nil
	}
	batch := message.GetMessageBatch()
	if !s.begun || len(batch.GetEnvelopes()) != 1 || len(batch.TypeNames) != 1 || !l.takes(batch.TypeNames[0]) {
		return errMalformed
	}
	batch.Envelopes[0] = &remote.MessageEnvelope{MessageData: batch.Envelopes[0].MessageData}
	batch.Targets, batch.Senders = []string{l.inbox.Id}, nil
	l.node.count(batch)
	return nil
}

const (
	family  = "dray.v1."
	pulse   = family + "Pulse"
	answers = family + "Answers"
)

// takes reports whether the peer may send a type of message.
func (l *Link) takes(name string) bool {
	return name == pulse || name == answers || l.name == certs.Board && strings.HasPrefix(name, family)
}

func (n *node) count(batch *remote.MessageBatch) {
	for _, envelope := range batch.GetEnvelopes() {
		if batch.TypeNames[envelope.TypeId] != pulse {
			n.messages.Add(1)
			n.bytes.Add(int64(len(envelope.MessageData)))
		}
	}
}
