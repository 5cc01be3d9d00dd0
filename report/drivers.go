package report

import (
	"errors"

	"github.com/dray-fleet/dray/freight"
)

var errNoTimelines = errors.New("the plan has no timelines; run the day with sim.Options.Timelines")

// idle is the time between two segments, in which a truck has no order.
const idle freight.Activity = "idle"

// A driver is one truck's day, added up.
type driver struct {
	truck *freight.Truck
	// steps leave no gap from the truck's start until it is home, and are empty if it was not used.
	steps        []freight.Segment
	orders, late int
	// The times are minutes. Rest includes waits.
	driving, rest, km, emptyKm float64
}

func (v *driver) end() float64 { return v.steps[len(v.steps)-1].End }

func (v *driver) worked() float64 { return v.end() - v.truck.Start }

// drivers returns one for each truck, in the day's order.
func (d *Day) drivers() ([]driver, error) {
	if len(d.Plan.Timelines) != len(d.Day.Trucks) {
		return nil, errNoTimelines
	}
	drivers, ids := make([]driver, len(d.Day.Trucks)), d.Day.IDs()
	for i, timeline := range d.Plan.Timelines {
		drivers[i].truck = &d.Day.Trucks[i]
		for _, s := range timeline.Segments {
			drivers[i].add(s)
		}
	}
	for _, a := range d.Plan.Assignments {
		v := &drivers[ids.Trucks[a.Truck]]
		if v.orders++; a.Lateness > 0 {
			v.late++
		}
	}
	return drivers, nil
}

// add joins segments that differ only in speed into one step.
func (v *driver) add(s freight.Segment) {
	switch {
	case s.Activity.Driving():
		v.driving, v.km = v.driving+s.End-s.Begin, v.km+s.Km
	case s.Activity == freight.Resting || s.Activity == freight.Waiting:
		v.rest += s.End - s.Begin
	}
	if s.Activity == freight.DrivingEmpty {
		v.emptyKm += s.Km
	}
	last := &freight.Segment{End: v.truck.Start}
	if len(v.steps) > 0 {
		last = &v.steps[len(v.steps)-1]
	}
	const rounding = 1e-6
	switch {
	case s.Begin > last.End+rounding:
		v.steps = append(v.steps, freight.Segment{Activity: idle, Begin: last.End, End: s.Begin, From: s.From, To: s.From}, s)
	case s.Activity == last.Activity && s.Order == last.Order:
		last.End, last.To, last.Km = s.End, s.To, last.Km+s.Km
	default:
		v.steps = append(v.steps, s)
	}
}

// activityNames returns what a driver calls each activity.
func activityNames() map[freight.Activity]string {
	return map[freight.Activity]string{
		freight.DrivingEmpty: "drive empty", freight.ChangingChassis: "collect or leave a chassis", freight.Waiting: "wait",
		freight.Held: "held up", freight.Loading: "load", freight.DrivingLoaded: "drive loaded", freight.Unloading: "handle the container",
		freight.DrivingBack: "bring the container back", freight.Resting: "break", idle: "stand by",
	}
}

// A gazetteer finds the day's places by position.
type gazetteer map[freight.Position]*freight.Place

func newGazetteer(day *freight.Day) gazetteer {
	g := gazetteer{}
	for p := range day.Places {
		if known := g[positionOf(p)]; known == nil || known.Name == "" {
			g[positionOf(p)] = p
		}
	}
	return g
}

// name prefers the likely places, since several may share a position.
func (g gazetteer) name(at freight.Position, likely ...*freight.Place) string {
	for _, p := range likely {
		if p.Name != "" && positionOf(p) == at {
			return p.Name
		}
	}
	if p := g[at]; p != nil {
		return placeName(p)
	}
	return "on the road at " + positionName(at)
}
