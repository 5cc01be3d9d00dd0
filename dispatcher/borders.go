package dispatcher

import (
	"cmp"
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/grow"
	"github.com/dray-fleet/dray/internal/nearby"
)

const (
	// A group of terminals that spans no more than districtKm, north to south and east to west, is one district.
	districtKm = 60
	// districtTrucks is the fewest trucks that make a district.
	districtTrucks = 16
)

// A base is a terminal, and the trucks whose homes are nearer to it than to any other.
type base struct {
	at       *freight.Stop
	trucks   []freight.State
	district int32
}

// Borders divide a fleet that is spread over a wide area into districts, by its terminals.
type borders struct {
	rules *freight.Rules
	bases []*base
	tree  *nearby.Tree
	// homes has each truck's own district, and natives each district's own trucks.
	homes   []int32
	natives [][]int32
	// placed remembers each order's district.
	placed []placing
}

type placing struct {
	job      *freight.Job
	district int32
	// wanted is false if no truck could ever do it.
	wanted bool
}

// drawBorders returns nil if the fleet is one district.
func drawBorders(rules *freight.Rules, trucks []Account) *borders {
	if len(trucks) < 2*districtTrucks {
		return nil
	}
	b := &borders{rules: rules, homes: make([]int32, len(trucks))}
	byTerminal, ofTruck := map[int32]*base{}, make([]*base, len(trucks))
	for i := range trucks {
		terminal := rules.NearestTerminal(&trucks[i].Outlook.Home)
		if terminal == freight.Nobody {
			return nil
		}
		if byTerminal[terminal] == nil {
			byTerminal[terminal] = &base{at: &rules.Terminals[terminal]}
			b.bases = append(b.bases, byTerminal[terminal])
		}
		ofTruck[i] = byTerminal[terminal]
		ofTruck[i].trucks = append(ofTruck[i].trucks, trucks[i].Outlook)
	}
	if b.divide(b.bases); len(b.natives) == 1 {
		return nil
	}
	points := make([]nearby.Point, len(b.bases))
	for i, base := range b.bases {
		points[i] = base.at.Space()
	}
	for i, base := range ofTruck {
		b.homes[i], b.natives[base.district] = base.district, append(b.natives[base.district], int32(i))
	}
	b.tree = nearby.New(points)
	return b
}

// divide numbers the districts of some bases. It cuts them in two, again and
// again, along a parallel or a meridian with a wide gap and many trucks on both sides.
func (b *borders) divide(bases []*base) {
	const kmPerDegree = 111
	eastKm := kmPerDegree * math.Cos(float64(bases[0].at.Lat)*math.Pi/180)
	axes := [...]func(*base) float64{
		func(b *base) float64 { return kmPerDegree * float64(b.at.Lat) },
		func(b *base) float64 { return eastKm * float64(b.at.Lon) },
	}
	var best []*base
	cut, score, trucks := 0, 0.0, 0
	for _, base := range bases {
		trucks += len(base.trucks)
	}
	for _, km := range axes {
		line := slices.SortedStableFunc(slices.Values(bases), func(x, y *base) int { return cmp.Compare(km(x), km(y)) })
		if km(line[len(line)-1])-km(line[0]) <= districtKm {
			continue
		}
		for i, before := 1, 0; i < len(line); i++ {
			before += len(line[i-1].trucks)
			fewer := min(before, trucks-before)
			if s := (km(line[i]) - km(line[i-1])) * math.Sqrt(float64(fewer)); fewer >= districtTrucks && s > score {
				best, cut, score = line, i, s
			}
		}
	}
	if best != nil {
		b.divide(best[:cut])
		b.divide(best[cut:])
		return
	}
	for _, base := range bases {
		base.district = int32(len(b.natives))
	}
	b.natives = append(b.natives, nil)
}

func (b *borders) count() int32 {
	if b == nil {
		return 1
	}
	return int32(len(b.natives))
}

// place returns an order's district: that of the base nearest to either of its
// ends, among those with a truck that could ever do it.
func (b *borders) place(job *freight.Job) *placing {
	b.placed = grow.AtLeast(b.placed, int(job.Order)+1)
	p := &b.placed[job.Order]
	if p.job == job {
		return p
	}
	able := func(base int32) bool {
		return slices.ContainsFunc(b.bases[base].trucks, func(truck freight.State) bool { return fits(b.rules, &truck, job) })
	}
	nearest, least := b.tree.Nearest(job.Origin.Space(), able)
	wanted := nearest != freight.Nobody
	if !wanted {
		nearest = 0
	} else if other, squared := b.tree.Nearest(job.Destination.Space(), able); squared < least {
		nearest = other
	}
	*p = placing{job, b.bases[nearest].district, wanted}
	return p
}
