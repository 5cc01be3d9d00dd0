package roads

import (
	"cmp"
	"errors"
	"path/filepath"

	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/freight"
)

// A Matrix is a directed matrix in CSV or XLSX files, by place name.
//
// A file in long form has a row for each leg: from, to, time and perhaps
// distance. One in square form has a row for each origin and a column for each
// destination. A cell that is empty, null, negative, or 9,999 minutes or
// kilometres or more, means no road.
type Matrix struct {
	// Times.File is required. Without Distances.File or Distances.Sheet, distances
	// come from a column beside the times, or else are estimated.
	Times, Distances Figures
	// From and To name the long form's columns of places, if their names are unusual.
	From, To string
	// NoRoad, if not 0, is a further figure that marks no road, as the cells write it.
	NoRoad float64
	// Decimal settles cells such as 1,234.
	Decimal table.Decimal
}

// Figures says where times or distances are found.
type Figures struct {
	File, Sheet string
	// Column names the long form's column, if its name is unusual.
	Column string
	// Unit is seconds, minutes or hours, or metres, km or miles. It is needed unless
	// the column's header, or the square's corner cell, states it.
	Unit string
}

// Roads returns the legs between the sites. Any other places in the files are passed over.
func (m Matrix) Roads(sites []freight.Site) (*freight.Roads, error) {
	places, err := namedPlaces(sites)
	if err != nil {
		return nil, err
	}
	s, err := m.open(m.Times.File, m.Times.Sheet, "times")
	if err != nil {
		return nil, err
	}
	minutes, err := s.read(places, duration, m.Times)
	if err != nil {
		return nil, err
	}
	source := filepath.Base(m.Times.File)
	if m.Distances.File != "" || m.Distances.Sheet != "" {
		if s, err = m.open(cmp.Or(m.Distances.File, m.Times.File), m.Distances.Sheet, "distances"); err != nil {
			return nil, err
		}
		if s.path != m.Times.File {
			source += " and " + filepath.Base(s.path)
		}
	} else if !s.long() && m.Distances != (Figures{}) {
		return nil, s.blame(errors.New("a square holds times only; its distances need a file or sheet of their own"))
	}
	km := places.estimator()
	if m.Distances != (Figures{}) || s.hasDistances() {
		distances, err := s.read(places, distance, m.Distances)
		if err != nil {
			return nil, err
		}
		km = distances.at
	} else {
		source += " with estimated distances"
	}
	roads := places.roads(func(from, to int) freight.Leg { return freight.Leg{Minutes: minutes.at(from, to), Km: km(from, to)} })
	roads.Source = source
	return roads, nil
}

// namedPlaces numbers the sites by name, which must tell them apart.
func namedPlaces(sites []freight.Site) (*index[string], error) {
	places, err := newIndex(sites, func(s freight.Site) string { return table.Name(s.Name) })
	if err != nil {
		return nil, err
	}
	var f faults
	for i, site := range sites {
		if first := places.first[places.of[i]]; places.keys[places.of[i]] == "" {
			f.blame(site, "%s has no name, so a matrix cannot list it", describe(site))
		} else if positionOf(first) != positionOf(site) {
			f.blame(site, "%s and %s share a name, so a matrix cannot tell them apart", describe(first), describe(site))
		}
	}
	return places, f.err()
}
