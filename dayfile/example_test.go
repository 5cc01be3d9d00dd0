package dayfile_test

import (
	"fmt"
	"strings"

	"github.com/dray-fleet/dray/dayfile"
)

func ExampleRead() {
	_, err := dayfile.Read(strings.NewReader(`{"version": 1,
	 "trucks": [{"id": "T1", "type": "port", "home": {"lat": 51.62, "lon": 5.51, "zone": "region"}, "start": "6:00"}],
	 "orders": [{"id": "O1", "dealine": 600, "handling": 30,
	   "origin": {"lat": 51.62, "lon": 5.51, "zone": "region", "service": "decoupling"},
	   "destination": {"lat": 51.95, "lon": 4.05, "zone": "port", "service": "craning"}}]}`))
	fmt.Println(err)
	// Output:
	// 2 faults:
	//   truck "T1" (number 1): start is the text "6:00"; it must be a number, without quotes
	//   order "O1" (number 1): "dealine" is not a known key; the nearest is "deadline"
}

func ExampleLoadTables() {
	read, err := dayfile.LoadTables(dayfile.Tables{
		Orders: "testdata/orders.csv", Trucks: "testdata/trucks.csv", Places: "testdata/places.csv",
		Mapping: dayfile.Mapping{TimeZone: "Europe/Amsterdam"},
	})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(read.Midnight)
	for _, o := range read.Day.Orders {
		fmt.Println(o.ID, o.Origin.Name, o.Origin.Lat, o.Earliest, o.Deadline)
	}
	// Output:
	// 2024-03-14 00:00:00 +0100 CET
	// 007 Veghel 51.6185 450 540
	// 008 Maasvlakte 51.95 1380 1500
}
