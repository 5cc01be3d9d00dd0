package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/internal/grow"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/parallel"
	"github.com/dray-fleet/dray/internal/qnet"
	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// An actorCritic learns by policy gradient. Trucks choose by a softmax of the
// network's outputs, and a choice is reinforced if the rest of the day went
// better than a central critic expected and than it did in sibling plays of the
// same day. Regressing what really followed on the outputs gives their worth in
// minutes, which makes them Q-values.
type actorCritic struct {
	settings *Settings
	source   sim.Source
	q        *policy.Q
	actor    *fitter

	criticNet nn.MLP
	critic    *fitter
	// fit holds the regression's two running sums.
	fit []float32

	days  []scaledDay
	plays []play
}

// trainingDay draws a day, with noise and a narrow view as often as the settings ask.
func (l *actorCritic) trainingDay(ctx context.Context, seed uint64) (scaledDay, error) {
	const mostNoise, mostNeighbours = 0.3, 8
	rng, source := stream.New(seed, stream.TrainingDays), l.source
	if rng.Float64() < l.settings.Noisy {
		source = sim.Disrupted(source, sim.Mishaps{Noise: mostNoise * rng.Float64()})
	}
	day, err := drawDay(ctx, source, seed)
	if rng.Float64() < l.settings.Narrow {
		day.view = new(rng.IntN(2) * (1 + rng.IntN(mostNeighbours)))
	}
	return day, err
}

// keptFloats bounds the memory in which a play keeps its forward passes.
const keptFloats = 1 << 20

// A play is one episode, kept until its gradient has been taken.
type play struct {
	ws         nn.Workspace
	tally      tally
	steps      []step
	states     []float32 // the critic's features, step by step
	hall       hall
	actorGrad  []float32
	criticGrad []float32
	loss       float64
	fit        [2]float64
}

type step struct {
	now float64
	// taken counts the trips begun before it.
	taken int
	// The input, the pass, the chances and the choice are first-free's. Once a play
	// has kept [keptFloats], it drops each pass, and makes it again from the input.
	input   []qnet.Input
	pass    qnet.Pass
	chances []float32
	choice  int
	// cost runs up to the next step, and toGo to the end of the day; both are in minutes.
	cost, toGo float64
	// advantage is the cost saved against the critic's estimate, in the day's unit.
	advantage float64
}

func newActorCritic(settings *Settings, source sim.Source, q *policy.Q) *actorCritic {
	var layout nn.Layout
	l := &actorCritic{
		settings: settings, source: source, q: q,
		actor:     newFitter(q.Weights, optimisers[settings.Optimiser](len(q.Weights))),
		criticNet: layout.MLP("critic", criticWidth, 64, 64, 1),
		fit:       make([]float32, 2),
		days:      make([]scaledDay, settings.BatchDays),
	}
	l.critic = newFitter(layout.Init(stream.New(settings.Seed, stream.Weights, 1)), nn.NewAdam(layout.Size()))
	return l
}

func (l *actorCritic) learn(ctx context.Context, episode int) (lesson, error) {
	s := l.settings
	err := parallel.Each(s.Threads, len(l.days), func(_, i int) (err error) {
		l.days[i], err = l.trainingDay(ctx, stream.Seed(s.Seed, stream.TrainingDays, uint64(episode+i)))
		return err
	})
	if err != nil {
		return lesson{}, err
	}
	// Long days go first, so that the threads end together.
	slices.SortStableFunc(l.days, func(a, b scaledDay) int { return len(b.setup.Jobs) - len(a.setup.Jobs) })
	// A play holds much memory, so there are only as many at once as keep the threads evenly busy.
	atOnce := 1
	for atOnce < len(l.days) && atOnce*s.Siblings%s.Threads != 0 {
		atOnce++
	}
	const memory = 0.998 // of the regression, per update
	l.fit[0], l.fit[1] = memory*l.fit[0], memory*l.fit[1]
	result, done := lesson{episodes: len(l.days) * s.Siblings}, 0
	for days := range slices.Chunk(l.days, atOnce) {
		if err := l.playAll(ctx, days, episode+done); err != nil {
			return lesson{}, err
		}
		for i := range l.plays {
			p := &l.plays[i]
			l.actor.add(p.actorGrad)
			l.critic.add(p.criticGrad)
			l.fit[0], l.fit[1] = l.fit[0]+float32(p.fit[0]), l.fit[1]+float32(p.fit[1])
			result.loss += p.loss / float64(result.episodes)
		}
		done += len(l.plays)
	}
	l.update(episode, 1+episode/result.episodes)
	result.squares = float64(nn.SumSquares(l.q.Weights))
	return result, nil
}

// playAll plays each day once for each sibling, and takes the plays' gradients.
func (l *actorCritic) playAll(ctx context.Context, days []scaledDay, episode int) error {
	s := l.settings
	l.plays = grow.Resize(l.plays, len(days)*s.Siblings)
	err := parallel.Each(s.Threads, len(l.plays), func(_, i int) error {
		return l.play(ctx, &l.plays[i], &days[i/s.Siblings], stream.New(s.Seed, stream.Exploration, uint64(episode+i)))
	})
	if err != nil {
		return err
	}
	return parallel.Each(s.Threads, len(l.plays), func(_, i int) error {
		first := i - i%s.Siblings
		l.reinforce(&l.plays[i], l.plays[first:first+s.Siblings])
		return nil
	})
}

