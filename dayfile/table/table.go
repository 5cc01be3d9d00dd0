package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/dray-fleet/dray/dayfile/internal/input"
)

// Limits on a table. A file, and a workbook once unzipped, may hold 1 GiB.
const (
	MaxRows  = 5_000_000
	MaxCells = 64_000_000
)

// headRows is how many rows that are not empty may hold the title and the header.
const headRows = 50

// Options say what a file cannot say for itself. The zero value suits most files.
type Options struct {
	// Expect lists names that the header is likely to hold. They help to tell it
	// from a title, and to choose a workbook's sheet.
	Expect []string
	// Sheet names the sheet to read. Without it, that is the sheet called Subject
	// or else the one whose header has most of Expect.
	Sheet, Subject string
	// Decimal and DateOrder settle ambiguous cells.
	Decimal   Decimal
	DateOrder DateOrder
	// From, if set, settles a date of which only one reading falls in the week that begins then.
	From time.Time
}

// A Table is a header and the rows below it.
type Table struct {
	// Sheet is the name of the sheet that was read, and empty for a text file.
	Sheet string
	// Separator is that of a text file, and 0 for a workbook.
	Separator rune
	Header    Row
	// Rows leaves out empty rows and repeats of the header.
	Rows []Row

	options Options
}

// A Row is one line of a table.
type Row struct {
	// Number is the row's number in a spreadsheet, from 1.
	Number int
	// Cells have no surrounding spaces, and those that say NULL, N/A or the like are
	// empty. A workbook's dates read "2006-01-02 15:04:05" and its times "15:04:05".
	Cells []string
}

// Cell returns the cell in a column, or "" if the row has no such column.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// Load reads the table in a file, as [Read] does. Errors name the file.
func Load(path string, options Options) (*Table, error) {
	return input.Load(path, func(r io.Reader) (*Table, error) { return Read(r, options) })
}

// Read reads a table. The content, not a name, tells a workbook from text.
func Read(r io.Reader, options Options) (*Table, error) {
	if err := errors.Join(options.Decimal.check(), options.DateOrder.check()); err != nil {
		return nil, err
	}
	var data bytes.Buffer
	if _, err := data.ReadFrom(input.Limit(r)); err != nil {
		return nil, err
	}
	t := &Table{options: options}
	read := t.readText
	if isWorkbook(data.Bytes()) {
		read = t.readWorkbook
	}
	rows, err := read(data.Bytes())
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, errors.New("the table is empty; it needs at least a header")
	}
	at, _ := findHeader(rows, options.Expect)
	t.Header = rows[at]
	t.Rows = slices.DeleteFunc(rows[at+1:], func(r Row) bool { return slices.Equal(r.Cells, t.Header.Cells) })
	return t, nil
}

// Column returns the position of the column with the given name, or -1. Letter
// case, spaces and punctuation matter only where they tell two columns apart.
// It is an error if nothing does.
func (t *Table) Column(name string) (int, error) {
	var exact, alike []int
	key := fold(name)
	for i, header := range t.Header.Cells {
		if header != "" && header == strings.TrimSpace(name) {
			exact = append(exact, i)
		}
		if key != "" && fold(header) == key {
			alike = append(alike, i)
		}
	}
	switch {
	case len(exact) == 1:
		return exact[0], nil
	case len(alike) == 1:
		return alike[0], nil
	case len(alike) == 0:
		return -1, nil
	}
	return -1, fmt.Errorf("columns %d and %d are both called %q; rename one", alike[0]+1, alike[1]+1, name)
}

// Check returns an error if a row of a text file runs past the header. Its cells
// have probably slipped into the wrong columns.
func (t *Table) Check(r Row) error {
	width := len(t.Header.Cells)
	if t.Sheet != "" || len(r.Cells) <= width || filled(r.Cells[width:]) == 0 {
		return nil
	}
	return fmt.Errorf("has %d cells but the header has %d; put quotes around any cell that holds %q", len(r.Cells), width, t.Separator)
}

// Name returns a name without what a spreadsheet does not show: its spacing, and how its accents are coded.
func Name(cell string) string { return norm.NFC.String(strings.Join(strings.Fields(cell), " ")) }

// Loosely returns a name or an id without what it may lose on its way: a spreadsheet drops leading zeros, and people change letter case.
func Loosely(name string) string { return strings.TrimLeft(strings.ToLower(name), "0") }

// fold reduces a column's name to its letters and digits, in lower case.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFC.String(name))
}

// findHeader returns the first row with the most expected names, and how many it
// has. If none has any, it is the first row over half as full as the fullest.
func findHeader(rows []Row, expect []string) (at, matches int) {
	rows = rows[:min(len(rows), headRows)]
	expected := make(map[string]bool, len(expect))
	for _, name := range expect {
		expected[fold(name)] = true
	}
	delete(expected, "")
	fullest := 0
	for i, r := range rows {
		fullest = max(fullest, filled(r.Cells))
		n := 0
		for _, cell := range r.Cells {
			if expected[fold(cell)] {
				n++
			}
		}
		if n > matches {
			at, matches = i, n
		}
	}
	if matches == 0 {
		at = slices.IndexFunc(rows, func(r Row) bool { return 2*filled(r.Cells) > fullest })
	}
	return at, matches
}

func filled(cells []string) (n int) {
	for _, cell := range cells {
		if cell != "" {
			n++
		}
	}
	return n
}

// A collector gathers the rows that are not empty, within the limits.
type collector struct {
	rows  []Row
	cells int
}

// add cleans cells in place and keeps them.
func (c *collector) add(number int, cells []string) error {
	if c.cells += len(cells); c.cells > MaxCells || len(c.rows) == MaxRows {
		return fmt.Errorf("the table is larger than the limit of %d rows or %d cells", MaxRows, MaxCells)
	}
	for i, cell := range cells {
		cells[i] = clean(cell)
	}
	if filled(cells) > 0 {
		c.rows = append(c.rows, Row{number, cells})
	}
	return nil
}

func clean(cell string) string {
	cell = strings.TrimSpace(cell)
	switch cell {
	case "NULL", "null", "Null", "(null)", "N/A", "n/a", "#N/A", "NA", "None", `\N`, "-":
		return ""
	}
	return unguard(cell)
}
