package whatif

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/dayfile/table"
)

// A reader takes the columns that a spec names out of a table.
type reader struct {
	table *table.Table
}

// expected returns the names by which a table's header can be told from its title.
func (s *Spec) expected() []string {
	f := parseFormula(s.Outcome, func(string) bool { return false })
	return slices.Concat(s.Conditions, s.Decisions, []string{f.column, f.operand, s.Group, s.Time})
}

// checkRows refuses a table that is too long or whose cells have slipped.
func (r *reader) checkRows() error {
	const shown = 10
	switch rows := len(r.table.Rows); {
	case rows == 0:
		return errors.New("the table has a header and no rows")
	case rows > MaxRows:
		return fmt.Errorf("the table has %d rows; the limit is %d", rows, MaxRows)
	}
	var errs []error
	for _, row := range r.table.Rows {
		if err := r.table.Check(row); err != nil && len(errs) < shown {
			errs = append(errs, fmt.Errorf("row %d %w", row.Number, err))
		}
	}
	return errors.Join(errs...)
}

// position finds a column, or says which there are.
func (r *reader) position(name string) (int, error) {
	const shown = 40
	position, err := r.table.Column(name)
	if err != nil || position >= 0 {
		return position, err
	}
	header, more := r.table.Header.Cells, ""
	if len(header) > shown {
		header, more = header[:shown], fmt.Sprintf(" and %d more", len(header)-shown)
	}
	return 0, fmt.Errorf("there is no column %.64q; row %d has %.64q%s", name, r.table.Header.Number, header, more)
}

// positions finds the columns of a list, each once.
func (r *reader) positions(list string, names []string) (positions []int, err error) {
	for _, name := range names {
		var found []int
		if prefix, open := strings.CutSuffix(strings.TrimSpace(name), "*"); open && !slices.Contains(r.table.Header.Cells, name) {
			for i, header := range r.table.Header.Cells {
				if header != "" && strings.HasPrefix(strings.ToLower(header), strings.ToLower(prefix)) {
					found = append(found, i)
				}
			}
		}
		if found == nil {
			position, err := r.position(name)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", list, err)
			}
			found = []int{position}
		}
		if positions = append(positions, found...); len(positions) > 2*MaxAttributes {
			return nil, fmt.Errorf("%s: the list names more columns than the limit of %d attributes allows", list, MaxAttributes)
		}
	}
	slices.Sort(positions)
	return slices.Compact(positions), nil
}

// columns reads some columns, in one pass over the rows. Those at the positions
// in asText are left as words.
func (r *reader) columns(positions, asText []int) ([]*column, error) {
	// mostPeers bounds the search of other columns for what an ambiguous cell means.
	const mostPeers = 32
	columns := make([]*column, len(positions))
	for i, position := range positions {
		columns[i] = newColumn(r.table, position)
		columns[i].codes = make([]int32, 0, len(r.table.Rows))
	}
	// A block of rows stays in the cache while each column takes its cells.
	for block := range slices.Chunk(r.table.Rows, 64) {
		for _, c := range columns {
			for i := range block {
				c.add(&block[i])
			}
		}
	}
	peers := make([]int, min(len(r.table.Header.Cells), mostPeers))
	for i := range peers {
		peers[i] = i
	}
	var errs []error
	for _, c := range columns {
		if slices.Contains(asText, c.position) {
			continue
		}
		err := c.interpret(r.table.Parser(c.position, peers...), flags, numbers, times)
		if c.kind == words {
			err = c.interpretUnits(r.table)
		}
		errs = append(errs, err)
	}
	return columns, errors.Join(errs...)
}

// single reads one column, which must not be empty.
func (r *reader) single(name string) (*column, error) { return r.singleAs(name, false) }

func (r *reader) singleAs(name string, text bool) (*column, error) {
	position, err := r.position(name)
	if err != nil {
		return nil, err
	}
	var asText []int
	if text {
		asText = []int{position}
	}
	columns, err := r.columns([]int{position}, asText)
	if c := columns[0]; len(c.values) == blank+1 {
		return nil, fmt.Errorf("column %s is empty", c.name)
	}
	return columns[0], err
}
