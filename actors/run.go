// Package actors runs the board and each truck as a Proto.Actor actor.
//
// The actors only carry messages. Every decision is made by packages truck and
// dispatcher, so a day gives the same plan here as under [sim.Run].
//
// With a [Hub], the trucks run in other processes, each of which calls [Work].
package actors

import (
	"context"
	"fmt"
	"math"

	"go.uber.org/zap"

	"github.com/dray-fleet/dray/dispatcher"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/sim"
)

// Run plays a day on local actors, and stops them all before it returns. The
// logger, which may be nil, gets Proto.Actor's messages.
func Run(ctx context.Context, setup *freight.Setup, options sim.Options, logger *zap.Logger) (*freight.Plan, error) {
	return (*Hub)(nil).Run(ctx, setup, options, logger)
}

// Run is the package's [Run] with the trucks on the hub's workers, unless the hub is
// nil. If orders are left for which only unavailable trucks remain, it waits for those.
func (h *Hub) Run(ctx context.Context, setup *freight.Setup, options sim.Options, logger *zap.Logger) (*freight.Plan, error) {
	crew, err := h.Start(setup, options, logger)
	if err != nil {
		return nil, err
	}
	defer crew.Stop()

	world, turn, now := sim.NewWorld(setup, options), Turn{Wake: math.Inf(1)}, 0.0
	for {
		news := &market.News{}
		if more, err := world.Next(ctx, turn.Wake, news); err != nil {
			return nil, err
		} else if !more {
			stranded := crew.stranded(turn.Away)
			if len(stranded) > 0 && h.awaitReturn(ctx, len(stranded)) {
				turn.Wake = now
				continue
			}
			if len(stranded) > 0 && ctx.Err() != nil {
				return nil, ctx.Err()
			}
			plan := world.PlanOf(crew.board.board)
			for i, left := range plan.Unserved {
				if truck, ok := stranded[left.Order]; ok {
					plan.Unserved[i].Reason = fmt.Sprintf("truck %s could have done it, but its worker was out of reach", truck)
				}
			}
			return plan, nil
		}
		select {
		case turn = <-crew.Tell(news):
			if turn.Err != nil {
				return nil, turn.Err
			}
			for i := range turn.Dispatches {
				world.Execute(&turn.Dispatches[i])
			}
			now = news.Now
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// stranded returns, by their ids, the open orders that one of some trucks could
// have done, each with such a truck. The board must be between turns.
func (c *Crew) stranded(away []int32) map[string]string {
	if len(away) == 0 {
		return nil
	}
	setup, ledger, orders := c.board.setup, c.board.board.Ledger(), map[string]string{}
	for _, entry := range ledger.Orders {
		for i := 0; i < len(away) && entry.Status == dispatcher.Open; i++ {
			a := &ledger.Trucks[away[i]]
			if !a.Broken && setup.Rules.Refuses(a.Outlook.Type, entry.Job)|setup.Rules.Price(&a.Position, entry.Job, entry.Since).Refusal == freight.Allowed {
				orders[setup.Day.Orders[entry.Job.Order].ID] = setup.Day.Trucks[away[i]].ID
				break
			}
		}
	}
	return orders
}
