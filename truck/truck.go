// Package truck is one truck's mind: a state machine that takes the board's
// messages and gives its answers. It does no I/O and reads no clock, and it
// knows only its own state and what it has been told.
package truck

import (
	"math"
	"slices"
	"sync"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/schedule"
)

// State is all that a truck remembers. It is plain data: a truck made from a
// saved state carries on exactly as the first would have.
type State struct {
	// Number is the truck's position in the day.
	Number int32
	// Seed is the run's seed.
	Seed uint64
	// Epoch is that of the newest board that it has heard from.
	Epoch uint32
	// Serial is that of the last report or dispatch that it has taken in from that board.
	Serial uint32
	// Position is the world's last word on where and when it is next free.
	Position freight.State
	// Heading is the order that it has set off for since then, if any, at Depart.
	Heading *freight.Job
	Depart  float64
	// Schedule holds the orders that it owns and has not yet set off for.
	Schedule []*freight.Job
	Version  uint32
	// Awarded is when it could first act on that schedule.
	Awarded float64
	// Hauled is the minutes of hauling in the orders that it has set off for.
	Hauled float64
}

// A Mind is what a truck decides by.
type Mind struct {
	Policy policy.Policy
	// Foresight enters its quotes in trades. It may be nil.
	Foresight *schedule.Foresight
}

// A Truck answers the board. Its methods must not run concurrently.
type Truck struct {
	state State
	rules *freight.Rules
	mind  Mind

	view   policy.View
	values []float64
}

// New returns a truck in the given state.
func New(state State, rules *freight.Rules, mind Mind) *Truck {
	state.Schedule = slices.Clone(state.Schedule)
	return &Truck{state: state, rules: rules, mind: mind}
}

// State returns a copy of what the truck remembers.
func (t *Truck) State() State {
	state := t.state
	state.Schedule = slices.Clone(state.Schedule)
	return state
}

// Mind returns what the truck decides by.
func (t *Truck) Mind() Mind { return t.mind }

// Join returns the message with which the truck joins a board.
func (t *Truck) Join() market.Join {
	join := market.Join{Truck: t.state.Number, Scope: t.mind.Policy.Scope(), Hauled: t.state.Hauled}
	t.predict(&join.State)
	if join.State.Priced() {
		join.Scope.Urgent, join.Scope.Rivals = max(join.Scope.Urgent, charterUrgent), policy.All
	}
	return join
}

// View returns what the truck's policy sees of a call, or nil if the truck would
// pass on all of it. It is valid until the next call.
func (t *Truck) View(call *market.Call) *policy.View {
	if call.Heard != 0 && (call.Epoch != t.state.Epoch || call.Heard != t.heard(call.Epoch)) {
		return nil // the orders were picked for a truck that stands elsewhere
	}
	v := &t.view
	v.Sight = call.Sight
	v.Rules, v.Truck = t.rules, t.state.Number
	t.outlook(&v.Self)
	v.Seed = stream.Seed(t.state.Seed, stream.Choice, call.Round, uint64(t.state.Number))
	if len(t.state.Schedule) > 0 && !t.rules.Basic {
		// After a delay, the board's idea of where the schedule ends may not be the truck's.
		v.Jobs = slices.DeleteFunc(slices.Clone(v.Jobs), func(job *freight.Job) bool {
			return t.rules.Price(&v.Self, job, v.Now).Refusal != freight.Allowed
		})
	}
	if v.Self.Priced() {
		v.Jobs = worthHiring(v)
	}
	if len(v.Jobs) == 0 {
		return nil
	}
	return v
}

// Bid answers a call, reusing the memory of bid's offers. It commits the truck
// to nothing. The error is the policy's.
func (t *Truck) Bid(call *market.Call, bid *market.Bid) error {
	bid.Stamp, bid.Truck, bid.Offers = call.Stamp, t.state.Number, bid.Offers[:0]
	bid.Heard = t.heard(call.Epoch)
	// The call's lists lie among those of all the other calls, which a truck must not keep alive.
	defer func() { t.view.Sight = policy.Sight{} }()
	view := t.View(call)
	if view == nil {
		return nil
	}
	t.values = slices.Grow(t.values[:0], len(view.Jobs))[:len(view.Jobs)]
	clear(t.values)
	if err := t.mind.Policy.Value(view, t.values); err != nil {
		return err
	}
	if err := policy.CheckFinite(t.values); err != nil {
		return err
	}
	Offer(view, t.values, bid)
	return nil
}

