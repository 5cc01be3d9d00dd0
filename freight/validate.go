package freight

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"
)

// Limits on a day, set well above real use.
const (
	MaxTerminals = 10_000
	MaxTrucks    = 100_000
	MaxOrders    = 1_000_000
	// MaxMinutes bounds every time and duration: a year.
	MaxMinutes = 366 * 1440
	// MaxNameBytes bounds ids, names, zones and types.
	MaxNameBytes = 256
	// DefaultAreaKm is the default of [Day.AreaKm].
	DefaultAreaKm = 1500
)

// A Fault is one thing wrong with a day.
type Fault struct {
	// Record is "terminal", "truck" or "order", and empty for the day as a whole.
	Record string
	// Index is the record's position in its list, from 0.
	Index int
	ID    string
	// Field is a path such as "origin.lat".
	Field   string
	Problem string
}

func (f Fault) Error() string {
	problem := strings.TrimSpace(f.Field + " " + f.Problem)
	switch {
	case f.Record == "":
		return problem
	case f.ID == "":
		return fmt.Sprintf("%s number %d: %s", f.Record, f.Index+1, problem)
	default:
		return fmt.Sprintf("%s %.64q (number %d): %s", f.Record, f.ID, f.Index+1, problem)
	}
}

// Faults is everything wrong with a day. Its message lists the first hundred.
type Faults []Fault

