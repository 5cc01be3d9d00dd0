package table

import (
	"fmt"
	"strconv"
	"strings"
)

// A Decimal is the mark between a number's whole part and its fraction.
type Decimal string

// The decimal marks. The other of the two may group thousands.
const (
	Point Decimal = "point"
	Comma Decimal = "comma"
	// mixed is the finding that cells disagree.
	mixed Decimal = "mixed"
)

func (d Decimal) check() error {
	if d != "" && d != Point && d != Comma {
		return fmt.Errorf("the decimal mark is %q; it must be point or comma", d)
	}
	return nil
}

// Number reads a finite number, with either decimal mark and any grouping of thousands.
func (p *Parser) Number(cell string) (float64, error) {
	point, byPoint := readNumber(cell, '.', ',')
	// A workbook's own numbers are stored with a point, whatever it shows.
	if byPoint && p.table.Sheet != "" && !strings.Contains(cell, ",") || byPoint && !strings.ContainsAny(cell, ".,") {
		return point, nil
	}
	comma, byComma := readNumber(cell, ',', '.')
	switch {
	case !byPoint && !byComma:
		return 0, refuse(cell, "; it must be a number")
	case !byComma || byPoint && p.decimal() == Point:
		return point, nil
	case !byPoint || p.decimal() == Comma:
		return comma, nil
	case p.decimal() == commaSeparated && !strings.Contains(cell, ","):
		return point, nil
	}
	return 0, AmbiguousError{refuse(cell, ", which could be %v or %v; drop the thousands separator, or set decimal to point or comma",
		min(point, comma), max(point, comma))}
}

// commaSeparated is the weakest finding: those who write decimal commas do not
// separate cells by commas, so 1.234 is a fraction. It does not settle "1,234".
const commaSeparated Decimal = "comma-separated"

func (t *Table) usualDecimal() Decimal {
	if t.Separator == ',' {
		return commaSeparated
	}
	return ""
}

// decimalIn returns the mark shown by the cells that can be read only one way, if any.
func (t *Table) decimalIn(columns ...int) (found Decimal) {
	for cell := range t.cells(columns) {
		if !strings.Contains(cell, ",") && (t.Sheet != "" || !strings.Contains(cell, ".")) {
			continue
		}
		_, byPoint := readNumber(cell, '.', ',')
		_, byComma := readNumber(cell, ',', '.')
		switch {
		case byPoint == byComma:
		case byPoint && found != Comma:
			found = Point
		case byComma && found != Point:
			found = Comma
		default:
			return mixed
		}
	}
	return found
}

// readNumber reads a number that has the given decimal mark. Its thousands may
// be grouped by the group mark, by spaces or by apostrophes.
func readNumber(cell string, decimal, group rune) (float64, bool) {
	var room [32]byte
	plain := room[:0]
	// run counts the digits since the last group mark. Groups hold three digits,
	// though in India all but the last hold two.
	run, grouped, whole := 0, false, true
	for _, r := range cell {
		switch {
		case r >= '0' && r <= '9':
			plain = append(plain, byte(r))
			if whole {
				run++
			}
		case r == '-' || r == '−':
			plain = append(plain, '-')
		case r == '+':
			plain = append(plain, '+')
		case r == 'e' || r == 'E':
			plain, whole = append(plain, 'e'), false
		case r == decimal:
			plain, whole = append(plain, '.'), false
		case r == group || strings.ContainsRune(" '’\u00a0\u202f", r):
			if !whole || run == 0 || run > 3 || grouped && run < 2 || !grouped && plain[len(plain)-run] == '0' {
				return 0, false
			}
			run, grouped = 0, true
		default:
			return 0, false
		}
	}
	if grouped && run != 3 {
		return 0, false
	}
	number, err := strconv.ParseFloat(string(plain), 64)
	return number, err == nil
}

// Fraction reads a number that is known to be below a thousand, so that a point
// or a comma can only be its decimal mark.
func Fraction(cell string) (float64, bool) {
	if strings.Contains(cell, ",") {
		return readNumber(cell, ',', ',')
	}
	return readNumber(cell, '.', '.')
}