// Offer adds to a bid the best of a view's orders by the given values, which it
// overwrites. An auction takes them all, so there they stay in the view's order.
func Offer(view *policy.View, values []float64, bid *market.Bid) {
	offers := min(int(view.Offers), len(view.Jobs))
	bid.Offers = slices.Grow(bid.Offers, offers)
	for i := range offers {
		if !view.Auction || len(view.Jobs) > int(view.Offers) {
			i = policy.Best(view.Jobs, values)
		}
		if len(bid.Offers) > 0 && values[i] <= -math.MaxFloat64 {
			continue // the policy did not weigh it
		}
		offer := market.Offer{Order: view.Jobs[i].Order, Value: values[i]}
		if view.Auction {
			offer.Leave = schedule.Leave(view.Rules, &view.Self, view.Jobs[i], view.Now)
		}
		bid.Offers, values[i] = append(bid.Offers, offer), math.Inf(-1)
	}
}

// Quote answers a tender, reusing the memory of quote's prices. It commits the truck to nothing.
func (t *Truck) Quote(tender *market.Tender, quote *market.Quote) {
	holder := schedule.Holder{Hauled: t.state.Hauled, Foresight: t.mind.Foresight}
	t.predict(&holder.State)
	pricer := pricers.Get().(*schedule.Pricer)
	tender.Answer(pricer, t.rules, &holder, quote)
	pricers.Put(pricer)
}

// pricers is scratch memory. Shared, it stays in the processor's cache however large the fleet.
var pricers = sync.Pool{New: func() any { return new(schedule.Pricer) }}

// Accept takes on an award, unless the truck holds something newer, and
// acknowledges the schedule that it then holds.
func (t *Truck) Accept(award *market.Award, ack *market.Ack) {
	if t.follow(award.Epoch) && award.Version > t.state.Version {
		t.state.Schedule = append(t.state.Schedule[:0], award.Schedule...)
		t.state.Version, t.state.Awarded = award.Version, award.Now
	}
	ack.Stamp, ack.Truck, ack.Version, ack.Heard = award.Stamp, t.state.Number, t.state.Version, t.heard(award.Epoch)
	t.outlook(&ack.Outlook)
}

// SetOff starts the truck on an order. A dispatch states only a change, so it
// counts only where it follows on from what the truck knows.
func (t *Truck) SetOff(dispatch *market.Dispatch) {
	s := &t.state
	if !t.follow(dispatch.Epoch) {
		return
	}
	next := dispatch.Version == s.Version+1
	if next {
		s.Version, s.Schedule = dispatch.Version, slices.Delete(s.Schedule, 0, min(len(s.Schedule), 1))
	}
	if dispatch.Serial == s.Serial+1 || dispatch.Serial == 0 && next {
		s.Serial, s.Heading, s.Depart = max(s.Serial, dispatch.Serial), dispatch.Job, dispatch.Depart
		s.Hauled += dispatch.Job.Haul.Minutes
	}
}

// Hear replaces the truck's prediction with the world's report, unless it knows of something later.
func (t *Truck) Hear(report *market.Report) {
	if report.Serial != 0 {
		if !t.follow(report.Epoch) || report.Serial <= t.state.Serial {
			return
		}
		t.state.Serial, t.state.Hauled = report.Serial, report.Hauled
	}
	t.state.Position, t.state.Heading = report.State, nil
}

// predict sets state to where and when the truck expects to be free.
func (t *Truck) predict(state *freight.State) {
	*state = t.state.Position
	if t.state.Heading != nil {
		t.rules.Do(state, t.state.Heading, t.state.Depart, nil)
	}
}

// outlook sets state to how the truck expects to stand at the end of its schedule.
func (t *Truck) outlook(state *freight.State) {
	t.predict(state)
	for _, job := range t.state.Schedule {
		schedule.Pass(t.rules, state, job, t.state.Awarded)
	}
}

// follow reports whether an epoch is that of the newest board. A new board's word
// holds whatever its numbers, and its predecessor's awards are void.
func (t *Truck) follow(epoch uint32) bool {
	if s := &t.state; epoch > s.Epoch {
		s.Epoch, s.Serial, s.Version, s.Schedule = epoch, 0, 0, s.Schedule[:0]
	}
	return epoch == t.state.Epoch
}

// heard returns [market.Heard] for the board of an epoch.
func (t *Truck) heard(epoch uint32) uint32 {
	if epoch != t.state.Epoch {
		return market.Heard(0, 0)
	}
	return market.Heard(t.state.Serial, t.state.Version)
}
