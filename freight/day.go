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
	// Opens and Closes are its daily hours, in minutes from midnight. They may
	// span midnight; if they are equal, it never closes.
	Opens  float64 `json:"opens,omitzero"`
	Closes float64 `json:"closes,omitzero"`
	// Handling is the time that each order from or to here spends here, on top of its own.
	Handling float64 `json:"handling,omitzero"`
}

// A Truck leaves Home at Start, without a chassis. Its Type decides which zones
// it may visit.
type Truck struct {
	ID    string  `json:"id"`
	Type  string  `json:"type"`
	Home  Place   `json:"home"`
	Start float64 `json:"start"`
	// End is when it must be home again.
	End    *float64 `json:"end,omitzero"`
	Skills []string `json:"skills,omitempty"`
	// Price is paid once if it is used at all, and PricePerKm for all that it
	// drives. A truck with either takes only orders on which it saves more.
	Price      float64 `json:"price,omitzero"`
	PricePerKm float64 `json:"price_per_km,omitzero"`
}

// An Order moves one container. Earliest and Deadline bound its start at the
// origin, Handling is the time spent at the destination, and nobody knows of it before
// Release.
type Order struct {
	ID          string  `json:"id"`
	Origin      Place   `json:"origin"`
	Destination Place   `json:"destination"`
	Earliest    float64 `json:"earliest"`
	Deadline    float64 `json:"deadline"`
	Handling    float64 `json:"handling"`
	Release     float64 `json:"release"`

	// DeadlineAt is AtOrigin, which empty also means, or AtDestination: Deadline
	// and Cutoff then bound the moment at which handling begins there.
	DeadlineAt string `json:"deadline_at,omitzero"`
	// Cutoff is a hard deadline: no truck takes the order if it would miss it.
	Cutoff *float64 `json:"cutoff,omitzero"`
	// Priority weighs its lateness. The default is 1.
	Priority *float64 `json:"priority,omitzero"`
	// After names an order that must have finished Gap minutes before this one starts.
	After string  `json:"after,omitzero"`
	Gap   float64 `json:"gap,omitzero"`
	// Skills lists what its truck must have.
	Skills []string `json:"skills,omitempty"`
	// Pinned names the only truck that may do it, and Forbidden some that may not.
	Pinned    string   `json:"pinned,omitzero"`
	Forbidden []string `json:"forbidden,omitempty"`
}

// The values of [Order.DeadlineAt].
const (
	AtOrigin      = "origin"
	AtDestination = "destination"
)

// The values of [Settings.Hours].
const (
	NoHours = "none"
	EUHours = "eu"
)

// Settings are the rules that a day states for all its trucks and orders.
type Settings struct {
	// Hours is NoHours, which empty also means, or EUHours.
	Hours string `json:"hours,omitzero"`
	// LateMinute is the cost of an order's first minute of lateness, in the unit
	// of the trucks' prices. The default is 1.
	LateMinute *float64 `json:"late_minute,omitzero"`
	// LatenessDoubles is the lateness at which a further minute costs twice the
	// first, the cost rising steadily. With 0, every minute costs the same.
	LatenessDoubles float64 `json:"lateness_doubles,omitzero"`
	// Speeds vary the speed by the time of day, in rising order of From.
	Speeds []Speed `json:"speeds,omitempty"`
}

// A Speed multiplies the usual speed by Factor, every day from the minute From
// until the next speed begins.
type Speed struct {
	From   float64 `json:"from"`
	Factor float64 `json:"factor"`
}

// A Day is a fleet and its work. Wherever there is a tie, it goes to the truck
// or order that is listed first.
type Day struct {
	// Date, as 2006-01-02, ties the day's minutes to the calendar, and TimeZone, an IANA
	// name, to the clocks. They change how times are shown and read, and no plan.
	Date     string `json:"date,omitzero"`
	TimeZone string `json:"time_zone,omitzero"`
	// AreaKm is how far outside the fleet's area a place may lie before it is
	// taken for a mistake. Zero means DefaultAreaKm.
	AreaKm float64  `json:"area_km,omitzero"`
	Rules  Settings `json:"rules,omitzero"`
	// Terminals are where trucks collect and leave empty chassis.
	Terminals []Place `json:"terminals"`
	Trucks    []Truck `json:"trucks"`
	Orders    []Order `json:"orders"`
	// Disruptions are what goes wrong. Only the world knows them in advance.
	Disruptions *Disruptions `json:"disruptions,omitzero"`
	// Roads, if set, replaces the built-in estimate of each leg.
	Roads *Roads `json:"-"`
}

// IsZone reports whether name is "region", "port" or "terminal-NAME".
func IsZone(name string) bool {
	return name == Region || name == Port ||
		len(name) > len(TerminalPrefix) && strings.HasPrefix(name, TerminalPrefix)
}

// IsTruckType reports whether name is a zone's name or "charter".
func IsTruckType(name string) bool { return name == Charter || IsZone(name) }
