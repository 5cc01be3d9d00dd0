package experiments

import (
	"context"
	"encoding/csv"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/outfile"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/train"
)

// small ends in its train block, so that tests can add settings.
const small = `
seeds = 2
test_days = 4
policies = ["closest"]
[days]
scenario = 1
[train]
recipe = "thesis"
design.width = 8
batch = 8
episodes = 20
evaluate_every = 6
evaluation_days = 2
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeDay(t *testing.T, dir, name string, seed uint64) string {
	t.Helper()
	day, err := sim.Scenario{Number: 2}.Generate(seed)
	must(t, err)
	path := filepath.Join(dir, name)
	must(t, outfile.Write(path, func(w io.Writer) error { return dayfile.Write(w, day) }))
	return path
}

func gridOf(t *testing.T, dir, text string) *Grid {
	t.Helper()
	study, err := Read(strings.NewReader(text), dir, Inputs{})
	must(t, err)
	grid, err := NewGrid(t.Context(), study)
	must(t, err)
	return grid
}

// runGrid also returns every report of progress.
func runGrid(t *testing.T, grid *Grid, options Options) (results *Results, reports []Progress) {
	t.Helper()
	options.OnProgress = func(p Progress) { reports = append(reports, p) }
	results, err := grid.Run(t.Context(), options)
	must(t, err)
	return results, reports
}

// redone runs a study and returns how many jobs were not in the cache.
func redone(t *testing.T, dir, text string) int {
	t.Helper()
	_, reports := runGrid(t, gridOf(t, dir, text), Options{Cache: filepath.Join(dir, "jobs")})
	last := reports[len(reports)-1]
	return last.Done - last.Reused
}

func filesOf(t *testing.T, results *Results) map[string]string {
	t.Helper()
	dir, files := t.TempDir(), map[string]string{}
	must(t, results.Write(dir))
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			files[name] = string(data)
		}
		return err
	}))
	return files
}

// checkSame compares all files but those that name the run.
func checkSame(t *testing.T, a, b *Results) {
	t.Helper()
	want, got := filesOf(t, a), filesOf(t, b)
	for name := range want {
		if name != PageFile && name != "manifest.json" && got[name] != want[name] {
			t.Errorf("%s differs", name)
		}
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	one, _ := runGrid(t, gridOf(t, ".", small), Options{Cache: t.TempDir(), Threads: 1})
	many, _ := runGrid(t, gridOf(t, ".", small), Options{Cache: t.TempDir(), Threads: 5})
	checkSame(t, one, many)
}

func TestAnInterruptedStudyResumesToTheSameFiles(t *testing.T) {
	text, cache := small+`weights = ["best", "final"]`, t.TempDir()
	unbroken, _ := runGrid(t, gridOf(t, ".", text), Options{Cache: t.TempDir()})

	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	var reached float64
	_, err := gridOf(t, ".", text).Run(ctx, Options{Cache: cache, Threads: 1, OnProgress: func(p Progress) {
		if reached = p.Share; reached > 0.7 {
			interrupt()
		}
	}})
	checkpoints, _ := filepath.Glob(filepath.Join(cache, "*", CheckpointFile))
	if !errors.Is(err, context.Canceled) || len(checkpoints) != 1 {
		t.Fatalf("got %v and %d checkpoints", err, len(checkpoints))
	}

	resumed, reports := runGrid(t, gridOf(t, ".", text), Options{Cache: cache, Threads: 1})
	checkSame(t, unbroken, resumed)
	if reports[0].Reused != 1 || !near(reports[1].Share, reached) {
		t.Errorf("stopped at %v of the work, and went on from %+v", reached, reports[1])
	}
	if _, err := os.Stat(checkpoints[0]); err == nil {
		t.Error("the checkpoint outlived its job")
	}
}

func TestAChangedLineRedoesOnlyWhatItTouches(t *testing.T) {
	dir := t.TempDir()
	redone(t, dir, small)
	for text, want := range map[string]int{
		"title = 'Another'" + small:                         0,
		small + "name = 'renamed'":                          0,
		small + "weights = 'final'":                         2, // a test for each seed
		small + "gamma = [0.999, 0.9]":                      4, // and a training run for each
		strings.Replace(small, "seeds = 2", "seeds = 3", 1): 2,
		strings.Replace(small, "closest", "q", 1):           2, // on test days and on evaluation days
	} {
		if got := redone(t, dir, text); got != want {
			t.Errorf("%d jobs were done, want %d, for %s", got, want, text)
		}
	}
}

func TestKeysFollowContentsAndKernelsButNotPaths(t *testing.T) {
	dir := t.TempDir()
	weights := func(name string, minutes float64) string {
		q := *policy.Default().(*policy.Q)
		q.Minutes = minutes
		must(t, saveWeights(&q, filepath.Join(dir, name)))
		return filepath.Join(dir, name)
	}
	days := []string{writeDay(t, dir, "a", 1), writeDay(t, dir, "b", 1), writeDay(t, dir, "c", 2)}
	networks := []string{weights("x", 1), weights("y", 1), weights("z", 2)}
	for name, job := range map[string]func(i int) Job{
		"day file": func(i int) Job { return Job{Test: &Test{Files: days[i : i+1]}} },
		"network":  func(i int) Job { return Job{Test: &Test{Policy: Fixed{"port=" + networks[i]}}} },
		"history":  func(i int) Job { return Job{Train: &train.Settings{Days: sim.Days{History: days[i : i+1]}}} },
		"also_on":  func(i int) Job { return Job{Train: &train.Settings{AlsoOn: &sim.Days{History: days[i : i+1]}}} },
	} {
		var keys [3]string
		for i := range keys {
			var err error
			keys[i], err = job(i).Key()
			must(t, err)
		}
		if keys[0] != keys[1] || keys[0] == keys[2] {
			t.Errorf("%s: the keys are %q", name, keys)
		}
	}

	defer nn.UseKernel(nn.Kernel()) //nolint:errcheck // it was in use
	keys := map[string]bool{}
	for _, kernel := range nn.Kernels() {
		must(t, nn.UseKernel(kernel))
		key, _ := Job{}.Key()
		keys[key] = true
	}
	if len(keys) != len(nn.Kernels()) {
		t.Error("two kernel paths share a key")
	}
}

func TestAFileThatChangesMidwayLeavesNoResult(t *testing.T) {
	dir := t.TempDir()
	writeDay(t, dir, "day.json", 1)
	grid := gridOf(t, dir, "days.files = 'day.json'")
	writeDay(t, dir, "day.json", 2)
	_, err := grid.Run(t.Context(), Options{Cache: dir})
	if stored, _ := filepath.Glob(filepath.Join(dir, "*", outcomeFile)); err == nil || len(stored) > 0 {
		t.Errorf("got %v and %d outcomes", err, len(stored))
	}
}

func TestDamageToTheCacheIsMended(t *testing.T) {
	cache := t.TempDir()
	sound, _ := runGrid(t, gridOf(t, ".", small), Options{Cache: cache})
	trials := sound.Contests[0].Rival("iterative").Trials
	must(t, os.WriteFile(filepath.Join(cache, trials[0].Job, outcomeFile), []byte(`{"cur`), 0o666))
	must(t, os.WriteFile(filepath.Join(cache, trials[0].Job, CheckpointFile), []byte("junk"), 0o666))
	must(t, os.Remove(Best.File(filepath.Join(cache, trials[1].Job))))
	mended, reports := runGrid(t, gridOf(t, ".", small), Options{Cache: cache})
	checkSame(t, sound, mended)
	if first := reports[0]; first.Jobs-first.Reused != 2 {
		t.Errorf("began with %+v", first)
	}
}

