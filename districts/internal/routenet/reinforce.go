package routenet

import (
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/dray-fleet/dray/internal/nn"
)

// A Lesson says how to learn from a task.
type Lesson struct {
	Tours int // how many are drawn
	// Critic judges a tour against the critic's estimate of its time, and not
	// against the mean of the task's tours.
	Critic bool
	// Leader is added to the advantage of the best tour, under the shared baseline.
	// It trains for the best of many tours, which is what a beam returns.
	Leader float64
	// Entropy is the reward for keeping choices open.
	Entropy float64
}

// A Learner is one goroutine's memory for finding gradients. The zero value is ready to use.
type Learner struct {
	Decoder
	kept    []keptMoves
	filling int // the index in kept that takes the next move
}

// keptMoves are up to chunk choices that were made.
type keptMoves struct {
	choices
	made []madeMove
}

type madeMove struct {
	tour, move int
	weight     float32
}

// A move of chance p has a gradient of about 1-p, and most are near certain. So
// it enters the backward pass with a chance of keepRate × (1-p), weighted to make up for that.
const keepRate = 3

// Reinforce draws tours for a task, and adds to grad the REINFORCE estimate of the
// gradient of their time, and with a critic that of its squared error. Time is
// length, as speed is constant and service is the same for every tour.
func (l *Learner) Reinforce(n *Network, t *Task, start Start, lesson Lesson, rng *rand.Rand, grad []float32) {
	l.Read(n, t)
	l.forget()
	l.play(context.Background(), start, lesson.Tours, func(tour, choice int, chances []float32) int {
		move := draw(chances, rng)
		if keep := min(1, keepRate*(1-chances[move])); rng.Float32() < keep {
			l.keep(choice, madeMove{tour, move, 1 / keep})
		}
		return move
	})
	costs := make([]float64, lesson.Tours)
	for i := range costs {
		costs[i] = l.states[i].cost(&l.scene)
	}
	var advantages []float64
	if lesson.Critic {
		advantages = l.criticise(costs, grad)
	} else {
		advantages = compare(costs, lesson.Leader)
	}
	// Long tours have noisier gradients, which must not drown the others.
	scale := 1 / (float64(lesson.Tours) * math.Sqrt(float64(l.scene.stops)))
	floats.Scale(scale, advantages)
	l.backward(advantages, float32(scale*lesson.Entropy), grad)
}

func (l *Learner) forget() {
	l.kept, l.filling = l.kept[:0], -1
}

// keep remembers one of the current choices, and the move that was made.
func (l *Learner) keep(choice int, m madeMove) {
	if l.filling < 0 || len(l.kept[l.filling].made) == chunk {
		l.filling++
		if l.filling == cap(l.kept) {
			l.kept = append(l.kept, keptMoves{})
		}
		l.kept = l.kept[:l.filling+1]
		l.kept[l.filling].reset()
		l.kept[l.filling].made = l.kept[l.filling].made[:0]
	}
	k := &l.kept[l.filling]
	k.take(&l.choices, choice)
	k.made = append(k.made, m)
}

// compare returns by how many standard deviations each tour beats their mean.
func compare(costs []float64, leader float64) []float64 {
	mean, deviation := stat.PopMeanStdDev(costs, nil)
	advantages := make([]float64, len(costs))
	for i, cost := range costs {
		advantages[i] = (mean - cost) / (deviation + 0.1)
	}
	best := floats.MinIdx(costs)
	bonus := leader * min(advantages[best], 1)
	floats.AddConst(-bonus/float64(len(costs)), advantages)
	advantages[best] += bonus
	return advantages
}

// criticise returns by how much each tour beats the critic's estimate, and adds the
// gradient of its error to grad. The critic corrects each node's burden, from what
// the encoder made of the node; it does not train the encoder.
func (l *Learner) criticise(costs []float64, grad []float32) []float64 {
	n, ws, s := l.net, &l.lasting, &l.scene
	tape := n.critic.Forward(ws, n.Weights, l.encoding.layers[len(n.encoders)-1].Out)
	estimate := 0.0
	for i := range s.nodes {
		estimate += s.nodes[i].burden + float64(tape.Out.Data[i])
	}
	advantages := make([]float64, len(costs))
	for i, cost := range costs {
		advantages[i] = float64(soft(2 * (estimate - cost) / math.Sqrt(float64(s.stops))))
	}
	_, slope := nn.SmoothL1(float32(stat.Mean(advantages, nil)), 0)
	d := ws.Matrix(len(s.nodes), 1)
	for i := range d.Data {
		d.Data[i] = 0.1 * slope / float32(d.Rows)
	}
	n.critic.Backward(ws, n.Weights, grad, tape, d)
	return advantages
}

// backward adds the gradient of -Σ weight × (advantage × log chance + entropy × the choice's entropy)
// over the kept moves.
func (l *Learner) backward(advantages []float64, entropy float32, grad []float32) {
	dNodes := l.lasting.Zeros(l.encoding.nodes.Out.Rows, l.encoding.nodes.Out.Cols)
	for i := range l.kept {
		k := &l.kept[i]
		l.brief.Reset()
		d := l.net.decide(&l.brief, l.encoding, &k.choices)
		dLogits := l.brief.Zeros(len(k.nodes), 1)
		for j, m := range k.made {
			chances, slope := d.chances[k.bounds[j]:k.bounds[j+1]], dLogits.Data[k.bounds[j]:k.bounds[j+1]]
			if entropy != 0 {
				entropySlope(slope, chances, entropy*m.weight)
			}
			advantage := m.weight * float32(advantages[m.tour])
			for at, p := range chances {
				// Chances too small to matter would fill the products with slow denormals.
				if p > 1e-7 {
					slope[at] += advantage * p
				}
			}
			slope[m.move] -= advantage
		}
		l.net.decideBackward(&l.brief, grad, &k.choices, &d, dLogits, dNodes)
	}
	l.net.encodeBackward(&l.lasting, grad, l.encoding, dNodes)
}

// entropySlope sets slope, which is zero, to the gradient of -weight × entropy by the logits.
func entropySlope(slope, chances []float32, weight float32) {
	var sum float32
	for k, p := range chances {
		if p > 1e-5 {
			slope[k] = p * float32(math.Log(float64(p)))
			sum += slope[k]
		}
	}
	for k, p := range chances {
		if p > 1e-5 {
			slope[k] = weight * (slope[k] - p*sum)
		}
	}
}
