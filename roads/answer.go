package roads

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/dray-fleet/dray/freight"
)

const checkURL = "the URL must be the part before /table/v1, with only options that the server knows"

// An answer is the table service's response.
type answer struct {
	Code, Message string
	// Durations are in seconds and Distances in metres; nil means no road.
	Durations, Distances  [][]*float64
	Sources, Destinations []waypoint
}

// A waypoint is the spot on a road that stands in for a position.
type waypoint struct {
	// Location is a longitude and a latitude.
	Location []float64
}

// A strayError is a position for which the server finds no road.
type strayError struct{ position position }

func (strayError) Error() string { return "OSRM finds no road near a place" }

var errSomeStray = errors.New("OSRM finds no road near one of the places (NoSegment); check that its map covers them")

func readAnswer(body []byte, sp span) (*block, error) {
	var a answer
	if json.Unmarshal(body, &a, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true)) != nil || a.Code == "" {
		return nil, &ServerError{Problem: "did not answer as OSRM does; " + checkURL}
	}
	if a.Code != "Ok" {
		return nil, a.refusal(sp)
	}
	if !a.fits(sp) {
		return nil, &ServerError{Problem: fmt.Sprintf("did not send the %d by %d durations and distances that were asked for, with their waypoints", len(sp.From), len(sp.To))}
	}
	b := &block{span: sp}
	for i, row := range a.Durations {
		for j, seconds := range row {
			leg := freight.NoRoad()
			if metres := a.Distances[i][j]; seconds != nil && metres != nil {
				leg = freight.Leg{Minutes: *seconds / 60, Km: *metres / 1000}
			}
			b.Legs = append(b.Legs, leg)
		}
	}
	positions := sp.positions()
	for i, w := range slices.Concat(a.Sources, a.Destinations) {
		b.Snaps = append(b.Snaps, w.metresFrom(positions[i]))
	}
	return b, nil
}

func (a *answer) fits(sp span) bool {
	cells := func(rows [][]*float64) bool {
		return len(rows) == len(sp.From) && !slices.ContainsFunc(rows, func(row []*float64) bool { return len(row) != len(sp.To) })
	}
	ends := func(points []waypoint, count int) bool {
		return len(points) == count && !slices.ContainsFunc(points, func(w waypoint) bool { return len(w.Location) != 2 })
	}
	return cells(a.Durations) && cells(a.Distances) && ends(a.Sources, len(sp.From)) && ends(a.Destinations, len(sp.To))
}

// metresFrom returns the straight distance to a position. Older servers do not state it.
func (w waypoint) metresFrom(p position) float64 {
	const earthRadius = 6_371_000
	a, b := freight.PointAt(p.degrees()), freight.PointAt(w.Location[1], w.Location[0])
	return earthRadius * math.Hypot(math.Hypot(a.X-b.X, a.Y-b.Y), a.Z-b.Z)
}

// refusal explains an error code.
func (a *answer) refusal(sp span) error {
	problem := "refused with a code that OSRM does not document"
	switch a.Code {
	case "TooBig":
		return fmt.Errorf("OSRM refuses a table of %d by %d (TooBig); lower the table size, or raise the server's --max-table-size", len(sp.From), len(sp.To))
	case "NoSegment":
		var i uint
		positions := sp.positions()
		if _, err := fmt.Sscanf(a.Message, "Could not find a matching segment for coordinate %d", &i); err == nil && i < uint(len(positions)) {
			return strayError{positions[i]}
		}
		return errSomeStray
	case "NoTable":
		problem = "found no routes at all (NoTable); check that its map covers the places"
	case "NotImplemented":
		problem = "cannot give a table with distances (NotImplemented); upgrade it, or prepare its map with osrm-contract"
	case "InvalidUrl", "InvalidService", "InvalidVersion", "InvalidQuery", "InvalidOptions", "InvalidValue":
		problem = fmt.Sprintf("did not accept the request (%s); %s", a.Code, checkURL)
	}
	return &ServerError{Problem: problem}
}
