package freight

import "math"

// A Cost is the one figure by which plans are compared, in its parts. The unit is
// that of the trucks' prices and of [Settings.LateMinute].
type Cost struct {
	Total    float64 `json:"total"`
	Lateness float64 `json:"lateness"`
	Charters float64 `json:"charters"`
	Unserved float64 `json:"unserved"`
}

// LatenessCost returns the cost of a job's being so many minutes late.
func (r *Rules) LatenessCost(job *Job, minutes float64) float64 {
	cost := r.LateMinute * job.Priority * minutes
	if r.LatenessDoubles > 0 {
		cost *= 1 + minutes/(2*r.LatenessDoubles)
	}
	return cost
}

// Hire returns what a truck's owner charges for driving so many more kilometres.
func (s *State) Hire(km float64) float64 {
	if s.Used {
		return s.PricePerKm * km
	}
	return s.Price + s.PricePerKm*km
}

// UnservedCost returns the cost of one unserved order: the least power of ten
// above that of a plan in which every order starts a whole day after the day's
// last deadline, release or shift start, and every charter drives all that time.
// No plan short of that gains by dropping an order.
func (s *Setup) UnservedCost() float64 {
	last := 0.0
	for i := range s.Trucks {
		last = max(last, s.Trucks[i].Free)
	}
	for i := range s.Jobs {
		last = max(last, s.Jobs[i].Due, s.Jobs[i].Release)
	}
	last += minutesPerDay
	const fastest = 2 // km a minute
	worst := 1.0
	for i := range s.Trucks {
		worst += s.Trucks[i].Hire(fastest * (last - s.Trucks[i].Free))
	}
	for i := range s.Jobs {
		worst += s.Rules.LatenessCost(&s.Jobs[i], last-s.Jobs[i].Deadline)
	}
	return math.Pow10(int(math.Log10(worst)) + 1)
}
