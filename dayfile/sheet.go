package dayfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"github.com/dray-fleet/dray/dayfile/internal/input"
	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/freight"
)

// A sheet is a table whose columns have been matched to a layout.
type sheet struct {
	*layout
	*table.Table
	// file is the path, followed by the sheet's name if it is a workbook.
	file     string
	bindings []binding
	feeds    []*feed
	date     *feed
	// numbers holds the row number of each record read so far.
	numbers []int
	// withDate tells which of those rows give a date.
	withDate []bool
	faults   freight.Faults
}

// A binding is a layout's column with the feeds that fill it: one, or one for each part of a place.
type binding struct {
	column
	shape *shape
	feeds []*feed
}

// A feed is where one field's text comes from.
type feed struct {
	*table.Parser
	// field is the plain column name.
	field string
	// column is -1 if the table has none for the field.
	column   int
	mapped   bool
	constant string
	// holdsMinutes reports whether some cell of the column is plainly a number of minutes.
	holdsMinutes func() bool
}

func (f *feed) present() bool { return f.column >= 0 || f.constant != "" }

func (f *feed) text(r table.Row) string { return cmp.Or(r.Cell(f.column), f.constant) }

// openSheet loads a table and finds its columns. The error lists every one that is wanting.
func openSheet(path string, l *layout, m *Mapping) (*sheet, error) {
	return bindSheet(path, l, m, func(options table.Options) (*table.Table, error) { return table.Load(path, options) })
}

// bindSheet is openSheet for a table from anywhere.
func bindSheet(path string, l *layout, m *Mapping, load func(table.Options) (*table.Table, error)) (*sheet, error) {
	mapping, fields := m.of(l), l.fields()
	for _, field := range slices.Concat(slices.Sorted(maps.Keys(mapping.Columns)), slices.Sorted(maps.Keys(mapping.Constants))) {
		if !slices.Contains(fields, field) {
			return nil, fmt.Errorf("the mapping of %s: %w", l.name, UnknownKey(field, fields))
		}
	}
	t, err := load(table.Options{
		Expect: slices.AppendSeq(fields, maps.Values(mapping.Columns)),
		Sheet:  mapping.Sheet, Subject: l.name, Decimal: m.Decimal, DateOrder: m.DateOrder,
	})
	if err != nil {
		return nil, err
	}
	s := &sheet{layout: l, Table: t, file: path}
	if t.Sheet != "" {
		s.file = fmt.Sprintf("%s, sheet %q", path, t.Sheet)
	}
	var faults []error
	for _, problem := range s.bind(mapping) {
		faults = append(faults, RowFault{File: s.file, Row: t.Header.Number, Problem: problem.Error()})
	}
	return s, errors.Join(faults...)
}

func (s *sheet) bind(mapping *TableMapping) (problems []error) {
	find := func(names []string) *feed {
		f, err := s.findFeed(names, mapping)
		if err != nil {
			problems = append(problems, err)
		}
		s.feeds = append(s.feeds, f)
		return f
	}
	record := dayShape().field(s.list).element
	for _, c := range s.columns {
		b := binding{column: c, shape: record}
		if c.key != "" {
			b.shape = record.field(c.key)
		}
		for _, names := range c.names() {
			b.feeds = append(b.feeds, find(names))
		}
		s.bindings = append(s.bindings, b)
	}
	if s.dated() {
		s.date = find([]string{dateField})
	}
	if problems != nil {
		return problems
	}

	var peers []int
	for _, b := range s.bindings {
		peers = append(peers, b.figureColumns()...)
		for _, f := range b.required(s.layout) {
			if !f.present() {
				name := strings.TrimSuffix(f.field, "_name")
				problems = append(problems, fmt.Errorf("the header has no column %q%s; name it with --map %s.%s=COLUMN",
					name, s.suggest(name), s.name, name))
			}
		}
	}
	if unused := s.unused(); len(problems) > 1 && unused != nil {
		problems = append(problems, fmt.Errorf("the columns to choose from are %.500s", strings.Join(unused, ", ")))
	}
	for _, f := range s.feeds {
		f.Parser, f.holdsMinutes = s.Parser(f.column, peers...), s.minutesIn(f)
	}
	return problems
}

