package desk

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/journal"
)

// PostOptions say how a batch of orders is taken.
type PostOptions struct {
	// Amend lets an order that differs replace one of the same revision.
	Amend bool
	// SkipInvalid takes the good orders of a batch that has faults.
	SkipInvalid bool
	// Source names the file that the batch is the whole of, so that a later version can show what is missing.
	Source string
}

// The outcomes of posting an order, besides [Amended].
const (
	Created   = "created"
	Unchanged = "unchanged"
	// Outdated is an older revision than the desk has.
	Outdated = "outdated"
	Refused  = "refused"
)

// A Receipt says what became of a batch.
type Receipt struct {
	Orders []Outcome `json:"orders"`
	Faults []Fault   `json:"faults,omitempty"`
	// Notes are doubts about a spreadsheet that did not stop its reading.
	Notes []string `json:"notes,omitempty"`
	// Missing lists the unfinished orders of an earlier version of the source that this one lacks.
	Missing []string `json:"missing,omitempty"`
}

// Count returns how many orders had an outcome.
func (r *Receipt) Count(outcome string) (n int) {
	for _, o := range r.Orders {
		if o.Outcome == outcome {
			n++
		}
	}
	return n
}

// An arrival is a posting on its way in.
type arrival struct {
	dayfile.Posting
	digest  string
	undated bool
	// known is the order of that id, if there is one.
	known *order
}

// Post takes in orders. An identical repeat changes nothing, a newer revision
// amends its order and an older one is ignored. One without an id is given one.
func (d *Desk) Post(batch *dayfile.Records[dayfile.Posting], options PostOptions) (*Receipt, error) {
	receipt := &Receipt{Orders: make([]Outcome, len(batch.List)), Notes: batch.Notes}
	arrivals, orders := make([]arrival, len(batch.List)), make([]freight.Order, len(batch.List))
	var invalid, conflicts findings
	for i := range batch.List {
		a := &arrivals[i]
		if a.Posting, a.undated = batch.List[i], batch.Undated(i); a.ID == "" && batch.Row(i) == 0 {
			a.ID = uuid.NewString()
		}
		invalid.record = freight.Fault{Record: "order", Index: i, ID: a.ID}
		conflicts.record = invalid.record
		outcome, err := d.classify(a, options, &invalid, &conflicts)
		if err != nil {
			return nil, err
		}
		receipt.Orders[i], orders[i] = Outcome{ID: a.ID, Outcome: outcome}, a.Order
	}
	found, err := d.check(orders)
	if err != nil {
		return nil, err
	}
	// A repeat stays harmless when what it names has since gone.
	found = slices.DeleteFunc(found, func(f freight.Fault) bool {
		outcome := receipt.Orders[f.Index].Outcome
		return f.Field != "id" && (outcome == Unchanged || outcome == Outdated)
	})
	unlisted, err := d.surveyArrivals(orders, receipt, batch.Faults(slices.Concat(found, invalid.faults, conflicts.faults)))
	if found = append(found, unlisted...); err != nil {
		return nil, err
	}
	cause, faults := Invalid, batch.Faults(slices.Concat(found, invalid.faults))
	if len(faults) == 0 {
		cause = Conflict
	}
	if len(faults) == 0 || options.SkipInvalid {
		faults = batch.Faults(slices.Concat(found, invalid.faults, conflicts.faults))
	}
	if receipt.Faults = faultsOf(faults, batch.Row); len(faults) > 0 && !options.SkipInvalid {
		return nil, refuseFaults(cause, receipt.Faults)
	}
	receipt.leaveOutRefused(arrivals, batch.Row)
	switch fresh := receipt.Count(Created); {
	case fresh > d.settings.MaxOpen: // No wait would help, so a feed must not wait.
		return nil, Refuse(Invalid, "it has %d new orders, and the limit is %d unfinished ones", fresh, d.settings.MaxOpen)
	case fresh > 0 && (d.unfinished+fresh > d.settings.MaxOpen || len(d.orderByID)+fresh > freight.MaxOrders):
		return nil, Refuse(Full, "the limit is %d unfinished orders, and %d in a day", d.settings.MaxOpen, freight.MaxOrders)
	}
	if options.Source != "" {
		receipt.Missing = d.missing(arrivals, options.Source)
	}
	d.admit(arrivals, receipt.Orders, options.Source)
	return receipt, nil
}

