// Package actors runs the board and each truck as a Proto.Actor actor.
//
// The actors only carry messages. Every decision is made by packages truck and
// dispatcher, so a day gives the same plan here as under [sim.Run].
package actors

import (
	"context"
	"math"

	"go.uber.org/zap"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/sim"
)

// Run plays a day on local actors, and stops them all before it returns. The
// logger, which may be nil, gets Proto.Actor's messages.
func Run(ctx context.Context, setup *freight.Setup, options sim.Options, logger *zap.Logger) (*freight.Plan, error) {
	crew, err := Start(setup, options, logger)
	if err != nil {
		return nil, err
	}
	defer crew.Stop()

	world, wake := sim.NewWorld(setup, options), math.Inf(1)
	for {
		news := &market.News{}
		if more, err := world.Next(ctx, wake, news); err != nil {
			return nil, err
		} else if !more {
			return world.PlanOf(crew.board.board), nil
		}
		select {
		case t := <-crew.Tell(news):
			if t.Err != nil {
				return nil, t.Err
			}
			for i := range t.Dispatches {
				world.Execute(&t.Dispatches[i])
			}
			wake = t.Wake
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
