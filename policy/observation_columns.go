package policy

import (
	"math"

	"github.com/dray-fleet/dray/freight"
)

// A subject is what one row of an observation describes.
type subject struct {
	view  *View
	truck Rival
	job   *freight.Job
	trip  freight.Trip
}

type column struct {
	name string
	of   func(*subject) float64
}

// The tables of an observation.
const (
	boardTable = iota
	chooserTable
	ordersTable
	rivalsTable
	tableCount
)

var tableNames = [tableCount]string{"board", "chooser", "orders", "rivals"}

// tableColumns is part of the protocol. Clients find columns by name, so more
// may be added, but a change of meaning needs a new [ProtocolVersion].
var tableColumns = [tableCount][]column{
	boardTable: {
		{"now", func(s *subject) float64 { return s.view.Now }},
		{"trucks", func(s *subject) float64 { return float64(s.view.Backlog.Trucks) }},
		{"open", func(s *subject) float64 { return float64(s.view.Backlog.Open) }},
		{"overdue", func(s *subject) float64 { return float64(s.view.Backlog.Overdue) }},
		{"due_soon", func(s *subject) float64 { return float64(s.view.Backlog.DueSoon) }},
		{"work", func(s *subject) float64 { return float64(s.view.Backlog.Work) }},
		{"last_deadline", func(s *subject) float64 { return s.view.Backlog.LastDeadline }},
		{"auction", func(s *subject) float64 { return float64(flag(s.view.Auction)) }},
	},
	chooserTable: truckColumns,
	ordersTable: {
		{"order", func(s *subject) float64 { return float64(s.job.Order) }},
		{"type", func(s *subject) float64 { return float64(s.job.Type) }},
		{"origin_lat", func(s *subject) float64 { return degrees(s.job.Origin.Lat) }},
		{"origin_lon", func(s *subject) float64 { return degrees(s.job.Origin.Lon) }},
		{"end_lat", func(s *subject) float64 { return degrees(s.job.End().Lat) }},
		{"end_lon", func(s *subject) float64 { return degrees(s.job.End().Lon) }},
		{"needs_chassis", func(s *subject) float64 { return float64(flag(s.job.Origin.Craning)) }},
		{"leaves_chassis", func(s *subject) float64 { return float64(flag(s.job.Destination.Craning)) }},
		{"earliest", func(s *subject) float64 { return s.job.Earliest }},
		{"deadline", func(s *subject) float64 { return s.job.Deadline }},
		{"haul", func(s *subject) float64 { return s.job.Haul.Minutes }},
		{"haul_km", func(s *subject) float64 { return s.job.Haul.Km }},
		{"approach", func(s *subject) float64 { return s.trip.Empty.Minutes }},
		{"approach_km", func(s *subject) float64 { return s.trip.Empty.Km }},
		{"wait", func(s *subject) float64 { return s.trip.Wait() }},
		{"start", func(s *subject) float64 { return s.trip.Start }},
		{"finish", func(s *subject) float64 { return s.trip.Finish }},
		{"lateness", func(s *subject) float64 { return s.trip.Lateness }},
	},
	rivalsTable: truckColumns,
}

var truckColumns = []column{
	{"truck", func(s *subject) float64 { return float64(s.truck.Truck) }},
	{"type", func(s *subject) float64 { return float64(s.truck.Type) }},
	{"lat", func(s *subject) float64 { return degrees(s.truck.At.Lat) }},
	{"lon", func(s *subject) float64 { return degrees(s.truck.At.Lon) }},
	{"free", func(s *subject) float64 { return s.truck.Free }},
	{"chassis", func(s *subject) float64 { return float64(flag(s.truck.Chassis)) }},
}

// degrees rounds to about a metre, and so drops the digits that a float32 never had.
func degrees(x float32) float64 { return math.Round(float64(x)*1e5) / 1e5 }

func columnNames(columns []column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.name
	}
	return names
}
