package dayfile

import (
	"fmt"
	"math"
	"time"

	"github.com/dray-fleet/dray/freight"
)

// A Date ties a day's minutes to the calendar, so that they can be shown as the
// clocks showed them. The zero value is for a day without a date.
type Date struct {
	// Midnight and Zone are as in an [Import].
	Midnight time.Time
	Zone     *time.Location
}

// Date returns the date of the day that was read.
func (im *Import) Date() Date { return Date{im.Midnight, im.Zone} }

// DateOf returns the date that a day states. The error is for an unknown time zone or a malformed date.
func DateOf(day *freight.Day) (Date, error) {
	c, err := newCalendar(&Mapping{Date: day.Date, TimeZone: day.TimeZone})
	if err != nil {
		return Date{}, err
	}
	return Date{c.start(c.date), c.zone}, nil
}

// String returns the date in words, with its time zone, or "" if there is none.
func (d Date) String() string {
	if d.Midnight.IsZero() {
		return ""
	}
	text := d.Midnight.Format("Monday 2 January 2006")
	if d.Zone != nil {
		text += ", " + d.Zone.String()
	}
	return text
}

// ClockMinutes returns the whole minutes that the clocks have moved on since
// 00:00. That differs from the minutes elapsed after the clocks change.
func (d Date) ClockMinutes(minutes float64) int {
	if d.Midnight.IsZero() {
		return int(math.Round(minutes))
	}
	return int(d.Shown(minutes).Sub(d.calendar().date).Minutes())
}

// Shown returns the date and time that the clocks showed, to the minute and as if in UTC.
func (d Date) Shown(minutes float64) time.Time {
	at := d.instant(minutes)
	return time.Date(at.Year(), at.Month(), at.Day(), at.Hour(), at.Minute(), 0, 0, time.UTC)
}

// Clock formats a moment for reading: 07:30, and on later days 07:30 +1.
func (d Date) Clock(minutes float64) string {
	whole := d.ClockMinutes(minutes)
	text := fmt.Sprintf("%02d:%02d", whole%1440/60, whole%60)
	if days := whole / 1440; days > 0 {
		text += fmt.Sprintf(" +%d", days)
	}
	return text
}

// Cell formats a moment for a table that can be read back: 2024-01-31 07:30, with
// an offset if it is [Date.Doubled]. Without a date it is 07:30, and the hours
// count on from 24.
func (d Date) Cell(minutes float64) string {
	switch whole := d.ClockMinutes(minutes); {
	case d.Midnight.IsZero():
		return fmt.Sprintf("%02d:%02d", whole/60, whole%60)
	case d.Doubled(minutes):
		return d.instant(minutes).Format("2006-01-02 15:04-07:00")
	}
	return d.instant(minutes).Format("2006-01-02 15:04")
}

// Doubled reports whether the clocks showed a moment's time twice, because they went back.
func (d Date) Doubled(minutes float64) bool {
	if d.Zone == nil || d.Midnight.IsZero() {
		return false
	}
	_, times := d.calendar().instants(d.Shown(minutes))
	return times == 2
}

func (d Date) instant(minutes float64) time.Time {
	return d.Midnight.Add(time.Duration(math.Round(minutes)) * time.Minute)
}

func (d Date) calendar() *calendar {
	year, month, day := d.Midnight.Date()
	return &calendar{zone: d.Zone, date: time.Date(year, month, day, 0, 0, 0, 0, time.UTC)}
}
