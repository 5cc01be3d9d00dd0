package qnet

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/internal/nn"
)

var testWidths = Widths{Order: 5, Truck: 4, Chooser: 3}

var testShapes = map[string]Shape{
	"scorer":             {Model: Scorer, Width: 8, Depth: 1},
	"onepass":            {Model: OnePass, Width: 8, OrderSlots: 6, TruckSlots: 4, Shuffle: true},
	"onepass deep":       {Model: OnePass, Width: 8, Depth: 2, OrderSlots: 6, TruckSlots: 4},
	"iterative":          {Model: Iterative, Width: 8, Depth: 1, OrderSlots: 6, TruckSlots: 4, Shuffle: true},
	"iterative per type": {Model: Iterative, Width: 8, OrderSlots: 6, TruckSlots: 4, Shuffle: true, PerType: true},
	"attention":          {Model: Attention, Width: 16, Encoders: 1, FeedForward: 8},
	"attention deep":     {Model: Attention, Width: 8, DepthBefore: 1, Encoders: 2, FeedForward: 8, DepthAfter: 1},
	"attention bare":     {Model: Attention, Width: 8},
	"attention per type": {Model: Attention, Width: 8, Encoders: 1, FeedForward: 8, PerType: true},
}

// A rig is a network with random weights and a batch for it.
type rig struct {
	net     Net
	weights []float32
	inputs  []Input
	rng     *rand.Rand
}

func newRig(t *testing.T, shape Shape) *rig {
	t.Helper()
	net, layout, err := New(shape, testWidths)
	if err != nil {
		t.Fatal(err)
	}
	r := &rig{net: net, rng: rand.New(rand.NewPCG(1, 2))}
	r.weights = layout.Init(r.rng)
	// The sizes cover a lone order with no rival, and every slot full.
	for i, size := range []struct{ orders, choices, trucks int }{{1, 1, 1}, {6, 6, 4}, {5, 2, 2}, {3, 3, 3}, {6, 1, 4}} {
		r.inputs = append(r.inputs, Input{
			Orders: nn.NewMatrix(size.orders, testWidths.Order, r.noise(size.orders*testWidths.Order)), Choices: size.choices,
			Trucks:  nn.NewMatrix(size.trucks, testWidths.Truck, r.noise(size.trucks*testWidths.Truck)),
			Chooser: r.noise(testWidths.Chooser), Type: i % len(Types), Seed: r.rng.Uint64(),
		})
	}
	return r
}

func (r *rig) noise(n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(r.rng.NormFloat64())
	}
	return x
}

func (r *rig) forward(inputs ...Input) Pass {
	return r.net.Forward(new(nn.Workspace), r.weights, inputs)
}

func eachShape(t *testing.T, test func(t *testing.T, r *rig)) {
	for name, shape := range testShapes {
		t.Run(name, func(t *testing.T) { test(t, newRig(t, shape)) })
	}
}

func wantClose(t *testing.T, what string, got, want []float32) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a-b)) <= 2e-5 }) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func TestGradientsMatchFiniteDifferences(t *testing.T) {
	eachShape(t, func(t *testing.T, r *rig) {
		slopes, grad := r.noise(countChoices(r.inputs)), make([]float32, len(r.weights))
		r.forward(r.inputs...).Backward(grad, slopes)
		var ws nn.Workspace
		lossAt := func(i int, change float32) float64 {
			defer func(weight float32) { r.weights[i] = weight }(r.weights[i])
			r.weights[i] += change
			ws.Reset()
			return float64(nn.Dot(r.net.Forward(&ws, r.weights, r.inputs).Values, slopes))
		}
		here := lossAt(0, 0)
		for i, got := range grad {
			// A step may cross a ReLU's corner, but hardly in both directions.
			const step = 1e-3
			up, down := (lossAt(i, step)-here)/step, (here-lossAt(i, -step))/step
			slack := 4e-3 * (1 + math.Abs(float64(got)))
			if float64(got) < min(up, down)-slack || float64(got) > max(up, down)+slack {
				t.Fatalf("weight %d has gradient %v, but slopes of %v and %v", i, got, down, up)
			}
		}
	})
}

func TestFitEqualsAFullPassWithOneSlopeAnInput(t *testing.T) {
	eachShape(t, func(t *testing.T, r *rig) {
		pass, slopes := r.forward(r.inputs...), r.noise(len(r.inputs))
		var choices []int
		var dValues, wantValues []float32
		for i, in := range r.inputs {
			choice, first := r.rng.IntN(in.Choices), len(dValues)
			choices, wantValues = append(choices, choice), append(wantValues, pass.Values[first+choice])
			dValues = append(dValues, make([]float32, in.Choices)...)
			dValues[first+choice] = slopes[i]
		}
		got, want, values := make([]float32, len(r.weights)), make([]float32, len(r.weights)), make([]float32, len(r.inputs))
		pass.Backward(want, dValues)
		r.net.Fit(new(nn.Workspace), r.weights, got, r.inputs, choices, func(i int, value float32) float32 {
			values[i] = value
			return slopes[i]
		})
		wantClose(t, "values", values, wantValues)
		wantClose(t, "gradient", got, want)
	})
}

