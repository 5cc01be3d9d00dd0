package training

import (
	"errors"
	"fmt"

	"github.com/dray-fleet/dray/districts/internal/routenet"
)

// A Level is the network to train.
type Level = routenet.Level

// The levels.
const (
	City     = routenet.City
	District = routenet.District
)

// A Shape is the size of a network.
type Shape = routenet.Shape

// A Baseline is what REINFORCE judges a tour's time against.
type Baseline string

// The baselines.
const (
	// Shared is the mean of several tours of the same task, each from a start that it draws itself.
	Shared Baseline = "shared"
	// Critic is the estimate of a network that is trained alongside.
	Critic Baseline = "critic"
)

// Settings decide a run's result, and are saved with its weights.
type Settings struct {
	Level    Level    `json:"level"`
	Shape    Shape    `json:"shape"`
	Baseline Baseline `json:"baseline"`
	Seed     uint64   `json:"seed"`
	Steps    int      `json:"steps"` // how many times the weights move
	Tasks    int      `json:"tasks"` // in a step
	Tours    int      `json:"tours"` // drawn for each task
	// Stops is the most stops in a task. The first steps have fewer.
	Stops int `json:"stops"`
	// Rate is Adam's. It falls to nothing over the last two fifths of the steps.
	Rate    float64 `json:"rate"`
	Leader  float64 `json:"leader"`  // the extra advantage of a task's best tour
	Entropy float64 `json:"entropy"` // the reward for keeping choices open
}

// Defaults returns the settings of the run that a level's shipped weights come from.
func Defaults(level Level) Settings {
	s := Settings{
		Level: level, Baseline: Shared, Shape: Shape{Width: 64, Layers: 3, Glimpse: 64, Pointer: 48},
		Steps: 20_000, Tasks: 16, Tours: 16, Stops: 160, Rate: 5e-4, Leader: 2, Entropy: 0.015,
	}
	if level == City {
		s.Shape, s.Steps, s.Stops = Shape{Width: 32, Layers: 2, Glimpse: 32, Pointer: 32}, 8000, 32
	}
	return s
}

// Check names the first setting that is out of range.
func (s *Settings) Check() error {
	switch {
	case s.Level != City && s.Level != District:
		return fmt.Errorf("level %q is neither %s nor %s", s.Level, City, District)
	case s.Baseline != Shared && s.Baseline != Critic:
		return fmt.Errorf("baseline %q is neither %s nor %s", s.Baseline, Shared, Critic)
	case s.Steps < 1:
		return errors.New("steps must be at least 1")
	case s.Tasks < 1 || s.Tasks > 1024 || s.Tours < 1 || s.Tours > 256:
		return errors.New("tasks must be from 1 to 1024, and tours from 1 to 256")
	case s.Baseline == Shared && s.Tours < 2:
		return errors.New("the shared baseline needs at least 2 tours of each task")
	case s.Stops < 5 || s.Stops > 1000:
		return errors.New("stops must be from 5 to 1000")
	case !(s.Rate > 0 && s.Rate <= 1):
		return errors.New("rate must be above 0 and at most 1")
	case !(s.Leader >= 0 && s.Leader <= 100 && s.Entropy >= 0 && s.Entropy <= 100):
		return errors.New("leader and entropy must be from 0 to 100")
	}
	return s.Shape.Check()
}
