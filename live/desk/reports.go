package desk

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
)

// A Report is a driver's word on what has happened.
type Report struct {
	ID    string `json:"id" doc:"Unique among this truck's reports, so that a repeat is known"`
	Truck string `json:"truck"`
	Kind  string `json:"kind" enum:"accept,position,start,finish,delay,breakdown,ready"`
	// At is when it happened; nil is now.
	At      *float64 `json:"at,omitzero" doc:"When it happened; by default, now"`
	Order   string   `json:"order,omitzero" doc:"For accept, start and finish"`
	Award   int64    `json:"award,omitzero" doc:"For accept: the award's number, so that a late reply to an earlier one is ignored"`
	Lat     *float64 `json:"lat,omitzero" doc:"For position, and optionally for breakdown"`
	Lon     *float64 `json:"lon,omitzero"`
	Minutes float64  `json:"minutes,omitzero" doc:"For delay"`
}

// The kinds of report.
const (
	Accept    = "accept"
	Position  = "position"
	Start     = "start"
	Finish    = "finish"
	Delay     = "delay"
	Breakdown = "breakdown"
	// Ready puts a broken truck back in service.
	Ready = "ready"
)

// The outcomes of a report.
const (
	Applied = "applied"
	Repeat  = "repeat"
	Ignored = "ignored"
)

// An Outcome is what became of one order or report of a request.
type Outcome struct {
	ID      string `json:"id"`
	Outcome string `json:"outcome"`
	Reason  string `json:"reason,omitzero"`
}

// clockSkew is how many minutes a driver's clock may run ahead.
const clockSkew = 5

// Report takes in some reports, in the order of their own times, or none if any is invalid.
func (d *Desk) Report(reports *dayfile.Records[Report]) ([]Outcome, error) {
	var found findings
	outcomes, orders := make([]Outcome, len(reports.List)), make([]*order, len(reports.List))
	for i := range reports.List {
		r := &reports.List[i]
		found.record, outcomes[i].ID = freight.Fault{Record: "report", Index: i, ID: r.ID}, r.ID
		seen, err := d.Mark(r.key())
		if seen != "" {
			outcomes[i].Outcome = Repeat
		} else if err == nil {
			orders[i], err = d.checkReport(r, &found)
		}
		if err != nil {
			return nil, err
		}
	}
	if err := RefuseInvalid(reports.Faults(found.faults)); err != nil {
		return nil, err
	}
	at := func(i int) float64 { return min(*cmp.Or(reports.List[i].At, new(d.Now())), d.Now()) }
	turns := make([]int, len(outcomes))
	for i := range turns {
		turns[i] = i
	}
	slices.SortStableFunc(turns, func(i, j int) int { return cmp.Compare(at(i), at(j)) })
	for _, i := range turns {
		r, outcome := &reports.List[i], &outcomes[i]
		if outcome.Outcome == Repeat || d.unsaved.marks[r.key()].value != "" || r.repeatsPosition(d.truckByID[r.Truck]) {
			outcome.Outcome = Repeat
			continue
		}
		outcome.Outcome = Applied
		if err := d.heed(r, d.truckByID[r.Truck], orders[i], at(i)); err != nil {
			outcome.Outcome, outcome.Reason = Ignored, err.Error()
		}
		// Positions are many, and their times alone tell a repeat.
		if r.Kind != Position {
			d.SetDatedMark(r.key(), outcome.Outcome)
		}
		d.reviewTrucks()
	}
	return outcomes, nil
}

func (r *Report) key() string { return fmt.Sprintf("report %q %q", r.Truck, r.ID) }

// repeatsPosition reports whether it is the truck's last position again, with the same time.
func (r *Report) repeatsPosition(t *truck) bool {
	return r.Kind == Position && r.At != nil && t.Seen != nil && *t.Seen == Sighting{*r.Lat, *r.Lon, *r.At}
}

// checkReport returns the order that a report is about, if any.
func (d *Desk) checkReport(r *Report, found *findings) (o *order, err error) {
	found.checkID(r.ID)
	if d.truckByID[r.Truck] == nil {
		found.add("truck", "names truck %.64q, which is not in the roster", r.Truck)
	}
	if r.At != nil && !(*r.At <= d.Now()+clockSkew && *r.At >= -freight.MaxMinutes) {
		found.add("at", "is minute %.1f; it must be within the past year, and it is now minute %.1f", *r.At, d.Now())
	}
	switch r.Kind = strings.ToLower(r.Kind); {
	case r.Lat != nil && r.Lon != nil:
		found.adopt(d.intake.CheckPosition(*r.Lat, *r.Lon))
	case r.Lat != nil:
		found.add("lon", "is missing")
	case r.Lon != nil || r.Kind == Position:
		found.add("lat", "is missing")
	}
	switch r.Kind {
	case Accept, Start, Finish:
		if r.Order == "" {
			found.add("order", "is missing")
		} else if o, err = d.find(r.Order); o == nil {
			found.add("order", "names order %.64q, which is not known", r.Order)
		}
	case Delay:
		if !(r.Minutes > 0 && r.Minutes <= minutesPerDay) {
			found.add("minutes", "is %v; it must be above 0 and at most %d", r.Minutes, minutesPerDay)
		}
	case Position, Breakdown, Ready:
	default:
		found.add("kind", "is %.64q; it must be accept, position, start, finish, delay, breakdown or ready", r.Kind)
	}
	return o, err
}

