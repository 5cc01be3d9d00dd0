package audit

import (
	"slices"
	"strings"

	"github.com/dray-fleet/dray/freight"
)

// fates checks the orders that were not done.
func (a *audit) fates() error {
	for _, left := range a.plan.Cancelled {
		if a.orders[left.Order].cancelled() == never || left.Reason == "" {
			return breach(Cancellations, "%s is listed as cancelled (%q), but nothing cancelled it", left.Order, left.Reason)
		}
	}
	for _, left := range a.plan.Unserved {
		o := a.orders[left.Order]
		if at := o.cancelled(); at < never {
			return breach(Cancellations, "%s is listed as unserved, but was cancelled at %v", o.ID, at)
		}
		if err := a.neglect(o); err != nil {
			return err
		}
		if !a.isTrue(left.Reason, o) {
			return breach(Reasons, "it is not true of %s that %q", o.ID, left.Reason)
		}
	}
	return nil
}

// patience is how long the board may take to ask a charter again.
const patience = 5

// neglect looks for a truck that stood free and could have done an unserved order.
// A charter, or any truck that looks ahead, may leave an order to other trucks for as long as any has work.
func (a *audit) neglect(o *order) error {
	board := o.onBoard()
	if board.until < never {
		return nil
	}
	settled := board.from
	for _, t := range a.trucks {
		settled = max(settled, t.driver.now)
		if a.planned && t.breaksAt < never { // it may have been waiting to set off for the order
			settled = max(settled, t.breaksAt)
		}
	}
	for _, other := range a.orders {
		if at := other.cancelled(); a.planned && at < never { // a truck may have kept itself for that one
			settled = max(settled, at)
		}
	}
	for _, listed := range a.day.Trucks {
		for i, idle := range a.trucks[listed.ID].idle {
			could := func(now float64) bool {
				return now < idle.until-slack && len(idle.driver.obstacles(o.offered(now), now)) == 0
			}
			priced := listed.PricePerKm > 0 || listed.Price > 0 && i == 0
			if now := max(board.from, idle.driver.now); could(now) && (!priced && !a.planned || could(settled+patience)) {
				return breach(Neglect, "%s is unserved, but %s stood free at %v and could have done it", o.ID, listed.ID, now)
			}
		}
	}
	return nil
}

// A claim is what a reason says: that no truck could do the order, even the most
// suitable one being kept from it by this rule.
type claim struct {
	rule Rule
	// fresh is true if that is so even for trucks with no other work.
	fresh bool
}

var claims = map[string]claim{
	"no truck could meet its cut-off":                                      {Cutoff, true},
	"no truck could do it and get home within 9 hours of driving":          {DrivingLimit, true},
	"no truck could do it and be home by the end of its shift":             {ShiftEnd, true},
	"there is no road to it, for it, or home from it":                      {Roads, true},
	"it needs a chassis, and no truck that may do it may visit a terminal": {Chassis, true},
	"every truck that could do it is forbidden":                            {Forbidden, true},
	"no truck that may do it has the skills":                               {Skills, true},
	"no truck may enter the port":                                          {Zones, true},
	"no truck may visit both of its ends":                                  {Zones, true},
	"no truck was free in time for its cut-off":                            {Cutoff, false},
	"no truck had enough driving time left":                                {DrivingLimit, false},
	"no truck had enough of its shift left":                                {ShiftEnd, false},
	"no truck was at a place with a road to it":                            {Roads, false},
}

func (a *audit) isTrue(reason string, o *order) bool {
	if o.before != nil && reason == "it follows "+o.After+", which was not done" {
		return !o.before.done
	}
	reason, brokeDown := strings.CutPrefix(reason, "its truck broke down, and ")
	c, known := claims[reason]
	allBroke := reason == "every truck that could do it broke down"
	heldBack := reason == "a charter left it to other trucks until it was too late"
	waited := a.planned && reason == "it waited for another truck until it was too late for those that were free"
	if !known && !allBroke && !heldBack && !waited || brokeDown && !o.dropped {
		return false
	}
	now := o.Release
	if board := o.onBoard(); board.until == never && board.from < never {
		now = board.from
	}
	borneOut := false
	for i := range a.day.Trucks {
		t := a.trucks[a.day.Trucks[i].ID]
		d, broken := t.idle[len(t.idle)-1].driver, t.breaksAt < never && !c.fresh
		if c.fresh || broken {
			d = a.fresh(t.Truck)
		}
		obstacles := d.obstacles(o.offered(never), now)
		switch {
		case broken:
			borneOut = borneOut || allBroke && len(obstacles) == 0
		case len(obstacles) == 0:
			return waited || heldBack && t.Price+t.PricePerKm > 0
		default:
			borneOut = borneOut || slices.Contains(obstacles, c.rule)
		}
	}
	return borneOut
}

// A remark is one that is owed, about a truck or an order, with a word that it must hold.
type remark struct{ truck, order, about string }

func (r remark) is(made freight.Remark) bool {
	return (r.truck != "" && r.truck == made.Truck || r.order != "" && r.order == made.Order) && strings.Contains(made.Text, r.about)
}

// remarks checks that the plan owns up to each overrun and each disruption that came too late, and to no other.
func (a *audit) remarks() error {
	for _, listed := range a.day.Orders {
		o := a.orders[listed.ID]
		if slices.ContainsFunc(o.cancellations, o.startedAt) {
			a.owed = append(a.owed, remark{order: o.ID, about: "cancel"})
		}
		if slices.ContainsFunc(o.changes, func(c freight.DeadlineChange) bool { return o.startedAt(c.At) }) {
			a.owed = append(a.owed, remark{order: o.ID, about: "deadline"})
		}
	}
	for _, owed := range a.owed {
		if !slices.ContainsFunc(a.plan.Remarks, owed.is) {
			return breach(Remarks, "there is no remark %+v", owed)
		}
	}
	for _, made := range a.plan.Remarks {
		limit := slices.ContainsFunc([]string{"cut-off", "shift", "hours", "no road home"}, func(word string) bool { return strings.Contains(made.Text, word) })
		if limit && !slices.ContainsFunc(a.owed, func(owed remark) bool { return owed.is(made) }) {
			return breach(Remarks, "there is no cause for the remark %+v", made)
		}
	}
	return nil
}
