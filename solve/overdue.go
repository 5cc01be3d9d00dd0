package solve

import (
	"math"

	"github.com/dray-fleet/dray/exchange"
)

// doubt looks again at the orders of trucks that should have finished by now, if another
// truck has nothing to do.
func (p *planner) doubt() {
	if p.nextDoubt() > p.now {
		return
	}
	for i := range p.trucks {
		if t := &p.trucks[i]; t.doubtedAt() <= p.now {
			t.slip = exchange.Doubt(&t.State, t.slip, p.now)
			for _, job := range t.jobs {
				p.learn(job)
			}
		}
	}
}

// nextDoubt returns when [planner.doubt] next has work, or +Inf.
func (p *planner) nextDoubt() float64 {
	next, idle := math.Inf(1), false
	for i := range p.trucks {
		t := &p.trucks[i]
		next, idle = min(next, t.doubtedAt()), idle || t.standing && len(t.jobs) == 0
	}
	if !idle {
		return math.Inf(1)
	}
	return next
}

func (t *plannedTruck) doubtedAt() float64 {
	if t.standing || t.doing == nil || len(t.jobs) == 0 {
		return math.Inf(1)
	}
	return exchange.DoubtedAt(&t.State)
}
