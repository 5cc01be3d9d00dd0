package freight

import (
	"math"
	"sort"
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

// surelyHome reports whether the way home is so far within the limits that it need not be walked.
func (w *walk) surelyHome() bool {
	if w.Chassis || w.rules.Roads != nil || w.rules.Speeds != nil || w.lost() {
		return false
	}
	minutes := -later(w.Driven-MaxDriving, w.Free+2*FullBreak-w.ShiftEnd)
	return w.At.surelyWithin(minutes, &w.Home.Point)
}

// reach drives empty to goal, by the terminal that is expected to be quickest if
// a chassis must be collected or left.
func (w *walk) reach(goal *Stop, chassis bool) {
	if chassis == w.Chassis || w.lost() {
		w.drive(goal, DrivingEmpty)
	} else {
		w.detour(goal)
	}
}

func (w *walk) detour(goal *Stop) {
	via, fastest := int32(Nobody), 1.0
	best := walk{rules: w.rules, State: w.State, km: math.Inf(1)}
	best.Free = math.Inf(1)
	for _, change := range w.rules.Speeds {
		fastest = max(fastest, change.Factor)
	}
	// spare is the most minutes of driving, at the usual speed, in which a way can still be the best.
	spare := math.Inf(1)
	w.rules.detours(w.At, goal, func(i int32) float64 {
		terminal := &w.rules.Terminals[i]
		if !MayVisit(w.Type, terminal.Zone) {
			return spare
		}
		in, out := w.rules.Drive(w.At, terminal), w.rules.Drive(terminal, goal)
		if in.Minutes+out.Minutes > spare+1e4*hair {
			return spare
		}
		trial := walk{rules: w.rules, State: w.State}
		trial.goBy(in, terminal, out, goal)
		shorter := trial.km < best.km-hair || trial.km < best.km+hair && i < via
		if !trial.lost() && (trial.Free < best.Free-hair || trial.Free < best.Free+hair && shorter) {
			via, best, spare = i, trial, (trial.Free+hair-w.Free-ChassisMinutes)*fastest
		}
		return spare
	})
	if via == Nobody || w.actual == nil {
		w.State, w.km = best.State, w.km+best.km
		return
	}
	terminal := &w.rules.Terminals[via]
	w.goBy(w.rules.Drive(w.At, terminal), terminal, w.rules.Drive(terminal, goal), goal)
}

func (w *walk) goBy(in Leg, terminal *Stop, out Leg, goal *Stop) {
	w.cover(in, terminal, DrivingEmpty)
	w.enter(0)
	w.spend(ChangingChassis, ChassisMinutes)
	w.Chassis = !w.Chassis
	w.cover(out, goal, DrivingEmpty)
}

// drive goes straight to a stop.
func (w *walk) drive(to *Stop, activity Activity) { w.cover(w.rules.Drive(w.At, to), to, activity) }

// cover drives a leg. Searches spend most of their time on those that take one stretch.
func (w *walk) cover(leg Leg, to *Stop, activity Activity) {
	w.km += leg.Km
	if w.actual != nil || w.rules.Speeds != nil || w.SinceBreak+leg.Minutes > MaxStint-1 {
		w.coverInStretches(leg, to, activity)
		return
	}
	if w.At = to; leg.Minutes > 0 {
		w.steer(leg.Minutes)
	}
}

// steer passes time at the wheel.
func (w *walk) steer(minutes float64) {
	if w.Free = tidy(w.Free + minutes); w.rules.EUHours {
		w.Driven, w.SinceBreak = tidy(w.Driven+minutes), w.SinceBreak+minutes
	}
}

// coverInStretches drives a leg through changes of speed, and with any breaks that fall due.
func (w *walk) coverInStretches(leg Leg, to *Stop, activity Activity) {
	from := w.At
	if math.IsInf(leg.Minutes, 1) || w.lost() {
		w.At, w.Free = to, math.Inf(1)
		return
	}
	if w.actual != nil && activity == DrivingEmpty {
		leg.Minutes *= w.actual.Empty
	} else if w.actual != nil {
		leg.Minutes *= w.actual.Loaded
	}
	if leg.Minutes == 0 && leg.Km > 0 {
		w.record(activity, 0, from.position(), to.position(), leg.Km)
	}
	here := from.position()
	for left := leg.Minutes; left > 0; {
		if w.SinceBreak >= MaxStint {
			w.record(Resting, w.breakOwed(), here, here, 0)
			w.rest(w.breakOwed())
		}
		factor, change := w.rules.speedAt(w.Free)
		minutes, covered := left/factor, left
		limit := change - w.Free
		if w.rules.EUHours {
			limit = min(limit, MaxStint-w.SinceBreak)
		}
		// The margin keeps rounding from leaving a sliver of the leg for after a break.
		if minutes > limit+hair {
			minutes, covered = limit, limit*factor
		}
		left -= covered
		if w.actual != nil {
			there := from.position().towards(to.position(), 1-left/leg.Minutes)
			w.record(activity, minutes, here, there, leg.Km*covered/leg.Minutes)
			here = there
		}
		w.steer(minutes)
		if w.midLeg = true; w.SinceBreak > MaxStint-hair {
			w.SinceBreak = MaxStint
		}
	}
	w.At, w.midLeg = to, false
}

// speedAt returns the speed factor at a time, and when it next changes. Since a
// truck changes speed as the clock passes that time, wherever it is, one that
// leaves later never overtakes it.
func (r *Rules) speedAt(now float64) (factor, until float64) {
	n := len(r.Speeds)
	if n == 0 {
		return 1, math.Inf(1)
	}
	now += 1e-7 // a clock that rounding has left just short of a change counts as past it
	midnight := minutesPerDay * math.Floor(now/minutesPerDay)
	next := sort.Search(n, func(i int) bool { return midnight+r.Speeds[i].From > now })
	if next == n {
		return r.Speeds[n-1].Factor, midnight + minutesPerDay + r.Speeds[0].From
	}
	return r.Speeds[(next+n-1)%n].Factor, midnight + r.Speeds[next].From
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
