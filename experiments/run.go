package experiments

import (
	"cmp"
	"context"
	"errors"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/dray-fleet/dray/internal/parallel"
)

// Options say how a grid is run. They never change its results.
type Options struct {
	// Cache is the directory that keeps the jobs' outcomes, checkpoints and weights.
	// Studies and processes may share one. Only a study without training can do without.
	Cache string
	// Threads is how many jobs run at once. Zero means one on every core.
	Threads int
	// Do, if set, does each job in place of [Job.Run], perhaps on another machine.
	// The key is the job's. Threads is then how many calls are in progress at once.
	Do func(ctx context.Context, job Job, key, dir string, progress func(share float64)) (*Outcome, error)
	// OnProgress, if set, is called often, by one goroutine at a time.
	OnProgress func(Progress)
}

// Progress says how far a run has come.
type Progress struct {
	// Done counts the finished jobs, of which Reused came from the cache.
	Jobs, Done, Reused int
	// Share is the part of all the work that is done.
	Share float64
	// Left is a guess at the time to go, or 0 while there is none.
	Left time.Duration
	// Trained names the training run that has just ended, if one has, and Diverged says if it did so badly.
	Trained  string
	Diverged bool
}

// Run does the jobs that the cache lacks, the longest first. If the context ends,
// training runs save their checkpoints, and a later Run carries on from them.
func (g *Grid) Run(ctx context.Context, options Options) (*Results, error) {
	if options.Cache == "" && len(g.study.Variants) > 0 {
		return nil, errors.New("a study that trains needs a cache, to keep the weights in")
	}
	r := &runner{Options: options, cache: cache(options.Cache), began: time.Now(), progress: Progress{Jobs: len(g.tasks)}}
	r.Threads = cmp.Or(r.Threads, runtime.GOMAXPROCS(0))
	if r.Do == nil {
		r.Do = func(ctx context.Context, job Job, _, dir string, progress func(float64)) (*Outcome, error) {
			return job.Run(ctx, dir, progress)
		}
	}
	var first, second []*task
	for _, t := range g.tasks {
		t.outcome, r.total = nil, r.total+t.cost
		if r.stores(t) {
			t.outcome = r.cache.load(t)
		}
		switch {
		case t.outcome != nil:
			r.progress.Done, r.progress.Reused, r.found = r.progress.Done+1, r.progress.Reused+1, r.found+t.cost
		case t.after == nil:
			first = append(first, t)
		default:
			second = append(second, t)
		}
	}
	r.update(func(*Progress) {})
	for _, tasks := range [][]*task{first, second} {
		slices.SortStableFunc(tasks, func(a, b *task) int { return cmp.Compare(b.cost, a.cost) })
		// Jobs that another process has in hand are left until nothing else remains.
		for _, wait := range []bool{false, true} {
			if err := r.runAll(ctx, tasks, wait); err != nil {
				return nil, err
			}
		}
	}
	return g.results(r.began), nil
}

type runner struct {
	Options
	cache cache
	began time.Time

	mutex    sync.Mutex
	progress Progress
	// Of the total cost, found was done before or elsewhere, and worked by this run.
	total, found, worked float64
}

func (r *runner) stores(t *task) bool { return r.cache != "" && t.key != "" }

// runAll stops the jobs in hand when one fails, rather than wait hours for them.
func (r *runner) runAll(ctx context.Context, tasks []*task, wait bool) error {
	jobs, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	err := parallel.Each(r.Threads, len(tasks), func(_, i int) error {
		if t := tasks[i]; t.outcome == nil && jobs.Err() == nil {
			if err := r.run(jobs, t, wait); err != nil && !errors.Is(err, errBusy) {
				stop(under(t.name, err))
			}
		}
		return context.Cause(jobs)
	})
	return cmp.Or(ctx.Err(), err)
}

func (r *runner) run(ctx context.Context, t *task, wait bool) (err error) {
	if t.after != nil && t.after.outcome.Diverged != "" {
		r.finish(t, &Outcome{Diverged: t.after.outcome.Diverged}, 0, false)
		return nil
	}
	if r.stores(t) {
		lock, err := r.cache.claim(ctx, t.key, wait)
		if err != nil {
			return err
		}
		defer lock.Close() //nolint:errcheck // nothing is written to it
		if outcome := r.cache.load(t); outcome != nil {
			r.finish(t, outcome, 0, true)
			return nil
		}
	}
	done, begun := 0.0, false
	outcome, err := r.Do(ctx, t.Job, t.key, r.cache.folder(cmp.Or(t.after, t).key), func(share float64) {
		r.update(func(*Progress) {
			if begun {
				r.worked += t.cost * (share - done)
			} else {
				r.found += t.cost * share
			}
		})
		done, begun = share, true
	})
	if err != nil {
		return err
	}
	if r.stores(t) {
		if key, err := t.Key(); err != nil || key != t.key {
			return errors.Join(errors.New("one of its files changed while the study ran"), err, r.cache.dropCheckpoint(t))
		}
		if err := r.cache.store(t, outcome); err != nil {
			return err
		}
	}
	r.finish(t, outcome, done, false)
	return nil
}

// finish records an outcome, of which a share has been counted already.
func (r *runner) finish(t *task, outcome *Outcome, counted float64, reused bool) {
	t.outcome = outcome
	r.update(func(p *Progress) {
		r.found += t.cost * (1 - counted)
		p.Done++
		if reused {
			p.Reused++
		} else if t.Test == nil {
			p.Trained, p.Diverged = t.name, outcome.Diverged != ""
		}
	})
}

// update makes a change under the lock, and reports it.
func (r *runner) update(change func(*Progress)) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	p := &r.progress
	p.Trained, p.Diverged = "", false
	change(p)
	p.Share = min((r.found+r.worked)/r.total, 1)
	if r.worked > 0 {
		p.Left = time.Duration(min(float64(time.Since(r.began))*(1-p.Share)*r.total/r.worked, 1<<62))
	}
	if r.OnProgress != nil {
		r.OnProgress(*p)
	}
}
