package freight

import (
	"math"

	"github.com/dray-fleet/dray/internal/nearby"
)

// ChassisMinutes is the time it takes to collect or leave a chassis at a terminal.
const ChassisMinutes = 15

// Rules decide who may do an order and what it costs. They hold only what every
// truck knows in advance, and never change during a day.
type Rules struct {
	Terminals []Stop
	Roads     *Roads
	Speeds    []Speed
	EUHours   bool
	// Holdups count only if Basic is false.
	Holdups []Holdup

	LateMinute, LatenessDoubles float64

	// Basic tells that nothing in the day can stop or refuse a truck beyond its
	// type, so that an order's times are plain sums.
	Basic bool

	atlas *nearby.Tree
}

// Reach returns the way from a truck's position to goal, at the usual speed and
// without breaks, arriving with or without an empty chassis. If it must collect
// or leave one, it goes by the terminal that gets it there soonest; with no such
// terminal the leg is infinite.
func (r *Rules) Reach(truck *State, goal *Stop, chassis bool) Leg {
	if chassis == truck.Chassis {
		return r.Drive(truck.At, goal)
	}
	best := NoRoad()
	r.detours(truck.At, goal, func(i int32) float64 {
		if terminal := &r.Terminals[i]; MayVisit(truck.Type, terminal.Zone) {
			if in := r.Drive(truck.At, terminal); in.Minutes+ChassisMinutes <= best.Minutes {
				out := r.Drive(terminal, goal)
				if via := (Leg{in.Minutes + ChassisMinutes + out.Minutes, in.Km + out.Km}); via.beats(best) {
					best = via
				}
			}
		}
		return best.Minutes - ChassisMinutes
	})
	return best
}

func (l Leg) beats(other Leg) bool {
	return l.Minutes < other.Minutes || l.Minutes == other.Minutes && l.Km < other.Km
}

// Approach returns the way from a truck's position to a job's origin, as [Rules.Reach] does.
func (r *Rules) Approach(truck *State, job *Job) Leg {
	return r.Reach(truck, &job.Origin, job.Origin.Craning)
}

// Measure sets the Haul and Deadline of a job that is being made.
func (r *Rules) Measure(job *Job) {
	out := r.Drive(&job.Origin, &job.Destination)
	job.Deadline = job.Due
	if job.AtDestination && !math.IsInf(out.Minutes, 1) {
		job.Deadline -= job.OriginHandling + out.Minutes
	}
	if job.Destination.LiveLoading {
		back := r.Drive(&job.Destination, job.End())
		out = Leg{out.Minutes + back.Minutes, out.Km + back.Km}
	}
	job.Haul = Leg{out.Minutes + job.Handling + job.OriginHandling, out.Km}
}

// A Trip is one truck doing one job.
type Trip struct {
	Depart float64
	// Empty is the way to the origin, with any stop for a chassis or a break.
	Empty         Leg
	Start, Finish float64
	// Measured is the moment that the deadline and the cut-off bound.
	Measured float64
	Lateness float64
	// Refusal says why the truck may not do it. The times hold all the same,
	// though they are infinite if there is no way.
	Refusal Refusal
}

// Wait returns the minutes spent at the origin before the job may start.
func (t Trip) Wait() float64 { return t.Start - (t.Depart + t.Empty.Minutes) }

// Cost returns what a trip adds to the day's cost, for the truck that would set off on it.
func (r *Rules) Cost(truck *State, job *Job, trip *Trip) float64 {
	return r.LatenessCost(job, trip.Lateness) + truck.Hire(trip.Empty.Km+job.Haul.Km)
}

// Price returns what [Rules.Do] would, and changes nothing.
func (r *Rules) Price(truck *State, job *Job, now float64) (trip Trip) {
	state := *truck
	r.Expect(&state, job, now, &trip)
	return trip
}

// Do takes a truck through a job, setting off as soon as it is free but not
// before now. Without an actual, that is what the truck may expect. Under
// [Rules.Basic] the caller sees to it that [Rules.Refuses] allows the truck's type.
func (r *Rules) Do(truck *State, job *Job, now float64, actual *Actual) (trip Trip) {
	if actual == nil {
		r.Expect(truck, job, now, &trip)
	} else {
		r.walkThrough(truck, job, now, actual, &trip)
	}
	return trip
}

// Expect is [Rules.Do] without an actual, into the caller's trip. Searches spend most of their time here.
func (r *Rules) Expect(truck *State, job *Job, now float64, trip *Trip) {
	if !r.Basic {
		r.walkThrough(truck, job, now, nil, trip)
		return
	}
	var empty Leg
	if truck.Chassis == job.Origin.Craning {
		empty = r.Drive(truck.At, &job.Origin)
	} else {
		empty = r.Approach(truck, job)
	}
	trip.add(empty, later(truck.Free, now), job)
	truck.finish(job, trip.Finish)
}

// ExpectBy is [Rules.Expect] under [Rules.Basic], for a caller that knows the way to the origin already.
func (r *Rules) ExpectBy(empty Leg, truck *State, job *Job, now float64, trip *Trip) {
	trip.add(empty, later(truck.Free, now), job)
	truck.finish(job, trip.Finish)
}

func (r *Rules) walkThrough(truck *State, job *Job, now float64, actual *Actual, trip *Trip) {
	w := walk{rules: r, actual: actual, State: *truck}
	w.Free, w.Used = later(truck.Free, now), true
	w.do(job, trip)
	trip.Refusal |= r.Refuses(truck.Type, job) | job.Bars(truck.TruckTerms)
	*truck = w.State

	// A truck takes on only what it can also come home from.
	if w.actual = nil; !w.surelyHome() {
		w.reach(&truck.Home, false)
		trip.Refusal |= w.overruns()
	}
}

// add is a walk on which nothing can intervene.
func (t *Trip) add(empty Leg, depart float64, job *Job) {
	start := later(depart+empty.Minutes, job.Earliest)
	t.Empty, t.Depart, t.Start, t.Refusal = empty, depart, start, Allowed
	t.Finish, t.Measured, t.Lateness = start+job.Haul.Minutes, start, job.Lateness(start)
}

// later is max for times, which are never NaN. The built-in takes three times as long to allow for that.
func later(a, b float64) float64 {
	if a > b {
		return a
	}
	return b
}

// Lateness returns the job's lateness, given the moment that its deadline bounds.
func (j *Job) Lateness(measured float64) float64 { return later(measured-j.Due, 0) }

// GoHome takes a truck home, by a terminal if it has a chassis to return. It
// returns the kilometres, and any limit that the truck's day has then overrun.
func (r *Rules) GoHome(truck *State, actual *Actual) (float64, Refusal) {
	w := walk{rules: r, actual: actual, State: *truck}
	w.reach(&truck.Home, false)
	*truck = w.State
	return w.km, w.overruns()
}
