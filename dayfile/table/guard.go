package table

import (
	"strconv"
	"strings"
)

// Guard returns a cell in a form that a spreadsheet will not run as a formula
// and that [Read] gives back unchanged. Numbers stay numbers.
func Guard(cell string) string {
	if _, isNumber := readNumber(cell, '.', '.'); isNumber || !looksLikeFormula(cell) {
		return cell
	}
	return "'" + cell
}

// unguard undoes Guard, and the ="007" by which exports keep leading zeros.
func unguard(cell string) string {
	switch {
	case strings.HasPrefix(cell, "'") && looksLikeFormula(cell):
		return cell[1:]
	case strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) && strings.Count(cell, `"`) == 2:
		return cell[2 : len(cell)-1]
	}
	return cell
}

// looksLikeFormula looks past apostrophes, so that a cell's own survive the round trip.
func looksLikeFormula(cell string) bool {
	cell = strings.TrimLeft(cell, "' \t\r\n")
	return cell != "" && strings.ContainsRune("=+-@", rune(cell[0]))
}

// Record spells a row for a CSV file: its texts guarded, and its float64s in full. Any other cell is left empty.
func Record(row []any) []string {
	record := make([]string, len(row))
	for i, cell := range row {
		switch cell := cell.(type) {
		case string:
			record[i] = Guard(cell)
		case float64:
			record[i] = strconv.FormatFloat(cell, 'f', -1, 64)
		}
	}
	return record
}
