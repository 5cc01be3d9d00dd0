package link

import (
	"context"
	"fmt"
	"hash/crc32"
	"math"
	"net"
	"strconv"
	"strings"
	"sync"
	"time"

	"go.uber.org/zap"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"

	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/internal/build"
	"github.com/dray-fleet/dray/internal/certs"
)

// The keys of a stream's metadata. Every version must keep the first, to be refused clearly.
const (
	versionKey = "dray-version"
	helloKey   = "dray-hello-bin"
	tokenKey   = "dray-token"
)

// version must be the same at both ends: a truck of another would decide otherwise.
var version = sync.OnceValue(func() string {
	schema, _ := proto.MarshalOptions{Deterministic: true}.Marshal(protodesc.ToFileDescriptorProto(pb.File_dray_proto)) // It was read from such bytes.
	return fmt.Sprintf("%s, protocol %08x", edition(build.Version()), crc32.ChecksumIEEE(schema))
})

// edition adds the program's checksum to a version that does not tell which source it was built from.
// A library's user may have one program for the board and another for the workers, so theirs is not added.
func edition(version string) string {
	if !build.Own() || strings.HasPrefix(version, "v") && !strings.HasSuffix(version, "+dirty") {
		return version
	}
	program, _ := build.Program() // One that cannot read itself matches none that can.
	return fmt.Sprintf("%s, program %.8s", version, program)
}

func header(stream context.Context, key string) string {
	if values := metadata.ValueFromIncomingContext(stream, key); len(values) == 1 {
		return values[0]
	}
	return ""
}

// A Host is what a [Door] leads to. Its methods are called concurrently.
type Host interface {
	// Join is offered a link that is up in both directions.
	Join(*Link) error
	// Receive gets a link's answers, in order.
	Receive(*Link, *pb.Answers)
}

// A Door is where a board takes its workers' calls.
type Door struct {
	node
	host     Host
	patience time.Duration
}

// Listen opens a door. A worker that is silent for longer than patience loses its link.
func Listen(options Options, patience time.Duration, host Host) (*Door, error) {
	d := &Door{host: host, patience: patience}
	d.Options, d.accept = options, d.admit
	version() // An upgrade may replace the program's file before a worker calls.
	return d, d.start(maxAnswerBytes)
}

func (d *Door) admit(stream context.Context) (*Link, error) {
	if theirs := header(stream, versionKey); theirs != version() {
		d.Logger.Warn("a worker of another version is refused", zap.String("theirs", fmt.Sprintf("%.100s", theirs)), zap.String("ours", version()))
		return nil, Refusal(fmt.Sprintf("it runs dray %.100q and the board runs %q; install the same on both", theirs, version()))
	}
	hello := &pb.Hello{}
	if proto.Unmarshal([]byte(header(stream, helloKey)), hello) != nil || hello.Port == 0 || hello.Port > math.MaxUint16 {
		return nil, Refusal(errMalformed.Error())
	}
	caller, _ := peer.FromContext(stream)
	if secure, ok := caller.AuthInfo.(credentials.TLSInfo); ok {
		hello.Name = certs.PeerName(&secure.State)
	}
	if err := certs.CheckWorkerName(hello.Name); err != nil {
		return nil, Refusal(err.Error())
	}
	// A worker chooses the port, but cannot send the board to another machine.
	host, _, err := net.SplitHostPort(caller.Addr.String())
	if err != nil {
		return nil, err
	}
	l := d.newLink(hello, side{
		name: hello.Name, address: net.JoinHostPort(host, strconv.Itoa(int(hello.Port))), patience: d.patience,
		greeting: metadata.Pairs(tokenKey, hello.Token),
		receive:  func(l *Link, m proto.Message) { d.host.Receive(l, m.(*pb.Answers)) },
	})
	go l.watch()
	go func() {
		select {
		case <-l.up:
			if err := d.host.Join(l); err != nil {
				l.Close(err)
			}
		case <-l.Done():
		}
	}()
	return l, nil
}

// Close tells the workers that the board has finished, gives them a moment to leave, and stops listening.
func (d *Door) Close() {
	moment, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	d.each(func(l *Link) { l.Send(&pb.Farewell{}) })
	d.each(func(l *Link) {
		select {
		case <-l.Done():
		case <-moment.Done():
		}
	})
	d.node.Close()
}
