package freight

import "math"

// ChassisMinutes is the time it takes to collect or leave a chassis at a terminal.
const ChassisMinutes = 15

// Rules decide who may do an order and what it costs. They hold only what every
// truck knows in advance, and never change during a day.
type Rules struct {
	Terminals []Stop
}

// A Refusal is the reason that a truck may not do an order.
type Refusal uint8

// The refusals, from the one that comes nearest to being allowed.
const (
	Allowed Refusal = iota
	NoChassis
	NoPort
	OutsideZone
)

func (r Refusal) String() string {
	return [...]string{
		Allowed:     "may do it",
		NoChassis:   "needs a chassis and may visit no terminal",
		NoPort:      "may not enter the port",
		OutsideZone: "may not leave its terminal's zone",
	}[r]
}

// MayVisit reports whether a truck of the given type may enter a zone, or do an
// order of that type.
func MayVisit(truckType, zone Zone) bool {
	return truckType == PortZone || truckType == zone || truckType == RegionZone && zone != PortZone
}

// Refuses says why a truck of the given type may not do a job, or returns Allowed.
func (r *Rules) Refuses(truckType Zone, job *Job) Refusal {
	if !MayVisit(truckType, job.Type) {
		if job.Type == PortZone {
			return NoPort
		}
		return OutsideZone
	}
	// Craning at either end means collecting a chassis first or returning one later.
	if (job.Origin.Craning || job.Destination.Craning) && !r.hasTerminal(truckType) {
		return NoChassis
	}
	return Allowed
}

func (r *Rules) hasTerminal(truckType Zone) bool {
	for i := range r.Terminals {
		if MayVisit(truckType, r.Terminals[i].Zone) {
			return true
		}
	}
	return false
}

// Reach returns the way from a truck's position to goal, arriving with or
// without an empty chassis. If it must collect or leave one, it goes by the
// terminal that gets it there soonest; with no such terminal the leg is infinite.
func (r *Rules) Reach(truck *State, goal *Stop, chassis bool) Leg {
	if chassis == truck.Chassis {
		return r.Drive(&truck.At, goal)
	}
	best := Leg{math.Inf(1), math.Inf(1)}
	for i := range r.Terminals {
		terminal := &r.Terminals[i]
		if !MayVisit(truck.Type, terminal.Zone) {
			continue
		}
		in := r.Drive(&truck.At, terminal)
		if in.Minutes+ChassisMinutes > best.Minutes {
			continue
		}
		out := r.Drive(terminal, goal)
		via := Leg{in.Minutes + ChassisMinutes + out.Minutes, in.Km + out.Km}
		if via.Minutes < best.Minutes || via.Minutes == best.Minutes && via.Km < best.Km {
			best = via
		}
	}
	return best
}

// Approach returns the way from a truck's position to a job's origin.
func (r *Rules) Approach(truck *State, job *Job) Leg {
	return r.Reach(truck, &job.Origin, job.Origin.Craning)
}

func (r *Rules) haul(job *Job, handling float64) Leg {
	leg := r.Drive(&job.Origin, &job.Destination)
	if job.Destination.LiveLoading {
		leg = Leg{2 * leg.Minutes, 2 * leg.Km}
	}
	return Leg{leg.Minutes + handling, leg.Km}
}

// A Trip is one truck doing one job.
type Trip struct {
	Depart float64
	// Empty is the way to the origin, any stop for a chassis included.
	Empty         Leg
	Start, Finish float64
	Lateness      float64
}

// Wait returns the minutes spent at the origin before the job may start.
func (t Trip) Wait() float64 { return t.Start - (t.Depart + t.Empty.Minutes) }

// Price returns what happens if a truck sets off for a job as soon as it is
// free, but not before now. It changes nothing. The truck must be one that
// [Rules.Refuses] allows.
func (r *Rules) Price(truck *State, job *Job, now float64) Trip {
	depart, empty := max(truck.Free, now), r.Approach(truck, job)
	start := max(depart+empty.Minutes, job.Earliest)
	return Trip{
		Depart: depart, Empty: empty,
		Start: start, Finish: start + job.Haul.Minutes,
		Lateness: max(0, start-job.Deadline),
	}
}

// After returns the truck's state once it has finished a job at the given time.
func (s *State) After(job *Job, finish float64) State {
	return State{At: *job.End(), Free: finish, Type: s.Type, Chassis: job.Destination.Craning}
}
