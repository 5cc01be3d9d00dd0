package freight

import (
	"math"
	"slices"
	"strings"
)

// Limits on a day's further rules.
const (
	MaxSkills = 64
	MaxSpeeds = minutesPerDay
	// MaxPrice bounds prices and the cost of a late minute.
	MaxPrice = 1e9
	// MaxFactor bounds priorities and noise; its inverse bounds them from below.
	MaxFactor = 1000
)

func (v *validator) between(field string, value, low, high float64) {
	if !(value >= low && value <= high) {
		v.fault(field, "is %v; it must be from %v to %v", value, low, high)
	}
}

func (v *validator) factor(field string, value float64) {
	v.between(field, value, 1.0/MaxFactor, MaxFactor)
}

func (v *validator) settings(s *Settings) {
	if s.Hours != "" && s.Hours != NoHours && s.Hours != EUHours {
		v.word("rules.hours", s.Hours, "eu or none")
	}
	v.between("rules.late_minute", valueOr(s.LateMinute, 1), 1/MaxPrice, MaxPrice)
	if s.LatenessDoubles != 0 {
		v.between("rules.lateness_doubles", s.LatenessDoubles, 1, MaxMinutes)
	}
	v.count("speeds", len(s.Speeds), MaxSpeeds)
	for i, speed := range s.Speeds {
		v.between("rules.speeds.from", speed.From, 0, minutesPerDay-1)
		v.between("rules.speeds.factor", speed.Factor, 0.05, 5)
		if i > 0 && speed.From <= s.Speeds[i-1].From {
			v.fault("rules.speeds.from", "is %v after %v; the times must rise", speed.From, s.Speeds[i-1].From)
		}
	}
}

func (v *validator) roads(r *Roads) {
	if len(r.Legs) != len(r.Sites)*len(r.Sites) {
		v.fault("", "the roads have %d legs for %d sites", len(r.Legs), len(r.Sites))
		return
	}
	i := slices.IndexFunc(r.Legs, func(l Leg) bool {
		return !(l.Minutes >= 0 && l.Minutes <= MaxMinutes && l.Km >= 0 && l.Km <= math.MaxFloat32) && l != NoRoad()
	})
	if i >= 0 {
		v.fault("", "the road from site %d to site %d takes %v minutes for %v km", i/len(r.Sites)+1, i%len(r.Sites)+1, r.Legs[i].Minutes, r.Legs[i].Km)
	}
}

func (v *validator) placeTerms(prefix string, p *Place) {
	v.between(prefix+"opens", p.Opens, 0, minutesPerDay)
	v.between(prefix+"closes", p.Closes, 0, minutesPerDay)
	v.minutes(prefix+"handling", p.Handling)
}

func (v *validator) truckTerms(t *Truck) {
	if t.End != nil && v.minutes("end", *t.End) && *t.End < t.Start {
		v.fault("end", "%v is before start %v; past midnight, minutes count on from 1440", *t.End, t.Start)
	}
	v.between("price", t.Price, 0, MaxPrice)
	v.between("price_per_km", t.PricePerKm, 0, MaxPrice)
	v.skillList(t.Skills)
}

func (v *validator) skillList(names []string) {
	for _, name := range names {
		if strings.TrimSpace(name) == "" {
			v.fault("skills", "has an empty name")
		}
		v.length("", "skills", name)
		if len(v.skills) <= MaxSkills {
			if v.skills.of([]string{name}); len(v.skills) > MaxSkills {
				v.fault("skills", "brings the day's different skills to more than %d", MaxSkills)
			}
		}
	}
}

func (v *validator) orderTerms(o *Order) {
	if o.DeadlineAt != "" && o.DeadlineAt != AtOrigin && o.DeadlineAt != AtDestination {
		v.word("deadline_at", o.DeadlineAt, "origin or destination")
	}
	if o.Cutoff != nil && v.minutes("cutoff", *o.Cutoff) && *o.Cutoff < o.Earliest {
		v.fault("cutoff", "%v is before earliest %v", *o.Cutoff, o.Earliest)
	}
	v.factor("priority", valueOr(o.Priority, 1))
	if v.minutes("gap", o.Gap) && o.Gap > 0 && o.After == "" {
		v.fault("gap", "is given, but after names no order")
	}
	if o.After != "" {
		v.chained = v.knownOrder("after", o.After) || v.chained
	}
	v.skillList(o.Skills)
	for _, id := range o.Forbidden {
		v.knownTruck("forbidden", id)
	}
	if o.Pinned != "" && v.knownTruck("pinned", o.Pinned) {
		v.pin(o, &v.day.Trucks[v.index().Trucks[o.Pinned]])
	}
}

