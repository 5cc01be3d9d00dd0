package policy

import (
	"math"
	"sort"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/nn"
)

// The market features describe one order to one truck in terms that mean the
// same on any day: minutes and shares, never coordinates or clock times. Weights
// files name their features, so a change of meaning here needs a new name.
const (
	fApproach = iota
	fWait
	fExtraIdle
	fSlack
	fDeadline
	fAddedLateness
	fLate
	fHaul
	fBusy
	fPortTruckSpared
	fTerminalOrderTaken
	fPortOrder
	fEndsWithChassis
	fOriginRemote
	fEndRemote
	fAfterLastDeadline
	fRivalArrival
	fRivalSlack
	fRivalsOnTime
	fRivalIdle
	fRivalApproach
	fSpareTrucks
	fOnward
	fFeeder
	fPriority
	fCutoff
	fShiftLeft
	fDrivingLeft
	fDrive
	fPortTruck // the first of those that are the same for every order
	fTerminalTruck
	fOverdue
	fDueSoon
	fWorkload
	fHorizon
	fNextRival
	fNextPortRival
	fRivalsBusy
	fLeastIdle
	fRisingCost
	marketWidth
)

var marketNames = [marketWidth]string{
	fApproach: "approach", fWait: "wait", fExtraIdle: "extra_idle", fSlack: "slack", fDeadline: "deadline",
	fAddedLateness: "added_lateness", fLate: "late", fHaul: "haul", fBusy: "busy",
	fPortTruckSpared: "port_truck_spared", fTerminalOrderTaken: "terminal_order_taken", fPortOrder: "port_order",
	fEndsWithChassis: "ends_with_chassis", fOriginRemote: "origin_remote", fEndRemote: "end_remote",
	fAfterLastDeadline: "after_last_deadline", fRivalArrival: "rival_arrival", fRivalSlack: "rival_slack",
	fRivalsOnTime: "rivals_on_time", fRivalIdle: "rival_idle", fRivalApproach: "rival_approach",
	fSpareTrucks: "spare_trucks", fOnward: "onward", fFeeder: "feeder",
	fPriority: "priority", fCutoff: "cutoff", fShiftLeft: "shift_left", fDrivingLeft: "driving_left", fDrive: "drive",
	fPortTruck: "port_truck", fTerminalTruck: "terminal_truck", fOverdue: "overdue", fDueSoon: "due_soon",
	fWorkload: "workload", fHorizon: "horizon", fNextRival: "next_rival", fNextPortRival: "next_port_rival",
	fRivalsBusy: "rivals_busy", fLeastIdle: "least_idle", fRisingCost: "rising_cost",
}

// marketScope is what the market features need to be told.
var marketScope = Scope{Urgent: 24, Near: 8, Others: 64, Rivals: marketRivals}

const (
	marketRivals = 24
	// never stands in, in minutes, for a rival or an order that does not exist.
	never = 600
	// onwardTries is how many orders are tried as the one to do next.
	onwardTries = 16
	// remoteMinutes is how far from a terminal a place must be for its neighbours to matter.
	remoteMinutes = 20
)

// squash is about 2x/scale near zero and levels off at ±2, so that no day,
// however overloaded, takes a feature outside what training saw.
func squash(x, scale float64) float32 { return float32(2 * x / (scale + math.Abs(x))) }

func flag(on bool) float32 {
	if on {
		return 1
	}
	return 0
}

