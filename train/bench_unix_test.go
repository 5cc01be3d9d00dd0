//go:build unix

package train

import (
	"fmt"
	"math"
	"runtime"
	"syscall"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/dray-fleet/dray/sim"
)

// meanEpsilon is the mean of Equation 8 over the thesis's 10,000 episodes.
const meanEpsilon = 0.489

// stretch is how many episodes in a row make up the best time. Episodes differ
// in their work, so the best single one would flatter.
const stretch = 10

// BenchmarkEpisode times whole episodes of the thesis's recipe, with a full
// replay buffer, on as many threads as -cpu says.
func BenchmarkEpisode(b *testing.B) {
	for _, scenario := range []int{2, 4} {
		for _, model := range Models()[1:] {
			b.Run(fmt.Sprintf("%s-scenario%d", model, scenario), func(b *testing.B) {
				t := steadyTrainer(b, model, scenario)
				var times []float64
				for b.Loop() {
					began := cpuSeconds(b)
					if err := t.advance(b.Context()); err != nil {
						b.Fatal(err)
					}
					times = append(times, 1000*(cpuSeconds(b)-began))
				}
				best := math.Inf(1)
				for from := 0; from == 0 || from+stretch <= len(times); from += stretch {
					best = min(best, stat.Mean(times[from:min(from+stretch, len(times))], nil))
				}
				b.ReportMetric(stat.Mean(times, nil), "cpu-ms/op")
				b.ReportMetric(best, "best-cpu-ms/op")
			})
		}
	}
}

func steadyTrainer(b *testing.B, model string, scenario int) *Trainer {
	s, err := Recipe(Thesis, model)
	if err != nil {
		b.Fatal(err)
	}
	s.Days = sim.Days{Scenario: sim.Scenario{Number: scenario}}
	s.EpsilonStart, s.EpsilonEnd = 1, 1
	t, err := New(s, nil)
	if err != nil {
		b.Fatal(err)
	}
	l := t.learner.(*dqn)
	for episode := 0; len(l.replay.ring) < s.Replay; episode++ {
		steps, err := l.play(b.Context(), &l.scratch[0], episode, l.explorer(&l.scratch[0], episode))
		if err != nil {
			b.Fatal(err)
		}
		l.replay.add(steps)
	}
	// Timing starts with a new target network, and so with no values cached.
	t.standing.Episode = s.Episodes
	t.settings.EpsilonStart, t.settings.EpsilonEnd = meanEpsilon, meanEpsilon
	runtime.GC()
	return t
}

func cpuSeconds(b *testing.B) float64 {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return float64(usage.Utime.Nano()+usage.Stime.Nano()) / 1e9
}
