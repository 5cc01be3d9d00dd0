package whatif

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
)

const (
	minutesPerDay = 1440
	// A day is cut into windows of two hours, or longer if that would make more than mostWindows.
	windowMinutes = 120
	mostWindows   = 8
	// jitter is how many minutes early or late a disruption may come. It keeps the
	// search from fitting the accidents of one exact timing.
	jitter = 20
)

// A window is a part of the day.
type window struct{ from, until float64 }

// windows cuts up the time from the first shift's start to the last deadline.
func windows(day *freight.Day) (all []window) {
	first, last := firstStart(day), 0.0
	for i := range day.Orders {
		last = max(last, day.Orders[i].Deadline)
	}
	length := max(windowMinutes, 60*math.Ceil((last-first)/mostWindows/60))
	for from := first; from < last || all == nil; from += length {
		all = append(all, window{from, from + length})
	}
	return all
}

func firstStart(day *freight.Day) float64 {
	return slices.MinFunc(day.Trucks, func(a, b freight.Truck) int { return cmp.Compare(a.Start, b.Start) }).Start
}

func clock(minutes float64) string { return dayfile.Date{}.Clock(minutes) }

func (w window) String() string { return "between " + clock(w.from) + " and " + clock(w.until) }

// jittered returns the window a few whole minutes earlier or later.
func (w window) jittered(rng *rand.Rand) window {
	shift := float64(rng.IntN(2*jitter+1) - jitter)
	return window{later(math.Round(w.from), shift), later(math.Round(w.until), shift)}
}

// moment returns a whole minute in the window.
func (w window) moment(rng *rand.Rand) float64 {
	return later(w.from, math.Floor(rng.Float64()*(w.until-w.from)))
}

// disruptionsOf returns all that may go wrong on a day. Each kind can strike each
// of its subjects once in each window, and costs 1.
func disruptionsOf(setup *freight.Setup, budget int, severity Severity) *catalogue {
	day, c := setup.Day, &catalogue{}
	c.Budgets = []int{budget}
	all := windows(day)
	each := func(kind string, severity float64, words string, strike func(window) change) {
		for _, w := range all {
			if severity > 0 {
				c.newColumn()
				c.offer(words+" "+w.String(), label{kind, words, w.String()}, 0, 1, strike(w))
			}
		}
	}
	types, trucks := trucksByType(day)
	for _, name := range types {
		n := min(severity.Broken, len(trucks[name]))
		each("breakdown", float64(n), counted(n, name+" truck")+" breaking down", func(w window) change { return breakdowns(trucks[name], n, w) })
	}
	zones, orders := ordersByZone(setup)
	for _, zone := range zones {
		n := int(math.Ceil(severity.Surge*float64(len(orders[zone])) - 1e-9))
		each("surge", float64(n), counted(n, "more "+zone+" order")+" falling due", func(w window) change { return surge(orders[zone], n, w) })
	}
	for i := range day.Terminals {
		words := fmt.Sprintf("%s holding each truck for %v minutes", terminalName(day, i), severity.Delay)
		each("delay", severity.Delay, words, func(w window) change { return delay(i, severity.Delay, w) })
	}
	each("slow roads", severity.Slowdown, fmt.Sprintf("roads %.0f%% slower", 100*severity.Slowdown), func(w window) change { return slowRoads(1-severity.Slowdown, w) })
	for _, zone := range zones {
		words := fmt.Sprintf("%v minutes' notice of the %s orders due", severity.Notice, zone)
		each("short notice", severity.Notice, words, func(w window) change { return shortNotice(orders[zone], severity.Notice, w) })
	}
	return c
}

func trucksByType(day *freight.Day) ([]string, map[string][]int) {
	return sortInto(len(day.Trucks), func(i int) string { return day.Trucks[i].Type })
}

