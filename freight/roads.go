package freight

import "math"

// A Site is a place as far as roads are concerned.
type Site struct {
	Name     string
	Lat, Lon float64
}

// Site returns the place's site.
func (p *Place) Site() Site { return Site{p.Name, p.Lat, p.Lon} }

// Roads is a directed matrix of legs.
type Roads struct {
	// Source says where the figures are from, for results to cite.
	Source string
	// Sites must include every site of the day.
	Sites []Site
	// Legs holds the leg from site i to site j at i*len(Sites)+j, and NoRoad where there is none.
	Legs []Leg
}

// Numbers returns the position of each site. Nil roads have none.
func (r *Roads) Numbers() map[Site]int32 {
	numbers := map[Site]int32{}
	for i := 0; r != nil && i < len(r.Sites); i++ {
		numbers[r.Sites[i]] = int32(i)
	}
	return numbers
}

// Among returns the roads between those of some sites that are listed.
func (r *Roads) Among(sites []Site) *Roads {
	among, numbers := &Roads{Source: r.Source}, r.Numbers()
	var kept []int
	for _, site := range sites {
		if number, ok := numbers[site]; ok {
			among.Sites, kept = append(among.Sites, site), append(kept, int(number))
			delete(numbers, site)
		}
	}
	among.Legs = make([]Leg, 0, len(kept)*len(kept))
	for _, from := range kept {
		for _, to := range kept {
			among.Legs = append(among.Legs, r.Legs[from*len(r.Sites)+to])
		}
	}
	return among
}

// NoRoad returns the leg that cannot be driven.
func NoRoad() Leg { return Leg{math.Inf(1), math.Inf(1)} }

// OffRoads is the [Stop.Site] of a stop that the roads do not list, such as the
// spot where a truck broke down. Its legs are estimated.
const OffRoads = -1

// Places yields each mention of a place: the terminals, the homes, and then the orders' ends.
func (d *Day) Places(yield func(*Place) bool) {
	more := true
	for i := 0; more && i < len(d.Terminals); i++ {
		more = yield(&d.Terminals[i])
	}
	for i := 0; more && i < len(d.Trucks); i++ {
		more = yield(&d.Trucks[i].Home)
	}
	for i := 0; more && i < len(d.Orders); i++ {
		more = yield(&d.Orders[i].Origin) && yield(&d.Orders[i].Destination)
	}
}

// Sites returns the day's distinct sites, in the order in which it first names them.
func (d *Day) Sites() []Site {
	var sites []Site
	seen := map[Site]bool{}
	for p := range d.Places {
		if site := p.Site(); !seen[site] {
			seen[site], sites = true, append(sites, site)
		}
	}
	return sites
}