// Cached target values, and so exact resumption, rest on this.
func TestValuesDoNotDependOnTheBatch(t *testing.T) {
	eachShape(t, func(t *testing.T, r *rig) {
		var alone []float32
		for _, in := range r.inputs {
			alone = append(alone, r.forward(in).Values...)
		}
		if together := r.forward(r.inputs...).Values; !slices.Equal(together, alone) {
			t.Errorf("together %v\nalone %v", together, alone)
		}
	})
}

func TestSlottedNetworksEqualTheirDefinitionsOnPaddedRows(t *testing.T) {
	for _, name := range []string{"onepass", "iterative"} {
		r := newRig(t, testShapes[name])
		var s *slots
		switch net := r.net.(type) {
		case *onePass:
			s = &net.slots
		case *iterative:
			s = &net.slots
		}
		var want []float32
		for i, seats := range s.seat(new(nn.Workspace), r.inputs) {
			in := &r.inputs[i]
			for candidate, slot := range seats.orders[:in.Choices] {
				var ws nn.Workspace
				row := ws.Zeros(1, s.input.In)
				s.runs(in, seats, func(order, column int, features []float32) {
					if name == Iterative && order == candidate {
						column, slot = s.end, 0
					}
					copy(row.Data[column:], features)
				})
				want = append(want, s.head.Forward(&ws, r.weights, s.input.Forward(&ws, r.weights, row).Out).Out.Data[slot])
			}
		}
		wantClose(t, name, r.forward(r.inputs...).Values, want)
	}
}

func TestAShuffleReachesEverySlotEquallyAndNoneTwice(t *testing.T) {
	r := newRig(t, testShapes["onepass"])
	const tries = 6000
	var counts [6]int
	in := r.inputs[2]
	for in.Seed = range tries {
		seats := r.net.(*onePass).seat(new(nn.Workspace), []Input{in})[0].orders
		if len(slices.Compact(slices.Sorted(slices.Values(seats)))) != in.Orders.Rows {
			t.Fatalf("slots %v", seats)
		}
		counts[seats[1]]++
	}
	if slices.Min(counts[:]) < 900 || slices.Max(counts[:]) > 1100 {
		t.Errorf("an order's visits to the slots were %v", counts)
	}
}

func TestAttentionIgnoresTheOrderOfItsElementsButNotTheirPresence(t *testing.T) {
	r := newRig(t, testShapes["attention deep"])
	in := r.inputs[1]
	before := r.forward(in).Values
	first := slices.Clone(in.Orders.Row(0))
	copy(in.Orders.Row(0), in.Orders.Row(5))
	copy(in.Orders.Row(5), first)
	before[0], before[5] = before[5], before[0]
	wantClose(t, "values after a swap", r.forward(in).Values, before)

	in.Trucks.Rows--
	if slices.Equal(r.forward(in).Values, before) {
		t.Error("a truck made no difference")
	}
}

func TestAttentionTakesAnEmptySet(t *testing.T) {
	r := newRig(t, testShapes["attention deep"])
	pass, grad := r.forward(Input{}, r.inputs[2], Input{}), make([]float32, len(r.weights))
	wantClose(t, "values", pass.Values, r.forward(r.inputs[2]).Values)
	pass.Backward(grad, []float32{1, 1})
	if sum := nn.SumSquares(grad); !(sum > 0) || math.IsInf(float64(sum), 0) {
		t.Errorf("the gradient's squares add up to %v", sum)
	}
}

func TestEachTypeLearnsOnlyFromItsOwnTrucks(t *testing.T) {
	r := newRig(t, testShapes["iterative per type"])
	in, grad := r.inputs[RegionTruck], make([]float32, len(r.weights))
	r.forward(in).Backward(grad, r.noise(in.Choices))
	for kind, own := range slices.Collect(slices.Chunk(grad, len(grad)/len(Types))) {
		if learned := nn.SumSquares(own) > 0; learned != (kind == RegionTruck) {
			t.Errorf("the %s network learned: %v", Types[kind], learned)
		}
	}
}

func TestImpossibleShapesAreRefused(t *testing.T) {
	for want, shape := range map[string]Shape{
		"model is":          {Model: "lstm", Width: 8},
		"width is 0":        {Model: Scorer},
		"depth is -1":       {Model: Scorer, Width: 8, Depth: -1},
		"order_slots is 0":  {Model: OnePass, Width: 8, TruckSlots: 1},
		"multiple of":       {Model: Attention, Width: 12, Encoders: 1, FeedForward: 8},
		"feed_forward is 0": {Model: Attention, Width: 8, Encoders: 1},
		"does not apply":    {Model: Attention, Width: 8, Depth: 1},
		"the limit is":      {Model: Iterative, Width: maxWidth, OrderSlots: maxSlots, TruckSlots: 1},
	} {
		if _, _, err := New(shape, testWidths); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", shape, err, want)
		}
	}
}
