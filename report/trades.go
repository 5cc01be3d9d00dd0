package report

import (
	"cmp"
	"fmt"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/review"
)

// tradeReason says how the order came to its truck under the trade market, and whether another had better room.
func (x *explainer) tradeReason() {
	truck := x.Assignment.Truck
	if n := len(x.Moves); n > 0 && x.Moves[n-1].To == truck {
		x.say("Why: %s got it in a trade at %s, %s.", truck, x.date.Clock(x.Moves[n-1].Time), gainOf(&x.Moves[n-1]))
	} else {
		x.say("Why: %s won it with its bid, and no trade that moved it did better.", truck)
	}
	if x.Burden == nil {
		return
	}
	if len(x.Others) == 0 || x.Others[0].Burden == nil {
		x.say("It added %s to that truck's schedule, and fitted in no other.", burdenOf(x.Burden))
	} else {
		x.say("It added %s to that truck's schedule. Of the others, %s had most room: it would have added %s there.",
			burdenOf(x.Burden), x.Others[0].Truck, burdenOf(x.Others[0].Burden))
	}
}

func burdenOf(b *review.Burden) string {
	return fmt.Sprintf("a cost of %s and %s empty", number(b.Cost), Figure(b.EmptyKm, freight.Kilometres))
}

func gainOf(m *review.Move) string {
	change := func(saved float64, unit freight.Unit) string {
		if saved < 0 {
			return Figure(-saved, unit) + " more"
		}
		return Figure(saved, unit) + " less"
	}
	text := fmt.Sprintf("which changed %s for %s lateness, or its worth, and %s empty driving",
		counted(m.Trucks, "schedule"), change(m.Gain, freight.Minutes), change(m.GainKm, freight.Kilometres))
	if m.Placed > 0 {
		text += ", and found a truck for " + counted(m.Placed, "more order")
	}
	return text
}

func (x *explainer) moves() {
	if len(x.Moves) == 0 {
		return
	}
	x.say("\n%s moved it:", counted(len(x.Moves), "trade"))
	for i := range x.Moves {
		m := &x.Moves[i]
		x.say("  %s from %s to %s, %s", x.date.Clock(m.Time), cmp.Or(m.From, "the board"), cmp.Or(m.To, "the board"), gainOf(m))
	}
}
