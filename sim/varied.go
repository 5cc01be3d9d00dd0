package sim

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/stream"
)

// Varied is a [Source] of days that differ in size, load, fleet mix, geography,
// notice and rules, for training a policy that holds up on days unlike the thesis's.
type Varied struct{}

// Generate implements [Source].
func (Varied) Generate(seed uint64) (*freight.Day, error) {
	rng := stream.New(seed, stream.Demand)
	if rng.Float64() < 0.2 {
		return factoryDay(rng), nil
	}
	s := Scenario{Number: []int{1, 2, 2, 2, 3, 3, 4, 4, 4, 4}[rng.IntN(10)]}
	if rng.Float64() < 0.5 {
		return s.Generate(seed)
	}
	s.NoEarliest, s.NoTerminals = rng.Float64() < 0.15, rng.Float64() < 0.25
	if rng.Float64() < 0.5 {
		s.Notice = new(60 + 240*rng.Float64())
	}
	day, err := s.Generate(seed)
	if err != nil {
		return nil, err
	}
	// Thin out the trucks or the orders. The last truck, a port truck, can do anything, and stays.
	share := 0.3 * rng.Float64()
	if last := day.Trucks[len(day.Trucks)-1].ID; rng.IntN(2) == 0 {
		day.Trucks = slices.DeleteFunc(day.Trucks, func(t freight.Truck) bool { return rng.Float64() < share && t.ID != last })
	} else {
		day.Orders = slices.DeleteFunc(day.Orders, func(freight.Order) bool { return rng.Float64() < share })
	}
	if rng.Float64() < 0.4 {
		addRules(day, rng)
	}
	return day, nil
}

// addRules gives a day some of the rules that a haulier's has, and fewer orders to match.
func addRules(day *freight.Day, rng *rand.Rand) {
	sometimes := func(high float64) float64 { return max(0, uniform(rng, -high/2, high)) }
	if rng.Float64() < 0.8 {
		day.Rules.LatenessDoubles = 60
	}
	if rng.Float64() < 0.7 {
		day.Rules.Hours = freight.EUHours
		share := uniform(rng, 0.1, 0.4)
		day.Orders = slices.DeleteFunc(day.Orders, func(freight.Order) bool { return rng.Float64() < share })
	}
	shifts, skilled, urgent, hard := rng.IntN(2) == 0, sometimes(0.2), sometimes(0.4), sometimes(0.3)
	for i := range day.Trucks {
		t := &day.Trucks[i]
		if shifts && i < len(day.Trucks)-1 {
			t.Start = uniform(rng, 240, 600)
			t.End = new(t.Start + uniform(rng, 660, 900))
		}
		if rng.IntN(2) == 0 {
			t.Skills = []string{"reefer"}
		}
	}
	for i := range day.Orders {
		o := &day.Orders[i]
		if rng.Float64() < skilled {
			o.Skills = []string{"reefer"}
		}
		if rng.Float64() < urgent {
			o.Priority = new([]float64{0.3, 2, 3, 5, 10}[rng.IntN(5)])
		}
		if rng.Float64() < hard {
			o.Cutoff = new(o.Deadline + sometimes(120))
		}
	}
}

// factoryDay is a day of shuttling between a few dozen sites, some far busier
// than others. Orders come in bursts, are known a few hours ahead, may start at
// once, and can be up to three times what the fleet can do.
func factoryDay(rng *rand.Rand) *freight.Day {
	between := func(low, high float64) float64 { return uniform(rng, low, high) }
	spread := between(0.03, 0.25) // degrees
	sites := make([]freight.Place, 5+rng.IntN(50))
	for i := range sites {
		sites[i] = freight.Place{
			Lat: 45 + spread*rng.NormFloat64(), Lon: 10 + spread*rng.NormFloat64(),
			Zone: freight.Region, Service: freight.Decoupling,
		}
	}
	skew := between(1, 4)
	site := func() int { return int(math.Pow(rng.Float64(), skew) * float64(len(sites))) }

	day := &freight.Day{Terminals: sites[:1]}
	for i := range 3 + rng.IntN(18) {
		day.Trucks = append(day.Trucks, freight.Truck{ID: "T" + strconv.Itoa(i+1), Type: freight.Region, Home: sites[0]})
	}
	span, notice, handling := between(600, 1400), between(90, 300), between(2, 30)
	budget := between(0.5, 2) * span * float64(len(day.Trucks))
	turn := rng.IntN(len(sites)) // so that the busy origins are not always the busy destinations
	for budget > 0 && len(day.Orders) < 400 {
		from, to, release := sites[site()], sites[(site()+turn)%len(sites)], span*rng.Float64()
		a, b := freight.PointAt(from.Lat, from.Lon), freight.PointAt(to.Lat, to.Lon)
		drive := freight.DriveMinutes(a.Km(&b))
		for range 1 + int(rng.ExpFloat64()) {
			o := freight.Order{
				ID: "O" + strconv.Itoa(len(day.Orders)+1), Origin: from, Destination: to,
				Release: release, Earliest: release, Handling: 20 + handling*rng.ExpFloat64(),
			}
			o.Deadline = release + max(0, notice-drive-o.Handling)
			day.Orders = append(day.Orders, o)
			budget -= drive + o.Handling
		}
	}
	return day
}
