package market

import (
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
)

// An Outbox collects what the board sends. An engine delivers each truck's
// messages in the order of these fields.
type Outbox struct {
	Reports    []Report
	Dispatches []Dispatch
	Awards     []Award
	Calls      []Call
	Tenders    []Tender

	// Jobs, Rivals and Lots hold the lists inside the messages above.
	Lots   []Lot
	Jobs   []*freight.Job
	Rivals []policy.Rival
}

// Reset empties the outbox and reuses its memory. An engine that hands messages
// to other goroutines takes a new outbox instead.
func (o *Outbox) Reset() {
	o.Reports, o.Dispatches, o.Awards, o.Calls = o.Reports[:0], o.Dispatches[:0], o.Awards[:0], o.Calls[:0]
	o.Tenders, o.Lots, o.Jobs, o.Rivals = o.Tenders[:0], o.Lots[:0], o.Jobs[:0], o.Rivals[:0]
}

// An Observer is shown each message that the board accepts or sends, in order:
// a *freight.Job for a post, or a pointer to a [Withdrawal], [Report], [Call], [Bid], [Award],
// [Ack] or [Dispatch]. Of the many tenders and quotes it is shown only what they
// come to, a [Trade]. The message is valid only during the call.
type Observer func(now float64, message any)
