// Package awkward draws small days on which every rule and disruption gets a turn, for tests.
package awkward

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/sim"
)

// dice draw a day that is meant to be awkward. Its times lie on a grid and its
// places are few, so that events coincide and trucks tie.
type dice struct {
	*rand.Rand
	day   *freight.Day
	sites []freight.Place
	grid  int
	// often scales the chance of each optional rule, and is 0 for a day of the basic rules.
	often float64
}

func pick[T any](d *dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d *dice) chance(p float64) bool { return d.Float64() < p }
func (d *dice) rule(p float64) bool   { return d.chance(p * d.often) }

func (d *dice) minutes(low, high int) float64 {
	return float64(low + d.grid*d.IntN((high-low)/d.grid+1))
}

// Day returns the day of a seed: up to 9 trucks and 30 orders.
func Day(seed uint64) *freight.Day {
	d := begin(seed)
	for range pick(d, 0, 1, 1, 2, 2, 3, 3) {
		d.day.Terminals = append(d.day.Terminals, d.place())
	}
	for range pick(d, 1, 2, 3, 4, 6, 9) {
		d.drawTruck()
	}
	return d.finish(seed)
}

// Districts returns a seed's day of 32 to 60 trucks and up to 30 orders, around two or three terminals
// that are far enough apart to have a district each. In some districts most trucks are of little use.
func Districts(seed uint64) *freight.Day {
	d := begin(seed)
	pattern, everywhere := d.sites, []freight.Place{}
	for i := range pick(d, 2, 2, 3) {
		d.sites = nil
		for _, p := range pattern[:min(len(pattern), 4)] {
			p.Name, p.Lat, p.Lon = fmt.Sprint(p.Name, "-", i), 51+0.7*float64(i)+0.15*d.Float64(), 5+0.4*d.Float64()
			d.sites = append(d.sites, p)
		}
		d.day.Terminals, everywhere = append(d.day.Terminals, d.place()), append(everywhere, d.sites...)
		weak := pick(d, 0, 0.8, 0.95, 1)
		for range 16 + d.IntN(5) {
			d.drawTruck()
			if t := &d.day.Trucks[len(d.day.Trucks)-1]; d.chance(weak) {
				if t.Skills = nil; d.often > 0 {
					t.End = new(t.Start + d.minutes(30, 180))
				}
			}
		}
	}
	d.sites = pick(d, everywhere, everywhere, d.sites)
	return d.finish(seed)
}

// begin draws a day's places and settings.
func begin(seed uint64) *dice {
	d := &dice{Rand: rand.New(rand.NewPCG(seed, 0)), day: &freight.Day{Terminals: []freight.Place{}}}
	d.grid, d.often = pick(d, 1, 5, 15, 15, 30), pick(d, 0, 0.3, 0.5, 0.5, 1, 1, 1, 1, 1.5, 1.5)
	d.drawSites()
	d.drawSettings()
	return d
}

// finish draws the orders, roads and disruptions of a day that has its fleet.
func (d *dice) finish(seed uint64) *freight.Day {
	chained := pick(d, 0, 0.2, 0.2, 0.8)
	for range pick(d, 1, 3, 6, 10, 16, 30) {
		d.drawOrder(chained)
	}
	if d.rule(0.5) {
		d.drawRoads()
	}
	switch pick(d, "none", "drawn", "drawn", "listed", "listed", "listed", "listed") {
	case "listed":
		d.drawDisruptions()
	case "drawn":
		day, err := sim.Mishaps{Noise: 0.3, Breakdowns: 0.3, Cancellations: 0.15, Changes: 0.2, Delays: 0.6}.Draw(d.day, seed)
		if err != nil {
			panic(fmt.Errorf("seed %d: %w", seed, err))
		}
		return day
	}
	return d.day
}

// Wide returns a seed's [Day] with enough more trucks, at two terminals far apart, to make
// two districts. At the first they soon go home, so that it has to borrow.
func Wide(seed uint64) *freight.Day {
	d := &dice{Rand: rand.New(rand.NewPCG(seed, 3)), day: Day(seed), grid: 15}
	d.day.Roads = nil
	for i, lat := range []float64{51.2, 50} {
		terminal := freight.Place{Name: fmt.Sprint("Base ", i), Lat: lat, Lon: 5.2, Zone: freight.Region, Service: freight.Craning}
		d.day.Terminals = append(d.day.Terminals, terminal)
		for range 16 {
			t := freight.Truck{ID: fmt.Sprint("T", len(d.day.Trucks)+1), Type: pick(d, freight.Port, freight.Region), Home: terminal, Start: d.minutes(300, 420)}
			if i == 0 {
				t.End = new(t.Start + d.minutes(60, 240))
			}
			d.day.Trucks = append(d.day.Trucks, t)
		}
	}
	return d.day
}

func (d *dice) drawSites() {
	spread := pick(d, 0.1, 0.4, 0.4, 1, 3)
	zones := pick(d, []string{"region"}, []string{"region", "region", "port", "terminal-a"}, []string{"terminal-a", "terminal-a", "terminal-b", "port"})
	for i := range 2 + d.IntN(8) {
		d.sites = append(d.sites, freight.Place{
			Name: fmt.Sprint("P", i), Lat: 51 + spread*d.Float64(), Lon: 5 + spread*d.Float64(), Zone: pick(d, zones...),
		})
	}
}

