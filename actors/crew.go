package actors

import (
	"log/slog"

	"github.com/asynkron/protoactor-go/actor"
	"go.uber.org/zap"
	"go.uber.org/zap/exp/zapslog"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/sim"
)

// A Turn is the board's answer to the world's news, once every reply is in.
// A simulated clock waits for it, so a slow truck changes no decision.
type Turn struct {
	Dispatches []market.Dispatch
	// Wake is when the board has another step to take if no news comes.
	Wake float64
	// Err is a policy's failure, after which the crew answers no more.
	Err error
}

// A Crew is a board and its trucks, running as actors.
type Crew struct {
	system  *actor.ActorSystem
	workers *pool
	pid     *actor.PID
	turns   chan Turn
	logger  *zap.Logger
	board   *boardActor
}

// Start spawns the actors for a day's fleet. The logger, which may be nil, gets Proto.Actor's messages.
func Start(setup *freight.Setup, options sim.Options, logger *zap.Logger) (*Crew, error) {
	board, trucks, err := sim.NewFleet(setup, options)
	if err != nil {
		return nil, err
	}
	if logger == nil {
		logger = zap.NewNop()
	}
	c := &Crew{workers: &pool{}, turns: make(chan Turn, 1), logger: logger}
	c.system = actor.NewActorSystem(actor.WithLoggerFactory(func(*actor.ActorSystem) *slog.Logger {
		return slog.New(zapslog.NewHandler(logger.Core(), zapslog.WithName("protoactor")))
	}))
	c.board = &boardActor{setup: setup, board: board, fleet: trucks, turns: c.turns, workers: c.workers}
	c.pid = c.system.Root.Spawn(actor.PropsFromProducer(func() actor.Actor { return c.board }, actor.WithDispatcher(c.workers)))
	return c, nil
}

// Tell sends the board news, which nobody may change afterwards, and returns where
// its turn will come. The next news must wait for that.
func (c *Crew) Tell(news *market.News) <-chan Turn {
	c.system.Root.Send(c.pid, news)
	return c.turns
}

// Stop ends the actors. Once it returns, no policy is called again.
func (c *Crew) Stop() {
	// The board stops its trucks first.
	if err := c.system.Root.PoisonFuture(c.pid).Wait(); err != nil {
		c.logger.Warn("the actors did not stop", zap.Error(err))
	}
	c.workers.close()
	c.system.Shutdown()
}
