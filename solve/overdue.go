package solve

import "math"

// patience is the minutes by which a truck may be overdue before it is doubted.
const patience = 15

// doubt looks again at the orders of trucks that should have finished by now, if another
// truck has nothing to do. A delay is reported only at the next start or finish, which may
// be a night away. Such a truck is expected to be as late again as it already is.
func (p *planner) doubt() {
	if p.nextDoubt() > p.now {
		return
	}
	for i := range p.trucks {
		if t := &p.trucks[i]; t.doubtedAt() <= p.now {
			due := t.Free - t.slip
			t.slip = 2 * (p.now - due)
			t.Free = due + t.slip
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
	return t.Free + patience
}
