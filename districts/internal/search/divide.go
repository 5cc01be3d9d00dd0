package search

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
)

// divide splits tours into at most the given number of groups, each of neighbouring tours
// and about as many stops as the others. The borders fall elsewhere each time.
func (l *landscape) divide(tours []tour, groups int, random *rand.Rand) [][]tour {
	if groups < 2 || len(tours) < 2 {
		return [][]tour{tours}
	}
	type keyed struct {
		tour
		key float64
	}
	key := l.direction(tours, random)
	line, total := make([]keyed, len(tours)), 0
	for i, t := range tours {
		line[i], total = keyed{t, key(t.stops)}, total+len(t.stops)
	}
	slices.SortStableFunc(line, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })
	tours = make([]tour, len(line))
	cut, left := 1, 0
	for i, t := range line {
		tours[i] = t.tour
		if i > 0 && i < len(line)-1 && (left+len(t.stops)/2)*groups < total*(groups/2) {
			cut = i + 1
		}
		left += len(t.stops)
	}
	return append(l.divide(tours[:cut], groups/2, random), l.divide(tours[cut:], groups-groups/2, random)...)
}

// direction returns a random way to line routes up: by their bearing from the depot, which
// keeps a route with the stops that it drives past, or by which of two stops they are nearer to.
func (l *landscape) direction(tours []tour, random *rand.Rand) func(stops []int) float64 {
	p := l.problem
	pick := func() int {
		stops := tours[random.IntN(len(tours))].stops
		return stops[random.IntN(len(stops))]
	}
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
