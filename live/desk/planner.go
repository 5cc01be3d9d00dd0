package desk

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/schedule"
)

// edit does something to an order that has not started, and then reviews the trucks.
func (d *Desk) edit(id string, change func(*order) error) error {
	o, err := d.mustFind(id)
	if err != nil {
		return err
	}
	if o.final() || o.Status == Started {
		return Refuse(Conflict, "order %.64q is %s already", id, o.Status)
	}
	defer d.reviewTrucks()
	return change(o)
}

// Amend changes the fields of an order that a JSON object gives: see [dayfile.Amend].
func (d *Desk) Amend(id string, changes []byte) error {
	return d.edit(id, func(o *order) error {
		read, err := dayfile.Amend(bytes.NewReader(changes), o.Order, d.Midnight())
		if err != nil {
			return Refuse(Invalid, "%v", err)
		}
		found, err := d.check(read.List)
		if read.List[0].ID != id {
			found = append(found, freight.Fault{Record: "order", ID: id, Field: "id", Problem: "cannot be changed"})
		}
		if s := (survey{atlas: &d.atlas}); err == nil && len(read.Faults(found)) == 0 {
			s.order(0, &read.List[0])
			found, err = s.result()
		}
		if err = cmp.Or(err, RefuseInvalid(read.Faults(found))); err == nil && d.digest(read.List[0]) != d.digest(o.Order) {
			d.amend(o, read.List[0], "")
		}
		return err
	})
}

// Pin lets only one truck do an order or, with an empty id, any again.
func (d *Desk) Pin(id, truck string) error {
	return d.edit(id, func(o *order) error {
		terms, why := o.Order, "pinned to "+truck
		if terms.Pinned = truck; truck == "" {
			why = "unpinned"
		}
		found, err := d.check([]freight.Order{terms})
		if err = cmp.Or(err, RefuseInvalid(found)); err == nil && truck != o.Pinned {
			d.amend(o, terms, why)
		}
		return err
	})
}

// Cancel drops an order that has not started, and every such order down its chain.
func (d *Desk) Cancel(id string) error {
	if o, _ := d.find(id); o != nil && o.Status == Cancelled {
		return nil
	}
	return d.edit(id, func(first *order) error {
		why := "cancelled by the planner"
		for chain := []*order{first}; len(chain) > 0; chain = chain[1:] {
			if o := chain[0]; o.Status != Started {
				d.free(o, why)
				o.Status = Cancelled
				d.unfinished--
				d.tell(o, Event{Event: string(Cancelled), Reason: why})
				chain = append(chain, d.followersOf(o)...)
			}
			why = fmt.Sprintf("cancelled with %s, which it follows", first.ID)
		}
		return nil
	})
}

// Hold keeps an order off the board, or lets it back on.
func (d *Desk) Hold(id string, hold bool) error {
	return d.edit(id, func(o *order) error {
		if hold != (o.Status == Held) {
			if d.free(o, "held by the planner"); hold {
				o.Status = Held
			}
			d.tell(o, Event{Event: string(o.Status)})
		}
		return nil
	})
}

// Revoke takes a published order back from its driver, which also approves a proposed move.
func (d *Desk) Revoke(id string) error {
	return d.edit(id, func(o *order) error {
		if o.Status != Published {
			return Refuse(Conflict, "order %.64q is %s, not published", id, o.Status)
		}
		d.free(o, cmp.Or(o.Proposal, "revoked by the planner"))
		return nil
	})
}

// Publish gives an order to a truck's driver, after what that driver has already.
// Without a truck it is the one that has the order, which also turns down a proposed move.
func (d *Desk) Publish(id, truck string) error {
	return d.edit(id, func(o *order) error {
		if truck = cmp.Or(truck, o.Truck); truck == "" {
			return Refuse(Conflict, "order %.64q has no truck; name one", id)
		}
		t := d.truckByID[truck]
		if problem := d.objection(t, o); problem != "" {
			return RefuseInvalid(freight.Faults{{ID: id, Field: "truck", Problem: fmt.Sprintf("names truck %.64q, which %s", truck, problem)}})
		}
		if !t.holds(o) {
			d.give(o, t, nil, "published by the planner")
		} else if o.Proposal != "" {
			d.brief(o, t, Event{Event: Amended, Reason: "kept by the planner"})
		}
		return nil
	})
}

// objection says why the planner may not give an order to a truck, which may be nil.
func (d *Desk) objection(t *truck, o *order) string {
	switch {
	case t == nil:
		return "is not in the roster"
	case t.out():
		return "is out of service"
	case d.unfit(t, o) != freight.Allowed:
		return d.unfit(t, o).String()
	}
	return ""
}

