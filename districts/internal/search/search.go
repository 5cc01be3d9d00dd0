// Package search shortens routes by simulated annealing.
//
// A round removes strings of neighbouring stops and puts each back where it costs least,
// after Christiaens and Vanden Berghe's slack induction by string removals. Routes may break
// their limits on the way, at a price. The routes are divided into parts, which are annealed
// side by side for a spell and then divided anew, so a round costs the same at any size.
package search

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"time"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/internal/near"
	"github.com/dray-fleet/dray/internal/parallel"
	"github.com/dray-fleet/dray/internal/stream"
)

// Neighbours is how many of each stop's nearest the search has use for.
const Neighbours = 64

// patience is the share of the search for which annealing alone seeks a solution within the fleet.
const patience = 0.15

// Options say how long to search.
type Options struct {
	// Rounds, if set, replaces Deadline. The result then does not depend on Threads.
	Rounds   int
	Deadline time.Time
	Threads  int
	Seed     uint64
}

// Improve returns the shortest solution that it finds, and the number of rounds that it did.
// The start must visit each stop once. If it has too many routes and no way is found to do
// with fewer, the solution is nil. A cancelled search returns what it has.
func Improve(ctx context.Context, p *cvrp.Problem, neighbours near.Lists, start cvrp.Routes, o Options) (cvrp.Routes, int) {
	if o.Rounds > 0 {
		o.Deadline = time.Time{}
	}
	s := &search{Options: o, landscape: newLandscape(p, neighbours), began: time.Now(), workers: make([]part, o.Threads)}
	for i := range s.workers {
		s.workers[i].landscape = s.landscape
	}
	tours := s.enlist(start)
	s.best = blend(p, nil, tours)
	s.plan(tours)
	for ctx.Err() == nil && s.progress() < 1 {
		before := s.rounds
		if s.epoch(ctx); s.best == nil && s.progress() > patience {
			s.pack(ctx, s.rounds-before)
		}
	}
	return s.best, s.rounds
}

type search struct {
	Options
	*landscape
	began   time.Time
	workers []part

	// chains are annealed apart from each other, each in so many parts.
	chains [][]tour
	parts  int
	// most is the number of rounds after which the search ends, in time or not.
	most int
	// meanSize is the number of stops on a route at the start.
	meanSize float64

	best           cvrp.Routes
	rounds, epochs int
	packer         *packer
}

func newLandscape(p *cvrp.Problem, neighbours near.Lists) *landscape {
	// A stop's own step is the way to its fourth neighbour, and half of its share of the way from the depot.
	steps, demand := make([]float64, p.Nodes()-1), 0
	for i := range steps {
		stop := i + 1
		steps[i] = 0.5 * p.Distance(0, stop) * float64(p.Demands[stop]) / float64(p.Capacity)
		if list := neighbours[stop]; len(list) > 0 {
			steps[i] += p.Distance(stop, int(list[min(len(list)-1, 3)]))
		}
		demand += p.Demands[stop]
	}
	// A few remote stops, or cells that stand for "no road", must not set the scale.
	slices.Sort(steps)
	most, sum := cmp.Or(10*steps[len(steps)*3/4], math.Inf(1)), 0.0
	for _, step := range steps {
		sum += min(step, most)
	}
	stops := float64(len(steps))
	return &landscape{problem: p, near: neighbours, limited: p.Limited(), step: cmp.Or(sum/stops, 1), perLoad: stops / float64(max(demand, 1))}
}

// enlist turns routes into tours, one for each vehicle at most. Beyond that, the lightest
// routes are appended to those that end nearest, for the search to sort out.
func (l *landscape) enlist(routes cvrp.Routes) []tour {
	p := l.problem
	var tours []tour
	for _, route := range routes {
		if len(route) > 0 {
			tours = append(tours, tour{slices.Clone(route), firstPrice * l.step})
		}
	}
	if p.Vehicles == 0 || len(tours) <= p.Vehicles {
		return tours
	}
	slices.SortStableFunc(tours, func(a, b tour) int { return cmp.Compare(p.Tally(b.stops).Load, p.Tally(a.stops).Load) })
	kept := tours[:p.Vehicles]
	for _, t := range tours[p.Vehicles:] {
		host, least := 0, math.Inf(1)
		for i, k := range kept {
			if gap := p.Distance(k.stops[len(k.stops)-1], t.stops[0]); gap < least {
				host, least = i, gap
			}
		}
		kept[host].stops = append(kept[host].stops, t.stops...)
	}
	return kept
}

// plan settles how the work is shared out.
func (s *search) plan(tours []tour) {
	stops, width := s.problem.Nodes()-1, s.Threads
	if s.Rounds > 0 {
		width = 2
	}
	// Parts are best at about 300 stops and a dozen routes or more. To keep cores busy they may be as small as 80 and 5.
	wanted, most := min(stops/300, len(tours)/12), max(1, min(stops/80, len(tours)/5))
	if s.parts = min(most, (wanted/width+1)*width); s.parts > width {
		s.parts -= s.parts % width
	}
	s.chains = slices.Repeat([][]tour{tours}, max(1, width/s.parts))
	s.most = cmp.Or(s.Rounds, 300*stops*stops*len(s.chains))
	s.meanSize = float64(stops) / float64(len(tours))
}

