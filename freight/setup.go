package freight

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// A Setup is a checked day with its compiled form. Nothing changes it, so any
// number of runs can share one.
type Setup struct {
	Day   *Day
	Rules *Rules
	// Trucks holds each truck at its home and start time, in the day's order.
	Trucks []State
	// Hauled, for a fleet that is at work already, holds each truck's minutes of hauling so far.
	Hauled []float64
	// Jobs holds each order, in the day's order.
	Jobs []Job
	// Applied names the rules beyond the basic ones that the day uses.
	Applied []string
}

// Compile checks a day and prepares it for running. The error, if any, is a
// [Faults]. The day must not change while the setup is in use.
func Compile(day *Day) (*Setup, error) {
	s, _, err := compile(day)
	return s, err
}

func compile(day *Day) (*Setup, *compiler, error) {
	if err := day.Validate(); err != nil {
		return nil, nil, err
	}
	s, c := translate(day)
	if c.faults != nil {
		return nil, nil, c.faults
	}
	return s, c, nil
}

// translate compiles a valid day. Its faults are the places that the roads lack.
func translate(day *Day) (*Setup, *compiler) {
	c := &compiler{day: day, zones: map[string]Zone{}}
	if day.Roads != nil {
		c.sites = day.Roads.Numbers()
	}
	c.rules = &Rules{
		Terminals: make([]Stop, len(day.Terminals)),
		Roads:     day.Roads, Speeds: day.Rules.Speeds, EUHours: day.Rules.Hours == EUHours,
		LateMinute: valueOr(day.Rules.LateMinute, 1), LatenessDoubles: day.Rules.LatenessDoubles,
	}
	s := &Setup{Day: day, Rules: c.rules, Trucks: make([]State, len(day.Trucks)), Jobs: make([]Job, len(day.Orders))}
	for i := range day.Terminals {
		c.stop(&c.rules.Terminals[i], &day.Terminals[i])
	}
	c.rules.Chart()
	terms := make([]TruckTerms, len(day.Trucks))
	for i := range day.Trucks {
		c.truck(&s.Trucks[i], &terms[i], i)
	}
	for i := range day.Orders {
		c.job(&s.Jobs[i], &day.Orders[i], int32(i))
	}
	s.Applied = c.applied()
	c.rules.Basic = c.used.basic()
	return s, c
}

func valueOr(value *float64, absent float64) float64 {
	if value == nil {
		return absent
	}
	return *value
}

// A compiler turns names into numbers and places into stops.
type compiler struct {
	day    *Day
	rules  *Rules
	used   ruleSet
	faults Faults

	// zones and skills are numbered as they are met.
	zones  map[string]Zone
	skills skillBits
	sites  map[Site]int32
	ids    *IDs
	// recent remembers some stops, since a few places make up most of a day.
	recent [64]struct {
		place *Place
		stop  *Stop
	}
}

func (c *compiler) zone(name string) Zone {
	switch name {
	case Region:
		return RegionZone
	case Port, Charter:
		return PortZone
	}
	zone, ok := c.zones[name]
	if !ok {
		zone = FirstTerminalZone + Zone(len(c.zones))
		c.zones[name] = zone
	}
	return zone
}

func (c *compiler) stop(stop *Stop, p *Place) {
	slot := &c.recent[math.Float64bits(p.Lat)>>20%uint64(len(c.recent))]
	if slot.place != nil && slot.place.Lat == p.Lat && *slot.place == *p {
		*stop = *slot.stop
		return
	}
	slot.place, slot.stop = p, stop
	stop.Point, stop.Lat, stop.Lon = PointAt(p.Lat, p.Lon), float32(p.Lat), float32(p.Lon)
	stop.Zone, stop.Craning, stop.LiveLoading = c.zone(p.Zone), p.Service == Craning, p.Service == LiveLoading
	if p.Opens != p.Closes {
		stop.Opens, stop.Closes = float32(p.Opens), float32(p.Closes)
		c.used.add(openingHours, true)
	}
	if c.sites != nil {
		var ok bool
		if stop.Site, ok = c.sites[p.Site()]; !ok {
			stop.Site = OffRoads
			c.faults = append(c.faults, Fault{Problem: fmt.Sprintf("the roads lack the place %.64q at lat %v, lon %v", p.Name, p.Lat, p.Lon)})
		}
	}
}

