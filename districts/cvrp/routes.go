package cvrp

import (
	"fmt"
	"strconv"
	"strings"
)

// Routes list the stops of each vehicle in order, without the depot at either end.
type Routes [][]int

// A Tally sums up one route.
type Tally struct {
	Length, Service float64
	Load            int
}

// Tally sums up a route whose stops exist.
func (p *Problem) Tally(route []int) Tally {
	var t Tally
	at := 0
	for _, stop := range route {
		t.Length += p.Distance(at, stop)
		t.Service += p.ServiceAt(stop)
		t.Load += p.Demands[stop]
		at = stop
	}
	t.Length += p.Distance(at, 0)
	return t
}

// Length returns the total length of routes whose stops exist. It checks nothing: see [Problem.Score].
func (p *Problem) Length(routes Routes) float64 {
	total := 0.0
	for _, route := range routes {
		total += p.Tally(route).Length
	}
	return total
}

// tolerance is the share by which rounding may carry a route over its limit.
const tolerance = 1e-9

// Fits reports whether a vehicle can drive a route with this tally.
func (p *Problem) Fits(t Tally) bool {
	return t.Load <= p.Capacity && t.Length <= p.Reach(t.Service)*(1+tolerance)
}

// Score returns the total length of routes that visit every stop once and keep
// every limit. For any others it returns an error that lists what is wrong.
func (p *Problem) Score(routes Routes) (float64, error) {
	var faults Faults
	routeOf := make([]int, p.Nodes())
	used := 0
	for r, route := range routes {
		known := true
		for _, stop := range route {
			switch {
			case stop < 1 || stop >= p.Nodes():
				faults.Addf("route %d visits stop %d, but the stops are 1 to %d", r+1, stop, p.Nodes()-1)
				known = false
			case routeOf[stop] != 0:
				faults.Addf("%s is visited in route %d and again in route %d", p.Stop(stop), routeOf[stop], r+1)
			default:
				routeOf[stop] = r + 1
			}
		}
		if len(route) > 0 {
			used++
		}
		if known {
			if t := p.Tally(route); !p.Fits(t) {
				faults.Addf("route %d %s", r+1, p.excess(t))
			}
		}
	}
	if p.Vehicles > 0 && used > p.Vehicles {
		faults.Addf("there are %d routes for %d vehicles", used, p.Vehicles)
	}
	for stop := 1; stop < p.Nodes(); stop++ {
		if routeOf[stop] == 0 {
			faults.Addf("%s is not visited", p.Stop(stop))
		}
	}
	if err := faults.Err(); err != nil {
		return 0, err
	}
	return p.Length(routes), nil
}

// excess says which limit a route breaks.
func (p *Problem) excess(t Tally) string {
	switch {
	case t.Load > p.Capacity:
		return fmt.Sprintf("carries %s, above the capacity of %s", p.amount(t.Load), p.amount(p.Capacity))
	case p.MaxLength > 0 && t.Length > p.MaxLength:
		return fmt.Sprintf("is %.8g long, above the limit of %.8g", t.Length, p.MaxLength)
	}
	return fmt.Sprintf("takes %.8g with its service, above the limit of %.8g", p.Duration(t.Length, t.Service), p.MaxDuration)
}

func (p *Problem) amount(load int) string { return strconv.FormatFloat(p.Quantity(load), 'f', -1, 64) }

// Stop names a node for a message.
func (p *Problem) Stop(node int) string {
	switch {
	case node == 0:
		return "the depot"
	case p.IDs != nil:
		return fmt.Sprintf("stop %d (id %q)", node, p.IDs[node])
	}
	return fmt.Sprintf("stop %d", node)
}

// Faults gathers what is wrong with some input, so that it can all be said at once.
type Faults struct {
	lines []string
	count int
}

// Addf notes a fault.
func (f *Faults) Addf(format string, args ...any) {
	const shown = 20
	if f.count++; f.count <= shown {
		f.lines = append(f.lines, fmt.Sprintf(format, args...))
	}
}

// Err returns the faults as one error, or nil if there are none.
func (f *Faults) Err() error {
	list := strings.Join(f.lines, "\n  ")
	switch {
	case f.count == 0:
		return nil
	case f.count == 1:
		return fmt.Errorf("%s", list)
	case f.count > len(f.lines):
		list += fmt.Sprintf("\n  and %d more", f.count-len(f.lines))
	}
	return fmt.Errorf("%d faults:\n  %s", f.count, list)
}
