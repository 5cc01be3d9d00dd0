package report

import (
	"slices"
	"strings"
)

// idLimit is how many of its ids a tally shows.
const idLimit = 5

// A tally counts alike lines.
type tally struct {
	what        string
	count       int
	first, last float64
	// ids has one more than are shown, if there are more.
	ids []string
}

func (t *tally) names() string {
	if len(t.ids) > idLimit {
		return strings.Join(t.ids[:idLimit], ", ") + " and more"
	}
	return strings.Join(t.ids, ", ")
}

// tallies are in the order of their first lines.
type tallies []tally

func (all *tallies) add(what, id string, time float64) {
	i := slices.IndexFunc(*all, func(t tally) bool { return t.what == what })
	if i < 0 {
		i, *all = len(*all), append(*all, tally{what: what, first: time})
	}
	t := &(*all)[i]
	t.count, t.last = t.count+1, time
	if len(t.ids) <= idLimit && !slices.Contains(t.ids, id) {
		t.ids = append(t.ids, id)
	}
}
