package dayfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/freight"
)

// AddUnknown adds the unknown places to a places table for the planner to complete,
// and returns how many were new. It creates the file if need be, with the orders'
// separator, and leaves every row that is there as it is.
func (im *Import) AddUnknown(path string, mapping Mapping) (added int, err error) {
	if len(im.Unknown) == 0 {
		return 0, nil
	}
	var header []string
	for _, part := range []int{namePart, latPart, lonPart, zonePart, servicePart, opensPart, closesPart, handlingPart} {
		header = append(header, cmp.Or(mapping.Places.Columns[placeParts[part][0]], placeParts[part][0]))
	}
	if err := table.Create(path, header, cmp.Or(im.separator, ',')); err != nil {
		return 0, err
	}
	s, err := openSheet(path, placesLayout, &mapping)
	if err != nil {
		return 0, err
	}
	feeds := s.bindings[0].feeds
	if feeds[namePart].column < 0 {
		return 0, errors.New(s.file + ": the header has no column for names")
	}
	listed := map[string]bool{}
	for _, r := range s.Rows {
		listed[placeKey(feeds[namePart].text(r))] = true
	}
	var rows [][]any
	for _, p := range im.Unknown {
		if key := placeKey(p.Name); !listed[key] {
			listed[key] = true
			rows = append(rows, placeCells(p, feeds, len(s.Header.Cells)))
		}
	}
	if len(rows) == 0 {
		return 0, nil
	}
	return len(rows), s.Append(path, rows)
}

func placeCells(p freight.Place, feeds []*feed, width int) []any {
	parts := [len(placeParts)]any{namePart: p.Name, zonePart: p.Zone, servicePart: string(p.Service)}
	if !math.IsNaN(p.Lat + p.Lon) {
		parts[latPart], parts[lonPart], parts[latLonPart] = p.Lat, p.Lon, fmt.Sprintf("%v, %v", p.Lat, p.Lon)
	}
	cells := make([]any, width)
	for part, f := range feeds {
		if f.column >= 0 {
			cells[f.column] = parts[part]
		}
	}
	return cells
}
