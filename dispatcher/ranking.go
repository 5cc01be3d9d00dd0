package dispatcher

import (
	"slices"
	"sort"
)

// A rank is an order or a truck, and the time by which it is sorted. Ties go to
// the lower number.
type rank struct {
	key    float64
	number int32
}

func (a rank) before(b rank) bool { return a.key < b.key || a.key == b.key && a.number < b.number }

// A ranking is a sorted list. Most removals are near its front and most
// insertions near its back, and both are cheap there.
type ranking []rank

// search returns the number of entries before r.
func (list ranking) search(r rank) int {
	if len(list) == 0 || !list[0].before(r) {
		return 0
	}
	return sort.Search(len(list), func(i int) bool { return !list[i].before(r) })
}

func (list *ranking) insert(r rank) {
	s := append(*list, r)
	if last := len(s) - 1; last > 0 && r.before(s[last-1]) {
		i := s[:last].search(r)
		copy(s[i+1:], s[i:])
		s[i] = r
	}
	*list = s
}

// remove takes out an entry that is in the list.
func (list *ranking) remove(r rank) {
	s := *list
	if i := s.search(r); 2*i < len(s) {
		copy(s[1:], s[:i])
		*list = s[1:]
	} else {
		*list = slices.Delete(s, i, i+1)
	}
}

func (list ranking) sort() {
	slices.SortFunc(list, func(a, b rank) int {
		if a.before(b) {
			return -1
		}
		return 1
	})
}
