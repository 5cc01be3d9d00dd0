// Package cvrp says what a capacitated routing problem is: its stops and limits,
// the distances between them, and whether some routes solve it.
//
// Nodes are numbered from 0, the depot. Every other node is a stop.
package cvrp

import "math"

// A Point is a position in the plane.
type Point struct{ X, Y float64 }

// Distance returns the length of the straight line to q.
func (p Point) Distance(q Point) float64 {
	dx, dy := p.X-q.X, p.Y-q.Y
	// The conversions forbid a fused multiply-add, so every processor gives the same bits.
	return math.Sqrt(float64(dx*dx) + float64(dy*dy))
}

// A Metric turns the straight line between two points into their distance.
type Metric int

// The metrics.
const (
	Exact Metric = iota
	// Rounded takes the nearest whole number, as most of CVRPLIB does.
	Rounded
	RoundedUp
)

// Between returns the distance between two points.
func (m Metric) Between(a, b Point) float64 {
	switch d := a.Distance(b); m {
	case Rounded:
		return math.Floor(d + 0.5)
	case RoundedUp:
		return math.Ceil(d)
	default:
		return d
	}
}

// A Problem asks for the shortest routes from one depot that visit each stop once.
// Its slices have an entry for each node, the depot first. Only Demands, Capacity
// and one of Points and Matrix are needed.
type Problem struct {
	Name   string
	Points []Point
	Metric Metric
	// Matrix, if set, holds the distances row by row, and Points only guide and
	// illustrate. It must be symmetric.
	Matrix []float64

	Demands  []int
	Capacity int
	// Decimals says that Demands and Capacity count tenths (1), hundredths (2) and
	// so on of the user's unit. Whole numbers add up exactly.
	Decimals int

	// Vehicles limits the number of routes, and MaxLength the distance of each. Zero is no limit.
	Vehicles  int
	MaxLength float64
	// MaxDuration limits each route's driving plus the Service at its stops. Zero is no limit.
	MaxDuration float64
	Service     []float64
	// Pace is the time that a unit of distance takes. Zero stands for 1.
	Pace float64

	// IDs name the nodes, and Districts label them.
	IDs, Districts []string
	// Places are the positions on the globe from which Points were projected, in kilometres.
	Places []LatLon
}

// Nodes returns the number of stops, plus one for the depot.
func (p *Problem) Nodes() int { return len(p.Demands) }

// Distance returns the distance between two nodes.
func (p *Problem) Distance(a, b int) float64 {
	if p.Matrix != nil {
		return p.Matrix[a*len(p.Demands)+b]
	}
	return p.Metric.Between(p.Points[a], p.Points[b])
}

// ServiceAt returns the time spent at a node.
func (p *Problem) ServiceAt(node int) float64 {
	if p.Service == nil {
		return 0
	}
	return p.Service[node]
}

// Duration returns the time that a route of some length takes, with its service.
func (p *Problem) Duration(length, service float64) float64 { return length*p.pace() + service }

func (p *Problem) pace() float64 {
	if p.Pace == 0 {
		return 1
	}
	return p.Pace
}

// Limited reports whether a route's length or duration has a limit.
func (p *Problem) Limited() bool { return p.MaxLength > 0 || p.MaxDuration > 0 }

// Reach returns how long a route may be that spends the given time on service.
func (p *Problem) Reach(service float64) float64 {
	reach := math.Inf(1)
	if p.MaxLength > 0 {
		reach = p.MaxLength
	}
	if p.MaxDuration > 0 {
		reach = min(reach, (p.MaxDuration-service)/p.pace())
	}
	return reach
}

// Quantity returns a demand or load in the user's unit.
func (p *Problem) Quantity(load int) float64 { return float64(load) / math.Pow10(p.Decimals) }
