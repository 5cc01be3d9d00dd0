package near

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/districts/cvrp"
)

// Divide splits routes, none of them empty, into at most the given number of groups, each of
// neighbouring routes and about as many stops as the others. The borders fall elsewhere each time.
func Divide[R any](p *cvrp.Problem, routes []R, stops func(R) []int, groups int, random *rand.Rand) [][]R {
	if groups < 2 || len(routes) < 2 {
		return [][]R{routes}
	}
	type keyed struct {
		route R
		key   float64
	}
	key := direction(p, random, func() int {
		some := stops(routes[random.IntN(len(routes))])
		return some[random.IntN(len(some))]
	})
	line, total := make([]keyed, len(routes)), 0
	for i, route := range routes {
		line[i], total = keyed{route, key(stops(route))}, total+len(stops(route))
	}
	slices.SortStableFunc(line, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
	routes = make([]R, len(line))
	cut, left := 1, 0
	for i, k := range line {
		size := len(stops(k.route))
		if routes[i] = k.route; i > 0 && i < len(line)-1 && (left+size/2)*groups < total*(groups/2) {
			cut = i + 1
		}
		left += size
	}
	return append(Divide(p, routes[:cut], stops, groups/2, random), Divide(p, routes[cut:], stops, groups-groups/2, random)...)
}

// direction returns a random way to line routes up: by their bearing from the depot, which
// keeps a route with the stops that it drives past, or by which of two stops they are nearer to.
func direction(p *cvrp.Problem, random *rand.Rand, pick func() int) func(stops []int) float64 {
	if p.Points != nil && random.IntN(2) == 0 {
		bearing := func(stops []int) float64 {
			var x, y float64
			for _, stop := range stops {
				x, y = x+p.Points[stop].X-p.Points[0].X, y+p.Points[stop].Y-p.Points[0].Y
			}
			return math.Atan2(y, x)
		}
		from := 2 * math.Pi * random.Float64()
		return func(stops []int) float64 { return math.Remainder(bearing(stops)-from, 2*math.Pi) }
	}
	a, b := pick(), pick()
	return func(stops []int) float64 {
		sum := 0.0
		for _, stop := range stops {
			sum += p.Distance(a, stop) - p.Distance(b, stop)
		}
		return sum / float64(len(stops))
	}
}
