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

// NoRoad returns the leg that cannot be driven.
func NoRoad() Leg { return Leg{math.Inf(1), math.Inf(1)} }

// OffRoads is the [Stop.Site] of a stop that the roads do not list, such as the
// spot where a truck broke down. Its legs are estimated.
const OffRoads = -1

// Sites returns the day's distinct sites, in the order in which it first names them.
func (d *Day) Sites() []Site {
	var sites []Site
	seen := map[Site]bool{}
	add := func(p *Place) {
		if site := p.Site(); !seen[site] {
			seen[site], sites = true, append(sites, site)
		}
	}
	for i := range d.Terminals {
		add(&d.Terminals[i])
	}
	for i := range d.Trucks {
		add(&d.Trucks[i].Home)
	}
	for i := range d.Orders {
		add(&d.Orders[i].Origin)
		add(&d.Orders[i].Destination)
	}
	return sites
}
