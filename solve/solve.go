// Package solve is the central optimiser. It holds every truck's schedule itself,
// and improves them by the same prices and moves as the trade market, without
// policies or messages.
package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dray-fleet/dray/exchange"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/schedule"
	"github.com/dray-fleet/dray/sim"
)

// The planners, named where a market could be.
const (
	// Hindsight knows every order from the start.
	Hindsight = "hindsight"
	// Central knows an order only from its release, and plans again at each event, as a dispatch office would.
	Central = "central"
)

// MaxThreads is the most searches that may run side by side.
const MaxThreads = 1024

// Check says why options do not suit a central planner, if they do not.
func Check(options *sim.Options) error {
	if options.Market != Hindsight && options.Market != Central {
		return fmt.Errorf("the planner is %.64q; it must be %s or %s", options.Market, Hindsight, Central)
	}
	if d := &options.Dials; d.View != nil || d.Carriers > 1 || d.Delay > 0 || d.Loss > 0 {
		return errors.New("a central planner sees everything and sends no messages, so it takes no view, carriers, delay or loss")
	}
	return options.Dials.Validate()
}

// Run plans a day and plays the plan out. The options' market is [Hindsight] or
// [Central], and their policies play no part. So many searches run side by side,
// and the best counts; without a time, the plan repeats for a seed and that number.
// Among more than 80 trucks, that many threads share one search instead.
//
// Even with hindsight, it learns of a disruption only when it happens, and of an
// order that follows another only when that one is under way.
func Run(ctx context.Context, setup *freight.Setup, options sim.Options, threads int) (*freight.Plan, error) {
	if err := Check(&options); err != nil {
		return nil, err
	}
	p := newPlanner(setup, options, min(max(threads, 1), MaxThreads))
	world, news := sim.NewWorld(setup, sim.Options{Market: options.Market, Timelines: options.Timelines}), market.News{}
	for wake := 0.0; ; {
		if more, err := world.Next(ctx, wake, &news); err != nil {
			return nil, err
		} else if !more {
			return world.Plan(), nil
		}
		p.hear(&news)
		p.doubt()
		if err := p.improve(ctx); err != nil {
			return nil, err
		}
		wake = p.dispatch(world)
		wake = min(wake, max(p.nextDoubt(), p.now))
	}
}

// A planner knows all that has been reported, and what each truck is to do next.
type planner struct {
	rules   *freight.Rules
	options sim.Options
	replan  bool
	now     float64
	trucks  []plannedTruck
	orders  []plannedOrder
	// open lists the known orders that no truck holds.
	open []*freight.Job

	// news is how much has happened since the last search, and fresh and stirred the orders and trucks that it concerns.
	news           float64
	fresh, stirred []int32
	barometer      schedule.Barometer
	watch          *exchange.Stopwatch
	searches       []search
	desks          []desk
	sittings       uint64
}

type plannedTruck struct {
	schedule.Holder
	// jobs is replaced, never changed in place.
	jobs             []*freight.Job
	standing, broken bool
	// doing is the order that it last set off for. It means to set off for next at leave.
	doing, next *freight.Job
	leave       float64
	// slip is how much of the time at which it is free is only the planner's doubt.
	slip   float64
	pricer schedule.Pricer
}

type plannedOrder struct {
	// job is nil unless the order is waiting for a truck to set off.
	job    *freight.Job
	since  float64
	posted bool
}

func newPlanner(setup *freight.Setup, options sim.Options, threads int) *planner {
	foresight := cmp.Or(options.Foresight, schedule.DefaultForesight())
	p := &planner{
		rules: setup.Rules, options: options, replan: options.Market == Central,
		searches: make([]search, threads), desks: make([]desk, threads),
		trucks: make([]plannedTruck, len(setup.Trucks)), orders: make([]plannedOrder, len(setup.Jobs)),
	}
	for i, state := range setup.Trucks {
		p.trucks[i].Holder = schedule.Holder{State: state, Foresight: foresight}
	}
	for i := range setup.Jobs {
		if job := &setup.Jobs[i]; !p.replan && job.Follows == freight.Nobody {
			p.learn(job)
		}
	}
	if options.Time > 0 {
		p.watch = exchange.NewStopwatch(options.Time, sim.ExpectedNews(setup))
	}
	return p
}

