package train

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/stream"
	"github.com/dray-fleet/dray/internal/valid"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// ErrDiverged is the error of a run whose loss or weights are no longer finite.
var ErrDiverged = errors.New("training diverged")

// A learner is a recipe's way of improving the weights.
type learner interface {
	// learn plays the next few episodes, of which the first has the given number,
	// and changes the weights.
	learn(ctx context.Context, episode int) (lesson, error)
	// memory returns all that it carries from one lesson to the next
	// besides the weights. Writing into the vectors restores it.
	memory() []nn.Vector
}

type lesson struct {
	episodes int
	loss     float64
	// squares is the sum of the squares of the weights that changed.
	squares float64
}

// A Point is one evaluation on the learning curve.
type Point struct {
	Episode int `json:"episode"`
	// Seconds is the time spent training so far.
	Seconds float64 `json:"seconds"`
	// Loss is the learner's mean loss since the last point.
	Loss float64 `json:"loss"`
	Evaluation
	// AlsoOn is the evaluation on the settings' second kind of day, if they name one.
	AlsoOn *Evaluation `json:"also_on,omitzero"`
}

// standing is how far a run has come.
type standing struct {
	Episode int     `json:"episode"`
	Seconds float64 `json:"seconds"`
	Curve   []Point `json:"curve"`
	// Best is the position in Curve of the best weights, and BestMinutes their unit.
	Best        int     `json:"best"`
	BestMinutes float64 `json:"best_minutes"`
	// LossSum and Lessons cover the lessons since the last point.
	LossSum float64 `json:"loss_sum"`
	Lessons int     `json:"lessons"`
}

// A Trainer is a training run.
type Trainer struct {
	// OnLesson and OnPoint, if set, are called after each update and each
	// evaluation. An error from OnPoint ends the run.
	OnLesson func(episode int)
	OnPoint  func(Point) error

	settings Settings
	source   sim.Source
	q        *policy.Q
	best     []float32
	learner  learner
	examiner examiner
	alsoOn   examiner
	standing standing
}

// New prepares a run. It starts from random weights or, to fine-tune, from
// those of from, whose design then replaces that of the settings.
func New(settings Settings, from *policy.Q) (*Trainer, error) {
	if from != nil {
		if settings.Market == market.Auction && from.AtAuction != nil {
			from = from.AtAuction
		}
		settings.Design = from.Design
	}
	settings.Design.Auction = settings.Market == market.Auction
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	t := &Trainer{}
	var err error
	if t.source, err = settings.Days.Open(); err != nil {
		return nil, err
	}
	if settings.AlsoOn != nil {
		if t.alsoOn.source, err = settings.AlsoOn.Open(); err != nil {
			return nil, fmt.Errorf("also_on: %w", err)
		}
	}
	t.examiner.source = t.source
	if from != nil && settings.Learner == DQN {
		settings.CostUnit = cmp.Or(settings.CostUnit, from.Minutes)
	}
	if err := settings.suit(t.source); err != nil {
		return nil, err
	}
	t.settings = settings
	if t.q, err = policy.NewQ(settings.Design); err != nil {
		return nil, err
	}
	saved, err := json.Marshal(settings)
	if err != nil {
		return nil, err
	}
	t.q.Seed, t.q.Settings = settings.Seed, string(saved)
	if from != nil {
		t.q.Weights, t.q.Minutes = slices.Clone(from.Weights), from.Minutes
	} else {
		t.q.Weights = t.q.Layout().Init(stream.New(settings.Seed, stream.Weights))
	}
	if settings.Design.Auction {
		t.q.Minutes = auctionMinutes
	}
	if settings.Learner == DQN {
		t.q.Minutes = settings.CostUnit
		t.learner = newDQN(&t.settings, t.source, t.q)
	} else {
		t.learner = newActorCritic(&t.settings, t.source, t.q)
	}
	t.best, t.standing.BestMinutes = slices.Clone(t.q.Weights), t.q.Minutes
	return t, nil
}

