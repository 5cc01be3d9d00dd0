package dayfile

import (
	"cmp"
	"fmt"
	"io"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/freight"
)

// A Posting is an order as a feed gives it. Its id may be empty.
type Posting struct {
	freight.Order
	// Revision tells an amendment from a repeat: the highest holds.
	Revision int `json:"revision,omitzero"`
	// Position, from 1, is its place in its day, which settles ties. Without it, that is its time of arrival.
	Position int `json:"position,omitzero"`
}

// Records are orders, trucks or the like that were read without a day around them.
type Records[T any] struct {
	List []T
	// Single is true if the text held one record, and not a list.
	Single bool
	// Notes are doubts that did not stop the reading.
	Notes []string

	read  freight.Faults
	sheet *sheet
}

// Undated reports whether a record is a spreadsheet's row that gives no date.
func (r *Records[T]) Undated(i int) bool { return r.sheet != nil && !r.sheet.withDate[i] }

// recordShapes holds the shape of a list of each type that has been read.
var recordShapes sync.Map

func recordsShape[T any](list string) *shape {
	t := reflect.TypeFor[[]T]()
	if s, ok := recordShapes.Load(t); ok {
		return s.(*shape)
	}
	s := shapeOf(t, list)
	if t == reflect.TypeFor[[]Posting]() {
		s.element.field("id").optional = true
	}
	recordShapes.Store(t, s)
	return s
}

// ReadRecords reads one JSON object, or a list of them, as strictly as [Read] does
// the list of that name. A moment is minutes from midnight, or RFC 3339. The error
// is for text that cannot be read to its end; [Records.Faults] has the rest.
func ReadRecords[T any](r io.Reader, list string, midnight time.Time) (*Records[T], error) {
	d, s := newDecoder(r), recordsShape[T](list)
	d.path, d.midnight = []string{list}, midnight
	records := &Records[T]{Single: d.PeekKind() != '['}
	var err error
	if records.Single {
		records.List = make([]T, 1)
		err = d.element(s.element, reflect.ValueOf(&records.List[0]).Elem(), 0)
	} else {
		err = d.list(s, reflect.ValueOf(&records.List).Elem())
	}
	records.read, err = d.finish(err)
	return records, err
}

// Amend reads a JSON object of changes to an order. A key replaces its field
// whole, and null clears an optional one.
func Amend(r io.Reader, order freight.Order, midnight time.Time) (*Records[freight.Order], error) {
	d := newDecoder(r)
	d.path, d.midnight, d.amending = []string{"orders"}, midnight, true
	var err error
	records := &Records[freight.Order]{Single: true}
	records.read, err = d.finish(d.element(recordsShape[freight.Order]("orders").element, reflect.ValueOf(&order).Elem(), 0))
	records.List = []freight.Order{order}
	return records, err
}

// Faults returns what was wrong in the reading, together with what a validator has found since.
func (r *Records[T]) Faults(found freight.Faults) freight.Faults {
	faults := merge(r.read, found)
	for i := 0; i < len(faults) && r.sheet != nil; i++ {
		faults[i].Field = r.sheet.label(faults[i].Field)
	}
	return faults
}

// Row returns the spreadsheet row of a record, or 0 if it came as JSON.
func (r *Records[T]) Row(index int) int {
	if r.sheet == nil {
		return 0
	}
	return r.sheet.numbers[index]
}

// moment reads a time in RFC 3339 as minutes from midnight. Only so may one lie before midnight.
func (d *decoder) moment(v reflect.Value, text []byte) (want string) {
	at, err := time.Parse(time.RFC3339, string(text))
	if err != nil {
		return "minutes from midnight, or a time with its offset such as 2024-03-14T07:30:00+01:00"
	}
	v.SetFloat(at.Sub(d.midnight).Minutes())
	return ""
}

// An OrderTable says how to read spreadsheets of orders for a fleet that is already known.
type OrderTable struct {
	Mapping Mapping
	// Places is a file of addresses that orders give by name, or empty. The Terminals' names serve too.
	Places    string
	Terminals []freight.Place
	// Midnight begins the date of the times that have none, in their time zone.
	Midnight time.Time
}

// Read reads a CSV or XLSX table, which errors call by name. Rows of later dates count on from the same midnight.
func (t OrderTable) Read(r io.Reader, name string) (*Records[Posting], error) {
	year, month, day := t.Midnight.Date()
	im := newImporter(calendar{zone: t.Midnight.Location(), date: time.Date(year, month, day, 0, 0, 0, 0, time.UTC)})
	orders, err := bindSheet(name, ordersLayout, &t.Mapping, func(options table.Options) (*table.Table, error) { return table.Read(r, options) })
	if err != nil {
		return nil, err
	}
	if t.Places != "" {
		places, err := openSheet(t.Places, placesLayout, &t.Mapping)
		if err != nil {
			return nil, err
		}
		im.enter(places, readRecords[freight.Place](im, places))
	}
	for _, terminal := range t.Terminals {
		if key := placeKey(terminal.Name); key != "" && im.entries[key] == nil {
			im.entries[key] = &entry{Place: terminal}
		}
	}
	records := &Records[Posting]{Notes: orders.notes(), sheet: orders}
	if unused := orders.unused(); len(unused) > 0 {
		records.Notes = append(records.Notes, fmt.Sprintf("columns that are not read: %.500s", strings.Join(unused, ", ")))
	}
	firstRow := map[string]int{}
	for i, o := range readRecords[freight.Order](im, orders) {
		records.List = append(records.List, Posting{Order: o})
		fault := func(field, problem string) {
			orders.faults = append(orders.faults, freight.Fault{Record: ordersLayout.record, Index: i, ID: o.ID, Field: field, Problem: problem})
		}
		for j, minutes := range [...]float64{o.Earliest, o.Deadline, o.Release, *cmp.Or(o.Cutoff, new(0.0))} {
			if minutes < 0 {
				fault([...]string{"earliest", "deadline", "release", "cutoff"}[j], fmt.Sprintf("is %v; it must not be negative", minutes))
			}
		}
		if row, taken := firstRow[o.ID]; taken && o.ID != "" {
			fault("id", alsoRow(row))
		} else {
			firstRow[o.ID] = orders.numbers[i]
		}
	}
	records.read = orders.faults
	return records, nil
}

// IsMoment reports whether [ReadRecords] takes a key's value in RFC 3339.
func IsMoment(key string) bool { return ruleFor("orders." + key).moment }
