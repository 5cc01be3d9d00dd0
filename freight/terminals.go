package freight

import (
	"math"

	"github.com/dray-fleet/dray/internal/nearby"
)

// fewTerminals is how many are as quick to try in turn as to look up.
const fewTerminals = 6

// Space returns the point as a spatial index takes it.
func (p *Point) Space() nearby.Point { return nearby.Point{p.X, p.Y, p.Z} }

// Chart indexes the terminals, if they are many, which changes no result. [Compile] calls
// it; so should whoever else makes rules, once the terminals are final and before sharing them.
func (r *Rules) Chart() {
	if r.atlas = nil; len(r.Terminals) <= fewTerminals {
		return
	}
	points := make([]nearby.Point, len(r.Terminals))
	for i := range points {
		points[i] = r.Terminals[i].Space()
	}
	r.atlas = nearby.New(points)
}

// NearestTerminal returns the position of the terminal nearest to a stop as the crow flies, or Nobody.
func (r *Rules) NearestTerminal(from *Stop) int32 {
	if r.atlas != nil {
		nearest, _ := r.atlas.Nearest(from.Space(), nil)
		return nearest
	}
	nearest, least := int32(Nobody), math.Inf(1)
	for i := range r.Terminals {
		if h := from.haversine(&r.Terminals[i].Point); h < least {
			nearest, least = int32(i), h
		}
	}
	return nearest
}

// ToTerminal returns the leg from a stop to the terminal nearest to it, which is
// empty if there are no terminals.
func (r *Rules) ToTerminal(from *Stop) Leg {
	if nearest := r.NearestTerminal(from); nearest != Nobody {
		return r.Drive(from, &r.Terminals[nearest])
	}
	return r.Drive(from, from)
}

// detours shows try the terminals by which a truck might go from one stop to another.
// Try answers with the most minutes of driving, at the usual speed, that are still of interest.
func (r *Rules) detours(from, goal *Stop, try func(terminal int32) (minutes float64)) {
	if r.atlas == nil || r.Roads != nil {
		for i := range r.Terminals {
			try(int32(i))
		}
		return
	}
	// Two legs take no less than one of their joint length, which is at least twice the way from the middle.
	middle := nearby.Point{(from.X + goal.X) / 2, (from.Y + goal.Y) / 2, (from.Z + goal.Z) / 2}
	reach := math.Inf(1) // in radii of the earth
	r.atlas.Visit(middle, func(terminal int32, _ float64) float64 {
		// Straight through the earth is never longer, and far quicker to work out.
		if at := &r.Terminals[terminal].Point; 2*(math.Sqrt(from.haversine(at))+math.Sqrt(goal.haversine(at))) <= reach {
			reach = (driveKm(try(terminal)) + hair) / (detour * earthRadiusKm)
		}
		return reach * reach / 4
	})
}
