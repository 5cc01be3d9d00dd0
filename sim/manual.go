package sim

import (
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
)

// Truck returns where and when a truck is next really free.
func (w *World) Truck(number int32) freight.State { return w.trucks[number].State }

// Trips returns how many trips have begun.
func (w *World) Trips() int { return len(w.trips) }

// Trip returns one of them as it really goes, which its truck may not know yet, and whether it was
// cut short. Until it finishes, a disruption may change either. The caller must not change the trip.
func (w *World) Trip(i int) (truck int32, job *freight.Job, trip *freight.Trip, cut bool) {
	t := &w.trips[i]
	return t.truck, t.job, &t.Trip, t.detail != nil && t.interruption != ""
}

// Send sets a truck off without a board, to book a plan that was made elsewhere,
// and returns how the trip goes. The order that the job follows, if any, must have
// been sent already. The clock does not run, so the day must have no disruptions.
func (w *World) Send(truck int32, job *freight.Job, depart float64) freight.Trip {
	w.Execute(&market.Dispatch{Truck: truck, Job: job, Depart: depart})
	return w.trips[len(w.trips)-1].Trip
}
