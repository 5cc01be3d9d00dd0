package audit_test

import (
	"errors"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/audit"
	"github.com/dray-fleet/dray/policy"
)

type (
	day         = freight.Day
	plan        = freight.Plan
	disruptions = freight.Disruptions
)

// The legs of a plain day.
const (
	factoryToShop = 1*3 + 2
	shopToFactory = 2*3 + 1
)

// plainDay has a depot, a factory and a shop, an hour apart. Its one truck does O1
// from minute 60 to 150, half an hour late, and O2 until 210, and is home at 270.
func plainDay() *day {
	place := func(lat float64) freight.Place {
		return freight.Place{Lat: lat, Lon: 5, Zone: freight.Region, Service: freight.Decoupling}
	}
	depot, factory, shop := place(51), place(51.1), place(51.2)
	d := &day{
		Terminals: []freight.Place{depot},
		Trucks:    []freight.Truck{{ID: "T1", Type: freight.Region, Home: depot}},
		Orders: []freight.Order{
			{ID: "O1", Origin: factory, Destination: shop, Deadline: 30, Handling: 30},
			{ID: "O2", Origin: shop, Destination: factory, Deadline: 600},
		},
	}
	hour := freight.Leg{Minutes: 60, Km: 50}
	d.Roads = &freight.Roads{Sites: d.Sites(), Legs: []freight.Leg{{}, hour, hour, hour, {}, hour, hour, hour, {}}}
	return d
}

func twoTrucks(d *day) {
	d.Trucks = append(d.Trucks, freight.Truck{ID: "T2", Type: freight.Region, Home: d.Trucks[0].Home})
}

func euHours(d *day) { d.Rules.Hours = freight.EUHours }

func haul(minutes float64) func(*day) {
	return func(d *day) { d.Roads.Legs[factoryToShop].Minutes = minutes }
}

func noise(empty, loaded, handling float64) func(*day) {
	return func(d *day) {
		d.Disruptions = &disruptions{Noise: []freight.Noise{{Order: "O1", Empty: empty, Loaded: loaded, Handling: handling}}}
	}
}

func breakdown(at float64) func(*day) {
	return func(d *day) { d.Disruptions = &disruptions{Breakdowns: []freight.Breakdown{{Truck: "T1", At: at}}} }
}

func cancellation(order string, at float64) func(*day) {
	return func(d *day) {
		d.Disruptions = &disruptions{Cancellations: []freight.Cancellation{{Order: order, At: at}}}
	}
}

func all(changes ...func(*day)) func(*day) {
	return func(d *day) {
		for _, change := range changes {
			change(d)
		}
	}
}

var plain = all()

func chained(d *day)     { d.Orders[1].After = "O1" }
func needsReefer(d *day) { d.Orders[1].Skills = []string{"reefer"} }

// audited runs one day, lets the plan be tampered with, and audits it as that of another.
func audited(t *testing.T, run, claimed func(*day), tamper func(*plan)) error {
	played, told := plainDay(), plainDay()
	run(played)
	claimed(told)
	p := trial{T: t, options: optionsFor(t, policy.BaselineName, 0)}.run(played)
	tamper(p)
	return audit.Check(told, p)
}

func wantBreach(t *testing.T, honest, planted error, rule audit.Rule) {
	t.Helper()
	if honest != nil {
		t.Errorf("the honest plan is faulted: %v", honest)
	}
	if breach, ok := errors.AsType[*audit.Breach](planted); !ok || breach.Rule != rule {
		t.Errorf("got %v; want a breach of %q", planted, rule)
	}
}

