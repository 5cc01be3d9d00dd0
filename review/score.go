package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/sim"
)

// slack is how early a departure may be without counting as a breach, since
// people write whole minutes. The truck then leaves when it may.
const slack = 1

// A Breach is one rule that a plan breaks.
type Breach struct {
	// Row is 0 for an order that the plan does not mention.
	Row     int    `json:"row,omitzero"`
	Order   string `json:"order"`
	Truck   string `json:"truck,omitzero"`
	Problem string `json:"problem"`
}

// A Scorecard is what comes of following a plan.
type Scorecard struct {
	// Breaches are by row, with the missing orders last.
	Breaches []Breach `json:"breaches"`
	// Plan has its timelines.
	Plan *freight.Plan `json:"plan"`
}

// Undisrupted returns a day as it was planned, before anything went wrong.
func Undisrupted(setup *freight.Setup) (*freight.Setup, error) {
	if setup.Day.Disruptions == nil {
		return setup, nil
	}
	day := *setup.Day
	day.Disruptions = nil
	return freight.Compile(&day)
}

// Score follows a plan on the [Undisrupted] day: a fixed plan cannot answer a
// breakdown. Each truck does its rows from the top, or by their times if all have
// one. A row that breaks a rule is still done wherever that is possible, and is
// otherwise left out. The date serves to word the times.
func Score(setup *freight.Setup, rows []dayfile.PlanRow, date dayfile.Date) (*Scorecard, error) {
	setup, err := Undisrupted(setup)
	if err != nil {
		return nil, err
	}
	s := &scorer{
		setup: setup, date: date, world: sim.NewWorld(setup, sim.Options{Timelines: true}),
		steps: make([]*step, len(setup.Jobs)), breaches: []Breach{},
	}
	for _, round := range s.rounds(rows) {
		for _, step := range round {
			s.follow(step)
		}
	}
	slices.SortStableFunc(s.breaches, func(a, b Breach) int { return a.Row - b.Row })
	plan := s.world.Plan()
	slices.SortStableFunc(plan.Assignments, func(a, b freight.Assignment) int { return cmp.Compare(a.Depart, b.Depart) })
	s.listUndone(plan)
	return &Scorecard{Breaches: s.breaches, Plan: plan}, nil
}

type scorer struct {
	setup *freight.Setup
	date  dayfile.Date
	world *sim.World
	// steps has each order's first row, or nil.
	steps    []*step
	breaches []Breach
}

// A step is a row on its way to becoming a trip.
type step struct {
	*dayfile.PlanRow
	job *freight.Job
	// truck is freight.Nobody if the row names no truck of the day.
	truck int32
	// previous is the truck's step before this one.
	previous *step
	// waiting is true while the steps that it depends on are being followed.
	waiting, followed bool
	// trip is nil unless the order was done.
	trip *freight.Trip
}

func (s *scorer) breach(row *dayfile.PlanRow, format string, args ...any) {
	s.breaches = append(s.breaches, Breach{Row: row.Row, Order: row.Order, Truck: row.Truck, Problem: fmt.Sprintf(format, args...)})
}

// rounds returns each truck's steps, in sequence.
func (s *scorer) rounds(rows []dayfile.PlanRow) [][]*step {
	ids, rounds := s.setup.Day.IDs(), make([][]*step, len(s.setup.Trucks))
	orders, trucks := lookalikesOf(ids.Orders), lookalikesOf(ids.Trucks)
	for i := range rows {
		row := &rows[i]
		order, knownOrder := ids.Orders[row.Order]
		truck, knownTruck := ids.Trucks[row.Truck]
		if !knownTruck && row.Truck != "" {
			s.breach(row, "the day has no such truck%s; the row is left out", trucks.hint(row.Truck))
		}
		switch {
		case !knownOrder && row.Truck == "": // It asks for nothing, as for an order that was skipped on loading.
		case !knownOrder:
			s.breach(row, "the day has no such order%s; the row is left out", orders.hint(row.Order))
		case s.steps[order] != nil:
			s.breach(row, "the order is also in row %d; this row is left out", s.steps[order].Row)
		case !knownTruck:
			s.steps[order] = &step{PlanRow: row, truck: freight.Nobody, followed: true}
		default:
			s.steps[order] = &step{PlanRow: row, job: &s.setup.Jobs[order], truck: truck}
			rounds[truck] = append(rounds[truck], s.steps[order])
		}
	}
	for _, round := range rounds {
		if !slices.ContainsFunc(round, func(st *step) bool { return st.Depart == nil }) {
			slices.SortStableFunc(round, func(a, b *step) int { return cmp.Compare(*a.Depart, *b.Depart) })
		}
		for i := 1; i < len(round); i++ {
			round[i].previous = round[i-1]
		}
	}
	return rounds
}

