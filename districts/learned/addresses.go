package learned

import "github.com/dray-fleet/dray/districts/cvrp"

// addressShare is the most of a vehicle's capacity that stops at one address take up as one.
const addressShare = 0.3

// byAddress returns a problem in which small stops at one address are one stop, and for each of its
// nodes the stops of p. It always has
// Service and Districts. The networks look at a few near stops, which else may all be next door.
func byAddress(p *cvrp.Problem) (*cvrp.Problem, [][]int) {
	type address struct {
		at       cvrp.Point
		district string
	}
	q := *p
	q.Points, q.Demands, q.Service, q.Districts, q.IDs, q.Places = nil, nil, nil, nil, nil, nil
	var members [][]int
	open := map[address]int{}
	for stop, at := range p.Points {
		a := address{at: at}
		if p.Districts != nil {
			a.district = p.Districts[stop]
		}
		// A matrix may put any distance between stops at one point.
		if node := open[a]; node > 0 && p.Matrix == nil {
			t := cvrp.Tally{Length: 2 * p.Distance(0, stop), Service: q.Service[node] + p.ServiceAt(stop), Load: q.Demands[node] + p.Demands[stop]}
			if float64(t.Load) <= addressShare*float64(p.Capacity) && p.Fits(t) {
				q.Demands[node], q.Service[node], members[node] = t.Load, t.Service, append(members[node], stop)
				continue
			}
		}
		open[a], members = len(members), append(members, []int{stop})
		q.Points, q.Demands = append(q.Points, at), append(q.Demands, p.Demands[stop])
		q.Service, q.Districts = append(q.Service, p.ServiceAt(stop)), append(q.Districts, a.district)
	}
	return &q, members
}

// expand replaces each node of some lists by its members.
func expand(lists, members [][]int) {
	for i, nodes := range lists {
		lists[i] = nil
		for _, node := range nodes {
			lists[i] = append(lists[i], members[node]...)
		}
	}
}
