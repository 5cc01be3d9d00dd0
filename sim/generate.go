package sim

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/stream"
)

// MaxTiles keeps the tiles of a generated day on the globe.
const MaxTiles = 1000

// A Scenario describes a family of generated days.
type Scenario struct {
	// Number is the thesis's scenario, from 1 to 4.
	Number int `json:"scenario,omitzero" toml:"scenario"`
	// Scale multiplies the trucks and orders in the same area. Zero means 1.
	Scale int `json:"scale,omitzero" toml:"scale"`
	// Tiles puts so many areas side by side, each with its own terminals. Zero means 1.
	Tiles int `json:"tiles,omitzero" toml:"tiles"`
	// Notice releases each order so many minutes before its deadline. With nil,
	// every order is known from midnight.
	Notice *float64 `json:"notice,omitzero" toml:"notice"`
	// NoEarliest lets orders start at any time before their deadlines.
	NoEarliest bool `json:"no_earliest,omitzero" toml:"no_earliest"`
	// NoTerminals replaces each order's end at a terminal with an address.
	NoTerminals bool `json:"no_terminals,omitzero" toml:"no_terminals"`
}

// The kinds of truck and order, in the columns of the thesis's Table 8.
const (
	veghel = iota
	cuijk
	region
	port
	kinds
)

var scenarioCounts = [...]struct{ trucks, orders [kinds]int }{
	{[kinds]int{0, 0, 1, 1}, [kinds]int{4, 1, 7, 1}},
	{[kinds]int{1, 0, 2, 2}, [kinds]int{12, 2, 21, 3}},
	{[kinds]int{2, 2, 8, 8}, [kinds]int{40, 8, 70, 10}},
	{[kinds]int{4, 3, 15, 15}, [kinds]int{80, 15, 140, 20}},
}

// areas is the thesis's Table 9: where each kind's addresses lie, as a centre
// and half a side in degrees, and how they are served. The rest are craning.
var areas = [kinds]struct {
	name                    string
	lat, lon                float64
	halfLat, halfLon        float64
	liveLoading, decoupling float64
}{
	veghel: {"veghel", 51.6184911, 5.5086791, 0.025, 0.05, 0.2, 0.8},
	cuijk:  {"cuijk", 51.7570228, 5.8460356, 0.025, 0.05, 0.9, 0.1},
	region: {freight.Region, 51.65, 5.575, 0.35, 0.675, 0.5, 0.45},
	port:   {freight.Port, 51.9, 4.35, 0.1, 0.35, 0, 0},
}

// Size returns the number of trucks and orders in each day of a valid scenario.
func (s Scenario) Size() (trucks, orders int) {
	copies := max(s.Scale, 1) * max(s.Tiles, 1)
	for kind := range kinds {
		trucks += copies * scenarioCounts[s.Number-1].trucks[kind]
		orders += copies * scenarioCounts[s.Number-1].orders[kind]
	}
	return trucks, orders
}

// Validate says what is wrong with the scenario, if anything.
func (s Scenario) Validate() error {
	switch {
	case s.Number < 1 || s.Number > len(scenarioCounts):
		return fmt.Errorf("scenario is %d; it must be from 1 to %d", s.Number, len(scenarioCounts))
	case s.Scale < 0 || s.Scale > freight.MaxTrucks:
		return fmt.Errorf("scale is %d; it must be from 1 to %d", s.Scale, freight.MaxTrucks)
	case s.Tiles < 0 || s.Tiles > MaxTiles:
		return fmt.Errorf("tiles is %d; it must be from 1 to %d", s.Tiles, MaxTiles)
	case s.Notice != nil && !(*s.Notice >= 0 && *s.Notice <= freight.MaxMinutes):
		return fmt.Errorf("notice is %v; it must be from 0 to %d minutes", *s.Notice, freight.MaxMinutes)
	}
	if trucks, orders := s.Size(); trucks > freight.MaxTrucks || orders > freight.MaxOrders {
		return fmt.Errorf("the day would have %d trucks and %d orders; the limits are %d and %d",
			trucks, orders, freight.MaxTrucks, freight.MaxOrders)
	}
	return nil
}

