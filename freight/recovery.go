package freight

import "math"

// Recovery returns the job of bringing in a container from where its truck broke
// down. If it has been unloaded, all that is left is to bring it back. Once the
// order's lateness has been measured, due is the moment from which it grows; else nil.
func (r *Rules) Recovery(of *Job, at *Stop, unloaded bool, due *float64) *Job {
	job := of.Amended()
	job.Return = of.End()
	job.Origin = Stop{Point: at.Point, Lat: at.Lat, Lon: at.Lon, Zone: at.Zone, Site: at.Site}
	if unloaded {
		job.Destination, job.Handling = *job.Return, 0
		job.Destination.LiveLoading, job.Destination.Craning = false, false
	}
	job.Earliest, job.OriginHandling, job.Cutoff = 0, 0, math.Inf(1)
	job.Pinned, job.Follows = Nobody, Nobody
	if due != nil {
		job.AtDestination, job.Due = false, *due
	}
	r.Measure(job)
	return job
}
