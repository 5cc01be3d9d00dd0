package freight_test

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/freight"
)

func dutchDay() *freight.Day {
	home := freight.Place{Name: "veghel", Lat: 51.6, Lon: 5.5, Zone: "terminal-veghel", Service: freight.Decoupling}
	away := freight.Place{Lat: 51.4, Lon: 5.4, Zone: freight.Region, Service: freight.LiveLoading}
	day := &freight.Day{Terminals: []freight.Place{home}}
	for _, n := range []string{"1", "2", "3"} {
		day.Trucks = append(day.Trucks, freight.Truck{ID: "T" + n, Type: freight.Region, Home: home, Start: 360})
		day.Orders = append(day.Orders, freight.Order{ID: "O" + n, Origin: home, Destination: away, Earliest: 500, Deadline: 600})
	}
	return day
}

func TestEachFaultIsNamedOnce(t *testing.T) {
	type day = freight.Day
	for want, spoil := range map[string]func(*day){
		`order "O2" (number 2): destination at lat 5.4, lon 51.4 is 6642 km outside the fleet's area, and area_km allows 1500; are lat and lon swapped?`: func(d *day) {
			d.Orders[1].Destination.Lat, d.Orders[1].Destination.Lon = 5.4, 51.4
		},
		`truck "T2" (number 2): home at lat 5.5`:      func(d *day) { d.Trucks[1].Home.Lat, d.Trucks[1].Home.Lon = 5.5, 51.6 },
		`truck "T3" (number 3): home at lat 5.5`:      func(d *day) { d.Terminals, d.Trucks[2].Home.Lat, d.Trucks[2].Home.Lon = nil, 5.5, 51.6 },
		`area_km allows 100`:                          func(d *day) { d.AreaKm, d.Orders[0].Origin.Lat = 100, 53 },
		`origin.lat is NaN`:                           func(d *day) { d.Orders[0].Origin.Lat = math.NaN() },
		`origin.lon is 200`:                           func(d *day) { d.Orders[0].Origin.Lon = 200 },
		`origin.zone is missing`:                      func(d *day) { d.Orders[0].Origin.Zone = "" },
		`origin.service is "lifting"`:                 func(d *day) { d.Orders[0].Origin.Service = "lifting" },
		`deadline is +Inf`:                            func(d *day) { d.Orders[0].Deadline = math.Inf(1) },
		`handling is -1`:                              func(d *day) { d.Orders[0].Handling = -1 },
		`release is 1e+12`:                            func(d *day) { d.Orders[0].Release = 1e12 },
		`deadline 60 is before earliest 1380`:         func(d *day) { d.Orders[0].Earliest, d.Orders[0].Deadline = 1380, 60 },
		`(number 3): id is also that of order number`: func(d *day) { d.Orders[2].ID = "O1" },
		`(number 2): id is also that of truck number`: func(d *day) { d.Trucks[1].ID = "T1" },
		`order number 1: id is missing`:               func(d *day) { d.Orders[0].ID = "" },
		`id is 300 bytes long`:                        func(d *day) { d.Orders[0].ID = strings.Repeat("x", 300) },
		`type is "terminal-"`:                         func(d *day) { d.Trucks[0].Type = "terminal-" },
		`the day has no trucks`:                       func(d *day) { d.Trucks = nil },
		`100001 trucks; the limit is 100000`:          func(d *day) { d.Trucks = make([]freight.Truck, freight.MaxTrucks+1) },
		`end 300 is before start 360`:                 func(d *day) { d.Trucks[0].End = new(300.0) },
		`price is -5`:                                 func(d *day) { d.Trucks[0].Price = -5 },
		`origin.closes is 1500`:                       func(d *day) { d.Orders[0].Origin.Closes = 1500 },
		`priority is 0`:                               func(d *day) { d.Orders[0].Priority = new(0.0) },
		`cutoff 400 is before earliest`:               func(d *day) { d.Orders[0].Cutoff = new(400.0) },
		`deadline_at is "port"`:                       func(d *day) { d.Orders[0].DeadlineAt = "port" },
		`pinned names truck "T9", which is not in`:    func(d *day) { d.Orders[0].Pinned = "T9" },
		`"T1", which lacks a required skill`:          func(d *day) { d.Orders[0].Pinned, d.Orders[0].Skills = "T1", []string{"reefer"} },
		`"T1", which may not enter the port`:          func(d *day) { d.Orders[0].Pinned, d.Orders[0].Origin.Zone = "T1", freight.Port },
		`"T1", which is forbidden`:                    func(d *day) { d.Orders[0].Pinned, d.Orders[0].Forbidden = "T1", []string{"T1"} },
		`after names order "O9", which is not in`:     func(d *day) { d.Orders[0].After = "O9" },
		`"O2" (number 2): after names order "O2", and the chain comes round`: func(d *day) { d.Orders[0].After, d.Orders[1].After = "O2", "O2" },
		`gap is given, but after names no order`:                             func(d *day) { d.Orders[0].Gap = 5 },
		`rules.hours is "us"`:                                                func(d *day) { d.Rules.Hours = "us" },
		`the times must rise`:                                                func(d *day) { d.Rules.Speeds = []freight.Speed{{From: 9, Factor: 1}, {From: 8, Factor: 1}} },
		`the roads have 1 legs for 0 sites`:                                  func(d *day) { d.Roads = &freight.Roads{Legs: make([]freight.Leg, 1)} },
		`disruptions.breakdowns.truck names truck "T9"`: func(d *day) {
			d.Disruptions = &freight.Disruptions{Breakdowns: []freight.Breakdown{{Truck: "T9"}}}
		},
	} {
		d := dutchDay()
		spoil(d)
		var faults freight.Faults
		if _, err := freight.Compile(d); !errors.As(err, &faults) || len(faults) != 1 || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v\nwant one fault with %s", err, want)
		}
	}
}

func TestEveryFaultIsReportedAtOnce(t *testing.T) {
	day := dutchDay()
	day.Trucks[0].Start = -1
	day.Orders[0].After, day.Orders[1].After, day.Orders[2].After = "O2", "O3", "O2"
	var faults freight.Faults
	if !errors.As(day.Validate(), &faults) || len(faults) != 3 {
		t.Errorf("got %v; want the start, and the two orders in the cycle", faults)
	}
}

func TestAFleetMayStraddleTheDateLine(t *testing.T) {
	day := dutchDay()
	day.Terminals[0].Lon = 179.9
	for i := range day.Orders {
		day.Trucks[i].Home.Lon, day.Orders[i].Origin.Lon, day.Orders[i].Destination.Lon = 179.9, 179.9, -179.9
	}
	if km := compile(t, day).Jobs[0].Haul.Km; km > 100 {
		t.Errorf("a short haul measures %v km", km)
	}
}
