package dayfile

import (
	"errors"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dray-fleet/dray/dayfile/internal/input"
	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/freight"
)

// The names by which a plan's table is read. Only the order and the truck are required.
const (
	PlanSheet    = "Plan"
	OrderColumn  = "order"
	TruckColumn  = "truck"
	DepartColumn = "depart"
	// ExactDepartColumn holds the minute that DepartColumn rounds. It counts only
	// while the two agree, so that whoever edits a time need not know of it.
	ExactDepartColumn = "depart_minute"
)

// A PlanRow is one line of a plan as somebody wrote it.
type PlanRow struct {
	// Row is its number in a spreadsheet, or its position in a JSON plan, from 1.
	Row   int
	Order string
	// Truck is empty for an order that is knowingly left undone.
	Truck string
	// Depart is nil if the truck is to set off as soon as it may.
	Depart *float64
}

// PlanRows lists a plan's assignments, and then the orders that it leaves undone.
func PlanRows(plan *freight.Plan) []PlanRow {
	var rows []PlanRow
	for _, a := range plan.Assignments {
		rows = append(rows, PlanRow{Row: len(rows) + 1, Order: a.Order, Truck: a.Truck, Depart: &a.Depart})
	}
	for _, u := range slices.Concat(plan.Unserved, plan.Cancelled) {
		rows = append(rows, PlanRow{Row: len(rows) + 1, Order: u.Order})
	}
	return rows
}

// LoadPlanRows reads a plan from a file: as [ReadPlan] does if its name ends in .json,
// and else as [ReadPlanRows] does. Errors name the file.
func LoadPlanRows(path string, date Date) ([]PlanRow, error) {
	if !strings.EqualFold(filepath.Ext(path), ".json") {
		return input.Load(path, func(r io.Reader) ([]PlanRow, error) { return ReadPlanRows(r, date) })
	}
	plan, err := input.Load(path, ReadPlan)
	if err != nil {
		return nil, err
	}
	return PlanRows(plan), nil
}

// ReadPlanRows reads a plan for a day of the given date, as CSV or XLSX.
// It checks the form, not whether the orders and trucks exist.
func ReadPlanRows(r io.Reader, date Date) ([]PlanRow, error) {
	names := []string{OrderColumn, TruckColumn, DepartColumn, ExactDepartColumn}
	t, err := table.Read(r, table.Options{Expect: names, Subject: PlanSheet, From: date.calendar().date})
	if err != nil {
		return nil, err
	}
	p := planTable{Table: t, date: date}
	for i, column := range []*int{&p.order, &p.truck, &p.depart, &p.exact} {
		if *column, err = t.Column(names[i]); err != nil {
			return nil, err
		}
	}
	if p.order < 0 || p.truck < 0 {
		return nil, fmt.Errorf("row %d: a plan needs the columns %q and %q", t.Header.Number, OrderColumn, TruckColumn)
	}
	return p.read()
}

// A planTable is a table with the positions of a plan's columns.
type planTable struct {
	*table.Table
	date                        Date
	order, truck, depart, exact int
}

func (p *planTable) read() ([]PlanRow, error) {
	var faults RowFaults
	rows, parser := make([]PlanRow, len(p.Rows)), p.Parser(p.depart)
	for i, r := range p.Rows {
		rows[i] = PlanRow{Row: r.Number, Order: r.Cell(p.order), Truck: r.Cell(p.truck)}
		err := p.Check(r)
		switch {
		case err != nil:
		case rows[i].Order == "":
			err = fmt.Errorf("%s %s", OrderColumn, missing)
		case rows[i].Truck != "" && r.Cell(p.depart) != "":
			var minutes float64
			if minutes, err = p.departure(r, parser); err != nil {
				err = fmt.Errorf("%s %w", DepartColumn, err)
			}
			rows[i].Depart = &minutes
		}
		if err != nil {
			faults = append(faults, RowFault{Problem: fmt.Sprintf("row %d: %v", r.Number, err)})
		}
	}
	if faults != nil {
		return nil, faults
	}
	return rows, nil
}

func (p *planTable) departure(r table.Row, parser *table.Parser) (float64, error) {
	cell := r.Cell(p.depart)
	minutes, err := p.date.minutes(parser, cell)
	if err != nil {
		return 0, err
	}
	if minutes < 0 || minutes > freight.MaxMinutes {
		return 0, fmt.Errorf("is %.64q, which is outside the day", cell)
	}
	exact, err := strconv.ParseFloat(strings.Replace(r.Cell(p.exact), ",", ".", 1), 64)
	if err == nil && math.Abs(exact-minutes) <= 0.5 {
		return exact, nil
	}
	return minutes, nil
}

// minutes reads a cell as minutes from midnight, a time of day, or a date and a time.
func (d Date) minutes(parser *table.Parser, cell string) (float64, error) {
	if isFigure(cell) {
		minutes, err := parser.Number(cell)
		if err == nil && (minutes > 0 && minutes < fewestPlainMinutes || minutes > mostPlainMinutes || len(cell) == 4 && cell[0] == '0' && minutes > 0) {
			err = fmt.Errorf("is %.64q, which may not mean minutes from midnight; write it as 7:30", cell)
		}
		return minutes, err
	}
	t, err := parser.Time(cell)
	if err != nil {
		return 0, err
	}
	c := d.calendar()
	at, err := c.instant(t, c.date)
	switch {
	case !t.HasClock:
		err = errors.New("a date without a time of day")
	case !t.Date.IsZero() && d.Midnight.IsZero():
		err = errors.New("but the day has no date; write it as 7:30, and past midnight as 25:30")
	case err == nil:
		return at.Sub(d.Midnight).Minutes(), nil
	}
	return 0, fmt.Errorf("is %.64q, %w", cell, err)
}
