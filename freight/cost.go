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

// UnservedCost returns the cost of one unserved order: the least power of ten above
// the most that lateness and charters can cost on this day. So of two plans, the one
// with fewer unserved is the cheaper, unless it leaves the whole fleet idle for
// over a day for no reason. It looks at every order and road: call it once.
func (s *Setup) UnservedCost() float64 {
	end, km := s.horizon()
	worst := 1.0
	for i := range s.Trucks {
		worst += s.Trucks[i].Hire(km)
	}
	for i := range s.Jobs {
		worst += s.Rules.LatenessCost(&s.Jobs[i], end)
	}
	return math.Pow10(int(math.Log10(worst)) + 1)
}
