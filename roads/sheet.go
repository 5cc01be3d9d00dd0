package roads

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/dayfile/table"
)

// The usual names of the long form's columns of places.
var (
	fromHeaders = placeHeaders("from", "origin", "source")
	toHeaders   = placeHeaders("to", "destination", "target")
)

func placeHeaders(titles ...string) (names []string) {
	for _, title := range titles {
		names = append(names, title, title+" id", title+" name", title+" place")
	}
	return names
}

// A sheet is the table in one of a matrix's files.
type sheet struct {
	*table.Table
	matrix *Matrix
	path   string
	// from and to are the long form's columns of places, or -1.
	from, to int
}

func (m *Matrix) open(path, name, subject string) (*sheet, error) {
	expect := slices.Concat([]string{m.From, m.To, m.Times.Column, m.Distances.Column}, fromHeaders, toHeaders, duration.headers(), distance.headers())
	t, err := table.Load(path, table.Options{Expect: expect, Sheet: name, Subject: subject, Decimal: m.Decimal})
	if err != nil {
		return nil, err
	}
	// A title such as "Minutes" above a square looks like a header of the long form.
	for len(t.Rows) > 0 && isTitle(t.Header) {
		t.Header, t.Rows = t.Rows[0], t.Rows[1:]
	}
	s := &sheet{Table: t, matrix: m, path: path}
	if s.from, err = s.column("from", m.From, fromHeaders); err == nil {
		s.to, err = s.column("to", m.To, toHeaders)
	}
	return s, s.blame(err)
}

// isTitle reports whether a row has only one cell with something in it.
func isTitle(row table.Row) bool { return !slices.ContainsFunc(row.Cells[firstFilled(row)+1:], filled) }

func firstFilled(row table.Row) int { return slices.IndexFunc(row.Cells, filled) }

func filled(cell string) bool { return cell != "" }

// blame puts the file's name before an error, if there is one.
func (s *sheet) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", s.path, err)
}

// heading returns the start of the header, for messages.
func (s *sheet) heading() string { return fmt.Sprintf("%.200q", strings.Join(s.Header.Cells, ", ")) }

// column returns the column with the given name, which must exist, or without a
// name the one that has a usual name, or -1.
func (s *sheet) column(role, name string, usual []string) (int, error) {
	if name != "" {
		usual = []string{name}
	}
	found := -1
	for _, candidate := range usual {
		switch i, err := s.Column(candidate); {
		case err != nil:
			return -1, err
		case i >= 0 && found >= 0 && i != found:
			return -1, fmt.Errorf("both %.64q and %.64q could be the %s column; name the one to read with --matrix-%[3]s", s.Header.Cell(found), s.Header.Cell(i), role)
		case i >= 0:
			found = i
		}
	}
	if found < 0 && name != "" {
		return -1, fmt.Errorf("there is no column %.64q; the header is %s", name, s.heading())
	}
	return found, nil
}

func (s *sheet) long() bool { return s.from >= 0 && s.to >= 0 }

// hasDistances reports whether the sheet has distances beside its times.
func (s *sheet) hasDistances() bool {
	column, err := s.column(distance.name, "", distance.headers())
	return s.long() && (column >= 0 || err != nil)
}

// read returns a quantity for every leg between the places.
func (s *sheet) read(places *index[string], q *quantity, f Figures) (*grid, error) {
	g := newGrid(places, q, s.matrix.NoRoad)
	read := s.readSquare
	if s.long() {
		read = s.readLong
	}
	err := read(g, f)
	if err == nil {
		err = g.check(s.Table)
	}
	return g, s.blame(err)
}

func (s *sheet) readLong(g *grid, f Figures) error {
	column, err := s.column(g.quantity.name, f.Column, g.quantity.headers())
	if err != nil {
		return err
	}
	if column < 0 {
		return fmt.Errorf("there is no %s column in the header %s; name the one to read with --matrix-%[1]s", g.quantity.name, s.heading())
	}
	if g.unit, err = g.quantity.unit(f.Unit, s.Header.Cell(column)); err != nil {
		return err
	}
	parser := s.Parser(column)
	for _, row := range s.Rows {
		from, to := g.find(row.Cell(s.from)), g.find(row.Cell(s.to))
		if from >= 0 && to >= 0 && s.whole(g, row, column) {
			g.set(from, to, row, column, parser)
		}
	}
	return nil
}

func (s *sheet) readSquare(g *grid, f Figures) (err error) {
	if len(s.Rows) == 0 {
		return errors.New("the table has a header but no rows")
	}
	// The origins' names are in the first column that holds anything.
	names := len(s.Header.Cells)
	for _, row := range s.Rows {
		names = min(names, firstFilled(row))
	}
	columns, destinations := s.destinations(g, names+1)
	if len(columns) == 0 || f.Column != "" {
		return fmt.Errorf("the header %s has neither from and to columns nor, as a square has, the day's places; name the columns to read with --matrix-from and --matrix-to", s.heading())
	}
	if corner := s.Header.Cell(names); g.find(corner) >= 0 {
		return fmt.Errorf("the corner cell is the place %.64q; a square's first column must hold the origins' names, and a long table needs its from and to columns named", corner)
	}
	if g.unit, err = g.quantity.unit(f.Unit, s.Header.Cell(names)); err != nil {
		return fmt.Errorf("in the corner cell, %w", err)
	}
	// One parser serves all columns, so that any cell can show the decimal mark.
	parser := s.Parser(columns[0], columns[1:]...)
	for _, row := range s.Rows {
		if from := g.find(row.Cell(names)); from >= 0 && s.whole(g, row, columns[len(columns)-1]) {
			for i, column := range columns {
				g.set(from, destinations[i], row, column, parser)
			}
		}
	}
	return nil
}

// destinations returns a square's columns, from the first on, that are headed by
// one of the places, and those places. As in any header, letter case matters only
// where it tells columns apart.
func (s *sheet) destinations(g *grid, first int) (columns, places []int) {
	unlisted := map[string]string{}
	for _, name := range g.places.keys {
		if !slices.Contains(s.Header.Cells, name) {
			unlisted[strings.ToLower(name)] = name
		}
	}
	for column := first; column < len(s.Header.Cells); column++ {
		name := s.Header.Cell(column)
		place := g.find(name)
		if place < 0 {
			place = g.find(unlisted[strings.ToLower(name)])
		}
		if place >= 0 {
			columns, places = append(columns, column), append(places, place)
		}
	}
	return columns, places
}

// whole reports whether a row's cells are in their columns, as far as the last
// that is needed. A line that was cut short must not pass for missing roads.
func (s *sheet) whole(g *grid, row table.Row, last int) bool {
	err := s.Check(row)
	if s.Sheet == "" && len(row.Cells) <= last {
		err = fmt.Errorf("has %d cells but the header has %d", len(row.Cells), len(s.Header.Cells))
	}
	if err != nil {
		g.faults.add("row %d %v", row.Number, err)
	}
	return err == nil
}
