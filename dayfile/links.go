package dayfile

import (
	"fmt"
	"slices"
	"time"

	"github.com/dray-fleet/dray/dayfile/internal/input"
	"github.com/dray-fleet/dray/freight"
)

// A reference is a truck or an order, as another row names it.
type reference struct {
	layout *layout
	id     string
}

// An absence is why a row is not in the day, as a clause about its record.
type absence string

const (
	earlier absence = "which falls on an earlier date"
	later   absence = "which falls on a later date"
	skipped absence = "which was skipped"
)

// leaveOut remembers a row of another date. Of rows that share an id, an earlier one counts.
func (im *importer) leaveOut(l *layout, id string, date time.Time) {
	switch key := (reference{l, id}); {
	case date.Before(im.calendar.date):
		im.absent[key] = earlier
	case im.absent[key] == "":
		im.absent[key] = later
	}
}

// relink deals with orders that name rows which are not in the day. An absent truck
// need not be forbidden, and an order of an earlier date is taken to be done. For
// other such links it returns faults.
func (im *importer) relink(day *freight.Day) (faults freight.Faults) {
	if len(im.absent) == 0 {
		return nil
	}
	ids := day.IDs()
	gone := func(l *layout, present map[string]int32, id string) absence {
		if _, ok := present[id]; ok || id == "" {
			return ""
		}
		return im.absent[reference{l, id}]
	}
	fault := func(i int, field string, l *layout, id string, why absence) {
		faults = append(faults, freight.Fault{
			Record: ordersLayout.record, Index: i, ID: day.Orders[i].ID, Field: field, Problem: fmt.Sprintf("names %s %.64q, %s", l.record, id, why),
		})
	}
	followers := map[string][]int{}
	var orphans []int
	for i := range day.Orders {
		o := &day.Orders[i]
		o.Forbidden = slices.DeleteFunc(o.Forbidden, func(id string) bool { return gone(trucksLayout, ids.Trucks, id) != "" })
		if why := gone(trucksLayout, ids.Trucks, o.Pinned); why != "" {
			fault(i, "pinned", trucksLayout, o.Pinned, why)
		}
		switch gone(ordersLayout, ids.Orders, o.After) {
		case earlier:
			im.Notes = append(im.Notes, fmt.Sprintf("order %.64q follows %.64q, %s and is taken to be done", o.ID, o.After, earlier))
			o.After, o.Gap = "", 0
		case later:
			fault(i, "after", ordersLayout, o.After, later)
		case skipped:
			orphans = append(orphans, i)
		default:
			followers[o.After] = append(followers[o.After], i)
		}
	}
	// A whole chain goes at once, or a long one would take a pass for each link.
	for ; len(orphans) > 0; orphans = orphans[1:] {
		o := &day.Orders[orphans[0]]
		fault(orphans[0], "after", ordersLayout, o.After, skipped)
		orphans = append(orphans, followers[o.ID]...)
	}
	return faults
}

// unheldSkills returns a note for each skill that orders need and no truck has. Skills
// are free text, so that is the only sign of a misspelt one.
func unheldSkills(day *freight.Day) (notes []string) {
	var held []string
	seen := map[string]bool{}
	first := func(skill string) bool {
		known := seen[word(skill)]
		seen[word(skill)] = true
		return !known
	}
	for i := range day.Trucks {
		for _, skill := range day.Trucks[i].Skills {
			if first(skill) {
				held = append(held, skill)
			}
		}
	}
	for i := range day.Orders {
		for _, skill := range day.Orders[i].Skills {
			if !first(skill) {
				continue
			}
			note := fmt.Sprintf("no truck has the skill %.64q, which order %.64q needs", skill, day.Orders[i].ID)
			if nearest, misspelt := input.Nearest(skill, held); misspelt {
				note += fmt.Sprintf(" (the nearest is %.64q)", nearest)
			}
			notes = append(notes, note)
		}
	}
	return notes
}
