package feed

import (
	"context"
	"fmt"
	"time"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/sim"
)

// DemoDay returns the generated day that a demonstration plays: 20 trucks, and 128 orders that come three hours before they are due.
func DemoDay(seed uint64) (*freight.Day, error) {
	return sim.Scenario{Number: 3, Notice: new(180.0)}.Generate(seed)
}

// Demo gives each of a service's dates a [DemoDay]'s orders, until the context ends.
func Demo(ctx context.Context, service *live.Service, seed uint64) {
	persist(ctx, service.Logger(), "the demonstration", func() error {
		for {
			if err := service.Change(func(d *desk.Desk) error { return PostDemoDay(d, seed) }); err != nil {
				return err
			}
			for today := service.Frame().Midnight; service.Frame().Midnight.Equal(today); {
				if !sleep(ctx, pause) {
					return ctx.Err()
				}
			}
		}
	})
}

// PostDemoDay posts the orders of the desk's date, unless it has them.
func PostDemoDay(d *desk.Desk, seed uint64) error {
	key := "demo " + d.Midnight().Format(time.DateOnly)
	if posted, err := d.Mark(key); posted != "" || err != nil {
		return err
	}
	var days uint64
	text, err := d.Mark("demo days")
	if err != nil {
		return err
	}
	_, _ = fmt.Sscan(text, &days) // With no mark, it is 0.
	day, err := DemoDay(seed + days)
	if err != nil {
		return err
	}
	batch := &dayfile.Records[dayfile.Posting]{}
	for i, o := range day.Orders {
		o.ID = fmt.Sprint("O", int(days)*len(day.Orders)+i+1)
		batch.List = append(batch.List, dayfile.Posting{Order: o})
	}
	if _, err := d.Post(batch, desk.PostOptions{SkipInvalid: true}); err != nil {
		return err
	}
	d.SetMark(key, "posted")
	d.SetMark("demo days", fmt.Sprint(days+1))
	return nil
}