// surveyArrivals checks the roads of the orders that would enter, given the other faults.
func (d *Desk) surveyArrivals(orders []freight.Order, receipt *Receipt, faults freight.Faults) (freight.Faults, error) {
	s, faulty := survey{atlas: &d.atlas}, map[int]bool{}
	for _, f := range faults {
		faulty[f.Index] = true
	}
	for i, o := range receipt.Orders {
		if !faulty[i] && (o.Outcome == Created || o.Outcome == Amended) {
			s.order(i, &orders[i])
		}
	}
	return s.result()
}

// classify returns what a posting would come to if it is valid.
func (d *Desk) classify(a *arrival, options PostOptions, invalid, conflicts *findings) (outcome string, err error) {
	if a.Revision < 0 {
		invalid.add("revision", "is %d; it must not be negative", a.Revision)
	}
	if a.Position < 0 || a.Position > freight.MaxOrders {
		invalid.add("position", "is %d; it must be from 1 to %d", a.Position, freight.MaxOrders)
	}
	a.digest = d.digest(a.Order)
	// Posting an order again replaces its damaged row.
	if a.known, err = d.find(a.ID); err != nil && !errors.As(err, new(*journal.Damage)) {
		return "", err
	}
	switch o := a.known; {
	case o == nil:
		return Created, nil
	case a.Revision < o.Revision && !options.Amend:
		return Outdated, nil
	case a.Revision <= o.Revision && (a.digest == o.Digest || d.digest(postedAhead(a.Order)) == o.Digest):
		return Unchanged, nil
	case a.Revision == o.Revision && !options.Amend:
		conflicts.add("id", "is that of a different order; to amend it, give a revision above %d", o.Revision)
	case o.final() || o.Status == Started:
		conflicts.add("id", "is that of an order that is %s already, and can no longer be amended", o.Status)
	case a.undated && (o.Deadline < 0 || a.Deadline == o.Deadline+minutesPerDay):
		conflicts.add("id", "is that of an unfinished order of an earlier date; to amend it, give the row a date")
	}
	a.Pinned = cmp.Or(a.Pinned, a.known.Pinned)
	return Amended, nil
}

// digest sums an order up, in the same way on any date.
func (d *Desk) digest(o freight.Order) string {
	absolute := func(minutes float64) float64 {
		if minutes == 0 {
			return 0 // As far as can be told, it was not given.
		}
		return math.Round(minutes*60e3) + float64(d.roster.Midnight.UnixMilli())
	}
	o.Earliest, o.Deadline, o.Release = absolute(o.Earliest), absolute(o.Deadline), absolute(o.Release)
	if o.Cutoff != nil {
		o.Cutoff = new(absolute(*o.Cutoff))
	}
	text, _ := json.Marshal(&o) // An order that cannot be written is invalid anyway.
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:12])
}

// postedAhead returns an order as it was read if it came before its date: with its midnight for the times that it lacks.
func postedAhead(o freight.Order) freight.Order {
	const midnight = math.SmallestNonzeroFloat64 // A digest takes 0 for no time at all.
	if o.Earliest == 0 {
		o.Earliest, o.Release = midnight, max(o.Release, midnight)
	}
	return o
}

// check returns the faults of some orders, by the validator's rules and by the fleet's present state.
func (d *Desk) check(orders []freight.Order) (_ freight.Faults, err error) {
	lookUp := func(id string) *order {
		o, failure := d.find(id)
		err = cmp.Or(err, failure)
		return o
	}
	found := findings{faults: d.intake.Check(orders, func(id string) (string, bool) {
		if o := lookUp(id); o != nil {
			return o.After, true
		}
		return "", false
	})}
	for i := range orders {
		o := &orders[i]
		found.record = freight.Fault{Record: "order", Index: i, ID: o.ID}
		was := cmp.Or(d.orderByID[o.ID], &order{})
		if t := d.truckByID[o.Pinned]; t != nil && t.out() && o.Pinned != was.Pinned {
			found.add("pinned", "names truck %.64q, which is out of service", t.ID)
		}
		if o.After != "" && cmp.Or(lookUp(o.After), &order{}).Status == Cancelled {
			found.add("after", "names order %.64q, which is cancelled", o.After)
		}
	}
	return found.faults, err
}

