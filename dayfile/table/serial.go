package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/xuri/excelize/v2"
)

// A workbook stores dates and times as serial numbers of days, and only a cell's
// style tells 7:30 from 0.3125. Streamed rows carry no styles. So each date and
// time style is given a format that prints one of these marks, and the sheet is
// read both raw, for the values, and formatted, for the marks.
const (
	dateMark     = "#date"
	clockMark    = "#clock"
	dateTimeMark = "#both"
)

type markedCell struct {
	row, column int
	mark        string
}

// readWithDates returns a sheet's rows with its dates and times spelt out.
func readWithDates(book *excelize.File, sheet string) ([]Row, error) {
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	var (
		marked  []markedCell
		markErr error
		marking sync.WaitGroup
	)
	if markStyles(book) {
		// A first row loads the shared strings, which both readers then only read.
		if _, err := readSheet(book, sheet, 1); err != nil {
			return nil, err
		}
		marking.Go(func() { marked, markErr = findMarks(book, sheet) })
	}
	rows, err := readSheet(book, sheet, MaxRows+1)
	marking.Wait()
	if err := cmp.Or(err, markErr); err != nil {
		return nil, err
	}
	from1904 := properties.Date1904 != nil && *properties.Date1904
	for _, m := range marked {
		at, found := slices.BinarySearchFunc(rows, m.row, func(r Row, number int) int { return r.Number - number })
		if !found {
			continue
		}
		if serial, err := strconv.ParseFloat(rows[at].Cell(m.column), 64); err == nil {
			rows[at].Cells[m.column] = spellSerial(serial, m.mark, from1904)
		}
	}
	return rows, nil
}

func findMarks(book *excelize.File, sheet string) (marked []markedCell, err error) {
	seen := 0
	err = eachRow(book, sheet, false, func(number int, cells []string) (bool, error) {
		for i, cell := range cells {
			if cell == dateMark || cell == clockMark || cell == dateTimeMark {
				marked = append(marked, markedCell{number, i, cell})
			}
		}
		seen += len(cells)
		return seen <= MaxCells, nil
	})
	return marked, err
}

// markStyles makes the date and time styles print their marks, and reports whether there are any.
func markStyles(book *excelize.File) (found bool) {
	if book.Styles == nil || book.Styles.CellXfs == nil {
		return false
	}
	styles := book.Styles.CellXfs
	marks := make([]string, len(styles.Xf))
	for i := range marks {
		if style, err := book.GetStyle(i); err == nil {
			marks[i] = markOf(style)
		}
	}
	formats := map[string]*int{}
	for i, mark := range marks {
		if mark == "" {
			continue
		}
		if formats[mark] == nil {
			id, err := book.NewStyle(&excelize.Style{CustomNumFmt: new(strconv.Quote(mark))})
			if err != nil {
				continue
			}
			formats[mark] = styles.Xf[id].NumFmtID
		}
		styles.Xf[i].NumFmtID, found = formats[mark], true
	}
	return found
}

func markOf(style *excelize.Style) string {
	if style.CustomNumFmt != nil {
		codes := formatCodes(*style.CustomNumFmt)
		switch date, clock := strings.ContainsAny(codes, "yd"), strings.ContainsAny(codes, "hs"); {
		case date && clock:
			return dateTimeMark
		case date:
			return dateMark
		case clock || codes == "m" || codes == "mm":
			return clockMark
		}
		return ""
	}
	// The numbers of the built-in formats are those of ECMA-376, part 1, 18.8.30.
	switch id := style.NumFmt; {
	case id == 22:
		return dateTimeMark
	case id >= 18 && id <= 21, id >= 32 && id <= 35, id >= 45 && id <= 47:
		return clockMark
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return dateMark
	}
	return ""
}

// formatCodes returns a number format without its literal text, colours and locales.
func formatCodes(format string) string {
	var codes strings.Builder
	for rest := strings.ToLower(format); rest != ""; {
		code := rest[0]
		rest = rest[1:]
		switch code {
		case '"':
			_, rest, _ = strings.Cut(rest, `"`)
		case '\\', '_', '*':
			rest = rest[min(1, len(rest)):]
		case '[':
			var inside string
			if inside, rest, _ = strings.Cut(rest, "]"); strings.Trim(inside, "hms") == "" {
				codes.WriteString(inside)
			}
		default:
			codes.WriteByte(code)
		}
	}
	return codes.String()
}

// spellSerial writes a serial number as a date or a time, to the nearest second.
func spellSerial(serial float64, mark string, from1904 bool) string {
	const day, lastSerial = 24 * 60 * 60, 2958465 // 31 December 9999
	if !(serial >= 0 && serial <= lastSerial) {
		return strconv.FormatFloat(serial, 'g', -1, 64)
	}
	seconds := int64(math.Round(serial * day))
	// A time's format may hide a date, but no duration is longer than a year.
	if mark == clockMark && serial <= 366 {
		return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	layout := time.DateTime
	if mark == dateMark && seconds%day == 0 {
		layout = time.DateOnly
	}
	return time.Unix(epoch.Unix()+seconds, 0).UTC().Format(layout)
}
