package freight

import "math"

// An Activity is what a truck is doing.
type Activity string

// The activities.
const (
	DrivingEmpty    Activity = "empty"
	ChangingChassis Activity = "chassis"
	// Waiting is for an order's earliest time or a place's opening. It counts as rest.
	Waiting Activity = "waiting"
	// Held is a delay at a terminal, or a wait for an order's overdue predecessor.
	// Nobody knows how long it will last, so it is not rest.
	Held Activity = "held"
	// Loading and Unloading are the handling at the origin and at the destination.
	Loading       Activity = "loading"
	DrivingLoaded Activity = "loaded"
	Unloading     Activity = "unloading"
	// DrivingBack brings a live-loaded container back.
	DrivingBack Activity = "back"
	// Resting is a break taken because one was due.
	Resting Activity = "resting"
)

// Driving reports whether the activity is time at the wheel.
func (a Activity) Driving() bool { return a == DrivingEmpty || a == DrivingLoaded || a == DrivingBack }

// A Position is a latitude and longitude.
type Position struct {
	Lat float32 `json:"lat"`
	Lon float32 `json:"lon"`
}

func (s *Stop) position() Position { return Position{s.Lat, s.Lon} }

// towards returns the position that lies a share of the way to another.
func (p Position) towards(q Position, share float64) Position {
	if share >= 1 {
		return q
	}
	lon := float64(p.Lon) + share*math.Remainder(float64(q.Lon-p.Lon), 360)
	return Position{p.Lat + float32(share)*(q.Lat-p.Lat), float32(math.Remainder(lon, 360))}
}

// A Segment is a stretch of one activity, at one speed.
type Segment struct {
	Activity Activity `json:"activity"`
	// Order is empty on the way home.
	Order string   `json:"order,omitzero"`
	Begin float64  `json:"begin"`
	End   float64  `json:"end"`
	From  Position `json:"from"`
	To    Position `json:"to"`
	Km    float64  `json:"km"`

	// before is the truck at Begin. If it is then midLeg, its At is the stop that it left.
	before State
	midLeg bool
}

// A Timeline is one truck's day. Between segments it stands idle.
type Timeline struct {
	Truck    string    `json:"truck"`
	Segments []Segment `json:"segments"`
}

// Halt stops a truck at a time within the segment, shortens the segment to
// match, and returns how the truck then stands. A break cut short counts for nothing.
func (r *Rules) Halt(s *Segment, now float64) State {
	state, share := s.before, (now-s.Begin)/(s.End-s.Begin)
	s.End, s.To, s.Km, state.Free = now, s.From.towards(s.To, share), s.Km*share, now
	if s.Activity.Driving() && r.EUHours {
		state.Driven, state.SinceBreak = tidy(state.Driven+now-s.Begin), tidy(state.SinceBreak+now-s.Begin)
	}
	if s.midLeg || s.Activity.Driving() && now > s.Begin {
		state.At = &Stop{
			Point: PointAt(float64(s.To.Lat), float64(s.To.Lon)), Lat: s.To.Lat, Lon: s.To.Lon,
			Zone: state.At.Zone, Site: OffRoads,
		}
	}
	return state
}
