package dayfile

import (
	"fmt"
	"math"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/freight"
)

func readDuration(_ *row, f *feed, cell string, field reflect.Value) error {
	minutes, err := f.duration(cell)
	field.SetFloat(minutes)
	return err
}

// duration reads minutes, or hours and minutes such as 1:30.
func (f *feed) duration(cell string) (float64, error) {
	if !strings.Contains(cell, ":") {
		return f.Number(cell)
	}
	t, err := f.Time(cell)
	if err != nil || !t.Date.IsZero() || t.HasOffset || strings.ContainsAny(cell, "mM") {
		return 0, fmt.Errorf("is %.64q; it must be minutes, or a duration such as 1:30", cell)
	}
	return t.Clock.Minutes(), nil
}

// readMoment reads minutes from midnight, a time of day, or a date and a time.
func readMoment(r *row, f *feed, cell string, field reflect.Value) error {
	minutes, err := r.moment(f, cell)
	switch {
	case err != nil:
		return err
	case minutes < 0 && !isFigure(cell):
		return fmt.Errorf("is %.64q, before the day begins at midnight on %s", cell, r.midnight.Format(time.DateOnly))
	}
	field.SetFloat(minutes)
	return nil
}

// readMomentOrBefore is readMoment for what may have happened on an earlier date, and then counts as midnight.
func readMomentOrBefore(r *row, f *feed, cell string, field reflect.Value) error {
	minutes, err := r.moment(f, cell)
	if !isFigure(cell) {
		minutes = max(minutes, 0)
	}
	field.SetFloat(minutes)
	return err
}

// readCutoff is readMoment for a time that is seldom before the deadline. A time
// of day over twelve hours before it is on the next day, and a nearer one could be on either.
func readCutoff(r *row, f *feed, cell string, field reflect.Value) error {
	deadline := r.record.Addr().Interface().(*freight.Order).Deadline
	if err := readMoment(r, f, cell, field); err != nil || isFigure(cell) || !(field.Float() < deadline) {
		return err
	}
	t, err := f.Time(cell)
	if err != nil || !t.Date.IsZero() {
		return err
	}
	t.Clock += fullDay
	minutes, err := r.minutesAt(t, cell)
	if err == nil && (deadline-field.Float() <= fullDay.Minutes()/2 || minutes < deadline) {
		return fmt.Errorf("is %.64q, before the deadline; give its date, or for the next day count on from 24:00", cell)
	}
	field.SetFloat(minutes)
	return err
}

func (r *row) moment(f *feed, cell string) (float64, error) {
	if isFigure(cell) {
		return r.plainMinutes(f, cell)
	}
	return r.clockMinutes(f, cell)
}

// isFigure reports whether a cell is meant as a number: a time has a colon, and a date two separators.
func isFigure(cell string) bool {
	return !strings.ContainsAny(cell, ":/") && strings.Count(cell, "-") < 2 && strings.Count(cell, ".") < 2
}

// Numbers outside this range may be something other than minutes: 7.30 a time
// of day, 0.3125 a spreadsheet's time and 45322.3 its date, stripped of their formats.
const fewestPlainMinutes, mostPlainMinutes = 24, 30_000

func (r *row) plainMinutes(f *feed, cell string) (float64, error) {
	minutes, err := f.Number(cell)
	if err != nil {
		if _, notDate := f.Time(cell); notDate == nil {
			return r.clockMinutes(f, cell)
		}
		return 0, err
	}
	doubtful := minutes > 0 && minutes < fewestPlainMinutes && minutes != math.Trunc(minutes) || minutes > mostPlainMinutes && minutes < 100_000
	if doubtful && !f.holdsMinutes() || len(cell) == 4 && cell[0] == '0' && minutes >= 100 {
		return 0, fmt.Errorf("is %.64q, which may not mean minutes from midnight; write it as 7:30 or 2024-01-31 07:30, or format the cell as a time", cell)
	}
	return minutes + r.calendar.start(r.date).Sub(r.midnight).Minutes(), nil
}

// minutesIn returns a feed's holdsMinutes.
func (s *sheet) minutesIn(f *feed) func() bool {
	return sync.OnceValue(func() bool {
		for _, r := range s.Rows {
			if n, err := f.Number(r.Cell(f.column)); err == nil && n >= fewestPlainMinutes && n <= mostPlainMinutes {
				return true
			}
		}
		return false
	})
}

