package experiments

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/internal/dotted"
)

// A block is a TOML table, by dotted keys.
type block map[string]any

// blocksOf returns the tables of a key that holds one, or an array of them.
func blocksOf(key string, value any) ([]block, error) {
	var blocks []block
	for _, item := range listOf(value) {
		table, ok := item.(map[string]any)
		if !ok {
			return nil, fmt.Errorf("%s is %v; it must be a table, [%[1]s], or several, [[%[1]s]]", key, item)
		}
		blocks = append(blocks, dotted.Flatten(table, "vary"))
	}
	return blocks, nil
}

// listOf returns a list as it is, and one value as a list of one.
func listOf(value any) []any {
	if list, ok := value.([]any); ok || value == nil {
		return list
	}
	return []any{value}
}

// take removes a key and returns its value, or nil.
func (b block) take(key string) any {
	value := b[key]
	delete(b, key)
	return value
}

// keys returns the keys in alphabetical order, but with those that say most first.
func (b block) keys() []string {
	rank := func(key string) int { return slices.Index([]string{"recipe", "model", "scenario", "history"}, key) }
	keys := slices.Sorted(maps.Keys(b))
	slices.SortStableFunc(keys, func(a, b string) int { return rank(b) - rank(a) })
	return keys
}

// sweep returns a block for each combination of the values that are lists, and
// the keys that have more than one value.
func (b block) sweep() (points []block, swept []string, err error) {
	points = []block{{}}
	for _, key := range b.keys() {
		values := listOf(b[key])
		switch {
		case len(values) == 0:
			return nil, nil, fmt.Errorf("%s is an empty list", key)
		case len(points)*len(values) > maxSweep:
			return nil, nil, fmt.Errorf("%s takes the sweep past the limit of %d combinations", key, maxSweep)
		case len(values) > 1:
			swept = append(swept, key)
		}
		var next []block
		for _, point := range points {
			for _, value := range values {
				point[key] = value
				next = append(next, maps.Clone(point))
			}
		}
		points = next
	}
	return points, swept, nil
}

// describe words the values of some keys, as in "iterative, gamma 0.9, double off".
func (b block) describe(keys []string) string {
	var parts []string
	for _, key := range keys {
		part, value := strings.TrimPrefix(key, "design."), b[key]
		switch on, isSwitch := value.(bool); {
		case key == "model", key == "loss", key == "optimiser":
			part = fmt.Sprint(value)
		case !isSwitch:
			part += fmt.Sprint(" ", value)
		case !on:
			part += " off"
		}
		parts = append(parts, part)
	}
	return phrase(parts...)
}

// phrase joins the parts that are not empty.
func phrase(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

// Describe words the set's settings, as in "scenario 2, no_earliest".
func (d *DaySet) Describe() string {
	if len(d.Files) > 0 {
		return "day files"
	}
	days := d.Days
	days.History = nil
	var settings map[string]any
	if text, err := json.Marshal(days); err == nil {
		_ = json.Unmarshal(text, &settings)
	}
	b := block(dotted.Flatten(settings))
	if len(d.History) > 0 {
		b["history"] = true
	}
	return b.describe(b.keys())
}