// findFeed finds the column and the constant of the field that goes by the given names.
func (s *sheet) findFeed(names []string, mapping *TableMapping) (*feed, error) {
	f := &feed{field: names[0], column: -1}
	var mapped string
	for _, name := range names {
		f.constant, mapped = cmp.Or(f.constant, mapping.Constants[name]), cmp.Or(mapped, mapping.Columns[name])
	}
	if f.mapped = mapped != ""; f.mapped {
		names = []string{mapped}
	}
	for _, name := range names {
		var err error
		if f.column, err = s.Column(name); err != nil || f.column >= 0 {
			return f, err
		}
	}
	if f.mapped {
		return f, fmt.Errorf("the header has no column %q, which the mapping gives for %s%s", mapped, f.field, s.suggest(mapped))
	}
	return f, nil
}

// required returns the feeds without which no row could be read.
func (b *binding) required(l *layout) []*feed {
	switch {
	case b.shape.optional && b.key != "":
		return nil
	case b.read != nil:
		return b.feeds
	case l == placesLayout:
		return b.feeds[namePart : namePart+1]
	}
	named, pair := b.feeds[namePart].present(), b.feeds[latLonPart].present()
	var feeds []*feed
	// A table with no trace of the place may as well give it by name.
	if !slices.ContainsFunc(b.feeds, (*feed).present) {
		return b.feeds[namePart : namePart+1]
	}
	// With names but no coordinates, the places table may supply everything.
	if !pair && (!named || b.feeds[latPart].present() || b.feeds[lonPart].present()) {
		feeds = append(feeds, b.feeds[latPart], b.feeds[lonPart])
	}
	if !named {
		feeds = append(feeds, b.feeds[zonePart])
	}
	if !named && b.shape.field("service").fallback == "" {
		feeds = append(feeds, b.feeds[servicePart])
	}
	return feeds
}

// figureColumns returns the columns that hold the binding's numbers or times.
func (b *binding) figureColumns() []int {
	switch {
	case b.read == nil:
		return []int{b.feeds[latPart].column, b.feeds[lonPart].column, b.feeds[handlingPart].column}
	case b.shape.kind == reflect.String, b.shape.kind == reflect.Slice:
		return nil
	}
	return []int{b.feeds[0].column}
}

// unused returns the names of the columns that fill no field, cut short and safe to print.
func (s *sheet) unused() (names []string) {
	for i, header := range s.Header.Cells {
		if header != "" && !slices.ContainsFunc(s.feeds, func(f *feed) bool { return f.column == i }) {
			names = append(names, strings.Join(strings.FieldsFunc(header[:min(len(header), 64)], unicode.IsControl), " "))
		}
	}
	return names
}

// lookalike returns the unused column, if any, whose name could be a misspelling of name.
func (s *sheet) lookalike(name string) (string, bool) { return input.Nearest(name, s.unused()) }

func (s *sheet) suggest(name string) string {
	if header, ok := s.lookalike(name); ok {
		return fmt.Sprintf(" (the nearest is %q)", header)
	}
	return ""
}

// notes warns of extra columns that may be optional ones, misspelt.
func (s *sheet) notes() (notes []string) {
	var wanting []string
	for _, b := range s.bindings {
		for part, f := range b.feeds {
			if (b.shape.optional && b.read != nil || part >= opensPart) && !f.present() {
				wanting = append(wanting, f.field)
			}
		}
	}
	for _, header := range s.unused() {
		if field, ok := input.Nearest(header, wanting); ok {
			notes = append(notes, fmt.Sprintf("%s: the column %q is ignored; if it is %s, give --map %q",
				s.file, header, field, s.name+"."+field+"="+header))
		}
	}
	return notes
}

// label names a field, given by its path in the day file, as the table knows it.
func (s *sheet) label(path string) string {
	field := strings.ReplaceAll(path, ".", "_")
	for _, f := range s.feeds {
		if f.field == field && f.mapped {
			return fmt.Sprintf("%s (column %q)", field, s.Header.Cell(f.column))
		}
	}
	return field
}