func (r *row) clockMinutes(f *feed, cell string) (float64, error) {
	t, err := readTime(f, cell)
	if err != nil {
		return 0, err
	}
	if !t.HasClock {
		return 0, fmt.Errorf("is %.64q, a date without a time of day", cell)
	}
	if !t.Date.IsZero() && r.date.IsZero() {
		return 0, fmt.Errorf("is %.64q, but the day has no date; give --date", cell)
	}
	if r.binding.after != "" {
		if t, err = r.closeWindow(t, cell); err != nil {
			return 0, err
		}
	}
	return r.minutesAt(t, cell)
}

func (r *row) minutesAt(t table.Time, cell string) (float64, error) {
	r.dated = r.dated || !t.Date.IsZero()
	instant, err := r.calendar.instant(t, r.date)
	if err != nil {
		return 0, fmt.Errorf("is %.64q, %w", cell, err)
	}
	return instant.Sub(r.midnight).Minutes(), nil
}

// closeWindow moves the end of a window to the next day if it has no date and
// its clock is behind the start's. With a date, such an end is an error.
func (r *row) closeWindow(end table.Time, cell string) (table.Time, error) {
	f := r.neighbour(r.binding.after)
	opening := f.text(r.Row)
	if isFigure(opening) {
		return end, nil
	}
	start, err := readTime(f, opening)
	if err != nil {
		return end, nil //nolint:nilerr // The start's own column reports it.
	}
	from, fromErr := r.calendar.instant(start, r.date)
	to, toErr := r.calendar.instant(end, r.date)
	reversed := to.Before(from)
	if fromErr != nil || toErr != nil {
		reversed = end.Date.IsZero() && end.Clock < start.Clock
	}
	switch {
	case !reversed:
	case end.Date.IsZero():
		end.Clock += fullDay
	default:
		return end, fmt.Errorf("%.64q is before %s %.64q", cell, f.field, opening)
	}
	return end, nil
}

// readTime also refuses the dates that stand for no date in spreadsheets and databases.
func readTime(f *feed, cell string) (table.Time, error) {
	t, err := f.Time(cell)
	if year := t.Date.Year(); err == nil && !t.Date.IsZero() && (year <= 1970 || year >= 2200) {
		return table.Time{}, fmt.Errorf("is %.64q; the year %d means that the date was lost", cell, year)
	}
	return t, err
}

// dateOf returns the date on which a row falls, or zero. It is the first date
// among its times, or else that in the date column, which an error is about.
func (s *sheet) dateOf(r table.Row, zone *time.Location) (time.Time, error) {
	for i := range s.bindings {
		b := &s.bindings[i]
		if cell := b.feeds[0].text(r); b.dates && !isFigure(cell) {
			if t, err := readTime(b.feeds[0], cell); err == nil && !t.Date.IsZero() {
				return localDate(t, zone), nil
			}
		}
	}
	if s.date == nil || !s.date.present() {
		return time.Time{}, nil
	}
	cell := s.date.text(r)
	if cell == "" {
		return time.Time{}, errMissing
	}
	t, err := readTime(s.date, cell)
	if err == nil && t.Date.IsZero() {
		err = fmt.Errorf("is %.64q; it must be a date such as 2024-01-31", cell)
	}
	return localDate(t, zone), err
}

// localDate returns the date that the calendars of a zone, which may be nil, showed at t.
func localDate(t table.Time, zone *time.Location) time.Time {
	if !t.HasOffset || zone == nil || t.Date.IsZero() {
		return t.Date
	}
	year, month, day := t.Date.Add(t.Clock - t.Offset).In(zone).Date()
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// dates returns the first and the last date on which a row falls, or zeros. The sheet may be nil.
func (s *sheet) dates(zone *time.Location) (first, last time.Time) {
	if s == nil {
		return first, last
	}
	for _, r := range s.Rows {
		date, _ := s.dateOf(r, zone) // Reading the row reports it.
		if !date.IsZero() && (first.IsZero() || date.Before(first)) {
			first = date
		}
		if date.After(last) {
			last = date
		}
	}
	return first, last
}
