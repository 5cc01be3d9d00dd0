package surrogate

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func drawSet(t *rapid.T, attributes int) []int32 {
	return slices.Sorted(slices.Values(rapid.SliceOfDistinct(rapid.Int32Range(0, int32(attributes)-1), rapid.ID).Draw(t, "set")))
}

// history has rows of fair coins, each its own group, that are bad by the given log-odds.
func history(n, attributes int, logOdds func(has func(int32) float64) float64) []Row {
	rng, rows := rand.New(rand.NewPCG(1, 2)), make([]Row, n)
	for i := range rows {
		r := &rows[i]
		for a := range int32(attributes) {
			if rng.IntN(2) == 0 {
				r.Present = append(r.Present, a)
			}
		}
		has := func(a int32) float64 { return map[bool]float64{true: 1}[slices.Contains(r.Present, a)] }
		if r.Group = int32(i); rng.Float64() < Chance(logOdds(has)) {
			r.Bad = 1
		}
	}
	return rows
}

func TestAVerdictEqualsUpdatingEveryRuleThatFires(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const attributes = 6
		v := verdict{present: make([]float64, attributes)}
		var rules [attributes][2]float64
		for range 10 {
			set, correction := drawSet(t, attributes), rapid.Float64Range(-1, 1).Draw(t, "correction")
			want := 0.0
			for a := range int32(attributes) {
				rule := &rules[a][map[bool]int{true: 1}[slices.Contains(set, a)]]
				*rule += correction / attributes
				want += *rule
			}
			if v.learn(set, correction); !near(v.value(set), want) {
				t.Fatalf("value %v, want %v", v.value(set), want)
			}
		}
		for a, rule := range rules {
			if !near(v.absent(a), rule[0]) || !near(v.present[a], rule[1]) {
				t.Fatalf("attribute %d has %v and %v, want %v", a, v.absent(a), v.present[a], rule)
			}
		}
	})
}

func TestPreferencesAreSummedAsInEquation1(t *testing.T) {
	m := fromPreferences([]Preferences{{1, 2, 4, 8}, {16, 32, 64, 128}})
	if reward, want := -m.LogOdds([]int32{0}), (1.0-2)+(64-128); reward != want {
		t.Errorf("the reward is %v, want %v", reward, want)
	}
}

func TestEngagingEqualsScoringEachPairing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const split, all = 4, 8
		weight := rapid.Float64Range(-3, 3)
		m := newModel(all)
		for a := range int32(all) {
			m.Weights[a] = weight.Draw(t, "weight")
			for _, b := range drawSet(t, all) {
				if b > a {
					m.Partners[a] = append(m.Partners[a], Partner{b, weight.Draw(t, "pair")})
				}
			}
		}
		conditions, decisions := [][]int32{drawSet(t, split), drawSet(t, split)}, [][]int32{drawSet(t, all-split), nil}
		for i, row := range m.Engage(split, conditions, decisions) {
			for j, got := range row {
				present := slices.Clone(conditions[i])
				for _, d := range decisions[j] {
					present = append(present, split+d)
				}
				if want := m.LogOdds(present); !near(got, want) {
					t.Fatalf("%v gives %v, want %v", present, got, want)
				}
			}
		}
	})
}

func TestAUCEqualsCountingEveryPair(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &Model{Weights: []float64{1, 1, -2}, Partners: make([][]Partner, 3)}
		rows := []Row{{Bad: 1}, {}}
		for range rapid.IntRange(0, 30).Draw(t, "rows") {
			rows = append(rows, Row{Present: drawSet(t, 3), Bad: float64(rapid.IntRange(0, 1).Draw(t, "bad"))})
		}
		wins, pairs := 0.0, 0.0
		for _, a := range rows {
			for _, b := range rows {
				if a.IsBad() && !b.IsBad() {
					wins, pairs = wins+0.5+max(-0.5, min(0.5, m.LogOdds(a.Present)-m.LogOdds(b.Present))), pairs+1
				}
			}
		}
		if got := score("", m, rows).AUC; !near(got, wins/pairs) {
			t.Fatalf("AUC %v, want %v", got, wins/pairs)
		}
	})
}

func TestRepeatingRowsWithinGroupsAddsNoCertainty(t *testing.T) {
	rows := history(400, 2, func(has func(int32) float64) float64 { return has(0) })
	m := &Model{Weights: []float64{1, 0.1}, Partners: make([][]Partner, 2)}
	once, repeated := score("", m, rows), score("", m, slices.Repeat(rows, 9))
	if !near(once.AUCError, repeated.AUCError) || math.Abs(once.AUCError-0.028) > 0.003 {
		t.Errorf("standard errors %v and %v, want both near 0.028", once.AUCError, repeated.AUCError)
	}
}

func TestNoGroupIsSplit(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var rows []Row
		for group, size := range rapid.SliceOfN(rapid.IntRange(1, 9), 1, 20).Draw(t, "sizes") {
			rows = append(rows, slices.Repeat([]Row{{Group: int32(group)}}, size)...)
		}
		training, heldOut := Split(rows)
		if 4*len(heldOut) < len(rows) || len(training) > 0 && training[len(training)-1].Group == heldOut[0].Group {
			t.Fatalf("%v is split after %d", rows, len(training))
		}
	})
}

func TestEveryLearnerRecoversASum(t *testing.T) {
	truth := []float64{1.5, -1, 0, 0, 0, 0}
	rows := history(4000, len(truth), func(has func(int32) float64) float64 { return 1.5*has(0) - has(1) - 0.5 })
	for _, name := range []string{SoarRL, Logistic, Interactions} {
		m := Learn(name, rows, len(truth), 1)
		if !slices.EqualFunc(m.Weights, truth, func(a, b float64) bool { return math.Abs(a-b) < 0.25 }) {
			t.Errorf("%s learnt %.2f, want %v", name, m.Weights, truth)
		}
		if s := score(name, m, rows); s.CalibrationError > 0.04 {
			t.Errorf("%s has a calibration error of %v", name, s.CalibrationError)
		}
	}
}

func TestOnlyInteractionsLearnAnEitherOr(t *testing.T) {
	training, heldOut := Split(history(2000, 6, func(has func(int32) float64) float64 { return 4*math.Abs(has(1)-has(4)) - 2 }))
	entrants, err := Contest(t.Context(), training, heldOut, 6, 1, 1)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range entrants {
		if learns := e.Name == Interactions; e.BeatsChance() != learns || learns && e.AUC < 0.85 {
			t.Errorf("%s has an AUC of %.3f", e.Name, e.AUC)
		}
	}
}

func TestWeightsStayFiniteWhereAnAttributeSeparatesTheRows(t *testing.T) {
	rows := history(300, 3, func(has func(int32) float64) float64 { return 100*has(0) - 50 })
	for _, name := range []string{SoarRL, Logistic, Interactions} {
		if m := Learn(name, rows, 3, 1); m.Weights[0] < 3 || math.IsNaN(m.Bias) || m.Weights[0] > 50 {
			t.Errorf("%s learnt %v and %v", name, m.Bias, m.Weights)
		}
	}
}
