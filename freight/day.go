package freight

import "strings"

// A Service is how containers are handled at a place.
type Service string

// The services.
const (
	// Decoupling leaves or collects the container on its chassis.
	Decoupling Service = "decoupling"
	// LiveLoading keeps the truck waiting, after which it takes the container back.
	LiveLoading Service = "live-loading"
	// Craning lifts the container on or off a chassis that the truck brings and keeps.
	Craning Service = "craning"
)

// The names of zones and truck types. A terminal's zone, and the type of the
// trucks that stay in it, is TerminalPrefix followed by the terminal's name.
const (
	Region         = "region"
	Port           = "port"
	Charter        = "charter"
	TerminalPrefix = "terminal-"
)

// A Place is an address.
type Place struct {
	Name    string  `json:"name,omitempty"`
	Lat     float64 `json:"lat"`
	Lon     float64 `json:"lon"`
	Zone    string  `json:"zone"`
	Service Service `json:"service"`
}

// A Truck leaves Home at Start, without a chassis. Its Type decides which zones
// it may visit.
type Truck struct {
	ID    string  `json:"id"`
	Type  string  `json:"type"`
	Home  Place   `json:"home"`
	Start float64 `json:"start"`
}

// An Order moves one container. Earliest and Deadline bound its start at the
// origin, Handling is the time spent not driving, and nobody knows of it before
// Release.
type Order struct {
	ID          string  `json:"id"`
	Origin      Place   `json:"origin"`
	Destination Place   `json:"destination"`
	Earliest    float64 `json:"earliest"`
	Deadline    float64 `json:"deadline"`
	Handling    float64 `json:"handling"`
	Release     float64 `json:"release"`
}

// A Day is a fleet and its work. Wherever there is a tie, it goes to the truck
// or order that is listed first.
type Day struct {
	// AreaKm is how far outside the fleet's area a place may lie before it is
	// taken for a mistake. Zero means DefaultAreaKm.
	AreaKm float64 `json:"area_km,omitzero"`
	// Terminals are where trucks collect and leave empty chassis.
	Terminals []Place `json:"terminals"`
	Trucks    []Truck `json:"trucks"`
	Orders    []Order `json:"orders"`
}

// IsZone reports whether name is "region", "port" or "terminal-NAME".
func IsZone(name string) bool {
	return name == Region || name == Port ||
		len(name) > len(TerminalPrefix) && strings.HasPrefix(name, TerminalPrefix)
}

// IsTruckType reports whether name is a zone's name or "charter".
func IsTruckType(name string) bool { return name == Charter || IsZone(name) }
