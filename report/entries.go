package report

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"unicode"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/freight"
)

// An entry is one order with what became of it.
type entry struct {
	order *freight.Order
	// unread is true if only the order's id is known, because its row was skipped.
	unread bool
	// Assignment is nil unless the order was done.
	*freight.Assignment
	// stop is its place in its truck's day, from 1.
	stop         int
	status, note string
	// deadline is the last that it was given in time.
	deadline float64
}

// entries returns the orders by truck and time, then the unserved and the cancelled ones.
func (d *Day) entries() []entry {
	ids, entries := d.Day.IDs(), make([]entry, 0, len(d.Day.Orders))
	stops := map[string]int{}
	for i := range d.Plan.Assignments {
		a := &d.Plan.Assignments[i]
		stops[a.Truck]++
		e := entry{order: &d.Day.Orders[ids.Orders[a.Order]], Assignment: a, stop: stops[a.Truck], status: "on time"}
		if a.Lateness > 0 {
			e.status = "late"
		}
		if a.Recovery {
			e.note = "collected from a truck that broke down"
		}
		entries = append(entries, e)
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(ids.Trucks[a.Truck], ids.Trucks[b.Truck]) })
	list := func(status string, orders []freight.Unserved) {
		for _, u := range d.undone(orders) {
			e := entry{order: &freight.Order{ID: u.Order}, unread: true, status: status, note: u.Text}
			if i, ok := ids.Orders[u.Order]; ok {
				e.order, e.unread = &d.Day.Orders[i], false
			}
			entries = append(entries, e)
		}
	}
	list("unserved", d.Plan.Unserved)
	list("cancelled", d.Plan.Cancelled)

	changes := map[string][]freight.DeadlineChange{}
	if d.Day.Disruptions != nil {
		for _, c := range d.Day.Disruptions.Changes {
			changes[c.Order] = append(changes[c.Order], c)
		}
	}
	for i := range entries {
		entries[i].settleDeadline(changes[entries[i].order.ID])
	}
	return entries
}

func (e *entry) settleDeadline(changes []freight.DeadlineChange) {
	e.deadline = e.order.Deadline
	latest := 0.0
	for _, c := range changes {
		if c.At >= latest && (e.Assignment == nil || c.At < e.Start) {
			e.deadline, latest = c.Deadline, c.At
		}
	}
}

// A moment is a cell that holds minutes from midnight, to be shown as a time.
type moment float64

// planTable returns the whole plan's header and rows. A cell is nil, a string, a
// float64 or a moment.
func (d *Day) planTable() (header []string, rows [][]any) {
	header = []string{
		dayfile.OrderColumn, dayfile.TruckColumn, "stop", "status", "origin", "destination", dayfile.DepartColumn, "start", "finish",
		"earliest", "deadline", "deadline_at", "lateness", "note", dayfile.ExactDepartColumn,
	}
	zoned := d.Date.Zone != nil && !d.Date.Midnight.IsZero()
	if zoned {
		header = append(header, "time_zone")
	}
	for _, e := range d.entries() {
		var truck, stop, depart, start, finish, earliest, lateness, exact any
		if e.Assignment != nil {
			truck, stop, lateness, exact = e.Truck, float64(e.stop), math.Ceil(10*e.Lateness)/10, e.Depart
			depart, start, finish = moment(e.Depart), moment(e.Start), moment(e.Finish)
		}
		if e.order.Earliest > 0 {
			earliest = moment(e.order.Earliest)
		}
		row := []any{
			e.order.ID, truck, stop, e.status, placeName(&e.order.Origin), placeName(&e.order.Destination), depart, start, finish,
			earliest, moment(e.deadline), cmp.Or(e.order.DeadlineAt, freight.AtOrigin), lateness, e.note, exact,
		}
		if e.unread {
			clear(row[slices.Index(header, "origin"):slices.Index(header, "note")])
		}
		if zoned {
			row = append(row, d.Date.Zone.String())
		}
		rows = append(rows, row)
	}
	return header, rows
}

// WriteCSV writes the plan with a row for each order, which [dayfile.ReadPlanRows] reads back.
func (d *Day) WriteCSV(w io.Writer) error {
	header, rows := d.planTable()
	records := [][]string{header}
	for _, row := range rows {
		record := table.Record(row)
		for i, cell := range row {
			if at, ok := cell.(moment); ok {
				record[i] = d.Date.Cell(float64(at))
			}
		}
		records = append(records, record)
	}
	var text bytes.Buffer
	if err := csv.NewWriter(&text).WriteAll(records); err != nil {
		return err
	}
	// Excel needs a byte-order mark to read anything but ASCII; other programs would rather have none.
	mark := ""
	if bytes.ContainsFunc(text.Bytes(), func(r rune) bool { return r > unicode.MaxASCII }) {
		mark = "\ufeff"
	}
	_, err := fmt.Fprintf(w, "%s%s", mark, text.Bytes())
	return err
}
