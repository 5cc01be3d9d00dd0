package dayfile

import (
	"reflect"
	"slices"
)

// A column is a field of a record that a table can fill. Whether it is required
// is as in the day file.
type column struct {
	// key is the field's json key, and the column's plain name.
	key string
	// also lists other names that the column goes by.
	also []string
	// read sets the field from a cell that is not empty. It is nil for a place,
	// which spreads over the columns of placeParts.
	read func(r *row, f *feed, cell string, field reflect.Value) error
	// dates lets a date in this column say on which day the row falls.
	dates bool
	// after names an earlier column, which with this one bounds a window that may cross midnight.
	after string
}

// A layout is one kind of table.
type layout struct {
	// name is the table's name, and record that of one of its rows.
	name, record string
	// list is the key of the day's list whose elements the rows resemble.
	list    string
	columns []column
}

var (
	ordersLayout = &layout{name: "orders", record: "order", list: "orders", columns: []column{
		{key: "id", read: readText},
		{key: "origin"},
		{key: "destination"},
		{key: "earliest", read: readMoment, dates: true},
		{key: "deadline", read: readMoment, dates: true, after: "earliest"},
		{key: "handling", read: readDuration},
		{key: "release", read: readMomentOrBefore},
		{key: "deadline_at", read: readText},
		{key: "cutoff", read: readCutoff, after: "earliest"},
		{key: "priority", read: readNumber},
		{key: "after", read: readText},
		{key: "gap", read: readDuration},
		{key: "skills", also: []string{"required_skills"}, read: readList},
		{key: "pinned", also: []string{"pinned_truck"}, read: readText},
		{key: "forbidden", also: []string{"forbidden_trucks"}, read: readList},
	}}
	trucksLayout = &layout{name: "trucks", record: "truck", list: "trucks", columns: []column{
		{key: "id", read: readText},
		{key: "type", read: readText},
		{key: "home"},
		{key: "start", also: []string{"shift_start"}, read: readMoment, dates: true},
		{key: "end", also: []string{"shift_end"}, read: readMoment, after: "start"},
		{key: "skills", read: readList},
		{key: "price", read: readPrice},
		{key: "price_per_km", read: readPrice},
	}}
	// In these two the whole row is a place, whose columns have no prefix.
	placesLayout    = &layout{name: "places", record: "place", list: "terminals", columns: []column{{}}}
	terminalsLayout = &layout{name: "terminals", record: "terminal", list: "terminals", columns: []column{{}}}

	layouts = []*layout{ordersLayout, trucksLayout, placesLayout, terminalsLayout}
)

// dateField is the column that dates a row whose times have no dates of their own.
const dateField = "date"

// The parts of a place, each a column.
const (
	namePart = iota
	latPart
	lonPart
	latLonPart
	zonePart
	servicePart
	// The parts from here on are optional.
	opensPart
	closesPart
	handlingPart
)

// placeParts lists the names that each part goes by, the plain one first.
var placeParts = [...][]string{
	namePart:     {"name", ""},
	latPart:      {"lat", "latitude"},
	lonPart:      {"lon", "longitude", "lng"},
	latLonPart:   {"lat_lon"},
	zonePart:     {"zone"},
	servicePart:  {"service"},
	opensPart:    {"opens"},
	closesPart:   {"closes"},
	handlingPart: {"handling"},
}

// names returns, for each table column that c spreads over, the names that it goes by.
func (c column) names() [][]string {
	if c.read != nil {
		return [][]string{append([]string{c.key}, c.also...)}
	}
	names := make([][]string, len(placeParts))
	for i, part := range placeParts {
		for _, name := range part {
			switch {
			case c.key != "" && name != "":
				names[i] = append(names[i], c.key+"_"+name)
			case c.key+name != "":
				names[i] = append(names[i], c.key+name)
			}
		}
	}
	return names
}

// dated reports whether the table's rows fall on dates.
func (l *layout) dated() bool {
	return slices.ContainsFunc(l.columns, func(c column) bool { return c.dates })
}

// fields returns every name by which a column of the table is known.
func (l *layout) fields() []string {
	var fields []string
	for _, c := range l.columns {
		fields = append(fields, slices.Concat(c.names()...)...)
	}
	if l.dated() {
		fields = append(fields, dateField)
	}
	return fields
}
