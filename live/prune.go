package live

import (
	"time"

	"github.com/go-json-experiment/json"
	"go.uber.org/zap"

	"github.com/dray-fleet/dray/live/desk"
)

const (
	maxKeepDays = 36_500
	// pruneEvents is how many events are dropped at once. Commits take their turns in between.
	pruneEvents = 1000
)

// keepPruned drops what is older than [Options.KeepDays], at the start and after each midnight, until the service stops.
func (s *Service) keepPruned() {
	var pruned time.Time
	for {
		latest := s.latest.Load()
		if !latest.Midnight.Equal(pruned) {
			pruned = latest.Midnight
			// Noon is on every date, even when the clocks change.
			if err := s.prune(desk.MidnightOf(pruned.Add(12*time.Hour).AddDate(0, 0, -s.options.KeepDays))); err != nil {
				s.Logger().Error("old dates could not be dropped from the journal; the next try is at midnight", zap.Error(err))
			}
		}
		select {
		case <-latest.replaced:
		case <-s.stop:
			return
		}
	}
}

// prune drops the dates and the events before a midnight. Unfinished orders are on no date's shelf, so they stay.
func (s *Service) prune(before time.Time) (err error) {
	for more := true; more && err == nil && !s.stopping(); {
		if more, err = s.journal.DropShelf(before.Format(time.DateOnly)); !more && err == nil {
			more, err = s.dropEvents(before)
		}
	}
	return err
}

// dropEvents drops some of the events before a time, and reports whether there were any.
func (s *Service) dropEvents(before time.Time) (bool, error) {
	events, err := s.journal.Events(0, pruneEvents)
	last := int64(0)
	for _, e := range events {
		var about struct {
			Time time.Time `json:"time"`
		}
		if json.Unmarshal(e.Body, &about) != nil {
			continue // A damaged one goes with the next.
		}
		if !about.Time.Before(before) {
			break
		}
		last = e.Number
	}
	if last == 0 {
		return false, err
	}
	return true, s.journal.DropEvents(last)
}
