package sim

import (
	"fmt"
	"math"
	"slices"

	"github.com/dray-fleet/dray/dispatcher"
	"github.com/dray-fleet/dray/freight"
)

// Plan returns what has been done so far; every other order is unserved.
func (w *World) Plan() *freight.Plan {
	day := w.setup.Day
	plan := &freight.Plan{
		Rules:       w.setup.Applied,
		Assignments: make([]freight.Assignment, 0, len(w.trips)),
		Unserved:    []freight.Unserved{},
	}
	if w.story != nil {
		plan.Remarks = slices.Clone(w.story.remarks)
	}
	if w.options.Timelines {
		plan.Timelines = make([]freight.Timeline, len(day.Trucks))
		for i := range plan.Timelines {
			plan.Timelines[i] = freight.Timeline{Truck: day.Trucks[i].ID, Segments: []freight.Segment{}}
		}
	}
	b := books{World: w, plan: plan, done: make([]bool, len(day.Orders))}
	for i := range w.trips {
		b.enter(&w.trips[i])
	}
	for i := range w.trucks {
		b.bringHome(w.trucks[i])
	}
	b.listUndone()
	b.close()
	return plan
}

// books add a world's trips up into a plan.
type books struct {
	*World
	plan   *freight.Plan
	done   []bool
	loaded freight.Leg
	onTime int
}

func (b *books) enter(t *trip) {
	plan, k := b.plan, &b.plan.KPIs
	order, truck := b.setup.Day.Orders[t.job.Order].ID, b.setup.Day.Trucks[t.truck].ID
	empty, loaded := t.Empty.Km, t.job.Haul.Km
	if t.detail != nil && t.interruption != "" {
		empty, loaded = 0, 0
		for _, s := range t.segments {
			if s.Activity == freight.DrivingEmpty {
				empty += s.Km
			} else {
				loaded += s.Km
			}
		}
		plan.Interrupted = append(plan.Interrupted, freight.Interruption{
			Order: order, Truck: truck, Depart: t.Depart, Stop: t.Finish, Reason: t.interruption,
		})
	} else {
		b.done[t.job.Order] = true
		plan.Assignments = plan.Assignments[:len(plan.Assignments)+1]
		a := &plan.Assignments[len(plan.Assignments)-1]
		a.Order, a.Truck, a.Recovery = order, truck, t.detail != nil && t.recovery
		a.Depart, a.Start, a.Finish, a.Lateness = t.Depart, t.Start, t.Finish, t.Lateness
		b.count(t)
	}
	if t.detail != nil {
		b.remarkOnCutoff(t)
	}
	k.DistanceKm += empty + loaded
	k.Cost.Charters += b.setup.Trucks[t.truck].PricePerKm * (empty + loaded)
	b.loaded.Km += loaded
	b.loaded.Minutes += max(0, t.Finish-t.Start)
	if plan.Timelines != nil {
		b.trace(t.truck, order, t.segments)
	}
}

// count books the lateness of an order that was done.
func (b *books) count(t *trip) {
	k := &b.plan.KPIs
	if t.Lateness == 0 {
		b.onTime++
	} else {
		k.Lateness += t.Lateness
		k.WorstLateness = max(k.WorstLateness, t.Lateness)
		k.Cost.Lateness += b.setup.Rules.LatenessCost(t.job, t.Lateness)
	}
}

// remarkOnCutoff owns up to a missed cut-off. That does not bind a recovery, but the planner must still know.
func (b *books) remarkOnCutoff(t *trip) {
	missed := t.Measured - b.setup.Jobs[t.job.Order].Cutoff
	if missed > 0 && t.Measured <= t.Finish && (!t.recovery || t.job.AtDestination) {
		b.plan.Remarks = append(b.plan.Remarks, freight.Remark{
			Truck: b.setup.Day.Trucks[t.truck].ID, Order: b.setup.Day.Orders[t.job.Order].ID,
			Text: fmt.Sprintf("missed the cut-off by %.0f minutes", math.Ceil(missed)),
		})
	}
}

