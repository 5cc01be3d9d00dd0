package desk

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/dray-fleet/dray/clock"
	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/nearby"
)

const minutesPerDay = 1440

// A roster is the record of a date's fleet, and of the planner's choices for it.
type roster struct {
	Midnight time.Time `json:"midnight"`
	// Clocks is how they change on the date or soon after.
	Clocks clockChange `json:"clocks,omitzero"`
	// Day has no orders. Its trucks keep their positions, which are their numbers, all day.
	Day freight.Day `json:"day"`
	// Next, if set, is the next date's.
	Next *freight.Day `json:"next,omitzero"`
	// Filed is the fleet that the service was last started with.
	Filed *freight.Day `json:"filed,omitzero"`
	// Exacting tells that the fleet file's orders need more than the basic rules.
	// Those apply from the start then, as they do in a run of that file.
	Exacting bool              `json:"exacting,omitzero"`
	Policies map[string]string `json:"policies,omitempty"`
	Holdups  []Holdup          `json:"holdups,omitempty"`
	// Roads describes the road times, if there are any.
	Roads string `json:"roads,omitzero"`
}

// Fleet returns the date's terminals, trucks and rules, which nobody may change. Their times are as the clocks show them.
func (d *Desk) Fleet() *freight.Day { return d.intake.Day }

// Filed returns the fleet that the service was last given.
func (d *Desk) Filed() *freight.Day { return d.roster.Filed }

// fleetOf returns a day without its orders, disruptions and date.
func fleetOf(day *freight.Day) *freight.Day {
	return &freight.Day{AreaKm: day.AreaKm, Rules: day.Rules, Terminals: day.Terminals, Trucks: day.Trucks}
}

// filed returns a day file's fleet as the clocks show it. The file has elapsed minutes, which differ if they change on its date.
func filed(day *freight.Day, zone *time.Location) *freight.Day {
	fleet := fleetOf(day)
	if midnight, err := MidnightOn(day.Date, zone); err == nil {
		changeAfter(midnight).show(fleet)
	}
	return fleet
}

// makeRules replaces the rules, and with them the board.
func (d *Desk) makeRules() {
	rules := *d.intake.Rules
	d.cycle.fit(&rules)
	rules.Basic = d.intake.Basic() && !d.roster.Exacting && len(d.roster.Holdups) == 0
	for _, h := range d.roster.Holdups {
		rules.Holdups = append(rules.Holdups, freight.Holdup{Point: freight.PointAt(*h.Lat, *h.Lon), From: *h.From, Until: h.Until, Minutes: h.Minutes})
	}
	d.rules, d.roadless, d.board.stale = &rules, new(rules), true
	d.roadless.Roads = nil
}

// enrol makes a checked fleet the desk's. A truck that it knows keeps its state.
func (d *Desk) enrol(intake *freight.Intake) {
	if d.Roads() != nil {
		intake = intake.OnRoads(d.Roads())
	}
	d.intake, d.roster.Day, d.trucks, d.alarms = intake, *intake.Day, nil, clock.Queue[alarm]{}
	d.roster.Day.Roads, d.roster.Clocks = nil, changeAfter(d.Midnight())
	d.cycle = d.roster.Clocks.cycleAt(d.Now())
	d.makeRules()
	homes := make([]nearby.Point, len(intake.Trucks))
	for i := range intake.Trucks {
		id, fresh := intake.Day.Trucks[i].ID, d.fresh(int32(i), 0)
		homes[i] = fresh.Home.Space()
		t := d.truckByID[id]
		if t == nil {
			t = &truck{ID: id, state: fresh}
			d.truckByID[id] = t
			d.unsaved.trucks.add(t)
		}
		if t.state.TruckTerms, t.state.Type = fresh.TruckTerms, fresh.Type; t.Overnight {
			terms := *fresh.TruckTerms
			terms.ShiftEnd = *cmp.Or(t.ShiftEnd, new(math.Inf(1)))
			t.state.TruckTerms = &terms
		}
		if t.state.At.Km(&fresh.At.Point) < 1e-3 && (d.Roads() == nil || t.state.At.Site == freight.OffRoads) {
			t.state.At = fresh.At
		}
		// A truck that can no longer reach a terminal has left its chassis somewhere.
		t.state.Chassis = t.state.Chassis && d.roadless.Reach(&t.state, fresh.At, false) != freight.NoRoad()
		t.alarm, d.trucks = d.Now(), append(d.trucks, t)
		d.alarms.Push(t.alarm, alarm{truck: t})
	}
	d.homes = nearby.New(homes)
	for o := range d.each {
		d.compile(o)
	}
}

