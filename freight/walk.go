package freight

import (
	"math"
)

const minutesPerDay = 1440

// The EU's limits on driving time, in minutes.
const (
	MaxStint      = 270
	MaxDriving    = 540
	FullBreak     = 45
	FirstOfSplit  = 15
	SecondOfSplit = 30
)

// hair is more than rounding adds to a time or a distance, and less than anything real.
const hair = 1e-9

// tidy returns a time that is a hair off a whole second as that second, so that
// rounding never decides whether a truck makes a closing time or a limit.
func tidy(minutes float64) float64 {
	const allWhole = 3 << 51 // Adding this rounds a fraction away.
	seconds := float64(minutes * 60)
	if whole := seconds + allWhole - allWhole; (seconds-whole)*(seconds-whole) < 60*hair*60*hair {
		return whole / 60
	}
	return minutes
}

// An Actual is how a trip really goes. It is the world's, never a truck's.
type Actual struct {
	// Empty, Loaded and Handling multiply the expected times.
	Empty, Loaded, Handling float64
	// Promised is when the container is expected to be ready, and NotBefore when it really is.
	Promised, NotBefore float64
	Delays              []TerminalDelay
	// Segments gets what the truck does, step by step.
	Segments []Segment
	// Unloaded gets the time at which handling at the destination is over.
	Unloaded float64
	// Outlook gets how the truck, at the job's start, may expect to stand at its finish.
	Outlook State
}

// AsExpected returns an Actual in which nothing goes wrong, for its segments.
func AsExpected() Actual { return Actual{Empty: 1, Loaded: 1, Handling: 1} }

// A walk takes a truck through a trip under all the rules, one step at a time.
// Its state's Free is the clock. Where there is no way, that becomes infinite,
// and every further step is skipped.
type walk struct {
	rules  *Rules
	actual *Actual
	State
	km float64
	// midLeg is true once the truck has left At, until it reaches the next stop.
	midLeg bool
}

func (w *walk) lost() bool { return w.Free > math.MaxFloat64 }

func (w *walk) do(job *Job, trip *Trip) {
	ready := job.Earliest
	trip.Depart, trip.Refusal = w.Free, Allowed
	if w.actual != nil {
		ready = max(ready, min(w.actual.Promised, w.actual.NotBefore))
	}
	w.reach(&job.Origin, job.Origin.Craning)
	trip.Empty = Leg{w.Free - trip.Depart, w.km}
	w.enter(ready)
	if w.actual != nil {
		if w.actual.NotBefore > w.Free {
			// Nobody knows how much longer an overdue container will be, so this is not rest.
			w.spend(Held, w.actual.NotBefore-w.Free)
			w.Free = w.actual.NotBefore
			w.wait(0)
		}
		forecast := walk{rules: w.rules, State: w.State}
		forecast.carry(job, &Trip{})
		w.actual.Outlook = forecast.State
	}
	w.carry(job, trip)
}

// carry does a job from its start, and fills in the rest of the trip.
func (w *walk) carry(job *Job, trip *Trip) {
	trip.Start, trip.Measured = w.Free, w.Free
	w.spend(Loading, job.OriginHandling)

	w.drive(&job.Destination, DrivingLoaded)
	w.enter(0)
	if job.AtDestination {
		trip.Measured = w.Free
	}
	w.spend(Unloading, job.Handling)
	if w.actual != nil {
		w.actual.Unloaded = w.Free
	}
	if job.Destination.LiveLoading {
		w.drive(job.End(), DrivingBack)
		w.enter(0)
	}
	w.Chassis = job.Destination.Craning
	trip.Finish, trip.Lateness = w.Free, job.Lateness(trip.Measured)
	if trip.Measured > job.Cutoff && !w.lost() {
		trip.Refusal = PastCutoff
	}
}

// overruns returns the limits that a walk that has come home has broken.
func (w *walk) overruns() (refusal Refusal) {
	if w.lost() {
		return Unreachable
	}
	if w.Driven > MaxDriving {
		refusal |= PastDrivingLimit
	}
	if w.Free > w.ShiftEnd {
		refusal |= PastShiftEnd
	}
	return refusal
}

// enter waits, where the truck has just arrived, for any delay there, for the
// time ready, and for the place to open.
func (w *walk) enter(ready float64) {
	if ready > w.Free || w.At.Opens != w.At.Closes || w.actual != nil || w.rules.Holdups != nil {
		w.queue(ready)
	}
}

func (w *walk) queue(ready float64) {
	if w.lost() {
		return
	}
	if w.actual != nil {
		held := 0.0
		for _, d := range w.actual.Delays {
			if w.rules.Terminals[d.Terminal-1].Point == w.At.Point && d.From <= w.Free && w.Free < d.Until {
				held += d.Minutes
			}
		}
		w.spend(Held, held)
	}
	if len(w.rules.Holdups) > 0 {
		ready = w.sitOut(ready)
	}
	w.wait(ready)
}

// wait rests until the time ready, and then until the place is open.
func (w *walk) wait(ready float64) {
	if until := w.At.nextOpen(later(w.Free, ready)); until > w.Free {
		if w.actual != nil {
			w.record(Waiting, until-w.Free, w.At.position(), w.At.position(), 0)
		}
		w.rest(until - w.Free)
		w.Free = until
	}
}

// nextOpen returns the first moment from now at which the stop is open.
func (s *Stop) nextOpen(now float64) float64 {
	if s.Opens == s.Closes {
		return now
	}
	opens, hours := float64(s.Opens), float64(s.Closes)-float64(s.Opens)
	if hours < 0 {
		hours += minutesPerDay
	}
	opened := opens + minutesPerDay*math.Floor((now-opens)/minutesPerDay)
	if now <= opened+hours {
		return now
	}
	return opened + minutesPerDay
}

// spend passes time that is neither driving nor rest.
func (w *walk) spend(activity Activity, minutes float64) {
	if w.actual != nil && minutes > 0 && !w.lost() {
		if activity == Loading || activity == Unloading {
			minutes *= w.actual.Handling
		}
		w.record(activity, minutes, w.At.position(), w.At.position(), 0)
	}
	w.Free = tidy(w.Free + minutes)
}

func (w *walk) breakOwed() float64 {
	if w.SplitBreak {
		return SecondOfSplit
	}
	return FullBreak
}

// rest passes time that counts towards the driver's break.
func (w *walk) rest(minutes float64) {
	w.Free, minutes = tidy(w.Free+minutes), minutes+hair
	switch {
	case minutes >= w.breakOwed():
		w.SinceBreak, w.SplitBreak = 0, false
	case minutes >= FirstOfSplit && w.SinceBreak > 0:
		w.SplitBreak = true
	}
}

// record notes a step that is about to be taken, if anyone is listening.
func (w *walk) record(activity Activity, minutes float64, from, to Position, km float64) {
	if w.actual != nil {
		w.actual.Segments = append(w.actual.Segments, Segment{
			Activity: activity, Begin: w.Free, End: tidy(w.Free + minutes), From: from, To: to, Km: km,
			before: w.State, midLeg: w.midLeg,
		})
	}
}