func TestTwoRunsOnOneCacheShareTheWork(t *testing.T) {
	cache := t.TempDir()
	var results [2]*Results
	var last [2]Progress
	var faults [2]error
	var both sync.WaitGroup
	for i := range results {
		grid := gridOf(t, ".", small)
		both.Go(func() {
			results[i], faults[i] = grid.Run(t.Context(), Options{Cache: cache, OnProgress: func(p Progress) { last[i] = p }})
		})
	}
	both.Wait()
	must(t, errors.Join(faults[:]...))
	checkSame(t, results[0], results[1])
	if last[0].Reused+last[1].Reused != last[0].Jobs {
		t.Errorf("some jobs were done twice: %+v", last)
	}
}

func TestADivergedRunIsReportedAndSinksNothing(t *testing.T) {
	results, _ := runGrid(t, gridOf(t, ".", small+"optimiser = 'sgd'\nlearning_rate = [1e-6, 1e6]"), Options{Cache: t.TempDir()})
	rivals := results.Contests[0].Rivals
	if sound, wild := rivals[3].Diverged(), rivals[4].Diverged(); sound != 0 || wild != 2 {
		t.Fatalf("%d and %d seeds diverged", sound, wild)
	}
	for name, text := range filesOf(t, results) {
		if strings.Contains(text, "NaN") {
			t.Errorf("%s holds NaN", name)
		}
		if slices.Contains([]string{PageFile, "trainings.csv", "manifest.json"}, name) && !strings.Contains(text, "training diverged") && !strings.Contains(text, "2 of 2 seeds diverged") {
			t.Errorf("%s does not tell", name)
		}
	}
}

func TestTestDaysAreThoseOfThePlainSeeds(t *testing.T) {
	results, _ := runGrid(t, gridOf(t, ".", "test_days = 27\ndays.scenario = 1"), Options{})
	for seed, got := range results.Contests[0].Baseline.Trials[0].Days {
		setup, err := sim.Draw(sim.Scenario{Number: 1}, uint64(seed))
		must(t, err)
		plan, err := sim.Run(t.Context(), setup, sim.Options{Policies: policy.Mix{Default: policy.EarliestDeadline()}, Traffic: true})
		if must(t, err); got != plan.KPIs {
			t.Errorf("day %d is another", seed)
		}
	}
}

