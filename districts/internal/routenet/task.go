// Package routenet is an attention encoder-decoder that builds vehicle routes one
// stop at a time. The city and district levels of package learned are two of them.
//
// The encoder reads every stop once. At each move the decoder lists the stops that
// the vehicle may serve next, takes a glimpse of them by attention, and points at
// one of them or at the depot. All that the network sees is measured from the depot
// and in units of the stops' spacing, so moving, turning or scaling a task changes nothing.
package routenet

import (
	"math"

	"github.com/dray-fleet/dray/districts/cvrp"
)

// MaxStops is the most stops in a task. Time and memory grow with their square.
const MaxStops = 5000

// A Point is a place on the plane.
type Point cvrp.Point

// To returns the distance to q.
func (p Point) To(q Point) float64 { return p.minus(q).length() }

func (p Point) minus(q Point) Point   { return Point{p.X - q.X, p.Y - q.Y} }
func (p Point) plus(q Point) Point    { return Point{p.X + q.X, p.Y + q.Y} }
func (p Point) times(k float64) Point { return Point{p.X * k, p.Y * k} }
func (p Point) dot(q Point) float64   { return p.X*q.X + p.Y*q.Y }
func (p Point) cross(q Point) float64 { return p.X*q.Y - p.Y*q.X }
func (p Point) length() float64       { return math.Sqrt(p.dot(p)) }

// direction returns p at length 1, or zero if p has no length.
func (p Point) direction() Point { return p.times(1 / (p.length() + 1e-9)) }

// Centroid returns the mean of at least one point.
func Centroid(points []Point) Point {
	var sum Point
	for _, p := range points {
		sum = sum.plus(p)
	}
	return sum.times(1 / float64(len(points)))
}

// A Task is from 1 to MaxStops stops to serve. A vehicle fresh from the depot must
// be able to serve any one of them.
type Task struct {
	Depot    Point
	Stops    []Point
	Demands  []float64
	Capacity float64
	// Limits, unless nil, is a problem whose limits on a route's length and duration
	// hold, by its own distances. Nodes are the stops' numbers in it.
	Limits *cvrp.Problem
	Nodes  []int
	// Exit, unless nil, is where the work goes on afterwards. The last vehicle then
	// need not go home, and the load that it has left is worth something.
	Exit *Point
	// Split lets a vehicle with any load left enter a stop that needs more: it
	// goes home empty, and another takes its place. Such stops are whole districts.
	Split bool
}

// AllStops returns the numbers of a problem's stops.
func AllStops(p *cvrp.Problem) []int {
	stops := make([]int, p.Nodes()-1)
	for i := range stops {
		stops[i] = i + 1
	}
	return stops
}

// TaskOf returns the task of serving some stops of a problem that has points.
func TaskOf(p *cvrp.Problem, stops []int) *Task {
	t := &Task{Depot: Point(p.Points[0]), Capacity: float64(p.Capacity), Nodes: stops}
	for _, stop := range stops {
		t.Stops, t.Demands = append(t.Stops, Point(p.Points[stop])), append(t.Demands, float64(p.Demands[stop]))
	}
	if p.Limited() {
		t.Limits = p
	}
	return t
}

// Spent is what a route has used of a problem's limits, and the node that it has reached.
type Spent struct {
	node            int
	length, service float64
}

func (s Spent) after(p *cvrp.Problem, node int) Spent {
	return Spent{node, s.length + p.Distance(s.node, node), s.service + p.ServiceAt(node)}
}

// returnable reports whether the vehicle gets home within the limits.
func (s Spent) returnable(p *cvrp.Problem) bool {
	return p.Fits(cvrp.Tally{Length: s.length + p.Distance(s.node, 0), Service: s.service})
}

// A Vehicle is on the road, or else at the depot and full, as the zero value is.
type Vehicle struct {
	Away  bool
	At    Point
	Load  float64 // what it can still deliver
	Spent Spent
}

// Home stands for the depot in a Tour.
const Home = -1

// A Tour serves all the stops of a task.
type Tour struct {
	Start  int     // which of the given vehicles began it
	Visits []int   // stops, and Home between routes; the last way home is left out
	End    Vehicle // at the last stop
	Length float64 // from the start to the last stop, plus the start's handicap
	Cost   float64 // Length, and the way home or the estimate of going on to the exit
}

// A Start is a vehicle with which a tour may begin, and the length driven so far.
type Start struct {
	Vehicle
	Handicap float64
}
