package experiments

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/internal/dotted"
	"github.com/dray-fleet/dray/internal/valid"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/train"
)

// Inputs are what a study file leaves to the command line.
type Inputs struct {
	// History lists the day files that "history = true" stands for.
	History []string
	// Quick cuts the study down to a trial run of a few episodes, days and rounds.
	Quick bool
}

// Load reads a study file. Paths in it are relative to the file, and errors name it.
func Load(path string, inputs Inputs) (*Study, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it was only read
	s, err := Read(file, filepath.Dir(path), inputs)
	if err != nil {
		return nil, under(path, err)
	}
	s.Title = cmp.Or(s.Title, strings.TrimSuffix(filepath.Base(path), ".toml"))
	return s, nil
}

// Read reads a study as TOML and expands its sweeps. Paths in it are relative to
// dir. It checks keys and the kinds of their values; [NewGrid] checks the rest.
func Read(r io.Reader, dir string, inputs Inputs) (*Study, error) {
	document, err := dayfile.ReadTOML(r)
	if err != nil {
		return nil, err
	}
	top := block(document)
	l := loader{study: &Study{TestDays: DefaultTestDays, Seeds: 1, Dir: dir}, history: inputs.History}
	l.study.Policies, err = l.field(top)
	err = errors.Join(
		err,
		eachBlock("rivals", top.take("rivals"), l.addRivals),
		eachBlock("days", top.take("days"), l.addDays),
		eachBlock("train", top.take("train"), l.addTraining),
		dotted.Fill(l.study, top, "policies", "rivals", "days", "train"),
	)
	if err != nil {
		return nil, err
	}
	if inputs.Quick {
		l.study.shrink()
	}
	return l.study, nil
}

func eachBlock(key string, value any, add func(block) error) error {
	blocks, err := blocksOf(key, value)
	for _, b := range blocks {
		if err := add(b); err != nil {
			return under(key, err)
		}
	}
	return err
}

// A loader builds a study from a file's blocks.
type loader struct {
	study   *Study
	history []string
}

// path finds a file that the study names.
func (s *Study) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(s.Dir, name)
}

func (l *loader) addRivals(b block) error {
	policies, err := l.field(b)
	lineup := Lineup{Policies: policies}
	err = errors.Join(err, dotted.Fill(&lineup, b, "policies"))
	l.study.Rivals = append(l.study.Rivals, lineup)
	return err
}

// field takes a block's policies, and makes a list of a lone market.
func (l *loader) field(b block) (policies []Fixed, err error) {
	if markets, ok := b["markets"]; ok {
		b["markets"] = listOf(markets)
	}
	for _, item := range listOf(b.take("policies")) {
		var fixed Fixed
		for _, part := range listOf(item) {
			spec, ok := part.(string)
			if !ok {
				return nil, fmt.Errorf("policies: %v is not text, as a policy's name or file must be", part)
			}
			if _, name := policy.SplitSpec(spec); !slices.Contains(policy.Names(), name) {
				if _, err := os.Stat(l.study.path(name)); err == nil {
					spec = strings.TrimSuffix(spec, name) + l.study.path(name)
				}
			}
			fixed = append(fixed, spec)
		}
		policies = append(policies, fixed)
	}
	return policies, nil
}

// files returns the files that a key's patterns match.
func (l *loader) files(key string, value any) ([]string, error) {
	if wanted, ok := value.(bool); ok && key == "history" {
		if !wanted {
			return nil, nil
		}
		if len(l.history) == 0 {
			return nil, errors.New("history is true, so the study needs --history and some day files")
		}
		return l.history, nil
	}
	var files []string
	for _, item := range listOf(value) {
		pattern, _ := item.(string)
		matches, err := filepath.Glob(l.study.path(pattern))
		if pattern == "" || err != nil || len(matches) == 0 {
			return nil, fmt.Errorf("%s: no file matches %q", key, fmt.Sprint(item))
		}
		files = append(files, matches...)
	}
	if value != nil && len(files) == 0 {
		return nil, fmt.Errorf("%s is an empty list", key)
	}
	return files, nil
}

