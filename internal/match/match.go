// Package match solves the assignment problem, by shortest augmenting paths.
package match

import (
	"math"
	"slices"
)

// A Matcher gives each row a column of its own at the least total cost. Costs
// are sparse: a pair that was not added is forbidden. The zero value is ready
// for [Matcher.Reset], and its memory is reused from one problem to the next.
type Matcher struct {
	pairs  []pair
	starts []int32 // of each row's pairs
	chosen []int32 // each row's pair
	cols   []column
	// reached and fixed are the columns that a search has seen, without and with a final distance.
	reached, fixed []int32
}

type pair struct {
	cost     float64
	row, col int32
}

type column struct {
	price, distance float64
	// held is the pair that has the column, or none; via is the pair by which a search reached it.
	held, via int32
	fixed     bool
}

const none = -1

// Reset begins a problem with so many columns and no rows.
func (m *Matcher) Reset(columns int) {
	m.pairs, m.starts = m.pairs[:0], m.starts[:0]
	m.cols = slices.Grow(m.cols[:0], columns)[:columns]
}

// Row begins the next row.
func (m *Matcher) Row() { m.starts = append(m.starts, int32(len(m.pairs))) }

// Add lets the current row have a column, at a finite cost.
func (m *Matcher) Add(col int, cost float64) {
	m.pairs = append(m.pairs, pair{cost, int32(len(m.starts) - 1), int32(col)})
}

// Solve finds the matching, and reports whether every row could have a column.
func (m *Matcher) Solve() bool {
	rows := len(m.starts)
	m.Row()
	m.chosen = slices.Grow(m.chosen[:0], rows)[:rows]
	for i := range m.cols {
		m.cols[i] = column{distance: math.Inf(1), held: none}
	}
	for row := range rows {
		if !m.augment(int32(row)) {
			return false
		}
	}
	return true
}

// Column returns the column that a row was given.
func (m *Matcher) Column(row int) int { return int(m.pairs[m.chosen[row]].col) }

// Choice returns which of a row's calls of [Matcher.Add] gave it its column.
func (m *Matcher) Choice(row int) int { return int(m.chosen[row] - m.starts[row]) }

// augment adds a row to the matching, moving earlier rows along the cheapest chain.
func (m *Matcher) augment(first int32) bool {
	m.reached, m.fixed = m.reached[:0], m.fixed[:0]
	row, offset := first, 0.0
	var end *column
	for {
		for p := m.starts[row]; p < m.starts[row+1]; p++ {
			edge := &m.pairs[p]
			c := &m.cols[edge.col]
			if d := offset + edge.cost + c.price; d < c.distance && !c.fixed {
				if c.distance > math.MaxFloat64 {
					m.reached = append(m.reached, edge.col)
				}
				c.distance, c.via = d, p
			}
		}
		if len(m.reached) == 0 {
			return false
		}
		nearest, least := 0, math.Inf(1)
		for i, col := range m.reached {
			if d := m.cols[col].distance; d < least {
				nearest, least = i, d
			}
		}
		if end = &m.cols[m.reached[nearest]]; end.held == none {
			break
		}
		end.fixed, m.fixed = true, append(m.fixed, m.reached[nearest])
		m.reached[nearest] = m.reached[len(m.reached)-1]
		m.reached = m.reached[:len(m.reached)-1]
		row, offset = m.pairs[end.held].row, least-m.pairs[end.held].cost-end.price
	}
	for _, col := range m.fixed {
		c := &m.cols[col]
		c.price, c.distance, c.fixed = c.price+(end.distance-c.distance), math.Inf(1), false
	}
	for _, col := range m.reached {
		m.cols[col].distance = math.Inf(1)
	}
	for {
		row, end.held = m.pairs[end.via].row, end.via
		left := m.chosen[row]
		if m.chosen[row] = end.via; row == first {
			return true
		}
		end = &m.cols[m.pairs[left].col]
	}
}
