package sim

import "github.com/dray-fleet/dray/freight"

// Record books a trip that was really driven: as [World.Send] does, but with the
// times that were reported. The distances remain estimates.
func (w *World) Record(truck int32, job *freight.Job, was *freight.Assignment) {
	w.Send(truck, job, was.Depart)
	t := &w.trips[len(w.trips)-1]
	t.Measured += was.Start - t.Start
	t.Depart, t.Start, t.Finish, t.Lateness = was.Depart, was.Start, was.Finish, was.Lateness
	w.trucks[truck].Free = was.Finish
}
