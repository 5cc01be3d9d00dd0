package train

import (
	"cmp"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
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
	// lateness is that of the orders taken.
	lateness float64
}

func (t *tally) reset(setup *freight.Setup) {
	t.setup, t.lateness, t.left = setup, 0, t.left[:0]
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
	job, trip := view.Jobs[i], view.Trip(i)
	at := slices.Index(t.left, job)
	t.left = slices.Delete(t.left, at, at+1)
	t.trucks[view.Truck] = view.Self.After(job, trip.Finish)
	t.remote[view.Truck] = t.setup.Rules.ToTerminal(job.End()).Minutes
	t.lateness += trip.Lateness
	return trip
}

// accrued is the lateness that is certain by now: that of the orders taken, and
// how overdue the rest already are. Its rises add up to the day's lateness.
func (t *tally) accrued(now float64) float64 {
	sum := t.lateness
	for _, job := range t.left {
		if job.Deadline >= now {
			break
		}
		sum += now - job.Deadline
	}
	return sum
}
