package actors

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	"github.com/dray-fleet/dray/actors/internal/link"
	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/internal/certs"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/policy"
)

const (
	// A worker calls again after callPause. That doubles, up to longestPause, each time
	// that it is dropped within steadyTime: every miss holds up the whole market.
	callPause    = 250 * time.Millisecond
	longestPause = 30 * time.Second
	steadyTime   = time.Minute
	// handshakes is how many may fail in a row before a worker that has never joined gives up.
	handshakes = 3
)

// WorkerOptions say which board a worker joins, and with what.
type WorkerOptions struct {
	// Board is the hub's address, and Address where it calls back: by default any
	// free port. Any but loopback ones need Identity, the worker's file from dray certs.
	Board, Address, Identity string
	// Name counts only without an identity.
	Name string
	// Trucks lists the ids of its own trucks. Without any, here or among the hub's
	// carriers, it hosts whichever it is given.
	Trucks []string
	// Policies, if set, are those of its own trucks, and never leave it. Otherwise the board sends its own.
	Policies *policy.Mix
	// Once has it return when its board has finished, rather than wait for another.
	Once bool
	// Say, if set, is told as it joins and loses boards.
	Say    func(Notice)
	Logger *zap.Logger
}

// Work hosts trucks for a board, and for each that follows at the same address, until
// the context ends, a policy fails or a board refuses it. A process can call it only once at a time.
func Work(ctx context.Context, options WorkerOptions) error {
	options.Logger = cmp.Or(options.Logger, zap.NewNop())
	caller, err := options.listen()
	if err != nil {
		return err
	}
	defer caller.Close()
	hello := &pb.Hello{Name: options.Name, Trucks: options.Trucks, OwnPolicy: options.Policies != nil, Kernel: nn.Kernel()}
	said := ""
	say := func(text string, trouble bool) {
		if text != said && options.Say != nil {
			options.Say(Notice{text, trouble})
		}
		said = text
	}
	for failed, everJoined, vetted, penalty := 0, false, false, callPause; ; {
		s := newShift(options.Policies, options.Logger)
		s.vetted = vetted
		l, err := caller.Call(options.Board, hello, func(l *link.Link, m proto.Message) { s.receive(l, m) })
		if err != nil {
			return err
		}
		worked, joined := s.attend(ctx, l, func() { say("joined the board at "+options.Board, false) })
		err, pause := l.Err(), callPause
		if failed++; !link.FailedHandshake(err) {
			failed = 0
		}
		switch everJoined, vetted = everJoined || joined, s.vetted; {
		case ctx.Err() != nil:
			return nil
		case errors.As(err, new(Refusal)), errors.As(err, new(truckError)):
			return err
		case failed == handshakes && !everJoined:
			return Refusal(err.Error())
		case errors.Is(err, errFinished) && options.Once:
			return nil
		case errors.Is(err, errFinished):
			say("the board has finished", false)
			penalty = callPause
		case joined:
			say(fmt.Sprintf("lost the board (%v), and dropped its trucks", err), true)
			if worked > steadyTime || link.Broke(err) {
				penalty = callPause
			}
			pause, penalty = penalty, min(2*penalty, longestPause)
		default:
			say(fmt.Sprintf("waiting for the board at %s: %v", options.Board, cause(err)), false)
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil
		}
	}
}

// cause strips from a failed call the addresses, which change with each.
func cause(err error) error {
	if call, ok := errors.AsType[*net.OpError](err); ok {
		return call.Err
	}
	return err
}

// listen completes the options, and opens the port at which boards call back.
func (o *WorkerOptions) listen() (caller *link.Caller, err error) {
	at := link.Options{Address: o.Address, Logger: o.Logger}
	if o.Identity != "" {
		if at.Identity, err = certs.LoadWorker(o.Identity); err != nil {
			return nil, Refusal(err.Error())
		}
		o.Name = at.Identity.Name
	}
	if err := certs.CheckWorkerName(o.Name); err != nil {
		return nil, Refusal(err.Error())
	}
	host, port, err := at.Check(cmp.Or(o.Board, DefaultAddress))
	if err != nil {
		return nil, err
	}
	o.Board = net.JoinHostPort(host, strconv.Itoa(port))
	switch {
	case at.Address != "":
	case !certs.Loopback(host):
		at.Address = ":0"
	case host == "::1":
		at.Address = "[::1]:0"
	default:
		at.Address = "127.0.0.1:0"
	}
	return link.NewCaller(at)
}