func TestTransferTrainsOnceAndItsLevelsAreOnTheCurvesDays(t *testing.T) {
	text := strings.Replace(small, "scenario = 1", "scenario = [1, 2]", 1) + "days = 'scenario 1'\nalso_on = 'scenario 2'"
	results, _ := runGrid(t, gridOf(t, ".", text), Options{Cache: t.TempDir()})
	jobs := map[string]bool{}
	for _, c := range results.Contests {
		rival := c.Rival("iterative")
		jobs[rival.Trials[0].Job] = true
		// The trainer reckons its own ratio to earliest-deadline.
		if point := c.curve(rival, rival.Trials[0])[0]; !near(point.KPIs.Lateness/c.Baseline.level(2).Lateness, point.Ratio) {
			t.Errorf("%s: the level is not that of the curve's days", c.Set.Name)
		}
	}
	if len(jobs) != 1 {
		t.Errorf("the training runs are %v", slices.Collect(maps.Keys(jobs)))
	}
}

func TestTheBestWeightsAreThoseOfTheBestPoint(t *testing.T) {
	cache := t.TempDir()
	grid := gridOf(t, ".", small+"learning_rate = 0.3")
	results, _ := runGrid(t, grid, Options{Cache: cache})
	for _, trial := range results.Contests[0].Rival("iterative").Trials {
		curve := trial.Training.Curve
		best := slices.MinFunc(curve, func(a, b train.Point) int { return int(1e6 * (a.Score - b.Score)) })
		for weights, want := range map[Weights]train.Point{Best: best, Final: curve[len(curve)-1]} {
			q, err := policy.Load(weights.File(filepath.Join(cache, trial.Job)))
			must(t, err)
			var days []freight.KPIs
			for i := range 2 {
				setup, err := sim.Draw(sim.Scenario{Number: 1}, train.EvaluationSeed(i))
				must(t, err)
				plan, err := sim.Run(t.Context(), setup, sim.Options{Policies: policy.Mix{Default: q}, Seed: uint64(i)})
				must(t, err)
				days = append(days, plan.KPIs)
			}
			if got := freight.MeanKPIs(days).Lateness; !near(got, want.KPIs.Lateness) {
				t.Errorf("the %s weights are %v late, want %v", weights, got, want.KPIs.Lateness)
			}
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	text := "title = '<script>'\nabout = '<script>'" + strings.Replace(small, "[days]", "[days]\nname = '../<script>'", 1) + `name = "=cmd()<script>\u0001"`
	results, _ := runGrid(t, gridOf(t, ".", text), Options{Cache: t.TempDir()})
	for name, text := range filesOf(t, results) {
		switch filepath.Ext(name) {
		case ".html", ".svg":
			if strings.Contains(text+name, "<script") || !strings.Contains(text, "=cmd()&lt;script&gt;") {
				t.Errorf("%s does not keep the name as text", name)
			}
		case ".csv":
			rows, err := csv.NewReader(strings.NewReader(text)).ReadAll()
			if must(t, err); slices.ContainsFunc(slices.Concat(rows...), func(cell string) bool { return strings.HasPrefix(cell, "=") }) {
				t.Errorf("%s holds a formula", name)
			}
		}
	}
}

// The shipped policy is two networks, and a file of the first alone plays auctions differently.
func TestTheShippedPolicyIsNotTakenForItsFirstNetwork(t *testing.T) {
	results, _ := runGrid(t, gridOf(t, "../policy/weights", `
		test_days = 3
		markets = "auction"
		policies = ["q", "q.safetensors"]
		days.scenario = 2`), Options{})
	if rivals := results.Contests[0].Rivals; slices.Equal(rivals[2].Trials[0].Days, rivals[3].Trials[0].Days) {
		t.Error("the two have the same results")
	}
}

func TestAPolicyInGoPlaysAsItselfAndIsNeverCached(t *testing.T) {
	study, err := Read(strings.NewReader(`
		test_days = 5
		policies = ["mine", "closest", ["random", "port=mine"], ["random", "port=closest"]]
		days.scenario = 2`), ".", Inputs{})
	must(t, err)
	cache := t.TempDir()
	same := func(own policy.Policy, i, j int) bool {
		study.Own = map[string]policy.Policy{"mine": own}
		grid, err := NewGrid(t.Context(), study)
		must(t, err)
		results, _ := runGrid(t, grid, Options{Cache: cache})
		return slices.Equal(results.Contests[0].Rivals[i].Trials[0].Days, results.Contests[0].Rivals[j].Trials[0].Days)
	}
	if !same(policy.Closest(), 2, 3) || !same(policy.Closest(), 4, 5) || same(policy.LatestDeparture(), 2, 3) {
		t.Error("the results are not those of the policy that was given")
	}
	study.Own["q"] = policy.Closest()
	if _, err := NewGrid(t.Context(), study); err == nil || !strings.Contains(err.Error(), "built-in") {
		t.Errorf("taking a built-in name gives %v", err)
	}
}
