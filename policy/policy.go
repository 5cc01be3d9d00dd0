package policy

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/freight"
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

// AnyTerminal stands, in a [Mix], for every type of terminal truck.
const AnyTerminal = "terminal"

// A Mix gives each type of truck its policy.
type Mix struct {
	// Default serves the types that ByType does not name.
	Default Policy
	// ByType is keyed by truck type, or by AnyTerminal.
	ByType map[string]Policy
}

// For returns the policy for a type of truck, or nil if the mix has none.
func (m Mix) For(truckType string) Policy {
	if p, ok := m.ByType[truckType]; ok {
		return p
	}
	if p, ok := m.ByType[AnyTerminal]; ok && strings.HasPrefix(truckType, freight.TerminalPrefix) {
		return p
	}
	return m.Default
}

// Check refuses a mix that names a terminal of which the day knows nothing,
// since a misspelt name would otherwise leave its trucks on the default.
func (m Mix) Check(day *freight.Day) error {
	var unknown []string
	for name := range m.ByType {
		if strings.HasPrefix(name, freight.TerminalPrefix) &&
			!slices.ContainsFunc(day.Trucks, func(t freight.Truck) bool { return t.Type == name }) &&
			!slices.ContainsFunc(day.Terminals, func(p freight.Place) bool { return p.Zone == name }) {
			unknown = append(unknown, name)
		}
	}
	if unknown != nil {
		return fmt.Errorf("a policy is given for %q, but the day has no such truck type or terminal", slices.Min(unknown))
	}
	return nil
}
