package truck

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
)

// charterUrgent is how many urgent orders a priced truck weighs, at the least.
const charterUrgent = 24

// worthHiring returns the orders of a view on which a priced truck costs less
// than leaving them to the others. To tell, it deals out the shortlist in turn,
// each order to the rival that would do it cheapest and then soonest, other
// priced trucks included. An order that no rival can do is always worth it,
// and so is one that might be lost if it were left.
func worthHiring(v *policy.View) []*freight.Job {
	rivals := slices.Clone(v.Rivals)
	var worth []*freight.Job
	for i, job := range v.Jobs {
		var best *policy.Rival
		least, soonest, leaves := math.Inf(1), 0.0, 0.0
		for r := range rivals {
			rival := &rivals[r]
			if !freight.MayVisit(rival.Type, job.Type) || least == 0 && rival.Free >= soonest ||
				v.Rules.LatenessCost(job, job.Lateness(rival.Free)) > least {
				continue
			}
			trip := v.Rules.Price(&rival.State, job, v.Now)
			cost := v.Rules.Cost(&rival.State, job, &trip)
			if trip.Refusal == freight.Allowed && (cost < least || cost == least && trip.Start < soonest) {
				best, least, soonest, leaves = rival, cost, trip.Start, trip.Depart
			}
		}
		trip := v.Trip(i)
		// On a tie with another priced truck, this one goes, or each would wait for the other.
		if cost := v.Rules.Cost(&v.Self, job, &trip); cost < least || best != nil && (cost == least && best.Priced() || lastChance(v, job, rivals, best, leaves)) {
			worth = append(worth, job)
		} else if best != nil {
			v.Rules.Do(&best.State, job, v.Now, nil)
		}
	}
	return worth
}

// lastChance reports whether an order could go unserved if the best of the rivals, at the time when it
// should leave for it, took other work instead. That is so unless this truck could then still step
// in, or that rival could do both, or there is another that could and has hours to spare.
func lastChance(v *policy.View, job *freight.Job, rivals []policy.Rival, best *policy.Rival, leaves float64) bool {
	const otherWork = 180 // minutes
	if v.Rules.Basic {
		return false
	}
	refusal := func(truck *freight.State, after float64) freight.Refusal {
		return v.Rules.Price(truck, job, max(leaves, truck.Free)+after).Refusal
	}
	if refusal(&v.Self, market.RecallMinutes) == freight.Allowed || refusal(&best.State, otherWork) == freight.Allowed {
		return false
	}
	for i := range rivals {
		if other := &rivals[i]; other != best && refusal(&other.State, market.RecallMinutes) == freight.Allowed &&
			refusal(&other.State, otherWork)&^freight.PastCutoff == freight.Allowed {
			return false
		}
	}
	return true
}
