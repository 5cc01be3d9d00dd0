package clock

import (
	"math"
	"slices"
)

// A Queue holds future events. Events of one instant come out in the order in
// which they went in. The zero value is an empty queue.
//
// It is a binary heap of its own because container/heap allocates for every
// event, and training pushes millions of them.
type Queue[E any] struct {
	heap   []timed[E]
	pushed uint64
}

type timed[E any] struct {
	at     float64
	serial uint64
	event  E
}

func (a *timed[E]) before(b *timed[E]) bool {
	return a.at < b.at || a.at == b.at && a.serial < b.serial
}

// Push schedules an event.
func (q *Queue[E]) Push(at float64, event E) {
	item := timed[E]{at, q.pushed, event}
	q.pushed++
	q.heap = append(q.heap, item)
	i := len(q.heap) - 1
	for parent := (i - 1) / 2; i > 0 && item.before(&q.heap[parent]); parent = (i - 1) / 2 {
		q.heap[i], i = q.heap[parent], parent
	}
	q.heap[i] = item
}

// Next returns the time of the first event, or +Inf if there is none.
func (q *Queue[E]) Next() float64 {
	if len(q.heap) == 0 {
		return math.Inf(1)
	}
	return q.heap[0].at
}

// Pop removes and returns the first event. The queue must not be empty.
func (q *Queue[E]) Pop() E {
	first, n := q.heap[0].event, len(q.heap)-1
	last, i := q.heap[n], 0
	for child := 1; child < n; child = 2*i + 1 {
		if child+1 < n && q.heap[child+1].before(&q.heap[child]) {
			child++
		}
		if !q.heap[child].before(&last) {
			break
		}
		q.heap[i], i = q.heap[child], child
	}
	q.heap[i] = last
	q.heap = q.heap[:n]
	return first
}

// Clone returns an independent copy.
func (q *Queue[E]) Clone() Queue[E] { return Queue[E]{slices.Clone(q.heap), q.pushed} }