// ordersByZone sorts the orders by the zone that decides which trucks may do them.
func ordersByZone(setup *freight.Setup) ([]string, map[string][]int) {
	return sortInto(len(setup.Jobs), func(i int) string {
		switch setup.Jobs[i].Type {
		case freight.PortZone:
			return freight.Port
		case freight.RegionZone:
			return freight.Region
		}
		return setup.Day.Orders[i].Origin.Zone
	})
}

func terminalName(day *freight.Day, i int) string {
	return cmp.Or(day.Terminals[i].Name, fmt.Sprintf("terminal %d", i+1))
}

// breakdowns stops n of some trucks, of those that no other breakdown has.
func breakdowns(trucks []int, n int, w window) change {
	return func(s *stage, rng *rand.Rand) {
		d, left := s.disruptions(), n
		d.Breakdowns = slices.Clip(d.Breakdowns)
		for _, i := range rng.Perm(len(trucks)) {
			id := s.Trucks[trucks[i]].ID
			if left > 0 && !slices.ContainsFunc(d.Breakdowns, func(b freight.Breakdown) bool { return b.Truck == id }) {
				d.Breakdowns, left = append(d.Breakdowns, freight.Breakdown{Truck: id, At: w.moment(rng)}), left-1
			}
		}
	}
}

// surge adds n copies of some orders, moved so that they fall due in a window.
func surge(orders []int, n int, w window) change {
	return func(s *stage, rng *rand.Rand) {
		for i := range n {
			o := s.Orders[orders[rng.IntN(len(orders))]]
			shift := math.Round(w.moment(rng) - o.Deadline)
			o.ID, o.After, o.Gap, o.Pinned = s.newID("surge", i+1), "", 0, ""
			o.Deadline, o.Cutoff = later(o.Deadline, shift), laterIfSet(o.Cutoff, shift)
			// A time of 0 means that there is none.
			for _, time := range []*float64{&o.Earliest, &o.Release} {
				if *time > 0 {
					*time = later(*time, shift)
				}
			}
			s.Orders = append(s.Orders, o)
		}
	}
}

func delay(terminal int, minutes float64, w window) change {
	return func(s *stage, rng *rand.Rand) {
		d, w := s.disruptions(), w.jittered(rng)
		d.Delays = append(slices.Clip(d.Delays), freight.TerminalDelay{Terminal: terminal + 1, From: w.from, Until: w.until, Minutes: minutes})
	}
}

// slowRoads multiplies the day's speeds in a window. Like them, it repeats daily.
func slowRoads(factor float64, w window) change {
	const slowest = 0.05
	return func(s *stage, rng *rand.Rand) {
		w, usual := w.jittered(rng), s.Rules.Speeds
		times := []float64{math.Mod(w.from, minutesPerDay), math.Mod(w.until, minutesPerDay)}
		for _, speed := range usual {
			times = append(times, speed.From)
		}
		slices.Sort(times)
		s.Rules.Speeds = nil
		for _, time := range slices.Compact(times) {
			speed := freight.Speed{From: time, Factor: factorAt(usual, time)}
			if math.Mod(time-math.Mod(w.from, minutesPerDay)+minutesPerDay, minutesPerDay) < w.until-w.from {
				speed.Factor = max(speed.Factor*factor, slowest)
			}
			s.Rules.Speeds = append(s.Rules.Speeds, speed)
		}
	}
}

// factorAt returns the factor at a time of day. Before the first speed, the last one still holds.
func factorAt(speeds []freight.Speed, time float64) float64 {
	if len(speeds) == 0 {
		return 1
	}
	factor := speeds[len(speeds)-1].Factor
	for _, speed := range speeds {
		if speed.From <= time {
			factor = speed.Factor
		}
	}
	return factor
}

// shortNotice holds back those of some orders that fall due in a window.
func shortNotice(orders []int, minutes float64, w window) change {
	return func(s *stage, rng *rand.Rand) {
		w := w.jittered(rng)
		for _, i := range orders {
			if o := &s.Orders[i]; o.Deadline >= w.from && o.Deadline < w.until {
				o.Release = max(o.Release, later(o.Deadline, -minutes))
			}
		}
	}
}
