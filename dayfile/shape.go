package dayfile

import (
	"encoding"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/freight"
)

// A rule is what a field's type and json tag do not say about reading it.
type rule struct {
	// optional lets a field be absent although it is always written. Fields
	// tagged omitzero or omitempty are optional as they are.
	optional bool
	// word makes letter case and surrounding spaces irrelevant.
	word bool
	// moment marks minutes from midnight, as opposed to a duration.
	moment bool
	// fallback is the text that stands in for an absent field.
	fallback string
	// partner is the key of a field without which this one may not be given.
	partner string
	// limit bounds a list's length in place of maxListLength.
	limit int
}

const maxListLength = 10_000

// ruleFor returns the rule for a path of keys, which runs through lists and
// does not mention their elements.
func ruleFor(path string) rule {
	switch path {
	case "terminals":
		return rule{optional: true, limit: freight.MaxTerminals}
	case "trucks":
		return rule{limit: freight.MaxTrucks}
	case "orders", "disruptions.noise", "disruptions.breakdowns", "disruptions.cancellations", "disruptions.changes", "disruptions.delays":
		return rule{limit: freight.MaxOrders}
	case "orders.forbidden":
		return rule{limit: freight.MaxTrucks}
	// Only the file's size bounds a plan, so that any that was written can be read.
	case "assignments", "cancelled", "interrupted", "remarks", "timelines", "timelines.segments":
		return rule{limit: math.MaxInt}
	case "unserved":
		return rule{optional: true, limit: math.MaxInt}
	case "terminals.service", "trucks.home.service":
		return rule{word: true, fallback: string(freight.Decoupling)}
	case "orders.earliest", "orders.release":
		return rule{optional: true, moment: true}
	case "unserved.reason", "kpis":
		return rule{optional: true}
	}
	switch path[strings.LastIndex(path, ".")+1:] {
	case "zone", "service", "type", "hours", "deadline_at":
		return rule{word: true}
	case "deadline", "cutoff", "start", "end", "at", "from", "until", "to":
		return rule{moment: true}
	case "opens":
		return rule{partner: "closes"}
	case "closes":
		return rule{partner: "opens"}
	}
	return rule{optional: strings.HasPrefix(path, "kpis.")}
}

// word returns a zone, service, type or the like as freight spells it.
func word(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// A shape says how to read one Go value from JSON.
type shape struct {
	rule
	// kind is Invalid for a type that has a way of its own to read itself.
	kind reflect.Kind
	// index is where the value lies in its parent struct.
	index []int
	// keys and fields describe a struct's fields, in step.
	keys   []string
	fields []*shape
	// element describes what a slice holds or a pointer points to.
	element *shape
}

// shapeOf derives a shape from a type's json tags.
func shapeOf(t reflect.Type, path string) *shape {
	s := &shape{rule: ruleFor(path), kind: t.Kind()}
	switch pointer := reflect.PointerTo(t); {
	case pointer.Implements(reflect.TypeFor[json.Unmarshaler]()), pointer.Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		s.kind = reflect.Invalid
	case s.kind == reflect.Slice, s.kind == reflect.Pointer:
		s.element = shapeOf(t.Elem(), path)
	case s.kind == reflect.Struct:
		for _, f := range reflect.VisibleFields(t) {
			key, options, _ := strings.Cut(f.Tag.Get("json"), ",")
			if key == "" || key == "-" {
				continue
			}
			field := shapeOf(f.Type, strings.TrimPrefix(path+"."+key, "."))
			field.index = f.Index
			field.optional = field.optional || strings.Contains(options, "omit")
			s.keys, s.fields = append(s.keys, key), append(s.fields, field)
		}
	}
	return s
}

// spoil fills the required figures of a value that could not be read with NaN,
// so that the validator draws no conclusions from them about other fields.
func (s *shape) spoil(v reflect.Value) {
	if s.kind == reflect.Float64 && !s.optional {
		v.SetFloat(math.NaN())
	}
	for _, field := range s.fields {
		field.spoil(v.FieldByIndex(field.index))
	}
}

// field returns the shape of the struct's field with the given key.
func (s *shape) field(key string) *shape { return s.fields[slices.Index(s.keys, key)] }
