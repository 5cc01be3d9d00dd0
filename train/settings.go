package train

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/internal/dotted"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/valid"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// Settings are everything that decides the weights. They are saved with them.
type Settings struct {
	// Recipe names the [Recipe] that the settings began as.
	Recipe string `json:"recipe" toml:"recipe"`
	// Learner is [DQN] or [ActorCritic].
	Learner string `json:"learner" toml:"learner"`

	Days sim.Days `json:"days" toml:"days"`
	// Market is the one to train under: first-free, or empty for that, or auction.
	Market string `json:"market,omitzero" toml:"market"`
	// Narrow is the share of training days on which a truck sees only itself or a
	// few neighbours, and Noisy the share on which drives and handling take unforeseen times.
	Narrow float64 `json:"narrow,omitzero" toml:"narrow"`
	Noisy  float64 `json:"noisy,omitzero" toml:"noisy"`

	Design policy.Design `json:"design" toml:"design"`
	Seed   uint64        `json:"seed" toml:"seed"`
	// Episodes is how many times a day is played.
	Episodes int `json:"episodes" toml:"episodes"`
	// Threads is how many cores to use.
	Threads int `json:"threads" toml:"threads"`

	// EvaluateEvery is the number of episodes between evaluations, and
	// EvaluationDays the number of days in each.
	EvaluateEvery  int `json:"evaluate_every" toml:"evaluate_every"`
	EvaluationDays int `json:"evaluation_days" toml:"evaluation_days"`
	// AlsoOn, if given, is a second kind of day to evaluate on. It never decides which weights are best.
	AlsoOn *sim.Days `json:"also_on,omitzero" toml:"also_on"`

	// Optimiser is "adam", "sgd" (with momentum 0.9) or "rmsprop".
	Optimiser    string  `json:"optimiser" toml:"optimiser"`
	LearningRate float64 `json:"learning_rate" toml:"learning_rate"`
	// Gamma discounts cost, per minute.
	Gamma float64 `json:"gamma" toml:"gamma"`

	// The settings from here to Lambda are the DQN learner's.

	// Loss is "mse" or "smooth-l1".
	Loss string `json:"loss" toml:"loss"`
	// Double has the learning network choose the order that the target network values.
	Double bool `json:"double" toml:"double"`
	// Lateness says when lateness is charged: "split" as the thesis's Equation 6
	// prints it, "exact" as it accrues, or "plain" when its order is chosen.
	Lateness string `json:"lateness" toml:"lateness"`
	// CostUnit is the minutes of lateness in one unit of the network's output.
	// Zero picks a unit to suit the days.
	CostUnit float64 `json:"cost_unit" toml:"cost_unit"`
	// TargetEvery is the number of episodes between copies to the target network.
	TargetEvery int `json:"target_every" toml:"target_every"`
	// Replay is the number of steps remembered, and Batch the number learned from after each episode.
	Replay int `json:"replay" toml:"replay"`
	Batch  int `json:"batch" toml:"batch"`
	// The chance of a random choice falls from EpsilonStart towards EpsilonEnd,
	// by a factor of e every EpsilonDecay episodes.
	EpsilonStart float64 `json:"epsilon_start" toml:"epsilon_start"`
	EpsilonEnd   float64 `json:"epsilon_end" toml:"epsilon_end"`
	EpsilonDecay float64 `json:"epsilon_decay" toml:"epsilon_decay"`

	// The rest are the actor-critic learner's.

	// Lambda, per minute, is how slowly real costs give way to the critic's estimate.
	Lambda float64 `json:"lambda" toml:"lambda"`
	// Siblings is how many times each day is played; the plays are each other's baseline.
	Siblings int `json:"siblings" toml:"siblings"`
	// BatchDays is the number of days in one update. An update keeps at most Siblings × BatchDays threads busy.
	BatchDays int `json:"batch_days" toml:"batch_days"`
	// Entropy rewards keeping choices open.
	Entropy float64 `json:"entropy" toml:"entropy"`
	// EmptyCost is what a minute of empty driving costs, in minutes of lateness.
	EmptyCost float64 `json:"empty_cost" toml:"empty_cost"`
}

