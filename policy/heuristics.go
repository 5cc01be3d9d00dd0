package policy

import "github.com/dray-fleet/dray/internal/stream"

// Random takes any order that the truck may do, each as likely as the next.
func Random() Policy {
	return byOrder(Scope{Urgent: All}, func(v *View, i int) float64 {
		return stream.Uniform(v.Seed, stream.Choice, uint64(i))
	})
}

// EarliestDeadline takes the order that must start soonest.
func EarliestDeadline() Policy {
	return byOrder(Scope{Urgent: 1}, func(v *View, i int) float64 { return -v.Jobs[i].Deadline })
}

// Closest takes the order whose origin the truck reaches soonest, any stop for a
// chassis included.
func Closest() Policy {
	return byOrder(Scope{Urgent: All}, func(v *View, i int) float64 {
		return -v.Rules.Approach(&v.Self, v.Jobs[i]).Minutes
	})
}

// LatestDeparture takes the order for which the truck must leave soonest.
func LatestDeparture() Policy {
	return byOrder(Scope{Urgent: All}, func(v *View, i int) float64 {
		return v.Rules.Approach(&v.Self, v.Jobs[i]).Minutes - v.Jobs[i].Deadline
	})
}

func byOrder(scope Scope, score func(v *View, i int) float64) Policy {
	return Ranked(scope, func(v *View, scores []float64) error {
		for i := range scores {
			scores[i] = score(v, i)
		}
		return nil
	})
}
