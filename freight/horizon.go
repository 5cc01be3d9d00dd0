package freight

import "math"

// tripLegs is the most legs in a trip, and so the most places that it calls at: a
// terminal for a chassis, the origin, the destination, and the origin again.
const tripLegs = 4

// horizon returns a time by which every plan has done its orders, and a distance that
// no truck exceeds. In the worst plan one truck begins a day after the last deadline,
// release or shift start, and does all orders in turn, each as slowly as can be.
func (s *Setup) horizon() (end, km float64) {
	var last, shiftEnd float64
	for i := range s.Trucks {
		last, shiftEnd = max(last, s.Trucks[i].Free), max(shiftEnd, s.Trucks[i].ShiftEnd)
	}
	for i := range s.Jobs {
		last = max(last, s.Jobs[i].Due, s.Jobs[i].Release)
	}
	trips := float64(len(s.Jobs))
	if d := s.Day.Disruptions; d != nil {
		trips += float64(len(d.Breakdowns))
	}
	trip := s.longestTrip()
	// No truck sets off after its shift, but it may then have to wait out another's trip.
	return min(last+minutesPerDay+trips*trip.Minutes, shiftEnd+2*trip.Minutes), (trips + 1) * trip.Km
}

// longestTrip returns a time and a distance that no trip exceeds, waits included.
func (s *Setup) longestTrip() Leg {
	var handling, gap, held float64
	noise, speed := 1.0, 1.0
	for i := range s.Jobs {
		job := &s.Jobs[i]
		handling, gap = max(handling, job.OriginHandling+job.Handling), max(gap, job.Gap)
	}
	for _, change := range s.Rules.Speeds {
		speed = min(speed, change.Factor)
	}
	if d := s.Day.Disruptions; d != nil {
		for _, n := range d.Noise {
			noise = max(noise, n.Empty, n.Loaded, n.Handling)
		}
		for _, delay := range d.Delays {
			held += delay.Minutes
		}
	}
	leg, closed := s.extremes()
	driving := tripLegs * leg.Minutes * noise / speed
	breaks := FullBreak * (1 + driving/MaxStint)
	// An origin may close again while the truck waits there for a predecessor.
	waits := tripLegs*(held+closed) + gap + closed
	return Leg{driving + breaks + ChassisMinutes + handling*noise + waits, tripLegs * leg.Km}
}

// extremes returns a leg that none exceeds, and the most minutes for which a place is closed.
func (s *Setup) extremes() (leg Leg, closed float64) {
	visit := func(stop *Stop) {
		// No two places are further apart than by way of a third.
		leg.Km = max(leg.Km, 2*stop.Km(&s.Trucks[0].Home.Point))
		closed = max(closed, math.Mod(float64(stop.Opens-stop.Closes)+minutesPerDay, minutesPerDay))
	}
	for i := range s.Rules.Terminals {
		visit(&s.Rules.Terminals[i])
	}
	for i := range s.Trucks {
		visit(&s.Trucks[i].Home)
	}
	for i := range s.Jobs {
		visit(&s.Jobs[i].Origin)
		visit(&s.Jobs[i].Destination)
	}
	leg.Minutes = DriveMinutes(leg.Km)
	if s.Rules.Roads != nil {
		for _, road := range s.Rules.Roads.Legs {
			if road != NoRoad() {
				leg = Leg{max(leg.Minutes, road.Minutes), max(leg.Km, road.Km)}
			}
		}
	}
	return leg, closed
}
