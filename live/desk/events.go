package desk

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"time"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/journal"
)

// The kinds of event, besides an order's reaching a [Status].
const (
	Posted       = "posted"
	Amended      = "amended"
	Accepted     = "accepted"
	MoveProposed = "move-proposed"
	Revoked      = "revoked"
	Delayed      = "delayed"
	BrokeDown    = "broke-down"
	Repaired     = "repaired"
	TruckAdded   = "truck-added"
	Withdrawn    = "truck-withdrawn"
	PolicySet    = "policy"
	HoldupSet    = "holdup"
	NewDay       = "day"
	Noticed      = journal.Notice
)

// An Event is something that has happened, as feeds and the event stream give it.
type Event struct {
	Number int64     `json:"number"`
	Event  string    `json:"event"`
	Time   time.Time `json:"time"`
	// Minute is the same time, counted as those in Details and Expected are.
	Minute     float64 `json:"minute"`
	Order      string  `json:"order,omitzero"`
	Truck      string  `json:"truck,omitzero"`
	Award      int64   `json:"award,omitzero"`
	Revocation int64   `json:"revocation,omitzero"`
	Reason     string  `json:"reason,omitzero"`
	// Details and Expected tell a driver what to do, when an order is published or then amended.
	Details  *freight.Order `json:"details,omitzero"`
	Expected *Times         `json:"expected,omitzero"`
	Notice   *Notice        `json:"notice,omitzero"`
}

// A Notice tells the planner of a message that was set aside, a file that was read, or a fault.
type Notice struct {
	Source string `json:"source"`
	// Trouble is true if somebody should look into it.
	Trouble bool `json:"trouble"`
	// Message is the beginning of what was set aside.
	Message string   `json:"message,omitzero"`
	Faults  []Fault  `json:"faults,omitempty"`
	Missing []string `json:"missing,omitempty"`
}

// A Step is an event in one order's history.
type Step struct {
	Time   time.Time `json:"time"`
	Event  string    `json:"event"`
	Truck  string    `json:"truck,omitzero"`
	Reason string    `json:"reason,omitzero"`
}

// maxHistory is how many of its steps an order remembers. The events keep them all.
const maxHistory = 24

func (d *Desk) emit(e Event) {
	d.head.Events++
	e.Number, e.Time, e.Minute = d.head.Events, d.instant(d.Now()), d.Now()
	d.unsaved.events = append(d.unsaved.events, journal.Event{Number: e.Number, Kind: e.Event, Body: encode(&e)})
}

// tell notes a change to an order, with the truck and the award that it now has.
func (d *Desk) tell(o *order, e Event) {
	e.Order, e.Truck, e.Award = o.ID, o.Truck, o.Award
	d.emit(e)
	if len(o.History) == maxHistory {
		o.History = append(o.History[:1], o.History[2:]...)
	}
	o.History = append(o.History, Step{d.instant(d.Now()), e.Event, e.Truck, e.Reason})
	d.unsaved.orders.add(o)
}

// Notify adds a notice to the events.
func (d *Desk) Notify(reason string, notice Notice) {
	const listed = 1000
	notice.Faults, notice.Missing = notice.Faults[:min(len(notice.Faults), listed)], notice.Missing[:min(len(notice.Missing), listed)]
	d.emit(Event{Event: Noticed, Reason: reason, Notice: &notice})
}

// KeepMessage keeps the whole of what the last notice has set aside, for as long as the date is kept.
func (d *Desk) KeepMessage(text []byte) {
	d.SetDatedMark(messageKey(d.LastEvent()), base64.StdEncoding.EncodeToString(text))
}

// Message returns what was kept with a notice.
func (d *Desk) Message(notice int64) ([]byte, error) {
	text, err := d.Mark(messageKey(notice))
	if err != nil || text == "" {
		return nil, cmp.Or(err, Refuse(Unknown, "no message is kept with event %d", notice))
	}
	return base64.StdEncoding.DecodeString(text)
}

func messageKey(notice int64) string { return fmt.Sprint("message ", notice) }

// LastEvent returns the number of the newest event.
func (d *Desk) LastEvent() int64 { return d.head.Events }

// LiveAwards returns, by its number, each award of an unfinished order, as if it were published now. The events have no numbers.
func (d *Desk) LiveAwards() map[int64]journal.Event {
	awards := map[int64]journal.Event{}
	for _, t := range d.trucks {
		for i, trip := range d.queueTrips(t) {
			o := t.queue[i]
			awards[o.Award] = journal.Event{Kind: string(Published), Body: encode(&Event{
				Event: string(Published), Time: d.instant(d.Now()), Minute: d.Now(),
				Order: o.ID, Truck: t.ID, Award: o.Award, Details: &o.Order, Expected: new(trip.times()),
			})}
		}
	}
	return awards
}

// Readable returns an event from the journal or, in place of a damaged one, a notice of that.
func Readable(e journal.Event) journal.Event {
	if e.Damage != nil {
		e.Kind = Noticed
		e.Body = encode(&Event{Number: e.Number, Event: Noticed, Reason: e.Damage.Error(), Notice: &Notice{Source: "journal", Trouble: true}})
	}
	return e
}
