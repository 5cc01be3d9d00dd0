package policy

import (
	"math"
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// All asks a [Scope] for no limit. The cost of a bid then grows with the day.
const All = math.MaxInt32

// A Scope is how much a truck asks to be told with each call for bids.
type Scope struct {
	// Urgent asks for so many of the open orders that the truck may do, earliest deadline first.
	Urgent int32
	// Near asks for so many more: those that the truck could start soonest. If
	// more than the urgent ones are overdue, short orders come before long ones that are a little nearer.
	Near int32
	// Others asks for so many of the remaining open orders, earliest deadline
	// first, whoever may do them. They are for context, and take no bids.
	Others int32
	// Rivals asks for so many of the other trucks, soonest free first.
	Rivals int32
}

// A Rival is another truck, as it expects to stand when its work is done.
type Rival struct {
	Truck int32
	freight.State
}

// A Backlog sums up the board. It comes with every scope that asks for rivals.
type Backlog struct {
	// Trucks is the size of the fleet.
	Trucks int32
	// Open counts the orders on the board; Overdue and DueSoon count those with a
	// deadline in the past and in the next SoonMinutes.
	Open, Overdue, DueSoon int32
	// Work is the whole minutes of hauling in the open orders.
	Work int64
	// LastDeadline is the latest deadline among them.
	LastDeadline float64
}

// Depth returns the overdue orders for each truck, beyond the first, or 0 while they would fit on a shortlist.
func (b *Backlog) Depth() float64 {
	if beyond := b.Overdue - max(b.Trucks, marketScope.Urgent); beyond > 0 && b.Trucks > 0 {
		return float64(beyond) / float64(b.Trucks)
	}
	return 0
}

// SoonMinutes is the horizon of [Backlog.DueSoon].
const SoonMinutes = 120

// A Sight is what a call for bids tells a truck. It is plain data.
type Sight struct {
	Now float64
	// Jobs is the shortlist: orders that the truck may do. The urgent ones come
	// first, by deadline, and then the near ones. It is never empty.
	Jobs   []*freight.Job
	Others []*freight.Job
	// Rivals leaves out trucks for which the board has nothing to do.
	Rivals  []Rival
	Backlog Backlog
	// Offers is how many of its best orders the truck is asked to bid on.
	Offers int32
	// Auction is true if other trucks bid at the same time, and the best matching
	// of all the bids wins. The truck may then be busy still.
	Auction bool
}

// Clone returns a copy that stays valid after the call is answered.
func (s *Sight) Clone() Sight {
	c := *s
	c.Jobs, c.Others, c.Rivals = slices.Clone(s.Jobs), slices.Clone(s.Others), slices.Clone(s.Rivals)
	return c
}

// A View is all that a policy may use: what the truck was told, and its own
// state. It is valid only during the call that receives it, and is read-only.
type View struct {
	Sight
	Rules *freight.Rules
	// Truck is the truck's position in the day.
	Truck int32
	Self  freight.State
	// Seed is the policy's source of randomness. It is new with each call, and
	// the same whenever the run is repeated.
	Seed uint64
}

// Trip prices the shortlist's order i for this truck.
func (v *View) Trip(i int) freight.Trip { return v.Rules.Price(&v.Self, v.Jobs[i], v.Now) }

// Best returns the position in the shortlist of the highest of values. Ties go
// to the order that is listed first in the day.
func Best[F float32 | float64](jobs []*freight.Job, values []F) int {
	best := 0
	for i, value := range values {
		if value > values[best] || value == values[best] && jobs[i].Order < jobs[best].Order {
			best = i
		}
	}
	return best
}