// pin refuses a pin to a truck that could never do the order.
func (v *validator) pin(o *Order, t *Truck) {
	c := compiler{zones: map[string]Zone{}}
	var refusal Refusal
	job := Job{Type: orderType(c.zone(o.Origin.Zone), c.zone(o.Destination.Zone))}
	job.Origin.Craning, job.Destination.Craning = o.Origin.Service == Craning, o.Destination.Service == Craning
	// Only whether it may visit some terminal matters. Without a list, the homes will serve.
	rules := Rules{Terminals: []Stop{{Zone: c.zone(t.Type)}}}
	if v.day.Terminals != nil && !slices.ContainsFunc(v.day.Terminals, func(p Place) bool { return MayVisit(c.zone(t.Type), c.zone(p.Zone)) }) {
		rules.Terminals = nil
	}
	refusal |= rules.Refuses(c.zone(t.Type), &job)
	if c.skills.of(o.Skills)&^c.skills.of(t.Skills) != 0 {
		refusal |= LacksSkill
	}
	if slices.Contains(o.Forbidden, t.ID) {
		refusal |= Forbidden
	}
	if refusal != Allowed {
		v.fault("pinned", "names truck %.64q, which %v", t.ID, refusal)
	}
}

func (v *validator) index() *IDs {
	if v.ids == nil {
		v.ids = v.day.IDs()
	}
	return v.ids
}

func (v *validator) knownTruck(field, id string) bool {
	_, ok := v.index().Trucks[id]
	if !ok {
		v.fault(field, "names truck %.64q, which is not in the day", id)
	}
	return ok
}

func (v *validator) knownOrder(field, id string) bool {
	_, ok := v.index().Orders[id]
	if !ok {
		v.fault(field, "names order %.64q, which is not in the day", id)
	}
	return ok
}

// cycles reports each order that, through after, waits for itself.
func (v *validator) cycles() {
	orders := v.day.Orders
	before := func(i int32) (int32, bool) {
		j, ok := v.index().Orders[orders[i].After]
		return j, ok && orders[i].After != ""
	}
	walked := make([]int32, len(orders)) // the walk that first came by, from 1
	for first := range int32(len(orders)) {
		i, ok := first, true
		for ; ok && walked[i] == 0; i, ok = before(i) {
			walked[i] = first + 1
		}
		for ; ok && walked[i] == first+1; i, ok = before(i) {
			walked[i] = -1
			v.record = Fault{Record: "order", Index: int(i), ID: orders[i].ID}
			v.fault("after", "names order %.64q, and the chain comes round to this order again", orders[i].After)
		}
	}
}

func (v *validator) disruptions(d *Disruptions) {
	v.record = Fault{}
	for _, n := range d.Noise {
		v.knownOrder("disruptions.noise.order", n.Order)
		v.factor("disruptions.noise.empty", n.Empty)
		v.factor("disruptions.noise.loaded", n.Loaded)
		v.factor("disruptions.noise.handling", n.Handling)
	}
	for _, b := range d.Breakdowns {
		v.knownTruck("disruptions.breakdowns.truck", b.Truck)
		v.minutes("disruptions.breakdowns.at", b.At)
	}
	for _, c := range d.Cancellations {
		v.knownOrder("disruptions.cancellations.order", c.Order)
		v.minutes("disruptions.cancellations.at", c.At)
	}
	for _, c := range d.Changes {
		v.knownOrder("disruptions.changes.order", c.Order)
		v.minutes("disruptions.changes.at", c.At)
		v.minutes("disruptions.changes.deadline", c.Deadline)
	}
	for _, delay := range d.Delays {
		v.between("disruptions.delays.terminal", float64(delay.Terminal), 1, float64(len(v.day.Terminals)))
		v.minutes("disruptions.delays.from", delay.From)
		v.between("disruptions.delays.until", delay.Until, delay.From, MaxMinutes)
		v.minutes("disruptions.delays.minutes", delay.Minutes)
	}
}
