package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// A mark is what a cell's style says that its number is. The zero value is for a plain number.
type mark uint8

const (
	dateMark mark = iota + 1
	clockMark
	dateTimeMark
)

// A styleSheet has each style's number format. Dates and times are stored as serial
// numbers of days, and only that tells 7:30 from 0.3125.
type styleSheet struct {
	Formats []numberFormat `xml:"numFmts>numFmt"`
	Styles  []numberFormat `xml:"cellXfs>xf"`
}

type numberFormat struct {
	ID   int    `xml:"numFmtId,attr"`
	Code string `xml:"formatCode,attr"`
}

func (s *styleSheet) marks() []mark {
	custom := map[int]mark{}
	for _, format := range s.Formats {
		custom[format.ID] = format.mark()
	}
	marks := make([]mark, len(s.Styles))
	for i, style := range s.Styles {
		var ok bool
		if marks[i], ok = custom[style.ID]; !ok {
			marks[i] = style.mark()
		}
	}
	return marks
}

func (f numberFormat) mark() mark {
	if f.Code != "" {
		codes := formatCodes(f.Code)
		switch date, clock := strings.ContainsAny(codes, "yd"), strings.ContainsAny(codes, "hs"); {
		case date && clock:
			return dateTimeMark
		case date:
			return dateMark
		case clock || codes == "m" || codes == "mm":
			return clockMark
		}
		return 0
	}
	// The numbers of the built-in formats are those of ECMA-376, part 1, 18.8.30.
	switch id := f.ID; {
	case id == 22:
		return dateTimeMark
	case id >= 18 && id <= 21, id >= 32 && id <= 35, id >= 45 && id <= 47:
		return clockMark
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58:
		return dateMark
	}
	return 0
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
func spellSerial(serial float64, kind mark, from1904 bool) string {
	const day, lastSerial = 24 * 60 * 60, 2958465 // 31 December 9999
	if !(serial >= 0 && serial <= lastSerial) {
		return strconv.FormatFloat(serial, 'g', -1, 64)
	}
	seconds := int64(math.Round(serial * day))
	// A time's format may hide a date, but no duration is longer than a year.
	if kind == clockMark && serial <= 366 {
		return fmt.Sprintf("%02d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if from1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	layout := time.DateTime
	if kind == dateMark && seconds%day == 0 {
		layout = time.DateOnly
	}
	return time.Unix(epoch.Unix()+seconds, 0).UTC().Format(layout)
}