// leaveOutRefused marks the orders that have faults, and then those that follow a new one of them.
func (r *Receipt) leaveOutRefused(arrivals []arrival, row func(int) int) {
	followers := map[string][]int{}
	for i := 0; i < len(arrivals) && len(r.Faults) > 0; i++ {
		followers[arrivals[i].After] = append(followers[arrivals[i].After], i)
	}
	delete(followers, "")
	for i := 0; i < len(r.Faults); i++ { // The followers add to the list.
		index := r.Faults[i].Index
		a := &arrivals[index]
		if r.Orders[index].Outcome = Refused; a.known != nil {
			continue
		}
		for _, f := range followers[a.ID] {
			r.Faults = append(r.Faults, Fault{Index: f, Row: row(f), ID: arrivals[f].ID, Field: "after", Problem: "names an order that was refused"})
		}
		delete(followers, a.ID)
	}
}

// missing lists the unfinished orders that a file lacks, of those that came from
// a file of that name or from one with which it shares an order.
func (d *Desk) missing(arrivals []arrival, source string) (ids []string) {
	listed, versions := map[string]bool{}, map[string]bool{source: true}
	for _, a := range arrivals {
		if listed[a.ID] = true; a.known != nil {
			versions[a.known.Source] = a.known.Source != ""
		}
	}
	for o := range d.each {
		if versions[o.Source] && !listed[o.ID] && !o.final() {
			ids = append(ids, o.ID)
		}
	}
	return ids
}

func (d *Desk) admit(arrivals []arrival, outcomes []Outcome, source string) {
	var fresh []*order
	for i, a := range arrivals {
		if outcomes[i].Outcome != Created {
			continue
		}
		o := &order{Order: a.Order, Revision: a.Revision, Digest: a.digest, Source: source, Number: int32(a.Position) - 1, Status: Open}
		o.Release = max(o.Release, d.Now())
		d.enter(o)
		d.tell(o, Event{Event: Posted})
		d.damaged = slices.DeleteFunc(d.damaged, func(id string) bool { return id == o.ID })
		fresh = append(fresh, o)
	}
	for _, o := range fresh {
		d.compile(o)
	}
	for i, a := range arrivals {
		if o := a.known; outcomes[i].Outcome == Amended {
			o.Revision, o.Digest, o.Source = max(a.Revision, o.Revision), a.digest, cmp.Or(source, o.Source)
			d.amend(o, a.Order, "")
		}
	}
	d.reviewTrucks()
}

// amend replaces an order's terms with valid ones. A driver who has it keeps it if the truck still may.
func (d *Desk) amend(o *order, terms freight.Order, why string) {
	if terms.Release <= d.Now() {
		terms.Release = min(o.Release, d.Now())
	}
	job, t := d.intake.Job(d.cycle.order(terms), o.Number), d.truckByID[o.Truck]
	switch {
	case o.Status == Tentative:
		d.detach(o)
	case o.Status != Published:
	case d.rules.Refuses(t.state.Type, job)|job.Bars(t.state.TruckTerms) != freight.Allowed || terms.Release > d.Now():
		d.free(o, cmp.Or(why, "it was amended, and no longer suits its truck"))
	case t.queue[0] == o && d.underWay(t) && job.Origin != o.job.Origin:
		d.halt(t, d.Now())
	}
	o.Order = terms
	d.link(o)
	if d.compile(o); o.Status == Published {
		d.brief(o, t, Event{Event: Amended, Reason: why})
	} else {
		d.tell(o, Event{Event: Amended, Reason: why})
	}
}
