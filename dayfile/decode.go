package dayfile

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dray-fleet/dray/dayfile/internal/input"
	"github.com/dray-fleet/dray/freight"
)

// maxFaults is where reading gives up, since a file that wrong is another kind of file.
const maxFaults = 10_000

// A decoder fills Go values from JSON. Unlike json.Unmarshal it tells absent
// from zero and goes on after a fault. Its methods return an error only when
// reading cannot go on.
type decoder struct {
	*source
	faults freight.Faults
	// record is the element of a top-level list being read, and path the keys within it.
	record freight.Fault
	path   []string
	// words holds each spelling met, so that a million zones share a few strings.
	words map[string]string
	// midnight, if set, lets moments be given in RFC 3339.
	midnight time.Time
	// amending leaves the fields that a record does not mention as they are.
	amending bool
}

func newDecoder(r io.Reader) *decoder {
	return &decoder{source: newSource(r), words: map[string]string{}}
}

// decode reads all of r into the struct that target points to.
func decode(r io.Reader, s *shape, target any) (freight.Faults, error) {
	d := newDecoder(r)
	return d.finish(d.value(s, reflect.ValueOf(target).Elem()))
}

// finish returns the outcome of reading a whole text, given that of its one value.
func (d *decoder) finish(err error) (freight.Faults, error) {
	if err == nil {
		err = d.end()
	}
	return d.faults, d.locate(err)
}

// fault notes a problem with the value being read, or with the given key of it.
func (d *decoder) fault(key, format string, args ...any) {
	f := d.record
	f.Field = strings.Trim(strings.Join(d.path, ".")+"."+key, ".")
	f.Problem = fmt.Sprintf(format, args...)
	if f.Record == "" && f.Field == "" {
		f.Problem = "the file " + f.Problem
	}
	d.faults = append(d.faults, f)
}

func (d *decoder) value(s *shape, v reflect.Value) error {
	switch next := d.PeekKind(); {
	case s.kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		return d.value(s.element, v.Elem())
	case s.kind == reflect.Struct && next == '{':
		return d.object(s, v)
	case s.kind == reflect.Slice && next == '[':
		return d.list(s, v)
	}
	raw, err := d.ReadValue()
	if err != nil {
		return err
	}
	if want := d.scalar(s, v, raw); want != "" {
		d.fault("", "is %s; it must be %s", describe(raw), want)
		s.spoil(v)
	}
	return nil
}

// scalar sets v, or returns what raw should have been.
func (d *decoder) scalar(s *shape, v reflect.Value, raw jsontext.Value) (want string) {
	switch s.kind {
	case reflect.Struct:
		return "an object, in { }"
	case reflect.Slice:
		return "a list, in [ ]"
	case reflect.Float64:
		if s.moment && !d.midnight.IsZero() && (raw.Kind() == '"' || raw[0] == '-') {
			return d.moment(v, unquote(raw))
		}
		number, err := strconv.ParseFloat(string(raw), 64)
		if err != nil {
			return wantedNumber(raw)
		}
		v.SetFloat(number)
	case reflect.String:
		if raw.Kind() != '"' && raw.Kind() != '0' {
			return "text"
		}
		v.SetString(d.text(s, unquote(raw)))
	default:
		if raw.Kind() == 'n' || json.Unmarshal(raw, v.Addr().Interface()) != nil {
			v.SetZero()
			return wantedType(v)
		}
	}
	return ""
}

func (d *decoder) text(s *shape, text []byte) string {
	if !s.word {
		return string(text)
	}
	w, ok := d.words[string(text)]
	if !ok {
		w = word(string(text))
		d.words[string(text)] = w
	}
	return w
}

// A presence is what an object has said of one of its keys.
type presence uint8

const (
	absent presence = iota
	misspelt
	null
	given
)

func (d *decoder) object(s *shape, v reflect.Value) error {
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	var room [32]presence
	seen := append(room[:0], make([]presence, len(s.keys))...)
	for d.PeekKind() != '}' {
		if err := d.member(s, v, seen); err != nil {
			return err
		}
	}
	for i, field := range s.fields {
		switch {
		case seen[i] == absent && d.amending && len(d.path) == 0:
		case seen[i] == given && field.partner != "":
			if other := seen[slices.Index(s.keys, field.partner)]; other == absent || other == null {
				d.fault(field.partner, "%v", errAlone(s.keys[i]))
			}
		case seen[i] == given || field.optional:
		case field.fallback != "":
			v.FieldByIndex(field.index).SetString(field.fallback)
		default:
			field.spoil(v.FieldByIndex(field.index))
			// A misspelt key has been reported; an empty problem only keeps the validator from repeating it.
			d.fault(s.keys[i], "%s", [...]string{absent: missing, misspelt: "", null: "is null; it needs a value"}[seen[i]])
		}
	}
	_, err := d.ReadToken()
	return err
}

