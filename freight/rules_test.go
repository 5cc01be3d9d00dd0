package freight_test

import (
	"fmt"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/dray-fleet/dray/freight"
)

// at returns a place on the equator, so many road kilometres east of the origin.
func at(km float64, zone string, service freight.Service) freight.Place {
	return freight.Place{Lon: km / 1.2 / 6371 * 180 / math.Pi, Zone: zone, Service: service}
}

func region(km float64) freight.Place { return at(km, freight.Region, freight.Decoupling) }

// oneOrder is a day with a port truck at a terminal at 0 km, and one order.
func oneOrder(origin, destination freight.Place) *freight.Day {
	home := at(0, "terminal-a", freight.Decoupling)
	return &freight.Day{
		Terminals: []freight.Place{home},
		Trucks:    []freight.Truck{{ID: "T1", Type: freight.Port, Home: home, Start: 360}},
		Orders:    []freight.Order{{ID: "O1", Origin: origin, Destination: destination, Deadline: 400, Handling: 20}},
	}
}

func compile(t *testing.T, day *freight.Day) *freight.Setup {
	t.Helper()
	setup, err := freight.Compile(day)
	if err != nil {
		t.Fatal(err)
	}
	return setup
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-6 }

func ExampleRules_Price() {
	veghel := freight.Place{Lat: 51.6185, Lon: 5.5087, Zone: "terminal-veghel", Service: freight.Decoupling}
	quay := freight.Place{Lat: 51.95, Lon: 4.05, Zone: freight.Port, Service: freight.Craning}
	setup, err := freight.Compile(&freight.Day{
		Terminals: []freight.Place{veghel},
		Trucks:    []freight.Truck{{ID: "T1", Type: freight.Port, Home: veghel, Start: 360}},
		Orders:    []freight.Order{{ID: "O1", Origin: quay, Destination: veghel, Deadline: 480, Handling: 30}},
	})
	if err != nil {
		panic(err)
	}
	trip := setup.Rules.Price(&setup.Trucks[0], &setup.Jobs[0], 0)
	fmt.Printf("%.0f km empty, start %.0f, %.0f minutes late\n", trip.Empty.Km, trip.Start, trip.Lateness)
	// Output: 128 km empty, start 515, 35 minutes late
}

func TestDistanceIsTheHaversineWithADetour(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		lat, lon := rapid.Float64Range(-60, 60).Draw(t, "lat"), rapid.Float64Range(-180, 180).Draw(t, "lon")
		dLat, dLon := rapid.Float64Range(-20, 20).Draw(t, "dLat"), rapid.Float64Range(-20, 20).Draw(t, "dLon")
		const rad = math.Pi / 180
		h := math.Pow(math.Sin(dLat*rad/2), 2) + math.Cos(lat*rad)*math.Cos((lat+dLat)*rad)*math.Pow(math.Sin(dLon*rad/2), 2)
		a, b := freight.PointAt(lat, lon), freight.PointAt(lat+dLat, lon+dLon)
		if got, want := a.Km(&b), 1.2*2*6371*math.Asin(math.Sqrt(h)); math.Abs(got-want) > 1e-9 {
			t.Fatalf("got %v km, want %v", got, want)
		}
	})
}

func TestLongerLegsAreDrivenFaster(t *testing.T) {
	for km, want := range map[float64]float64{0: 0, 5: 15, 10: 30, 20: 42, 35: 60, 105: 120} {
		if got := freight.DriveMinutes(km); !near(got, want) {
			t.Errorf("%v km take %v minutes, want %v", km, got, want)
		}
	}
}

