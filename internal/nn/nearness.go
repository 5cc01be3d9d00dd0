package nn

import "fmt"

// Nearness makes attention prefer near rows: each head takes its slope times the
// distance between two rows off their score. Nothing in it is learned.
type Nearness struct {
	X, Y   []float32 // each row's place on a plane
	Slopes []float32 // one for each head
}

// ForwardNear is Forward for sets in which every row is a query.
// The tape refers to sets and to near's slices.
func (e Encoder) ForwardNear(ws *Workspace, weights []float32, x Matrix, sets []Set, near Nearness) EncoderTape {
	if len(near.X) != x.Rows || len(near.Y) != x.Rows || len(near.Slopes) != e.attention.Heads {
		panic(fmt.Sprintf("nn: %d places and %d slopes for %d rows and %d heads", len(near.X), len(near.Slopes), x.Rows, e.attention.Heads))
	}
	return e.complete(ws, weights, x, e.attention.forward(ws, weights, x, x, sets, near))
}

// measure gives apart a row for each key of s: its distance to each query, padded with zeros.
func (n Nearness) measure(apart Matrix, s span) {
	xs, ys := n.X[s.fromQuery:s.toQuery], n.Y[s.fromQuery:s.toQuery]
	for key := range apart.Rows {
		row, x, y := apart.Row(key), n.X[s.fromKey+key], n.Y[s.fromKey+key]
		for i := range xs {
			dx, dy := xs[i]-x, ys[i]-y
			row[i] = sqrt(dx*dx + dy*dy)
		}
		clear(row[len(xs):])
	}
}
