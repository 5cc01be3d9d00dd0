package exchange

import "github.com/dray-fleet/dray/freight"

// patience is the minutes by which a truck may be overdue before it is doubted.
const patience = 15

// DoubtedAt returns when to doubt a truck on a trip, if nothing has been heard of it by then.
// A delay is reported only at the next start or finish, which may be a night away.
func DoubtedAt(truck *freight.State) float64 { return truck.Free + patience }

// Doubt expects an overdue truck to be as late again as it already is. A slip is how much
// of the time at which it is free is only doubt: Doubt takes the last, and returns the next.
func Doubt(truck *freight.State, slip, now float64) float64 {
	due := truck.Free - slip
	slip = 2 * (now - due)
	truck.Free = due + slip
	return slip
}
