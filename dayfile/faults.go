package dayfile

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/freight"
)

const missing = "is missing"

// validate returns the faults found while reading a day together with the validator's.
func validate(day *freight.Day, read freight.Faults) freight.Faults {
	found, _ := errors.AsType[freight.Faults](day.Validate())
	return merge(read, found)
}

// merge lists faults by record. It leaves out what the validator found in a field
// that could not be read, or inside one. A reader's fault without a problem does
// that and is not listed itself.
func merge(read, found freight.Faults) freight.Faults {
	type spot struct {
		record string
		index  int
		field  string
	}
	unread := make(map[spot]bool, len(read))
	var all freight.Faults
	for _, f := range read {
		unread[spot{f.Record, f.Index, f.Field}] = true
		if f.Problem != "" {
			all = append(all, f)
		}
	}
	repeats := func(f freight.Fault) bool {
		if f.Record == "" && f.Field == "" {
			return unread[spot{}] || unread[spot{field: "trucks"}]
		}
		for field := f.Field; ; field = field[:max(strings.LastIndex(field, "."), 0)] {
			if known := unread[spot{f.Record, f.Index, field}]; known || field == "" {
				return known
			}
		}
	}
	all = append(all, slices.DeleteFunc(found, repeats)...)

	slices.SortStableFunc(all, func(a, b freight.Fault) int { return cmp.Or(byRecord(a.Record, b.Record), a.Index-b.Index) })
	return all
}

// byRecord orders kinds of record so that causes come before their effects.
func byRecord(a, b string) int {
	records := []string{"", "place", "terminal", "truck", "order", "assignment", "unserved"}
	return slices.Index(records, a) - slices.Index(records, b)
}