// encodeMarket writes the market features of each order of the shortlist into
// rows, followed by the outlook features if the rows are wide enough.
func encodeMarket(v *View, rows nn.Matrix) {
	var context [marketWidth]float32
	encodeFleet(v, &context)

	trips := make([]freight.Trip, 0, 32)
	leastIdle := math.Inf(1)
	for i := range v.Jobs {
		trips = append(trips, v.Trip(i))
		leastIdle = min(leastIdle, trips[i].Start-v.Now)
	}
	context[fLeastIdle] = squash(leastIdle, 30)

	var drives rivalDrives
	for i, job := range v.Jobs {
		f, trip := (*[marketWidth]float32)(rows.Row(i)), &trips[i]
		copy(f[fPortTruck:], context[fPortTruck:])
		f[fApproach] = squash(trip.Empty.Minutes, 40)
		f[fWait] = squash(trip.Wait(), 40)
		f[fExtraIdle] = squash(trip.Start-v.Now-leastIdle, 40)
		f[fSlack] = squash(job.Deadline-trip.Start, 40)
		f[fDeadline] = squash(job.Deadline-v.Now, 150)
		f[fAddedLateness] = squash(max(0, trip.Start-max(job.Deadline, v.Now)), 30)
		f[fLate] = flag(trip.Lateness > 0)
		f[fHaul] = squash(job.Haul.Minutes-90, 90)
		f[fBusy] = squash(trip.Finish-v.Now-120, 120)
		f[fPortTruckSpared] = flag(v.Self.Type == freight.PortZone && job.Type != freight.PortZone)
		f[fTerminalOrderTaken] = flag(v.Self.Type < freight.FirstTerminalZone && job.Type >= freight.FirstTerminalZone)
		f[fPortOrder] = flag(job.Type == freight.PortZone)
		f[fEndsWithChassis] = flag(job.Destination.Craning)
		f[fAfterLastDeadline] = squash(trip.Finish-v.Backlog.LastDeadline, 150)
		encodeLimits(v, job, trip, f)
		encodeRivals(v, i, trip, drives.to(job), f)
		encodeNeighbours(v, job, trip, f)
	}
	if rows.Cols > marketWidth {
		encodeOutlook(v, trips, rows.ColRange(marketWidth, rows.Cols))
	}
}

func encodeFleet(v *View, f *[marketWidth]float32) {
	trucks, horizon := float64(v.Backlog.Trucks), v.Backlog.LastDeadline-v.Now
	next, nextPort, busy := float64(never), float64(never), 0.0
	for i := range v.Rivals {
		rival := &v.Rivals[i]
		wait := max(0, rival.Free-v.Now)
		next, busy = min(next, wait), busy+wait/float64(len(v.Rivals))
		if rival.Type == freight.PortZone {
			nextPort = min(nextPort, wait)
		}
	}
	f[fPortTruck] = flag(v.Self.Type == freight.PortZone)
	f[fTerminalTruck] = flag(v.Self.Type >= freight.FirstTerminalZone)
	f[fOverdue] = squash(float64(v.Backlog.Overdue)/trucks, 0.5)
	f[fDueSoon] = squash(float64(v.Backlog.DueSoon)/trucks-1, 1)
	f[fWorkload] = squash(float64(v.Backlog.Work)/trucks/(max(horizon, 0)+60)-0.8, 0.5)
	f[fHorizon] = squash(horizon-200, 300)
	f[fNextRival] = squash(next, 20)
	f[fNextPortRival] = squash(nextPort, 40)
	f[fRivalsBusy] = squash(busy-60, 60)
	if doubles := v.Rules.LatenessDoubles; doubles > 0 {
		f[fRisingCost] = squash(60/doubles, 1)
	}
}

// encodeLimits says how much the order matters, and how near it comes to the
// day's hard limits. Each feature is 0 where its rule is absent.
func encodeLimits(v *View, job *freight.Job, trip *freight.Trip, f *[marketWidth]float32) {
	clear(f[fPriority : fDrive+1])
	if v.Rules.Basic {
		return
	}
	nearness := func(margin, scale float64) float32 { return float32(2 * scale / (scale + max(margin, 0))) }
	f[fPriority] = squash(job.Priority-1/job.Priority, 3)
	f[fCutoff] = nearness(job.Cutoff-trip.Measured, 60)
	f[fShiftLeft] = nearness(v.Self.ShiftEnd-trip.Finish, 120)
	if v.Rules.EUHours {
		drive := trip.Empty.Minutes + job.Driving()
		f[fDrivingLeft] = nearness(freight.MaxDriving-v.Self.Driven-drive, 120)
		f[fDrive] = squash(drive-60, 90)
	}
}

// rivalDrives remembers the rivals' minutes to the first few origins, since most
// orders start from the same terminals. A zero is worked out anew, which is quick.
type rivalDrives struct {
	origins [7]*freight.Stop
	minutes [8][marketRivals]float64
}

