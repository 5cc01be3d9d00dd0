package freight

import (
	"math"
	"slices"
	"strings"
)

// A Refusal is the set of reasons that a truck may not do an order. A smaller
// one comes nearer to being allowed.
type Refusal uint16

// Allowed is the absence of any reason.
const Allowed Refusal = 0

// The reasons.
const (
	PastCutoff Refusal = 1 << iota
	PastDrivingLimit
	PastShiftEnd
	Unreachable
	NoChassis
	Forbidden
	LacksSkill
	NoPort
	OutsideZone
	PinnedElsewhere
)

var refusalTexts = [...]string{
	"would miss the cut-off",
	"would drive more than 9 hours, the way home included",
	"would not be home by the end of its shift",
	"has no road there, or on from there",
	"needs a chassis and may visit no terminal",
	"is forbidden for this order",
	"lacks a required skill",
	"may not enter the port",
	"may not leave its terminal's zone",
	"is not the truck that the order is pinned to",
}

// Reasons returns a phrase for each reason, of which the truck is the subject.
func (r Refusal) Reasons() []string {
	var reasons []string
	for bit, text := range refusalTexts {
		if r&(1<<bit) != 0 {
			reasons = append(reasons, text)
		}
	}
	return reasons
}

func (r Refusal) String() string {
	if r == Allowed {
		return "may do it"
	}
	return strings.Join(r.Reasons(), " and ")
}

// MayVisit reports whether a truck of the given type may enter a zone, or do an
// order of that type.
func MayVisit(truckType, zone Zone) bool {
	return truckType == PortZone || truckType == zone || truckType == RegionZone && zone != PortZone
}

// Refuses says why no truck of the given type may do a job, or returns Allowed.
// Under [Rules.Basic] there are no other reasons.
func (r *Rules) Refuses(truckType Zone, job *Job) Refusal {
	switch {
	case !MayVisit(truckType, job.Type) && job.Type == PortZone:
		return NoPort
	case !MayVisit(truckType, job.Type):
		return OutsideZone
	case (job.Origin.Craning || job.Destination.Craning) && !r.hasTerminal(truckType):
		// Craning at either end means collecting a chassis first or returning one later.
		return NoChassis
	case math.IsInf(job.Haul.Minutes, 1):
		return Unreachable
	}
	return Allowed
}

func (r *Rules) hasTerminal(truckType Zone) bool {
	for i := range r.Terminals {
		if MayVisit(truckType, r.Terminals[i].Zone) {
			return true
		}
	}
	return false
}

// Bars says why a job's own terms keep a truck from it, wherever and whenever
// the truck is free, or returns Allowed.
func (t *OrderTerms) Bars(truck *TruckTerms) (refusal Refusal) {
	if t.Skills&^truck.Skills != 0 {
		refusal |= LacksSkill
	}
	if t.Pinned != Nobody && t.Pinned != truck.Number {
		refusal |= PinnedElsewhere
	}
	if slices.Contains(t.Forbidden, truck.Number) {
		refusal |= Forbidden
	}
	return refusal
}

// Rebuffs reports whether a truck is plainly kept from a job by a refusal no smaller than
// least, at a fraction of the cost of pricing the trip. If not, only that can tell.
func (r *Rules) Rebuffs(truck *State, job *Job, now float64, least Refusal) bool {
	if !MayVisit(truck.Type, job.Type) {
		return least <= r.Refuses(truck.Type, job)
	}
	if !r.Basic && r.Speeds == nil {
		// By the estimate, no detour is quicker than the straight way.
		if r.surely(truck, job, now, 0, 0) >= least || r.Roads == nil &&
			r.surely(truck, job, now, r.Drive(truck.At, &job.Origin).Minutes, r.Drive(job.End(), &truck.Home).Minutes) >= least {
			return true
		}
	}
	return job.Bars(truck.TruckTerms) >= least
}

// surely returns the limits that a trip breaks even without a pause, given the least minutes there and home.
func (r *Rules) surely(truck *State, job *Job, now, there, home float64) (refusal Refusal) {
	const margin = 1e-3
	start := later(later(truck.Free, now)+there, job.Earliest) - margin
	if start > job.Cutoff {
		refusal |= PastCutoff
	}
	if r.EUHours && truck.Driven+there+job.Driving()+home > MaxDriving+margin {
		refusal |= PastDrivingLimit
	}
	if start+job.Haul.Minutes+home > truck.ShiftEnd {
		refusal |= PastShiftEnd
	}
	return refusal
}
