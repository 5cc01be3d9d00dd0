package routefile

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/dayfile/table"
)

// headers lists the fields of a table of stops, and the columns that feed them unasked.
var headers = map[string][]string{
	"id":       {"id", "stop_id", "stop"},
	"lat":      {"lat", "latitude"},
	"lon":      {"lon", "longitude", "lng", "long"},
	"lat_lon":  {"lat_lon"},
	"x":        {"x"},
	"y":        {"y"},
	"demand":   {"demand", "quantity"},
	"district": {"district"},
	"service":  {"service_time", "service_minutes", "service"},
}

// A source is the column that feeds a field, or else a constant.
type source struct {
	column   int
	constant string
	parser   *table.Parser
}

// A sheet is a table whose columns have been matched to fields.
type sheet struct {
	*table.Table
	sources map[string]source
}

func (s *sheet) has(fields ...string) bool {
	return !slices.ContainsFunc(fields, func(field string) bool { return s.sources[field].parser == nil })
}

func (s *sheet) text(row table.Row, field string) string {
	if from := s.sources[field]; from.constant != "" || from.parser == nil {
		return from.constant
	}
	return row.Cell(s.sources[field].column)
}

func readSheet(r io.Reader, o TableOptions) (*sheet, error) {
	fields := slices.Sorted(maps.Keys(headers))
	names, constants := maps.Clone(headers), map[string]string{}
	mapped := map[string]bool{}
	for _, entry := range o.Map {
		field, value, _ := strings.Cut(entry, "=")
		field, constant := strings.CutSuffix(strings.ToLower(strings.TrimSpace(field)), ":")
		if value = strings.TrimSpace(value); value == "" || headers[field] == nil {
			return nil, fmt.Errorf("the mapping %q must be FIELD=COLUMN or FIELD:=VALUE, for one of %s", entry, strings.Join(fields, ", "))
		}
		if names[field], mapped[field] = []string{value}, !constant; constant {
			names[field], constants[field] = nil, value
		}
	}
	// Positions that are named outrank those that are found.
	if mapped["x"] || mapped["y"] {
		names["lat"], names["lon"], names["lat_lon"] = nil, nil, nil
		if mapped["lat"] || mapped["lon"] || mapped["lat_lon"] {
			return nil, errors.New("--map names both x and y, and latitudes and longitudes; keep one pair")
		}
	} else if mapped["lat_lon"] && !mapped["lat"] && !mapped["lon"] {
		names["lat"], names["lon"] = nil, nil
	}
	options := table.Options{Sheet: o.Sheet, Subject: "stops", Decimal: o.Decimal}
	for _, field := range fields {
		options.Expect = append(options.Expect, names[field]...)
	}
	t, err := table.Read(r, options)
	if err != nil {
		return nil, err
	}
	s := &sheet{t, map[string]source{}}
	columns := map[string]int{}
	var figures []int
	for _, field := range fields {
		column, err := s.find(names[field])
		switch {
		case err != nil:
			return nil, err
		case column >= 0:
			if columns[field] = column; field != "id" && field != "district" && field != "lat_lon" {
				figures = append(figures, column)
			}
		case mapped[field]:
			return nil, s.lacks(fmt.Sprintf("column %q", names[field][0]), "")
		}
	}
	for field, column := range columns {
		s.sources[field] = source{column: column, parser: t.Parser(column, figures...)}
	}
	for field, value := range constants {
		s.sources[field] = source{constant: value, parser: t.Parser(-1)}
	}
	return s, s.check()
}

// find returns the column with the first of some names that the table has, or -1.
func (s *sheet) find(names []string) (int, error) {
	for _, name := range names {
		if column, err := s.Column(name); err != nil || column >= 0 {
			return column, err
		}
	}
	return -1, nil
}

func (s *sheet) onGlobe() bool { return s.has("lat", "lon") || s.has("lat_lon") }

func (s *sheet) check() error {
	switch {
	case !s.onGlobe() && !s.has("x", "y"):
		return s.lacks("pair of columns lat and lon, or x and y", "; name yours with --map lat=COLUMN --map lon=COLUMN")
	case !s.has("demand"):
		return s.lacks("column demand", "; name yours with --map demand=COLUMN, or give every stop the same with --map demand:=1")
	}
	return nil
}

func (s *sheet) lacks(what, advice string) error {
	return fmt.Errorf("there is no %s among %.300q%s", what, strings.Join(s.Header.Cells, ", "), advice)
}
