package cvrp

import (
	"errors"
	"fmt"
	"math"
)

// Limits on a problem.
const (
	MaxStops = 1_000_000
	// MaxFigure bounds each coordinate, distance, demand and time, so that no sum overflows.
	MaxFigure = 1e12
)

// Validate returns an error if the problem is malformed, or if a simple count shows
// that it has no solution. The rest of the package takes a valid problem for granted.
func (p *Problem) Validate() error {
	if err := p.validateShape(); err != nil {
		return err
	}
	if err := p.validateFigures(); err != nil {
		return err
	}
	return p.validateLimits()
}

func (p *Problem) validateShape() error {
	n := p.Nodes()
	switch {
	case n == 0:
		return errors.New("there is no depot")
	case n-1 > MaxStops:
		return fmt.Errorf("there are %d stops; the limit is %d", n-1, MaxStops)
	case p.Points == nil && p.Matrix == nil:
		return errors.New("there are neither points nor a matrix of distances")
	case p.Matrix != nil && len(p.Matrix) != n*n:
		return fmt.Errorf("the matrix has %d cells for %d nodes", len(p.Matrix), n)
	}
	return errors.Join(sized("points", p.Points, n), sized("service times", p.Service, n),
		sized("ids", p.IDs, n), sized("districts", p.Districts, n), sized("places", p.Places, n))
}

func sized[T any](name string, list []T, nodes int) error {
	if list != nil && len(list) != nodes {
		return fmt.Errorf("there are %d %s for %d nodes", len(list), name, nodes)
	}
	return nil
}

// sound is false for NaN too.
func sound(figure float64) bool { return figure >= 0 && figure <= MaxFigure }

func (p *Problem) validateFigures() error {
	var faults Faults
	within := func(node int, name string, figure float64) {
		if sound(figure) {
			return
		}
		if node >= 0 {
			name += " of " + p.Stop(node)
		}
		faults.Addf("the %s is %v; it must be from 0 to %g", name, figure, MaxFigure)
	}
	if p.Capacity < 1 || p.Capacity > MaxFigure {
		faults.Addf("the capacity is %s; it must be above 0 and at most %g", p.amount(p.Capacity), p.Quantity(MaxFigure))
	}
	within(-1, "number of vehicles", float64(p.Vehicles))
	within(-1, "limit on length", p.MaxLength)
	within(-1, "limit on duration", p.MaxDuration)
	within(-1, "pace", p.Pace)
	if p.Demands[0] != 0 || p.ServiceAt(0) != 0 {
		faults.Addf("the depot has a demand of %s and a service time of %v; both must be 0", p.amount(p.Demands[0]), p.ServiceAt(0))
	}
	n := p.Nodes()
	for node := range n {
		within(node, "demand", p.Quantity(p.Demands[node]))
		within(node, "service time", p.ServiceAt(node))
		if p.Points != nil && !sound(max(math.Abs(p.Points[node].X), math.Abs(p.Points[node].Y))) {
			faults.Addf("%s is at %v; coordinates must be within %g of 0", p.Stop(node), p.Points[node], MaxFigure)
		}
		for other := 0; p.Matrix != nil && other <= node; other++ {
			switch there, back := p.Distance(node, other), p.Distance(other, node); {
			case !sound(there) || node == other && there != 0:
				faults.Addf("the distance from %s to %s cannot be %v", p.Stop(node), p.Stop(other), there)
			case there != back:
				faults.Addf("from %s to %s is %v, and back is %v; asymmetric distances are not supported", p.Stop(node), p.Stop(other), there, back)
			}
		}
	}
	return faults.Err()
}

func (p *Problem) validateLimits() error {
	var faults Faults
	total, large, service := 0, 0, 0.0
	for stop := 1; stop < p.Nodes(); stop++ {
		alone := p.Tally([]int{stop})
		if alone.Load > p.Capacity {
			faults.Addf("%s has a demand of %s, above the capacity of %s", p.Stop(stop), p.amount(alone.Load), p.amount(p.Capacity))
		} else if !p.Fits(alone) {
			faults.Addf("%s is out of reach: a route to it alone %s", p.Stop(stop), p.excess(alone))
		}
		total, service = total+alone.Load, service+alone.Service
		if 2*alone.Load > p.Capacity {
			large++
		}
	}
	if err := faults.Err(); err != nil || p.Vehicles == 0 {
		return err
	}
	switch least := (total + p.Capacity - 1) / p.Capacity; {
	case least > p.Vehicles:
		return fmt.Errorf("a total demand of %s needs at least %d vehicles of capacity %s, and the limit is %d", p.amount(total), least, p.amount(p.Capacity), p.Vehicles)
	case large > p.Vehicles:
		return fmt.Errorf("%d stops each fill more than half a vehicle, and the limit is %d vehicles", large, p.Vehicles)
	case p.MaxDuration > 0 && service > p.MaxDuration*float64(p.Vehicles)*(1+tolerance):
		return fmt.Errorf("service alone takes %.8g, which is more than %d vehicles have in %.8g each", service, p.Vehicles, p.MaxDuration)
	}
	return nil
}
