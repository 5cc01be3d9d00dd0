package table

import (
	"strings"
	"time"
)

// A Time is a date, a time of day or both, as written and in no time zone.
type Time struct {
	// Date is midnight UTC of the date, or zero if the cell has none.
	Date time.Time
	// Clock is the time of day to the nearest second. Without a date it may pass 24 hours.
	Clock    time.Duration
	HasClock bool
	// Offset is how far the clock is ahead of UTC, if the cell says so.
	Offset    time.Duration
	HasOffset bool
}

// Time reads cells such as "7:30", "7:30 pm", "31/01/2024", "31 Jan 2024 07:30"
// and "2024-01-31T07:30:00+01:00".
func (p *Parser) Time(cell string) (Time, error) {
	var t Time
	date, clock := cutClock(cell)
	if clock != "" && (!t.readClock(clock) || date != "" && t.Clock > 24*time.Hour) {
		return Time{}, refuse(cell, "; it must be a time such as 7:30, 7:30 pm or 2024-01-31 07:30+01:00")
	}
	var err error
	if date != "" || clock == "" {
		t.Date, err = p.date(cell, date)
	}
	return t, err
}

// cutClock splits a cell before the hours, which are the digits ahead of the first colon.
func cutClock(cell string) (date, clock string) {
	colon := strings.IndexByte(cell, ':')
	if colon < 0 {
		return cell, ""
	}
	date = strings.TrimRightFunc(cell[:colon], isDigit)
	return strings.TrimSpace(strings.TrimSuffix(date, "T")), cell[len(date):]
}

func (t *Time) readClock(text string) bool {
	hourText, text, _ := strings.Cut(text, ":")
	minuteText, text := cutDigits(text)
	secondText, fraction := "00", ""
	if rest, ok := strings.CutPrefix(text, ":"); ok {
		if secondText, text = cutDigits(rest); strings.HasPrefix(text, ".") || strings.HasPrefix(text, ",") {
			fraction, text = cutDigits(text[1:])
		}
	}
	hours, minutes, seconds := digits(hourText, 4), sixtieths(minuteText), sixtieths(secondText)
	if hours < 0 || minutes < 0 || seconds < 0 {
		return false
	}
	if fraction >= "5" {
		seconds++
	}
	text = strings.ReplaceAll(strings.ToLower(strings.TrimSpace(text)), ".", "")
	if half := text[:min(2, len(text))]; half == "am" || half == "pm" {
		if hours < 1 || hours > 12 {
			return false
		}
		if hours %= 12; half == "pm" {
			hours += 12
		}
		text = strings.TrimSpace(text[2:])
	}
	t.Clock, t.HasClock = time.Duration((hours*60+minutes)*60+seconds)*time.Second, true
	return text == "" || t.readOffset(text)
}

func (t *Time) readOffset(text string) bool {
	t.HasOffset = true
	if text = strings.TrimPrefix(strings.TrimPrefix(text, "utc"), "gmt"); text == "" || text == "z" {
		return true
	}
	figures := strings.Replace(text[1:], ":", "", 1)
	if len(figures) <= 2 {
		figures += "00"
	}
	hours, minutes := digits(figures[:len(figures)-2], 2), sixtieths(figures[len(figures)-2:])
	if t.Offset = time.Duration(hours*60+minutes) * time.Minute; text[0] == '-' {
		t.Offset = -t.Offset
	}
	return (text[0] == '+' || text[0] == '-') && hours >= 0 && hours <= 14 && minutes >= 0
}

func isDigit(r rune) bool { return r >= '0' && r <= '9' }

func cutDigits(text string) (leading, rest string) {
	rest = strings.TrimLeftFunc(text, isDigit)
	return text[:len(text)-len(rest)], rest
}

// sixtieths returns the minutes or seconds that two digits spell, or -1.
func sixtieths(text string) int {
	if n := digits(text, 2); len(text) == 2 && n < 60 {
		return n
	}
	return -1
}
