// Package actors runs the board and each truck as a Proto.Actor actor.
//
// The actors only carry messages. Every decision is made by packages truck and
// dispatcher, so a day gives the same plan here as under [sim.Run].
package actors

import (
	"context"
	"log/slog"
	"math"

	"github.com/asynkron/protoactor-go/actor"
	"go.uber.org/zap"
	"go.uber.org/zap/exp/zapslog"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/sim"
)

// Run plays a day on local actors, and stops them all before it returns. The
// logger, which may be nil, gets Proto.Actor's messages.
func Run(ctx context.Context, setup *freight.Setup, options sim.Options, logger *zap.Logger) (*freight.Plan, error) {
	board, trucks, err := sim.NewFleet(setup, options)
	if err != nil {
		return nil, err
	}
	if logger == nil {
		logger = zap.NewNop()
	}
	system := actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(zapslog.NewHandler(logger.Core(), zapslog.WithName("protoactor")))
	}))
	defer system.Shutdown()

	workers := &pool{}
	defer workers.close()
	turns := make(chan turn, 1)
	pid := system.Root.Spawn(actor.PropsFromProducer(func() actor.Actor {
		return &boardActor{setup: setup, board: board, fleet: trucks, turns: turns, workers: workers}
	}, actor.WithDispatcher(workers)))
	defer func() {
		// The board stops its trucks first. Waiting keeps a policy from being called after Run returns.
		if err := system.Root.PoisonFuture(pid).Wait(); err != nil {
			logger.Warn("the actors did not stop", zap.Error(err))
		}
	}()

	world, wake := sim.NewWorld(setup, options), math.Inf(1)
	for {
		news := &market.News{}
		if more, err := world.Next(ctx, wake, news); err != nil {
			return nil, err
		} else if !more {
			return world.PlanOf(board), nil
		}
		system.Root.Send(pid, news)
		select {
		case t := <-turns:
			if t.err != nil {
				return nil, t.err
			}
			for i := range t.dispatches {
				world.Execute(&t.dispatches[i])
			}
			wake = t.wake
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
