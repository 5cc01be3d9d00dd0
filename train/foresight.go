package train

import (
	"context"
	"errors"
	"math"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/parallel"
	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/internal/valid"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/schedule"
	"github.com/dray-fleet/dray/sim"
)

// ForesightSettings are everything that decides a trained [schedule.Foresight].
type ForesightSettings struct {
	// Days, if they are the varied ones, are given notice and noise: without either there is nothing to foresee.
	Days sim.Days `json:"days"`
	Seed uint64   `json:"seed"`
	// Each of the Generations plays Pairs days, each with the weights moved one way and the other.
	Generations int `json:"generations"`
	Pairs       int `json:"pairs"`
	// Rounds is the effort of trading on those days.
	Rounds float64 `json:"rounds"`
}

// DefaultForesightSettings returns those of the shipped foresight.
func DefaultForesightSettings() ForesightSettings {
	return ForesightSettings{Days: sim.Days{Varied: true}, Generations: 50, Pairs: 32, Rounds: 2}
}

// firstGuess gives each weight its order of magnitude.
var firstGuess = schedule.Foresight{
	Saturation: 0.5, Port: 1, Terminal: 0.5, Soon: 0.05, Late: 0.2, Horizon: 90, Return: 0.7, Remote: 0.05,
	Empty: 0.2, Wait: 0.05, Fade: 200, Doubt: 20, Caution: 1,
}

// A ForesightTrainer learns a foresight by evolution strategies: it plays whole days
// under the trade market, and moves each weight the way in which they went better.
type ForesightTrainer struct {
	settings ForesightSettings
	source   sim.Source
	// Weights are as they stand after so many generations.
	Weights    schedule.Foresight
	Generation int
}

// NewForesightTrainer prepares a run.
func NewForesightTrainer(s ForesightSettings) (*ForesightTrainer, error) {
	source, err := s.Days.Open()
	if s.Days.Varied {
		source = unfolding{source}
	}
	return &ForesightTrainer{settings: s, source: source, Weights: firstGuess}, errors.Join(err,
		valid.Within("generations", s.Generations, 1, 1_000_000), valid.Within("pairs", s.Pairs, 1, 100_000), valid.Within("rounds", s.Rounds, 0.01, 1e6))
}

// Step plays one generation. The result does not depend on the number of threads.
func (t *ForesightTrainer) Step(ctx context.Context, threads int) error {
	// Weights move by factors, so they stay positive and need no common scale.
	const spread, firstRate = 0.4, 0.6
	s, weights := &t.settings, t.Weights.Weights()
	moves, leads := make([][]float64, s.Pairs), make([]float64, s.Pairs)
	err := parallel.Each(threads, s.Pairs, func(_, i int) error {
		seed := stream.Seed(s.Seed, stream.TrainingDays, uint64(t.Generation), uint64(i))
		day, err := drawDay(ctx, t.source, seed)
		if err != nil {
			return err
		}
		rng := stream.New(seed, stream.Exploration)
		for range weights {
			moves[i] = append(moves[i], rng.NormFloat64())
		}
		for _, sign := range []float64{1, -1} {
			trial := t.Weights
			for k, w := range trial.Weights() {
				*w *= math.Exp(sign * spread * moves[i][k])
			}
			score, err := t.play(ctx, &day, &trial)
			if err != nil {
				return err
			}
			leads[i] -= sign * score
		}
		return nil
	})
	if err != nil {
		return err
	}
	squares := 0.0
	for _, lead := range leads {
		squares += lead * lead
	}
	rate := firstRate * (1 - float64(t.Generation)/float64(s.Generations))
	for k, w := range weights {
		for i := 0; i < s.Pairs && squares > 0; i++ {
			*w *= math.Exp(rate * moves[i][k] * leads[i] / math.Sqrt(squares*float64(s.Pairs)))
		}
		*w = min(*w, schedule.MaxWeight)
	}
	t.Generation++
	return nil
}

// play returns a day's cost in its own unit, tamed so that no one day dominates.
func (t *ForesightTrainer) play(ctx context.Context, day *scaledDay, f *schedule.Foresight) (float64, error) {
	// A heuristic opens the schedules, so that the result does not hang on any network.
	options := sim.With(policy.Closest())
	options.Market, options.Foresight, options.Dials.Rounds = market.Trading, f, &t.settings.Rounds
	plan, err := sim.Run(ctx, day.setup, options)
	if err != nil {
		return 0, err
	}
	return math.Log(0.3 + dayCost(day.setup, &plan.KPIs)/day.scale), nil
}

// Score returns how a foresight does on so many fixed days that training never draws: the lower the better.
func (t *ForesightTrainer) Score(ctx context.Context, f *schedule.Foresight, days, threads int) (mean float64, err error) {
	scores := make([]float64, days)
	err = parallel.Each(threads, days, func(_, i int) error {
		day, err := drawDay(ctx, t.source, EvaluationSeed(i))
		if err == nil {
			scores[i], err = t.play(ctx, &day, f)
		}
		return err
	})
	for _, score := range scores {
		mean += score / float64(days)
	}
	return math.Exp(mean), err
}

// unfolding is a source whose days mostly come with one to four hours' notice, and often with noise.
type unfolding struct{ sim.Source }

func (u unfolding) Generate(seed uint64) (*freight.Day, error) {
	day, err := u.Source.Generate(seed)
	if err != nil {
		return nil, err
	}
	rng := stream.New(seed, stream.Calibration)
	notice, noisy := 60+180*rng.Float64(), rng.Float64() < 0.6
	if n := len(day.Orders); n > 0 && day.Orders[n-1].Release == 0 && (!noisy || rng.Float64() < 0.85) {
		for i := range day.Orders {
			day.Orders[i].Release = max(day.Orders[i].Deadline-notice, 0)
		}
	}
	if !noisy || day.Disruptions != nil {
		return day, nil
	}
	return sim.Mishaps{Noise: 0.05 + 0.25*rng.Float64()}.Draw(day, seed)
}
