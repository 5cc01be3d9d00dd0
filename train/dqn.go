package train

import (
	"context"
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"

	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/parallel"
	"github.com/dray-fleet/dray/internal/qnet"
	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// targetPieces is how many parts a batch's targets are cut into. They come out the
// same however they are cut, and small pieces stay in the cache and share out evenly.
const targetPieces = 8

// A dqn learns as the thesis does: it plays a day ε-greedily, and fits one batch
// of remembered steps to the values that a delayed copy of the network gives them.
type dqn struct {
	settings *Settings
	source   sim.Source
	q        *policy.Q
	target   []float32
	replay   replay

	optimiser nn.Optimiser
	// updates holds the number of optimiser steps, in two halves that a float32 keeps exactly.
	updates []float32
	// A batch's gradient is summed in the same pieces, one for each of grads, on any
	// number of threads, so that the weights do not depend on it.
	grads   [][]float32
	scratch []nn.Workspace
}

func newDQN(settings *Settings, source sim.Source, q *policy.Q) *dqn {
	l := &dqn{
		settings: settings, source: source, q: q,
		target:    slices.Clone(q.Weights),
		replay:    replay{capacity: settings.Replay},
		optimiser: optimisers[settings.Optimiser](len(q.Weights)),
		updates:   make([]float32, 2),
		grads:     [][]float32{make([]float32, len(q.Weights))},
	}
	if !l.boundByMemory() {
		l.grads = append(l.grads, make([]float32, len(q.Weights)))
	}
	l.scratch = make([]nn.Workspace, 1+targetPieces+len(l.grads))
	return l
}

// boundByMemory reports whether most of a batch's time goes on fetching the weights.
// That is done once for each piece, so the batch is then cut as little as it can be.
func (l *dqn) boundByMemory() bool { return l.q.Design.Model == qnet.OnePass }

// A task is part of an episode's work.
type task func(ws *nn.Workspace) error

// learn draws its batch before the day is played. The day and the gradient then
// need nothing from each other, and share the threads.
func (l *dqn) learn(ctx context.Context, episode int) (lesson, error) {
	s := l.settings
	batch := l.replay.draw(s.Batch, stream.New(s.Seed, stream.Replay, uint64(episode)))
	var played []experience
	tasks := []task{func(ws *nn.Workspace) (err error) {
		played, err = l.play(ctx, ws, episode, l.explorer(ws, episode))
		return err
	}}
	losses := make([]float64, len(l.grads))
	if batch != nil {
		targets, fits := l.batchTasks(batch, 1+episode/s.TargetEvery, losses)
		if l.boundByMemory() { // its one fit takes as long as the day, so they run side by side
			tasks = slices.Concat(targets, tasks, fits)
		} else {
			tasks = slices.Concat(tasks, targets, fits)
		}
	}
	if err := parallel.Each(s.Threads, len(tasks), func(worker, i int) error { return tasks[i](&l.scratch[worker]) }); err != nil {
		return lesson{}, err
	}
	result := lesson{episodes: 1, loss: floats.Sum(losses)}
	if batch != nil {
		result.squares = l.step()
	}
	l.replay.add(played)
	if (episode+1)%s.TargetEvery == 0 {
		copy(l.target, l.q.Weights)
	}
	return result, nil
}

// epsilon is the thesis's Equation 8.
func (s *Settings) epsilon(episode int) float64 {
	return s.EpsilonEnd + (s.EpsilonStart-s.EpsilonEnd)*math.Exp(-float64(episode)/s.EpsilonDecay)
}

// A chooser returns a position in the view's shortlist.
type chooser func(view *policy.View) (int, error)

func (l *dqn) explorer(ws *nn.Workspace, episode int) chooser {
	epsilon, rng := l.settings.epsilon(episode), stream.New(l.settings.Seed, stream.Exploration, uint64(episode))
	return func(view *policy.View) (int, error) {
		if len(view.Jobs) == 1 || rng.Float64() < epsilon {
			return rng.IntN(len(view.Jobs)), nil
		}
		ws.Reset()
		return policy.Best(view.Jobs, l.q.Net().Forward(ws, l.q.Weights, []qnet.Input{l.q.Encode(ws, view)}).Values), nil
	}
}

// play runs an episode's day and returns its steps.
func (l *dqn) play(ctx context.Context, ws *nn.Workspace, episode int, choose chooser) ([]experience, error) {
	seed := stream.Seed(l.settings.Seed, stream.TrainingDays, uint64(episode))
	setup, err := sim.Draw(l.source, seed)
	if err != nil {
		return nil, err
	}
	options := sim.With(l.q)
	options.Seed = seed
	run, err := sim.NewDirect(setup, options)
	if err != nil {
		return nil, err
	}
	meter := meter{method: l.settings.Lateness}
	meter.reset(setup)
	steps := make([]experience, 0, len(setup.Jobs))
	view, err := run.Next(ctx)
	for view != nil {
		step, from := l.replay.begin(l.q, ws, view), view.Now
		if step.choice, err = choose(view); err != nil {
			return nil, err
		}
		trip := meter.take(view, step.choice)
		run.Take(step.choice)

		// The day's last step runs until its order is finished.
		to := trip.Finish
		if view, err = run.Next(ctx); view != nil {
			to = view.Now
		}
		ofReward, ofNext := discounts(l.settings.Gamma, to-from)
		step.reward = float32(-meter.cost(trip.Lateness, from, to) * ofReward / l.q.Minutes)
		if view != nil {
			step.discount = float32(ofNext)
		}
		steps = append(steps, step)
	}
	return steps, err
}

// batchTasks returns the work of taking a batch's gradient. The fits wait for the
// targets, so those must be begun first.
func (l *dqn) batchTasks(batch []int, generation int, losses []float64) (targets, fits []task) {
	piece := func(i, of int) []int { return batch[i*len(batch)/of : (i+1)*len(batch)/of] }
	valued, pieces := make([]sync.WaitGroup, len(l.grads)), targetPieces
	if l.boundByMemory() {
		pieces = min(2*l.settings.Threads-1, pieces) // an odd number, so that the day starts before the fit
	}
	for i := range pieces {
		ready := &valued[i*len(l.grads)/pieces]
		ready.Add(1)
		targets = append(targets, func(ws *nn.Workspace) error {
			defer ready.Done()
			l.valueNext(ws, piece(i, pieces), generation)
			return nil
		})
	}
	for i, grad := range l.grads {
		fits = append(fits, func(ws *nn.Workspace) error {
			valued[i].Wait()
			losses[i] = l.fit(ws, grad, piece(i, len(l.grads)))
			return nil
		})
	}
	return targets, fits
}

// valueNext gives each step the value of the best choice in the step after it.
// That holds until the target network changes, unless Double has the learning network choose.
func (l *dqn) valueNext(ws *nn.Workspace, positions []int, generation int) {
	ws.Reset()
	steps, inputs := make([]*experience, 0, len(positions)), make([]qnet.Input, 0, len(positions))
	for _, i := range positions {
		if step := l.replay.at(i); step.discount != 0 && (step.valuedBy != generation || l.settings.Double) {
			steps, inputs = append(steps, step), append(inputs, l.replay.at(i+1).input(l.q, ws))
		}
	}
	if len(steps) == 0 {
		return
	}
	values := l.q.Net().Forward(ws, l.target, inputs).Values
	ranks := values
	if l.settings.Double {
		ranks = l.q.Net().Forward(ws, l.q.Weights, inputs).Values
	}
	for i, step := range steps {
		n, best := inputs[i].Choices, 0
		for j, rank := range ranks[:n] {
			if rank > ranks[best] {
				best = j
			}
		}
		step.nextValue, step.valuedBy = values[best], generation
		values, ranks = values[n:], ranks[n:]
	}
}

// fit adds some steps' share of the batch's gradient to grad, and returns their share of its loss.
func (l *dqn) fit(ws *nn.Workspace, grad []float32, positions []int) (sum float64) {
	if len(positions) == 0 {
		return 0
	}
	ws.Reset()
	inputs, choices := make([]qnet.Input, len(positions)), make([]int, len(positions))
	for i, position := range positions {
		step := l.replay.at(position)
		inputs[i], choices[i] = step.input(l.q, ws), step.choice
	}
	lossOf, share := losses[l.settings.Loss], 1/float32(l.settings.Batch)
	l.q.Net().Fit(ws, l.q.Weights, grad, inputs, choices, func(i int, value float32) float32 {
		step := l.replay.at(positions[i])
		loss, slope := lossOf(value, step.reward+step.discount*step.nextValue)
		sum += float64(loss * share)
		return slope * share
	})
	return sum
}

// step applies the gradients and clears them, a block at a time while it is in the cache.
// It returns the sum of the weights' squares.
func (l *dqn) step() float64 {
	const block, half = 1 << 14, 1 << 16
	number := int(l.updates[0])*half + int(l.updates[1]) + 1
	l.updates[0], l.updates[1] = float32(number/half), float32(number%half)
	size := len(l.q.Weights)
	squares := make([]float64, (size+block-1)/block)
	_ = parallel.Each(l.settings.Threads, len(squares), func(_, i int) error {
		from, to := i*block, min((i+1)*block, size)
		for _, grad := range l.grads[1:] {
			nn.Add(l.grads[0][from:to], grad[from:to])
			clear(grad[from:to])
		}
		l.optimiser.Step(l.q.Weights, l.grads[0], from, to, number, float32(l.settings.LearningRate))
		clear(l.grads[0][from:to])
		squares[i] = float64(nn.SumSquares(l.q.Weights[from:to]))
		return nil
	})
	return floats.Sum(squares)
}

func (l *dqn) memory() []nn.Vector {
	return append(l.optimiser.State(), nn.Vector{Name: "target", Data: l.target}, nn.Vector{Name: "updates", Data: l.updates})
}

// refill rebuilds the replay buffer, by playing the days that led up to an episode again with the logged choices.
func (l *dqn) refill(ctx context.Context, log []float32, episode int) error {
	episodes := splitLog(log)
	if len(episodes) > episode {
		return errReplay
	}
	for i, choices := range episodes {
		steps, err := l.play(ctx, &l.scratch[0], episode-len(episodes)+i, func(view *policy.View) (int, error) {
			if len(choices) == 0 || choices[0] < 0 || choices[0] >= float32(len(view.Jobs)) {
				return 0, errReplay
			}
			choice := int(choices[0])
			choices = choices[1:]
			return choice, nil
		})
		if err != nil {
			return err
		}
		if len(choices) > 0 {
			return errReplay
		}
		l.replay.add(steps)
	}
	return nil
}
