package desk

import (
	"cmp"
	"fmt"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/sim"
)

// whyWithoutTruck also reports whether waiting will not help.
func (d *Desk) whyWithoutTruck(o *order) (why string, hopeless bool) {
	switch before := d.waitsFor(o); {
	case o.Status == Held:
		return "the planner holds it", false
	case o.Truck != "":
		return cmp.Or(o.Proposal, "its truck can no longer do it"), true
	case o.Release > d.Now():
		return "it is not released until " + d.clock(o.Release), false
	case before != nil:
		return fmt.Sprintf("it waits for %s to start", before.ID), false
	case o.Earliest >= d.dayLength():
		return "it is for a later date", false
	}
	if o.hopeless.job != o.job || o.hopeless.reliefs != d.reliefs {
		why := d.whyHopeless(o)
		if why == "" {
			return "no truck has taken it yet", false
		}
		o.hopeless = verdict{why, o.job, d.reliefs}
	}
	return o.hopeless.why, true
}

// A verdict is why no truck can do a job. It takes a look at every truck, so it is kept until the fleet has a relief.
type verdict struct {
	why     string
	job     *freight.Job
	reliefs int
}

// whyHopeless returns "" if some truck could do an order as its first of the day.
func (d *Desk) whyHopeless(o *order) (why string) {
	found := false
	d.homes.Nearest(o.job.Origin.Space(), func(number int32) bool {
		if t := d.trucks[number]; !found && !t.out() && d.unfit(t, o) == freight.Allowed {
			state := d.fresh(number, 0)
			able := !d.rules.Rebuffs(&state, o.job, d.Now(), 1) && d.rules.Price(&state, o.job, d.Now()).Refusal == freight.Allowed
			if found = able && !d.away[t.ID]; able && why == "" {
				why = "the trucks that could do it are unavailable until their worker returns"
			}
		}
		return found
	})
	if found {
		return ""
	} else if why != "" {
		return why
	}
	alone := &freight.Setup{Day: &freight.Day{Orders: []freight.Order{o.Order}}, Rules: d.rules, Jobs: []freight.Job{*o.job}, Trucks: make([]freight.State, 0, len(d.trucks))}
	alone.Jobs[0].Release = d.Now()
	for _, t := range d.trucks {
		if !t.out() {
			alone.Trucks = append(alone.Trucks, d.fresh(t.state.Number, 0))
		}
	}
	if impossible := sim.Impossible(alone); len(impossible) > 0 && impossible[0].Reason != "" {
		return impossible[0].Reason
	}
	return "no truck that may do it is in service"
}
