// Package parallel spreads numbered tasks over goroutines.
package parallel

import (
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Each runs do for every task from 0 to tasks, on at most the given number of
// workers, and returns the first error, after which no task is begun. A worker
// runs one task at a time, so its number can index scratch memory.
func Each(workers, tasks int, do func(worker, task int) error) error {
	var next atomic.Int64
	work := func(worker int) error {
		for task := int(next.Add(1) - 1); task < tasks; task = int(next.Add(1) - 1) {
			if err := do(worker, task); err != nil {
				next.Store(int64(tasks))
				return err
			}
		}
		return nil
	}
	if workers <= 1 || tasks <= 1 {
		return work(0)
	}
	var group errgroup.Group
	for worker := range min(workers, tasks) {
		group.Go(func() error { return work(worker) })
	}
	return group.Wait()
}
