package train

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// brief returns the settings of a run on scenario 1 that takes a few hundredths of a
// second, from a recipe, a model and any changes. Its replay buffer overflows.
func brief(t *testing.T, words string) Settings {
	t.Helper()
	fields := strings.Fields(words)
	s, err := Recipe(fields[0], fields[1])
	if err != nil {
		t.Fatal(err)
	}
	s.Days, s.Design.Width, s.Threads = sim.Days{Scenario: sim.Scenario{Number: 1}}, 16, 1
	s.Episodes, s.EvaluateEvery, s.EvaluationDays = 64, 32, 4
	s.Replay, s.Batch, s.TargetEvery, s.EpsilonDecay = 100, 20, 7, 30
	for _, change := range fields[2:] {
		key, value, _ := strings.Cut(change, "=")
		if err := s.Set(key, value); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func begin(t *testing.T, s Settings) *Trainer {
	t.Helper()
	trainer, err := New(s, nil)
	if err != nil {
		t.Fatal(err)
	}
	return trainer
}

func finish(t *testing.T, trainer *Trainer) *Trainer {
	t.Helper()
	if err := trainer.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	return trainer
}

// interrupt stops a run as Ctrl-C would, between two evaluations, and saves it.
func interrupt(t *testing.T, trainer *Trainer) Files {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	trainer.OnLesson = func(episode int) {
		if episode >= 40 {
			cancel()
		}
	}
	if err := trainer.Run(ctx); !errors.Is(err, context.Canceled) {
		t.Fatalf("the run ended with %v", err)
	}
	files := FilesFor(filepath.Join(t.TempDir(), "q.safetensors"))
	if _, err := trainer.Save(t.Context(), files); err != nil {
		t.Fatal(err)
	}
	return files
}

func read(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

var briefRuns = []string{
	"thesis onepass",
	"thesis iterative double=true optimiser=rmsprop loss=smooth-l1",
	"thesis attention design.per_type=true lateness=exact optimiser=sgd",
	"thesis iterative design.order_slots=4 design.truck_slots=1 days.notice=60 gamma=1 lateness=plain",
	"thesis scorer batch=1",
	"actor-critic onepass",
	"improved scorer",
	"improved iterative design.per_type=true",
	"improved attention learner=dqn",
}

func TestAResumedRunEndsAsAnUnbrokenOne(t *testing.T) {
	for _, words := range briefRuns {
		t.Run(words, func(t *testing.T) {
			whole := finish(t, begin(t, brief(t, words)))
			resumed, err := Resume(read(t, interrupt(t, begin(t, brief(t, words))).Checkpoint))
			if err != nil {
				t.Fatal(err)
			}
			if err := resumed.SetThreads(12); err != nil {
				t.Fatal(err)
			}
			finish(t, resumed)
			if !slices.Equal(resumed.q.Weights, whole.q.Weights) || !slices.Equal(resumed.best, whole.best) || resumed.q.Minutes != whole.q.Minutes {
				t.Error("the weights differ")
			}
			if !slices.EqualFunc(resumed.Curve(), whole.Curve(), func(a, b Point) bool { return a.Loss == b.Loss && a.Score == b.Score }) {
				t.Errorf("the curve is %+v, want %+v", resumed.Curve(), whole.Curve())
			}
		})
	}
}

func TestTheSeedDecidesTheWeights(t *testing.T) {
	for _, words := range []string{"thesis iterative threads=3", "improved attention threads=3"} {
		weights := func(seed string) []float32 { return finish(t, begin(t, brief(t, words+" seed="+seed))).q.Weights }
		if first := weights("1"); !slices.Equal(first, weights("1")) || slices.Equal(first, weights("2")) {
			t.Errorf("%s: the weights do not follow the seed", words)
		}
	}
}

func TestThreadsChangeNoWeight(t *testing.T) {
	for _, words := range []string{"thesis onepass", "thesis iterative", "improved scorer"} {
		weights := func(threads string) []float32 {
			return finish(t, begin(t, brief(t, words+" threads="+threads))).q.Weights
		}
		if one := weights("1"); !slices.Equal(one, weights("3")) || !slices.Equal(one, weights("20")) {
			t.Errorf("%s: the weights depend on the threads", words)
		}
	}
}

func TestALongPlayKeepsFewOfItsPasses(t *testing.T) {
	trainer := begin(t, brief(t, "improved attention days.scenario=4 design.width=64 siblings=1 batch_days=1"))
	if err := trainer.advance(t.Context()); err != nil {
		t.Fatal(err)
	}
	if kept := trainer.learner.(*actorCritic).plays[0].ws.Mark().Floats; kept < keptFloats || kept > 2*keptFloats {
		t.Errorf("the play keeps %d numbers, with a budget of %d", kept, keptFloats)
	}
}

func TestEverySettingOfTheThesisChangesTheWeights(t *testing.T) {
	usual := finish(t, begin(t, brief(t, "thesis iterative"))).q.Weights
	for _, change := range []string{
		"lateness=plain", "lateness=exact", "double=true", "loss=smooth-l1", "optimiser=sgd", "optimiser=rmsprop", "gamma=0.9",
		"target_every=3", "replay=200", "batch=10", "epsilon_end=0.9", "cost_unit=5", "design.shuffle=false", "design.units.km=7",
	} {
		if slices.Equal(usual, finish(t, begin(t, brief(t, "thesis iterative "+change))).q.Weights) {
			t.Errorf("%s changed nothing", change)
		}
	}
}

func TestTrainingLearns(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes seconds")
	}
	for words, most := range map[string]float64{
		"thesis iterative design.width=32 episodes=1200 replay=4096 batch=64 target_every=20 epsilon_decay=400 learning_rate=0.003": 1.3,
		"improved scorer episodes=1000":    0.95,
		"improved onepass episodes=3000":   1.1,
		"improved iterative episodes=1000": 0.95,
		"improved attention episodes=1000": 0.95,
	} {
		curve := finish(t, begin(t, brief(t, words+" evaluate_every=10000 evaluation_days=64"))).Curve()
		first, last := curve[0].Ratio, curve[len(curve)-1].Ratio
		if last > most || last > first*0.9 {
			t.Errorf("%s went from %.2f to %.2f of the baseline's lateness, want at most %v", words, first, last, most)
		}
	}
}

func TestAnInterruptedRunLeavesAUsablePolicy(t *testing.T) {
	files := interrupt(t, begin(t, brief(t, "thesis onepass")))
	// The day is far larger than the network's slots.
	setup, err := sim.Draw(sim.Scenario{Number: 3}, 1)
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{files.Policy, files.Checkpoint} {
		q, err := policy.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		if plan, err := sim.Run(t.Context(), setup, sim.With(q)); err != nil || len(plan.Assignments) != len(setup.Jobs) {
			t.Errorf("%s did not plan the whole day; error: %v", path, err)
		}
	}
	if played, planned, err := Progress(read(t, files.Checkpoint)); played != 40 || planned != 64 || err != nil {
		t.Errorf("progress is %d of %d; error: %v", played, planned, err)
	}
}

func TestADivergingRunStops(t *testing.T) {
	err := begin(t, brief(t, "thesis iterative optimiser=sgd learning_rate=1000")).Run(t.Context())
	if !errors.Is(err, ErrDiverged) || !strings.Contains(err.Error(), "learning_rate") {
		t.Errorf("got %v", err)
	}
}

func TestTheSecondKindOfDayIsOnlyReported(t *testing.T) {
	alone := finish(t, begin(t, brief(t, "thesis attention")))
	both := finish(t, begin(t, brief(t, "thesis attention also_on.scenario=2")))
	if !slices.Equal(alone.best, both.best) {
		t.Error("it changed the best weights")
	}
	for _, p := range both.Curve() {
		if p.AlsoOn == nil || p.AlsoOn.KPIs.Lateness <= p.KPIs.Lateness {
			t.Errorf("the larger days gave %+v beside %+v", p.AlsoOn, p.Evaluation)
		}
	}
}

func TestFineTuningStartsFromTheGivenNetwork(t *testing.T) {
	from, before, err := finish(t, begin(t, brief(t, "improved onepass"))).Best(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	weights := slices.Clone(from.Weights)
	tuner, err := New(brief(t, "thesis attention"), from)
	if err != nil {
		t.Fatal(err)
	}
	if first := finish(t, tuner).Curve()[0]; first.Score != before.Score || !slices.Equal(from.Weights, weights) {
		t.Errorf("it began at %v, want %v, or it changed the original", first.Score, before.Score)
	}
}