// member reads one key and its value.
func (d *decoder) member(s *shape, v reflect.Value, seen []presence) error {
	raw, err := d.ReadValue()
	if err != nil {
		return err
	}
	key := unquote(raw)
	i := slices.IndexFunc(s.keys, func(known string) bool { return known == string(key) })
	if i >= 0 && d.amending && len(d.path) == 0 {
		v.FieldByIndex(s.fields[i].index).SetZero()
	}
	switch {
	case i < 0:
		nearest, near := input.Nearest(string(key), s.keys)
		d.fault(fmt.Sprintf("%.64q", key), "is not a known key; the nearest is %q", nearest)
		if i = slices.Index(s.keys, nearest); near {
			seen[i] = max(seen[i], misspelt)
		}
	case seen[i] >= null:
		d.fault(s.keys[i], "is given twice")
	case d.PeekKind() == 'n':
		seen[i] = null
	default:
		seen[i] = given
		d.path = append(d.path, s.keys[i])
		err := d.value(s.fields[i], v.FieldByIndex(s.fields[i].index))
		d.path = d.path[:len(d.path)-1]
		return err
	}
	return cmp.Or(d.SkipValue(), d.giveUp())
}

func (d *decoder) giveUp() error {
	if len(d.faults) < maxFaults {
		return nil
	}
	return fmt.Errorf("reading stopped after %w", merge(d.faults, nil))
}

func (d *decoder) list(s *shape, v reflect.Value) error {
	if _, err := d.ReadToken(); err != nil {
		return err
	}
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	limit := cmp.Or(s.limit, maxListLength)
	for i := 0; d.PeekKind() != ']'; i++ {
		if i == limit {
			return fmt.Errorf("the list of %s is longer than the limit of %d", strings.Join(d.path, "."), limit)
		}
		if i == v.Cap() {
			v.Grow(min(max(i, 4), limit-i))
		}
		v.SetLen(i + 1)
		if err := cmp.Or(d.element(s.element, v.Index(i), i), d.giveUp()); err != nil {
			return err
		}
	}
	_, err := d.ReadToken()
	return err
}

// element reads a list's element. Those of top-level lists are records, by which faults are named.
func (d *decoder) element(s *shape, v reflect.Value, index int) error {
	if d.record.Record != "" || len(d.path) > 1 || s.kind != reflect.Struct {
		return d.value(s, v)
	}
	path, before := d.path, len(d.faults)
	d.record, d.path = freight.Fault{Record: strings.TrimSuffix(path[0], "s"), Index: index}, path[1:]
	err := d.value(s, v)
	d.record, d.path = freight.Fault{}, path
	// A record's first field names it, and may have come after the fault.
	if id := v.FieldByIndex(s.fields[0].index); id.Kind() == reflect.String {
		for i := before; i < len(d.faults); i++ {
			d.faults[i].ID = id.String()
		}
	}
	return err
}

// unquote returns a string's text, or a number as it was written.
func unquote(raw jsontext.Value) []byte {
	switch {
	case raw.Kind() != '"':
		return raw
	case bytes.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, raw) // The tokeniser has checked it.
	return text
}

func describe(raw jsontext.Value) string {
	switch raw.Kind() {
	case '{':
		return "an object"
	case '[':
		return "a list"
	case '"':
		return fmt.Sprintf("the text %.64q", unquote(raw))
	default:
		return fmt.Sprintf("%.64s", []byte(raw))
	}
}

func wantedNumber(raw jsontext.Value) string {
	switch raw.Kind() {
	case '0':
		return "a finite number"
	case '"':
		return "a number, without quotes"
	default:
		return "a number"
	}
}

func wantedType(v reflect.Value) string {
	switch {
	case v.Kind() == reflect.Bool:
		return "true or false"
	case v.CanInt() || v.CanUint():
		return "a whole number"
	default:
		return "a valid " + strings.ToLower(cmp.Or(v.Type().Name(), v.Kind().String()))
	}
}
