package qnet

import (
	"math/bits"
	"math/rand/v2"
	"sync"

	"github.com/dray-fleet/dray/internal/nn"
)

// slots is what OnePass and Iterative share: an input layer over the chooser, a
// slot for each other truck and a slot for each order, and the layers after it.
// Empty slots hold zeros, so they are skipped.
type slots struct {
	shape  Shape
	widths Widths
	// ordersAt and end are the columns at which the order slots begin and end.
	ordersAt, end int
	input         nn.Dense
	head          nn.MLP
}

// newSlots gives the input layer so many extra columns after the slots.
func newSlots(layout *nn.Layout, prefix string, shape Shape, widths Widths, extra, outputs int) slots {
	s := slots{shape: shape, widths: widths, ordersAt: widths.Chooser + (shape.TruckSlots-1)*widths.Truck}
	s.end = s.ordersAt + shape.OrderSlots*widths.Order
	s.input = layout.Dense(prefix+"input", s.end+extra, shape.Width)
	s.input.ReLU = true
	s.head = layout.MLP(prefix+"head", layers(shape.Width, shape.Depth, shape.Width, outputs)...)
	return s
}

// A seating gives the slot of each of an input's orders, and of each truck after the chooser.
type seating struct{ orders, rivals []int }

func (s *slots) seat(ws *nn.Workspace, inputs []Input) []seating {
	orders, each := s.shape.OrderSlots, s.shape.OrderSlots+s.shape.TruckSlots-1
	seatings, numbers := make([]seating, len(inputs)), ws.Ints(len(inputs)*each)
	for i := range inputs {
		in, own := &inputs[i], numbers[i*each:(i+1)*each]
		var rng rand.PCG
		rng.Seed(in.Seed, in.Seed)
		seatings[i] = seating{s.deal(own[:orders], in.Orders.Rows, &rng), s.deal(own[orders:], in.Trucks.Rows-1, &rng)}
	}
	return seatings
}

// deal returns n different positions in deck, which it uses as its memory.
func (s *slots) deal(deck []int, n int, rng *rand.PCG) []int {
	for i := range deck {
		deck[i] = i
	}
	if s.shape.Shuffle {
		for i := range n {
			skip, _ := bits.Mul64(rng.Uint64(), uint64(len(deck)-i))
			deck[i], deck[i+int(skip)] = deck[i+int(skip)], deck[i]
		}
	}
	return deck[:n]
}

func (s *slots) orderColumn(slot int) int { return s.ordersAt + slot*s.widths.Order }

// notAnOrder stands in for an order's row number where a run describes a truck.
const notAnOrder = -1

// runs visits each stretch of features in an input, with the column that it begins at.
func (s *slots) runs(in *Input, seats seating, visit func(order, column int, features []float32)) {
	visit(notAnOrder, 0, in.Chooser)
	for i, slot := range seats.rivals {
		visit(notAnOrder, s.widths.Chooser+slot*s.widths.Truck, in.Trucks.Row(i+1))
	}
	for i, slot := range seats.orders {
		visit(i, s.orderColumn(slot), in.Orders.Row(i))
	}
}

// sparseRows pools the input layer's inputs, each of which is needed only within one call.
var sparseRows = sync.Pool{New: func() any { return new(nn.Sparse) }}

func takeRows() *nn.Sparse {
	rows := sparseRows.Get().(*nn.Sparse)
	rows.Reset()
	return rows
}

// nowhere is the column of an order that is left out.
const nowhere = -1

// batch returns a row for each input, to be put back in sparseRows. If move is
// given, it says at which column each order goes, knowing that of its slot.
func (s *slots) batch(inputs []Input, seatings []seating, move func(input, order, column int) int) *nn.Sparse {
	rows := takeRows()
	for i := range inputs {
		rows.AddRow()
		s.runs(&inputs[i], seatings[i], func(order, column int, features []float32) {
			if move != nil && order != notAnOrder {
				column = move(i, order, column)
			}
			if column != nowhere {
				rows.Put(column, features)
			}
		})
	}
	return rows
}

// apply runs a batch through a layer, and puts the batch back.
func apply(layer nn.Dense, ws *nn.Workspace, weights []float32, rows *nn.Sparse) nn.Matrix {
	defer sparseRows.Put(rows)
	return layer.ForwardSparse(ws, weights, rows).Out
}

// fit runs a batch forward and backward, and puts it back. OutputSlopes turns
// the outputs into the loss's derivatives by them.
func (s *slots) fit(ws *nn.Workspace, weights, grad []float32, rows *nn.Sparse, outputSlopes func(nn.Matrix) nn.Matrix) {
	defer sparseRows.Put(rows)
	input := s.input.ForwardSparse(ws, weights, rows)
	head := s.head.Forward(ws, weights, input.Out)
	s.input.Backward(ws, weights, grad, input, s.head.BackwardInput(ws, weights, grad, head, outputSlopes(head.Out)))
}

// unwind goes back through the head and the input layer's ReLU, whose output was hidden.
func (s *slots) unwind(ws *nn.Workspace, weights, grad []float32, hidden nn.Matrix, head nn.MLPTape, dOut nn.Matrix) nn.Matrix {
	dSum := s.head.BackwardInput(ws, weights, grad, head, dOut)
	for i, h := range hidden.Data[:len(dSum.Data)] {
		if h <= 0 {
			dSum.Data[i] = 0
		}
	}
	return dSum
}

// addRunGradient adds to the gradient of the input weights that one run of features met.
func (s *slots) addRunGradient(ws *nn.Workspace, grad []float32, at int, features, dSum []float32) {
	nn.MatMul(ws, s.input.Weight(grad).RowRange(at, at+len(features)), column(features), nn.NewMatrix(1, len(dSum), dSum),
		nn.MulOptions{Accumulate: true})
}
