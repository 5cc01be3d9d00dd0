package construct

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/internal/near"
)

func never() bool { return false }

// textbook is parallel savings as it is usually taught: all pairs, sorted once.
func textbook(p *cvrp.Problem) cvrp.Routes {
	var pairs []join
	var routes cvrp.Routes
	for a := 1; a < p.Nodes(); a++ {
		routes = append(routes, []int{a})
		for b := 1; b < a; b++ {
			pairs = append(pairs, join{p.Distance(0, a) + p.Distance(0, b) - p.Distance(a, b), a, b})
		}
	}
	slices.SortFunc(pairs, func(x, y join) int { return cmp.Compare(y.saving, x.saving) })
	beginWith := func(stop int) int {
		r := slices.IndexFunc(routes, func(route []int) bool { return route[0] == stop || route[len(route)-1] == stop })
		if r >= 0 && routes[r][0] != stop {
			slices.Reverse(routes[r])
		}
		return r
	}
	for _, pair := range pairs {
		if a, b := beginWith(pair.a), beginWith(pair.b); a >= 0 && b >= 0 && a != b {
			slices.Reverse(routes[a])
			if both := slices.Concat(routes[a], routes[b]); p.Fits(p.Tally(both)) {
				routes[a] = both
				routes = slices.Delete(routes, b, b+1)
			}
		}
	}
	return routes
}

func TestSavingsIsTheTextbookMethod(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 30 {
		p := cvrp.Uniform(random, 60, 40)
		p.MaxLength = float64(i%2) * 2.83
		got, err := p.Score(Savings(p, nil, never))
		if want := p.Length(textbook(p)); err != nil || math.Abs(got-want) > 1e-9 {
			t.Fatalf("problem %d: got %v (%v), want %v", i, got, err, want)
		}
	}
}

func TestHurriedSavingsIsNearlyAsGood(t *testing.T) {
	p := cvrp.Uniform(rand.New(rand.NewPCG(1, 1)), 600, 50)
	got, err := p.Score(Savings(p, func() near.Lists { return near.Find(p, 64, 1) }, func() bool { return true }))
	if want := p.Length(Savings(p, nil, never)); err != nil || got > 1.03*want {
		t.Errorf("got %v (%v), and %v with time", got, err, want)
	}
}

func TestSweepMakesWedgesWithoutCrossings(t *testing.T) {
	p := cvrp.Uniform(rand.New(rand.NewPCG(1, 1)), 200, 120)
	routes := Sweep(p, never)
	if _, err := p.Score(routes); err != nil {
		t.Fatal(err)
	}
	type ray struct {
		angle float64
		route int
	}
	var rays []ray
	for r, route := range routes {
		for i, stop := range route {
			rays = append(rays, ray{math.Atan2(p.Points[stop].Y-p.Points[0].Y, p.Points[stop].X-p.Points[0].X), r})
			for j := range i {
				turned := slices.Clone(route)
				if slices.Reverse(turned[j : i+1]); p.Tally(turned).Length < p.Tally(route).Length-1e-9 {
					t.Fatalf("route %d is shorter with stops %d to %d reversed", r, j, i)
				}
			}
		}
	}
	slices.SortFunc(rays, func(a, b ray) int { return cmp.Compare(a.angle, b.angle) })
	borders := 0
	for i, r := range rays {
		if r.route != rays[(i+1)%len(rays)].route {
			borders++
		}
	}
	if borders != len(routes) {
		t.Errorf("a turn of the ray crosses %d borders between %d routes", borders, len(routes))
	}
}
