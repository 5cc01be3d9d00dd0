package dayfile

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dray-fleet/dray/dayfile/internal/input"
	"github.com/dray-fleet/dray/dayfile/table"
)

// A Mapping says how to read tables that are not in the plain form. The zero
// value reads those that are.
type Mapping struct {
	// Date, as 2006-01-02, is the day to pick. Rows of other dates are left out.
	Date string
	// TimeZone is an IANA name such as Europe/Amsterdam. Without it, clocks never change.
	TimeZone  string
	DateOrder table.DateOrder
	Decimal   table.Decimal

	Orders, Trucks, Places, Terminals TableMapping
}

// A TableMapping says where one table keeps its fields, which go by their plain column names.
type TableMapping struct {
	Sheet string
	// Columns gives the name of the column that holds a field.
	Columns map[string]string
	// Constants gives a field's value for the rows that have no other.
	Constants map[string]string
}

func (m *Mapping) of(l *layout) *TableMapping {
	return []*TableMapping{&m.Orders, &m.Trucks, &m.Places, &m.Terminals}[slices.Index(layouts, l)]
}

// Set adds "field=Column", or the constant "field:=value". The field may name its
// table, as in "trucks.id"; otherwise it is that of the first of orders, trucks
// and places to have it. "orders.sheet=Name" chooses a sheet.
func (m *Mapping) Set(entry string) error {
	field, value, ok := strings.Cut(entry, "=")
	if value = strings.TrimSpace(value); !ok || value == "" {
		return fmt.Errorf("the mapping %q must be FIELD=COLUMN or FIELD:=VALUE", entry)
	}
	field, constant := strings.CutSuffix(word(field), ":")
	var known []string
	for _, l := range layouts {
		t := m.of(l)
		for _, name := range append(l.fields(), "sheet") {
			switch full := l.name + "." + name; {
			case field != name && field != full:
				known = append(known, name, full)
				continue
			case name == "sheet":
				t.Sheet = value
			case constant:
				put(&t.Constants, name, value)
			default:
				put(&t.Columns, name, value)
			}
			return nil
		}
	}
	return UnknownKey(field, known)
}

func put(m *map[string]string, key, value string) {
	if *m == nil {
		*m = map[string]string{}
	}
	(*m)[key] = value
}

// LoadMapping reads a mapping from a TOML file, as [ReadMapping] does. Errors name the file.
func LoadMapping(path string) (Mapping, error) { return input.Load(path, ReadMapping) }

// ReadMapping reads a mapping as TOML, and reports every key that it does not know.
func ReadMapping(r io.Reader) (Mapping, error) {
	document, err := ReadTOML(r)
	if err != nil {
		return Mapping{}, err
	}
	var m Mapping
	setters := m.setters()
	known := slices.Sorted(maps.Keys(setters))
	var faults []error
	walk("", document, func(key string, value any) {
		_, isList := value.([]any)
		switch set := setters[key]; {
		case set == nil:
			faults = append(faults, UnknownKey(key, known))
		case isList:
			faults = append(faults, fmt.Errorf("%s is a list; it must be one value", key))
		default:
			set(spell(value))
		}
	})
	return m, errors.Join(faults...)
}

// setters returns what to do with each key that a mapping file may hold.
func (m *Mapping) setters() map[string]func(string) {
	setters := map[string]func(string){
		"date":       func(v string) { m.Date = v },
		"time_zone":  func(v string) { m.TimeZone = v },
		"date_order": func(v string) { m.DateOrder = table.DateOrder(v) },
		"decimal":    func(v string) { m.Decimal = table.Decimal(v) },
	}
	for _, l := range layouts {
		t := m.of(l)
		setters[l.name+".sheet"] = func(v string) { t.Sheet = v }
		for _, field := range l.fields() {
			setters[l.name+".columns."+field] = func(v string) { put(&t.Columns, field, v) }
			setters[l.name+".constants."+field] = func(v string) { put(&t.Constants, field, v) }
		}
	}
	return setters
}

// walk visits a TOML document's values by their dotted keys, in alphabetical order.
func walk(prefix string, document map[string]any, visit func(key string, value any)) {
	for _, key := range slices.Sorted(maps.Keys(document)) {
		if inner, ok := document[key].(map[string]any); ok {
			walk(prefix+key+".", inner, visit)
		} else {
			visit(prefix+key, document[key])
		}
	}
}

// spell writes a TOML value as a cell. An exponent keeps 1.234 from being taken for thousands.
func spell(value any) string {
	if number, ok := value.(float64); ok {
		return strconv.FormatFloat(number, 'e', -1, 64)
	}
	return fmt.Sprint(value)
}
