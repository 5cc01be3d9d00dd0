package policy

import (
	"encoding/base64"
	"encoding/binary"
	"math"
	"strconv"

	"github.com/dray-fleet/dray/freight"
)

// An Encoder writes views as observations: JSON for outside programs. It comes
// from a [Hello], and is safe for concurrent use.
type Encoder struct {
	scope   Scope
	columns [tableCount][]column
	packed  bool
}

// Scope returns how much the outside program asked to be shown.
func (e *Encoder) Scope() Scope { return e.scope }

// Append adds a view to line, as a JSON object. The table of orders holds the
// shortlist and then the others, which are masked and have a price of zero.
// Either form of a table carries every bit of its numbers, so ties stay ties.
func (e *Encoder) Append(line []byte, view *View) []byte {
	// 53 bits survive in languages that read every number as a float64.
	line = strconv.AppendUint(append(line, `{"seed":`...), view.Seed>>11, 10)

	orders := len(view.Jobs) + len(view.Others)
	line = append(line, `,"mask":[1`...)
	for i := 1; i < orders; i++ {
		line = append(line, ',', '0'+byte(flag(i < len(view.Jobs))))
	}
	line = append(line, ']')

	s := &subject{view: view, truck: Rival{Truck: view.Truck, State: view.Self}}
	line = e.appendTable(line, boardTable, 1, func(int) *subject { return s })
	line = e.appendTable(line, chooserTable, 1, func(int) *subject { return s })
	line = e.appendTable(line, ordersTable, orders, func(i int) *subject {
		if i < len(view.Jobs) {
			s.job, s.trip = view.Jobs[i], view.Trip(i)
		} else {
			s.job, s.trip = view.Others[i-len(view.Jobs)], freight.Trip{}
		}
		return s
	})
	line = e.appendTable(line, rivalsTable, len(view.Rivals), func(i int) *subject {
		s.truck = view.Rivals[i]
		return s
	})
	return append(line, '}')
}

func (e *Encoder) appendTable(line []byte, table, rows int, row func(int) *subject) []byte {
	line = append(append(append(line, `,"`...), tableNames[table]...), `":`...)
	if e.packed {
		return appendPacked(line, e.columns[table], rows, row)
	}
	return appendLists(line, e.columns[table], rows, row)
}

func appendLists(line []byte, columns []column, rows int, row func(int) *subject) []byte {
	line = append(line, '[')
	for i := range rows {
		if i > 0 {
			line = append(line, ',')
		}
		line = append(line, '[')
		s := row(i)
		for j, c := range columns {
			if j > 0 {
				line = append(line, ',')
			}
			line = strconv.AppendFloat(line, c.of(s), 'g', -1, 64)
		}
		line = append(line, ']')
	}
	return append(line, ']')
}

func appendPacked(line []byte, columns []column, rows int, row func(int) *subject) []byte {
	raw := make([]byte, 0, 8*rows*len(columns))
	for i := range rows {
		s := row(i)
		for _, c := range columns {
			raw = binary.LittleEndian.AppendUint64(raw, math.Float64bits(c.of(s)))
		}
	}
	return append(base64.StdEncoding.AppendEncode(append(line, '"'), raw), '"')
}
