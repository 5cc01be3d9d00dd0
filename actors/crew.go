package actors

import (
	"github.com/asynkron/protoactor-go/actor"
	"go.uber.org/zap"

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
	// Away lists the trucks that are unavailable, because the only worker that may host them is.
	Away []int32
	// Err is a policy's failure, after which the crew answers no more.
	Err error
}

// A Crew is a board and its trucks, running as actors.
type Crew struct {
	stage
	pid   *actor.PID
	turns chan Turn
	board *boardActor
}

// Start spawns the actors for a day's fleet, with the trucks on the hub's workers unless the hub
// is nil. A hub serves one crew at a time, and each is a new epoch to its workers. The logger,
// which may be nil, gets Proto.Actor's messages.
func (h *Hub) Start(setup *freight.Setup, options sim.Options, logger *zap.Logger) (*Crew, error) {
	board, trucks, err := sim.NewFleet(setup, options)
	if err != nil {
		return nil, err
	}
	c := &Crew{stage: newStage(logger), turns: make(chan Turn, 1)}
	c.board = &boardActor{setup: setup, board: board, fleet: trucks, turns: c.turns, workers: c.workers}
	if h == nil {
		c.pid = c.system.Root.Spawn(c.workers.props(c.board))
	} else {
		c.pid = c.system.Root.Spawn(c.workers.props(newRoster(h, c.board)))
	}
	return c, nil
}

// Tell sends the board news, which nobody may change afterwards, and returns where
// its turn will come. The next news must wait for that.
func (c *Crew) Tell(news *market.News) <-chan Turn {
	c.system.Root.Send(c.pid, news)
	return c.turns
}

// Stop ends the actors. Once it returns, no policy is called again.
func (c *Crew) Stop() { c.close(c.pid) }
