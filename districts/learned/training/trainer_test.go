package training_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/districts/learned"
	"github.com/dray-fleet/dray/districts/learned/training"
	"github.com/dray-fleet/dray/internal/nn"
)

func small(level training.Level, steps int) training.Settings {
	s := training.Defaults(level)
	s.Shape = training.Shape{Width: 8, Layers: 1, Glimpse: 16, Pointer: 16}
	s.Steps, s.Tasks, s.Tours, s.Stops, s.Rate = steps, 4, 8, 24, 5e-3
	return s
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func runTo(t *testing.T, trainer *training.Trainer, step, threads int) *training.Trainer {
	t.Helper()
	for trainer.Done < step {
		if err := trainer.Step(threads); err != nil {
			t.Fatal(err)
		}
	}
	return trainer
}

func Example() {
	trainer := must(training.New(small(training.District, 5)))
	for trainer.Done < trainer.Settings.Steps {
		if err := trainer.Step(2); err != nil {
			panic(err)
		}
	}
	var options learned.Options
	fmt.Println(options.Model.Load(must(trainer.Weights())))
	// Output: <nil>
}

func TestTrainingShortensTours(t *testing.T) {
	for _, level := range []training.Level{training.District, training.City} {
		for _, baseline := range []training.Baseline{training.Shared, training.Critic} {
			s := small(level, 300)
			s.Baseline = baseline
			trainer := must(training.New(s))
			before := trainer.Score(1)
			if after := runTo(t, trainer, s.Steps, 1).Score(1); after > 0.98*before {
				t.Errorf("%s level, %s baseline: the score went from %.2f to %.2f", level, baseline, before, after)
			}
		}
	}
}

func TestThreadsAndResumingChangeNothing(t *testing.T) {
	s := small(training.District, 12)
	whole := runTo(t, must(training.New(s)), 12, 1)
	half := runTo(t, must(training.New(s)), 5, 3)
	resumed := runTo(t, must(training.Resume(must(half.Checkpoint()))), 12, 2)
	if !bytes.Equal(must(whole.Checkpoint()), must(resumed.Checkpoint())) {
		t.Error("the checkpoints differ")
	}
	if bytes.Equal(must(whole.Weights()), must(half.Weights())) {
		t.Error("the later steps changed nothing")
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for want, spoil := range map[string]func(*training.Settings){
		"level":    func(s *training.Settings) { s.Level = "street" },
		"baseline": func(s *training.Settings) { s.Baseline = "" },
		"steps":    func(s *training.Settings) { s.Steps = 0 },
		"tasks":    func(s *training.Settings) { s.Tasks = -1 },
		"2 tours":  func(s *training.Settings) { s.Tours = 1 },
		"stops":    func(s *training.Settings) { s.Stops = 1e6 },
		"rate":     func(s *training.Settings) { s.Rate = math.NaN() },
		"entropy":  func(s *training.Settings) { s.Entropy = -1 },
		"multiple": func(s *training.Settings) { s.Shape.Width = 10 },
	} {
		s := training.Defaults(training.City)
		spoil(&s)
		if _, err := training.New(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestOtherFilesAreRefused(t *testing.T) {
	trainer := must(training.New(small(training.City, 1)))
	checkpoint := must(trainer.Checkpoint())
	for want, data := range map[string][]byte{
		"routing network": must(nn.Encode(&nn.Layout{}, nil, nil, nn.Vector{Name: "x", Data: []float32{1}})),
		`version "7"`:     bytes.Replace(checkpoint, []byte(`"version":"1"`), []byte(`"version":"7"`), 1),
		"adam.mean":       must(trainer.Weights()),
		"do not fit":      bytes.Replace(checkpoint, []byte(`"done":"0"`), []byte(`"done":"x"`), 1),
	} {
		if _, err := training.Resume(data); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func FuzzResume(f *testing.F) {
	s := small(training.City, 1)
	s.Shape = training.Shape{Width: 4, Layers: 1, Glimpse: 1, Pointer: 1}
	f.Add(must(must(training.New(s)).Checkpoint()))
	f.Fuzz(func(t *testing.T, data []byte) {
		trainer, err := training.Resume(data)
		if err != nil {
			return
		}
		if err := new(learned.Model).Load(must(trainer.Weights())); err != nil {
			t.Errorf("a checkpoint resumed, but its weights do not load: %v", err)
		}
	})
}

// BenchmarkStep takes steps from the middle of a run, when tasks have their full size.
func BenchmarkStep(b *testing.B) {
	for _, level := range []training.Level{training.District, training.City} {
		for _, path := range nn.Kernels() {
			b.Run(string(level)+"/"+path, func(b *testing.B) {
				trainer := must(training.New(training.Defaults(level)))
				trainer.Done = trainer.Settings.Steps / 2
				err := nn.UseKernel(path)
				for b.Loop() {
					err = cmp.Or(err, trainer.Step(1))
				}
				if err != nil {
					b.Fatal(err)
				}
			})
		}
	}
}
