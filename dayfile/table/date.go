package table

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// A DateOrder is the order of day, month and year in dates such as 01/02/2024.
// Dates that start with a year of four digits or name their month need none.
type DateOrder string

// The orders.
const (
	DMY DateOrder = "dmy"
	MDY DateOrder = "mdy"
	YMD DateOrder = "ymd"
)

var dateOrders = [...]DateOrder{DMY, MDY, YMD}

func (o DateOrder) check() error {
	if o != "" && !slices.Contains(dateOrders[:], o) {
		return fmt.Errorf("the date order is %q; it must be dmy, mdy or ymd", o)
	}
	return nil
}

// An orderSet has a bit for each of dateOrders.
type orderSet uint8

const anyOrder orderSet = 1<<len(dateOrders) - 1

// narrow returns the orders in both sets, or s if they share none.
func (s orderSet) narrow(other orderSet) orderSet {
	if s&other == 0 {
		return s
	}
	return s & other
}

// readings holds what a date means in each order in which it is valid.
type readings struct {
	dates [len(dateOrders)]time.Time
	valid orderSet
	// plain tells that the date's form shows its order, which says nothing of other cells.
	plain bool
}

func (p *Parser) date(cell, text string) (time.Time, error) {
	if text != "" && text == p.lastText {
		return p.lastDate, nil
	}
	r := readDate(text)
	if r.valid == 0 {
		return time.Time{}, refuse(cell, "; it must be a time such as 7:30 or 2024-01-31 07:30, on a date that exists")
	}
	allowed := r.valid
	if order := p.table.options.DateOrder; order != "" && !r.plain {
		if allowed &= 1 << slices.Index(dateOrders[:], order); allowed == 0 {
			return time.Time{}, refuse(cell, ", which is not a date in the order %s", order)
		}
	}
	allowed = allowed.narrow(r.inWeek(p.table.options.From))
	first, other := r.among(allowed)
	if !other.IsZero() {
		first, other = r.among(allowed.narrow(p.orders()))
	}
	if !other.IsZero() {
		const layout = "2 January 2006"
		return time.Time{}, AmbiguousError{refuse(cell, ", which could be %s or %s; give --date-order dmy, mdy or ymd", first.Format(layout), other.Format(layout))}
	}
	p.lastText, p.lastDate = text, first
	return first, nil
}

// inWeek returns the orders in which the date is in the seven days from a date.
func (r *readings) inWeek(from time.Time) (set orderSet) {
	for i, date := range r.dates {
		if !from.IsZero() && !date.Before(from) && date.Before(from.AddDate(0, 0, 7)) {
			set |= 1 << i
		}
	}
	return set
}

// among returns the first reading in a set, and a different one if there is any.
func (r *readings) among(set orderSet) (first, other time.Time) {
	for i, date := range r.dates {
		switch {
		case set&(1<<i) == 0:
		case first.IsZero():
			first = date
		case !date.Equal(first):
			return first, date
		}
	}
	return first, time.Time{}
}

// ordersIn returns the orders in which every date in some columns is valid.
func (t *Table) ordersIn(columns ...int) orderSet {
	set := anyOrder
	for cell := range t.cells(columns) {
		date, _ := cutClock(cell)
		if r := readDate(date); r.valid != 0 && !r.plain {
			set &= r.valid
		}
	}
	return set
}

func readDate(text string) (r readings) {
	var parts [3]string
	n := 0
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("-/.,", r) }) {
		switch {
		case n == 0 && nameIndex(part, 7, func(i int) string { return time.Weekday(i).String() }) >= 0:
		case n == len(parts):
			return r
		default:
			parts[n] = part
			n++
		}
	}
	named := monthNamed(parts[0]) > 0 || monthNamed(parts[1]) > 0
	r.plain = named || len(parts[0]) == 4
	for i, order := range dateOrders {
		part := func(letter byte) string { return parts[strings.IndexByte(string(order), letter)] }
		if order == YMD && named && len(parts[0]) != 4 {
			continue
		}
		if date, ok := makeDate(part('y'), part('m'), part('d')); ok {
			r.dates[i] = date
			r.valid |= 1 << i
		}
	}
	return r
}

func makeDate(yearText, monthText, dayText string) (time.Time, bool) {
	year, day, month := digits(yearText, 4), digits(dayText, 2), max(digits(monthText, 2), monthNamed(monthText))
	switch {
	case year < 0 || day < 1 || month < 1 || month > 12:
		return time.Time{}, false
	case len(yearText) == 2 && year < 69:
		year += 2000
	case len(yearText) == 2:
		year += 1900
	case year < 1000:
		return time.Time{}, false
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	return date, date.Day() == day
}

var monthNames = strings.Fields(`
	January February March April May June July August September October November December
	januari februari maart april mei juni juli augustus september oktober november december
	Januar  Februar  März  April Mai Juni Juli August September Oktober November Dezember
	- - mrt - - - - - - - - -
	- - Mrz - - - - - - - - -`)

// monthNamed returns the number of a month named in English, Dutch or German, or 0.
func monthNamed(text string) int {
	return 1 + nameIndex(text, len(monthNames), func(i int) string { return monthNames[i] })%12
}

// nameIndex returns which of n names starts with text, of three letters or more, or -1.
func nameIndex(text string, n int, name func(int) string) int {
	if len(text) < 3 || text[0] <= '9' {
		return -1
	}
	for i := range n {
		if full := name(i); len(text) <= len(full) && strings.EqualFold(text, full[:len(text)]) {
			return i
		}
	}
	return -1
}

// digits returns the number that text spells in at most the given number of digits, or -1.
func digits(text string, most int) int {
	if text == "" || len(text) > most || text[0] < '0' || text[0] > '9' {
		return -1
	}
	n, err := strconv.Atoi(text)
	if err != nil {
		return -1
	}
	return n
}