// Generate returns the scenario's day for a seed. Notice and NoEarliest change
// nothing else about it.
func (s Scenario) Generate(seed uint64) (*freight.Day, error) {
	if err := s.Validate(); err != nil {
		return nil, err
	}
	trucks, orders := s.Size()
	day := &freight.Day{Trucks: make([]freight.Truck, 0, trucks), Orders: make([]freight.Order, 0, orders)}
	for number := range max(s.Tiles, 1) {
		t := tile{Scenario: s, rng: stream.New(seed, stream.Demand, uint64(s.Number), uint64(number))}
		if s.Tiles > 1 {
			t.suffix = "-" + strconv.Itoa(number)
			t.lat, t.lon = -0.8*float64(number/10), 2.3*float64(number%10)
		}
		t.addTo(day)
	}
	return day, nil
}

// A tile generates one area of a day.
type tile struct {
	Scenario
	rng       *rand.Rand
	suffix    string  // of its names
	lat, lon  float64 // its shift
	zones     [kinds]string
	terminals [2]freight.Place
}

func (t *tile) addTo(day *freight.Day) {
	t.zones[region], t.zones[port] = freight.Region, freight.Port
	for kind := range t.terminals {
		a := &areas[kind]
		t.zones[kind] = freight.TerminalPrefix + a.name + t.suffix
		t.terminals[kind] = freight.Place{
			Name: a.name + t.suffix, Lat: round(a.lat+t.lat, 1e7), Lon: round(a.lon+t.lon, 1e7),
			Zone: t.zones[kind], Service: freight.Decoupling,
		}
	}
	day.Terminals = append(day.Terminals, t.terminals[:]...)

	counts, trucks, orders := &scenarioCounts[t.Number-1], 0, 0
	for kind := range kinds {
		for range counts.trucks[kind] * max(t.Scale, 1) {
			trucks++
			id := "T" + strconv.Itoa(trucks) + t.suffix
			day.Trucks = append(day.Trucks, freight.Truck{ID: id, Type: t.zones[kind], Home: t.base(kind), Start: 360})
		}
		for range counts.orders[kind] * max(t.Scale, 1) {
			orders++
			day.Orders = append(day.Orders, t.order("O"+strconv.Itoa(orders)+t.suffix, kind))
		}
	}
}

// base returns the kind's own terminal, or either if it has none.
func (t *tile) base(kind int) freight.Place {
	if kind >= region {
		kind = t.rng.IntN(len(t.terminals))
	}
	return t.terminals[kind]
}

func (t *tile) address(kind int) freight.Place {
	a := &areas[kind]
	p := freight.Place{
		Lat:  round(t.lat+t.between(a.lat-a.halfLat, a.lat+a.halfLat), 1e6),
		Lon:  round(t.lon+t.between(a.lon-a.halfLon, a.lon+a.halfLon), 1e6),
		Zone: t.zones[kind], Service: freight.Craning,
	}
	if draw := t.rng.Float64(); draw < a.liveLoading {
		p.Service = freight.LiveLoading
	} else if draw < a.liveLoading+a.decoupling {
		p.Service = freight.Decoupling
	}
	return p
}

func (t *tile) order(id string, kind int) freight.Order {
	o := freight.Order{ID: id, Origin: t.base(kind), Destination: t.address(kind)}
	if t.NoTerminals {
		o.Origin = t.address(min(kind, region))
		o.Origin.Service = freight.Decoupling
	}
	if o.Destination.Service != freight.LiveLoading && t.rng.IntN(2) == 0 {
		o.Origin, o.Destination = o.Destination, o.Origin
	}
	o.Deadline = round(t.between(400, 1200), 1e3)
	if window := t.between(30, 90); !t.NoEarliest {
		o.Earliest = round(o.Deadline-window, 1e3)
	}
	o.Handling = round(t.between(15, 45), 1e3)
	if t.Notice != nil {
		o.Release = round(max(o.Deadline-*t.Notice, 0), 1e3)
	}
	return o
}

func (t *tile) between(low, high float64) float64 { return uniform(t.rng, low, high) }

func uniform(rng *rand.Rand, low, high float64) float64 {
	// The conversion forbids a fused multiply-add, so every processor draws the same day.
	return low + float64((high-low)*rng.Float64())
}

func round(x, perUnit float64) float64 { return math.Round(x*perUnit) / perUnit }
