package desk

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/journal"
)

// The kinds of record. Those that a date has closed go on the shelf of that date.
const (
	headKind   = "head"
	rosterKind = "roster"
	truckKind  = "truck"
	orderKind  = "order"
	// dayKind is a past date's roster.
	dayKind  = "day"
	markKind = "mark"

	markShelf = "marks"
)

// unsaved is what has changed since [Desk.Changes].
type unsaved struct {
	roster bool
	days   []roster
	trucks list[*truck]
	orders list[*order]
	// shelved has those of the orders that have left the desk.
	shelved map[string]*order
	marks   map[string]mark
	events  []journal.Event
	// trading is what the saved head says of that.
	trading bool
}

type mark struct{ value, shelf string }

func newUnsaved() unsaved {
	return unsaved{shelved: map[string]*order{}, marks: map[string]mark{}}
}

// encode writes one of the desk's own values, whose figures are finite.
func encode(value any) []byte {
	text, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(fmt.Errorf("desk: %w", err))
	}
	return text
}

func decode(record *journal.Record, value any) error {
	if record.Damage != nil {
		return record.Damage
	}
	return json.Unmarshal(record.Body, value)
}

func sameJSON(a, b any) bool {
	x, errX := json.Marshal(a)
	y, errY := json.Marshal(b)
	return errX == nil && errY == nil && bytes.Equal(x, y)
}

// Changed reports whether there is anything to save.
func (d *Desk) Changed() bool {
	u := &d.unsaved
	return u.roster || len(u.trucks.items)+len(u.orders.items)+len(u.marks)+len(u.events) > 0 || u.trading && !d.head.Trading
}

// Changes returns what must be committed, and counts it as saved. If that fails, the desk must be restored.
func (d *Desk) Changes() ([]journal.Record, []journal.Event) {
	u := d.unsaved
	d.unsaved = newUnsaved()
	d.unsaved.trading = d.head.Trading
	records := make([]journal.Record, 0, 2+len(u.trucks.items)+len(u.orders.items))
	add := func(kind, key, shelf string, value any) {
		records = append(records, journal.Record{Kind: kind, Key: key, Shelf: shelf, Body: encode(value)})
	}
	add(headKind, "", journal.Current, &d.head)
	if u.roster {
		add(rosterKind, "", journal.Current, &d.roster)
	}
	for _, past := range u.days {
		add(dayKind, past.Day.Date, past.Day.Date, &past)
	}
	for _, t := range u.trucks.items {
		if t.Queue, t.Schedule = idsOf(t.queue), idsOf(t.schedule); t.dropped == "" {
			t.Stance = d.stanceOf(t)
		}
		add(truckKind, t.ID, t.dropped, t)
	}
	for _, o := range u.orders.items {
		add(orderKind, o.ID, o.closedOn, o)
	}
	for _, key := range slices.Sorted(maps.Keys(u.marks)) {
		add(markKind, key, u.marks[key].shelf, u.marks[key].value)
	}
	return records, u.events
}

func idsOf(orders []*order) []string {
	ids := make([]string, len(orders))
	for i, o := range orders {
		ids[i] = o.ID
	}
	return ids
}

// Mark returns what [Desk.SetMark] last set for a key, or "". A damaged mark counts as none.
func (d *Desk) Mark(key string) (value string, err error) {
	if m, ok := d.unsaved.marks[key]; ok {
		return m.value, nil
	}
	record, err := d.archive.Get(markKind, key)
	if record == nil || record.Damage != nil {
		return "", err
	}
	return value, decode(record, &value)
}

// SetMark remembers for good that a file has been seen, or how far a feed has come.
func (d *Desk) SetMark(key, value string) { d.unsaved.marks[key] = mark{value, markShelf} }

// SetDatedMark remembers that a message has been seen, for as long as the date is kept.
func (d *Desk) SetDatedMark(key, value string) {
	d.unsaved.marks[key] = mark{value, d.date() + " " + markShelf}
}

// Dates returns the past dates that a journal has, oldest first.
func Dates(j *journal.Journal) ([]string, error) { return j.Keys(dayKind) }

func blank(settings Settings, archive Archive) *Desk {
	return &Desk{
		settings: settings, archive: archive, unsaved: newUnsaved(),
		truckByID: map[string]*truck{}, orderByID: map[string]*order{}, followers: map[string][]*order{},
	}
}

// New returns a desk with a day's fleet and no orders, at a midnight.
func New(day *freight.Day, midnight time.Time, simulated bool, settings Settings, archive Archive) (*Desk, error) {
	setup, err := freight.Compile(day)
	if err != nil {
		return nil, err
	}
	fleet := filed(day, midnight.Location())
	fleet.Date = midnight.Format(time.DateOnly)
	intake, err := freight.NewIntake(fleet)
	if err != nil {
		return nil, err
	}
	settings.Zone = midnight.Location()
	d := blank(settings, archive)
	d.head = head{ID: uuid.NewString(), Zone: settings.Zone.String(), Simulated: simulated}
	d.roster, d.unsaved.roster = roster{Midnight: midnight, Filed: fleetOf(fleet), Exacting: !setup.Rules.Basic}, true
	d.enrol(intake)
	return d, nil
}

// Restore returns the desk that saved the current records. It leaves out any
// order whose record is damaged, but cannot do without the others.
func Restore(records []journal.Record, settings Settings, archive Archive) (*Desk, error) {
	d := blank(settings, archive)
	var errs []error
	for i := range records {
		switch r := &records[i]; {
		case r.Kind == orderKind && r.Damage != nil:
			d.damaged = append(d.damaged, r.Key)
		case r.Kind == orderKind:
			o := &order{}
			errs = append(errs, decode(r, o))
			d.enter(o)
		case r.Kind == truckKind:
			t := &truck{}
			errs = append(errs, decode(r, t))
			d.truckByID[t.ID] = t
		case r.Kind == rosterKind:
			errs = append(errs, decode(r, &d.roster))
		default:
			errs = append(errs, decode(r, &d.head))
		}
	}
	if err := errors.Join(errs...); err != nil {
		return nil, fmt.Errorf("%w; restore a backup", err)
	}
	if err := d.restoreZone(); err != nil {
		return nil, err
	}
	intake, err := freight.NewIntake(&d.roster.Day)
	if err != nil {
		return nil, fmt.Errorf("the journal's roster: %w", err)
	}
	for _, t := range d.truckByID {
		t.state, t.queue, t.schedule = t.Stance.state(), d.ordersOf(t.Queue), d.ordersOf(t.Schedule)
	}
	d.unsaved.trading = d.head.Trading
	d.enrol(intake)
	for o := range d.each {
		if o.Status != Open || d.offered(o) {
			o.postings = 1 // The barometer has counted it.
		}
	}
	return d, nil
}

// restoreZone refuses a zone in which the date would begin at another instant.
func (d *Desk) restoreZone() (err error) {
	if d.settings.Zone == nil {
		if d.settings.Zone, err = time.LoadLocation(d.head.Zone); err != nil {
			return err
		}
	}
	if midnight := d.Midnight(); !midnight.Equal(MidnightOf(midnight)) {
		return Refuse(Conflict, "the journal's date began at %s, which is not midnight in the time zone %s", d.roster.Midnight.Format(time.RFC3339), d.settings.Zone)
	}
	d.head.Zone = d.settings.Zone.String()
	return nil
}

func (d *Desk) ordersOf(ids []string) (orders []*order) {
	for _, id := range ids {
		if o := d.orderByID[id]; o != nil {
			orders = append(orders, o)
		}
	}
	return orders
}
