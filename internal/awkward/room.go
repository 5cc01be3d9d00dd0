package awkward

import (
	"fmt"

	"github.com/dray-fleet/dray/freight"
)

// OnePortTruck returns a day on which one of 401 trucks may enter the port. It is the best
// for an inland order, and has no time for the port's order too, which comes in later.
func OnePortTruck() *freight.Day {
	here := freight.Place{Lat: 51, Lon: 5, Zone: freight.Region, Service: freight.Decoupling}
	quay := freight.Place{Lat: 51, Lon: 5, Zone: freight.Port, Service: freight.Decoupling}
	day := &freight.Day{
		Trucks: []freight.Truck{{ID: "port", Type: freight.Port, Home: here, End: new(200.0)}},
		Orders: []freight.Order{
			{ID: "inland", Origin: here, Destination: here, Handling: 100, Earliest: 50, Deadline: 50},
			{ID: "quay", Origin: quay, Destination: quay, Handling: 100, Earliest: 60, Deadline: 60, Release: 10},
		},
	}
	for i := range 400 {
		day.Trucks = append(day.Trucks, freight.Truck{ID: fmt.Sprint("inland", i), Type: freight.Region, Home: here, Start: 55})
	}
	return day
}