// Each case plays a simulator that overlooks one thing about the day.
func TestOverlookedRulesAreCaught(t *testing.T) {
	for _, c := range []struct {
		name             string
		rule             audit.Rule
		seen, overlooked func(*day)
	}{
		{"release", audit.Release, plain, func(d *day) { d.Orders[0].Release = 10 }},
		{"shift start", audit.OneAtATime, plain, func(d *day) { d.Trucks[0].Start = 10 }},
		{"port", audit.Zones, plain, func(d *day) { d.Orders[0].Destination.Zone = freight.Port }},
		{"terminal's zone", audit.Zones, plain, func(d *day) { d.Trucks[0].Type = "terminal-a" }},
		{"skill", audit.Skills, plain, needsReefer},
		{"pin", audit.Pins, twoTrucks, func(d *day) { d.Orders[0].Pinned = "T2" }},
		{"forbidden truck", audit.Forbidden, plain, func(d *day) { d.Orders[0].Forbidden = []string{"T1"} }},
		{"missing road", audit.Roads, plain, func(d *day) { d.Roads.Legs[shopToFactory] = freight.NoRoad() }},
		{"road's time", audit.Driving, plain, haul(61)},
		{"road's length", audit.Driving, plain, func(d *day) { d.Roads.Legs[factoryToShop].Km++ }},
		{"estimate", audit.Driving, plain, func(d *day) { d.Roads = nil }},
		{"speeds", audit.Driving, plain, func(d *day) { d.Rules.Speeds = []freight.Speed{{From: 0, Factor: 1}, {From: 90, Factor: 0.5}} }},
		{"way back", audit.Driving, plain, func(d *day) { d.Orders[0].Destination.Service = freight.LiveLoading }},
		{"chassis to collect", audit.Chassis, plain, func(d *day) { d.Orders[0].Origin.Service = freight.Craning }},
		{"chassis to return", audit.Chassis, plain, func(d *day) { d.Orders[1].Destination.Service = freight.Craning }},
		{"earliest", audit.Earliest, plain, func(d *day) { d.Orders[1].Earliest = 151 }},
		{"origin's opening", audit.OpeningHours, plain, func(d *day) { d.Orders[0].Origin.Opens = 61 }},
		{"destination's closing", audit.OpeningHours, plain, func(d *day) { d.Orders[0].Destination.Closes = 119 }},
		{"handling at the origin", audit.Handling, plain, func(d *day) { d.Orders[0].Origin.Handling = 5 }},
		{"handling at the destination", audit.Handling, plain, func(d *day) { d.Orders[0].Destination.Handling = 5 }},
		{"break in mid-leg", audit.Breaks, haul(240), euHours},
		{"second part of a split break", audit.Breaks, all(haul(210), func(d *day) { d.Orders[1].Earliest = 320 }), euHours},
		{"nine hours", audit.DrivingLimit, haul(430), euHours},
		{"way home within the shift", audit.ShiftEnd, plain, func(d *day) { d.Trucks[0].End = new(269.0) }},
		{"cut-off", audit.Cutoff, plain, func(d *day) { d.Orders[0].Cutoff = new(59.0) }},
		{"cut-off at the destination", audit.Cutoff, func(d *day) { d.Orders[0].Cutoff = new(119.0) }, func(d *day) { d.Orders[0].DeadlineAt = freight.AtDestination }},
		{"deadline at the destination", audit.Lateness, plain, func(d *day) { d.Orders[0].DeadlineAt = freight.AtDestination }},
		{"predecessor", audit.Chains, twoTrucks, chained},
		{"gap", audit.Chains, chained, func(d *day) { d.Orders[1].Gap = 10 }},
		{"noise when empty", audit.Driving, plain, noise(1.1, 1, 1)},
		{"noise when loaded", audit.Driving, plain, noise(1, 1.1, 1)},
		{"noise in handling", audit.Handling, plain, noise(1, 1, 1.1)},
		{"terminal delay", audit.Delays, func(d *day) { d.Terminals[0] = d.Orders[0].Origin }, func(d *day) {
			d.Disruptions = &disruptions{Delays: []freight.TerminalDelay{{Terminal: 1, From: 60, Until: 61, Minutes: 5}}}
		}},
		{"breakdown on a trip", audit.Breakdowns, twoTrucks, breakdown(90)},
		{"breakdown between trips", audit.Breakdowns, plain, breakdown(150)},
		{"cancellation on the board", audit.Cancellations, plain, cancellation("O2", 100)},
		{"cancellation on the way", audit.Cancellations, plain, cancellation("O1", 59)},
		{"cancellation too late", audit.Remarks, plain, cancellation("O1", 60)},
		{"cancellation of a chain", audit.Cancellations, all(needsReefer, cancellation("O1", 0)), chained},
		{"new deadline", audit.Lateness, plain, func(d *day) {
			d.Disruptions = &disruptions{Changes: []freight.DeadlineChange{{Order: "O1", At: 59, Deadline: 100}}}
		}},
		{"truck's skill", audit.Neglect, needsReefer, func(d *day) { d.Trucks[0].Skills = []string{"Reefer"} }},
		{"priority", audit.Cost, plain, func(d *day) { d.Orders[0].Priority = new(2.0) }},
		{"price of a late minute", audit.Cost, plain, func(d *day) { d.Rules.LateMinute = new(2.0) }},
		{"rising cost of lateness", audit.Cost, plain, func(d *day) { d.Rules.LatenessDoubles = 60 }},
		{"charter's price", audit.Cost, plain, func(d *day) { d.Trucks[0].Price = 1 }},
		{"charter's kilometres", audit.Cost, plain, func(d *day) { d.Trucks[0].PricePerKm = 1 }},
	} {
		t.Run(c.name, func(t *testing.T) {
			whole, untouched := all(c.seen, c.overlooked), func(*plan) {}
			wantBreach(t, audited(t, whole, whole, untouched), audited(t, c.seen, whole, untouched), c.rule)
		})
	}
}

