package whatif

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/currency"

	"github.com/dray-fleet/dray/dayfile/table"
)

// A unit is what stands around the figure in a cell such as "12 kg", "€ 5" or "15%".
type unit struct{ before, after string }

// is reports whether two units differ only in spacing, letter case, a plural's s or a full stop.
func (u unit) is(other unit) bool {
	key := func(u unit) string { return strings.TrimSuffix(strings.TrimSuffix(fold(u.before+u.after), "."), "s") }
	return key(u) == key(other)
}

// Only money stands before its figure, since "T1" and "Zone 3" are names.
var quantity = regexp.MustCompile(`^([-+−]?)((?:[A-Z]{0,3}\p{Sc}|[A-Z]{3})[\s\pZ]?)?([-+−]?[\d.,](?:[\d.,'’\pZ]*\d)?)([\s\pZ]?[\pL\p{Sc}%°][\pL\p{Sc}/²³.]{0,11}[23]?)?$`)

// cutUnit parts a cell into its figure and its unit, if it has both.
func cutUnit(text string) (figure string, u unit, found bool) {
	parts := quantity.FindStringSubmatch(text)
	if parts == nil {
		return text, unit{}, false
	}
	u = unit{parts[2], parts[4]}
	if code := strings.TrimSpace(u.before); len(code) == 3 && strings.Trim(code, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") == "" {
		if _, err := currency.ParseISO(code); err != nil {
			return text, unit{}, false
		}
	}
	return parts[1] + parts[3], u, u != unit{}
}

// units returns the first value in each unit, if most of a column's cells have one and
// they are few. Names such as "5461 AB" have many.
func (c *column) units() (firsts []value) {
	const mostUnits = 4
	var met []unit
	cells := 0
	for _, v := range c.values[blank+1:] {
		if _, u, found := cutUnit(v.text); found {
			if cells += v.count; !slices.ContainsFunc(met, u.is) {
				met, firsts = append(met, u), append(firsts, v)
			}
		}
		if len(met) > mostUnits {
			return nil
		}
	}
	if 2*cells <= len(c.codes)-c.values[blank].count {
		return nil
	}
	return firsts
}

// interpretUnits reads a column of text as numbers, if its figures are all in one unit.
func (c *column) interpretUnits(t *table.Table) error {
	firsts := c.units()
	if len(firsts) != 1 {
		return nil
	}
	_, c.unit, _ = cutUnit(firsts[0].text)
	// The figures alone show the decimal mark. Even in a workbook, they were typed as text.
	figures := *t
	figures.Sheet, figures.Rows = "", make([]table.Row, len(c.values))
	for i, v := range c.values {
		figure, _, _ := cutUnit(v.text)
		figures.Rows[i].Cells = []string{figure}
	}
	return c.interpret(figures.Parser(0), numbers)
}

// number reads a figure, with or without the column's unit.
func (c *column) number(text string) (float64, error) {
	if c.unit != (unit{}) {
		if figure, u, found := cutUnit(text); found && u.is(c.unit) {
			text = figure
		}
	}
	return c.parser.Number(text)
}

// severalUnits names the first two of some values that [column.units] returned.
func severalUnits(firsts []value) string {
	return fmt.Sprintf("several units, as in %.64q (row %d) and %.64q (row %d)", firsts[0].text, firsts[0].row, firsts[1].text, firsts[1].row)
}