func (l *loader) addDays(b block) error {
	history, historyErr := l.files("history", b.take("history"))
	files, filesErr := l.files("files", b.take("files"))
	points, swept, err := b.sweep()
	if err := errors.Join(historyErr, filesErr, err); err != nil {
		return err
	}
	for _, point := range points {
		set := DaySet{Files: files}
		set.History = history
		if err := dotted.Fill(&set, point); err != nil {
			return err
		}
		if set.Name != "" {
			set.Name = phrase(set.Name, point.describe(swept))
		} else {
			set.Name = set.Describe()
		}
		l.study.Days = append(l.study.Days, set)
	}
	return valid.Within("the number of sets", len(l.study.Days), 1, maxSweep)
}

// addTraining adds the variants of a block or, if it has any, of its vary blocks.
func (l *loader) addTraining(base block) error {
	vary := base.take("vary")
	if vary == nil {
		return l.addVariants(base, nil)
	}
	return eachBlock("vary", vary, func(changes block) error {
		b := maps.Clone(base)
		maps.Copy(b, changes)
		if _, named := changes["name"]; named {
			return l.addVariants(b, nil)
		}
		return l.addVariants(b, changes.keys())
	})
}

// A head holds the keys of a train block that are not the trainer's settings.
type head struct {
	Name    string  `toml:"name"`
	Recipe  string  `toml:"recipe"`
	Model   string  `toml:"model"`
	On      string  `toml:"days"`
	AlsoOn  string  `toml:"also_on"`
	Weights Weights `toml:"weights"`
}

// addVariants expands a block. Its variants are named for the keys that are
// swept and for those that are shown. A sweep gets a figure, with a panel for each model.
func (l *loader) addVariants(b block, shown []string) error {
	if model, ok := b["design.model"]; ok {
		return fmt.Errorf("design.model is %v; write it as model, which also picks the recipe's shape", model)
	}
	points, swept, err := b.sweep()
	if err != nil {
		return err
	}
	varied := slices.DeleteFunc(slices.Clone(swept), func(key string) bool { return key == "model" })
	shown = slices.DeleteFunc(b.keys(), func(key string) bool {
		return key == "model" || !slices.Contains(varied, key) && !slices.Contains(shown, key)
	})
	for _, point := range points {
		label := point.describe(shown)
		h, settings, err := point.settings()
		if err != nil {
			return err
		}
		v := Variant{Settings: settings, On: h.On, AlsoOn: h.AlsoOn, Weights: cmp.Or(h.Weights, Best)}
		if h.Name == "" || slices.Contains(swept, "model") {
			h.Name = phrase(h.Name, settings.Design.Model)
		}
		v.Name = phrase(h.Name, label)
		if len(varied) > 0 {
			v.Figure, v.Panel, v.Label = strings.ReplaceAll(phrase(varied...), "design.", ""), h.Name, label
		}
		l.study.Variants = append(l.study.Variants, v)
	}
	return valid.Within("the number of variants", len(l.study.Variants), 1, maxSweep)
}

// settings returns one point of a train block: a recipe's settings, changed by the other keys.
func (b block) settings() (h head, s train.Settings, err error) {
	own, rest := block{}, maps.Clone(b)
	headKeys := []string{"name", "recipe", "model", "days", "also_on", "weights"}
	for _, key := range b.keys() {
		switch first, _, _ := strings.Cut(key, "."); {
		case key == "seed", key == "seeds", key == "threads":
			return h, s, fmt.Errorf("%s cannot be set here: each run has one thread, and seeds goes at the top or under days", key)
		case first != key && (first == "days" || first == "also_on"):
			return h, s, fmt.Errorf("%s cannot be set here: %s takes the name of a set of days", key, first)
		case slices.Contains(headKeys, key):
			own[key] = rest.take(key)
		}
	}
	if err := dotted.Fill(&h, own); err != nil {
		return h, s, err
	}
	if s, err = train.Recipe(h.Recipe, h.Model); err != nil {
		return h, s, err
	}
	s.Threads = 1
	err = dotted.Fill(&s, rest, append(headKeys, "vary")...)
	return h, s, err
}
