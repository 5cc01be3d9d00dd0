package whatif

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A grouped instance knows the group with which it is held out.
type grouped struct {
	instance
	group int32
}

// order returns the cases with each group's together, and the groups at random or,
// if there is a column of times, by their earliest. Rows without a time count as
// the oldest. It also says in words which rows come last, and so are held out.
func (h *History) order(seed uint64) (cases []grouped, words string) {
	// Without a column of groups, the rows of one time are a group.
	by := cmp.Or(h.group, h.time)
	rng := forSplit.stream(seed, 0)
	// keys holds what each group is sorted by. NaN sorts first.
	var keys []float64
	groups := map[int32]int32{}
	for _, c := range h.cases {
		code := int32(blank)
		if by != nil {
			code = by.codes[c.row]
		}
		group, known := groups[code]
		if !known || code == blank {
			group = int32(len(keys))
			groups[code], keys = group, append(keys, math.NaN())
		}
		switch unset := math.IsNaN(keys[group]); {
		case h.time == nil && unset:
			keys[group] = rng.Float64()
		case h.time != nil && (unset || h.time.at(c.row).figure < keys[group]):
			keys[group] = h.time.at(c.row).figure
		}
		cases = append(cases, grouped{c, group})
	}
	slices.SortFunc(cases, func(a, b grouped) int {
		return cmp.Or(cmp.Compare(keys[a.group], keys[b.group]), cmp.Compare(a.group, b.group), cmp.Compare(a.row, b.row))
	})

	words = "drawn at random"
	if h.time != nil {
		words = "the latest by " + h.time.name
	}
	if h.group != nil {
		words += fmt.Sprintf(", in whole groups of %s", h.group.name)
	}
	return cases, words
}
