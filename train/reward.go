package train

import "math"

// The ways of charging lateness to the steps of a day.
const (
	// splitLateness is the thesis's Equation 6 as printed, which does not add up to the day's lateness.
	splitLateness = "split"
	// exactLateness charges each minute of lateness once, as soon as it is certain.
	exactLateness = "exact"
	// plainLateness is Equation 5: an order's lateness is charged to the step that takes it.
	plainLateness = "plain"
)

// A meter charges a day's lateness to its steps.
type meter struct {
	tally
	method string
	// charged is what the exact method has charged so far.
	charged float64
}

// cost returns the minutes of lateness in the step from one choice to the next.
// The tally must already have the first of them, whose own lateness is given.
func (m *meter) cost(lateness, from, to float64) float64 {
	switch m.method {
	case splitLateness:
		sum := min(lateness, to-from)
		for _, job := range m.left {
			if job.Deadline >= to {
				break
			}
			sum += min(to-job.Deadline, to-from)
		}
		return sum
	case exactLateness:
		before := m.charged
		m.charged = m.accrued(to)
		return m.charged - before
	default:
		return lateness
	}
}

// discounts returns the factors of the reward and of the next state's value in
// the thesis's Equation 7, for a step of so many minutes. Where the equation
// would divide by zero, both are 1.
func discounts(gamma, minutes float64) (reward, next float64) {
	if minutes <= 0 || gamma == 1 {
		return 1, 1
	}
	shrink := math.Expm1(minutes * math.Log(gamma))
	return shrink / (minutes * (gamma - 1)), 1 + shrink
}