// follow does a step after those that it depends on. It returns false, with the
// step not done, if the step or an earlier one of its truck is waiting for it.
func (s *scorer) follow(st *step) bool {
	if st == nil || st.followed {
		return true
	}
	if st.waiting {
		return false
	}
	st.waiting = true
	defer func() { st.waiting = false }()
	if !s.follow(st.previous) {
		return false
	}
	s.send(st, s.leader(st))
	st.followed = true
	return true
}

// leader returns the step of the order that a step's order follows, and has the
// job wait for it. If the plan breaks that chain, the job goes ahead on its own.
func (s *scorer) leader(st *step) *step {
	if st.job.Follows == freight.Nobody {
		return nil
	}
	st.job = st.job.Amended()
	leader, id := s.steps[st.job.Follows], s.setup.Day.Orders[st.job.Follows].ID
	switch {
	case !s.follow(leader):
		s.breach(st.PlanRow, "it must follow %q, but row %d puts that order later", id, leader.Row)
	case leader == nil || leader.trip == nil:
		s.breach(st.PlanRow, "it must follow %q, which is not done", id)
	default:
		st.job.Earliest = max(st.job.Earliest, leader.trip.Finish+st.job.Gap)
		return leader
	}
	st.job.Follows = freight.Nobody
	return nil
}

func (s *scorer) send(st, leader *step) {
	rules, truck := s.setup.Rules, s.world.Truck(st.truck)
	depart := s.departure(st, leader, &truck)
	// Only a trip taken step by step checks every rule on a basic day.
	refusal := rules.Do(&truck, st.job, depart, new(freight.AsExpected())).Refusal
	if refusal&freight.Unreachable != 0 && rules.Roads == nil {
		// Without a road matrix, only the want of a terminal leaves a truck no way.
		refusal = refusal&^freight.Unreachable | freight.NoChassis
	}
	consequence := ""
	if refusal&(freight.Unreachable|freight.NoChassis) != 0 {
		consequence = "; the row is left out"
	} else {
		st.trip = new(s.world.Send(st.truck, st.job, depart))
	}
	for _, reason := range refusal.Reasons() {
		s.breach(st.PlanRow, "the truck %s%s", reason, consequence)
	}
}

// departure returns when a step's truck sets off.
func (s *scorer) departure(st, leader *step, truck *freight.State) float64 {
	depart := 0.0
	if st.Depart != nil {
		depart = *st.Depart
	}
	notBefore := func(limit float64, what string) {
		if st.Depart == nil || *st.Depart > limit-slack {
			depart = max(depart, limit)
			return
		}
		s.breach(st.PlanRow, "it sets off at %s, before %s at %s", s.date.Clock(*st.Depart), what, s.date.Clock(limit))
	}
	notBefore(st.job.Release, "the order is released")
	if leader != nil {
		notBefore(leader.trip.Start, fmt.Sprintf("%q, which it follows, is under way", leader.Order))
	}
	if truck.Used {
		notBefore(truck.Free, "the truck finishes its previous order")
	} else {
		notBefore(truck.Free, "the truck's shift starts")
	}
	return max(depart, truck.Free)
}

// listUndone gives the plan's own reasons for its unserved orders, in place of the market's.
func (s *scorer) listUndone(plan *freight.Plan) {
	plan.Unserved = plan.Unserved[:0]
	for order, st := range s.steps {
		undone := freight.Unserved{Order: s.setup.Day.Orders[order].ID}
		switch {
		case st == nil:
			undone.Reason = "the order is not in the plan"
			s.breaches = append(s.breaches, Breach{Order: undone.Order, Problem: undone.Reason})
		case st.trip != nil:
			continue
		case st.Truck == "":
			undone.Reason = "the plan gives it no truck"
		default:
			undone.Reason = fmt.Sprintf("row %d cannot be done", st.Row)
		}
		plan.Unserved = append(plan.Unserved, undone)
	}
}
