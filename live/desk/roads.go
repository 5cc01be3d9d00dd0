package desk

import (
	"fmt"
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// An Unsurveyed is the error for a sound request that names places which the desk's
// roads lack. Make the request again in [Desk.WithRoads].
type Unsurveyed struct {
	Known *freight.Roads
	Sites []freight.Site
}

func (u *Unsurveyed) Error() string { return fmt.Sprintf("the roads lack %d places", len(u.Sites)) }

// An atlas is the desk's road times, if it has any. They are not in its records.
type atlas struct {
	roads   *freight.Roads
	numbers map[freight.Site]int32
	// refused says why some sites cannot be had, for the length of one request.
	refused map[freight.Site]string
}

// Roads returns the road times, or nil if legs are estimated.
func (d *Desk) Roads() *freight.Roads { return d.atlas.roads }

// RoadSource returns where road times last came from, even before a restored desk has them again.
func (d *Desk) RoadSource() string { return d.roster.Roads }

// ForgetRoads has a restored desk go on without the road times that it had.
func (d *Desk) ForgetRoads() {
	if d.roster.Roads != "" {
		d.roster.Roads, d.unsaved.roster = "", true
		d.doubt()
	}
}

// Sites returns the places that the roads must have, and then those where trucks stand.
func (d *Desk) Sites() (needed, stands []freight.Site) {
	day := d.roster.Day
	if next := d.roster.Next; next != nil {
		day.Terminals, day.Trucks = slices.Concat(day.Terminals, next.Terminals), slices.Concat(day.Trucks, next.Trucks)
	}
	for o := range d.each {
		if !o.final() {
			day.Orders = append(day.Orders, o.Order)
		}
	}
	for _, t := range d.trucks {
		if site := d.stand(t); site != nil {
			stands = append(stands, *site)
		}
	}
	return day.Sites(), stands
}

// stand returns the listed place at which a truck's state has it, or nil.
func (d *Desk) stand(t *truck) *freight.Site {
	switch roads := d.Roads(); {
	case roads == nil && d.roster.Roads != "":
		return t.Stance.Site
	case roads == nil || t.state.At.Site == freight.OffRoads:
		return nil
	default:
		return new(roads.Sites[t.state.At.Site])
	}
}

// SetRoads prices everything by roads that have the sites that are needed. That takes a new board.
func (d *Desk) SetRoads(roads *freight.Roads) {
	if roads == d.Roads() {
		return
	}
	numbers := roads.Numbers()
	for _, t := range d.trucks {
		at := *t.state.At
		if at.Site = freight.OffRoads; d.stand(t) != nil {
			if number, ok := numbers[*d.stand(t)]; ok {
				at.Site = number
			}
		}
		t.state.At = &at
	}
	if source := "road times from " + roads.Source; d.roster.Roads != source {
		d.roster.Roads, d.unsaved.roster = source, true
	}
	d.atlas = atlas{roads: roads, numbers: numbers}
	d.enrol(d.intake)
}

// WithRoads sets the roads, and makes a request in which some sites are refused, each for its reason.
func (d *Desk) WithRoads(roads *freight.Roads, refused map[freight.Site]string, request func(*Desk) error) error {
	d.SetRoads(roads)
	d.atlas.refused = refused
	defer func() { d.atlas.refused = nil }()
	return request(d)
}

// stopAt returns the stop at a reported position. For the roads, that is any listed place close by.
func (d *Desk) stopAt(lat, lon float64) *freight.Stop {
	const degreeKm = 111
	stop, nearest := freight.StopAt(lat, lon), freight.HoldupKm
	for i := 0; d.Roads() != nil && i < len(d.Roads().Sites); i++ {
		if site := &d.Roads().Sites[i]; math.Abs(site.Lat-lat)*degreeKm < nearest {
			if km := stop.Km(new(freight.PointAt(site.Lat, site.Lon))); km < nearest {
				stop.Site, nearest = int32(i), km
			}
		}
	}
	return stop
}

// A survey checks that the roads have a request's places.
type survey struct {
	*atlas
	findings
	lacking []freight.Site
}

func (s *survey) place(field string, p *freight.Place) {
	_, listed := s.numbers[p.Site()]
	switch why := s.refused[p.Site()]; {
	case listed || s.roads == nil:
	case why != "":
		s.add(field, "has no road times: %s", why)
	default:
		s.lacking = append(s.lacking, p.Site())
	}
}

func (s *survey) order(index int, o *freight.Order) {
	s.record = freight.Fault{Record: "order", Index: index, ID: o.ID}
	s.place("origin", &o.Origin)
	s.place("destination", &o.Destination)
}

// result returns the faults of the places that are refused, or else an [*Unsurveyed].
func (s *survey) result() (freight.Faults, error) {
	if len(s.lacking) > 0 {
		return nil, &Unsurveyed{s.roads, s.lacking}
	}
	return s.faults, nil
}
