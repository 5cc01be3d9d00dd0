package policy

import (
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/nn"
)

// The outlook features set an order against the work that lies ahead of the
// fleet. They tell when trucks will be short, and when it pays to leave one long
// order until the end for the sake of all the others.
const (
	oBusyTime = iota
	oBusyLog
	oOverdue
	oPutOff
	oCrowding
	oPortCrowding
	oShorterLate
	oQuicker
	oLead // the first of those that are the same for every order
	oLeft
	oFleet
	oSeen
	oPortWork
	oQueue
	outlookWidth = oQueue + len(outlookSpans)
)

// outlookSpans are the minutes ahead at which work is set against trucks.
var outlookSpans = [...]float64{0, 45, 100, 180, 300, 500}

var outlookNames = [outlookWidth]string{
	"busy_time", "busy_log", "overdue_by", "put_off", "crowding", "port_crowding", "shorter_late", "quicker",
	"lead", "left", "fleet", "seen", "port_work", "queue_0", "queue_45", "queue_100", "queue_180", "queue_300", "queue_500",
}

// A load is the minutes of work that fall due within each span, less the minutes that trucks have for it.
type load [len(outlookSpans)]float64

func (l *load) add(due, minutes float64) {
	for i := len(l) - 1; i >= 0 && due <= outlookSpans[i]; i-- {
		l[i] += minutes
	}
}

// peak returns the most by which work outruns the trucks, up to about so many minutes ahead.
func (l *load) peak(until float64) float64 {
	most := l[0]
	for i := 1; i < len(l) && outlookSpans[i-1] < until; i++ {
		most = max(most, l[i])
	}
	return most
}

// encodeOutlook writes the outlook features of each order of the shortlist into rows.
func encodeOutlook(v *View, trips []freight.Trip, rows nn.Matrix) {
	const approach = 25 // the usual minutes between one order and the next
	var all, port load
	portWork, trucks := 0.0, float64(v.Backlog.Trucks)
	for _, jobs := range [...][]*freight.Job{v.Jobs, v.Others} {
		for _, job := range jobs {
			all.add(job.Deadline-v.Now, job.Haul.Minutes+approach)
			if job.Type == freight.PortZone && job.Haul.Minutes < never {
				port.add(job.Deadline-v.Now, job.Haul.Minutes+3*approach)
				portWork += job.Haul.Minutes
			}
		}
	}
	busy, portBusy, portTrucks := max(v.Self.Free-v.Now, 0), 0.0, float64(flag(v.Self.Type == freight.PortZone))
	for i := range v.Rivals {
		wait := max(v.Rivals[i].Free-v.Now, 0)
		if busy += wait; v.Rivals[i].Type == freight.PortZone {
			portBusy, portTrucks = portBusy+wait, portTrucks+1
		}
	}
	seen := float64(1 + len(v.Rivals))
	busy, portBusy, portTrucks = busy/seen, portBusy/max(portTrucks, 1), max(portTrucks*trucks/seen, 0.5)
	for i, span := range outlookSpans {
		all[i], port[i] = all[i]/trucks+busy-span, port[i]/portTrucks+portBusy-span
	}
	left := float64(v.Backlog.Open) / trucks
	end := max(v.Backlog.LastDeadline-v.Now, busy+float64(v.Backlog.Work)/trucks+approach*left)

	var context [outlookWidth]float32
	context[oLead] = squash(max(v.Self.Free-v.Now, 0), 30)
	context[oLeft], context[oFleet], context[oSeen] = squash(left-3, 4), squash(trucks-10, 15), squash(seen-1, 4)
	context[oPortWork] = squash(portWork/portTrucks, 200)
	for i := range all {
		context[oQueue+i] = squash(all[i]-100, 120)
	}
	for i, job := range v.Jobs {
		f, trip := (*[outlookWidth]float32)(rows.Row(i)), &trips[i]
		copy(f[oLead:], context[oLead:])
		taken, shorter, quicker := trip.Finish-trip.Depart, 0.0, 0.0
		for k := range trips {
			if other := &trips[k]; other.Finish-other.Depart < taken {
				quicker += float64(flag(v.Jobs[k].Deadline < trip.Finish))
				shorter += float64(flag(other.Lateness > 0))
			}
		}
		f[oBusyTime], f[oBusyLog] = squash(taken-240, 240), squash(taken-50, 50)
		f[oOverdue] = squash(trip.Lateness, 240)
		// Doing it now holds up the rest; leaving it to the end makes it late by about as long as that is away.
		f[oPutOff] = squash(taken*left-(end-max(job.Deadline-v.Now, 0)), 500)
		f[oCrowding] = squash(all.peak(trip.Finish-v.Now)-100, 120)
		f[oPortCrowding] = squash(port.peak(trip.Finish-v.Now), 200) * flag(v.Self.Type == freight.PortZone)
		f[oShorterLate], f[oQuicker] = squash(shorter/trucks, 0.5), squash(quicker/trucks, 1)
	}
}
