package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/review"
)

// The most bids and other trucks that a short explanation shows.
const bidLimit, otherLimit = 8, 5

// WriteExplanation puts an explanation into words, the answer first. Unless all
// is set, it sums up alike calls and trucks in a line each.
func WriteExplanation(w io.Writer, e *review.Explanation, date dayfile.Date, all bool) error {
	x := explainer{Explanation: e, date: date, all: all}
	x.answer()
	x.calls()
	x.moves()
	x.others()
	x.say("\nRules: %s", strings.Join(e.Rules, ", "))
	_, err := io.WriteString(w, x.text.String())
	return err
}

type explainer struct {
	*review.Explanation
	date dayfile.Date
	all  bool
	text strings.Builder
}

func (x *explainer) say(format string, args ...any) {
	for i, arg := range args {
		if words, ok := arg.(string); ok {
			args[i] = Printable(words)
		}
	}
	fmt.Fprintf(&x.text, format+"\n", args...)
}

func (x *explainer) answer() {
	clock := x.date.Clock
	switch a := x.Assignment; x.Outcome {
	case review.Done:
		verdict := "on time"
		if a.Lateness > 0 {
			verdict = lateBy(a.Lateness) + " late"
		}
		x.say("%s went to %s, and was %s: it set off at %s, started at %s and finished at %s.",
			x.Order, a.Truck, verdict, clock(a.Depart), clock(a.Start), clock(a.Finish))
		x.reason()
	case review.Unserved:
		x.say("%s went to no truck: %s.", x.Order, x.Reason)
	case review.Cancelled:
		x.say("%s was %s.", x.Order, withClockTimes(x.Reason, x.date))
	}
	for _, cut := range x.Interrupted {
		x.say("%s had %s.", cut.Truck, cutShort(&cut, x.date))
	}
	window := "its deadline was " + clock(x.Deadline)
	if x.Earliest > 0 {
		window = "it could start from " + clock(x.Earliest) + ", and " + window
	}
	if x.Posted == nil {
		x.say("It never went on the board; %s.", window)
	} else {
		x.say("It went on the board at %s; %s.", clock(*x.Posted), window)
	}
}

// reason says why the last call ended in an award, and whether another truck was better placed.
func (x *explainer) reason() {
	if x.Market == market.Trading {
		x.tradeReason()
		return
	}
	var award *review.Call
	for i := range x.Calls {
		if x.Calls[i].Answer == review.Took {
			award = &x.Calls[i]
		}
	}
	switch {
	case x.Market == market.Auction:
		x.say("Why: %s won it at the auction of %s, in the matching of all the bids that was worth most.", award.Truck, x.date.Clock(award.Time))
	case award.Shortlist == 1:
		x.say("Why: %s was the first free truck to take it; its policy weighed no other order.", award.Truck)
	default:
		x.say("Why: %s was the first free truck to put it first, of the %d orders that it weighed.", award.Truck, award.Shortlist)
	}
	if len(x.Others) == 0 || award.Quote == nil {
		return
	}
	switch best := &x.Others[0]; {
	case !best.Able():
		x.say("No other truck could have done it next.")
	case best.Quote.Cost < award.Quote.Cost:
		x.say("%s could have done it at a cost of %s, not %s, starting at %s; it was %s.",
			best.Truck, number(best.Quote.Cost), number(award.Quote.Cost), x.date.Clock(best.Quote.Start), x.status(best))
	default:
		x.say("No other truck could have done it next at a lower cost.")
	}
}

func (x *explainer) calls() {
	if x.Posted == nil {
		return
	}
	if len(x.Calls) == 0 {
		x.say("\nNo truck was called while it was on the board: none was free with an order that it might do.")
		return
	}
	var shown []*review.Call
	var rest tallies
	for i := range slices.Backward(x.Calls) {
		if c := &x.Calls[i]; x.all || len(shown) < bidLimit && (c.Answer == review.Took || c.Answer == review.Preferred || c.Answer == review.Offered) {
			shown = append(shown, c)
		}
	}
	slices.Reverse(shown)
	for i := range x.Calls {
		if c := &x.Calls[i]; !x.all && !slices.Contains(shown, c) {
			rest.add(answerOf(c), c.Truck, c.Time)
		}
	}
	x.say("\n%s for bids while it was on the board:", counted(len(x.Calls), "call"))
	for _, t := range rest {
		when := "at " + x.date.Clock(t.first)
		if x.date.Clock(t.first) != x.date.Clock(t.last) {
			when = "from " + x.date.Clock(t.first) + " to " + x.date.Clock(t.last)
		}
		x.say("  %s %s: the truck %s (%s)", number(t.count), when, t.what, t.names())
	}
	if len(shown) == 0 {
		return
	}
	if len(rest) > 0 {
		x.say("  and %d in which it was weighed like this:\n", len(shown))
	}
	x.bids(shown)
}

