// Package nearby finds the points that lie near another, with a k-d tree.
package nearby

import (
	"cmp"
	"math"
	"slices"
)

// A Point is a position in space.
type Point = [3]float64

// A Tree holds numbered points. It never changes, so goroutines may share it.
type Tree struct {
	// nodes has the root of each subtree in the middle of its span.
	nodes []node
}

type node struct {
	at     Point
	number int32
	axis   uint8
}

// New returns a tree of the points, which are numbered from 0.
func New(points []Point) *Tree {
	nodes := make([]node, len(points))
	for i, at := range points {
		nodes[i] = node{at: at, number: int32(i)}
	}
	arrange(nodes)
	return &Tree{nodes}
}

func arrange(nodes []node) {
	if len(nodes) < 2 {
		return
	}
	axis, widest := uint8(0), 0.0
	for a := range uint8(len(Point{})) {
		low, high := math.Inf(1), math.Inf(-1)
		for i := range nodes {
			low, high = min(low, nodes[i].at[a]), max(high, nodes[i].at[a])
		}
		if high-low > widest {
			axis, widest = a, high-low
		}
	}
	slices.SortFunc(nodes, func(a, b node) int {
		return cmp.Or(cmp.Compare(a.at[axis], b.at[axis]), cmp.Compare(a.number, b.number))
	})
	middle := len(nodes) / 2
	nodes[middle].axis = axis
	arrange(nodes[:middle])
	arrange(nodes[middle+1:])
}

// Visit shows visit the points around a centre, roughly the nearest first, each with
// its squared distance. Visit answers with the squared distance within which it still
// wants points, which must not rise; it is shown every point that close.
func (t *Tree) Visit(centre Point, visit func(number int32, squared float64) (within float64)) {
	descend(t.nodes, &centre, math.Inf(1), visit)
}

func descend(nodes []node, centre *Point, within float64, visit func(int32, float64) float64) float64 {
	for len(nodes) > 0 {
		middle := len(nodes) / 2
		n, near, far := &nodes[middle], nodes[:middle], nodes[middle+1:]
		across := centre[n.axis] - n.at[n.axis]
		if across > 0 {
			near, far = far, near
		}
		if len(near) > 0 {
			within = descend(near, centre, within, visit)
		}
		if across*across > within {
			break
		}
		dx, dy, dz := centre[0]-n.at[0], centre[1]-n.at[1], centre[2]-n.at[2]
		if squared := dx*dx + dy*dy + dz*dz; squared <= within {
			within = visit(n.number, squared)
		}
		nodes = far
	}
	return within
}

// Nearest returns the nearest of the points that pass a test, and its squared distance,
// or -1 if none does. Ties go to the lowest number. A nil test passes all.
func (t *Tree) Nearest(centre Point, passes func(number int32) bool) (nearest int32, least float64) {
	nearest, least = -1, math.Inf(1)
	t.Visit(centre, func(number int32, squared float64) float64 {
		if (squared < least || number < nearest) && (passes == nil || passes(number)) {
			nearest, least = number, squared
		}
		return least
	})
	return nearest, least
}
