// Package audit is a second reading of the rules, for tests to hold plans against.
//
// [Check] takes from a plan only its decisions: which truck set off for which
// order, and when. It works out all that must follow from them, and compares.
// It uses the data types of package freight but none of its functions, so that
// a mistake in the pricing of an order cannot vouch for itself.
package audit

import (
	"fmt"
	"math"

	"github.com/dray-fleet/dray/freight"
)

// A Rule is something that a plan can get wrong.
type Rule string

// The rules.
const (
	Accounts      Rule = "each order once"
	OneAtATime    Rule = "one trip at a time"
	Release       Rule = "release"
	Zones         Rule = "zones"
	Skills        Rule = "skills"
	Pins          Rule = "pinned trucks"
	Forbidden     Rule = "forbidden trucks"
	Roads         Rule = "missing roads"
	Driving       Rule = "driving times and distances"
	Chassis       Rule = "chassis"
	Earliest      Rule = "earliest start"
	OpeningHours  Rule = "opening hours"
	Handling      Rule = "handling"
	Breaks        Rule = "breaks"
	DrivingLimit  Rule = "driving limit"
	ShiftEnd      Rule = "shift end"
	Cutoff        Rule = "cut-off"
	Chains        Rule = "chains"
	Delays        Rule = "terminal delays"
	Breakdowns    Rule = "breakdowns"
	Cancellations Rule = "cancellations"
	Times         Rule = "stated times"
	Lateness      Rule = "lateness"
	Remarks       Rule = "remarks"
	Neglect       Rule = "neglected orders"
	Reasons       Rule = "reasons"
	KPIs          Rule = "KPIs"
	Cost          Rule = "cost"
)

// A Breach is a broken rule.
type Breach struct {
	Rule Rule
	Text string
}

func (b *Breach) Error() string { return string(b.Rule) + ": " + b.Text }

func breach(rule Rule, format string, args ...any) error {
	return &Breach{rule, fmt.Sprintf(format, args...)}
}

// Check returns the first [Breach] in a plan, or nil. The day must be valid, and
// the plan must have its timelines.
func Check(day *freight.Day, plan *freight.Plan) error { return newAudit(day, plan).check() }

// CheckPlanned is [Check] for trucks that look ahead. One may then stand free while
// an order waits for another truck, or keep itself for a later one.
func CheckPlanned(day *freight.Day, plan *freight.Plan) error {
	a := newAudit(day, plan)
	a.planned = true
	return a.check()
}

func (a *audit) check() error {
	for _, check := range []func() error{a.accounts, a.replay, a.waysHome, a.fates, a.remarks, a.kpis} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// An audit is a day being played again.
type audit struct {
	*atlas
	day    *freight.Day
	plan   *freight.Plan
	trucks map[string]*truck
	orders map[string]*order
	// owed lists the remarks that the plan must make.
	owed    []remark
	planned bool
}

func newAudit(day *freight.Day, plan *freight.Plan) *audit {
	a := &audit{atlas: newAtlas(day), day: day, plan: plan, trucks: map[string]*truck{}, orders: map[string]*order{}}
	for i := range day.Trucks {
		t := &day.Trucks[i]
		a.trucks[t.ID] = &truck{Truck: t, driver: a.fresh(t), breaksAt: never}
	}
	for i := range day.Orders {
		o := &day.Orders[i]
		a.orders[o.ID] = &order{Order: o, job: a.job(o), posted: o.Release, noise: calm}
	}
	for _, o := range a.orders {
		o.before = a.orders[o.After]
	}
	if d := day.Disruptions; d != nil {
		for _, n := range d.Noise {
			a.orders[n.Order].noise = n
		}
		for _, b := range d.Breakdowns {
			a.trucks[b.Truck].breaksAt = min(a.trucks[b.Truck].breaksAt, b.At)
		}
		for _, c := range d.Cancellations {
			a.orders[c.Order].cancellations = append(a.orders[c.Order].cancellations, c.At)
		}
		for _, c := range d.Changes {
			a.orders[c.Order].changes = append(a.orders[c.Order].changes, c)
		}
	}
	return a
}

// accounts checks that the plan lists each order once, and each truck's timeline.
func (a *audit) accounts() error {
	listed := map[string]int{}
	for _, done := range a.plan.Assignments {
		listed[done.Order]++
	}
	for _, list := range [][]freight.Unserved{a.plan.Unserved, a.plan.Cancelled} {
		for _, left := range list {
			listed[left.Order]++
		}
	}
	for _, o := range a.day.Orders {
		if listed[o.ID] != 1 {
			return breach(Accounts, "%s is listed %d times", o.ID, listed[o.ID])
		}
	}
	if len(listed) != len(a.orders) || len(a.plan.Timelines) != len(a.trucks) {
		return breach(Accounts, "the plan has %d orders and %d timelines", len(listed), len(a.plan.Timelines))
	}
	for i, line := range a.plan.Timelines {
		if line.Truck != a.day.Trucks[i].ID {
			return breach(Accounts, "timeline %d is that of %s", i+1, line.Truck)
		}
		a.trucks[line.Truck].unread = line.Segments
	}
	return nil
}

var never = math.Inf(1)

const (
	// slack is how far a plan's minutes or kilometres may be out.
	slack = 1e-6
	// hair is the most that rounding puts between equal figures.
	hair = 1e-9
)

// exact takes the rounding off a time that falls on a whole second, so that it ties with others.
func exact(minutes float64) float64 {
	if seconds := math.Round(60 * minutes); math.Abs(60*minutes-seconds) < 60*hair {
		return seconds / 60
	}
	return minutes
}

func near(a, b float64) bool { return math.Abs(a-b) <= 10*slack+1e-9*math.Abs(b) }
