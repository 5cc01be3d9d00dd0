package learned

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/internal/routenet"
	"github.com/dray-fleet/dray/internal/stream"
)

// A Decoding is a way to turn a network's probabilities into routes.
type Decoding string

// The decodings.
const (
	// Beam keeps Width likely and short tours at each stop.
	Beam Decoding = "beam"
	// Sample draws Width tours of each district, the first of them greedy, and keeps the best.
	Sample Decoding = "sample"
	// Greedy always takes the likeliest move.
	Greedy Decoding = "greedy"
)

// Limits and defaults.
const (
	MaxWidth             = 4096
	MaxFlatStops         = routenet.MaxStops // also the most in a district
	DefaultDistrictStops = 300
)

// Options vary [Solve]. The zero value is the default.
type Options struct {
	Model    Model
	Decoding Decoding // Beam if empty
	// Width is that of a beam, or the number of samples. Zero is [DefaultWidth].
	Width int
	// DistrictStops is the most stops that the district network routes at once.
	// Larger districts are split. Zero is DefaultDistrictStops.
	DistrictStops int
	// IgnoreLabels finds districts even if the problem has its own.
	IgnoreLabels bool
	// Flat has the district network route all the stops at once, without a hierarchy.
	Flat bool
	// NoRedraw stops when each district has been routed once, as the paper does.
	NoRedraw bool
	// Threads redraw districts side by side, with the same result. Zero is one.
	Threads int
	// Seed decides samples, and the districts that are found or redrawn.
	Seed uint64
}

// The streams of a seed.
const (
	divideStream = iota
	sampleStream
	redrawStream
)

// DefaultWidth returns the width for a problem: 200 up to 40 stops, 80 from 100 to
// about 2,000, and 5 at 30,000.
func DefaultWidth(stops int) int {
	stops = max(stops, 1)
	return max(1, min(200, max(80, 8000/stops), 150_000/stops))
}

// A Result is routes, and the districts in which they were made.
type Result struct {
	Routes cvrp.Routes
	// Districts hold the stops that were first routed together, in the order of their turns.
	Districts [][]int
}

// ErrNoPoints refuses a problem that has only a matrix of distances.
var ErrNoPoints = errors.New("the networks need the stops' coordinates, and this problem has only distances")

func (o *Options) complete(stops int) error {
	o.Decoding, o.Threads, o.DistrictStops = cmp.Or(o.Decoding, Beam), max(o.Threads, 1), cmp.Or(o.DistrictStops, DefaultDistrictStops)
	o.Model = Model{cmp.Or(o.Model.city, shipped().city), cmp.Or(o.Model.district, shipped().district)}
	switch {
	case !slices.Contains([]Decoding{Beam, Sample, Greedy}, o.Decoding):
		return fmt.Errorf("decoding %q is none of %s, %s and %s", o.Decoding, Beam, Sample, Greedy)
	case o.Width < 0 || o.Width > MaxWidth:
		return fmt.Errorf("width %d is not from 1 to %d", o.Width, MaxWidth)
	case o.DistrictStops < 1 || o.DistrictStops > MaxFlatStops:
		return fmt.Errorf("a district of %d stops is not from 1 to %d", o.DistrictStops, MaxFlatStops)
	case o.Flat && stops > MaxFlatStops:
		return fmt.Errorf("the flat network takes at most %d stops, and there are %d", MaxFlatStops, stops)
	}
	return nil
}

// Solve routes a problem. Equal arguments give equal routes on one kernel path. If ctx ends
// first, it returns that error, beside routes if every district has been routed once.
func Solve(ctx context.Context, p *cvrp.Problem, o Options) (Result, error) {
	if err := p.Validate(); err != nil {
		return Result{}, err
	}
	if p.Points == nil {
		return Result{}, ErrNoPoints
	}
	if err := o.complete(p.Nodes() - 1); err != nil || p.Nodes() == 1 {
		return Result{}, err
	}
	p, members := byAddress(p)
	o.Width = cmp.Or(o.Width, DefaultWidth(p.Nodes()-1))
	city := newDistrict(p, routenet.AllStops(p))
	if !o.Flat {
		if !o.IgnoreLabels {
			city.divideByLabel(p)
		}
		city.divide(p, o.DistrictStops, stream.New(o.Seed, stream.RouteDecoding, divideStream))
	}
	h := hierarchy{problem: p, options: o, legs: []*leg{{}}}
	h.decoding, h.rng = o.Decoding, stream.New(o.Seed, stream.RouteDecoding, sampleStream)
	err := h.route(ctx, city, nil)
	if err != nil {
		return Result{}, err
	}
	r := h.result()
	if city.parts != nil && !o.NoRedraw {
		r.Routes, err = redraw(ctx, p, r.Routes, o)
	}
	expand(r.Routes, members)
	expand(r.Districts, members)
	return r, err
}
