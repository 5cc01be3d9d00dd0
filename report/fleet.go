package report

import (
	"cmp"
	"maps"
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// A Fleet is what the timeline and the map draw. Its JSON is their only input.
type Fleet struct {
	// Begin and End bound the time shown, in minutes from midnight.
	Begin float64 `json:"begin"`
	End   float64 `json:"end"`
	// ClockChanges say how far the clocks run ahead of those minutes, from a minute on.
	ClockChanges []ClockChange `json:"clock_changes,omitempty"`
	// Activities has each activity's name for people.
	Activities map[freight.Activity]string `json:"activities"`
	Places     []FleetPlace                `json:"places"`
	Trucks     []FleetTruck                `json:"trucks"`
	Orders     []FleetOrder                `json:"orders"`
}

// A ClockChange is the start or the end of summer time.
type ClockChange struct {
	From  int `json:"from"`
	Ahead int `json:"ahead"`
}

// A FleetPlace is a dot on the map.
type FleetPlace struct {
	freight.Position
	Name     string `json:"name,omitempty"`
	Terminal bool   `json:"terminal,omitempty"`
	Port     bool   `json:"port,omitempty"`
}

// A FleetTruck stands at Home until its first segment, and idle between them.
type FleetTruck struct {
	ID       string            `json:"id"`
	Home     freight.Position  `json:"home"`
	Segments []freight.Segment `json:"segments"`
	// BrokeDown is when it did, if it did.
	BrokeDown *float64 `json:"broke_down,omitempty"`
}

// A FleetOrder describes an order that segments may name.
type FleetOrder struct {
	ID       string  `json:"id"`
	From     string  `json:"from"`
	To       string  `json:"to"`
	Deadline float64 `json:"deadline"`
	// Truck is the one that did it, if any.
	Truck    string  `json:"truck,omitempty"`
	Lateness float64 `json:"lateness,omitempty"`
	// Status is "on time", "late", "unserved" or "cancelled".
	Status string `json:"status"`
}

// Fleet returns the day as the timeline and the map need it.
func (d *Day) Fleet() (*Fleet, error) {
	if len(d.Plan.Timelines) != len(d.Day.Trucks) {
		return nil, errNoTimelines
	}
	f := &Fleet{Begin: d.Day.Trucks[0].Start, Activities: activityNames(), Places: d.fleetPlaces(), Orders: []FleetOrder{}}
	for i, t := range d.Day.Trucks {
		segments := append([]freight.Segment{}, d.Plan.Timelines[i].Segments...)
		for j := range segments {
			s := &segments[j]
			s.Begin, s.End, s.Km = rounded(s.Begin, 2), rounded(s.End, 2), rounded(s.Km, 1)
		}
		f.Begin, f.Trucks = min(f.Begin, t.Start), append(f.Trucks, FleetTruck{ID: t.ID, Home: positionOf(&t.Home), Segments: segments})
	}
	if d.Day.Disruptions != nil {
		ids := d.Day.IDs()
		for _, b := range d.Day.Disruptions.Breakdowns {
			t := &f.Trucks[ids.Trucks[b.Truck]]
			t.BrokeDown = new(min(b.At, *cmp.Or(t.BrokeDown, &b.At)))
		}
	}
	f.End = max(d.Plan.KPIs.EndOfDay, f.Begin+60)
	for minute, ahead := 0, 0; float64(minute) < f.End+60; minute += 15 {
		if now := d.Date.ClockMinutes(float64(minute)) - minute; now != ahead {
			ahead, f.ClockChanges = now, append(f.ClockChanges, ClockChange{minute, now})
		}
	}
	for _, e := range d.entries() {
		o := FleetOrder{ID: e.order.ID, From: placeName(&e.order.Origin), To: placeName(&e.order.Destination), Deadline: e.deadline, Status: e.status}
		if e.Assignment != nil {
			o.Truck, o.Lateness = e.Truck, e.Lateness
		}
		if !e.unread {
			f.Orders = append(f.Orders, o)
		}
	}
	return f, nil
}

func (d *Day) fleetPlaces() []FleetPlace {
	known, terminals := newGazetteer(d.Day), map[freight.Position]bool{}
	for i := range d.Day.Terminals {
		terminals[positionOf(&d.Day.Terminals[i])] = true
	}
	var places []FleetPlace
	for _, at := range slices.SortedFunc(maps.Keys(known), func(a, b freight.Position) int {
		return cmp.Or(cmp.Compare(a.Lat, b.Lat), cmp.Compare(a.Lon, b.Lon))
	}) {
		places = append(places, FleetPlace{at, known[at].Name, terminals[at], known[at].Zone == freight.Port})
	}
	return places
}