// give publishes an order on the planner's word, to set off at depart or else in good time.
func (d *Desk) give(o *order, t *truck, depart *float64, why string) {
	d.free(o, "the planner gave it to "+t.ID)
	if depart == nil {
		state := d.outlook(t)
		depart = new(schedule.Leave(d.rules, &state, o.job, max(o.Release, d.Now())))
		next := cmp.Or(d.roster.Next, &d.roster.Day).Trucks
		if i := slices.IndexFunc(next, func(listed freight.Truck) bool { return listed.ID == t.ID }); i >= 0 && d.inNextShift(t, *depart) {
			*depart = max(*depart, d.roster.Clocks.elapsed(minutesPerDay+next[i].Start))
		}
	}
	d.publish(o, t, max(*depart, d.Now()), why)
}

// A Loaded says what came of loading a plan.
type Loaded struct {
	// Published counts the rows that are now in their trucks' queues.
	Published int `json:"published"`
	// Warnings are the rows that were passed over, and those that are expected to break a limit.
	Warnings []Fault `json:"warnings"`
}

// LoadPlan publishes a plan's rows, or none if any is impossible. Each truck does
// its rows from the top, or by their times if all have one. Orders that the plan
// gives no truck stay as they are.
func (d *Desk) LoadPlan(rows []dayfile.PlanRow) (*Loaded, error) {
	loaded, rounds, seen := &Loaded{Warnings: []Fault{}}, map[*truck][]int{}, map[string]int{}
	var faults []Fault
	note := func(list *[]Fault, i int, field, format string, args ...any) {
		*list = append(*list, Fault{Index: i, Row: rows[i].Row, ID: rows[i].Order, Field: field, Problem: fmt.Sprintf(format, args...)})
	}
	for i, row := range rows {
		if row.Truck == "" {
			continue
		}
		o, err := d.find(row.Order)
		switch t := d.truckByID[row.Truck]; {
		case err != nil:
			return nil, err
		case o == nil:
			note(&faults, i, "order", "is not known; post the orders first")
		case seen[row.Order] > 0:
			note(&faults, i, "order", "is also in row %d", seen[row.Order])
		case o.final() || o.Status == Started || o.Status == Held:
			note(&loaded.Warnings, i, "order", "is %s, so the row is left out", o.Status)
		case d.objection(t, o) != "":
			note(&faults, i, "truck", "names truck %.64q, which %s", row.Truck, d.objection(t, o))
		case row.Depart != nil && !(*row.Depart <= freight.MaxMinutes):
			note(&faults, i, "depart", "is %v; it must be at most %d minutes", *row.Depart, freight.MaxMinutes)
		default:
			rounds[t] = append(rounds[t], i)
		}
		seen[row.Order] = cmp.Or(seen[row.Order], row.Row)
	}
	if err := refuseFaults(Invalid, faults); err != nil {
		return nil, err
	}
	// Every order leaves its old place before any takes its new one, so that the drivers are told true times.
	for _, t := range d.trucks {
		round := rounds[t]
		if !slices.ContainsFunc(round, func(i int) bool { return rows[i].Depart == nil }) {
			slices.SortStableFunc(round, func(i, j int) int { return cmp.Compare(*rows[i].Depart, *rows[j].Depart) })
		}
		// A driver keeps the awards that are in the plan's sequence, and at its times, already.
		inStep, last := true, -1
		for _, i := range round {
			o := d.orderByID[rows[i].Order]
			place, depart := slices.Index(t.queue, o), *cmp.Or(rows[i].Depart, &o.Times.Depart)
			retimed := math.Abs(max(depart, d.Now())-max(o.Times.Depart, d.Now())) >= schedule.Noticeable
			if inStep, last = inStep && place > last && !retimed, place; !inStep {
				d.free(o, "the planner loaded another plan")
			}
		}
	}
	for _, t := range d.trucks {
		for _, i := range rounds[t] {
			o := d.orderByID[rows[i].Order]
			if loaded.Published++; !t.holds(o) {
				d.give(o, t, rows[i].Depart, "it is in the planner's plan")
			}
		}
		for place, trip := range d.queueTrips(t) {
			if row := seen[t.queue[place].ID]; row > 0 && trip.Refusal != freight.Allowed {
				note(&loaded.Warnings, slices.IndexFunc(rows, func(r dayfile.PlanRow) bool { return r.Row == row }), "truck", "%v", trip.Refusal)
			}
		}
	}
	d.reviewTrucks()
	return loaded, nil
}