func (c *compiler) truck(state *State, terms *TruckTerms, number int) {
	t := &c.day.Trucks[number]
	*terms = TruckTerms{
		Number: int32(number), ShiftEnd: valueOr(t.End, math.Inf(1)),
		Skills: c.skills.of(t.Skills), Price: t.Price, PricePerKm: t.PricePerKm,
	}
	*state = State{Type: c.zone(t.Type), At: &terms.Home, Free: t.Start, TruckTerms: terms}
	c.stop(&terms.Home, &t.Home)
	c.used.add(shiftEnds, t.End != nil)
	c.used.add(prices, state.Priced())
}

var usualTerms = OrderTerms{Priority: 1, Cutoff: math.Inf(1), Pinned: Nobody, Follows: Nobody}

func (c *compiler) job(job *Job, o *Order, number int32) {
	job.Order, job.OrderTerms = number, &usualTerms
	job.Earliest, job.Due, job.Release = o.Earliest, o.Deadline, o.Release
	job.Handling = o.Handling + o.Destination.Handling
	c.stop(&job.Origin, &o.Origin)
	c.stop(&job.Destination, &o.Destination)
	job.Type = orderType(job.Origin.Zone, job.Destination.Zone)
	if o.hasTerms() {
		job.OrderTerms = c.terms(o)
	}
	c.rules.Measure(job)
}

func (o *Order) hasTerms() bool {
	return o.DeadlineAt != "" || o.Cutoff != nil || o.Priority != nil || o.After != "" || o.Gap != 0 || o.Pinned != "" ||
		len(o.Skills)+len(o.Forbidden) > 0 || o.Origin.Handling+o.Destination.Handling != 0
}

func (c *compiler) terms(o *Order) *OrderTerms {
	t := &OrderTerms{
		Priority: valueOr(o.Priority, 1), AtDestination: o.DeadlineAt == AtDestination, Cutoff: valueOr(o.Cutoff, math.Inf(1)),
		OriginHandling: o.Origin.Handling, Skills: c.skills.of(o.Skills), Pinned: Nobody, Follows: Nobody, Gap: o.Gap,
	}
	if c.ids == nil {
		c.ids = c.day.IDs()
	}
	if o.Pinned != "" {
		t.Pinned = c.ids.Trucks[o.Pinned]
	}
	for _, id := range o.Forbidden {
		t.Forbidden = append(t.Forbidden, c.ids.Trucks[id])
	}
	if o.After != "" {
		t.Follows = c.ids.Orders[o.After]
	}
	c.used.add(placeHandling, o.Origin.Handling+o.Destination.Handling > 0)
	c.used.add(destinationDeadlines, t.AtDestination)
	c.used.add(cutoffs, o.Cutoff != nil)
	c.used.add(priorities, t.Priority != 1)
	c.used.add(chains, o.After != "")
	c.used.add(skills, t.Skills != 0)
	c.used.add(pins, o.Pinned != "" || len(o.Forbidden) > 0)
	return t
}

func orderType(origin, destination Zone) Zone {
	switch {
	case origin == PortZone || destination == PortZone:
		return PortZone
	case origin == destination:
		return origin
	default:
		return RegionZone
	}
}

// IDs finds trucks and orders by id.
type IDs struct{ Trucks, Orders map[string]int32 }

// IDs returns the position of each truck and order in the day.
func (d *Day) IDs() *IDs {
	ids := &IDs{make(map[string]int32, len(d.Trucks)), make(map[string]int32, len(d.Orders))}
	for i := range d.Trucks {
		ids.Trucks[d.Trucks[i].ID] = int32(i)
	}
	for i := range d.Orders {
		ids.Orders[d.Orders[i].ID] = int32(i)
	}
	return ids
}

// skillBits gives each skill a bit, without regard to letter case or outer spaces.
type skillBits map[string]uint64

func (s *skillBits) of(names []string) (bits uint64) {
	for _, name := range names {
		if *s == nil {
			*s = skillBits{}
		}
		name = strings.ToLower(strings.TrimSpace(name))
		(*s)[name] = cmp.Or((*s)[name], 1<<len(*s))
		bits |= (*s)[name]
	}
	return bits
}
