package desk

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
)

// A clockChange is the start or the end of summer time: from minute At, the clocks are
// Ahead of the minutes that have elapsed since midnight. The zero value is no change.
//
// The roster and the orders hold shifts, opening hours and speeds as the clocks show them,
// since they recur from date to date. Everything else is elapsed time.
type clockChange struct {
	At    float64 `json:"at"`
	Ahead float64 `json:"ahead"`
}

// changeAfter returns the change in the week from a midnight.
func changeAfter(midnight time.Time) clockChange {
	date, at := dayfile.Date{Midnight: midnight, Zone: midnight.Location()}, 0.0
	if _, end := midnight.ZoneBounds(); date.ClockMinutes(0) == 0 && !end.IsZero() {
		at = end.Sub(midnight).Minutes()
	}
	if ahead := float64(date.ClockMinutes(at)) - at; ahead != 0 && at <= 7*minutesPerDay {
		return clockChange{at, ahead}
	}
	return clockChange{}
}

// Shown returns what the clocks show, in minutes from 00:00, some minutes after a midnight.
func Shown(midnight time.Time, minutes float64) float64 { return changeAfter(midnight).shown(minutes) }

func (c clockChange) shown(elapsed float64) float64 {
	if elapsed < c.At {
		return elapsed
	}
	return elapsed + c.Ahead
}

// elapsed returns when the clocks first show a time, or skip it.
func (c clockChange) elapsed(shown float64) float64 {
	if shown < c.At {
		return shown
	}
	return max(shown-c.Ahead, c.At)
}

// withShift returns a truck with its start and its end converted.
func withShift(t freight.Truck, convert func(float64) float64) freight.Truck {
	if t.Start = convert(t.Start); t.End != nil {
		t.End = new(convert(*t.End))
	}
	return t
}

// A cycle fits daily times to [freight.Rules], which repeat them every 1440 minutes. Across
// a change that can be right for only one day, the one from the minute since.
type cycle struct {
	clockChange
	since float64
}

// cycleAt returns a cycle that is right from the trips in progress until 18 hours ahead, and for good once the change is past.
func (c clockChange) cycleAt(now float64) cycle {
	const behind = 4 * 60
	if c.Ahead == 0 {
		return cycle{}
	}
	return cycle{c, min(max(60*math.Floor(now/60)-behind, c.At-minutesPerDay), c.At)}
}

// next returns when a daily time first comes round.
func (c cycle) next(daily float64) float64 {
	at := daily + minutesPerDay*math.Ceil((c.shown(c.since)-daily)/minutesPerDay)
	if c.since >= c.At {
		return at - c.Ahead
	}
	return min(c.elapsed(at), c.since+minutesPerDay-1)
}

func withinDay(minutes float64) float64 {
	return minutes - minutesPerDay*math.Floor(minutes/minutesPerDay)
}

func (c cycle) hours(opens, closes float64) (float64, float64) {
	if c.Ahead == 0 || withinDay(closes-opens) == 0 {
		return opens, closes
	}
	from, until := withinDay(c.next(opens)), withinDay(c.next(closes))
	if from == until && withinDay(closes-opens) < minutesPerDay/2 {
		return opens, closes // Its short hours have vanished, and equal ones would mean that it never closes.
	}
	return from, until
}

func (c cycle) order(o freight.Order) freight.Order {
	o.Origin.Opens, o.Origin.Closes = c.hours(o.Origin.Opens, o.Origin.Closes)
	o.Destination.Opens, o.Destination.Closes = c.hours(o.Destination.Opens, o.Destination.Closes)
	return o
}

func (c cycle) speeds(speeds []freight.Speed) []freight.Speed {
	if c.Ahead == 0 {
		return speeds
	}
	speeds = slices.Clone(speeds)
	// Of those that fall together, the last on the clock holds.
	after := func(s freight.Speed) float64 { return withinDay(s.From - c.shown(c.since)) }
	slices.SortFunc(speeds, func(a, b freight.Speed) int { return cmp.Compare(after(b), after(a)) })
	for i := range speeds {
		speeds[i].From = min(withinDay(c.next(speeds[i].From)), minutesPerDay-1)
	}
	return tidySpeeds(speeds)
}

