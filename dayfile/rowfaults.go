package dayfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dray-fleet/dray/freight"
)

// A RowFault is one thing wrong with a day's tables.
type RowFault struct {
	// File is empty if the fault is the whole day's, and Row is 0 if it is the whole file's.
	File string
	Row  int
	// Record is "order", "truck", "place" or "terminal", and ID the record's id or name.
	Record, ID string
	// Field is the plain column name, followed by the table's own if that was mapped.
	Field   string
	Problem string
}

func (f RowFault) Error() string {
	where := f.File
	if f.Row > 0 {
		where += fmt.Sprintf(", row %d", f.Row)
	}
	if f.ID != "" {
		where += fmt.Sprintf(", %s %.64q", f.Record, f.ID)
	}
	return strings.TrimPrefix(where+": "+strings.TrimSpace(f.Field+" "+f.Problem), ": ")
}

// RowFaults is everything wrong with a day's tables, by table and row. Its
// message is cut short as that of [freight.Faults] is.
type RowFaults []RowFault

func (faults RowFaults) Error() string {
	lines := make(freight.Faults, len(faults))
	for i, f := range faults {
		lines[i].Problem = f.Error()
	}
	return lines.Error()
}

func alsoRow(number int) string { return fmt.Sprintf("is also that of row %d", number) }

// check returns the faults of the day's rows, and with skip removes those rows.
func (im *importer) check(day *freight.Day, skip bool) RowFaults {
	var read freight.Faults
	sheets := map[string]*sheet{}
	for _, l := range layouts {
		if s := im.sheets[l]; s != nil {
			sheets[l.record], read = s, append(read, s.faults...)
		}
	}
	var all RowFaults
	// Losing a truck or a terminal shrinks the fleet's area, which may condemn more rows.
	for ; ; read = nil {
		faults := validate(day, append(read, im.relink(day)...))
		bad := map[string][]int{}
		firstOrder := firstUses(day.Orders, func(o *freight.Order) string { return o.ID })
		firstTruck := firstUses(day.Trucks, func(t *freight.Truck) string { return t.ID })
		for _, f := range faults {
			s := sheets[f.Record]
			if s == nil {
				im.general = append(im.general, RowFault{Field: f.Field, Problem: f.Problem})
				continue
			}
			if f.Field == "id" && strings.TrimSpace(f.ID) != "" {
				firstUse := firstOrder
				if s.layout == trucksLayout {
					firstUse = firstTruck
				}
				if first := firstUse()[f.ID]; first < f.Index {
					f.Problem = alsoRow(s.numbers[first])
				}
			}
			if f.Field == "pinned" {
				// What a faulty truck may do is anybody's guess.
				id := day.Orders[f.Index].Pinned
				truck, listed := firstTruck()[id]
				if _, faulty := slices.BinarySearch(bad[trucksLayout.record], truck); listed && faulty {
					f.Problem = fmt.Sprintf("names truck %.64q, whose row has a fault", id)
				}
			}
			if e := im.describedIn(day, f); e != nil && !strings.HasSuffix(f.Problem, e.String()) {
				f.Problem += fmt.Sprintf(" (%.64q is in %v)", e.Name, e)
			}
			if skip {
				im.absent[reference{s.layout, f.ID}] = skipped
			}
			bad[f.Record] = append(bad[f.Record], f.Index)
			all = append(all, RowFault{s.file, s.numbers[f.Index], f.Record, f.ID, s.label(f.Field), f.Problem})
		}
		if !skip || len(faults) == 0 || len(im.general) > 0 {
			break
		}
		day.Terminals = drop(day.Terminals, im.sheets[terminalsLayout], bad)
		day.Trucks = drop(day.Trucks, im.sheets[trucksLayout], bad)
		day.Orders = drop(day.Orders, im.sheets[ordersLayout], bad)
	}
	slices.SortStableFunc(all, func(a, b RowFault) int { return cmp.Or(byRecord(a.Record, b.Record), a.Row-b.Row) })
	return all
}

// firstUses returns a function that gives the position of the first record with each id.
func firstUses[T any](records []T, id func(*T) string) func() map[string]int {
	return sync.OnceValue(func() map[string]int {
		first := make(map[string]int, len(records))
		for i := len(records) - 1; i >= 0; i-- {
			first[id(&records[i])] = i
		}
		return first
	})
}

// drop removes a sheet's bad records, whose positions are in order, and their row numbers.
func drop[T any](records []T, s *sheet, bad map[string][]int) []T {
	if s == nil {
		return records
	}
	kept := 0
	for i := range records {
		if _, isBad := slices.BinarySearch(bad[s.record], i); !isBad {
			records[kept], s.numbers[kept] = records[i], s.numbers[i]
			kept++
		}
	}
	return records[:kept]
}
