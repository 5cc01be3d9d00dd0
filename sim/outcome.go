package sim

import (
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// Plan returns what has been done so far; every other order is unserved.
func (w *World) Plan() *freight.Plan {
	day := w.setup.Day
	plan := &freight.Plan{
		Assignments: make([]freight.Assignment, len(w.trips)),
		Unserved:    []freight.Unserved{},
		KPIs:        w.KPIs(),
	}
	done := make([]bool, len(day.Orders))
	for i := range w.trips {
		t := &w.trips[i]
		done[t.job.Order] = true
		plan.Assignments[i] = freight.Assignment{
			Order: day.Orders[t.job.Order].ID, Truck: day.Trucks[t.truck].ID,
			Depart: t.Depart, Start: t.Start, Finish: t.Finish, Lateness: t.Lateness,
		}
	}
	var types []freight.Zone
	for i := range done {
		if done[i] {
			continue
		}
		if types == nil {
			types = w.truckTypes()
		}
		plan.Unserved = append(plan.Unserved, freight.Unserved{Order: day.Orders[i].ID, Reason: w.whyUnserved(types, &w.setup.Jobs[i])})
	}
	return plan
}

func (w *World) truckTypes() []freight.Zone {
	types := make([]freight.Zone, len(w.trucks))
	for i := range w.trucks {
		types[i] = w.trucks[i].Type
	}
	slices.Sort(types)
	return slices.Compact(types)
}

// whyUnserved gives the reason of the type of truck that came nearest to being allowed.
func (w *World) whyUnserved(types []freight.Zone, job *freight.Job) string {
	nearest := freight.OutsideZone
	for _, truckType := range types {
		nearest = min(nearest, w.setup.Rules.Refuses(truckType, job))
	}
	return [...]string{
		freight.Allowed:     "no truck bid on it",
		freight.NoChassis:   "it needs a chassis, and no truck that may do it may visit a terminal",
		freight.NoPort:      "no truck may enter the port",
		freight.OutsideZone: "no truck may visit both of its ends",
	}[nearest]
}

// KPIs sums up the trips so far, and each truck's way home from its last.
func (w *World) KPIs() freight.KPIs {
	k := freight.KPIs{OnTime: 1}
	var loaded freight.Leg
	used, onTime := make([]bool, len(w.trucks)), 0
	for i := range w.trips {
		t := &w.trips[i]
		used[t.truck] = true
		k.Lateness += t.Lateness
		k.DistanceKm += t.Empty.Km + t.job.Haul.Km
		loaded.Km += t.job.Haul.Km
		loaded.Minutes += t.job.Haul.Minutes
		if t.Lateness == 0 {
			onTime++
		}
	}
	for i := range w.trucks {
		if !used[i] {
			continue
		}
		began, last := &w.setup.Trucks[i], &w.trucks[i]
		home := w.setup.Rules.Reach(last, &began.At, false)
		k.DistanceKm += home.Km
		k.Worked += last.Free + home.Minutes - began.Free
		k.EndOfDay = max(k.EndOfDay, last.Free+home.Minutes)
	}
	if len(w.trips) > 0 {
		k.OnTime = float64(onTime) / float64(len(w.trips))
	}
	if k.Worked > 0 {
		k.LoadedTime = loaded.Minutes / k.Worked
	}
	if k.DistanceKm > 0 {
		k.LoadedDistance = loaded.Km / k.DistanceKm
	}
	return k
}
