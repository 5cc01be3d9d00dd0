package search

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/internal/near"
)

// TestMovesCostWhatTheyClaim sums every route afresh after each move, with and without a table of distances.
func TestMovesCostWhatTheyClaim(t *testing.T) {
	for _, stops := range []int{40, tableNodes} {
		problem := cvrp.Uniform(rand.New(rand.NewPCG(1, 1)), stops, 40)
		problem.Service, problem.MaxDuration = make([]float64, stops+1), 3
		var all []int
		for stop := 1; stop <= stops; stop++ {
			all, problem.Service[stop] = append(all, stop), 0.1
		}
		p := part{landscape: newLandscape(problem, near.Find(problem, Neighbours, 1))}
		p.load(p.enlist(slices.Collect(slices.Chunk(all, 8))), 2, 1)
		afresh := func() (cost float64) {
			length, broken, visited := 0.0, 0, 0
			for _, tour := range p.tours(p.successors(nil)) {
				tally := problem.Tally(tour.stops)
				length, cost, visited = length+tally.Length, cost+tally.Length+tour.price*p.excess(tally), visited+len(tour.stops)
				if !problem.Fits(tally) {
					broken++
				}
			}
			if math.Abs(length-p.length) > 1e-9 || broken != p.broken || visited != stops {
				t.Fatalf("%d stops, %v long, on %d broken routes; the part has %d, %v and %d", visited, length, broken, stops, p.length, p.broken)
			}
			return cost
		}
		first := afresh()
		for move, before := 0, first; move < 3000; move++ {
			const allowed = 0.02
			if move%3 == 0 {
				p.rebuild(p.survey(), allowed)
			} else {
				p.cross(allowed)
			}
			after := afresh()
			if after > before+allowed+1e-9 {
				t.Fatalf("move %d cost %v", move, after-before)
			}
			before = after
		}
		if last := afresh(); last > 0.8*first {
			t.Errorf("the cost went from %v to %v", first, last)
		}
	}
}

func TestAnExcessThatOutlastsASpellGetsDearerOnEveryRoute(t *testing.T) {
	problem := &cvrp.Problem{Points: []cvrp.Point{{}, {X: 1}, {X: 2}, {Y: 3}}, Demands: []int{0, 2, 2, 2}, Capacity: 3}
	p := part{landscape: newLandscape(problem, near.Find(problem, Neighbours, 1))}
	p.load(p.enlist(cvrp.Routes{{1, 2}, {3}}), 0, 1)
	_, best, _ := p.anneal(t.Context(), spell{rounds: 1})
	for _, route := range p.routes {
		if best != nil || route.price < 2*firstPrice*p.step {
			t.Errorf("the best is %v, and a price is %v steps", best, route.price/p.step)
		}
	}
}

func TestNoRouteSwallowsAnotherWhileItsPriceIsLow(t *testing.T) {
	// Two full vans to one far town. A stop's share of the way there and back is 10.
	problem := &cvrp.Problem{Points: slices.Repeat([]cvrp.Point{{X: 100}}, 41), Demands: slices.Repeat([]int{1}, 41), Capacity: 20}
	problem.Points[0], problem.Demands[0] = cvrp.Point{}, 0
	var all []int
	for stop := range 40 {
		all = append(all, stop+1)
	}
	p := part{landscape: newLandscape(problem, near.Find(problem, Neighbours, 1))}
	p.load([]tour{{all[:20], 5}, {all[20:], 5}}, 0, 1)
	if last, _, _ := p.anneal(t.Context(), spell{rounds: 2 * batch, temperature: 1}); len(last) != 2 {
		t.Errorf("the routes are now %v", last)
	}
}

func TestBlendTakesTheBetterOfEachRegion(t *testing.T) {
	p := &cvrp.Problem{
		Points:   []cvrp.Point{{}, {X: 1}, {X: 2}, {X: -1}, {X: -2}, {Y: 1}, {Y: 2}},
		Demands:  []int{0, 1, 1, 1, 1, 2, 1},
		Capacity: 2,
	}
	best := cvrp.Routes{{1, 2}, {3}, {4}, {5}, {6}}
	rival := []tour{{stops: []int{1}}, {stops: []int{2}}, {stops: []int{3, 4}}, {stops: []int{5, 6}}}
	if got, want := blend(p, best, rival), (cvrp.Routes{{1, 2}, {5}, {6}, {3, 4}}); !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if got := blend(p, nil, rival); got != nil {
		t.Errorf("%v is overloaded", got)
	}
}