// expected returns how many rounds the whole search will do, at its speed so far.
func (s *search) expected() float64 {
	if s.Rounds > 0 {
		return float64(s.Rounds)
	}
	perSecond := 200_000 * float64(s.Threads)
	if s.rounds > 0 {
		perSecond = float64(s.rounds) / time.Since(s.began).Seconds()
	}
	return min(float64(s.most), perSecond*s.Deadline.Sub(s.began).Seconds())
}

// schedule returns the next spell, with the rounds of all parts together.
func (s *search) schedule() spell {
	// Temperatures are in steps. A search with few rounds for each stop starts cooler, since
	// it could not mend what heat undoes; long routes need heat sooner.
	const coldest, leastHot, mostHot = 0.022, 0.08, 0.7
	stops, expected, done := float64((s.problem.Nodes()-1)*len(s.chains)), s.expected(), min(s.progress(), 1)
	hottest := min(max(expected/stops/600*min(max(1, s.meanSize/12), 8), leastHot), mostHot)
	// A spell is a fiftieth of the search, but long enough to repay loading, and no longer than 20 rounds a stop.
	rounds := min(max(expected/50, 2*stops), 20*stops)
	return spell{
		temperature: s.step * hottest * math.Pow(coldest/hottest, done),
		leniency:    mostLeniency * (1 - done) * (1 - done) * (1 - done),
		rounds:      min(int(rounds), s.most-s.rounds),
		until:       s.Deadline,
	}
}

// progress is the share of the search that is done.
func (s *search) progress() float64 {
	done := float64(s.rounds) / float64(s.most)
	if s.Rounds > 0 {
		return done
	}
	return max(done, float64(time.Since(s.began))/float64(max(s.Deadline.Sub(s.began), 1)))
}

// A task is a spell on one part of a chain, and its outcome.
type task struct {
	chain, empty int
	tours, best  []tour
	rounds       int
}

// epoch divides each chain, anneals the parts for a spell, and keeps what is best.
func (s *search) epoch(ctx context.Context) {
	s.epochs++
	tasks, all := s.tasks(), s.schedule()
	ctx, end := context.WithCancel(ctx)
	defer end()
	var finished atomic.Int64
	_ = parallel.Each(s.Threads, len(tasks), func(worker, i int) error {
		t, p, own := &tasks[i], &s.workers[worker], all
		if own.rounds = (all.rounds + i) / len(tasks); own.over(ctx) {
			return nil
		}
		p.load(t.tours, t.empty, stream.Seed(s.Seed, stream.Routing, uint64(s.epochs), uint64(i)))
		t.tours, t.best, t.rounds = p.anneal(ctx, own)
		// Against the clock, the epoch ends as soon as a core would have to wait.
		if s.Rounds == 0 && int(finished.Add(1)) > len(tasks)-min(s.Threads, runtime.GOMAXPROCS(0)) && t.rounds > 0 {
			end()
		}
		return nil
	})
	bests := make([][]tour, len(s.chains))
	clear(s.chains)
	for _, t := range tasks {
		s.rounds += t.rounds
		s.chains[t.chain] = append(s.chains[t.chain], t.tours...)
		if t.best == nil {
			t.best = t.tours
		}
		bests[t.chain] = append(bests[t.chain], t.best...)
	}
	for _, tours := range bests {
		s.best = blend(s.problem, s.best, tours)
	}
}

// pack gives a packer about the time of so many rounds. If that finds a solution, annealing goes on from there.
func (s *search) pack(ctx context.Context, rounds int) {
	const tradesPerRound = 1000
	if s.packer == nil {
		s.packer = newPacker(s.problem, s.chains[0], stream.New(s.Seed, stream.Routing))
	}
	tours := s.packer.pack(ctx, spell{until: s.Deadline}, tradesPerRound*rounds)
	if tours == nil {
		return
	}
	// The routes may still be too long, and then the next packer starts from what annealing has by then.
	if s.best, s.packer = blend(s.problem, nil, tours), nil; s.best != nil {
		s.chains = slices.Repeat([][]tour{tours}, len(s.chains))
	}
}

func (s *search) tasks() []task {
	random := stream.New(s.Seed, stream.Routing, uint64(s.epochs))
	var tasks []task
	for chain, tours := range s.chains {
		free := math.MaxInt
		if s.problem.Vehicles > 0 {
			free = s.problem.Vehicles - len(tours)
		}
		groups := near.Divide(s.problem, tours, func(t tour) []int { return t.stops }, s.parts, random)
		random.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
		for _, group := range groups {
			empty := min(free, 3)
			free -= empty
			tasks = append(tasks, task{chain: chain, tours: group, empty: empty})
		}
	}
	return tasks
}
