package whatif

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// A class is some of a column's values that make one attribute.
type class struct {
	// words complete a sentence that begins with the column's name.
	words string
	codes []int32
	// vague classes are learnt from, but are no advice.
	vague bool
}

// requiredShare is how full a column must be for its blanks to be taken as gaps in
// the record, and not as the absence of something.
const requiredShare = 0.9

// classes sorts a column's values into attributes, and says whether every row has
// one. It returns none if the column cannot tell rows apart.
func (c *column) classes(bins, rare int) (classes []class, required bool) {
	switch c.kind {
	case flags:
		if runs := c.byFigure(); len(runs) > 0 && c.values[runs[len(runs)-1][0]].figure == 1 {
			yes := runs[len(runs)-1]
			classes = []class{{words: "is yes", codes: yes, vague: c.rows(yes) < rare}}
		}
	case numbers, times:
		classes = c.bins(bins, rare)
		fallthrough
	case words:
		classes = append(classes, c.categories(rare)...)
		blanks := c.values[blank].count
		if required = float64(blanks) <= (1-requiredShare)*float64(len(c.codes)); required && blanks > 0 {
			classes = append(classes, class{words: "is blank", codes: []int32{blank}, vague: true})
		}
	}
	if !slices.ContainsFunc(classes, func(k class) bool { return !k.vague && c.rows(k.codes) < len(c.codes) }) {
		return nil, false
	}
	return classes, required
}

// bins cuts the figures into at most so many ranges with about equal rows. Equal
// figures stay together, and no range is rare unless it is the only one.
func (c *column) bins(bins, rare int) (classes []class) {
	runs := c.byFigure()
	left := c.rows(slices.Concat(runs...))
	for len(runs) > 0 {
		wanted := max(left/(bins-len(classes)), rare)
		if len(runs) <= bins-len(classes) {
			wanted = rare
		}
		taken, rows := 0, 0
		for taken < len(runs) && (rows < wanted || left-rows < rare) {
			taken, rows = taken+1, rows+c.rows(runs[taken])
		}
		words := "is " + c.show(c.values[runs[0][0]].figure)
		if taken > 1 {
			words += " to " + c.show(c.values[runs[taken-1][0]].figure)
		}
		classes = append(classes, class{words: words, codes: slices.Concat(runs[:taken]...), vague: rows < rare})
		runs, left = runs[taken:], left-rows
	}
	return classes
}

// categories gives a class to each text, however it is typed, and pools the rare ones.
func (c *column) categories(rare int) (classes []class) {
	alike := map[string][]int32{}
	for code, v := range c.values {
		if code != blank && !v.hasFigure() {
			key := fold(v.text)
			alike[key] = append(alike[key], int32(code))
		}
	}
	var pooled []int32
	for _, key := range slices.Sorted(maps.Keys(alike)) {
		codes := alike[key]
		if c.rows(codes) < rare {
			pooled = append(pooled, codes...)
			continue
		}
		usual := slices.MaxFunc(codes, func(a, b int32) int { return cmp.Compare(c.values[a].count, c.values[b].count) })
		classes = append(classes, class{words: "is " + c.values[usual].text, codes: codes})
	}
	if pooled != nil {
		classes = append(classes, class{words: fmt.Sprintf("is a rare value (%d pooled)", len(pooled)), codes: pooled, vague: true})
	}
	return classes
}

const noClass = -1

// classOf returns the class of each of the factor's values, or noClass.
func (f *factor) classOf() []int32 {
	classes := slices.Repeat([]int32{noClass}, len(f.values))
	for i, k := range f.classes {
		for _, code := range k.codes {
			classes[code] = int32(i)
		}
	}
	return classes
}
