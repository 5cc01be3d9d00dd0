package sim

import "github.com/dray-fleet/dray/freight"

// Impossible lists the orders that no truck could do even as its first of the
// day, and then those that follow them, with the reasons.
func Impossible(setup *freight.Setup) []freight.Unserved {
	var impossible []freight.Unserved
	var lost []int32
	followers := map[int32][]int32{}
	// able holds the truck that last suited an order of each type, which is tried first.
	able := map[freight.Zone]int{}
	for number := range int32(len(setup.Jobs)) {
		job, nearest := &setup.Jobs[number], freight.PinnedElsewhere
		i := able[job.Type]
		for range setup.Trucks {
			if truck := &setup.Trucks[i]; !noNearer(setup.Rules, truck, job, job.Release, nearest) {
				nearest = min(nearest, setup.Rules.Refuses(truck.Type, job)|setup.Rules.Price(truck, job, job.Release).Refusal)
			}
			if nearest == freight.Allowed {
				break
			}
			i = (i + 1) % len(setup.Trucks)
		}
		if able[job.Type] = i; nearest == freight.Allowed {
			followers[job.Follows] = append(followers[job.Follows], number)
			continue
		}
		lost = append(lost, number)
		impossible = append(impossible, freight.Unserved{Order: setup.Day.Orders[number].ID, Reason: never[gravest(nearest)]})
	}
	for ; len(lost) > 0; lost = lost[1:] {
		for _, number := range followers[lost[0]] {
			order := &setup.Day.Orders[number]
			lost = append(lost, number)
			impossible = append(impossible, freight.Unserved{Order: order.ID, Reason: "it follows " + order.After + ", which cannot be done"})
		}
	}
	return impossible
}