// Run trains until the settings' episodes are done. If the context ends first,
// it finishes the update in hand and returns the context's error; another Run
// then carries on as if nothing had happened.
func (t *Trainer) Run(ctx context.Context) error {
	s, whole := &t.standing, context.WithoutCancel(ctx)
	if len(s.Curve) == 0 {
		if err := t.addPoint(whole); err != nil {
			return err
		}
	}
	for s.Episode < t.settings.Episodes {
		if err := ctx.Err(); err != nil {
			return err
		}
		before := s.Episode
		if err := t.advance(whole); err != nil {
			return err
		}
		if t.OnLesson != nil {
			t.OnLesson(s.Episode)
		}
		if every := t.settings.EvaluateEvery; s.Episode/every > before/every || s.Episode >= t.settings.Episodes {
			if err := t.addPoint(whole); err != nil {
				return err
			}
		}
	}
	return nil
}

// advance takes one lesson.
func (t *Trainer) advance(ctx context.Context) error {
	s, began := &t.standing, time.Now()
	l, err := t.learner.learn(ctx, s.Episode)
	if err != nil {
		return err
	}
	if !finite(l.loss) || !finite(l.squares) {
		return t.diverged()
	}
	s.Episode += l.episodes
	s.Seconds += time.Since(began).Seconds()
	s.LossSum, s.Lessons = s.LossSum+l.loss, s.Lessons+1
	return nil
}

// addPoint evaluates the weights, and keeps them if they are the best so far.
func (t *Trainer) addPoint(ctx context.Context) error {
	s := &t.standing
	evaluation, err := t.evaluate(ctx, &t.examiner)
	if err != nil {
		return err
	}
	point := Point{Episode: s.Episode, Seconds: s.Seconds, Loss: s.LossSum / float64(max(s.Lessons, 1)), Evaluation: evaluation}
	if t.settings.AlsoOn != nil {
		also, err := t.evaluate(ctx, &t.alsoOn)
		if err != nil {
			return err
		}
		point.AlsoOn = &also
	}
	s.Curve, s.LossSum, s.Lessons = append(s.Curve, point), 0, 0
	if point.Score <= s.Curve[s.Best].Score {
		s.Best, s.BestMinutes = len(s.Curve)-1, t.q.Minutes
		copy(t.best, t.q.Weights)
	}
	if t.OnPoint != nil {
		return t.OnPoint(point)
	}
	return nil
}

func (t *Trainer) evaluate(ctx context.Context, e *examiner) (Evaluation, error) {
	if err := e.prepare(ctx, t.settings.EvaluationDays, t.settings.Threads); err != nil {
		return Evaluation{}, err
	}
	evaluation, err := e.evaluate(ctx, t.q, t.settings.Market, t.settings.Threads)
	if errors.Is(err, policy.ErrNotFinite) {
		return evaluation, t.diverged()
	}
	return evaluation, err
}

func (t *Trainer) diverged() error {
	return fmt.Errorf("%w after %d episodes: its figures are no longer finite; try a learning_rate below %v",
		ErrDiverged, t.standing.Episode, t.settings.LearningRate)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

// Settings returns the run's settings.
func (t *Trainer) Settings() Settings { return t.settings }

// SetThreads changes how many cores the run uses from now on, but not its result.
func (t *Trainer) SetThreads(threads int) error {
	if err := valid.Within("threads", threads, 1, maxThreads); err != nil {
		return err
	}
	t.settings.Threads = threads
	return nil
}

// Episode returns the number of episodes played.
func (t *Trainer) Episode() int { return t.standing.Episode }

// Curve returns the evaluations so far, the first of which precedes all learning.
func (t *Trainer) Curve() []Point { return slices.Clone(t.standing.Curve) }

// Best returns the best policy so far and its evaluation. If the run was stopped
// between two evaluations, the latest weights get theirs now.
func (t *Trainer) Best(ctx context.Context) (*policy.Q, Evaluation, error) {
	s, best := &t.standing, *t.q
	if len(s.Curve) == 0 || s.Lessons > 0 {
		latest, err := t.evaluate(ctx, &t.examiner)
		if err != nil {
			return nil, latest, err
		}
		if len(s.Curve) == 0 || latest.Score <= s.Curve[s.Best].Score {
			best.Weights = slices.Clone(t.q.Weights)
			return &best, latest, nil
		}
	}
	best.Weights, best.Minutes = slices.Clone(t.best), s.BestMinutes
	return &best, s.Curve[s.Best].Evaluation, nil
}

// Latest returns the policy with the weights as they are now.
func (t *Trainer) Latest() *policy.Q {
	latest := *t.q
	latest.Weights = slices.Clone(t.q.Weights)
	return &latest
}
