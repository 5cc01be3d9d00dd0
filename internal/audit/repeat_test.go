package audit_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/dray-fleet/dray/actors"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/sim"
)

func (c trial) same(what string, got, want *plan) error {
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("%s gives\n%s\nand not\n%s", what, asJSON(c.T, got), asJSON(c.T, want))
	}
	return nil
}

func TestEnginesAgree(t *testing.T) { forDays(t, 20, trial.enginesAgree) }

func (c trial) enginesAgree() error {
	return c.same("the actors' run", must(actors.Run(c.Context(), must(freight.Compile(c.day)), c.options, nil)), c.run(c.day))
}

func TestWatchingChangesNothing(t *testing.T) { forDays(t, 3, trial.watchingChangesNothing) }

func (c trial) watchingChangesNothing() error {
	traced := c.run(c.day)
	traced.Timelines, c.options.Timelines = nil, false
	unwatched := c.run(c.day)
	if err := c.same("asking for timelines", traced, unwatched); err != nil {
		return err
	}
	c.options.Observer = func(float64, any) {}
	return c.same("an observer", c.run(c.day), unwatched)
}

func TestCloneEndsAsItsOriginal(t *testing.T) { forDays(t, 3, trial.cloneEndsAlike) }

func (c trial) cloneEndsAlike() error {
	original := must(sim.NewDirect(must(freight.Compile(c.day)), c.options))
	for range int(c.options.Seed) % len(c.day.Orders) {
		if must(original.Next(c.Context())) == nil {
			break
		}
		if err := original.Bid(); err != nil {
			return err
		}
	}
	if c.options.Seed%2 == 0 {
		must(original.Next(c.Context()))
	}
	want := c.run(c.day)
	for _, d := range []*sim.Direct{original.Clone(), original} {
		if err := d.Finish(c.Context()); err != nil {
			return err
		}
		if err := c.same("a day cloned midway", d.World().Plan(), want); err != nil {
			return err
		}
	}
	return nil
}
