package table

import (
	"cmp"
	"fmt"
	"sync"
	"time"
)

// A Parser reads the cells of one column as numbers or times. Its errors
// complete a sentence that starts with the column's name. It is not safe
// for concurrent use.
type Parser struct {
	table *Table
	// The column is searched for evidence only once a cell proves ambiguous.
	decimal func() Decimal
	orders  func() orderSet
	// Neighbouring rows mostly share a date, so the last one read is kept.
	lastText string
	lastDate time.Time
}

// Parser returns a parser for a column. What the column leaves ambiguous may be
// settled by its peers: other columns of numbers or times from the same hand.
func (t *Table) Parser(column int, peers ...int) *Parser {
	return &Parser{
		table: t,
		decimal: sync.OnceValue(func() Decimal {
			if t.options.Decimal != "" {
				return t.options.Decimal
			}
			return cmp.Or(t.decimalIn(column), t.decimalIn(peers...), t.usualDecimal())
		}),
		orders: sync.OnceValue(func() orderSet { return t.ordersIn(column).narrow(t.ordersIn(peers...)) }),
	}
}

// cells yields the cells of some columns that are not empty.
func (t *Table) cells(columns []int) func(yield func(string) bool) {
	return func(yield func(string) bool) {
		for _, r := range t.Rows {
			for _, column := range columns {
				if cell := r.Cell(column); cell != "" && !yield(cell) {
					return
				}
			}
		}
	}
}

// An AmbiguousError refuses a cell that has two readings, as opposed to none.
type AmbiguousError struct{ error }

func refuse(cell, format string, args ...any) error {
	return fmt.Errorf("is %.64q%s", cell, fmt.Sprintf(format, args...))
}
