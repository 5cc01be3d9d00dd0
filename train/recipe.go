package train

import (
	"cmp"
	"runtime"

	"github.com/dray-fleet/dray/internal/qnet"
	"github.com/dray-fleet/dray/internal/valid"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// The learners.
const (
	// DQN is the thesis's deep Q-learning.
	DQN = "dqn"
	// ActorCritic is policy gradient with a central critic. It also names the
	// recipe that applies it to the thesis's networks and features.
	ActorCritic = "actor-critic"
)

// The other recipes.
const (
	// Improved is the best that we know for each model.
	Improved = "improved"
	// Thesis is the thesis's networks, features and learner.
	Thesis = "thesis"
)

// Recipes lists the recipes, the default first.
func Recipes() []string { return []string{Improved, Thesis, ActorCritic} }

// Models lists the networks' architectures.
func Models() []string { return []string{qnet.Scorer, qnet.OnePass, qnet.Iterative, qnet.Attention} }

// Recipe returns a recipe's settings for a model, on varied days and every core.
// An empty recipe is [Improved]. An empty model is the scorer there, and
// Iterative in the other recipes.
func Recipe(recipe, model string) (Settings, error) {
	s := common()
	s.Recipe = cmp.Or(recipe, Improved)
	if s.Recipe == Improved && cmp.Or(model, qnet.Scorer) == qnet.Scorer {
		return s, nil
	}
	model = cmp.Or(model, qnet.Iterative)
	s.Design = policy.Design{Features: policy.ThesisFeatures, Shape: policy.Shape{Model: model, Width: 256, Shuffle: true}, Units: s.Design.Units}
	switch model {
	case qnet.OnePass:
	case qnet.Iterative:
		s.Design.Depth = 1
	case qnet.Attention:
		s.Design.Width, s.Design.Encoders, s.Design.FeedForward, s.Design.Shuffle = 64, 1, 128, false
		s.TargetEvery = 250
	case qnet.Scorer:
		s.Design.Depth, s.Design.Shuffle = 1, false
	default:
		return Settings{}, valid.OneOf("model", model, Models()...)
	}
	switch s.Recipe {
	case Thesis:
		s.Learner, s.Episodes, s.LearningRate = DQN, 10_000, 0.001
		s.EvaluateEvery, s.EvaluationDays = 500, 32
	case ActorCritic:
		s.LearningRate = 0.001
	case Improved:
		s.improve()
	default:
		return Settings{}, valid.OneOf("recipe", recipe, Recipes()...)
	}
	return s, nil
}

// improve keeps a thesis network's architecture, but makes it small and shows
// it a shortlist, in order of urgency, with the market features.
func (s *Settings) improve() {
	d := &s.Design
	d.Features, d.Shuffle, d.Width = policy.BothFeatures, false, 32
	d.OrderSlots, d.Near, d.TruckSlots = 16, 4, 5
	s.Episodes, s.EvaluateEvery, s.EvaluationDays, s.LearningRate = 4000, 500, 32, 0.003
	switch d.Model {
	case qnet.OnePass: // Each slot must learn for itself what a good order is, so there are few.
		d.OrderSlots, d.Near = 6, 2
		s.Episodes, s.EvaluateEvery = 10_000, 1000
	case qnet.Attention:
		d.FeedForward, s.Episodes = 32, 3000
	}
}

// units bring a typical order's features to about 1.
var units = policy.Units{Minutes: 120, Km: 50, Degrees: 0.5}

// common returns the scorer's improved recipe, with the thesis's values for the
// settings that only DQN reads.
func common() Settings {
	return Settings{
		Learner:        ActorCritic,
		Days:           sim.Days{Varied: true},
		Design:         policy.Design{Features: policy.MarketFeatures, Shape: policy.Shape{Model: qnet.Scorer, Width: 32, Depth: 1}, Units: units},
		Episodes:       20_000,
		Threads:        runtime.GOMAXPROCS(0),
		EvaluateEvery:  2000,
		EvaluationDays: 64,
		Optimiser:      "adam",
		LearningRate:   0.005,
		Gamma:          0.999,

		Loss:         "mse",
		Lateness:     splitLateness,
		TargetEvery:  50,
		Replay:       1 << 16,
		Batch:        128,
		EpsilonStart: 1,
		EpsilonEnd:   0.1,
		EpsilonDecay: 5000,

		Lambda:    1,
		Siblings:  4,
		BatchDays: 2,
		Entropy:   0.005,
		EmptyCost: 0.05,
	}
}
