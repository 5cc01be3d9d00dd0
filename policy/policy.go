package policy

import (
	"errors"
	"math"
)

// A Policy values orders for a truck. One policy serves many trucks at once, so
// it must be safe for concurrent use.
type Policy interface {
	// Scope says how much each call for bids should show.
	Scope() Scope
	// Value sets values[i] to the minutes of fleet cost that the truck saves by
	// taking view.Jobs[i]. An error ends the run.
	Value(view *View, values []float64) error
}

// ErrNotFinite is the error of a policy that gives an order a value of NaN or infinity.
var ErrNotFinite = errors.New("the policy gave an order a value that is not a finite number")

// CheckFinite returns [ErrNotFinite] unless every value is finite.
func CheckFinite(values []float64) error {
	for _, value := range values {
		if !(math.Abs(value) <= math.MaxFloat64) {
			return ErrNotFinite
		}
	}
	return nil
}

// plainValue is the yardstick that puts every policy's bids in one unit. An
// order that could start at once and on time is worth 0; each minute of empty
// driving, waiting or lateness takes one off.
func plainValue(view *View, i int) float64 {
	trip := view.Trip(i)
	return trip.Depart - trip.Start - trip.Lateness
}

// Ranked makes a policy of a rule that only ranks orders. The rule scores each
// of view.Jobs on any scale, highest first. The truck then bids on its
// favourites what they plainly save, but never more than on one ranked higher.
func Ranked(scope Scope, score func(view *View, scores []float64) error) Policy {
	return &ranked{scope, score}
}

type ranked struct {
	scope Scope
	score func(*View, []float64) error
}

func (r *ranked) Scope() Scope { return r.scope }

func (r *ranked) Value(view *View, values []float64) error {
	if err := r.score(view, values); err != nil {
		return err
	}
	if err := CheckFinite(values); err != nil {
		return err
	}
	if len(values) == 1 {
		values[0] = plainValue(view, 0)
		return nil
	}
	favourites := make([]int, 0, 8)
	for range min(int(view.Offers), len(values)) {
		best := Best(view.Jobs, values)
		favourites, values[best] = append(favourites, best), math.Inf(-1)
	}
	for i := range values {
		values[i] = -math.MaxFloat64
	}
	above := math.Inf(1)
	for _, i := range favourites {
		values[i] = min(plainValue(view, i), math.Nextafter(above, math.Inf(-1)))
		above = values[i]
	}
	return nil
}