func (p *planner) learn(job *freight.Job) {
	posted := p.orders[job.Order].posted
	p.forget(job.Order)
	p.orders[job.Order] = plannedOrder{job: job, since: p.now, posted: posted}
	p.open, p.fresh, p.news = append(p.open, job), append(p.fresh, job.Order), p.news+exchange.OrderNews
}

// forget takes an order out of the plan, if it is in it.
func (p *planner) forget(order int32) {
	job := p.orders[order].job
	if job == nil {
		return
	}
	p.orders[order], p.news = plannedOrder{}, p.news+exchange.MishapNews
	if at := slices.Index(p.open, job); at >= 0 {
		p.open = slices.Delete(p.open, at, at+1)
	}
	for i := range p.trucks {
		if at := slices.Index(p.trucks[i].jobs, job); at >= 0 {
			p.trucks[i].jobs, p.stirred = slices.Delete(slices.Clone(p.trucks[i].jobs), at, at+1), append(p.stirred, int32(i))
			break
		}
	}
}

func (p *planner) hear(news *market.News) {
	p.now = news.Now
	for i := range news.Reports {
		p.report(&news.Reports[i])
	}
	for _, order := range news.Withdrawals {
		p.forget(order)
	}
	if p.replan && len(news.Posts) > 0 {
		p.barometer.Post(p.now, news.Posts)
	}
	for _, job := range news.Posts {
		if p.orders[job.Order].job != job {
			p.learn(job)
		}
		p.orders[job.Order].posted = true
	}
}

func (p *planner) report(r *market.Report) {
	t := &p.trucks[r.Truck]
	miss := r.State.Free - t.Free
	if r.What == market.Finished {
		p.barometer.Finish(t.doing, miss+t.slip)
	}
	// A truck that has run out of work gets a last look at the open orders, however small its surprise.
	idle := r.What == market.Finished && len(t.jobs) == 0 && len(p.open) > 0
	if math.Abs(miss) > schedule.Noticeable || r.What == market.Stopped || idle {
		p.news, p.stirred = p.news+exchange.MishapNews, append(p.stirred, r.Truck)
	}
	t.State, t.slip, t.broken = r.State, 0, t.broken || r.What == market.BrokeDown
	if t.standing = r.What != market.Started && !t.broken; t.broken {
		for _, job := range t.jobs {
			p.learn(job)
		}
	}
}

// dispatch sends off the trucks whose time has come, and returns when it next has something to do.
func (p *planner) dispatch(world *sim.World) (wake float64) {
	wake = math.Inf(1)
	for i := range p.trucks {
		t := &p.trucks[i]
		if !t.standing || len(t.jobs) == 0 {
			continue
		}
		job := t.jobs[0]
		if t.next != job {
			t.next, t.leave = job, schedule.Leave(p.rules, &t.State, job, max(p.now, job.Release))
		}
		if t.leave > p.now {
			wake = min(wake, t.leave)
			continue
		}
		switch t.next = nil; {
		case !p.orders[job.Order].posted: // it was cancelled before its release
			p.forget(job.Order)
			wake = p.now
		case !schedule.Pass(p.rules, &t.State, job, p.now):
			p.learn(job)
			wake = p.now
		default:
			world.Execute(&market.Dispatch{Truck: int32(i), Job: job, Depart: p.now})
			t.Hauled, t.doing = t.Hauled+job.Haul.Minutes, job
			t.jobs, t.standing, p.orders[job.Order].job = t.jobs[1:], false, nil
		}
	}
	return wake
}
