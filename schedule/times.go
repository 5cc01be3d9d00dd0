package schedule

import "github.com/dray-fleet/dray/freight"

// A truck that waits to set off allows this much more than the drive should take.
const (
	spareShare   = 0.4
	spareMinutes = 2
)

// Leave returns when a truck should set off for a job. Rather than wait at the
// origin, it waits where it is, since until it leaves the job can still be traded.
// It never does so at a price, such as rest that its driver would lose.
func Leave(rules *freight.Rules, truck *freight.State, job *freight.Job, now float64) float64 {
	if now = max(now, truck.Free); job.Earliest <= now {
		return now
	}
	leave := job.Earliest - (1+spareShare)*rules.Approach(truck, job).Minutes - spareMinutes
	if !(leave > now) {
		return now
	}
	if !rules.Basic {
		prompt, tardy := *truck, *truck
		rules.Do(&prompt, job, now, nil)
		if trip := rules.Do(&tardy, job, leave, nil); trip.Refusal != freight.Allowed || prompt != tardy {
			return now
		}
	}
	return leave
}

// Pass takes a truck through a job if the rules allow that, and reports whether they did.
// A withdrawal or a delay can leave a schedule with jobs that they do not.
func Pass(rules *freight.Rules, truck *freight.State, job *freight.Job, now float64) bool {
	var trip freight.Trip
	if rules.Basic {
		rules.Expect(truck, job, now, &trip)
		return true
	}
	after := *truck
	if rules.Expect(&after, job, now, &trip); trip.Refusal != freight.Allowed {
		return false
	}
	*truck = after
	return true
}
