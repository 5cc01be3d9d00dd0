package review

import "github.com/dray-fleet/dray/freight"

// An Explanation says why an order went to its truck, or to none.
type Explanation struct {
	Order   string  `json:"order"`
	Outcome Outcome `json:"outcome"`
	Market  string  `json:"market"`
	// Assignment is set if the order was done, and Reason if it was not.
	Assignment  *freight.Assignment    `json:"assignment,omitzero"`
	Reason      string                 `json:"reason,omitzero"`
	Interrupted []freight.Interruption `json:"interrupted,omitempty"`
	Rules       []string               `json:"rules"`
	// Posted is when it first went on the board, if it did.
	Posted *float64 `json:"posted,omitzero"`
	// Earliest and Deadline are as the board last had them.
	Earliest float64 `json:"earliest"`
	Deadline float64 `json:"deadline"`
	// Calls are all that were made while it was on the board.
	Calls []Call `json:"calls"`
	// Moves are the trades in which it changed hands, and Burden is what it added
	// to its truck's schedule. Only the trade market has them.
	Moves  []Move  `json:"moves,omitempty"`
	Burden *Burden `json:"burden,omitzero"`
	// Others are the trucks that did not get it, as they stood when it last left
	// the board, or after their day's work if it never did. Those that could have
	// done it come first, the least burdened, the cheapest and then the soonest ahead.
	Others []Bystander `json:"others"`
}

// An Outcome is what became of an order.
type Outcome string

// The outcomes.
const (
	Done      Outcome = "done"
	Unserved  Outcome = "unserved"
	Cancelled Outcome = "cancelled"
)

// An Answer is what a called truck made of the order.
type Answer string

// The answers.
const (
	Took Answer = "took"
	// Preferred means that it weighed the order and took another.
	Preferred Answer = "preferred-another"
	// Offered means that it bid on the order at an auction, and got another or waited.
	Offered Answer = "offered"
	// Refused means that a rule kept it from the order.
	Refused Answer = "refused"
	// Unlisted means that more urgent or nearer orders filled its shortlist.
	Unlisted Answer = "not-shortlisted"
	// Unpaid means that the truck has a price, and another would do the order for less.
	Unpaid Answer = "did-not-pay"
)

// A Call is one truck's turn to choose.
type Call struct {
	Time   float64 `json:"time"`
	Truck  string  `json:"truck"`
	Answer Answer  `json:"answer"`
	Prospect
	// Shortlist counts the orders that its policy weighed.
	Shortlist int `json:"shortlist"`
	// Rival is the order that it valued most of the rest.
	Rival *Quote `json:"rival,omitzero"`
}

// A Prospect is what a truck would make of the order.
type Prospect struct {
	// Refusals are the rules that keep it from the order, as [freight.Refusal.Reasons] words them.
	Refusals []string `json:"refusals,omitempty"`
	// Quote is nil if the truck has no way of doing it.
	Quote *Quote `json:"quote,omitzero"`
}

// A Quote is what a truck expects of doing an order.
type Quote struct {
	Order string `json:"order"`
	// Value is its policy's, in minutes of fleet cost saved. It is nil if the policy
	// was not asked, or only ranks orders and put another first.
	Value        *float64 `json:"value,omitzero"`
	EmptyMinutes float64  `json:"empty_minutes"`
	EmptyKm      float64  `json:"empty_km"`
	Wait         float64  `json:"wait"`
	Start        float64  `json:"start"`
	Deadline     float64  `json:"deadline"`
	Lateness     float64  `json:"lateness"`
	// Cost is that of the lateness and of hiring the truck.
	Cost float64 `json:"cost"`
}

// A Status is what a truck is about.
type Status string

// The statuses.
const (
	OffShift Status = "before-shift"
	Idle     Status = "idle"
	Busy     Status = "busy"
	Broken   Status = "broken-down"
)

// A Bystander is a truck that did not get the order.
type Bystander struct {
	Truck  string `json:"truck"`
	Status Status `json:"status"`
	// Doing is the order that it is busy with, and Free when it expects to be free, or became so.
	Doing string  `json:"doing,omitzero"`
	Free  float64 `json:"free"`
	Prospect
	// Burden, under the trade market, is nil if the order did not fit in its schedule.
	Burden *Burden `json:"burden,omitzero"`
}

// Able reports whether the truck could have done the order next.
func (b *Bystander) Able() bool { return b.Quote != nil && b.Refusals == nil }
