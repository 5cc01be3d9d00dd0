package dispatcher

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/dray-fleet/dray/internal/grow"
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

// shortList is the length up to which stepping through a list beats halving it.
const shortList = 16

// search returns the number of entries before r.
func (list ranking) search(r rank) int {
	for i := range min(len(list), shortList) {
		if !list[i].before(r) {
			return i
		}
	}
	if len(list) <= shortList {
		return len(list)
	}
	return shortList + sort.Search(len(list)-shortList, func(i int) bool { return !list[shortList+i].before(r) })
}

func (list *ranking) insert(r rank) {
	*list = append(*list, r)
	s := *list
	i := len(s) - 1
	for stop := max(0, i-2*shortList); i > stop && r.before(s[i-1]); i-- {
		s[i] = s[i-1]
	}
	if i > 0 && r.before(s[i-1]) {
		at := s[:i].search(r)
		copy(s[at+1:i+1], s[at:i])
		i = at
	}
	s[i] = r
}

// keep inserts an entry into a list that holds only the first so many.
func (list *ranking) keep(r rank, most int) {
	if len(*list) < most || r.before((*list)[most-1]) {
		list.insert(r)
		*list = (*list)[:min(len(*list), most)]
	}
}

// remove takes out an entry, if it is in the list.
func (list *ranking) remove(r rank) {
	s := *list
	if len(s) > 0 && s[0].number == r.number && cap(s) > 4*shortList {
		*list = s[1:]
		return
	}
	i := s.search(r)
	if i == len(s) || s[i].number != r.number {
		return
	}
	// Closing the gap from the front gives up capacity, which a short list would soon need again.
	if 2*i >= len(s) || len(s) <= 4*shortList {
		copy(s[i:], s[i+1:])
		*list = s[:len(s)-1]
		return
	}
	if i > 0 {
		copy(s[1:], s[:i])
	}
	*list = s[1:]
}

func (list ranking) sort() {
	slices.SortFunc(list, func(a, b rank) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.number, b.number)) })
}

// due reports whether the first entry's time has come.
func (list ranking) due(now float64) bool { return len(list) > 0 && list[0].key <= now }

// A queue is a ranking that is as cheap to insert into near its front as near its
// back. Auctions keep taking urgent orders off a long list and putting them back.
type queue struct {
	ranking
	// memory is the array that the ranking lies in, from its start.
	memory []rank
}

func (q *queue) reserve(more int) {
	if len(q.ranking)+more > cap(q.ranking) {
		q.ranking = slices.Grow(q.ranking, more)
		q.memory = q.ranking
	}
}

func (q *queue) insert(r rank) {
	n, room := len(q.ranking), cap(q.memory)-cap(q.ranking)
	if room == 0 || n == 0 || !r.before(q.ranking[n/2]) {
		q.reserve(1)
		q.ranking.insert(r)
		return
	}
	at := q.search(r)
	q.ranking = q.memory[room-1 : room+n]
	copy(q.ranking, q.ranking[1:at+1])
	q.ranking[at] = r
}

// A roll is a ranking of trucks that remembers each one's key. The zero value is empty.
type roll struct {
	ranking
	entries []struct {
		key    float64
		listed bool
	}
}

// put lists a truck under a key, in place of any earlier one. +Inf takes it off.
func (l *roll) put(truck int32, key float64) {
	l.entries = grow.AtLeast(l.entries, int(truck)+1)
	e := &l.entries[truck]
	if e.listed {
		if e.key == key {
			return
		}
		l.remove(rank{e.key, truck})
	}
	if e.key, e.listed = key, !math.IsInf(key, 1); e.listed {
		l.insert(rank{key, truck})
	}
}

// first returns the lowest key, or +Inf.
func (list ranking) first() float64 {
	if len(list) == 0 {
		return math.Inf(1)
	}
	return list[0].key
}
