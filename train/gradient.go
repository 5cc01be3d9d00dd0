package train

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/dray-fleet/dray/freight"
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

// A scaledDay is a day with the unit in which its costs are counted, so that an
// overloaded day teaches no more than a light one.
type scaledDay struct {
	setup    *freight.Setup
	baseline freight.KPIs
	scale    float64
}

func drawDay(ctx context.Context, source sim.Source, seed uint64) (scaledDay, error) {
	setup, err := sim.Draw(source, seed)
	if err != nil {
		return scaledDay{}, err
	}
	plan, err := sim.Run(ctx, setup, sim.With(policy.EarliestDeadline()))
	if err != nil {
		return scaledDay{}, err
	}
	return scaledDay{setup, plan.KPIs, dayCost(setup, &plan.KPIs)/4 + 5*float64(len(setup.Jobs)+1)}, nil
}

// A play is one episode, kept until its gradient has been taken.
type play struct {
	ws         nn.Workspace
	tally      tally
	steps      []step
	actorGrad  []float32
	criticGrad []float32
	loss       float64
	fit        [2]float64
}

type step struct {
	now     float64
	pass    qnet.Pass
	chances []float32
	choice  int
	// cost runs up to the next step, and toGo to the end of the day; both are in minutes.
	cost, toGo float64
	// advantage is the cost saved against the critic's estimate, in the day's unit.
	advantage float64
}

func newActorCritic(settings *Settings, source sim.Source, q *policy.Q) *actorCritic {
	days := max(settings.BatchDays, (settings.Threads+settings.Siblings-1)/settings.Siblings)
	var layout nn.Layout
	l := &actorCritic{
		settings: settings, source: source, q: q,
		actor:     newFitter(q.Weights, optimisers[settings.Optimiser](len(q.Weights))),
		criticNet: layout.MLP("critic", criticWidth, 64, 64, 1),
		fit:       make([]float32, 2),
		days:      make([]scaledDay, days),
		plays:     make([]play, days*settings.Siblings),
	}
	l.critic = newFitter(layout.Init(stream.New(settings.Seed, stream.Weights, 1)), nn.NewAdam(layout.Size()))
	for i := range l.plays {
		l.plays[i].actorGrad, l.plays[i].criticGrad = make([]float32, len(q.Weights)), make([]float32, layout.Size())
	}
	return l
}

func (l *actorCritic) learn(ctx context.Context, episode int) (lesson, error) {
	s := l.settings
	err := parallel.Each(s.Threads, len(l.days), func(_, i int) (err error) {
		l.days[i], err = drawDay(ctx, l.source, stream.Seed(s.Seed, stream.TrainingDays, uint64(episode+i)))
		return err
	})
	if err != nil {
		return lesson{}, err
	}
	// Long days go first, so that the threads end together.
	slices.SortStableFunc(l.days, func(a, b scaledDay) int { return len(b.setup.Jobs) - len(a.setup.Jobs) })
	err = parallel.Each(s.Threads, len(l.plays), func(_, i int) error {
		return l.play(ctx, &l.plays[i], &l.days[i/s.Siblings], stream.New(s.Seed, stream.Exploration, uint64(episode+i)))
	})
	if err != nil {
		return lesson{}, err
	}
	err = parallel.Each(s.Threads, len(l.plays), func(_, i int) error {
		first := i - i%s.Siblings
		l.reinforce(&l.plays[i], l.plays[first:first+s.Siblings])
		return nil
	})
	if err != nil {
		return lesson{}, err
	}
	return lesson{episodes: len(l.plays), loss: l.update(episode)}, nil
}

