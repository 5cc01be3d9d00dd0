package freight_test

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/freight"
)

func intakeDay() *freight.Day {
	yard := freight.Place{Lat: 51.6, Lon: 5.5, Zone: freight.Region, Service: freight.Decoupling}
	shop := freight.Place{Lat: 51.7, Lon: 5.6, Zone: freight.Region, Service: freight.Decoupling}
	return &freight.Day{
		Terminals: []freight.Place{yard},
		Trucks:    []freight.Truck{{ID: "T1", Type: freight.Region, Home: yard, Skills: []string{"reefer"}}},
		Orders: []freight.Order{
			{ID: "A", Origin: yard, Destination: shop, Deadline: 600, Handling: 20},
			{ID: "B", Origin: shop, Destination: yard, Deadline: 700, Skills: []string{"reefer"}, Pinned: "T1"},
		},
	}
}

func newIntake(t *testing.T, day *freight.Day) *freight.Intake {
	in, err := freight.NewIntake(day)
	if err != nil {
		t.Fatal(err)
	}
	return in
}

func TestAnIntakeCompilesAsAWholeDayDoes(t *testing.T) {
	day := intakeDay()
	setup, err := freight.Compile(day)
	if err != nil {
		t.Fatal(err)
	}
	in := newIntake(t, day)
	for i, order := range day.Orders {
		if job := in.Job(order, int32(i)); !reflect.DeepEqual(*job, setup.Jobs[i]) || in.Basic() != (i == 0) {
			t.Errorf("order %s is %+v with basic %v, want %+v", order.ID, *job, in.Basic(), setup.Jobs[i])
		}
	}
}

func TestAnIntakeChecksChainsAndAllowsThePast(t *testing.T) {
	day := intakeDay()
	earlier := func(id string) (string, bool) { return "A", id == "old" }
	for want, change := range map[string]func(*freight.Order){
		"":                     func(o *freight.Order) { o.Deadline = -30 },
		"comes round":          func(o *freight.Order) { o.After = "old" },
		"not in the day":       func(o *freight.Order) { o.After = "none" },
		"it must be from 0 to": func(o *freight.Order) { o.Earliest, o.Deadline = -10, -30 },
		"swapped":              func(o *freight.Order) { o.Origin.Lat, o.Origin.Lon = o.Origin.Lon, o.Origin.Lat },
	} {
		order := day.Orders[0]
		change(&order)
		faults := newIntake(t, day).Check([]freight.Order{order}, earlier)
		if (want == "") != (len(faults) == 0) || !strings.Contains(faults.Error(), want) {
			t.Errorf("got %v, want %q", faults, want)
		}
	}
}

func TestHoldupsDelayAndCloseAPlace(t *testing.T) {
	day := intakeDay()
	in := newIntake(t, day)
	job, yard := in.Job(day.Orders[0], 0), in.Rules.Terminals[0].Point
	for _, c := range []struct {
		holdups []freight.Holdup
		start   float64
	}{
		{[]freight.Holdup{{Point: yard, From: 90, Until: 120, Minutes: 25}}, 125},
		{[]freight.Holdup{{Point: yard, From: 200, Until: 260}, {Point: yard, From: 90, Until: 200}}, 260},
		{[]freight.Holdup{{Point: yard, From: 0, Until: 100}}, 100},
		{[]freight.Holdup{{Point: freight.PointAt(52, 5), From: 0, Until: 500}}, 100},
	} {
		rules := *in.Rules
		rules.Basic, rules.Holdups = false, c.holdups
		if start := rules.Price(&in.Trucks[0], job, 100).Start; math.Abs(start-c.start) > 1e-9 {
			t.Errorf("with %+v it starts at %v, want %v", c.holdups, start, c.start)
		}
	}
}
