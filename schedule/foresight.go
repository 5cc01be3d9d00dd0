package schedule

import (
	"math"

	"github.com/dray-fleet/dray/freight"
)

// A Climate is what the day has shown so far of how it will go on.
type Climate struct {
	// Flow is the hauling in the orders that have lately been coming in, over the fleet's time.
	Flow float64
	// Surprise is the share by which trips have lately been longer or shorter than expected.
	Surprise float64
}

// The first batch of orders says nothing of more to come, so it is not counted.
// The rest fade from the flow in about flowMinutes, and a trip from the surprise
// in about surpriseTrips.
const (
	flowMinutes   = 90
	surpriseTrips = 16
)

// A Barometer keeps a [Climate] up to date. It is plain data.
type Barometer struct {
	Begun bool
	// Work is the faded minutes of hauling posted, as of At.
	Work, At float64
	Surprise float64
}

// Post counts an instant's new orders.
func (b *Barometer) Post(now float64, jobs []*freight.Job) {
	b.Work, b.At = b.faded(now), now
	for _, job := range jobs {
		if b.Begun && job.Revision == 0 && job.Haul.Minutes <= math.MaxFloat64 {
			b.Work += job.Haul.Minutes
		}
	}
	b.Begun = true
}

func (b *Barometer) faded(now float64) float64 { return b.Work * math.Exp((b.At-now)/flowMinutes) }

// Finish counts a job that ended so many minutes before or after it was expected to.
func (b *Barometer) Finish(job *freight.Job, miss float64) {
	share := 0.0
	if math.Abs(miss) > Noticeable {
		share = min(math.Abs(miss)/(job.Haul.Minutes+1), 1)
	}
	b.Surprise += (share - b.Surprise) / surpriseTrips
}

// Noticeable is the least delay, in minutes, that is a reason to think again.
const Noticeable = 1

// Climate returns the climate for a fleet of so many trucks.
func (b *Barometer) Climate(now float64, trucks int) Climate {
	return Climate{Flow: b.faded(now) / flowMinutes / float64(trucks), Surprise: b.Surprise}
}

// A Foresight is a learned value of where and when a truck ends up, which stands
// in for the orders that are not known yet; and of time in hand, which stands in
// for the delays. With no flow and no surprise it is nothing, and so is the zero value.
type Foresight struct {
	// Saturation is the flow at which the value of a truck's time is half its most.
	Saturation float64 `json:"saturation"`
	// Port and Terminal are how much more, or less, those trucks' time is worth than a region truck's.
	Port     float64 `json:"port"`
	Terminal float64 `json:"terminal"`
	// A truck is away until it could be back at a terminal. Each minute of that
	// costs Soon, and those beyond the first Horizon come to cost Late more.
	Soon    float64 `json:"soon"`
	Late    float64 `json:"late"`
	Horizon float64 `json:"horizon"`
	// Return is the share of the drive to a terminal that counts as time away,
	// and Remote is what a minute of it costs in itself.
	Return float64 `json:"return"`
	Remote float64 `json:"remote"`
	// Empty and Wait are the cost of a minute of empty driving and of waiting.
	Empty float64 `json:"empty"`
	Wait  float64 `json:"wait"`
	// Fade is the minutes ahead at which a trip's idle time counts half.
	Fade float64 `json:"fade"`
	// An order that is reached within Doubt × surprise × √(minutes ahead) of its
	// deadline may be late after all. Caution weighs that.
	Doubt   float64 `json:"doubt"`
	Caution float64 `json:"caution"`
}

// Weights returns the foresight's numbers, for training. None may be negative.
func (f *Foresight) Weights() []*float64 {
	return []*float64{
		&f.Saturation, &f.Port, &f.Terminal, &f.Soon, &f.Late, &f.Horizon, &f.Return, &f.Remote,
		&f.Empty, &f.Wait, &f.Fade, &f.Doubt, &f.Caution,
	}
}

// An outlook is a foresight for one truck in one climate.
type outlook struct {
	*Foresight
	foresees bool
	// demand scales the value of the truck's time, and doubt that of time in hand.
	demand, doubt float64
}

func (f *Foresight) under(c Climate, truck freight.Zone) outlook {
	if f == nil {
		return outlook{}
	}
	o := outlook{Foresight: f, doubt: f.Doubt * c.Surprise}
	if c.Flow > 0 && f.Saturation > 0 {
		o.demand = c.Flow * c.Flow / (c.Flow*c.Flow + f.Saturation*f.Saturation)
	}
	switch {
	case truck == freight.PortZone:
		o.demand *= f.Port
	case truck >= freight.FirstTerminalZone:
		o.demand *= f.Terminal
	}
	o.foresees = o.demand > 0 || o.doubt > 0
	return o
}

func (o *outlook) trip(job *freight.Job, trip *freight.Trip, now float64) float64 {
	arrival, cost := trip.Depart+trip.Empty.Minutes, 0.0
	wait := trip.Start - arrival
	if idle := o.Empty*trip.Empty.Minutes + o.Wait*wait; idle > 0 {
		cost = o.demand * idle * (o.Fade + 1) / (o.Fade + 1 + trip.Depart - now)
	}
	if o.doubt > 0 {
		// This is what rounding off the corner at the deadline adds to plain lateness.
		width := o.doubt * math.Sqrt(arrival-now+1)
		slack := job.Due - (trip.Measured - wait)
		if near := width - math.Abs(slack); near > 0 {
			cost += o.Caution * job.Priority * near * near / (4 * width)
		}
	}
	return cost
}

func (o *outlook) ending(rules *freight.Rules, truck *freight.State, now float64) float64 {
	const farthest, ramp = 600, 60 // minutes
	if o.demand == 0 {
		return 0
	}
	remote := min(rules.ToTerminal(truck.At).Minutes, farthest)
	if truck.Chassis {
		remote += freight.ChassisMinutes
	}
	away := max(truck.Free-now, 0) + o.Return*remote
	beyond := max(away-o.Horizon, 0)
	return o.demand * (o.Soon*away + o.Late*beyond*beyond/(beyond+ramp) + o.Remote*remote)
}