func (faults Faults) Error() string {
	if len(faults) == 1 {
		return faults[0].Error()
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%d faults:", len(faults))
	shown := faults[:min(len(faults), 100)]
	for _, f := range shown {
		text.WriteString("\n  " + f.Error())
	}
	if more := len(faults) - len(shown); more > 0 {
		fmt.Fprintf(&text, "\n  and %d more", more)
	}
	return text.String()
}

// Validate returns every fault of the day as a [Faults], or nil.
func (d *Day) Validate() error {
	v := validator{day: d}
	v.count("terminals", len(d.Terminals), MaxTerminals)
	v.count("trucks", len(d.Trucks), MaxTrucks)
	v.count("orders", len(d.Orders), MaxOrders)
	if !(d.AreaKm >= 0) {
		v.fault("area_km", "is %v; it must be a positive distance", d.AreaKm)
	}
	if d.Date != "" {
		if _, err := time.Parse(time.DateOnly, d.Date); err != nil {
			v.word("date", d.Date, "like 2024-01-31")
		}
	}
	if v.faults != nil {
		return v.faults
	}
	if len(d.Trucks) == 0 {
		v.fault("", "the day has no trucks")
	}
	v.settings(&d.Rules)
	if d.Roads != nil {
		v.roads(d.Roads)
	}

	// Terminals and homes vouch for each other, and together for the orders.
	// Without terminals, the orders vouch for the homes.
	var terminals, homes, fleet area
	for i := range d.Terminals {
		terminals.add(&d.Terminals[i])
		fleet.add(&d.Terminals[i])
	}
	for i := range d.Trucks {
		homes.add(&d.Trucks[i].Home)
		fleet.add(&d.Trucks[i].Home)
	}
	if len(d.Terminals) == 0 {
		for i := range d.Orders {
			terminals.add(&d.Orders[i].Origin)
			terminals.add(&d.Orders[i].Destination)
		}
	}
	v.areaKm = cmp.Or(d.AreaKm, DefaultAreaKm)

	for i := range d.Terminals {
		v.record = Fault{Record: "terminal", Index: i, ID: d.Terminals[i].Name}
		v.place("", &d.Terminals[i], &homes)
	}
	seen := make(map[string]int, max(len(d.Trucks), len(d.Orders)))
	for i := range d.Trucks {
		v.record = Fault{Record: "truck", Index: i, ID: d.Trucks[i].ID}
		v.id(seen)
		v.truck(&d.Trucks[i], &terminals)
	}
	clear(seen)
	v.orders(d.Orders, seen, &fleet)
	if d.Disruptions != nil {
		v.disruptions(d.Disruptions)
	}
	if v.faults != nil {
		return v.faults
	}
	return nil
}

type validator struct {
	day     *Day
	areaKm  float64
	ids     *IDs
	skills  skillBits
	chained bool  // whether any order follows another
	record  Fault // the record being checked
	faults  Faults
}

func (v *validator) fault(field, format string, args ...any) {
	f := v.record
	f.Field, f.Problem = field, fmt.Sprintf(format, args...)
	v.faults = append(v.faults, f)
}

func (v *validator) count(list string, n, limit int) {
	if n > limit {
		v.fault("", "the day has %d %s; the limit is %d", n, list, limit)
	}
}

func (v *validator) id(seen map[string]int) {
	id := v.record.ID
	if id == "" || id[0] <= ' ' && strings.TrimSpace(id) == "" {
		v.fault("id", "is missing")
		return
	}
	v.length("", "id", id)
	if first, ok := seen[id]; ok {
		v.fault("id", "is also that of %s number %d", v.record.Record, first+1)
		return
	}
	seen[id] = v.record.Index
}

func (v *validator) length(prefix, field, text string) {
	if len(text) > MaxNameBytes {
		v.fault(prefix+field, "is %d bytes long; the limit is %d", len(text), MaxNameBytes)
	}
}

func (v *validator) truck(t *Truck, near *area) {
	if !IsTruckType(t.Type) {
		v.word("type", t.Type, "region, port, charter or terminal-NAME")
	}
	v.length("", "type", t.Type)
	v.place("home.", &t.Home, near)
	v.minutes("start", t.Start)
	v.truckTerms(t)
}

func (v *validator) orders(orders []Order, seen map[string]int, near *area) {
	for i := range orders {
		v.record = Fault{Record: "order", Index: i, ID: orders[i].ID}
		v.id(seen)
		v.order(&orders[i], near)
	}
	if v.chained {
		v.cycles()
	}
}

func (v *validator) order(o *Order, near *area) {
	v.place("origin.", &o.Origin, near)
	v.place("destination.", &o.Destination, near)
	earliest, deadline := v.minutes("earliest", o.Earliest), v.minutes("deadline", o.Deadline)
	if earliest && deadline && o.Deadline < o.Earliest {
		v.fault("deadline", "%v is before earliest %v; past midnight, minutes count on from 1440", o.Deadline, o.Earliest)
	}
	v.minutes("handling", o.Handling)
	v.minutes("release", o.Release)
	if o.hasTerms() {
		v.orderTerms(o)
	}
}

func (v *validator) minutes(field string, value float64) bool {
	return value >= 0 && value <= MaxMinutes || v.badMinutes(field, value)
}

func (v *validator) badMinutes(field string, value float64) (ok bool) {
	v.fault(field, "is %v; it must be from 0 to %d minutes", value, MaxMinutes)
	return false
}

func (v *validator) word(field, value, choices string) {
	if value == "" {
		v.fault(field, "is missing; it must be %s", choices)
		return
	}
	v.fault(field, "is %.64q; it must be %s", value, choices)
}

func (v *validator) place(prefix string, p *Place, near *area) {
	if len(p.Name)+len(p.Zone) > MaxNameBytes {
		v.length(prefix, "name", p.Name)
		v.length(prefix, "zone", p.Zone)
	}
	if !IsZone(p.Zone) {
		v.word(prefix+"zone", p.Zone, "region, port or terminal-NAME")
	}
	if p.Service != Decoupling && p.Service != LiveLoading && p.Service != Craning {
		v.word(prefix+"service", string(p.Service), "decoupling, live-loading or craning")
	}
	if p.Opens != 0 || p.Closes != 0 || p.Handling != 0 {
		v.placeTerms(prefix, p)
	}
	if near.within(v.areaKm, p.Lat, p.Lon) {
		return
	}
	var swap string
	if near.within(v.areaKm, p.Lon, p.Lat) {
		swap = "; are lat and lon swapped?"
	}
	switch {
	case !(math.Abs(p.Lat) <= 90):
		v.fault(prefix+"lat", "is %v; it must be from -90 to 90%s", p.Lat, swap)
	case !(math.Abs(p.Lon) <= 180):
		v.fault(prefix+"lon", "is %v; it must be from -180 to 180", p.Lon)
	default:
		v.fault(strings.TrimSuffix(prefix, "."), "at lat %v, lon %v is %.0f km outside the fleet's area, and area_km allows %v%s",
			p.Lat, p.Lon, near.kmTo(p.Lat, p.Lon), v.areaKm, swap)
	}
}
