package link

import (
	"net"
	"strings"
	"testing"
	"time"

	"github.com/asynkron/protoactor-go/remote"
	"go.uber.org/zap"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/internal/certs"
)

// A listener is a host that passes on the names of those whose answers it gets.
type listener chan string

func (listener) Join(*Link) error                 { return nil }
func (h listener) Receive(l *Link, _ *pb.Answers) { h <- l.Hello.Name }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func batch(typeName string, envelopes ...*remote.MessageEnvelope) *remote.RemoteMessage {
	return &remote.RemoteMessage{MessageType: &remote.RemoteMessage_MessageBatch{MessageBatch: &remote.MessageBatch{
		TypeNames: []string{typeName}, Targets: []string{"activator"}, Envelopes: envelopes,
	}}}
}

// One door serves every case, since a process can have only one.
func TestADoorTurnsAwayWhatIsNotASoundWorker(t *testing.T) {
	dir, heard := t.TempDir(), make(listener, 1)
	must(certs.Issue(dir, []string{"north"}, 1))
	door := must(Listen(Options{"127.0.0.1:0", must(certs.Load(certs.File(dir, certs.Board))), zap.NewNop()}, time.Minute, heard))
	defer door.node.Close()
	// The door's calls back get this far.
	port := must(net.Listen("tcp", "127.0.0.1:0"))
	defer port.Close() //nolint:errcheck // the test is over
	hello := string(must(proto.Marshal(&pb.Hello{Name: "south", Port: uint32(port.Addr().(*net.TCPAddr).Port)})))

	client := func(with credentials.TransportCredentials) remote.RemotingClient {
		conn := must(grpc.NewClient(door.Listening(), grpc.WithTransportCredentials(with)))
		t.Cleanup(func() { _ = conn.Close() })
		return remote.NewRemotingClient(conn)
	}
	// call opens a stream as a worker would, sends a message, and returns a wait for the stream's end.
	call := func(with credentials.TransportCredentials, version, hello string, message *remote.RemoteMessage) func() error {
		stream, err := client(with).Receive(metadata.AppendToOutgoingContext(t.Context(), versionKey, version, helloKey, hello))
		if err == nil {
			connection := &remote.ConnectRequest_ServerConnection{ServerConnection: &remote.ServerConnection{}}
			_ = stream.Send(&remote.RemoteMessage{MessageType: &remote.RemoteMessage_ConnectRequest{ConnectRequest: &remote.ConnectRequest{ConnectionType: connection}}})
			_ = stream.Send(message)
		}
		return func() error {
			for err == nil {
				_, err = stream.Recv()
			}
			return err
		}
	}
	config := must(certs.Load(certs.File(dir, "north"))).Client(certs.Board)
	north, sound := credentials.NewTLS(config), batch(answers, &remote.MessageEnvelope{})
	config.Certificates = nil

	for what, with := range map[string]credentials.TransportCredentials{"plain text": insecure.NewCredentials(), "no certificate": credentials.NewTLS(config)} {
		if err := call(with, version(), hello, sound)(); status.Code(err) != codes.Unavailable {
			t.Errorf("%s: %v", what, err)
		}
	}
	if err := call(north, "v0.0.1, protocol 0", hello, sound)(); status.Code(err) != codes.FailedPrecondition ||
		!strings.Contains(err.Error(), "v0.0.1") || !strings.Contains(err.Error(), version()) {
		t.Errorf("another version: %v", err)
	}
	if err := call(north, version(), "\xff", sound)(); status.Code(err) != codes.FailedPrecondition {
		t.Errorf("a garbled hello: %v", err)
	}
	if _, err := client(north).ListProcesses(t.Context(), &remote.ListProcessesRequest{}); status.Code(err) != codes.Unimplemented {
		t.Errorf("a diagnostic call: %v", err)
	}
	for what, message := range map[string]*remote.RemoteMessage{
		"nothing":           {},
		"no envelope":       batch(answers),
		"a system message":  batch("actor.Stop", &remote.MessageEnvelope{}),
		"a board's message": batch(family+"Batch", &remote.MessageEnvelope{}),
		"not protobuf":      batch(answers, &remote.MessageEnvelope{MessageData: []byte{0xff}}),
	} {
		if err := call(north, version(), hello, message)(); !strings.Contains(err.Error(), errMalformed.Error()) {
			t.Errorf("%s: %v", what, err)
		}
	}
	if err := call(north, version(), hello, batch(answers, &remote.MessageEnvelope{MessageData: make([]byte, maxAnswerBytes)}))(); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("too much: %v", err)
	}
	if len(heard) > 0 {
		t.Fatal("one of those reached the board")
	}

	// Whatever its envelope and its hello say, a message reaches only the host, under its certificate's name.
	call(north, version(), hello, batch(answers, &remote.MessageEnvelope{TypeId: 7, Target: -1, Sender: 9, SerializerId: 1}))
	if name := <-heard; name != "north" {
		t.Errorf("it was heard as %q", name)
	}
}

func TestABuildWithoutAVersionIsKnownByItsProgram(t *testing.T) {
	for version, summed := range map[string]bool{"v1.2.0": false, "(devel)": true, "v1.2.1-0.20240314000000-0123456789ab+dirty": true} {
		if got := edition(version); strings.Contains(got, ", program ") != summed {
			t.Errorf("%s is known as %s", version, got)
		}
	}
}