// play runs one day, and takes the critic's gradient on it.
func (l *actorCritic) play(ctx context.Context, p *play, day *scaledDay, rng *rand.Rand) error {
	run, err := sim.NewDirect(day.setup, sim.With(l.q))
	if err != nil {
		return err
	}
	p.ws.Reset()
	p.tally.reset(day.setup)
	p.steps = p.steps[:0]
	states := p.ws.Matrix(len(day.setup.Jobs), criticWidth)
	for {
		view, err := run.Next(ctx)
		if err != nil {
			return err
		}
		if view == nil {
			break
		}
		p.tally.describe(view.Now, day.scale, states.Row(len(p.steps)))
		st := step{now: view.Now, cost: -p.tally.accrued(view.Now)}
		if len(p.steps) > 0 {
			p.steps[len(p.steps)-1].cost -= st.cost
		}
		st.pass = l.q.Net().Forward(&p.ws, l.q.Weights, []qnet.Input{l.q.Encode(&p.ws, view)})
		st.chances = p.ws.Matrix(1, len(st.pass.Values)).Row(0)
		copy(st.chances, st.pass.Values)
		nn.Softmax(st.chances)
		st.choice = sample(st.chances, rng)
		st.cost += l.settings.EmptyCost * p.tally.take(view, st.choice).Empty.Minutes
		p.steps = append(p.steps, st)
		run.Take(st.choice)
	}
	if len(p.steps) > 0 {
		p.steps[len(p.steps)-1].cost += dayCost(day.setup, &run.World().Plan().KPIs)
	}
	states.Rows = len(p.steps)
	l.criticise(p, states, day.scale)
	return nil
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

// criticise works out each step's advantage, by generalised advantage estimation
// with both rates per minute, and moves the critic towards the costs that followed.
func (l *actorCritic) criticise(p *play, states nn.Matrix, scale float64) {
	clear(p.criticGrad)
	p.loss = 0
	if len(p.steps) == 0 {
		return
	}
	tape := l.criticNet.Forward(&p.ws, l.critic.weights, states)
	misses := p.ws.Matrix(len(p.steps), 1)
	var next step
	nextEstimate := 0.0
	for t := len(p.steps) - 1; t >= 0; t-- {
		st, estimate := &p.steps[t], float64(tape.Out.Row(t)[0])
		minutes := max(next.now-st.now, 0)
		gamma, lambda := math.Pow(l.settings.Gamma, minutes), math.Pow(l.settings.Lambda, minutes)
		st.advantage = estimate - st.cost/scale - gamma*nextEstimate + gamma*lambda*next.advantage
		st.toGo = st.cost + next.toGo
		misses.Row(t)[0] = float32(st.advantage / float64(len(p.steps)))
		p.loss += st.advantage * st.advantage / float64(len(p.steps))
		next, nextEstimate = *st, estimate
	}
	l.criticNet.Backward(&p.ws, l.critic.weights, p.criticGrad, tape, misses)
}

// reinforce takes the actor's gradient on one play.
func (l *actorCritic) reinforce(p *play, siblings []play) {
	clear(p.actorGrad)
	p.fit = [2]float64{}
	for t := range p.steps {
		st := &p.steps[t]
		advantage, saved := st.advantage, -st.toGo
		for i := range siblings {
			if other := &siblings[i]; other != p && t < len(other.steps) {
				advantage -= other.steps[t].advantage / float64(len(siblings)-1)
				saved += other.steps[t].toGo / float64(len(siblings)-1)
			}
		}
		outputs, mean := st.pass.Values, float32(0)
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
		st.pass.Backward(p.actorGrad, slopes)
	}
}

// update takes one step on the sum of the plays' gradients, and returns the critic's loss.
func (l *actorCritic) update(episode int) (loss float64) {
	const memory = 0.998 // of the regression, per update
	l.fit[0], l.fit[1] = memory*l.fit[0], memory*l.fit[1]
	for i := range l.plays {
		p := &l.plays[i]
		l.actor.add(p.actorGrad)
		l.critic.add(p.criticGrad)
		l.fit[0], l.fit[1] = l.fit[0]+float32(p.fit[0]), l.fit[1]+float32(p.fit[1])
		loss += p.loss / float64(len(l.plays))
	}
	if l.fit[0] > 0 {
		l.q.Minutes = float64(l.fit[0] / l.fit[1])
	}
	done := float64(episode) / float64(l.settings.Episodes)
	anneal := (1 + math.Cos(math.Pi*done)) / 2
	l.actor.normalise()
	l.critic.normalise()
	l.actor.step(1+episode/len(l.plays), l.settings.LearningRate*anneal)
	l.critic.step(1+episode/len(l.plays), criticRate*anneal)
	return loss
}

const criticRate = 0.002

func (l *actorCritic) memory() []nn.Vector {
	own := []nn.Vector{{Name: "fit", Data: l.fit}, {Name: "critic", Data: l.critic.weights}}
	return slices.Concat(own, l.actor.memory("actor"), l.critic.memory("critic"))
}
