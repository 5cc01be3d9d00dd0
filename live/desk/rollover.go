package desk

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dray-fleet/dray/freight"
)

// MidnightOf returns the instant at which a time's date began, in its own zone.
func MidnightOf(t time.Time) time.Time {
	year, month, day := t.Date()
	midnight := time.Date(year, month, day, 0, 0, 0, 0, t.Location())
	if midnight.Day() != day { // The clocks skipped it.
		_, midnight = midnight.ZoneBounds()
	}
	return midnight
}

// MidnightOn returns the instant at which a date, such as 2024-01-31, began.
func MidnightOn(date string, zone *time.Location) (time.Time, error) {
	noon, err := time.ParseInLocation(time.DateOnly+" 15", date+" 12", zone)
	if err != nil {
		return noon, Refuse(Invalid, "date is %.32q; it must be like 2024-01-31", date)
	}
	return MidnightOf(noon), nil
}

// NextMidnight returns the instant at which the date after a midnight's begins.
func NextMidnight(midnight time.Time) time.Time { return MidnightOf(midnight.Add(36 * time.Hour)) }

// BeginDay puts the finished orders away under their date, and begins a later one
// at its midnight. Unfinished orders, trips in progress, positions, chassis and
// the drivers' need of rest carry over, and every minute then counts from the new midnight.
func (d *Desk) BeginDay(midnight time.Time) error {
	fleet, leaving := d.nextFleet()
	fleet.Date = midnight.Format(time.DateOnly)
	intake, err := freight.NewIntake(fleet)
	if err != nil {
		return fmt.Errorf("the roster for %s: %w", fleet.Date, err)
	}
	for _, t := range leaving {
		d.withdraw(t)
	}
	closed, shift := d.date(), midnight.Sub(d.roster.Midnight).Minutes()
	d.unsaved.days = append(d.unsaved.days, roster{Midnight: d.roster.Midnight, Clocks: d.roster.Clocks, Day: d.roster.Day, Roads: d.roster.Roads})
	d.roster.Midnight, d.roster.Next, d.roster.Exacting, d.unsaved.roster = midnight, nil, false, true
	d.head.Now, d.toReview, d.board = max(d.Now()-shift, 0), list[*truck]{}, boardLink{}
	d.head.Barometer.Begun, d.head.Barometer.At = false, d.head.Barometer.At-shift

	d.roster.Holdups = slices.DeleteFunc(d.roster.Holdups, func(h Holdup) bool { return h.Until <= shift })
	for i := range d.roster.Holdups {
		h := &d.roster.Holdups[i]
		h.From, h.Until = back(h.From, shift), h.Until-shift
	}
	listed := fleet.IDs().Trucks
	for _, t := range d.trucks {
		d.unsaved.trucks.add(t)
		if _, stays := listed[t.ID]; !stays {
			t.dropped = closed
			delete(d.truckByID, t.ID)
		}
		t.Withdrawn = slices.Contains(leaving, t)
		t.carryOver(shift)
	}
	d.carryOrders(closed, shift)
	if d.enrol(intake); d.Roads() != nil {
		d.SetRoads(d.Roads().Among(slices.Concat(d.Sites())))
	}
	d.emit(Event{Event: NewDay, Reason: fleet.Date})
	for o := range d.each {
		if o.Status == Published && d.unfit(d.truckByID[o.Truck], o) != freight.Allowed {
			d.free(o, "its truck has changed")
		}
	}
	d.doubt()
	d.Ring()
	return nil
}

// nextFleet returns the next date's fleet, and the trucks that leave. Those of
// them that are still on an order stay listed until the date after.
func (d *Desk) nextFleet() (fleet *freight.Day, leaving []*truck) {
	fleet = fleetOf(cmp.Or(d.roster.Next, &d.roster.Day))
	fleet.Trucks = slices.DeleteFunc(slices.Clone(fleet.Trucks), func(listing freight.Truck) bool {
		return d.roster.Next == nil && d.truckByID[listing.ID].Withdrawn
	})
	listed := fleet.IDs().Trucks
	for _, t := range d.trucks {
		if _, stays := listed[t.ID]; stays {
			continue
		}
		// A fleet is never empty.
		if leaving = append(leaving, t); len(t.queue) > 0 && t.queue[0].Status == Started || len(listed) == 0 {
			fleet.Trucks = append(fleet.Trucks, *d.listing(t))
		}
	}
	return fleet, leaving
}

// back moves a time, which may be nil, to a later midnight.
func back(minutes *float64, shift float64) *float64 {
	if minutes == nil {
		return nil
	}
	return new(*minutes - shift)
}

func (t *truck) carryOver(shift float64) {
	if t.Overnight, t.ShiftEnd = true, nil; !math.IsInf(t.state.ShiftEnd, 1) {
		t.ShiftEnd = new(t.state.ShiftEnd - shift)
	}
	t.state.Free, t.HeldUntil = t.state.Free-shift, max(t.HeldUntil-shift, 0)
	t.BrokeDown, t.Moved, t.Worked = back(t.BrokeDown, shift), back(t.Moved, shift), back(t.Worked, shift)
	if t.Seen != nil {
		t.Seen = &Sighting{t.Seen.Lat, t.Seen.Lon, t.Seen.At - shift}
	}
}

// carryOrders shelves the finished orders, and numbers the rest anew.
func (d *Desk) carryOrders(closed string, shift float64) {
	orders := slices.Collect(d.each)
	for _, o := range orders {
		if before := d.orderByID[o.After]; before != nil && before.Status == Done {
			o.Unblocked = before.Times.Finish + o.Gap
		}
	}
	d.orders, d.orderByID, d.followers, d.unfinished = nil, map[string]*order{}, map[string][]*order{}, 0
	for _, o := range orders {
		if d.unsaved.orders.add(o); o.final() {
			o.closedOn, d.unsaved.shelved[o.ID] = closed, o
			continue
		}
		o.Number = freight.Nobody
		o.carryOver(shift)
		o.Forbidden = slices.DeleteFunc(slices.Clone(o.Forbidden), func(id string) bool { return d.truckByID[id] == nil })
		if d.enter(o); o.Pinned != "" && d.truckByID[o.Pinned] == nil {
			o.Pinned = ""
			d.tell(o, Event{Event: Amended, Reason: "unpinned, since its truck has left the roster"})
		}
	}
}

func (o *order) carryOver(shift float64) {
	o.Earliest, o.Release, o.Unblocked = max(o.Earliest-shift, 0), max(o.Release-shift, 0), max(o.Unblocked-shift, 0)
	o.Deadline, o.Cutoff = max(o.Deadline-shift, -freight.MaxMinutes), back(o.Cutoff, shift)
	if o.NextShift = false; o.queued() {
		o.Offered, o.Times = o.Offered-shift, Times{o.Times.Depart - shift, o.Times.Start - shift, o.Times.Finish - shift, 0}
	}
	if o.Recovery != nil {
		o.Recovery.Due = back(o.Recovery.Due, shift)
	}
	for i := range o.Bids {
		o.Bids[i].At -= shift
	}
}
