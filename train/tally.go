package train

import (
	"cmp"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// A tally follows a day from the centre, where even unreleased orders are known.
// It feeds costs and the critic, never a truck's choice.
type tally struct {
	setup *freight.Setup
	// left holds the orders not yet taken, by deadline.
	left   []*freight.Job
	trucks []freight.State
	// remote is how many minutes from a terminal each truck will be.
	remote []float64
	// lateness is the cost of the orders taken, in plain minutes of lateness.
	lateness float64
	// trips counts those that it has followed.
	trips int
}

func (t *tally) reset(setup *freight.Setup) {
	t.setup, t.lateness, t.trips, t.left = setup, 0, 0, t.left[:0]
	t.trucks = append(t.trucks[:0], setup.Trucks...)
	t.remote = append(t.remote[:0], make([]float64, len(t.trucks))...)
	for i := range setup.Jobs {
		job := &setup.Jobs[i]
		if slices.ContainsFunc(setup.Trucks, func(truck freight.State) bool {
			return setup.Rules.Refuses(truck.Type, job) == freight.Allowed
		}) {
			t.left = append(t.left, job)
		}
	}
	slices.SortStableFunc(t.left, func(a, b *freight.Job) int { return cmp.Compare(a.Deadline, b.Deadline) })
}

// take records that the viewing truck takes the order at position i.
func (t *tally) take(view *policy.View, i int) freight.Trip {
	trip := view.Trip(i)
	t.book(&view.Self, view.Jobs[i], &trip)
	return trip
}

// follow records the trips that a world has begun since the last call, as they
// really go, and returns their minutes of empty driving.
func (t *tally) follow(world *sim.World) (empty float64) {
	for ; t.trips < world.Trips(); t.trips++ {
		truck, job, trip, _ := world.Trip(t.trips)
		t.book(&t.trucks[truck], job, trip)
		empty += trip.Empty.Minutes
	}
	return empty
}

func (t *tally) book(truck *freight.State, job *freight.Job, trip *freight.Trip) {
	// An order that a disruption gave back has left the list already.
	if at := slices.IndexFunc(t.left, func(left *freight.Job) bool { return left.Order == job.Order }); at >= 0 {
		t.left = slices.Delete(t.left, at, at+1)
	}
	rules := t.setup.Rules
	t.lateness += rules.Cost(truck, job, trip) / rules.LateMinute
	t.remote[truck.Number] = min(rules.ToTerminal(job.End()).Minutes, 600)
	t.trucks[truck.Number] = truck.After(job, trip.Finish)
}

// accrued is the lateness that is certain by now: that of the orders taken, and
// how overdue the rest already are. Its rises add up to the day's lateness.
func (t *tally) accrued(now float64) float64 {
	sum, rules := t.lateness, t.setup.Rules
	for _, job := range t.left {
		if job.Deadline >= now {
			break
		}
		switch cost := rules.LatenessCost(job, now-job.Deadline) / rules.LateMinute; {
		case rules.Basic:
			sum += cost
		case now > job.Cutoff:
			sum += unservedMinutes
		default:
			sum += min(cost, unservedMinutes) // it may never be done
		}
	}
	return sum
}

// unservedMinutes is what learners are charged for an unserved order. The plan's
// own charge is so large that nothing else would be learned beside it.
const unservedMinutes = 2000

// dayCost returns what learners minimise: on a basic day, its lateness.
func dayCost(setup *freight.Setup, k *freight.KPIs) float64 {
	cost := (k.Cost.Lateness + k.Cost.Charters) / setup.Rules.LateMinute
	if !setup.Rules.Basic {
		cost += unservedMinutes * k.Unserved
	}
	return cost
}