const maxThreads = 4096

var (
	optimisers = map[string]func(size int) nn.Optimiser{
		"adam":    nn.NewAdam,
		"sgd":     func(size int) nn.Optimiser { return nn.NewSGD(size, 0.9) },
		"rmsprop": nn.NewRMSprop,
	}
	losses = map[string]nn.Loss{"mse": nn.MSE, "smooth-l1": nn.SmoothL1}
)

// Read changes the settings that a TOML document names.
func (s *Settings) Read(document string) error {
	table, err := dayfile.ReadTOML(strings.NewReader(document))
	if err != nil {
		return err
	}
	return dotted.Fill(s, dotted.Flatten(table))
}

// Set changes one setting. The key is as in a TOML file, such as "gamma" or "design.width".
func (s *Settings) Set(key, value string) error {
	// Words need no quotes on a command line.
	if s.Read(key+" = "+value) == nil {
		return nil
	}
	return s.Read(key + " = " + strconv.Quote(value))
}

// Validate says what is wrong with the settings, if anything.
func (s *Settings) Validate() error {
	design := s.Design
	if design.Slotted() { // New gives zero slots the size of the days
		design.OrderSlots, design.TruckSlots = cmp.Or(design.OrderSlots, max(design.Near, 0)+1), cmp.Or(design.TruckSlots, 1)
	}
	var disrupted error
	if s.Days.Disrupt != (sim.Mishaps{}) {
		disrupted = errors.New("days.disrupt is not for training, which takes noisy instead; also_on takes it")
	}
	if s.Learner == DQN && (s.Market == market.Auction || s.Narrow+s.Noisy > 0) {
		disrupted = errors.Join(disrupted, errors.New("market auction, narrow and noisy need the actor-critic learner"))
	}
	return errors.Join(design.Validate(), disrupted,
		valid.OneOf("recipe", s.Recipe, Recipes()...),
		valid.OneOf("market", cmp.Or(s.Market, market.FirstFree), market.FirstFree, market.Auction),
		valid.Within("narrow", s.Narrow, 0, 1),
		valid.Within("noisy", s.Noisy, 0, 1),
		valid.OneOf("learner", s.Learner, DQN, ActorCritic),
		valid.OneOf("optimiser", s.Optimiser, slices.Sorted(maps.Keys(optimisers))...),
		valid.OneOf("loss", s.Loss, slices.Sorted(maps.Keys(losses))...),
		valid.OneOf("lateness", s.Lateness, splitLateness, exactLateness, plainLateness),
		valid.Within("cost_unit", s.CostUnit, 0, 1e12),
		valid.Within("target_every", s.TargetEvery, 1, 1_000_000_000),
		valid.Within("replay", s.Replay, 1, 1<<24),
		valid.Within("batch", s.Batch, 1, min(max(s.Replay, 1), 1<<16)),
		valid.Within("epsilon_start", s.EpsilonStart, 0, 1),
		valid.Within("epsilon_end", s.EpsilonEnd, 0, 1),
		valid.Within("epsilon_decay", s.EpsilonDecay, 1, 1e12),
		valid.Within("episodes", s.Episodes, 1, 1_000_000_000),
		valid.Within("threads", s.Threads, 1, maxThreads),
		valid.Within("evaluate_every", s.EvaluateEvery, 1, 1_000_000_000),
		valid.Within("evaluation_days", s.EvaluationDays, 1, 100_000),
		valid.Within("learning_rate", s.LearningRate, 0, 1e6),
		valid.Within("gamma", s.Gamma, 0, 1),
		valid.Within("lambda", s.Lambda, 0, 1),
		valid.Within("siblings", s.Siblings, 1, 256),
		valid.Within("batch_days", s.BatchDays, 1, 4096),
		valid.Within("entropy", s.Entropy, 0, 10),
		valid.Within("empty_cost", s.EmptyCost, 0, 1000),
	)
}
