package train

import (
	"cmp"
	"strings"
	"testing"
)

func TestEveryRecipeSuitsEveryModel(t *testing.T) {
	for _, recipe := range append(Recipes(), "") {
		for _, model := range append(Models(), "") {
			if s, err := Recipe(recipe, model); err != nil || s.Validate() != nil {
				t.Errorf("%s %s: %v", recipe, model, cmp.Or(err, s.Validate()))
			}
		}
	}
	for _, unknown := range [][2]string{{"best", ""}, {"", "lstm"}} {
		if _, err := Recipe(unknown[0], unknown[1]); err == nil {
			t.Errorf("%q was accepted", unknown)
		}
	}
}

func TestTheThesisNetworksHaveItsSizesOnScenario2(t *testing.T) {
	const state = 6 + 4*9 + 38*19
	for model, want := range map[string]int{
		"onepass":   (state+1)*256 + 257*38,
		"iterative": (state+19+1)*256 + 257*256 + 257,
		"attention": 35*64 + 4*65*64 + 65*128 + 129*64 + 4*64 + 65,
	} {
		s, _ := Recipe(Thesis, model)
		s.Days.Varied, s.Days.Number = false, 2
		if got := len(begin(t, s).q.Weights); got != want {
			t.Errorf("%s has %d weights, want %d", model, got, want)
		}
	}
}

func TestBadSettingsAreNamed(t *testing.T) {
	for change, want := range map[string]string{
		"gama=1":                 `the nearest is "gamma"`,
		"design.widht=1":         `the nearest is "design.width"`,
		"batch=many":             `batch is "many"`,
		"batch=101":              "batch is 101",
		"gamma=nan":              "gamma is NaN",
		"learner=ppo":            "one of dqn, actor-critic",
		"optimiser=lion":         "one of adam, rmsprop, sgd",
		"design.features=pixels": "features is",
		"design.near=13":         "near is 13",
		"days.disrupt.noise=0.1": "not for training",
		"also_on.scenario=9":     "also_on: scenario is 9",
	} {
		s := brief(t, "thesis onepass")
		key, value, _ := strings.Cut(change, "=")
		err := s.Set(key, value)
		if err == nil {
			_, err = New(s, nil)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", change, err, want)
		}
	}
}

func TestEachSettingLeavesItsNeighboursAlone(t *testing.T) {
	s := brief(t, "thesis onepass also_on.scenario=2 also_on.notice=60 design.units.km=7")
	if s.AlsoOn.Number != 2 || *s.AlsoOn.Notice != 60 || s.Design.Units.Km != 7 || s.Design.Units.Minutes != units.Minutes {
		t.Errorf("also_on is %+v, and the units are %+v", s.AlsoOn, s.Design.Units)
	}
}
