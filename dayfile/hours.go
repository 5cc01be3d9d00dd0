package dayfile

import (
	"fmt"
	"math"
	"time"

	"github.com/dray-fleet/dray/freight"
)

const dayMinutes = float64(fullDay / time.Minute)

// errAlone is the fault of one of opens and closes when only the other is given.
func errAlone(given string) error {
	return fmt.Errorf("%s, though %s is given; give both or neither", missing, given)
}

// readPlaceTerms reads a place's hours, as the clocks show them, and its handling.
// They are NaN where text gives none.
func (r *row) readPlaceTerms(p *freight.Place, text func(*feed) string) {
	feeds := r.binding.feeds
	figure := func(part int, read func(*feed, string) (float64, error)) float64 {
		cell := text(feeds[part])
		if cell == "" {
			return math.NaN()
		}
		minutes, err := read(feeds[part], cell)
		if err != nil {
			r.fault(r.path(placeParts[part][0]), err)
		}
		return minutes
	}
	p.Opens, p.Closes, p.Handling = figure(opensPart, (*feed).hour), figure(closesPart, (*feed).hour), figure(handlingPart, (*feed).duration)
	switch {
	case math.IsNaN(p.Opens) == math.IsNaN(p.Closes):
	case math.IsNaN(p.Opens):
		r.fault(r.path("opens"), errAlone("closes"))
	default:
		r.fault(r.path("closes"), errAlone("opens"))
	}
}

// hour reads a time that recurs daily. Figures that may be hours, such as 6, 7.30
// or 0600, are refused.
func (f *feed) hour(cell string) (float64, error) {
	if isFigure(cell) {
		minutes, err := f.Number(cell)
		if err == nil && (minutes == 0 || minutes > fewestPlainMinutes && minutes <= dayMinutes && cell[0] != '0') {
			return minutes, nil
		}
	} else if t, err := f.Time(cell); err == nil && t.Date.IsZero() && !t.HasOffset && t.Clock < 2*fullDay {
		return withinDay(t.Clock.Minutes()), nil
	}
	return 0, fmt.Errorf("is %.64q; it must be a local time of day, such as 6:00 or 24:00", cell)
}

// withinDay takes a day off a time that is past 24:00.
func withinDay(minutes float64) float64 {
	if minutes > dayMinutes {
		return minutes - dayMinutes
	}
	return minutes
}

// settle finishes a place that has been read. Hours and handling that nothing gave
// become 0, and hours become minutes elapsed, which differ on a date when the clocks change.
func (c *calendar) settle(p *freight.Place) {
	if math.IsNaN(p.Handling) {
		p.Handling = 0
	}
	if math.IsNaN(p.Opens+p.Closes) || math.Mod(p.Closes-p.Opens, dayMinutes) == 0 {
		p.Opens, p.Closes = 0, 0
		return
	}
	if c.zone == nil || c.date.IsZero() {
		return
	}
	elapsed := func(shown float64) float64 {
		at, _ := c.instants(c.date.Add(time.Duration(math.Round(shown*60)) * time.Second))
		return at.Sub(c.start(c.date)).Minutes()
	}
	opens, closes := elapsed(p.Opens), elapsed(p.Closes)
	if closes-opens >= dayMinutes {
		opens, closes = 0, 0
	}
	p.Opens, p.Closes = withinDay(opens), withinDay(closes)
}