var errOvertaken = errors.New("a later report has overtaken it")

// heed acts on a valid report, or says why it does not.
func (d *Desk) heed(r *Report, t *truck, o *order, at float64) error {
	var seen *Sighting
	if r.Lat != nil {
		seen = &Sighting{*r.Lat, *r.Lon, at}
	}
	switch {
	case r.Kind == Accept:
		return d.heedAccept(t, o, r.Award, at)
	case o != nil:
		return d.heedWork(t, o, r.Kind, at)
	case t.movedSince(at), r.Kind == Position && t.Seen != nil && t.Seen.At > at:
		return errOvertaken
	case r.Kind == Position:
		d.locate(t, seen)
	case r.Kind == Ready && t.BrokeDown != nil:
		d.repair(t, at)
	case r.Kind == Ready:
		t.Moved = &at // The breakdown that it ends may yet be reported.
		d.changed(t)
	case t.BrokeDown != nil:
		return errors.New("the truck has broken down")
	case r.Kind == Delay:
		d.delay(t, at, r.Minutes)
	default:
		d.breakDown(t, at, seen)
	}
	return nil
}

func (d *Desk) heedAccept(t *truck, o *order, award int64, at float64) error {
	switch {
	case o.Truck != t.ID || !o.queued() && o.Status != Done || award != 0 && award != o.Award:
		return errors.New("this truck does not hold that award; it may have expired or been revoked")
	case !o.Accepted:
		if o.Accepted = true; o.From == nil {
			o.Times.Depart = max(o.Times.Depart, at) // It cannot have left before it knew.
		}
		if o.Proposal == unaccepted {
			o.Proposal = ""
		}
		d.tell(o, Event{Event: Accepted})
		d.changed(t)
	}
	return nil
}

// heedWork takes a start or a finish. What a truck really did holds, whoever was awarded the order.
func (d *Desk) heedWork(t *truck, o *order, kind string, at float64) error {
	ours := o.Truck == t.ID && o.closedOn == ""
	switch {
	case o.Status == Done && ours && kind == Start && o.StartGuessed && at <= o.Times.Finish:
		o.StartGuessed = false
		d.correct(o, at, o.Times.Finish)
	case o.Status == Done && ours && kind == Finish && o.FinishGuessed && at >= o.Times.Start:
		o.FinishGuessed = false
		d.correct(o, o.Times.Start, at)
	case o.final(), o.Status == Started && (!ours || kind == Start):
		return fmt.Errorf("the order is %s already", o.Status)
	case o.Status == Started && at < o.Times.Start:
		return errors.New("it is before the order's start")
	case d.rules.Refuses(t.state.Type, o.job) != freight.Allowed:
		return fmt.Errorf("the truck %v", d.rules.Refuses(t.state.Type, o.job))
	case t.movedSince(at) && o.Status != Started:
		return d.heedPast(t, o, kind, at)
	case kind == Start:
		d.start(t, o, at)
	default:
		d.finish(t, o, at)
	}
	return nil
}

// heedPast takes a start or a finish from before what the truck is known to have done since.
func (d *Desk) heedPast(t *truck, o *order, kind string, at float64) error {
	haul := o.job.Haul.Minutes
	switch {
	case kind == Finish:
		if o.Recovery != nil {
			o.Recovery = nil // It was delivered before the breakdown.
			d.compile(o)
		}
		d.finishInThePast(t, o, at-haul, at)
		o.StartGuessed = true
	case o.Recovery != nil:
		return errOvertaken
	case t.BrokeDown != nil && at+haul > *t.BrokeDown:
		d.free(o, fmt.Sprintf("its container is on truck %s, which broke down", t.ID))
		d.strand(o, t, &trip{Trip: freight.Trip{Measured: at, Lateness: o.job.Lateness(at)}}, *t.BrokeDown, freight.DrivingLoaded)
	default:
		d.finishInThePast(t, o, at, min(at+haul, *t.Moved))
		o.FinishGuessed = true
	}
	return nil
}
