package audit

import (
	"cmp"
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// A truck is one of the day's, with what it has done so far.
type truck struct {
	*freight.Truck
	driver   driver
	breaksAt float64
	// unread is the part of its timeline that is yet to be accounted for.
	unread []freight.Segment
	// idle lists the times that it stood free.
	idle []standstill

	used, stranded           bool
	km, loadedKm, loadedTime float64
}

type standstill struct {
	driver driver
	until  float64
}

// A trip is a decision in the plan, with what the plan says came of it.
type trip struct {
	freight.Assignment
	// stop is when it was cut short, or never.
	stop float64
}

// replay plays every trip, in the order of setting off.
func (a *audit) replay() error {
	var trips []trip
	for _, cut := range a.plan.Interrupted {
		if a.orders[cut.Order] == nil || cut.Reason == "" {
			return breach(Accounts, "the interruption %+v lacks an order or a reason", cut)
		}
		trips = append(trips, trip{freight.Assignment{Order: cut.Order, Truck: cut.Truck, Depart: cut.Depart}, cut.Stop})
	}
	// Of trips at one instant, only the last of a truck or of a chain can be cut short.
	slices.SortStableFunc(trips, func(s, t trip) int { return a.orders[s.Order].depth() - a.orders[t.Order].depth() })
	for i, done := range a.plan.Assignments {
		if i > 0 && done.Depart < a.plan.Assignments[i-1].Depart {
			return breach(Accounts, "%s is listed after a trip that set off later", done.Order)
		}
		trips = slices.Insert(trips, i, trip{done, never})
	}
	slices.SortStableFunc(trips, func(s, t trip) int { return cmp.Compare(s.Depart, t.Depart) })
	for i := range trips {
		if err := a.mayLeave(&trips[i]); err != nil {
			return err
		}
		if err := a.play(&trips[i]); err != nil {
			return err
		}
	}
	return nil
}

// mayLeave checks that the truck was free, the order on the board, and the trip within the rules.
func (a *audit) mayLeave(p *trip) error {
	t, o := a.trucks[p.Truck], a.orders[p.Order]
	var rules []Rule
	switch board := o.onBoard(); {
	case t == nil:
		rules = append(rules, Accounts)
	case p.Depart >= t.breaksAt:
		rules = append(rules, Breakdowns)
	case p.Depart < o.Release:
		rules = append(rules, Release)
	case p.Depart < t.driver.now-slack || p.Depart < o.posted:
		rules = append(rules, OneAtATime)
	case p.Depart >= o.cancelled():
		rules = append(rules, Cancellations)
	case p.Depart < board.from-slack || p.Depart >= board.until:
		rules = append(rules, Chains)
	default:
		rules = t.driver.obstacles(o.offered(p.Depart+slack), p.Depart)
	}
	if len(rules) > 0 {
		return breach(rules[0], "%s may not set off for %s at %v", p.Truck, p.Order, p.Depart)
	}
	return nil
}

// play works out what comes of a trip, and compares it with the plan.
func (a *audit) play(p *trip) error {
	t, o := a.trucks[p.Truck], a.orders[p.Order]
	t.idle, t.used = append(t.idle, standstill{t.driver, p.Depart}), true
	j, d := o.offered(p.Depart+slack), t.driver.from(p.Depart, true)
	m := d.do(j, o.noise)

	// What falls due at an instant happens before that instant's disruptions.
	stop, cause := never, Accounts
	cut := func(rule Rule, at, before float64) {
		if at < before && at < stop {
			stop, cause = at, rule
		}
	}
	cut(Breakdowns, t.breaksAt, m.finish)
	cut(Cancellations, o.cancelled(), m.start)
	cut(Chains, o.onBoard().until, never)
	if stop != p.stop {
		return breach(cause, "%s's trip for %s from %v is cut short at %v, not %v", t.ID, o.ID, p.Depart, stop, p.stop)
	}
	if stop < never {
		d.halt(stop)
	}
	if err := t.follow(&d, o.ID); err != nil {
		return err
	}
	t.stranded, o.posted = t.breaksAt == stop && stop < never, stop
	o.dropped = o.dropped || t.stranded
	if m.start > stop {
		return nil
	}
	t.loadedTime += d.now - m.start
	a.started(o, j, &d, m, p)
	if stop < never {
		return nil
	}
	switch {
	case p.Recovery != j.recovery:
		return breach(Breakdowns, "%s has recovery %v", o.ID, p.Recovery)
	case !near(p.Start, m.start) || !near(p.Finish, m.finish):
		return breach(Times, "%s runs from %v to %v, not from %v to %v", o.ID, m.start, m.finish, p.Start, p.Finish)
	case !near(p.Lateness, o.lateness) || p.Lateness < 0:
		return breach(Lateness, "%s is %v minutes late, not %v", o.ID, o.lateness, p.Lateness)
	}
	return nil
}

// started records what a trip that got as far as its start did to its order.
func (a *audit) started(o *order, j *job, d *driver, m milestones, p *trip) {
	o.underWay, o.finish, o.done = &span{m.start, p.stop}, m.finish, p.stop == never
	o.expected = expectedFinish(d, j, m.start)

	if !o.measured && j.bound(m) <= p.stop && j.missesCutoff(m) {
		a.owed = append(a.owed, remark{order: o.ID, about: "cut-off"})
	}

	// Disruptions at the instant of setting off were known before it.
	begun := span{max(m.start, math.Nextafter(p.Depart, never)), never}
	if p.stop < m.loaded {
		begun.until = p.stop
		o.begun = append(o.begun, begun)
		return
	}
	o.begun = append(o.begun, begun)
	if o.measured {
		o.lateness += m.start - o.strandedAt
	} else if j.bound(m) <= p.stop {
		o.measured, o.lateness = true, max(0, j.bound(m)-o.deadline())
	}
	if o.done {
		return
	}
	roadside := *d.at
	roadside.Opens, roadside.Closes = 0, 0
	o.job.recovery, o.job.from, o.strandedAt = true, &roadside, p.stop
	if p.stop >= m.unloaded {
		o.job.destination = nil
	}
}

// expectedFinish forecasts a job's finish from how its truck stood at the start.
func expectedFinish(d *driver, j *job, start float64) float64 {
	forecast := d.from(start, false)
	if i := slices.IndexFunc(d.log, func(s step) bool { return s.before.now >= start }); i >= 0 {
		forecast.stance = d.log[i].before
	}
	forecast.at = j.from
	return forecast.carry(j, calm).finish
}

// waysHome checks the end of each truck's timeline.
func (a *audit) waysHome() error {
	for _, listed := range a.day.Trucks {
		t := a.trucks[listed.ID]
		t.idle = append(t.idle, standstill{t.driver, t.breaksAt})
		if t.used && !t.stranded {
			d := t.driver.from(0, true)
			if d.goHome(); d.lost {
				roadless := *a.atlas
				roadless.roads = nil
				d = t.driver.from(0, true)
				d.atlas = &roadless
				d.goHome()
				a.owed = append(a.owed, remark{truck: t.ID, about: "no road home"})
			}
			if err := t.follow(&d, ""); err != nil {
				return err
			}
		}
		if t.driver.pastShift() {
			a.owed = append(a.owed, remark{truck: t.ID, about: "shift"})
		}
		if t.driver.pastLimit() {
			a.owed = append(a.owed, remark{truck: t.ID, about: "hours"})
		}
		if len(t.unread) > 0 {
			return breach(Times, "%s has no cause for %+v", t.ID, t.unread[0])
		}
	}
	return nil
}
