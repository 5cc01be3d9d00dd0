package routenet

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/internal/nn"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func smallNetwork() *Network {
	n := New(Shape{Width: 8, Layers: 2, Glimpse: 12, Pointer: 10})
	n.Weights = n.Layout.Init(seeded(1))
	return n
}

func uniformTask(seed uint64, stops, capacity int) *Task {
	p := cvrp.Uniform(seeded(seed), stops, capacity)
	return TaskOf(p, AllStops(p))
}

// checkGradient compares grad with the slope of loss, for runs of weights in turn.
// It goes along the gradient itself, where float32's rounding matters least.
func checkGradient(t *testing.T, weights, grad []float32, from, to int, loss func() float64) {
	t.Helper()
	const run, step = 50, 3e-4
	for ; from < to; from += run {
		w, g := weights[from:min(from+run, to)], grad[from:min(from+run, to)]
		length, saved := math.Sqrt(float64(nn.SumSquares(g))), slices.Clone(w)
		direction := slices.Clone(g)
		if length < 1e-6 { // then any direction must be flat
			direction = slices.Repeat([]float32{1}, len(g))
		}
		nn.Scale(direction, 1/float32(math.Sqrt(float64(nn.SumSquares(direction)))))
		at := func(distance float32) float64 {
			defer copy(w, saved)
			nn.Axpy(w, distance, direction)
			return loss()
		}
		if slope := (at(step) - at(-step)) / (2 * step); math.Abs(slope-length) > 0.03*length+0.02 {
			t.Errorf("weights from %d: the gradient is %.5f, and the loss's slope %.5f", from, length, slope)
		}
	}
}

// criticStart returns where the critic's weights, which are the last, begin.
func criticStart(n *Network) int {
	return len(n.Weights) - (n.Shape.Width+1)*(n.Shape.Width+1)
}

func TestThePolicyGradientMatchesFiniteDifferences(t *testing.T) {
	const entropy = 0.3
	n, task, advantages := smallNetwork(), uniformTask(2, 14, 25), []float64{1, -0.6}
	task.Exit = &Point{2, 1}
	var l Learner
	grad := make([]float32, len(n.Weights))
	l.Reinforce(n, task, Start{Vehicle: Vehicle{Away: true, At: Point{-1, 0}, Load: 12}}, Lesson{Tours: 2}, seeded(3), grad)
	clear(grad)
	l.backward(advantages, entropy, grad)
	checkGradient(t, n.Weights, grad, 0, criticStart(n), func() (loss float64) {
		l.Read(n, task)
		for i := range l.kept {
			k := &l.kept[i]
			all := n.decide(&l.brief, l.encoding, &k.choices).chances
			for j, m := range k.made {
				chances := all[k.bounds[j]:k.bounds[j+1]]
				loss -= float64(m.weight) * advantages[m.tour] * math.Log(float64(chances[m.move]))
				for _, p := range chances {
					loss += float64(m.weight*entropy*p) * math.Log(float64(p)+1e-30)
				}
			}
		}
		return loss
	})
}

func TestTheCriticLearnsATasksTime(t *testing.T) {
	n := smallNetwork()
	var l Learner
	l.Read(n, uniformTask(4, 20, 30))
	costs, adam, grad := []float64{70, 74}, nn.NewAdam(len(n.Weights)), make([]float32, len(n.Weights))
	first := l.criticise(costs, grad)
	if slices.ContainsFunc(grad[:criticStart(n)], func(g float32) bool { return g != 0 }) {
		t.Error("the critic changes the actor")
	}
	last := first
	for step := 1; step <= 400; step++ {
		adam.Step(n.Weights, grad, 0, len(grad), step, 3e-3)
		clear(grad)
		last = l.criticise(costs, grad)
	}
	if math.Abs(first[0]+first[1]) < 2 || math.Abs(last[0]+last[1]) > 0.1 || last[0] <= 0 {
		t.Errorf("advantages went from %v to %v, and should end on either side of 0", first, last)
	}
}
