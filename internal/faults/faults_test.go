package faults_test

import (
	"context"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"runtime"
	"slices"
	"sync"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/faults"
	"github.com/dray-fleet/dray/internal/parallel"
	"github.com/dray-fleet/dray/sim"
)

var (
	seeds    = flag.Int("seeds", 600, "how many seeds to play")
	onlySeed = flag.Int("seed", -1, "play only this seed, and print all that happens")
)

func play(ctx context.Context, seed int, change func(*faults.Trial)) (*freight.Plan, faults.Tally, error) {
	trial, err := faults.Draw(uint64(seed))
	if err != nil {
		return nil, nil, err
	}
	change(trial)
	plan, tally, err := trial.Run(ctx)
	if err != nil {
		err = fmt.Errorf("seed %d, %s: %w\nreplay it: go test ./internal/faults -run Promises -seed %[1]d", seed, trial.Options.Market, err)
	}
	return plan, tally, err
}

func asDrawn(*faults.Trial) {}

func TestPromisesHoldThroughFaults(t *testing.T) {
	if *onlySeed >= 0 {
		if _, _, err := play(t.Context(), *onlySeed, func(trial *faults.Trial) { trial.Log = os.Stdout }); err != nil {
			t.Fatal(err)
		}
		return
	}
	var mu sync.Mutex
	total := faults.Tally{}
	err := parallel.Each(runtime.GOMAXPROCS(0), *seeds, func(_, seed int) error {
		_, tally, err := play(t.Context(), seed, asDrawn)
		mu.Lock()
		defer mu.Unlock()
		for what, count := range tally {
			total[what] += count
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, what := range slices.Sorted(maps.Keys(total)) {
		t.Logf("%10d %s", total[what], what)
	}
	for _, what := range []string{
		"losses", "repeats", "delays", "partitions", "truck crashes", "board crashes", "expiries",
		"trades", "outside trades committed", "outside trades stale", "days with a truck lent to another district",
	} {
		if total[what] == 0 {
			t.Errorf("there were no %s", what)
		}
	}
}

func TestASeedRepeats(t *testing.T) {
	for seed := range 30 {
		first, tally, err := play(t.Context(), seed, asDrawn)
		second, again, _ := play(t.Context(), seed, asDrawn)
		if err != nil || !reflect.DeepEqual(first, second) || !maps.Equal(tally, again) {
			t.Errorf("seed %d met with %v, then %v: %v", seed, tally, again, err)
		}
	}
}

func TestWithoutFaultsItIsTheDirectEngine(t *testing.T) {
	for seed := range 90 {
		var calm *faults.Trial
		got, tally, err := play(t.Context(), seed, func(trial *faults.Trial) { trial.Storm.Messages, calm = 0, trial })
		if err != nil {
			t.Fatal(err)
		}
		setup, err := freight.Compile(calm.Day)
		if err != nil {
			t.Fatal(err)
		}
		if want, err := sim.Run(t.Context(), setup, calm.Options); err != nil || !reflect.DeepEqual(got, want) || tally["expiries"] > 0 {
			t.Errorf("seed %d: the plans differ, after %v: %v", seed, tally, err)
		}
	}
}
