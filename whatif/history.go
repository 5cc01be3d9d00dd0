package whatif

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/dray-fleet/dray/dayfile/table"
)

// MaxRows is the length of the longest history.
const MaxRows = 2_000_000

// A History is a table of past cases, read as conditions, decisions and an outcome.
// Nothing changes it, so it can be advised on many times at once.
type History struct {
	source string
	spec   Spec
	// factors holds the columns of the conditions, and then those of the decisions.
	factors     [2][]factor
	outcome     *outcome
	group, time *column
	// cases lists the rows whose outcome is known.
	cases []instance
	notes []string
}

// A factor is a column of conditions or decisions, with the attributes that it makes.
type factor struct {
	*column
	classes           []class
	required, trusted bool
}

// An instance is a row of the table.
type instance struct {
	// row is its position, and number what a spreadsheet calls it.
	row, number int
	bad         bool
}

// LoadHistory reads a history from a CSV or XLSX file. Errors name the file.
func LoadHistory(path string, spec Spec) (*History, error) {
	return openHistory(path, spec, func(o table.Options) (*table.Table, error) { return table.Load(path, o) })
}

// ReadHistory reads a history as CSV or XLSX. The name is for errors and reports.
func ReadHistory(r io.Reader, name string, spec Spec) (*History, error) {
	return openHistory(name, spec, func(o table.Options) (*table.Table, error) {
		t, err := table.Read(r, o)
		return t, under(name, err)
	})
}

func under(name string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", name, err)
}

func openHistory(name string, spec Spec, open func(table.Options) (*table.Table, error)) (*History, error) {
	if err := spec.Validate(); err != nil {
		return nil, err
	}
	t, err := open(table.Options{
		Expect: spec.expected(), Sheet: spec.Sheet, Decimal: table.Decimal(spec.Decimal), DateOrder: table.DateOrder(spec.DateOrder),
	})
	if err != nil {
		return nil, err
	}
	h, r := &History{source: name, spec: spec}, &reader{t}
	for _, step := range []func(*reader) error{(*reader).checkRows, h.readOutcome, h.readSplit, h.readFactors} {
		if err := step(r); err != nil {
			return nil, under(name, err)
		}
	}
	// The parsers hold the whole table, which is much larger than its columns.
	for _, c := range []*column{h.outcome.column, h.outcome.other, h.group, h.time} {
		if c != nil {
			c.parser = nil
		}
	}
	return h, nil
}

func (h *History) note(format string, args ...any) {
	h.notes = append(h.notes, fmt.Sprintf(format, args...))
}

// readOutcome also takes the rows that have no outcome out of the table, so that a
// row of totals or of units has no say in what the other columns hold.
func (h *History) readOutcome(r *reader) (err error) {
	if h.outcome, err = r.outcome(h.spec.Outcome); err != nil {
		return under("outcome", err)
	}
	if doubt := h.outcome.doubt(); doubt != "" {
		h.note("%s", doubt)
	}
	var unknown, kept []int
	for i, row := range r.table.Rows {
		if bad, known := h.outcome.judge(i); known {
			r.table.Rows[len(kept)] = row
			h.cases, kept = append(h.cases, instance{len(kept), row.Number, bad}), append(kept, i)
		} else {
			unknown = append(unknown, row.Number)
		}
	}
	r.table.Rows = r.table.Rows[:len(kept)]
	if other := h.outcome.other; other != nil {
		other.keep(kept)
	}
	switch {
	case len(kept) == 0:
		return fmt.Errorf("outcome: no row shows whether %s", h.outcome.words)
	case len(unknown) > 0:
		h.note("Left out, because the outcome is blank or no figure: %s, the first being row %d.", counted(len(unknown), "row"), unknown[0])
	}
	return nil
}

func (h *History) readSplit(r *reader) (err error) {
	if h.spec.Group != "" {
		if h.group, err = r.singleAs(h.spec.Group, true); err != nil {
			return under("group", err)
		}
	}
	if h.spec.Time == "" {
		if h.group == nil {
			h.groupRuns()
		}
		return nil
	}
	if h.time, err = r.single(h.spec.Time); err != nil {
		return under("time", err)
	}
	if !h.time.ordered() {
		return fmt.Errorf("time: %s holds %.64q; it must hold dates or numbers", h.time.name, h.time.values[blank+1].text)
	}
	return nil
}

func (h *History) readFactors(r *reader) error {
	conditions, errConditions := r.positions("conditions", h.spec.Conditions)
	decisions, errDecisions := r.positions("decisions", h.spec.Decisions)
	categories, errCategories := r.positions("categories", h.spec.Categories)
	trusted, errTrust := r.positions("trust", h.spec.Trust)
	if err := errors.Join(errConditions, errDecisions, errCategories, errTrust); err != nil {
		return err
	}
	for _, position := range conditions {
		if _, both := slices.BinarySearch(decisions, position); both {
			return fmt.Errorf("%.64q is among both the conditions and the decisions", r.table.Header.Cell(position))
		}
	}
	attributes := 0
	for role, positions := range [][]int{conditions, decisions} {
		columns, err := r.columns(positions, categories)
		if err != nil {
			return err
		}
		var idle []string
		for _, c := range columns {
			f := factor{column: c, trusted: slices.Contains(trusted, c.position)}
			c.parser, c.known = nil, nil
			// A few values, such as 20ft and 40HC, serve as well as text.
			if c.kind == words && len(c.values) > 4*h.spec.Bins && !slices.Contains(categories, c.position) {
				if firsts := c.units(); len(firsts) > 1 {
					h.note("%s was read as text, since it has %s.", c.name, severalUnits(firsts))
				}
			}
			if f.classes, f.required = c.classes(h.spec.Bins, h.spec.Rare); f.classes == nil {
				idle = append(idle, c.name)
				continue
			}
			if v, cells := c.strays(); cells > 0 {
				h.note("%s has %s with no figure, such as %.64q in row %d. Each text counts as a value of its own.", c.name, counted(cells, "cell"), v.text, v.row)
			}
			h.factors[role], attributes = append(h.factors[role], f), attributes+len(f.classes)
		}
		if idle != nil {
			h.note("Left out of the %s, because they never vary or have no value in %s or more: %s.", roleNames[role], counted(h.spec.Rare, "row"), listed(idle))
		}
	}
	if attributes > MaxAttributes {
		return fmt.Errorf("the columns make %d attributes and the limit is %d; raise rare, lower bins or name fewer columns", attributes, MaxAttributes)
	}
	return nil
}
