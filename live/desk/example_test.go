package desk_test

import (
	"fmt"
	"log"
	"time"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/journal"
)

// An empty archive has nothing of earlier dates.
type empty struct{}

func (empty) Get(_, _ string) (*journal.Record, error) { return nil, nil }

// A desk needs no board if the planner publishes, and is restored from its own changes.
func Example() {
	yard := freight.Place{Lat: 51.6, Lon: 5.5, Zone: freight.Region, Service: freight.Decoupling}
	fleet := &freight.Day{Trucks: []freight.Truck{{ID: "T1", Type: freight.Region, Home: yard, Start: 360}}}
	settings := desk.Settings{MaxOpen: 10}
	d, err := desk.New(fleet, time.Date(2024, 3, 14, 0, 0, 0, 0, time.UTC), true, settings, empty{})
	if err != nil {
		log.Fatal(err)
	}
	order := dayfile.Posting{Order: freight.Order{ID: "O1", Origin: yard, Destination: yard, Deadline: 350, Handling: 30}}
	_, err = d.Post(&dayfile.Records[dayfile.Posting]{List: []dayfile.Posting{order}}, desk.PostOptions{})
	fmt.Println(err, d.Publish("O1", "T1"))

	records, _ := d.Changes()
	if d, err = desk.Restore(records, settings, empty{}); err != nil {
		log.Fatal(err)
	}
	o, _ := d.Order("O1")
	fmt.Printf("%s to %s, %v minutes late: %s\n", o.Status, o.Truck, o.Lateness, o.Reason)
	// Output:
	// <nil> <nil>
	// published to T1, 10 minutes late: its truck cannot set off until 06:00
}
