package dayfile

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/freight"
)

// A row is a table's row on its way to becoming a record.
type row struct {
	table.Row
	*importer
	sheet   *sheet
	binding *binding
	// record is what the row is being read into.
	record reflect.Value
	// date is the date on which the row falls, if any, and midnight the instant that its minutes count from.
	date, midnight time.Time
	// dated tells that the row itself has given a date.
	dated bool
}

// readRecords reads the rows of a sheet, which may be nil, that belong to the day.
// Faulty rows give records too, so that the validator sees what they do hold.
func readRecords[T any](im *importer, s *sheet) []T {
	if s == nil {
		return nil
	}
	records := make([]T, 0, len(s.Rows))
	r := &row{importer: im, sheet: s}
	for _, r.Row = range s.Rows {
		date, err := s.dateOf(r.Row, im.calendar.zone)
		if s.layout == ordersLayout && !date.IsZero() {
			im.Dates[date]++
		}
		if !im.calendar.includes(date) {
			im.OtherDates++
			im.leaveOut(s.layout, s.feeds[0].text(r.Row), date)
			continue
		}
		r.date, r.midnight = im.calendar.frame(date)
		s.numbers, records = append(s.numbers, r.Number), records[:len(records)+1]
		r.record = reflect.ValueOf(&records[len(records)-1]).Elem()
		before := len(s.faults)
		if err != nil {
			r.fault(dateField, err)
		}
		r.dated = !date.IsZero()
		r.read()
		s.withDate = append(s.withDate, r.dated)
		for i := before; i < len(s.faults); i++ {
			s.faults[i].ID = r.record.Field(0).String()
		}
	}
	return records
}

func (r *row) read() {
	record, before := r.record, len(r.sheet.faults)
	for i := range r.sheet.bindings {
		r.binding = &r.sheet.bindings[i]
		field := record
		if r.binding.key != "" {
			field = record.FieldByIndex(r.binding.shape.index)
		}
		if r.binding.read == nil {
			r.readPlace(field.Addr().Interface().(*freight.Place))
		} else if err := r.readField(field); err != nil {
			r.fault(r.binding.key, err)
			r.binding.shape.spoil(field)
		}
	}
	// Cells that have slipped are one fault, however many columns they upset.
	if err := r.sheet.Check(r.Row); err != nil {
		r.sheet.faults = r.sheet.faults[:before]
		r.fault("", err)
		dayShape().field(r.sheet.list).element.spoil(record)
	}
}

func (r *row) readField(field reflect.Value) error {
	b := r.binding
	cell := b.feeds[0].text(r.Row)
	switch {
	case cell == "" && b.shape.optional:
		return nil
	case cell == "":
		return errMissing
	case field.Kind() == reflect.Pointer:
		field.Set(reflect.New(field.Type().Elem()))
		field = field.Elem()
	}
	return b.read(r, b.feeds[0], cell, field)
}

var (
	errMissing = errors.New(missing)
	// errExplained marks a field as unread when another fault says why.
	errExplained = errors.New("")
)

func (r *row) fault(path string, err error) {
	s := r.sheet
	s.faults = append(s.faults, freight.Fault{Record: s.record, Index: len(s.numbers) - 1, Field: path, Problem: err.Error()})
}

// neighbour returns the feed of another of the layout's columns.
func (r *row) neighbour(key string) *feed {
	return r.sheet.bindings[slices.IndexFunc(r.sheet.columns, func(c column) bool { return c.key == key })].feeds[0]
}

func readText(r *row, _ *feed, cell string, field reflect.Value) error {
	if r.binding.shape.word {
		field.SetString(word(cell))
	} else {
		field.SetString(cell)
	}
	return checkText(cell)
}

// readList reads names that are set apart by commas, semicolons, slashes, bars or line breaks.
func readList(_ *row, _ *feed, cell string, field reflect.Value) error {
	var names []string
	for name := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune(",;/|\n", r) }) {
		if name = strings.TrimSpace(name); name != "" {
			names = append(names, name)
		}
	}
	field.Set(reflect.ValueOf(names))
	return checkText(cell)
}

func readNumber(_ *row, f *feed, cell string, field reflect.Value) error {
	number, err := f.Number(cell)
	field.SetFloat(number)
	return err
}

func readPrice(r *row, f *feed, cell string, field reflect.Value) error {
	return readNumber(r, f, strings.Trim(cell, "€$£ \u00a0"), field)
}

func checkText(cell string) error {
	if !utf8.ValidString(cell) {
		return fmt.Errorf("is %.64q, which is not UTF-8; save the file as CSV UTF-8 or XLSX", cell)
	}
	return nil
}
