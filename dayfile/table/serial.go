package table

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// A mark is what a cell's style says that its number is. The zero value is for a plain number.
type mark uint8

const (
	dateMark mark = iota + 1
	clockMark
	dateTimeMark
)

// spellDates replaces the dates and times of an open workbook by text.
//
// They are stored as serial numbers of days, and only a cell's style tells 7:30
// from 0.3125. excelize streams rows either raw, without styles, or formatted,
// with numbers rounded. Changing the parts that it holds saves streaming both.
func spellDates(book *excelize.File) error {
	properties, err := book.GetWorkbookProps()
	if err != nil || book.Styles == nil || book.Styles.CellXfs == nil {
		return err
	}
	marks := map[string]mark{}
	for i := range book.Styles.CellXfs.Xf {
		if style, err := book.GetStyle(i); err == nil && markOf(style) != 0 {
			marks[strconv.Itoa(i)] = markOf(style)
		}
	}
	from1904 := properties.Date1904 != nil && *properties.Date1904
	for name, part := range book.Pkg.Range {
		if text, _ := part.([]byte); len(marks) > 0 && bytes.Contains(text, []byte("sheetData")) {
			book.Pkg.Store(name, spellSheet(text, marks, from1904))
		}
	}
	return nil
}

// spellSheet does so for one sheet's XML, given the marks by style number. It
// can go from tag to tag because XML escapes every < in text and attributes.
func spellSheet(sheet []byte, marks map[string]mark, from1904 bool) []byte {
	out := make([]byte, 0, len(sheet)+len(sheet)/8)
	var cell mark
	for piece := range bytes.SplitAfterSeq(sheet, []byte("<")) {
		tag, text, _ := bytes.Cut(piece, []byte(">"))
		name, attributes := nextWord(tag)
		switch string(name[bytes.IndexByte(name, ':')+1:]) {
		case "c":
			cell = markIn(attributes, marks)
		case "v":
			if cell == 0 || bytes.HasPrefix(tag, []byte("/")) {
				break
			}
			if serial, err := strconv.ParseFloat(string(bytes.Trim(text, "< \t\r\n")), 64); err == nil {
				piece = fmt.Appendf(nil, "%s>%s<", tag, spellSerial(serial, cell, from1904))
			}
		}
		out = append(out, piece...)
	}
	return out
}

// markIn returns the mark of a cell with the given attributes, if it holds a number.
func markIn(attributes []byte, marks map[string]mark) (found mark) {
	for len(attributes) > 0 {
		var key, value []byte
		key, attributes = nextWord(attributes)
		value, attributes = nextWord(attributes)
		switch {
		case string(key) == "s":
			found = marks[string(value)]
		case string(key) == "t" && string(value) != "n":
			return 0
		}
	}
	return found
}

// nextWord cuts the first name or value from the inside of a tag.
func nextWord(tag []byte) (word, rest []byte) {
	apart := func(b byte) bool { return b <= ' ' || b == '=' || b == '"' || b == '\'' }
	for len(tag) > 0 && apart(tag[0]) {
		tag = tag[1:]
	}
	if end := slices.IndexFunc(tag, apart); end >= 0 {
		return tag[:end], tag[end:]
	}
	return tag, nil
}

func markOf(style *excelize.Style) mark {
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
		return 0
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
