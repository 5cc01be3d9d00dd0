package actors

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/asynkron/protoactor-go/actor"
	"go.uber.org/zap"
	"google.golang.org/protobuf/proto"

	"github.com/dray-fleet/dray/actors/internal/wire"
	"github.com/dray-fleet/dray/actors/internal/wire/pb"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/truck"
)

var errFinished = errors.New("the board has finished")

// A truckError is a failure of one of a worker's trucks. The board is not told it.
type truckError struct{ error }

func (e truckError) Unwrap() error { return e.error }

// A shift is a worker's part in one link. Its trucks end with it, so a worker that
// comes back holds no award, and nothing that it decided before reaches a board.
type shift struct {
	own      *policy.Mix
	logger   *zap.Logger
	welcomed chan struct{}
	// vetted is true once its own policies have suited a fleet. A type's last truck may leave later.
	vetted bool

	mutex   sync.Mutex
	decoder wire.Decoder
	// The stage and the relay are those of the present epoch, if one has begun.
	stage stage
	relay *actor.PID
}

func newShift(own *policy.Mix, logger *zap.Logger) *shift {
	return &shift{own: own, logger: logger, welcomed: make(chan struct{})}
}

// attend returns once the line has ended and the trucks have stopped, with how long it was a member.
func (s *shift) attend(ctx context.Context, l line, onJoining func()) (worked time.Duration, joined bool) {
	defer context.AfterFunc(ctx, func() { l.Close(ctx.Err()) })()
	select {
	case <-s.welcomed:
		onJoining()
		began := time.Now()
		<-l.Done()
		worked, joined = time.Since(began), true
	case <-l.Done():
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.dismiss()
	return worked, joined
}

func (s *shift) dismiss() {
	if s.relay != nil {
		s.stage.close(s.relay)
		s.relay = nil
	}
}

// receive takes the board's messages, one at a time.
func (s *shift) receive(l line, message proto.Message) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if l.Err() != nil {
		return
	}
	var err error
	switch m := message.(type) {
	case *pb.Welcome:
		close(s.welcomed)
	case *pb.Farewell:
		err = errFinished
	case *pb.Legs:
		s.decoder.Legs(m)
	case *pb.Muster:
		err = s.muster(l, m)
	case *pb.Batch:
		var messages batch
		if messages, err = s.decoder.Batch(m); err == nil {
			s.stage.system.Root.Send(s.relay, messages)
		}
	}
	if err != nil {
		l.Close(err)
	}
}

// muster replaces the relay, and with it the trucks, for a new epoch.
func (s *shift) muster(l line, m *pb.Muster) error {
	s.dismiss()
	muster, err := s.decoder.Muster(m)
	if err != nil {
		return err
	}
	if s.own != nil && !s.vetted {
		fleet := &freight.Day{}
		for _, name := range muster.Types {
			fleet.Trucks = append(fleet.Trucks, freight.Truck{Type: name})
		}
		if err := s.own.Check(fleet); err != nil {
			return Refusal(err.Error())
		}
		s.vetted = true
	}
	sent := make([]policy.Policy, len(muster.Policies))
	for i := range sent {
		if sent[i], err = muster.Policies[i].Unpack(); err != nil {
			return Refusal("the board's policy cannot be read: " + err.Error())
		}
	}
	s.stage = newStage(s.logger)
	s.relay = s.stage.system.Root.Spawn(s.stage.workers.props(&relay{
		rules: muster.Rules, workers: s.stage.workers,
		mind: func(seat *wire.Seat) truck.Mind {
			if s.own != nil {
				return truck.Mind{Policy: s.own.For(seat.Type), Foresight: muster.Foresight}
			}
			return truck.Mind{Policy: sent[seat.Policy], Foresight: muster.Foresight}
		},
		answer: func(replies []any) { l.Send(wire.Answers(muster.Epoch, replies)) },
		fail:   func(truck string, err error) { l.Close(truckError{fmt.Errorf("truck %q: %w", truck, err)}) },
	}))
	return nil
}
