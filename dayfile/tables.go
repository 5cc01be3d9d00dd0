package dayfile

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/dray-fleet/dray/freight"
)

// Tables names the CSV or XLSX files that make up a day. One workbook may serve for several.
type Tables struct {
	// Orders is required. Without Trucks the orders are checked, but there is no day.
	Orders, Trucks string
	// Places holds addresses that the other tables give by name. It need not exist yet.
	Places string
	// Terminals, if empty, leaves the trucks' homes to serve.
	Terminals string
	Mapping   Mapping
	// SkipInvalid leaves out the rows that have faults, in place of failing.
	SkipInvalid bool
	// Amend, if set, may change the day before it is validated, but not add, move or remove records.
	Amend func(*freight.Day)
}

// An Import is a day read from tables, with what was learnt on the way.
type Import struct {
	Day *freight.Day
	// Midnight is the instant that the day's minutes count from, or zero if the day
	// has no date. It is in Zone, or in UTC if that is nil.
	Midnight time.Time
	Zone     *time.Location
	// Skipped holds the faults of the rows that SkipInvalid left out.
	Skipped RowFaults
	// OtherDates counts the rows left out because they fall on another date.
	OtherDates int
	// Dates counts the orders that fall on each date, which is midnight UTC, picked or not.
	Dates map[time.Time]int
	// Ignored has a line for each table with columns that were not read, which names them.
	Ignored []string
	// Unknown lists the incomplete places that no table describes, for [Import.AddUnknown].
	// Their missing coordinates are NaN.
	Unknown []freight.Place
	// Notes are doubts that did not stop the reading, for the user to see.
	Notes []string

	// separator is that of the orders' file, and so the one that the planner's spreadsheet opens.
	separator rune
}

// An importer is an Import in the making.
type importer struct {
	Import
	calendar calendar
	sheets   map[*layout]*sheet
	// entries and listed hold the known and the unknown places, by placeKey.
	entries map[string]*entry
	listed  map[string]bool
	// absent says why ids that the tables hold are not in the day.
	absent map[reference]absence
	// general holds the faults that skipping rows cannot cure.
	general RowFaults
}

func newImporter(c calendar) *importer {
	return &importer{
		Import: Import{Dates: map[time.Time]int{}}, calendar: c, sheets: map[*layout]*sheet{},
		entries: map[string]*entry{}, listed: map[string]bool{}, absent: map[reference]absence{},
	}
}

// LoadTables reads a day from tables and validates it. The day has EU driving
// time and a cost of lateness that doubles in an hour, unless amended. If the files and their
// headers can be read but rows are at fault, the error is a [RowFaults], and the
// Import is returned as well, with no Day, for its Unknown and Notes.
func LoadTables(tables Tables) (*Import, error) {
	calendar, err := newCalendar(&tables.Mapping)
	if err != nil {
		return nil, err
	}
	im := newImporter(calendar)
	if err := im.open(&tables); err != nil {
		return nil, err
	}
	im.settleDate()
	im.separator = im.sheets[ordersLayout].Separator
	im.Midnight, im.Zone = im.calendar.start(im.calendar.date), im.calendar.zone

	day := &freight.Day{Rules: freight.Settings{Hours: freight.EUHours, LatenessDoubles: 60}}
	if !im.Midnight.IsZero() {
		day.Date, day.TimeZone = im.calendar.date.Format(time.DateOnly), tables.Mapping.TimeZone
	}
	places, terminals := im.sheets[placesLayout], im.sheets[terminalsLayout]
	im.enter(places, readRecords[freight.Place](im, places))
	day.Terminals = readRecords[freight.Place](im, terminals)
	im.enter(terminals, day.Terminals)
	for i := range day.Terminals {
		im.calendar.settle(&day.Terminals[i])
	}
	day.Trucks = readRecords[freight.Truck](im, im.sheets[trucksLayout])
	day.Orders = readRecords[freight.Order](im, im.sheets[ordersLayout])
	if im.calendar.picked && len(day.Orders) == 0 && im.OtherDates > 0 {
		im.Notes = append(im.Notes, "no order falls on "+tables.Mapping.Date)
	}

	if tables.Amend != nil {
		tables.Amend(day)
	}
	faults := im.check(day, tables.SkipInvalid)
	if len(im.general) > 0 || len(faults) > 0 && !tables.SkipInvalid {
		return &im.Import, append(im.general, faults...)
	}
	if terminals == nil {
		if day.Terminals, err = homesAsTerminals(day.Trucks); err != nil {
			return nil, err
		}
	}
	im.Day, im.Skipped, im.Notes = day, faults, append(im.Notes, unheldSkills(day)...)
	return &im.Import, nil
}

func (im *importer) open(tables *Tables) error {
	if tables.Orders == "" {
		return errors.New("there is no table of orders")
	}
	var faults []error
	for i, path := range []string{tables.Orders, tables.Trucks, tables.Places, tables.Terminals} {
		if path == "" {
			continue
		}
		switch s, err := openSheet(path, layouts[i], &tables.Mapping); {
		case layouts[i] == placesLayout && errors.Is(err, fs.ErrNotExist):
			im.Notes = append(im.Notes, path+" does not exist yet, so no place is known from it")
		case err != nil:
			faults = append(faults, err)
		default:
			im.sheets[s.layout], im.Notes = s, append(im.Notes, s.notes()...)
			if unused := s.unused(); len(unused) > 0 {
				im.Ignored = append(im.Ignored, fmt.Sprintf("%s: %s", s.file, strings.Join(unused, ", ")))
			}
		}
	}
	return errors.Join(faults...)
}

// settleDate takes the day's date, unless one was picked, from the first order or else the first truck.
func (im *importer) settleDate() {
	if im.calendar.picked {
		return
	}
	for _, l := range []*layout{ordersLayout, trucksLayout} {
		first, last := im.sheets[l].dates(im.calendar.zone)
		if first.IsZero() {
			continue
		}
		if im.calendar.date.IsZero() {
			im.calendar.date = first
		}
		if last.Sub(first) > maxSpan {
			im.calendar.history = true
			im.general = append(im.general, RowFault{File: im.sheets[l].file, Problem: fmt.Sprintf(
				"the %s run from %s to %s; pick a day with --date", l.name, first.Format(time.DateOnly), last.Format(time.DateOnly))})
		}
	}
}