func (x *explainer) bids(calls []*review.Call) {
	rows, valued := [][]string{append([]string{"time", "truck", "order", "value"}, quoteHeader("")...)}, false
	row := func(time, truck string, q *review.Quote, what string) {
		value := ""
		if q != nil && q.Value != nil {
			value, valued = fmt.Sprintf("%.1f", *q.Value), true
		}
		order := cmp.Or(q, &review.Quote{Order: x.Order}).Order
		rows = append(rows, append([]string{time, truck, order, value}, x.quote(q, what)...))
	}
	for _, c := range calls {
		row(x.date.Clock(c.Time), c.Truck, c.Quote, answerOf(c))
		switch {
		case c.Rival == nil:
		case c.Answer == review.Offered, x.Market != market.FirstFree:
			row("", "", c.Rival, "its best other")
		case c.Answer == review.Took:
			row("", "", c.Rival, "its next best")
		default:
			row("", "", c.Rival, "took this instead")
		}
	}
	printTable(&x.text, rows)
	if valued {
		x.say("  A value is the policy's estimate of minutes saved; the highest wins. A heuristic values only its favourite.")
	}
}

func answerOf(c *review.Call) string {
	switch c.Answer {
	case review.Took:
		return "took it"
	case review.Preferred:
		return "preferred another"
	case review.Offered:
		return "bid, and got another or waited"
	case review.Unlisted:
		return "did not have it on its shortlist"
	case review.Unpaid:
		return "has a price, and left it to a cheaper one"
	}
	return strings.Join(c.Refusals, " and ")
}

func quoteHeader(last string) []string {
	return []string{"empty drive", "wait", "start", "deadline", "late", "cost", last}
}

func (x *explainer) quote(q *review.Quote, last string) []string {
	if q == nil {
		return []string{"", "", "", "", "", "", last}
	}
	return []string{
		Figure(q.EmptyMinutes, freight.Minutes) + ", " + Figure(q.EmptyKm, freight.Kilometres), Figure(q.Wait, freight.Minutes),
		x.date.Clock(q.Start), x.date.Clock(q.Deadline), lateBy(q.Lateness), number(q.Cost), last,
	}
}

func (x *explainer) others() {
	if len(x.Others) == 0 {
		return
	}
	when := map[review.Outcome]string{
		review.Done: "other trucks at the award", review.Unserved: "trucks after their other work", review.Cancelled: "trucks when it left the board",
	}
	x.say("\nThe %s, had they taken it next:", when[x.Outcome])
	rows := [][]string{append([]string{"truck"}, quoteHeader("it was")...)}
	var rest tallies
	for i := range x.Others {
		switch b := &x.Others[i]; {
		case x.all || b.Able() && i < otherLimit:
			notes := append([]string{x.status(b)}, b.Refusals...)
			if b.Burden != nil {
				notes = append(notes, "in its schedule, "+burdenOf(b.Burden))
			}
			rows = append(rows, append([]string{b.Truck}, x.quote(b.Quote, strings.Join(notes, "; "))...))
		case b.Able():
			rest.add("could have done it too, at no lower cost", b.Truck, 0)
		default:
			rest.add(cmp.Or(strings.Join(b.Refusals, " and "), "had broken down"), b.Truck, 0)
		}
	}
	if len(rows) > 1 {
		printTable(&x.text, rows)
	}
	for _, t := range rest {
		who := "1 truck"
		if t.count > 1 {
			who = "each of " + counted(t.count, "truck")
		}
		x.say("  %s %s (%s)", who, t.what, t.names())
	}
}

func (x *explainer) status(b *review.Bystander) string {
	switch b.Status {
	case review.OffShift:
		return "off shift until " + x.date.Clock(b.Free)
	case review.Busy:
		return "busy with " + b.Doing + " until " + x.date.Clock(b.Free)
	case review.Broken:
		return "broken down"
	}
	return "idle since " + x.date.Clock(b.Free)
}
