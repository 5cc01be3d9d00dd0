package freight

import (
	"math"
	"sort"
)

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
