package experiments

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/report"
	"github.com/dray-fleet/dray/schedule"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/solve"
)

const markets = `
test_days = 2
policies = ["closest", "q"]
markets = ["auction  view=1", "Central rounds=1"]
baseline = "plain"
[[days]]
scenario = 2
notice = [60, 120]
[[rivals]]
name = "plain"
policies = "random"
markets = "trade rounds=1 foresight=none"
[[rivals]]
title = "Sight"
markets = ["auction", "auction view=1"]
[[rivals]]
days = "scenario 2, notice 120"
markets = "hindsight rounds=1"
`

func TestEachRivalPlaysOnceAndAsItsMarketSays(t *testing.T) {
	results, _ := runGrid(t, gridOf(t, ".", markets), Options{})
	want := []string{"random", "earliest-deadline", "closest (auction view=1)", "q (auction view=1)", "central rounds=1", "plain", "q (auction)", "hindsight rounds=1"}
	for i, c := range results.Contests {
		var names []string
		for _, r := range c.Rivals {
			names = append(names, r.Name)
		}
		if !slices.Equal(names, want[:len(want)-1+i]) || c.Baseline.Name != "plain" {
			t.Errorf("%s: %q are set against %s", c.Set.Name, names, c.Baseline.Name)
		}
		if pairs := c.SweepPairs(); !slices.Equal(pairs, []Pair{{c.Rival("q (auction view=1)"), c.Rival("q (auction)")}}) {
			t.Errorf("%s: the sweep's pairs are %v", c.Set.Name, pairs)
		}
	}

	c := results.Contests[0]
	setup, err := sim.Draw(c.Set.Scenario, 1)
	must(t, err)
	traded, err := sim.Run(t.Context(), setup, sim.Options{
		Policies: policy.Mix{Default: policy.Random()}, Market: market.Trading, Dials: market.Dials{Rounds: new(1.0)},
		Foresight: &schedule.Foresight{}, Seed: 1, Traffic: true,
	})
	if must(t, err); c.Baseline.Trials[0].Days[1] != traded.KPIs {
		t.Errorf("trade gave %+v, want %+v", c.Baseline.Trials[0].Days[1], traded.KPIs)
	}
	solved, err := solve.Run(t.Context(), setup, sim.Options{Market: solve.Central, Dials: market.Dials{Rounds: new(1.0)}, Seed: 1}, 1)
	must(t, err)
	if got := c.Rival("central rounds=1").Trials[0].Days[1]; got.DistanceKm != solved.KPIs.DistanceKm || !math.IsNaN(got.Messages) {
		t.Errorf("central gave %+v, want %+v", got, solved.KPIs)
	}
}

func TestTimesAreReportedButLeaveTheCSVFilesAlike(t *testing.T) {
	one, _ := runGrid(t, gridOf(t, ".", markets), Options{Threads: 1})
	many, _ := runGrid(t, gridOf(t, ".", markets), Options{Threads: 3})
	checkSame(t, one, many)
	files := filesOf(t, one)
	for name, want := range map[string]string{
		"manifest.json":   `"seconds_a_day"`,
		PageFile:          "Time to plan",
		"differences.csv": "q,auction view=1,q (auction),items,2,",
		"plots/01-scenario-2-by-notice-sight.svg": "Items in messages",
	} {
		if !strings.Contains(files[name], want) || strings.Contains(files[name], "NaN") {
			t.Errorf("%s lacks %q, or holds NaN", name, want)
		}
	}
}

func TestNoticeLinesGoFromFullKnowledgeToTheShortestNotice(t *testing.T) {
	results, _ := runGrid(t, gridOf(t, ".", "test_days = 2\n[[days]]\nscenario = 1\nnotice = [60, 120]\n[[days]]\nscenario = [1, 2]"), Options{})
	sections := results.noticeSections()
	if len(sections) != 1 || len(sections[0].Blocks[0].Chart.Panels) != 1 {
		t.Fatalf("the sections are %+v", sections)
	}
	lines, _ := sections[0].Blocks[0].Chart.Panels[0].(report.Lines)
	shortest := results.Contests[0].Baseline.Mean(freight.AllKPIs[0]).Mean
	if !slices.Equal(lines.Steps, []string{"full", "120", "60"}) || lines.Series[1].Points[2].Y != shortest {
		t.Errorf("the lines are %+v", lines)
	}
}

func TestKeysFollowAForesightsWeights(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "my studies")
	must(t, os.Mkdir(dir, 0o777))
	const study = "test_days = 1\ndays.scenario = 1\nmarkets = ['trade rounds=1 %s', 'central rounds=1 %[1]s']"
	redone(t, dir, fmt.Sprintf(study, ""))
	changed := schedule.DefaultForesight()
	*changed.Weights()[0]++
	for foresight, want := range map[*schedule.Foresight]int{schedule.DefaultForesight(): 0, changed: 2} {
		data, err := foresight.Encode("any settings")
		must(t, err)
		must(t, os.WriteFile(filepath.Join(dir, "mine.json"), data, 0o666))
		if got := redone(t, dir, fmt.Sprintf(study, "foresight=mine.json")); got != want {
			t.Errorf("%d jobs were done, want %d", got, want)
		}
	}
}

// Under one DRAY_BUILD, a cache outlives changes to the code.
func TestAFirstFreeResultWithoutTrafficOrTimeIsStillRead(t *testing.T) {
	defer func(build func() (string, error)) { thisBuild = build }(thisBuild)
	defer nn.UseKernel(nn.Kernel()) //nolint:errcheck // it was in use
	thisBuild = func() (string, error) { return "fixed", nil }
	must(t, nn.UseKernel("portable"))
	jobs := cache(t.TempDir())
	folder := jobs.folder("1ba8a979c8255a0493519ac212b68832")
	must(t, os.Mkdir(folder, 0o777))
	must(t, os.WriteFile(filepath.Join(folder, outcomeFile), []byte(`{"days": [{"lateness": 12345}]}`), 0o666))
	results, _ := runGrid(t, gridOf(t, ".", "test_days = 1\ndays.scenario = 1"), Options{Cache: string(jobs)})
	if days := filesOf(t, results)["days.csv"]; !strings.HasSuffix(days, "earliest-deadline,first-free,,0,12345,0,0,0,0,0,0,0,0,0,,\n") {
		t.Errorf("days.csv holds\n%s", days)
	}
	if seconds := results.Contests[0].Baseline.Seconds(); !math.IsNaN(seconds) {
		t.Errorf("an untimed day took %v s", seconds)
	}
}
