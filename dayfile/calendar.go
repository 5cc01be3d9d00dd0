package dayfile

import (
	"errors"
	"fmt"
	"time"
	_ "time/tzdata" // Time zones must work on machines that have no database of them.

	"github.com/dray-fleet/dray/dayfile/table"
)

const fullDay = 24 * time.Hour

// maxSpan is the most that a table's dates may lie apart for it to be run as one day.
const maxSpan = 6 * fullDay

// A calendar turns what clocks showed into real elapsed time. Its dates are
// midnight UTC, and zero where none is known.
type calendar struct {
	zone *time.Location
	date time.Time
	// picked tells that the user chose the date, so rows of other dates are left out.
	picked bool
	// history tells that there are too many dates for one day. Each row is then
	// checked against its own.
	history bool
}

func newCalendar(m *Mapping) (calendar, error) {
	c := calendar{picked: m.Date != ""}
	var err error
	if c.picked {
		if c.date, err = time.Parse(time.DateOnly, m.Date); err != nil {
			return c, fmt.Errorf("the date is %q; it must be like 2024-01-31", m.Date)
		}
	}
	if m.TimeZone != "" {
		if c.zone, err = time.LoadLocation(m.TimeZone); err != nil || c.zone == time.Local {
			return c, fmt.Errorf("the time zone is %q; it must be an IANA name such as Europe/Amsterdam", m.TimeZone)
		}
	}
	return c, nil
}

func (c *calendar) includes(date time.Time) bool {
	return !c.picked || date.IsZero() || date.Equal(c.date)
}

// frame returns the date for a row's times of day, and the instant that its minutes count from.
func (c *calendar) frame(rowDate time.Time) (date, midnight time.Time) {
	switch {
	case rowDate.IsZero():
		return c.date, c.start(c.date)
	case c.history:
		return rowDate, c.start(rowDate)
	}
	return rowDate, c.start(c.date)
}

// start returns a date's first instant: midnight, unless the clocks skip it.
func (c *calendar) start(date time.Time) time.Time {
	if c.zone == nil || date.IsZero() {
		return date
	}
	first, _ := c.instants(date)
	return first.In(c.zone)
}

// instant returns when t was, taking it to be on the given date if it has none.
func (c *calendar) instant(t table.Time, date time.Time) (time.Time, error) {
	if !t.Date.IsZero() {
		date = t.Date
	}
	shown := date.Add(t.Clock)
	switch known := c.zone != nil && !date.IsZero(); {
	case t.HasOffset && c.zone == nil:
		return shown, errors.New("whose offset needs a time zone to say when the day starts; give --time-zone")
	case t.HasOffset && !known:
		return shown, errors.New("whose offset needs a date; give --date")
	case t.HasOffset:
		return shown.Add(-t.Offset), nil
	case !known:
		return shown, nil
	}
	first, n := c.instants(shown)
	if n == 1 {
		return first, nil
	}
	what := "skip"
	if n == 2 {
		what = "show twice"
	}
	return first, fmt.Errorf("which the clocks in %s %s on %s; add an offset such as %s",
		c.zone, what, shown.Format(time.DateOnly), shown.Add(-fullDay).In(c.zone).Format("-07:00"))
}

// instants returns the first instant at which the zone's clocks showed a time, and
// how often they did. For a skipped time it is when they would have.
func (c *calendar) instants(shown time.Time) (first time.Time, n int) {
	offset := func(at time.Time) time.Duration {
		_, seconds := at.In(c.zone).Zone()
		return time.Duration(seconds) * time.Second
	}
	before, after := offset(shown.Add(-fullDay)), offset(shown.Add(fullDay))
	early, late := shown.Add(-before), shown.Add(-after)
	if before == after {
		return early, 1
	}
	switch byOld, byNew := offset(early) == before, offset(late) == after; {
	case byOld && byNew:
		return early, 2
	case byOld:
		return early, 1
	case byNew:
		return late, 1
	}
	return early, 0
}
