package experiments

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestBadStudiesAreRefusedByKey(t *testing.T) {
	const days = "\n[days]\nscenario = 1\n"
	dir := t.TempDir()
	writeDay(t, dir, "day.json", 0)
	many := "[" + strings.Repeat("1, ", 40) + "]"
	for want, text := range map[string]string{
		"line 1, column": "seeds = ",
		`"seed" is not a known key; the nearest is "seeds`: "seed = 3" + days,
		`days: "senario" is not a known key; the nearest`:  "[days]\nsenario = 1",
		`the nearest is "design.width"`:                    days + "[train]\nwidth.design = 3\ndesign.widht = 3",
		`the nearest is "model"`:                           days + "[train]\nmodle = 'onepass'",
		`seeds is "many"`:                                  "seeds = 'many'" + days,
		`gamma is "high"`:                                  days + "[train]\ngamma = [1, 'high']",
		"gamma is 2":                                       days + "[train]\ngamma = [1, 2]",
		"gamma is NaN":                                     days + "[train]\ngamma = nan",
		"gamma is an empty list":                           days + "[train]\ngamma = []",
		"days is missing":                                  "",
		"days is 2; it must be a table":                    "days = 2",
		"scenario is 9":                                    "[days]\nscenario = 9",
		"test_days is 0":                                   "test_days = 0" + days,
		"seeds is -1":                                      "seeds = -1" + days,
		"rounds applies only to market trade":              "markets = 'auction rounds=3'" + days,
		"give time or rounds, not both":                    "markets = 'trade rounds=3 time=1s'" + days,
		`a market has no setting "veiw"`:                   "markets = 'trade veiw=3'" + days,
		"takes no view":                                    "markets = 'central view=3'" + days,
		"the foresight is neither":                         "markets = 'trade foresight=lost.json'" + days,
		"day.json: it is not a foresight":                  "markets = 'central foresight=day.json'" + days,
		`rivals: markets: market is ""`:                    days + "[rivals]\nmarkets = ''",
		`the nearest is "markets"`:                         days + "[rivals]\nmarket = 'trade'",
		`rivals: days is "noisy"`:                          days + "[rivals]\ndays = 'noisy'",
		"central takes no policy":                          days + "[rivals]\npolicies = 'q'\nmarkets = 'central'",
		"is for one policy under one market":               days + "[rivals]\nname = 'both'\nmarkets = ['trade', 'auction']",
		`are called "random"`:                              days + "[rivals]\nname = 'random'",
		`market is "bazaar"`:                               "markets = 'bazaar'" + days,
		`policies: policy "nearest" is neither`:            "policies = ['nearest']" + days,
		"no such truck type or terminal":                   "policies = ['terminal-x=closest']" + days,
		"policies: 3 is not text":                          "policies = [3]" + days,
		`baseline is "closest"`:                            "baseline = 'closest'" + days,
		"needs --history":                                  "[days]\nhistory = true",
		`files: no file matches "*.csv"`:                   "[days]\nfiles = '*.csv'",
		"files are played as they are":                     days + "files = 'day.json'",
		"is a list of files":                               "[days]\nfiles = 'day.json'\n[train]",
		`days is "real"`:                                   days + "[train]\ndays = 'real'",
		`also_on is "real"`:                                days + "[train]\nalso_on = 'real'",
		"days takes the name of a set":                     days + "[train]\ndays.scenario = 2",
		`weights is "worst"`:                               days + "[train]\nweights = 'worst'",
		`model is "cnn"`:                                   days + "[train]\nmodel = 'cnn'",
		"threads cannot be set here":                       days + "[train]\nthreads = 2",
		`"scorer" is there twice`:                          days + "[[train]]\n[[train]]\ngamma = 0.5",
		"past the limit of 1000 combinations":              days + "[train]\ngamma = " + many + "\nlambda = " + many,
		"the limits are":                                   "seeds = 1000\ntest_days = 100000" + days + "[train]",
	} {
		study, err := Read(strings.NewReader(text), dir, Inputs{})
		if err == nil {
			_, err = NewGrid(t.Context(), study)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestListsSweepAndVaryBlocksInherit(t *testing.T) {
	study := gridOf(t, ".", `
		[days]
		scenario = [1, 2]
		no_earliest = [false, true]
		[train]
		recipe = "thesis"
		model = ["onepass", "attention"]
		episodes = 7
		[[train.vary]]
		double = [false, true]
		[[train.vary]]
		name = "narrow"
		design.width = 16`).study
	var names []string
	for _, set := range study.Days {
		names = append(names, set.Name)
	}
	for _, v := range study.Variants {
		names = append(names, v.Name)
	}
	want := []string{
		"scenario 1", "scenario 1, no_earliest", "scenario 2", "scenario 2, no_earliest",
		"onepass, double off", "onepass, double", "attention, double off", "attention, double", "narrow, onepass", "narrow, attention",
	}
	if !slices.Equal(names, want) {
		t.Errorf("got %q", names)
	}
	if s := study.Variants[5].Settings; s.Episodes != 7 || s.Design.Width != 16 || s.TargetEvery != 250 || s.Double {
		t.Errorf("the last variant has the settings %+v", s)
	}
}

func TestEveryShippedStudyRunsQuickly(t *testing.T) {
	dir := t.TempDir()
	inputs := Inputs{History: []string{writeDay(t, dir, "past.json", 0)}, Quick: true}
	paths, _ := filepath.Glob("../studies/*.toml")
	if len(paths) == 0 {
		t.Fatal("there are no studies")
	}
	for _, path := range paths {
		study, err := Load(path, inputs)
		must(t, err)
		grid, err := NewGrid(t.Context(), study)
		must(t, err)
		results, _ := runGrid(t, grid, Options{Cache: filepath.Join(dir, "jobs")})
		if page := filesOf(t, results)[PageFile]; strings.Contains(page, "Learning curves") != (len(study.Variants) > 0) ||
			strings.Contains(page, "Minutes of notice") != strings.Contains(path, "decentralisation") {
			t.Errorf("%s has the wrong charts", path)
		}
	}
}

func TestTheGuidesStudiesAreValid(t *testing.T) {
	guide, err := os.ReadFile("../docs/experiments.md")
	must(t, err)
	dir := t.TempDir()
	writeDay(t, dir, "past-1.json", 0)
	samples := regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllSubmatch(guide, -1)
	if len(samples) == 0 {
		t.Fatal("there are no samples")
	}
	for _, sample := range samples {
		gridOf(t, dir, string(sample[1]))
	}
}
