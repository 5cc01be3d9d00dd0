package live

import (
	"time"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/journal"
)

// Today stands for the service's own date.
const Today = "today"

// Export returns a date's orders and trucks as a day, and what was really done as its plan: see [desk.Export].
func (s *Service) Export(date string) (*freight.Day, *freight.Plan, error) {
	midnight := s.Frame().Midnight
	if date == Today {
		date = midnight.Format(time.DateOnly)
	}
	if _, err := desk.MidnightOn(date, midnight.Location()); err != nil {
		return nil, nil, err
	}
	// The current records go first: if midnight has just put them away, the date's shelf has them.
	var records []journal.Record
	shelves := []string{date}
	if date == midnight.Format(time.DateOnly) {
		shelves = []string{journal.Current, date}
	}
	for _, shelf := range shelves {
		found, err := s.journal.Shelf(shelf)
		if err != nil {
			return nil, nil, err
		}
		if len(found) > 0 {
			records = found
		}
	}
	if records == nil {
		return nil, nil, desk.Refuse(desk.Unknown, "the journal has nothing of %s", date)
	}
	return desk.Export(records, s.pastRoads)
}
