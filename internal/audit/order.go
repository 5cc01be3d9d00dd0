package audit

import (
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// An order is one of the day's, with what has become of it so far.
type order struct {
	*freight.Order
	before        *order
	noise         freight.Noise
	cancellations []float64
	changes       []freight.DeadlineChange

	job job
	// posted is when it was released or last came back, and never while a truck has it.
	posted float64
	// begun lists the spans during which it counted as started.
	begun []span
	// underWay is from its last start until that trip broke down, and nil if it never started.
	underWay *span
	// expected is its finish as forecast at that start, and finish the real one.
	expected, finish float64
	done             bool
	// dropped is true if a truck broke down on a trip for it.
	dropped bool

	// measured is true once its deadline has been held against a time, which gave lateness.
	measured bool
	lateness float64
	// strandedAt is when its container was last left standing.
	strandedAt float64
}

// A span includes its beginning but not its end.
type span struct{ from, until float64 }

func (o *order) startedAt(now float64) bool {
	return slices.ContainsFunc(o.begun, func(s span) bool { return s.from <= now && now < s.until })
}

// cancelled returns the time of the first cancellation that counts, its chain's included.
func (o *order) cancelled() float64 {
	first := never
	if o.before != nil {
		first = o.before.cancelled()
	}
	for _, at := range o.cancellations {
		if !o.startedAt(at) {
			first = min(first, at)
		}
	}
	return first
}

// deadline returns the deadline after every change that counts.
func (o *order) deadline() float64 {
	deadline, latest := o.Deadline, 0.0
	for _, c := range o.changes {
		if c.At >= latest && !o.startedAt(c.At) {
			deadline, latest = c.Deadline, c.At
		}
	}
	return deadline
}

// onBoard returns the span for which the order is on the board, if nobody takes or cancels it.
func (o *order) onBoard() span {
	switch {
	case o.before == nil:
		return span{o.posted, never}
	case o.before.underWay == nil:
		return span{never, never}
	default:
		return span{max(o.posted, o.before.underWay.from), o.before.underWay.until}
	}
}

// offered returns the job as the board shows it at some time.
func (o *order) offered(now float64) *job {
	j := o.job
	if p := o.before; p != nil && !j.recovery {
		j.known, j.ready = p.expected+o.Gap, p.finish+o.Gap
		if p.done && p.finish <= now {
			j.known = j.ready
		}
	}
	return &j
}

// depth counts the orders before it in its chain.
func (o *order) depth() int {
	if o.before == nil {
		return 0
	}
	return 1 + o.before.depth()
}
