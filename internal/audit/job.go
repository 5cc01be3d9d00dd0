package audit

import (
	"math"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/freight"
)

// A job is what is left to do of an order: all of it, or a recovery.
type job struct {
	*freight.Order
	// from is where the container stands. Without a destination, it only has to go back.
	from, destination, back *spot
	recovery                bool
	// known is the time from which its predecessor is expected to let it start, and ready the real one.
	known, ready float64
}

func (m *atlas) job(o *freight.Order) job {
	j := job{Order: o, from: &spot{Place: o.Origin}, destination: &spot{Place: o.Destination}}
	if o.Destination.Service == freight.LiveLoading {
		j.back = j.from
	}
	return j
}

// The milestones of a trip.
type milestones struct{ start, loaded, unloading, unloaded, finish float64 }

var calm = freight.Noise{Empty: 1, Loaded: 1, Handling: 1}

// do drives to a job and does it.
func (d *driver) do(j *job, noise freight.Noise) milestones {
	d.changeChassis(!j.recovery && j.Origin.Service == freight.Craning, j.from, noise.Empty)
	d.visit(freight.DrivingEmpty, j.from, noise.Empty)
	promised := j.known
	if d.actual {
		promised = min(promised, j.ready)
	}
	switch {
	case j.recovery:
		d.wait(OpeningHours, d.now)
	case promised > j.Earliest:
		d.wait(Chains, promised)
	default:
		d.wait(Earliest, j.Earliest)
	}
	if d.actual && j.ready > d.now {
		d.stay(freight.Held, Chains, j.ready)
		d.wait(OpeningHours, d.now)
	}
	return d.carry(j, noise)
}

// carry does a job from its start.
func (d *driver) carry(j *job, noise freight.Noise) (m milestones) {
	m.start = d.now
	if !j.recovery {
		d.stay(freight.Loading, Handling, d.now+j.Origin.Handling*noise.Handling)
	}
	m.loaded = d.now
	if j.destination != nil {
		d.visit(freight.DrivingLoaded, j.destination, noise.Loaded)
		d.wait(OpeningHours, d.now)
		m.unloading = d.now
		d.stay(freight.Unloading, Handling, d.now+(j.Handling+j.Destination.Handling)*noise.Handling)
	}
	m.unloaded = d.now
	if j.back != nil {
		activity := freight.DrivingBack
		if j.destination == nil {
			activity = freight.DrivingLoaded
		}
		d.visit(activity, j.back, noise.Loaded)
		d.wait(OpeningHours, d.now)
	}
	m.finish, d.chassis = d.now, j.Destination.Service == freight.Craning
	return m
}

// bound returns the milestone that the deadline and the cut-off apply to.
func (j *job) bound(m milestones) float64 {
	if j.DeadlineAt == freight.AtDestination {
		return m.unloading
	}
	return m.start
}

func (j *job) missesCutoff(m milestones) bool {
	return j.Cutoff != nil && j.bound(m) > *j.Cutoff+slack
}

func (d *driver) pastShift() bool { return d.truck.End != nil && d.now > *d.truck.End+slack }
func (d *driver) pastLimit() bool { return d.euHours && d.driven > 540+slack }

// obstacles returns the rules that keep a truck from setting off for a job, by what it can know then.
func (d driver) obstacles(j *job, now float64) (rules []Rule) {
	add := func(rule Rule, broken bool) {
		if broken {
			rules = append(rules, rule)
		}
	}
	t := d.truck
	lacks := func(skill string) bool {
		return !slices.ContainsFunc(t.Skills, func(has string) bool { return strings.EqualFold(has, skill) })
	}
	needsChassis := j.Destination.Service == freight.Craning || !j.recovery && j.Origin.Service == freight.Craning
	add(Pins, !j.recovery && j.Pinned != "" && j.Pinned != t.ID)
	add(Zones, !mayVisit(t, j.Origin.Zone) || !mayVisit(t, j.Destination.Zone))
	add(Skills, slices.ContainsFunc(j.Skills, lacks))
	add(Forbidden, slices.Contains(j.Forbidden, t.ID))
	add(Chassis, needsChassis && !slices.ContainsFunc(d.terminals, func(s spot) bool { return mayVisit(t, s.Zone) }))

	d = d.from(now, false)
	m := d.do(j, calm)
	d.goHome()
	add(Roads, d.lost || math.IsInf(d.now, 1))
	add(ShiftEnd, d.pastShift())
	add(DrivingLimit, d.pastLimit())
	add(Cutoff, !j.recovery && j.missesCutoff(m))
	return rules
}