// play runs one day, and takes the critic's gradient on it.
func (l *actorCritic) play(ctx context.Context, p *play, day *scaledDay, rng *rand.Rand) error {
	options := sim.With(l.q)
	options.Market, options.Dials.View = l.settings.Market, day.view
	run, err := sim.NewDirect(day.setup, options)
	if err != nil {
		return err
	}
	p.ws.Reset()
	p.hall.reset()
	p.tally.reset(day.setup)
	p.steps, p.states = p.steps[:0], p.states[:0]
	for {
		view, err := run.Next(ctx)
		if err != nil {
			return err
		}
		empty := l.settings.EmptyCost * p.tally.follow(run.World())
		if view == nil {
			p.charge(empty + dayCost(day.setup, &run.World().Plan().KPIs))
			break
		}
		accrued := p.tally.accrued(view.Now)
		p.charge(empty + accrued)
		p.steps = append(p.steps, step{now: view.Now, taken: p.tally.trips, cost: -accrued})
		p.states = append(p.states, make([]float32, criticWidth)...)
		p.tally.describe(view.Now, day.scale, p.states[len(p.states)-criticWidth:])
		if !view.Auction {
			run.Take(l.choose(p, view, rng))
		} else if err := l.auction(ctx, p, run, rng); err != nil {
			return err
		}
	}
	l.criticise(p, nn.NewMatrix(len(p.steps), criticWidth, p.states), day.scale)
	return nil
}

// charge adds to the cost of the last step, if there is one.
func (p *play) charge(cost float64) {
	if len(p.steps) > 0 {
		p.steps[len(p.steps)-1].cost += cost
	}
}

// choose draws one of a view's orders, by a softmax of the network's outputs.
func (l *actorCritic) choose(p *play, view *policy.View, rng *rand.Rand) int {
	st := &p.steps[len(p.steps)-1]
	st.input = []qnet.Input{l.q.Encode(&p.ws, view)}
	st.chances = p.ws.Matrix(1, st.input[0].Choices).Row(0)
	mark := p.ws.Mark()
	st.pass = l.q.Net().Forward(&p.ws, l.q.Weights, st.input)
	copy(st.chances, st.pass.Values)
	if mark.Floats > keptFloats {
		st.pass = qnet.Pass{}
		p.ws.Release(mark)
	}
	nn.Softmax(st.chances)
	st.choice = sample(st.chances, rng)
	return st.choice
}

func sample(chances []float32, rng *rand.Rand) int {
	draw := rng.Float32()
	for i, chance := range chances {
		if draw -= chance; draw < 0 {
			return i
		}
	}
	return slices.Index(chances, slices.Max(chances)) // rounding left the sum short of 1
}

// lead returns by how much the rest of a play went better, from one of its steps,
// than its siblings did from as far into the day: in advantage, and in minutes.
func (p *play) lead(t int, siblings []play) (advantage, saved float64) {
	st := &p.steps[t]
	advantage, saved = st.advantage, -st.toGo
	for i := range siblings {
		other := &siblings[i]
		at, _ := slices.BinarySearchFunc(other.steps, st.taken, func(s step, taken int) int { return s.taken - taken })
		if other != p && at < len(other.steps) {
			advantage -= other.steps[at].advantage / float64(len(siblings)-1)
			saved += other.steps[at].toGo / float64(len(siblings)-1)
		}
	}
	return advantage, saved
}

// reinforce takes the actor's gradient on one play.
func (l *actorCritic) reinforce(p *play, siblings []play) {
	p.actorGrad = grow.Resize(p.actorGrad, len(l.q.Weights))
	clear(p.actorGrad)
	if p.fit = [2]float64{}; l.q.Design.Auction {
		l.reinforceBids(p, siblings)
		return
	}
	for t := range p.steps {
		st := &p.steps[t]
		advantage, saved := p.lead(t, siblings)
		mark, pass := p.ws.Mark(), st.pass
		if pass.Backward == nil {
			pass = l.q.Net().Forward(&p.ws, l.q.Weights, st.input)
		}
		outputs, mean := pass.Values, float32(0)
		for i, chance := range st.chances {
			mean += chance * outputs[i]
		}
		lead := float64(outputs[st.choice] - mean)
		p.fit[0], p.fit[1] = p.fit[0]+lead*saved, p.fit[1]+lead*lead

		entropy := float32(l.settings.Entropy / math.Sqrt(float64(len(p.steps))))
		slopes := p.ws.Matrix(1, len(outputs)).Row(0)
		for i, chance := range st.chances {
			slopes[i] = chance * (float32(advantage) + entropy*(outputs[i]-mean))
		}
		slopes[st.choice] -= float32(advantage)
		pass.Backward(p.actorGrad, slopes)
		p.ws.Release(mark)
	}
}

// update takes a step on the sum of the plays' gradients. Steps are numbered from 1.
func (l *actorCritic) update(episode, step int) {
	if l.fit[0] > 0 {
		l.q.Minutes = float64(l.fit[0] / l.fit[1])
	}
	done := float64(episode) / float64(l.settings.Episodes)
	anneal := (1 + math.Cos(math.Pi*done)) / 2
	l.actor.normalise()
	l.critic.normalise()
	l.actor.step(step, l.settings.LearningRate*anneal)
	l.critic.step(step, criticRate*anneal)
}

const criticRate = 0.002

func (l *actorCritic) memory() []nn.Vector {
	own := []nn.Vector{{Name: "fit", Data: l.fit}, {Name: "critic", Data: l.critic.weights}}
	return slices.Concat(own, l.actor.memory("actor"), l.critic.memory("critic"))
}