func (d *rivalDrives) to(job *freight.Job) *[marketRivals]float64 {
	for i, origin := range d.origins {
		if origin == nil {
			d.origins[i] = &job.Origin
		}
		if origin == nil || origin.X == job.Origin.X && *origin == job.Origin {
			return &d.minutes[i]
		}
	}
	spare := &d.minutes[len(d.origins)]
	clear(spare[:])
	return spare
}

// encodeRivals says how the order at position i would fare if this truck left it to the others.
func encodeRivals(v *View, i int, trip *freight.Trip, drives *[marketRivals]float64, f *[marketWidth]float32) {
	job := v.Jobs[i]
	arrival, idle, approach := v.Now+never, float64(never), float64(never)
	onTime, freeInTime := 0.0, 0
	for r := range min(len(v.Rivals), marketRivals) {
		rival := &v.Rivals[r]
		free := max(rival.Free, v.Now)
		if free > job.Deadline && free >= arrival {
			break // the rest are free later still
		}
		if !freight.MayVisit(rival.Type, job.Type) || !v.Rules.Basic && unfit(v, &rival.State, job) {
			continue
		}
		if free <= job.Deadline {
			freeInTime++
		}
		if drives[r] == 0 {
			drives[r] = v.Rules.Approach(&rival.State, job).Minutes
		}
		drive := drives[r]
		arrival = min(arrival, free+drive)
		if free+drive <= job.Deadline {
			onTime++
			idle, approach = min(idle, max(drive, job.Earliest-free)), min(approach, drive)
		}
	}
	f[fRivalArrival] = squash(arrival-v.Now-trip.Empty.Minutes, 40)
	f[fRivalSlack] = squash(job.Deadline-arrival, 40)
	f[fRivalsOnTime] = squash(onTime, 3)
	f[fRivalIdle] = squash(idle-(trip.Start-v.Now), 40)
	f[fRivalApproach] = squash(approach-trip.Empty.Minutes, 40)
	f[fSpareTrucks] = squash(float64(freeInTime-i), 6)
}

// unfit reports whether a rival plainly cannot do a job, without pricing it.
func unfit(v *View, rival *freight.State, job *freight.Job) bool {
	return job.Bars(rival.TruckTerms) != freight.Allowed || rival.Priced() ||
		max(rival.Free, v.Now, job.Earliest)+job.Haul.Minutes > rival.ShiftEnd ||
		rival.Driven+job.Driving() > freight.MaxDriving && v.Rules.EUHours
}

// encodeNeighbours says how well the order chains to others, before and after it.
func encodeNeighbours(v *View, job *freight.Job, trip *freight.Trip, f *[marketWidth]float32) {
	originRemote := min(v.Rules.ToTerminal(&job.Origin).Minutes, never)
	f[fOriginRemote] = squash(originRemote, 40)
	f[fEndRemote] = squash(min(v.Rules.ToTerminal(job.End()).Minutes, never), 40)

	// Orders that are due by then would be late anyway, so only the next few are tried.
	after := v.Self.After(job, trip.Finish)
	onward, tries := float64(never), 0
	others := v.Others[sort.Search(len(v.Others), func(i int) bool { return v.Others[i].Deadline >= after.Free }):]
	for _, jobs := range [...][]*freight.Job{v.Jobs, others} {
		for _, next := range jobs {
			if tries == onwardTries {
				break
			}
			if next.Deadline < after.Free || next == job || !freight.MayVisit(after.Type, next.Type) {
				continue
			}
			if tries++; next.Earliest-after.Free >= onward {
				continue
			}
			start := max(after.Free+v.Rules.Approach(&after, next).Minutes, next.Earliest)
			onward = min(onward, start-after.Free+max(0, start-next.Deadline))
		}
	}
	f[fOnward] = squash(onward, 40)

	// A remote order is best left to a truck that another order brings near it in time.
	feeder := originRemote
	if originRemote > remoteMinutes {
		for _, before := range v.Jobs {
			finish := max(before.Earliest, v.Now) + before.Haul.Minutes
			if before == job || finish > job.Deadline {
				continue
			}
			if drive := v.Rules.Drive(before.End(), &job.Origin).Minutes; finish+drive <= job.Deadline {
				feeder = min(feeder, drive)
			}
		}
	}
	f[fFeeder] = squash(originRemote-feeder, 30)
}
