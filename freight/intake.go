package freight

import (
	"cmp"
	"maps"
	"slices"
)

// An Intake checks and compiles orders that come one by one, for a fleet that is
// already at work. Its methods must not run concurrently.
type Intake struct {
	// Setup is the fleet's, without orders. Its rules are basic unless the fleet
	// itself needs more: see [Intake.Basic].
	*Setup
	compiler *compiler
	area     area
}

// NewIntake checks and compiles a day's fleet, and leaves out its orders and disruptions.
func NewIntake(day *Day) (*Intake, error) {
	fleet := *day
	fleet.Orders, fleet.Disruptions = nil, nil
	setup, c, err := compile(&fleet)
	if err != nil {
		return nil, err
	}
	c.ids = fleet.IDs()
	in := &Intake{Setup: setup, compiler: c}
	for i := range fleet.Terminals {
		in.area.add(&fleet.Terminals[i])
	}
	for i := range fleet.Trucks {
		in.area.add(&fleet.Trucks[i].Home)
	}
	return in, nil
}

// OnRoads returns a fresh intake for the same fleet, with sound roads. Legs to places that they lack are estimated.
func (in *Intake) OnRoads(roads *Roads) *Intake {
	fleet := *in.Day
	fleet.Roads = roads
	setup, c := translate(&fleet)
	c.ids = in.compiler.ids
	return &Intake{Setup: setup, compiler: c, area: in.area}
}

func (in *Intake) validator() *validator {
	return &validator{
		day: &Day{Terminals: in.Day.Terminals, Trucks: in.Day.Trucks}, areaKm: cmp.Or(in.Day.AreaKm, DefaultAreaKm),
		ids: &IDs{Trucks: in.compiler.ids.Trucks, Orders: map[string]int32{}}, skills: maps.Clone(in.compiler.skills),
	}
}

// Check returns the faults that [Day.Validate] would find in some orders, except
// that their times may lie before the day's midnight. They may follow each other,
// or any order that earlier knows; it returns what that order follows in turn.
func (in *Intake) Check(orders []Order, earlier func(id string) (after string, known bool)) Faults {
	v := in.validator()
	all := slices.Clone(orders)
	for i := range all {
		all[i].startAtMidnight()
		v.ids.Orders[all[i].ID] = int32(i)
	}
	for i := 0; i < len(all); i++ { // The chains add to the list.
		id := all[i].After
		if _, listed := v.ids.Orders[id]; id != "" && !listed {
			if after, known := earlier(id); known {
				v.ids.Orders[id], all = int32(len(all)), append(all, Order{ID: id, After: after})
			}
		}
	}
	v.day.Orders = all
	v.orders(all[:len(orders)], map[string]int{}, &in.area)
	return slices.DeleteFunc(v.faults, func(f Fault) bool { return f.Index >= len(orders) })
}

// startAtMidnight moves times of the past year up to midnight, unless that would hide a reversed window.
func (o *Order) startAtMidnight() {
	lifted := func(minutes float64) float64 {
		if minutes < 0 && minutes >= -MaxMinutes {
			return 0
		}
		return minutes
	}
	if o.Earliest == 0 || o.Earliest <= o.Deadline {
		o.Earliest, o.Deadline = lifted(o.Earliest), lifted(o.Deadline)
	}
	if o.Release = lifted(o.Release); o.Cutoff != nil {
		o.Cutoff = new(lifted(*o.Cutoff))
	}
}

// CheckPosition returns the faults of a position, such as its lying far outside the fleet's area.
func (in *Intake) CheckPosition(lat, lon float64) Faults {
	v := in.validator()
	v.place("", &Place{Lat: lat, Lon: lon, Zone: Region, Service: Decoupling}, &in.area)
	return v.faults
}

// Job compiles an order that has passed [Intake.Check]. What it follows is left to the caller.
func (in *Intake) Job(order Order, number int32) *Job {
	job := &Job{}
	in.compiler.job(job, &order, number)
	if in.compiler.faults = nil; order.After != "" {
		job.Follows = Nobody
	}
	return job
}

// Basic reports whether [Rules.Basic] still holds for the fleet and every job so far.
func (in *Intake) Basic() bool { return in.compiler.used.basic() }

// StopAt returns a stop that is no listed place, such as a spot on the road.
func StopAt(lat, lon float64) *Stop {
	return &Stop{Point: PointAt(lat, lon), Lat: float32(lat), Lon: float32(lon), Site: OffRoads}
}