func TestDoingAnOrder(t *testing.T) {
	crane := func(km float64) freight.Place { return at(km, freight.Port, freight.Craning) }
	for _, c := range []struct {
		name                          string
		origin, destination           freight.Place
		change                        func(*freight.Day)
		start, finish, lateness, home float64
		chassis                       bool
		refusal                       freight.Refusal
	}{
		{name: "decoupling", origin: region(10), destination: region(45), start: 390, finish: 470, home: 45},
		{name: "waits for earliest", origin: region(10), destination: region(45), start: 395, finish: 475, home: 45,
			change: func(d *freight.Day) { d.Orders[0].Earliest = 395 }},
		{name: "late", origin: region(35), destination: region(45), start: 420, finish: 470, lateness: 20, home: 45},
		{name: "live-loading comes back", origin: region(10), destination: at(45, freight.Region, freight.LiveLoading), start: 390, finish: 530, home: 10},
		{name: "collects a chassis", origin: crane(10), destination: region(45), start: 405, finish: 485, lateness: 5, home: 45},
		{name: "keeps the chassis", origin: region(10), destination: crane(45), start: 390, finish: 470, home: 45, chassis: true},
		{name: "takes the terminal on the way", origin: crane(35), destination: region(45), start: 435, finish: 485, lateness: 35, home: 45,
			change: func(d *freight.Day) { d.Terminals = []freight.Place{region(-5), region(35)} }},
		{name: "goes nowhere in no time", origin: region(0), destination: region(0), start: 360, finish: 360,
			change: func(d *freight.Day) { d.Orders[0].Handling = 0 }},

		{name: "waits for opening", origin: region(10), destination: region(45), start: 420, finish: 620, lateness: 20, home: 45,
			change: func(d *freight.Day) { d.Orders[0].Origin.Opens, d.Orders[0].Destination.Opens = 420, 600 }},
		{name: "handles at both ends, due at the far one", origin: region(10), destination: region(45), start: 390, finish: 485, lateness: 60, home: 45,
			change: func(d *freight.Day) {
				o := &d.Orders[0]
				o.Origin.Handling, o.Destination.Handling, o.DeadlineAt = 10, 5, freight.AtDestination
			}},
		{name: "rests mid-leg", origin: region(0), destination: region(301), start: 360, finish: 713, home: 301, refusal: freight.PastDrivingLimit,
			change: func(d *freight.Day) { d.Rules.Hours = freight.EUHours }},
		{name: "a short wait is half a split break", origin: region(35), destination: region(280), start: 440, finish: 730, home: 280, refusal: freight.PastDrivingLimit,
			change: func(d *freight.Day) {
				d.Rules.Hours, d.Orders[0].Earliest, d.Orders[0].Deadline = freight.EUHours, 440, 440
			}},
		{name: "slows down in the rush", origin: region(10), destination: region(45), start: 400, finish: 490, home: 45,
			change: func(d *freight.Day) {
				d.Rules.Speeds = []freight.Speed{{From: 380, Factor: 0.5}, {From: 420, Factor: 1}}
			}},
		{name: "must get home in its shift", origin: region(0), destination: region(35), start: 360, finish: 440, home: 35, refusal: freight.PastShiftEnd,
			change: func(d *freight.Day) { d.Trucks[0].End = new(499.0) }},
		{name: "has every reason", origin: region(10), destination: region(45), start: 390, finish: 470, home: 45,
			refusal: freight.PastCutoff | freight.LacksSkill | freight.Forbidden,
			change: func(d *freight.Day) {
				o := &d.Orders[0]
				o.Cutoff, o.Skills, o.Forbidden = new(389.0), []string{"reefer"}, []string{"T1"}
			}},
	} {
		t.Run(c.name, func(t *testing.T) {
			day := oneOrder(c.origin, c.destination)
			if c.change != nil {
				c.change(day)
			}
			setup := compile(t, day)
			truck := setup.Trucks[0]
			priced := setup.Rules.Price(&truck, &setup.Jobs[0], 0)
			if truck != setup.Trucks[0] {
				t.Error("pricing changed the truck")
			}
			trip := setup.Rules.Do(&truck, &setup.Jobs[0], 0, nil)
			if trip != priced || !near(trip.Start, c.start) || !near(trip.Finish, c.finish) || !near(trip.Lateness, c.lateness) || trip.Refusal != c.refusal {
				t.Errorf("priced %+v, did %+v", priced, trip)
			}
			if truck.Chassis != c.chassis || truck.Free != trip.Finish {
				t.Errorf("it ends as %+v", truck)
			}
			if km, _ := setup.Rules.GoHome(&truck, nil); !near(km, c.home) || truck.Chassis {
				t.Errorf("home is %v km away, want %v; chassis %v", km, c.home, truck.Chassis)
			}
		})
	}
}

func TestWhoMayDoWhat(t *testing.T) {
	a, b := at(1, "terminal-a", freight.Decoupling), at(50, "terminal-b", freight.Decoupling)
	craneB, quay := at(51, "terminal-b", freight.Craning), at(90, freight.Port, freight.Craning)
	for _, c := range []struct {
		truckType           string
		origin, destination freight.Place
		want                freight.Refusal
	}{
		{"terminal-a", a, a, freight.Allowed},
		{"terminal-a", a, b, freight.OutsideZone},
		{"terminal-a", b, b, freight.OutsideZone},
		{"terminal-a", a, quay, freight.NoPort},
		{"terminal-b", b, b, freight.Allowed},
		{"terminal-b", craneB, b, freight.NoChassis},
		{"terminal-b", b, craneB, freight.NoChassis},
		{freight.Region, a, craneB, freight.Allowed},
		{freight.Region, quay, a, freight.NoPort},
		{freight.Port, quay, b, freight.Allowed},
		{freight.Charter, quay, b, freight.Allowed},
	} {
		day := oneOrder(c.origin, c.destination)
		day.Trucks[0].Type = c.truckType
		setup := compile(t, day)
		if got := setup.Rules.Refuses(setup.Trucks[0].Type, &setup.Jobs[0]); got != c.want {
			t.Errorf("a %s truck from %s to %s %v; want: %v", c.truckType, c.origin.Zone, c.destination.Zone, got, c.want)
		}
	}
}

func TestOneLongDelayCostsMoreThanManyShortOnes(t *testing.T) {
	day := oneOrder(region(0), region(10))
	cost := func(minutes float64) float64 {
		setup := compile(t, day)
		return setup.Rules.LatenessCost(&setup.Jobs[0], minutes)
	}
	if cost(300) != 300 {
		t.Errorf("plain lateness of 300 minutes costs %v", cost(300))
	}
	day.Rules.LatenessDoubles, day.Orders[0].Priority = 60, new(2.0)
	if one, eleven := cost(300), 11*cost(30); one != 2100 || eleven != 825 {
		t.Errorf("five hours cost %v, and eleven half hours %v", one, eleven)
	}
}
