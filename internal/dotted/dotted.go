// Package dotted fills structs from TOML tables, a dotted key at a time, so that each error names its key.
package dotted

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/dray-fleet/dray/dayfile"
)

// Flatten returns a table's values by dotted keys. It leaves whole the tables with the given names.
func Flatten(table map[string]any, whole ...string) map[string]any {
	flat := map[string]any{}
	for key, value := range table {
		inner, nested := value.(map[string]any)
		if !nested || slices.Contains(whole, key) {
			flat[key] = value
			continue
		}
		for rest, value := range Flatten(inner, whole...) {
			flat[key+"."+rest] = value
		}
	}
	return flat
}

// Fill sets the fields of the struct that target points to. Others are keys that
// the caller has dealt with, and are wanted only as suggestions.
func Fill(target any, values map[string]any, others ...string) error {
	fields := keysOf(reflect.TypeOf(target).Elem(), "")
	var faults []error
	for _, key := range slices.Sorted(maps.Keys(values)) {
		if !slices.Contains(fields, key) {
			known := slices.Concat(others, fields)
			if i := slices.IndexFunc(fields, func(field string) bool { return strings.HasSuffix(field, "."+key) }); i >= 0 {
				known = fields[i : i+1]
			}
			faults = append(faults, dayfile.UnknownKey(key, known))
			continue
		}
		document := values[key]
		for _, part := range slices.Backward(strings.Split(key, ".")) {
			document = map[string]any{part: document}
		}
		text, err := toml.Marshal(document)
		if err != nil || toml.Unmarshal(text, target) != nil {
			faults = append(faults, fmt.Errorf("%s is %.64q, which is not the kind of value that it takes", key, fmt.Sprint(values[key])))
		}
	}
	return errors.Join(faults...)
}

// keysOf returns the dotted TOML keys of a struct's fields.
func keysOf(t reflect.Type, prefix string) []string {
	var keys []string
	for _, field := range reflect.VisibleFields(t) {
		inner := field.Type
		if inner.Kind() == reflect.Pointer {
			inner = inner.Elem()
		}
		switch key, _, _ := strings.Cut(field.Tag.Get("toml"), ","); {
		case key == "" || key == "-":
		case inner.Kind() == reflect.Struct:
			keys = append(keys, keysOf(inner, prefix+key+".")...)
		default:
			keys = append(keys, prefix+key)
		}
	}
	return keys
}
