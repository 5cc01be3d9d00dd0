package freight

import "math"

// A Zone is a zone's number. Terminals' zones count up from FirstTerminalZone,
// in the order in which the day first names them.
type Zone int32

// The zones that every day has.
const (
	RegionZone Zone = iota
	PortZone
	FirstTerminalZone
)

// A Stop is a place, ready for arithmetic.
type Stop struct {
	Point
	Lat, Lon    float32
	Zone        Zone
	Craning     bool
	LiveLoading bool
}

// A Job is an order, ready for arithmetic. It never changes once it is made, so
// messages and goroutines share it freely.
type Job struct {
	// Order is the order's position in the day.
	Order int32
	// Type is PortZone if either end is in the port, a terminal's zone if both
	// ends are in it, and RegionZone otherwise.
	Type                Zone
	Origin, Destination Stop
	Earliest, Deadline  float64
	Release             float64
	// Haul runs from the start to the finish: the loaded driving and the handling.
	Haul Leg
}

// End returns where the job leaves its truck.
func (j *Job) End() *Stop {
	if j.Destination.LiveLoading {
		return &j.Origin
	}
	return &j.Destination
}

// A State is where and when a truck is next free, and with what.
type State struct {
	At   Stop
	Free float64
	// Type is the widest zone that the truck may visit. Charters count as PortZone.
	Type Zone
	// Chassis tells whether it has an empty chassis.
	Chassis bool
}

// A Setup is a checked day with its compiled form. Nothing changes it, so any
// number of runs can share one.
type Setup struct {
	Day   *Day
	Rules *Rules
	// Trucks holds each truck at its home and start time, in the day's order.
	Trucks []State
	// Jobs holds each order, in the day's order.
	Jobs []Job
}

// Compile checks a day and prepares it for running. The error, if any, is a
// [Faults]. The day must not change while the setup is in use.
func Compile(day *Day) (*Setup, error) {
	if err := day.Validate(); err != nil {
		return nil, err
	}
	c := compiler{zones: map[string]Zone{}}
	s := &Setup{
		Day:    day,
		Rules:  &Rules{Terminals: make([]Stop, len(day.Terminals))},
		Trucks: make([]State, len(day.Trucks)),
		Jobs:   make([]Job, len(day.Orders)),
	}
	for i := range day.Terminals {
		s.Rules.Terminals[i] = c.stop(&day.Terminals[i])
	}
	for i := range day.Trucks {
		t := &day.Trucks[i]
		s.Trucks[i] = State{Type: c.zone(t.Type), At: c.stop(&t.Home), Free: t.Start}
	}
	for i := range day.Orders {
		o, job := &day.Orders[i], &s.Jobs[i]
		*job = Job{
			Order:  int32(i),
			Origin: c.stop(&o.Origin), Destination: c.stop(&o.Destination),
			Earliest: o.Earliest, Deadline: o.Deadline, Release: o.Release,
		}
		job.Type = orderType(job.Origin.Zone, job.Destination.Zone)
		job.Haul = s.Rules.haul(job, o.Handling)
	}
	return s, nil
}

func orderType(origin, destination Zone) Zone {
	switch {
	case origin == PortZone || destination == PortZone:
		return PortZone
	case origin == destination:
		return origin
	default:
		return RegionZone
	}
}

// A compiler turns places into stops.
type compiler struct {
	// zones numbers terminals' zones as they are met.
	zones map[string]Zone
	// recent remembers some places, since a few make up most of a day.
	recent [64]struct {
		place *Place
		stop  Stop
	}
}

func (c *compiler) zone(name string) Zone {
	switch name {
	case Region:
		return RegionZone
	case Port, Charter:
		return PortZone
	}
	zone, ok := c.zones[name]
	if !ok {
		zone = FirstTerminalZone + Zone(len(c.zones))
		c.zones[name] = zone
	}
	return zone
}

func (c *compiler) stop(p *Place) Stop {
	slot := &c.recent[math.Float64bits(p.Lat)>>20%uint64(len(c.recent))]
	if slot.place == nil || slot.place.Lat != p.Lat || *slot.place != *p {
		slot.place, slot.stop = p, Stop{
			Point: PointAt(p.Lat, p.Lon), Lat: float32(p.Lat), Lon: float32(p.Lon),
			Zone: c.zone(p.Zone), Craning: p.Service == Craning, LiveLoading: p.Service == LiveLoading,
		}
	}
	return slot.stop
}