func TestFalsifiedPlansAreCaught(t *testing.T) {
	recovery := all(twoTrucks, breakdown(90))
	silence := func(p *plan) { p.Remarks = nil }
	type falsehood struct {
		name   string
		rule   audit.Rule
		day    func(*day)
		tamper func(*plan)
	}
	cases := []falsehood{
		{"order lost", audit.Accounts, plain, func(p *plan) { p.Assignments = p.Assignments[:1] }},
		{"order twice", audit.Accounts, plain, func(p *plan) { p.Unserved = []freight.Unserved{{Order: "O1"}} }},
		{"two trips at once", audit.OneAtATime, plain, func(p *plan) { p.Assignments[1].Depart-- }},
		{"start", audit.Times, plain, func(p *plan) { p.Assignments[0].Start-- }},
		{"finish", audit.Times, plain, func(p *plan) { p.Assignments[0].Finish-- }},
		{"joyride", audit.Times, plain, func(p *plan) {
			p.Timelines[0].Segments = append(p.Timelines[0].Segments, freight.Segment{Activity: freight.DrivingEmpty, Begin: 300, End: 310})
		}},
		{"short break", audit.Breaks, all(euHours, haul(240)), func(p *plan) { p.Timelines[0].Segments[2].End-- }},
		{"overdue predecessor as rest", audit.Chains, all(twoTrucks, chained, noise(1, 2, 1)), func(p *plan) {
			p.Timelines[1].Segments[2].Activity = freight.Waiting
		}},
		{"recovery unmarked", audit.Breakdowns, recovery, func(p *plan) { p.Assignments[1].Recovery = false }},
		{"recovery's wait forgotten", audit.Lateness, recovery, func(p *plan) { p.Assignments[1].Lateness = 30 }},
		{"stop", audit.Breakdowns, recovery, func(p *plan) { p.Interrupted[0].Stop++ }},
		{"unserved as cancelled", audit.Cancellations, needsReefer, func(p *plan) { p.Cancelled, p.Unserved = p.Unserved, nil }},
		{"no reason", audit.Reasons, needsReefer, func(p *plan) { p.Unserved[0].Reason = "" }},
		{"wrong reason", audit.Reasons, needsReefer, func(p *plan) { p.Unserved[0].Reason = "no truck could meet its cut-off" }},
		{"shift overrun hidden", audit.Remarks, all(noise(1, 3, 1), func(d *day) { d.Trucks[0].End = new(270.0) }), silence},
		{"hours overrun hidden", audit.Remarks, all(noise(1, 8, 1), euHours), silence},
		{"missed cut-off hidden", audit.Remarks, all(noise(2, 1, 1), func(d *day) { d.Orders[0].Cutoff = new(60.0) }), silence},
		{"overrun invented", audit.Remarks, plain, func(p *plan) { p.Remarks = []freight.Remark{{Truck: "T1", Text: "overran its shift"}} }},
	}
	for _, kpi := range append(freight.CostKPIs[:2:2], freight.AllKPIs...) {
		cases = append(cases, falsehood{kpi.Key, audit.KPIs, recovery, func(p *plan) { *kpi.In(&p.KPIs) += 0.01 }})
	}
	for _, kpi := range freight.CostKPIs[2:] {
		cases = append(cases, falsehood{kpi.Key, audit.Cost, needsReefer, func(p *plan) { *kpi.In(&p.KPIs)++ }})
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			wantBreach(t, audited(t, c.day, c.day, func(*plan) {}), audited(t, c.day, c.day, c.tamper), c.rule)
		})
	}
}
