package train_test

import (
	"testing"

	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/schedule"
	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/train"
)

func TestTrainingUnderTheAuctionLearns(t *testing.T) {
	s, err := train.Recipe("", "")
	if err != nil {
		t.Fatal(err)
	}
	s.Market, s.Days, s.Narrow, s.Noisy = market.Auction, sim.Days{Scenario: sim.Scenario{Number: 2}}, 0.2, 0.2
	s.Episodes, s.EvaluateEvery, s.EvaluationDays, s.LearningRate = 400, 400, 16, 0.02
	trainer, err := train.New(s, nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := trainer.Run(t.Context()); err != nil {
		t.Fatal(err)
	}
	if curve := trainer.Curve(); curve[1].Ratio > 0.85*curve[0].Ratio {
		t.Errorf("the lateness goes from %.2f of the baseline's to %.2f", curve[0].Ratio, curve[1].Ratio)
	}
}

func TestForesightTrainingMendsABadWeightAlikeOnAnyThreads(t *testing.T) {
	s := train.ForesightSettings{Days: sim.Days{Scenario: sim.Scenario{Number: 2, Notice: new(150.0)}}, Generations: 8, Pairs: 8, Rounds: 0.3}
	var trainers [2]*train.ForesightTrainer
	var scores [2]float64
	for i := range trainers {
		trainer, err := train.NewForesightTrainer(s)
		if err != nil {
			t.Fatal(err)
		}
		trainers[i], trainer.Weights.Wait = trainer, 8 // trucks would rather be late than wait
		bad := trainer.Weights
		for trainer.Generation < s.Generations && err == nil {
			err = trainer.Step(t.Context(), 1+2*i)
		}
		if err == nil {
			scores[i], err = trainer.Score(t.Context(), map[int]*schedule.Foresight{0: &bad, 1: &trainer.Weights}[i], 24, 2)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if trainers[0].Weights != trainers[1].Weights || scores[1] >= scores[0] {
		t.Errorf("the score goes from %.3f to %.3f, with weights %+v on one thread and %+v on three", scores[0], scores[1], trainers[0].Weights, trainers[1].Weights)
	}
}
