package exchange

import (
	"cmp"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/schedule"
)

// choice is how many trucks of a sample are looked at for each that joins talks, and compared how many
// of those that the news concerns each is measured against. They keep the cost flat in a large crowd.
const (
	choice   = 8
	compared = 16
)

// A Crowd is the trucks from which the members of talks are picked.
type Crowd struct {
	Size int
	// Truck returns the number of one of them, from 0 to Size-1.
	Truck func(i int) int32
	// State returns a truck as its schedule begins, or nil if it cannot take part.
	State func(truck int32) *freight.State
	// View is how many others a truck sees, if not all.
	View *int
	// Local says that they are all of one area, so that a sample of them will do.
	Local bool
	// Seed and Sitting decide whose turn it is, among trucks that are about as near as each other.
	Seed, Sitting uint64
}

// AppendCandidates adds a few trucks that could do an open order, if they gave up others for it.
func (c *Crowd) AppendCandidates(stirred []int32, rules *freight.Rules, job *freight.Job, now float64) []int32 {
	const few = 5
	for i, enough := 0, len(stirred)+few; i < c.Size && len(stirred) < enough; i++ {
		truck := c.Truck((int(job.Order)*few + i) % c.Size)
		if s := c.State(truck); s != nil && freight.MayVisit(s.Type, job.Type) && schedule.Pass(rules, new(*s), job, now) {
			stirred = append(stirred, truck)
		}
	}
	return stirred
}

// AppendCompany adds the trucks that some news has stirred, and the nearest others to trade
// with them: the whole crowd, if it is small. The nearest come first. It overwrites stirred.
func (c *Crowd) AppendCompany(trucks, stirred []int32) []int32 {
	slices.Sort(stirred)
	stirred = slices.Compact(stirred)
	company, least, blurKm := 8, GroupSize, 40.0
	if c.View != nil && 2**c.View+1 < least {
		company, least, blurKm = min(company, *c.View+1), 2**c.View+1, 1
	}
	want := max(least, company*len(stirred))
	draw := func(truck int32) float64 { return stream.Uniform(c.Seed, stream.Trading, c.Sitting, uint64(truck)) }
	type neighbour struct {
		km    float64
		truck int32
	}
	near := make([]neighbour, 0, min(want, c.Size)+1)
	consider := func(truck int32, km float64) {
		if len(near) == want && km > near[want-1].km {
			return
		}
		at, _ := slices.BinarySearchFunc(near, neighbour{km, truck}, func(a, b neighbour) int {
			return cmp.Or(cmp.Compare(a.km, b.km), cmp.Compare(a.truck, b.truck))
		})
		near = slices.Insert(near, at, neighbour{km, truck})[:min(len(near)+1, want)]
	}
	places := make([]*freight.Point, 0, len(stirred))
	for _, truck := range stirred {
		if s := c.State(truck); s != nil {
			consider(truck, 0)
			places = append(places, &s.At.Point)
		}
	}
	stride := 1
	if c.Local {
		stride = max(c.Size/(choice*max(want, GroupSize)), 1)
	}
	for i := int(draw(-1) * float64(stride)); i < c.Size; i += stride {
		truck, km := c.Truck(i), 0.0
		s := c.State(truck)
		if _, is := slices.BinarySearch(stirred, truck); is || s == nil {
			continue
		}
		if c.Size > want {
			for k := range min(len(places), compared) {
				if apart := s.At.Km(places[(i+k)%len(places)]); k == 0 || apart < km {
					km = apart
				}
			}
			km += blurKm * draw(truck)
		}
		consider(truck, km)
	}
	for _, n := range near {
		trucks = append(trucks, n.truck)
	}
	return trucks
}
