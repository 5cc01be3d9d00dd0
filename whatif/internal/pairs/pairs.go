// Package pairs sums a value over the rows in which two attributes meet, for
// every pair at once.
package pairs

// mostVisits bounds the work of one [Sum].
const mostVisits = 60_000_000

// Sums holds a sum for each pair of attributes, and for each with itself.
type Sums struct {
	// Rows is how many rows were summed.
	Rows       int
	attributes int
	cells      []float32
}

// Sum adds each row's value to every pair in its set, which must be in rising
// order. If that would be too much work, it takes evenly spaced rows.
func Sum(attributes, rows int, set func(row int) []int32, value func(row int) float64) *Sums {
	visits := 0
	for i := range rows {
		n := len(set(i))
		visits += n * (n + 1) / 2
	}
	s := &Sums{attributes: attributes, cells: make([]float32, attributes*attributes)}
	for i := 0; i < rows; i += 1 + visits/mostVisits {
		present, v := set(i), float32(value(i))
		for k, a := range present {
			cells := s.cells[int(a)*attributes:]
			for _, b := range present[k:] {
				cells[b] += v
			}
		}
		s.Rows++
	}
	return s
}

// Of returns the sum for attributes a and b, of which a is not the later.
func (s *Sums) Of(a, b int32) float64 { return float64(s.cells[int(a)*s.attributes+int(b)]) }
