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

// groupRuns guards a table that names no groups and yet has them, such as the lines of one
// shipment. Split at random, its held-out rows would only repeat what was learnt. If neighbours
// go alike far more often than by chance, each run of one outcome becomes a group.
func (h *History) groupRuns() {
	// With fewer than leastRuns, the table may merely be sorted by its outcome.
	const leastCorrelation, deviations, leastRuns = 0.2, 5, 80
	codes, runs, bad := make([]int32, len(h.cases)), int32(0), 0.0
	for i, c := range h.cases {
		if i == 0 || c.bad != h.cases[i-1].bad {
			runs++
		}
		if codes[c.row] = runs; c.bad {
			bad++
		}
	}
	rows := float64(len(h.cases))
	byChance := 1 + 2*bad*(rows-bad)/rows
	if 1-float64(runs)/byChance < max(leastCorrelation, deviations/math.Sqrt(rows)) {
		return
	}
	if runs >= leastRuns {
		h.group = &column{name: "neighbours that went alike", codes: codes}
	}
	h.note("Neighbouring rows go alike far more often than by chance. If they belong together, as the lines of a shipment do, name their column as the group.")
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
