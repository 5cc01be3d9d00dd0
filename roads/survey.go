package roads

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// A block is the server's answer for a span.
type block struct {
	span
	figures
}

// blockOf returns roads that are known as if the server had just given them.
func blockOf(known *freight.Roads) *block {
	positions := make([]position, len(known.Sites))
	for i, site := range known.Sites {
		positions[i] = positionOf(site)
	}
	return &block{span{positions, positions}, figures{known.Legs, make([]float64, 2*len(positions))}}
}

type figures struct {
	// Legs are row by row, as the server gave them: some may be negative.
	Legs []freight.Leg
	// Snaps holds the metres from each of the span's positions to its road.
	Snaps []float64
}

// A survey is what is known so far of the legs between some places.
type survey struct {
	places *index[position]
	legs   []freight.Leg
	known  []bool
	snaps  []float64
}

func newSurvey(places *index[position]) *survey {
	n := len(places.keys)
	return &survey{places, make([]freight.Leg, n*n), make([]bool, n*n), make([]float64, n)}
}

// shared yields each leg that a span shares with the survey, as its offset in each.
func (s *survey) shared(sp span) func(yield func(theirs, ours int) bool) {
	return func(yield func(int, int) bool) {
		type pair struct{ theirs, ours int }
		var columns []pair
		for j, p := range sp.To {
			if to, ok := s.places.numbers[p]; ok {
				columns = append(columns, pair{j, to})
			}
		}
		for i, p := range sp.From {
			from, ok := s.places.numbers[p]
			if !ok {
				continue
			}
			for _, column := range columns {
				if !yield(i*len(sp.To)+column.theirs, from*len(s.snaps)+column.ours) {
					return
				}
			}
		}
	}
}

// overlaps reports whether a span holds any leg of the survey.
func (s *survey) overlaps(sp span) bool {
	for range s.shared(sp) {
		return true
	}
	return false
}

// add takes in a block, which overrules those before it.
func (s *survey) add(b *block) {
	for theirs, ours := range s.shared(b.span) {
		s.legs[ours], s.known[ours] = b.Legs[theirs], true
	}
	for i, p := range b.positions() {
		if place, ok := s.places.numbers[p]; ok {
			s.snaps[place] = max(s.snaps[place], b.Snaps[i])
		}
	}
}

// gaps returns spans of at most size by size that cover every unknown leg. Rows
// that lack about as much share requests, so new places, which lack everything,
// do not cause the legs among old ones to be fetched again.
func (s *survey) gaps(size int) (spans []span) {
	n := len(s.snaps)
	lacks := make([]int, n)
	for cell, known := range s.known {
		if !known {
			lacks[cell/n]++
		}
	}
	var rows []int
	for row := range n {
		if lacks[row] > 0 {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int { return cmp.Compare(lacks[b], lacks[a]) })
	for len(rows) > 0 {
		var from, to []position
		for _, row := range rows[:min(size, len(rows))] {
			if 2*lacks[row] <= lacks[rows[0]] {
				break
			}
			from = append(from, s.places.keys[row])
		}
		for column, p := range s.places.keys {
			if slices.ContainsFunc(rows[:len(from)], func(row int) bool { return !s.known[row*n+column] }) {
				to = append(to, p)
			}
		}
		for part := range slices.Chunk(to, size) {
			spans = append(spans, span{from, part})
		}
		rows = rows[len(from):]
	}
	return spans
}

// roads returns the finished survey. OSRM now and then gives a negative figure
// for a road that exists; the estimate takes its place, and the source says so.
func (s *survey) roads(source string) *freight.Roads {
	estimate, mended := s.places.estimator(), 0
	roads := s.places.roads(func(from, to int) freight.Leg {
		leg := s.legs[from*len(s.snaps)+to]
		if leg.Km < 0 || leg.Minutes < 0 {
			mended++
		}
		if leg.Km < 0 {
			leg.Km = estimate(from, to)
		}
		if leg.Minutes < 0 {
			leg.Minutes = freight.DriveMinutes(leg.Km)
		}
		return leg
	})
	if roads.Source = source; mended > 0 {
		roads.Source += fmt.Sprintf(" with %d of its legs estimated", mended)
	}
	return roads
}
