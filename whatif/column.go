package whatif

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/dray-fleet/dray/dayfile/table"
)

// A kind is what most of a column's cells hold.
type kind int

const (
	words kind = iota
	flags
	numbers
	times
)

// A value is one of the different cells of a column.
type value struct {
	text string
	// row is the number of the first row that has it, and count how many do.
	row, count int
	// figure is the cell as the column's kind reads it, or NaN. A yes is 1, and a
	// time is in seconds.
	figure float64
	// A time has its date as written, in days, and may name its offset from UTC. A
	// whole day is a date without a time of day.
	day             int32
	zoned, wholeDay bool
}

// fold returns what is left of a text without its letter case, spacing and Unicode form.
func fold(text string) string {
	return strings.ToLower(strings.Join(strings.Fields(norm.NFKC.String(text)), " "))
}

// legible returns a user's text in a form that JSON can hold.
func legible(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

func (v *value) hasFigure() bool { return !math.IsNaN(v.figure) }

// A column is one of a table's, with each different cell read only once.
type column struct {
	name     string
	position int
	kind     kind
	unit     unit
	// values begins with the blank, and codes has a position in it for each row.
	values []value
	codes  []int32
	known  map[string]int32
	parser *table.Parser
}

const blank = 0

func newColumn(t *table.Table, position int) *column {
	return &column{
		name: legible(t.Header.Cell(position)), position: position,
		values: []value{{figure: math.NaN()}}, known: map[string]int32{},
	}
}

// add takes the column's cell from a row.
func (c *column) add(row *table.Row) {
	code := c.code(row.Cell(c.position), row.Number)
	c.values[code].count++
	c.codes = append(c.codes, code)
}

func (c *column) code(text string, row int) int32 {
	// Most columns of a wide table have two or three values, which is too few for a map to pay.
	for code := range min(len(c.values), 3) {
		if c.values[code].text == text {
			return int32(code)
		}
	}
	code, ok := c.known[text]
	if !ok {
		code = int32(len(c.values))
		c.known[text], c.values = code, append(c.values, value{text: text, row: row, figure: math.NaN()})
	}
	return code
}

// keep drops all but some rows. The counts of the values stay as they were.
func (c *column) keep(rows []int) {
	for i, row := range rows {
		c.codes[i] = c.codes[row]
	}
	c.codes = c.codes[:len(rows)]
}

// strays returns the first text in a column of figures, and how many cells hold any.
func (c *column) strays() (first value, cells int) {
	for _, v := range slices.Backward(c.values[blank+1:]) {
		if c.ordered() && !v.hasFigure() {
			first, cells = v, cells+v.count
		}
	}
	return first, cells
}

func (c *column) at(row int) *value { return &c.values[c.codes[row]] }

func (c *column) ordered() bool { return c.kind == numbers || c.kind == times }

// interpret gives the column the first of some kinds that fits, or else words, and reads
// its figures. Flags must all be flags; numbers and times may have text among them.
func (c *column) interpret(parser *table.Parser, kinds ...kind) error {
	c.parser = parser
	for _, c.kind = range kinds {
		if fits, unclear := c.readAll(); fits {
			c.settleMidnights()
			return unclear
		}
	}
	c.kind, c.unit = words, unit{}
	for i := range c.values {
		c.values[i].figure = math.NaN()
	}
	return nil
}

// readAll reads the values by the column's kind, which fits if it reads most of them or
// most of the cells. The error is for the first value that has two readings.
func (c *column) readAll() (fits bool, unclear error) {
	filled, cells := c.values[blank+1:], len(c.codes)-c.values[blank].count
	unreadValues, unreadCells := 0, 0
	for i := range filled {
		v := &filled[i]
		err := c.read(v)
		if _, ambiguous := errors.AsType[table.AmbiguousError](err); ambiguous && unclear == nil {
			unclear = fmt.Errorf("row %d: %s %w", v.row, c.name, err)
		} else if err != nil && !ambiguous {
			unreadValues, unreadCells = unreadValues+1, unreadCells+v.count
			if c.kind == flags || 2*unreadValues >= len(filled) && 2*unreadCells >= cells {
				return false, nil
			}
		}
	}
	return true, unclear
}

// settleMidnights takes midnight for a time like any other, unless most cells have it.
// Workbooks and databases write a plain date so.
func (c *column) settleMidnights() {
	if c.mostly(func(v *value) bool { return v.wholeDay }) {
		return
	}
	for i := range c.values {
		if v := &c.values[i]; v.wholeDay && strings.Contains(v.text, ":") {
			v.wholeDay = false
		}
	}
}

// mostly reports whether over half of the filled cells pass a test.
func (c *column) mostly(passes func(*value) bool) bool {
	lead := 0
	for i := blank + 1; i < len(c.values); i++ {
		if v := &c.values[i]; passes(v) {
			lead += v.count
		} else {
			lead -= v.count
		}
	}
	return lead > 0
}

var errNoFigure = errors.New("is neither yes nor no")

const secondsPerDay = 60 * minutesPerDay

// read gives a value its figure by the column's kind, or NaN and an error.
func (c *column) read(v *value) error {
	v.figure = math.NaN()
	switch c.kind {
	case numbers:
		number, err := c.number(v.text)
		if err == nil {
			v.figure = number
		}
		return err
	case times:
		t, err := c.parser.Time(v.text)
		if err == nil {
			v.figure, v.day = float64(t.Date.Add(t.Clock-t.Offset).Unix()), int32(t.Date.Unix()/secondsPerDay)
			v.zoned, v.wholeDay = t.HasOffset, t.Clock == 0 && !t.Date.IsZero()
		}
		return err
	case flags:
		switch fold(v.text) {
		case "1", "1.0", "1,0", "1.00", "1,00", "yes", "y", "true", "x":
			v.figure = 1
			return nil
		case "0", "0.0", "0,0", "0.00", "0,00", "no", "n", "false":
			v.figure = 0
			return nil
		}
	}
	return errNoFigure
}

// show words one of the column's figures.
func (c *column) show(figure float64) string {
	if c.kind != times {
		rounded, _ := strconv.ParseFloat(strconv.FormatFloat(figure, 'g', 9, 64), 64)
		return c.unit.before + strconv.FormatFloat(rounded, 'f', -1, 64) + c.unit.after
	}
	switch t := time.Unix(int64(figure), 0).UTC(); {
	case t.Year() == 1:
		since := t.Sub(time.Time{})
		return fmt.Sprintf("%d:%02d", int(since.Hours()), t.Minute())
	case t.Equal(t.Truncate(24 * time.Hour)):
		return t.Format(time.DateOnly)
	default:
		return t.Format("2006-01-02 15:04")
	}
}

// byFigure returns the codes of the values that have figures, from the least, in
// runs of equal figures.
func (c *column) byFigure() (runs [][]int32) {
	var codes []int32
	for code := range c.values {
		if c.values[code].hasFigure() {
			codes = append(codes, int32(code))
		}
	}
	figure := func(code int32) float64 { return c.values[code].figure }
	slices.SortFunc(codes, func(a, b int32) int { return cmp.Compare(figure(a), figure(b)) })
	start := 0
	for i := range codes {
		if i+1 == len(codes) || figure(codes[i+1]) != figure(codes[i]) {
			runs, start = append(runs, codes[start:i+1]), i+1
		}
	}
	return runs
}

// rows counts the rows that have any of some values.
func (c *column) rows(codes []int32) (n int) {
	for _, code := range codes {
		n += c.values[code].count
	}
	return n
}
