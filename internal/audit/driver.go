package audit

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// A stance is how a truck stands at some moment.
type stance struct {
	at      *spot
	now     float64
	chassis bool
	// driven counts all day, and stint since the last full break.
	driven, stint float64
	// split is true once the first part of a split break has been taken.
	split bool
	// lost is true once it has needed a road that does not exist.
	lost bool
}

// A step is a stretch of one activity, and the rule that calls for it.
type step struct {
	activity freight.Activity
	rule     Rule
	before   stance
	end, km  float64
	to       *spot
}

func (s *step) driving() bool {
	return s.activity == freight.DrivingEmpty || s.activity == freight.DrivingLoaded || s.activity == freight.DrivingBack
}

// A driver takes a truck through the rules step by step, and keeps a log.
type driver struct {
	*atlas
	stance
	truck *freight.Truck
	log   []step
	// actual is false for a forecast, which knows of no delays.
	actual bool
}

func (m *atlas) fresh(t *freight.Truck) driver {
	return driver{atlas: m, truck: t, stance: stance{at: &spot{Place: t.Home}, now: t.Start}}
}

// from returns a copy with an empty log that sets off at a time, or as soon after as it is free.
func (d driver) from(now float64, actual bool) driver {
	d.now, d.log, d.actual = max(d.now, now), nil, actual
	return d
}

func (d *driver) stay(activity freight.Activity, rule Rule, until float64) {
	if until = exact(until); until > d.now {
		d.log = append(d.log, step{activity: activity, rule: rule, before: d.stance, end: until, to: d.at})
		d.now = until
	}
}

func (d *driver) breakDue() float64 {
	if d.split {
		return 30
	}
	return 45
}

// wait waits until a known time and then until the place is open, which counts as one rest.
func (d *driver) wait(rule Rule, until float64) {
	if until <= d.now {
		rule, until = OpeningHours, d.now
	}
	until = d.at.opening(until)
	minutes := until - d.now + slack
	d.stay(freight.Waiting, rule, until)
	if minutes >= d.breakDue() {
		d.stint, d.split = 0, false
	} else if minutes >= 15 && d.stint > 0 {
		d.split = true
	}
}

func (d *driver) drive(activity freight.Activity, to *spot, noise float64) {
	from, leg := d.at, d.leg(d.at, to)
	if math.IsInf(leg.Minutes, 1) {
		d.at, d.lost = to, true
		return
	}
	whole := leg.Minutes * noise
	for left := whole; left > 0; {
		if d.euHours && d.stint >= 270-slack {
			d.stay(freight.Resting, Breaks, d.now+d.breakDue())
			d.stint, d.split = 0, false
		}
		factor, until := d.speed(d.now)
		minutes := until - d.now
		if d.euHours {
			minutes = min(minutes, 270-d.stint)
		}
		covered, next := minutes*factor, to
		if covered >= left-slack {
			covered, minutes = left, left/factor
		} else {
			next = between(from, to, 1-(left-covered)/whole)
		}
		end := exact(d.now + minutes)
		d.log = append(d.log, step{activity, Driving, d.stance, end, leg.Km * covered / whole, next})
		d.at, d.now, d.driven, d.stint = next, end, d.driven+minutes, d.stint+minutes
		left -= covered
	}
	d.at = to
}

func between(from, to *spot, share float64) *spot {
	return &spot{freight.Place{Lat: from.Lat + share*(to.Lat-from.Lat), Lon: from.Lon + share*(to.Lon-from.Lon)}, true}
}

// visit drives to an end of an order or to a terminal, and sits out any delay there.
func (d *driver) visit(activity freight.Activity, to *spot, noise float64) {
	d.drive(activity, to, noise)
	if d.actual {
		d.stay(freight.Held, Delays, d.now+d.delay(to, d.now))
	}
}

// changeChassis collects or leaves a chassis, if the truck needs to on its way to
// a spot. Of terminals that get it there equally soon, it takes the shorter way.
func (d *driver) changeChassis(wanted bool, onTo *spot, noise float64) {
	if d.chassis == wanted {
		return
	}
	var best *spot
	soonest, shortest := never, never
	for i := range d.terminals {
		terminal, trial := &d.terminals[i], d.from(d.now, false)
		trial.changeAt(terminal, 1)
		trial.drive(freight.DrivingEmpty, onTo, 1)
		km := d.leg(d.at, terminal).Km + d.leg(terminal, onTo).Km
		better := trial.now < soonest-hair || trial.now < soonest+hair && km < shortest-hair
		if better && !trial.lost && mayVisit(d.truck, terminal.Zone) {
			best, soonest, shortest = terminal, trial.now, km
		}
	}
	if best == nil {
		d.lost = true
		return
	}
	first := len(d.log)
	d.changeAt(best, noise)
	if d.log[first].driving() {
		d.log[first].rule = Chassis
	}
}

func (d *driver) changeAt(terminal *spot, noise float64) {
	d.visit(freight.DrivingEmpty, terminal, noise)
	d.wait(OpeningHours, d.now)
	d.stay(freight.ChangingChassis, Chassis, d.now+15)
	d.chassis = !d.chassis
}

func (d *driver) goHome() {
	home := &spot{Place: d.truck.Home}
	d.changeChassis(false, home, 1)
	d.drive(freight.DrivingEmpty, home, 1)
}

// halt stops the truck at a moment of its log, and forgets the rest.
func (d *driver) halt(now float64) {
	i := slices.IndexFunc(d.log, func(s step) bool { return s.end > now })
	s := &d.log[i]
	minutes := now - s.before.now
	share := minutes / (s.end - s.before.now)
	d.stance, d.log = s.before, d.log[:i+1]
	if s.driving() && minutes > 0 {
		d.at, d.driven, d.stint = between(d.at, s.to, share), d.driven+minutes, d.stint+minutes
	}
	d.now, s.end, s.km, s.to = now, now, s.km*share, d.at
}
