// Package training trains the networks of package learned by REINFORCE, on tasks that it draws itself.
//
// A run depends only on its [Settings] and the kernel path: not on the number of
// threads, nor on where it was stopped and resumed.
package training

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strconv"

	"github.com/dray-fleet/dray/districts/internal/routenet"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/outfile"
	"github.com/dray-fleet/dray/internal/parallel"
	"github.com/dray-fleet/dray/internal/stream"
)

const (
	warmSteps  = 50     // the rate rises for so long
	growSteps  = 5000   // and the largest task grows
	townSteps  = 11_000 // after which some districts are towns, the hardest kind
	coolShare  = 0.4    // of the steps, at the end, in which the rate falls
	checkTasks = 200    // in Score
)

// The streams of a seed.
const (
	weightStream = iota
	taskStream
	scoreStream
)

// A Trainer is a run in progress.
type Trainer struct {
	Settings Settings // of which only Steps may be changed
	Done     int      // steps

	net      *routenet.Network
	adam     nn.Optimiser
	grads    [][]float32 // one for each task, so that they are added in a fixed order
	learners []routenet.Learner
}

// New starts a run from random weights.
func New(s Settings) (*Trainer, error) {
	if err := s.Check(); err != nil {
		return nil, err
	}
	net := routenet.New(s.Shape)
	net.Weights = net.Layout.Init(stream.New(s.Seed, stream.RouteTraining, weightStream))
	return &Trainer{Settings: s, net: net, adam: nn.NewAdam(len(net.Weights))}, nil
}

// task draws a task of up to so many stops. At the district level, a third of those that are not towns are uniform.
func (s *Settings) task(rng *rand.Rand, most float64, withTowns bool) (*routenet.Task, routenet.Start) {
	stops := int(between(rng, max(most/10, 4), most+1))
	switch {
	case s.Level == City:
		return cityTask(rng, stops)
	case withTowns && rng.IntN(3) == 0:
		task, start := districtTask(rng, stops)
		task.Stops = towns(rng, stops)
		return task, start
	case rng.IntN(3) == 0:
		return uniformTask(rng, stops), routenet.Start{}
	}
	return districtTask(rng, stops)
}

// each runs tasks on so many threads, each with a learner of its own.
func (t *Trainer) each(threads, tasks int, do func(l *routenet.Learner, task int)) {
	for len(t.learners) < max(1, min(threads, tasks)) {
		t.learners = append(t.learners, routenet.Learner{})
	}
	_ = parallel.Each(threads, tasks, func(worker, task int) error { // do cannot fail
		do(&t.learners[worker], task)
		return nil
	})
}

// Step draws tasks and tours, and moves the weights once.
func (t *Trainer) Step(threads int) error {
	s, weights := &t.Settings, t.net.Weights
	for len(t.grads) < s.Tasks {
		t.grads = append(t.grads, make([]float32, len(weights)))
	}
	lesson := routenet.Lesson{Tours: s.Tours, Critic: s.Baseline == Critic, Leader: s.Leader, Entropy: s.Entropy}
	most := max(5, float64(s.Stops)*min(1, 0.35+float64(t.Done)/growSteps))
	t.each(threads, s.Tasks, func(l *routenet.Learner, i int) {
		rng := stream.New(s.Seed, stream.RouteTraining, taskStream, uint64(t.Done), uint64(i))
		task, start := s.task(rng, most, t.Done >= townSteps)
		clear(t.grads[i])
		l.Reinforce(t.net, task, start, lesson, rng, t.grads[i])
	})
	grad := t.grads[0]
	for _, g := range t.grads[1:] {
		nn.Add(grad, g)
	}
	// Every step gets a gradient of the same length, so that no odd task upsets Adam.
	norm := math.Sqrt(float64(nn.SumSquares(grad)))
	if math.IsNaN(norm) || math.IsInf(norm, 0) {
		return fmt.Errorf("training diverged at step %d: try a lower rate", t.Done+1)
	}
	nn.Scale(grad, float32(1/(norm+1e-6)))
	rate := s.Rate * min(1, float64(t.Done+1)/warmSteps, float64(s.Steps-t.Done)/(coolShare*float64(s.Steps)))
	t.Done++
	t.adam.Step(weights, grad, 0, len(weights), t.Done, float32(rate))
	return nil
}

// Score returns the mean cost of greedy tours on fixed tasks that no step draws.
// It compares runs of the same level and number of stops; lower is better.
func (t *Trainer) Score(threads int) float64 {
	var costs [checkTasks]float64
	t.each(threads, checkTasks, func(l *routenet.Learner, i int) {
		task, start := t.Settings.task(stream.New(0, stream.RouteTraining, scoreStream, uint64(i)), float64(t.Settings.Stops), false)
		l.Read(t.net, task)
		costs[i] = l.Greedy(start).Cost
	})
	mean := 0.0
	for _, cost := range costs {
		mean += cost / checkTasks
	}
	return mean
}

// Weights returns a file that learned.Model.Load reads.
func (t *Trainer) Weights() ([]byte, error) { return t.encode() }

// Checkpoint returns a file from which Resume carries on exactly.
func (t *Trainer) Checkpoint() ([]byte, error) { return t.encode(t.adam.State()...) }

// Save writes the weights and the checkpoint, each whole or not at all.
func (t *Trainer) Save(weightsFile, checkpointFile string) error {
	weights, err := t.Weights()
	if err != nil {
		return err
	}
	checkpoint, err := t.Checkpoint()
	if err != nil {
		return err
	}
	return errors.Join(outfile.WriteBytes(weightsFile, weights), outfile.WriteBytes(checkpointFile, checkpoint))
}

func (t *Trainer) encode(extra ...nn.Vector) ([]byte, error) {
	settings, err := json.Marshal(t.Settings)
	if err != nil {
		return nil, err
	}
	return t.net.Encode(t.Settings.Level, map[string]string{"settings": string(settings), "done": strconv.Itoa(t.Done)}, extra...)
}

// Resume reads a checkpoint.
func Resume(checkpoint []byte) (*Trainer, error) {
	net, level, file, err := routenet.Decode(checkpoint)
	if err != nil {
		return nil, err
	}
	t := &Trainer{net: net, adam: nn.NewAdam(len(net.Weights))}
	if err := json.Unmarshal([]byte(file.Metadata["settings"]), &t.Settings); err != nil {
		return nil, fmt.Errorf("the checkpoint's settings: %w", err)
	}
	t.Done, err = strconv.Atoi(file.Metadata["done"])
	if err != nil || t.Done < 0 || t.Settings.Level != level || t.Settings.Shape != net.Shape {
		return nil, errors.New("the checkpoint's settings do not fit its network")
	}
	if err := t.Settings.Check(); err != nil {
		return nil, err
	}
	if err := file.Restore(t.adam.State()...); err != nil {
		return nil, err
	}
	return t, nil
}
