package policy

import (
	"math"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/nn"
)

// The thesis's features, from its Tables 6 and 7. Places and times count from the choosing truck's.
var (
	orderNames = [...]string{
		"type_terminal_a", "type_terminal_b", "type_region", "type_port",
		"start_latitude", "start_longitude", "start_craning", "end_latitude", "end_longitude", "end_craning",
		"earliest_start_time", "deadline", "time_window", "order_time", "order_distance",
		"origin_time", "origin_distance", "expected_lateness", "is_valid_order",
	}
	truckNames = [...]string{
		"type_terminal_a", "type_terminal_b", "type_region", "type_port",
		"has_empty_chassis", "time_available", "latitude", "longitude", "is_valid_truck",
	}
)

const (
	orderWidth = len(orderNames)
	truckWidth = len(truckNames)
	// chooserWidth leaves out a truck's time and place.
	chooserWidth = truckWidth - 3
)

// Units scale the thesis's features: each is divided by the unit of its kind.
type Units struct {
	Minutes float64 `json:"minutes" toml:"minutes"`
	Km      float64 `json:"km" toml:"km"`
	Degrees float64 `json:"degrees" toml:"degrees"`
}

// A frame measures from the choosing truck, in a design's units.
type frame struct {
	view                  *View
	now, perMinute, perKm float64
	lat, lon, perDegree   float32
}

func newFrame(view *View, units Units) frame {
	return frame{
		view: view, now: max(view.Now, view.Self.Free), perMinute: 1 / units.Minutes, perKm: 1 / units.Km,
		lat: view.Self.At.Lat, lon: view.Self.At.Lon, perDegree: float32(1 / units.Degrees),
	}
}

func (f *frame) minutes(minutes float64) float32 { return float32(minutes * f.perMinute) }
func (f *frame) km(km float64) float32           { return float32(km * f.perKm) }

func (f *frame) place(stop *freight.Stop) (lat, lon float32) {
	lon = stop.Lon - f.lon
	if lon > 180 {
		lon -= 360
	} else if lon < -180 {
		lon += 360
	}
	return (stop.Lat - f.lat) * f.perDegree, lon * f.perDegree
}

// typeColumn places a type of truck or order. A day's terminals alternate between the first two columns.
func typeColumn(zone freight.Zone) int {
	if zone >= freight.FirstTerminalZone {
		return int(zone-freight.FirstTerminalZone) % 2
	}
	return 2 + int(zone-freight.RegionZone)
}

// encodeOrders describes the shortlist's first choices, and fills the remaining rows with the other orders.
func (f *frame) encodeOrders(rows nn.Matrix, choices int) {
	v := f.view
	mine, others := v.Jobs[:choices], v.Others[:rows.Rows-choices]
	row := func(i int) *[orderWidth]float32 { return (*[orderWidth]float32)(rows.Data[i*rows.Stride:]) }
	// A replayed day's orders have left the cache. Pricing comes last so that their fetches overlap.
	for i, job := range mine {
		f.encodeOrder(job, row(i))
	}
	for i, job := range others {
		f.encodeOrder(job, row(choices+i))
	}
	for i, job := range mine {
		f.encodeTrip(&v.Self, job, row(i))
	}
	// The truck may not do the others, so they are priced as if it were a port truck.
	unbarred := v.Self
	unbarred.Type = freight.PortZone
	for i, job := range others {
		f.encodeTrip(&unbarred, job, row(choices+i))
	}
}

func (f *frame) encodeOrder(job *freight.Job, row *[orderWidth]float32) {
	*row = [orderWidth]float32{18: 1}
	row[typeColumn(job.Type)] = 1
	row[4], row[5] = f.place(&job.Origin)
	row[6] = flag(job.Origin.Craning)
	row[7], row[8] = f.place(job.End())
	row[9] = flag(job.Destination.Craning)
	row[10], row[11], row[12] = f.minutes(job.Earliest-f.now), f.minutes(job.Deadline-f.now), f.minutes(job.Deadline-job.Earliest)
	row[13], row[14] = f.minutes(job.Haul.Minutes), f.km(job.Haul.Km)
}

// encodeTrip leaves zeros for an order that there is no way to do.
func (f *frame) encodeTrip(truck *freight.State, job *freight.Job, row *[orderWidth]float32) {
	if trip := f.view.Rules.Price(truck, job, f.view.Now); trip.Finish <= math.MaxFloat32 {
		row[15], row[16], row[17] = f.minutes(trip.Empty.Minutes), f.km(trip.Empty.Km), f.minutes(trip.Lateness)
	}
}

// encodeTrucks describes the chooser, both in the first row and in short, and
// fills the remaining rows with the rivals that are free soonest.
func (f *frame) encodeTrucks(rows nn.Matrix, chooser []float32) {
	f.encodeTruck(&f.view.Self, (*[truckWidth]float32)(rows.Row(0)))
	copy(chooser, rows.Row(0))
	chooser[chooserWidth-1] = 1
	for i := 1; i < rows.Rows; i++ {
		f.encodeTruck(&f.view.Rivals[i-1].State, (*[truckWidth]float32)(rows.Row(i)))
	}
}

func (f *frame) encodeTruck(truck *freight.State, row *[truckWidth]float32) {
	clear(row[:4])
	row[typeColumn(truck.Type)] = 1
	row[4], row[5] = flag(truck.Chassis), f.minutes(max(0, truck.Free-f.now))
	row[6], row[7] = f.place(truck.At)
	row[8] = 1
}