// tidySpeeds puts speeds in order, and keeps the first of any that begin together.
func tidySpeeds(speeds []freight.Speed) []freight.Speed {
	slices.SortStableFunc(speeds, func(a, b freight.Speed) int { return cmp.Compare(a.From, b.From) })
	return slices.CompactFunc(speeds, func(a, b freight.Speed) bool { return a.From == b.From })
}

// fit converts rules that are not yet shared.
func (c cycle) fit(rules *freight.Rules) {
	rules.Speeds, rules.Terminals = c.speeds(rules.Speeds), slices.Clone(rules.Terminals)
	for i := range rules.Terminals {
		stop := &rules.Terminals[i]
		opens, closes := c.hours(float64(stop.Opens), float64(stop.Closes))
		stop.Opens, stop.Closes = float32(opens), float32(closes)
	}
}

// wholeDate returns the cycle of a day file. From 01:00, it reaches the end of a date of 25 hours.
func (c clockChange) wholeDate() cycle { return cycle{c, min(60, c.At)} }

// elapse converts a day to elapsed time throughout, as a day file has it. It leaves the lists that the day had alone.
func (c clockChange) elapse(day *freight.Day) {
	if c.Ahead == 0 {
		return
	}
	whole := c.wholeDate()
	convertFleet(day, c.elapsed, whole.hours)
	day.Rules.Speeds, day.Orders = whole.speeds(day.Rules.Speeds), slices.Clone(day.Orders)
	for i, o := range day.Orders {
		day.Orders[i] = whole.order(o)
	}
}

// show undoes [clockChange.elapse] for a day's fleet.
func (c clockChange) show(fleet *freight.Day) {
	if c.Ahead == 0 {
		return
	}
	since := c.wholeDate().since
	daily := func(elapsed float64) float64 {
		if c.At >= minutesPerDay || since+withinDay(elapsed-since) < c.At {
			return elapsed
		}
		return withinDay(elapsed + c.Ahead)
	}
	convertFleet(fleet, c.shown, func(opens, closes float64) (float64, float64) {
		if from, until := daily(opens), daily(closes); from != until {
			return from, until
		}
		return opens, closes
	})
	speeds := slices.Clone(fleet.Rules.Speeds)
	for i := range speeds {
		speeds[i].From = daily(speeds[i].From)
	}
	fleet.Rules.Speeds = tidySpeeds(speeds)
}

// convertFleet replaces a day's trucks and terminals with ones whose shifts and opening hours are converted.
func convertFleet(day *freight.Day, moment func(float64) float64, hours func(opens, closes float64) (float64, float64)) {
	day.Terminals, day.Trucks = slices.Clone(day.Terminals), slices.Clone(day.Trucks)
	for i := range day.Terminals {
		p := &day.Terminals[i]
		p.Opens, p.Closes = hours(p.Opens, p.Closes)
	}
	for i, t := range day.Trucks {
		day.Trucks[i] = withShift(t, moment)
	}
}

// fresh returns a truck at home, at the start of its shift so many dates on.
func (d *Desk) fresh(number int32, dates float64) freight.State {
	state := d.intake.Trucks[number]
	if dates == 0 && d.roster.Clocks.Ahead == 0 {
		return state
	}
	terms := *state.TruckTerms
	terms.ShiftEnd = d.roster.Clocks.elapsed(terms.ShiftEnd + dates*minutesPerDay)
	state.Free, state.TruckTerms = d.roster.Clocks.elapsed(state.Free+dates*minutesPerDay), &terms
	return state
}

// followClocks moves the cycle on, which it does each hour in the day before a change.
func (d *Desk) followClocks() {
	was := d.cycle
	if d.cycle = d.roster.Clocks.cycleAt(d.Now()); d.cycle != was && !d.rules.Basic {
		d.enrol(d.intake)
		d.doubt()
	}
}
