package parallel_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/internal/parallel"
)

func TestEachTaskRunsOnceAndWorkersKeepToThemselves(t *testing.T) {
	for _, workers := range []int{1, 3, 200} {
		runs, byWorker := make([]int, 100), make([]int, workers)
		err := parallel.Each(workers, len(runs), func(worker, task int) error {
			runs[task]++
			byWorker[worker]++ // unguarded, for the race detector
			return nil
		})
		if err != nil || slices.Min(runs) != 1 || slices.Max(runs) != 1 {
			t.Errorf("%d workers: %v, %v", workers, runs, err)
		}
	}
}

func TestAnErrorStopsTheRest(t *testing.T) {
	failure, last := errors.New("failure"), 0
	err := parallel.Each(1, 10, func(_, task int) error {
		if last = task; task == 4 {
			return failure
		}
		return nil
	})
	if !errors.Is(err, failure) || last != 4 {
		t.Errorf("got %v after task %d", err, last)
	}
}
