package live_test

import (
	"fmt"
	"log"
	"math"
	"os"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/desk"
)

func Example() {
	data, err := os.MkdirTemp("", "dray")
	if err != nil {
		log.Panic(err)
	}
	defer os.RemoveAll(data) //nolint:errcheck // It is temporary.

	yard := freight.Place{Lat: 51.6, Lon: 5.5, Zone: freight.Region, Service: freight.Decoupling}
	service, err := live.Open(live.Options{
		Data: data, Fleet: &freight.Day{Trucks: []freight.Truck{{ID: "T1", Type: freight.Region, Home: yard, Start: 360}}},
		Stepped: true, Desk: desk.Settings{SimulatedDrivers: true},
	})
	if err != nil {
		log.Panic(err)
	}
	receipt, err := service.Post(live.Upload{Body: []byte(`{"id": "O1", "deadline": 600, "handling": 30,
		"origin": {"lat": 51.6, "lon": 5.5, "zone": "region", "service": "decoupling"},
		"destination": {"lat": 51.7, "lon": 5.6, "zone": "region", "service": "decoupling"}}`)}, desk.PostOptions{})
	if err != nil {
		log.Panic(err)
	}
	fmt.Println(receipt.Orders[0].Outcome, service.Advance(math.Inf(1)))

	_, plan, err := service.Export(live.Today)
	fmt.Println(plan.Assignments[0].Order, plan.Assignments[0].Truck, err, service.Close())
	// Output:
	// created <nil>
	// O1 T1 <nil> <nil>
}