// newIntake checks a fleet that has some of the given records. Those are found by their positions in it.
func (d *Desk) newIntake(fleet *freight.Day, trucks *dayfile.Records[freight.Truck], record func(position int) int) (*freight.Intake, error) {
	intake, err := freight.NewIntake(fleet)
	found, _ := errors.AsType[freight.Faults](err)
	if err == nil {
		s := survey{atlas: &d.atlas}
		for i := range fleet.Trucks {
			s.record = freight.Fault{Record: "truck", Index: i, ID: fleet.Trucks[i].ID}
			s.place("home", &fleet.Trucks[i].Home)
		}
		found, err = s.result()
	}
	for i := range found {
		found[i].Index = record(found[i].Index)
	}
	return intake, cmp.Or(RefuseInvalid(trucks.Faults(found)), err)
}

// AddTrucks adds trucks to the roster, from now on. One that is in it already, just
// as given, stays there, and returns to service if it was withdrawn.
func (d *Desk) AddTrucks(trucks *dayfile.Records[freight.Truck]) error {
	fleet, first := d.roster.Day, len(d.trucks)
	fleet.Trucks = slices.Clone(fleet.Trucks)
	var back []*truck
	records := map[int]int{}
	for i, given := range trucks.List {
		listing := withShift(given, d.roster.Clocks.shown)
		if t := d.truckByID[listing.ID]; t == nil || !sameJSON(d.listing(t), &listing) && !sameJSON(d.listing(t), &given) {
			records[len(fleet.Trucks)] = i
			fleet.Trucks = append(fleet.Trucks, listing)
		} else if t.Withdrawn {
			back = append(back, t)
		}
	}
	intake, err := d.newIntake(&fleet, trucks, func(position int) int { return records[position] })
	if err != nil || len(back) == 0 && len(fleet.Trucks) == first {
		return err
	}
	d.enrol(intake)
	for _, t := range append(back, d.trucks[first:]...) {
		t.Withdrawn = false
		d.changed(t)
		d.emit(Event{Event: TruckAdded, Truck: t.ID})
	}
	d.unsaved.roster = true
	d.doubt()
	d.reviewTrucks()
	return nil
}

// Withdraw takes a truck out of service and, from the next date, off the roster. It finishes an order that it has started.
func (d *Desk) Withdraw(id string) error {
	t, err := d.mustFindTruck(id)
	if err == nil && !t.Withdrawn {
		d.withdraw(t)
		d.reviewTrucks()
	}
	return err
}

func (d *Desk) withdraw(t *truck) {
	const why = "its truck was withdrawn"
	if !t.Withdrawn {
		t.Withdrawn = true
		d.emit(Event{Event: Withdrawn, Truck: t.ID})
	}
	for _, o := range slices.Clone(t.queue) {
		if o.Status != Started {
			d.free(o, why)
		}
	}
	d.dropSchedule(t, why)
	d.changed(t)
}

// SetNextRoster says which trucks work from the next date on. Their shifts are as the clocks show them.
func (d *Desk) SetNextRoster(trucks *dayfile.Records[freight.Truck]) error {
	fleet := fleetOf(cmp.Or(d.roster.Next, &d.roster.Day))
	fleet.Trucks = trucks.List
	_, err := d.newIntake(fleet, trucks, func(position int) int { return position })
	if err == nil {
		d.roster.Next, d.unsaved.roster = fleet, true
	}
	return err
}

// Refile makes a fleet file the next date's roster if it has changed since the last start, and reports whether it has.
func (d *Desk) Refile(day *freight.Day) bool {
	fleet := filed(day, d.settings.Zone)
	if sameJSON(fleet, d.roster.Filed) {
		return false
	}
	d.roster.Filed, d.roster.Next, d.unsaved.roster = fleet, fleet, true
	return true
}

// Policies returns the names of the policies that have been swapped in, by truck type.
func (d *Desk) Policies() map[string]string {
	policies := map[string]string{}
	maps.Copy(policies, d.roster.Policies)
	return policies
}

// SetPolicies replaces them, and with them the trucks.
func (d *Desk) SetPolicies(policies map[string]string, change string) {
	d.roster.Policies, d.unsaved.roster, d.board.stale = policies, true, true
	d.emit(Event{Event: PolicySet, Reason: change})
}
