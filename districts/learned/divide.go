package learned

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/internal/routenet"
)

type point = routenet.Point

// maxParts is the most districts that the city network orders at once.
const maxParts = 32

// fill is the mean size of the districts that are found, as a share of the most allowed.
const fill = 0.75

// A district is some stops. If it has parts, they share the stops out.
type district struct {
	stops  []int
	centre point
	demand float64
	parts  []*district
}

func places(p *cvrp.Problem, stops []int) []point {
	points := make([]point, len(stops))
	for i, stop := range stops {
		points[i] = point(p.Points[stop])
	}
	return points
}

func newDistrict(p *cvrp.Problem, stops []int) *district {
	d := &district{stops: stops, centre: routenet.Centroid(places(p, stops))}
	for _, stop := range stops {
		d.demand += float64(p.Demands[stop])
	}
	return d
}

// divideByLabel gives d a part for each label, if there are several. Stops without one make a part too.
func (d *district) divideByLabel(p *cvrp.Problem) {
	var groups [][]int
	index := map[string]int{}
	for _, stop := range d.stops {
		i, known := index[p.Districts[stop]]
		if !known {
			i, groups = len(groups), append(groups, nil)
			index[p.Districts[stop]] = i
		}
		groups[i] = append(groups[i], stop)
	}
	if len(groups) == 1 {
		return
	}
	for _, stops := range groups {
		d.parts = append(d.parts, newDistrict(p, stops))
	}
}

// divide splits d until no district without parts has more than most stops, and
// gathers parts into regions until none has more than maxParts.
func (d *district) divide(p *cvrp.Problem, most int, rng *rand.Rand) {
	switch {
	case len(d.parts) > maxParts:
		d.gather(p, rng)
	case d.parts == nil && len(d.stops) > most:
		count := int(math.Ceil(float64(len(d.stops)) / (fill * float64(most))))
		for _, stops := range cluster(d.stops, places(p, d.stops), regions(count), rng) {
			d.parts = append(d.parts, newDistrict(p, stops))
		}
	}
	for _, part := range d.parts {
		part.divide(p, most, rng)
	}
}

// regions returns into how many parts to split what is to end as count districts.
func regions(count int) int {
	if count <= maxParts {
		return count
	}
	return min(maxParts, count/(maxParts/2))
}

func (d *district) gather(p *cvrp.Problem, rng *rand.Rand) {
	groups := cluster(d.parts, centres(d.parts), regions(len(d.parts)), rng)
	d.parts = nil
	for _, parts := range groups {
		var stops []int
		for _, part := range parts {
			stops = append(stops, part.stops...)
		}
		region := newDistrict(p, stops)
		region.parts, d.parts = parts, append(d.parts, region)
	}
}

func centres(districts []*district) []point {
	points := make([]point, len(districts))
	for i, d := range districts {
		points[i] = d.centre
	}
	return points
}

// cluster groups more than one item by k-means on their points, into from 2 to k groups.
func cluster[T any](items []T, points []point, k int, rng *rand.Rand) [][]T {
	const rounds = 12
	// Means that start at random points are many where the points are, so the groups are alike in size.
	means := make([]point, min(k, len(points)))
	for i, j := range rng.Perm(len(points))[:len(means)] {
		means[i] = points[j]
	}
	groups, members := make([][]T, len(means)), make([][]point, len(means))
	for range rounds {
		for i := range means {
			groups[i], members[i] = groups[i][:0], members[i][:0]
		}
		for j, p := range points {
			i := nearest(means, p)
			groups[i], members[i] = append(groups[i], items[j]), append(members[i], p)
		}
		for i, m := range members {
			if len(m) > 0 {
				means[i] = routenet.Centroid(m)
			}
		}
	}
	if groups = slices.DeleteFunc(groups, func(g []T) bool { return len(g) == 0 }); len(groups) == 1 {
		// They lie at one address.
		return slices.Collect(slices.Chunk(items, (len(items)+len(means)-1)/len(means)))
	}
	return groups
}

// nearest returns the index of the point that is nearest to p.
func nearest(points []point, p point) (index int) {
	least := math.Inf(1)
	for i, q := range points {
		if dx, dy := p.X-q.X, p.Y-q.Y; dx*dx+dy*dy < least {
			index, least = i, dx*dx+dy*dy
		}
	}
	return index
}
