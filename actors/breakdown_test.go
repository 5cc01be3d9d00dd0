package actors_test

import (
	"reflect"
	"testing"

	"github.com/dray-fleet/dray/actors"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

func TestBrokenTrucksReplyDoesNotPutTheClockOutOfStep(t *testing.T) {
	place := freight.Place{Lat: 51, Lon: 5, Zone: freight.Region, Service: freight.Decoupling}
	day := &freight.Day{Disruptions: &freight.Disruptions{}}
	for i, id := range []string{"A", "B", "C", "D", "E", "F"} {
		day.Trucks = append(day.Trucks, freight.Truck{ID: id, Type: freight.Region, Home: place})
		day.Orders = append(day.Orders, freight.Order{ID: id, Origin: place, Destination: place, Handling: 60, Release: float64(10 * i)})
		if i < 4 {
			day.Disruptions.Breakdowns = append(day.Disruptions.Breakdowns, freight.Breakdown{Truck: id, At: float64(10*i + 5)})
		}
	}
	setup, err := freight.Compile(day)
	if err != nil {
		t.Fatal(err)
	}
	options := sim.With(policy.EarliestDeadline())
	want, err := sim.Run(t.Context(), setup, options)
	if err != nil {
		t.Fatal(err)
	}
	if got, err := actors.Run(t.Context(), setup, options, nil); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
}