func (d *dice) drawSettings() {
	rules := &d.day.Rules
	if d.rule(0.7) {
		rules.Hours = freight.EUHours
	}
	if d.rule(0.5) {
		rules.LateMinute, rules.LatenessDoubles = new(pick(d, 0.5, 1, 3)), pick(d, 0.0, 30, 120)
	}
	if d.rule(0.4) {
		for from := d.minutes(0, 480); from < 1440; from += d.minutes(30, 600) {
			rules.Speeds = append(rules.Speeds, freight.Speed{From: from, Factor: pick(d, 0.25, 0.5, 0.8, 1, 1.3, 2)})
		}
	}
}

func (d *dice) place() freight.Place {
	p := pick(d, d.sites...)
	p.Service = pick(d, freight.Decoupling, freight.Decoupling, freight.LiveLoading, freight.Craning)
	if d.rule(0.2) {
		p.Opens, p.Closes = d.minutes(240, 600), d.minutes(600, 1440)
		if d.chance(0.3) {
			p.Opens, p.Closes = p.Closes, p.Opens
		}
	}
	if d.rule(0.3) {
		p.Handling = d.minutes(0, 60)
	}
	return p
}

func (d *dice) drawTruck() {
	t := freight.Truck{ID: fmt.Sprint("T", len(d.day.Trucks)+1), Home: d.place(), Start: pick(d, 360, d.minutes(0, 720))}
	t.Type = pick(d, "port", "port", "charter", "region", t.Home.Zone)
	if d.rule(0.4) {
		t.End = new(t.Start + d.minutes(120, 1020))
	}
	t.Skills = pick(d, nil, []string{"Reefer"}, []string{"adr", "reefer"})
	if t.Type == "charter" && d.rule(0.8) {
		t.Price, t.PricePerKm = pick(d, 0.0, 50, 400), pick(d, 0, 0.5, 2)
	}
	d.day.Trucks = append(d.day.Trucks, t)
}

func (d *dice) drawOrder(chained float64) {
	orders := d.day.Orders
	o := freight.Order{ID: fmt.Sprint("O", len(orders)+1), Origin: d.place(), Destination: d.place(), Deadline: d.minutes(300, 1080)}
	o.Earliest = pick(d, 0, o.Deadline, o.Deadline-d.minutes(0, 240))
	o.Handling, o.Release = pick(d, 0, d.minutes(0, 90)), pick(d, 0, 0, d.minutes(0, 900))
	if d.rule(0.3) {
		o.DeadlineAt = freight.AtDestination
	}
	if d.rule(0.2) {
		o.Cutoff = new(o.Deadline + d.minutes(0, 240))
	}
	if d.rule(0.2) {
		o.Priority = new(pick(d, 0.5, 2, 10))
	}
	if len(orders) > 0 && d.rule(chained) {
		o.After, o.Gap = pick(d, orders[len(orders)-1], pick(d, orders...)).ID, pick(d, 0, d.minutes(0, 90))
	}
	if d.rule(0.15) {
		o.Skills = pick(d, []string{"REEFER"}, []string{"reefer", "ADR"})
	}
	if d.rule(0.15) {
		o.Forbidden = []string{pick(d, d.day.Trucks...).ID}
	}
	d.day.Orders = append(d.day.Orders, o)
	if d.rule(0.1) {
		pin := &d.day.Orders[len(orders)].Pinned
		if *pin = pick(d, d.day.Trucks...).ID; d.day.Validate() != nil {
			*pin = ""
		}
	}
}

func (d *dice) drawRoads() {
	roads := &freight.Roads{Source: "dice", Sites: d.day.Sites()}
	missing, longest := pick(d, 0, 0.05, 0.25), pick(d, 60, 120, 330)
	for from := range roads.Sites {
		for to := range roads.Sites {
			leg := freight.Leg{Minutes: d.minutes(15, longest), Km: float64(5 + d.IntN(longest))}
			if from == to {
				leg = freight.Leg{}
			} else if d.chance(missing) {
				leg = freight.NoRoad()
			}
			roads.Legs = append(roads.Legs, leg)
		}
	}
	d.day.Roads = roads
}

func (d *dice) drawDisruptions() {
	var list freight.Disruptions
	noisy, fragile := pick(d, 0, 0.3, 1), pick(d, 0, 0.3, 0.8)
	factor := func() float64 { return pick(d, 0.5, 1, 1, 1.5, 2) }
	for _, o := range d.day.Orders {
		if d.chance(noisy) {
			list.Noise = append(list.Noise, freight.Noise{Order: o.ID, Empty: factor(), Loaded: factor(), Handling: factor()})
		}
		for d.chance(0.15) {
			list.Cancellations = append(list.Cancellations, freight.Cancellation{Order: o.ID, At: pick(d, o.Earliest, d.minutes(300, 1080))})
		}
		for d.chance(0.2) {
			list.Changes = append(list.Changes, freight.DeadlineChange{Order: o.ID, At: pick(d, o.Earliest, d.minutes(300, 1080)), Deadline: d.minutes(300, 1200)})
		}
	}
	for _, t := range slices.Concat(d.day.Trucks, d.day.Trucks[:1]) {
		if d.chance(fragile) {
			list.Breakdowns = append(list.Breakdowns, freight.Breakdown{Truck: t.ID, At: d.minutes(360, 1020)})
		}
	}
	for i := range d.day.Terminals {
		for d.chance(0.5) {
			from := d.minutes(300, 900)
			list.Delays = append(list.Delays, freight.TerminalDelay{Terminal: i + 1, From: from, Until: from + d.minutes(0, 300), Minutes: d.minutes(0, 60)})
		}
	}
	d.day.Disruptions = &list
}