// bringHome books a used truck's way home, from its last finish.
func (b *books) bringHome(v vehicle) {
	if !v.Used {
		return
	}
	k, began := &b.plan.KPIs, &b.setup.Trucks[v.Number]
	k.Cost.Charters += v.Price
	if !v.stranded {
		stood := v.State
		km, actual := b.goHome(b.setup.Rules, &v.State)
		if math.IsInf(v.Free, 1) {
			// It made sure of a road home from its order's end, not from wherever it might be stopped.
			roadless := *b.setup.Rules
			roadless.Roads, v.State = nil, stood
			km, actual = b.goHome(&roadless, &v.State)
			b.remark(&v, "has no road home from where it was stopped, so that way is estimated")
		}
		k.DistanceKm += km
		k.Cost.Charters += v.PricePerKm * km
		if b.plan.Timelines != nil {
			b.trace(v.Number, "", actual.Segments)
		}
	}
	b.remarkOnLimits(&v)
	k.Worked += v.Free - began.Free
	k.EndOfDay = max(k.EndOfDay, v.Free)
}

func (b *books) goHome(rules *freight.Rules, truck *freight.State) (km float64, actual *freight.Actual) {
	if b.story != nil {
		actual = new(b.story.actual())
	}
	km, _ = rules.GoHome(truck, actual)
	return km, actual
}

// remarkOnLimits owns up to the overruns of a truck whose day is over.
func (b *books) remarkOnLimits(v *vehicle) {
	if late := math.Ceil(v.Free - v.ShiftEnd); late > 0 && v.stranded {
		b.remark(v, fmt.Sprintf("was still out %.0f minutes after the end of its shift", late))
	} else if late > 0 {
		b.remark(v, fmt.Sprintf("came home %.0f minutes after the end of its shift", late))
	}
	if v.Driven > freight.MaxDriving {
		b.remark(v, fmt.Sprintf("drove %.0f minutes more than 9 hours", math.Ceil(v.Driven-freight.MaxDriving)))
	}
}

func (b *books) remark(v *vehicle, text string) {
	b.plan.Remarks = append(b.plan.Remarks, freight.Remark{Truck: b.setup.Day.Trucks[v.Number].ID, Text: text})
}

func (b *books) trace(truck int32, order string, segments []freight.Segment) {
	timeline := &b.plan.Timelines[truck]
	for _, s := range segments {
		if s.Order = order; s.End > s.Begin || s.Km > 0 {
			timeline.Segments = append(timeline.Segments, s)
		}
	}
}

func (b *books) listUndone() {
	var why *excuses
	for i, done := range b.done {
		if done {
			continue
		}
		id := b.setup.Day.Orders[i].ID
		if b.story != nil && b.story.orders[i].cancelled != "" {
			b.plan.Cancelled = append(b.plan.Cancelled, freight.Unserved{Order: id, Reason: b.story.orders[i].cancelled})
			continue
		}
		if why == nil {
			why = newExcuses(b.World, b.done)
		}
		b.plan.Unserved = append(b.plan.Unserved, freight.Unserved{Order: id, Reason: why.unserved(int32(i))})
	}
}

func (b *books) close() {
	k := &b.plan.KPIs
	share := func(part, whole, ifNone float64) float64 {
		if whole == 0 {
			return ifNone
		}
		return part / whole
	}
	k.OnTime = share(float64(b.onTime), float64(len(b.plan.Assignments)), 1)
	k.LoadedTime, k.LoadedDistance = share(b.loaded.Minutes, k.Worked, 0), share(b.loaded.Km, k.DistanceKm, 0)
	k.Unserved = float64(len(b.plan.Unserved))
	if k.Unserved > 0 {
		k.Cost.Unserved = k.Unserved * b.setup.UnservedCost()
	}
	k.Cost.Total = k.Cost.Lateness + k.Cost.Charters + k.Cost.Unserved
}

// PlanOf is [World.Plan] for a day that a board has run: it adds the board's traffic, if that was asked for.
func (w *World) PlanOf(board *dispatcher.Board) *freight.Plan {
	plan := w.Plan()
	if traffic := board.Traffic(); w.options.Traffic {
		plan.KPIs.Messages, plan.KPIs.Items = float64(traffic.Messages), float64(traffic.Items)
	}
	return plan
}
