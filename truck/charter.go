package truck

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
)

// charterUrgent is how many urgent orders a priced truck weighs, at the least.
const charterUrgent = 24

// worthHiring returns the orders of a view on which a priced truck costs less
// than leaving them to the others. To tell, it deals out the shortlist in turn,
// each order to the rival that would do it cheapest and then soonest, other
// priced trucks included. An order that no rival can do is always worth it.
func worthHiring(v *policy.View) []*freight.Job {
	rivals := slices.Clone(v.Rivals)
	var worth []*freight.Job
	for i, job := range v.Jobs {
		var best *policy.Rival
		least, soonest := math.Inf(1), 0.0
		for r := range rivals {
			rival := &rivals[r]
			if !freight.MayVisit(rival.Type, job.Type) || least == 0 && rival.Free >= soonest ||
				v.Rules.LatenessCost(job, job.Lateness(rival.Free)) > least {
				continue
			}
			trip := v.Rules.Price(&rival.State, job, v.Now)
			cost := v.Rules.Cost(&rival.State, job, &trip)
			if trip.Refusal == freight.Allowed && (cost < least || cost == least && trip.Start < soonest) {
				best, least, soonest = rival, cost, trip.Start
			}
		}
		trip := v.Trip(i)
		// On a tie with another priced truck, this one goes, or each would wait for the other.
		if cost := v.Rules.Cost(&v.Self, job, &trip); cost < least || cost == least && best != nil && best.Priced() {
			worth = append(worth, job)
		} else if best != nil {
			v.Rules.Do(&best.State, job, v.Now, nil)
		}
	}
	return worth
}
