package table

import "strings"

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
