package freight

// A Zone is a zone's number. Terminals' zones count up from FirstTerminalZone,
// in the order in which the day first names them.
type Zone int32

// The zones that every day has.
const (
	RegionZone Zone = iota
	PortZone
	FirstTerminalZone
)

// A Stop is a place, ready for arithmetic.
type Stop struct {
	Point
	Lat, Lon      float32
	Opens, Closes float32
	Zone          Zone
	// Site is its position in the day's roads, if the day has them.
	Site        int32
	Craning     bool
	LiveLoading bool
}

// A Job is an order, ready for arithmetic. It never changes once it is made, so
// messages and goroutines share it freely; an amended order is a new job.
type Job struct {
	// Order is the order's position in the day.
	Order int32
	// Type is PortZone if either end is in the port, a terminal's zone if both
	// ends are in it, and RegionZone otherwise.
	Type                Zone
	Origin, Destination Stop
	// Due is the deadline as the order states it. Deadline is the same or, if that
	// is at the destination, the last start that would meet it without a break, a
	// wait or slow traffic.
	Earliest, Deadline, Due float64
	Release                 float64
	// Haul is the loaded driving and the handling, at the usual speed and without breaks.
	Haul Leg
	// Revision goes up with each amendment.
	Revision uint32
	// Handling is the time spent at the destination.
	Handling float64
	*OrderTerms
}

// OrderTerms are the rest of a job. Orders that state none share one value.
type OrderTerms struct {
	Priority float64
	// AtDestination tells whether the deadline and cut-off apply there.
	AtDestination bool
	// Cutoff is +Inf if there is none.
	Cutoff float64
	// OriginHandling is the part of the handling that is done before driving off.
	OriginHandling float64
	// Skills has a bit for each skill required.
	Skills uint64
	// Pinned is the number of the only truck that may do it, or Nobody.
	Pinned    int32
	Forbidden []int32
	// Follows is the order that must finish Gap minutes earlier, or Nobody.
	Follows int32
	Gap     float64
	// Return, if set, is where a live-loaded container goes instead of the origin.
	Return *Stop
}

// Nobody stands for no truck or no order.
const Nobody = -1

// End returns where the job leaves its truck.
func (j *Job) End() *Stop {
	switch {
	case !j.Destination.LiveLoading:
		return &j.Destination
	case j.Return != nil:
		return j.Return
	default:
		return &j.Origin
	}
}

// Driving returns the minutes of the haul that are spent at the wheel.
func (j *Job) Driving() float64 { return j.Haul.Minutes - j.Handling - j.OriginHandling }

// Amended returns the job's next revision, for the caller to change before sharing it.
func (j *Job) Amended() *Job {
	job, terms := *j, *j.OrderTerms
	job.Revision, job.OrderTerms = j.Revision+1, &terms
	return &job
}

// TruckTerms are what never changes about a truck.
type TruckTerms struct {
	// Number is the truck's position in the day.
	Number int32
	Home   Stop
	// ShiftEnd is +Inf if there is none.
	ShiftEnd          float64
	Skills            uint64
	Price, PricePerKm float64
}

// A State is where and when a truck is next free, and with what. What it points
// to never changes.
type State struct {
	At   *Stop
	Free float64
	*TruckTerms
	// Driven is the day's minutes at the wheel, and SinceBreak those since the
	// last full break. They are counted only under driver hours.
	Driven, SinceBreak float64
	// Type is the widest zone that the truck may visit. Charters count as PortZone.
	Type Zone
	// Chassis tells whether it has an empty chassis.
	Chassis bool
	// SplitBreak tells whether the first part of a split break has been taken.
	SplitBreak bool
	// Used tells whether it has set off at all.
	Used bool
}

// Priced reports whether giving the truck another order costs money.
func (s *State) Priced() bool { return s.PricePerKm > 0 || s.Price > 0 && !s.Used }

// After returns where a job that finishes at the given time leaves the truck.
// It is for looking ahead, and leaves the driver's hours as they are.
func (s *State) After(job *Job, finish float64) State {
	after := *s
	after.finish(job, finish)
	return after
}

func (s *State) finish(job *Job, at float64) {
	s.At, s.Free, s.Chassis, s.Used = job.End(), at, job.Destination.Craning, true
}
