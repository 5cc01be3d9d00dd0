package effects

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat"
)

func settle(m *Model) {
	for range 15 {
		m.Imagine()
	}
}

// planted has 40 effects that matter, in class 0, and 40 that do not.
func planted(rng *rand.Rand) (m *Model, truth []float64) {
	m, truth = New(2, 1, rng), make([]float64, 40)
	for i := range truth {
		truth[i] = rng.NormFloat64()
	}
	for i := range 400 {
		amount := float64(1 + i/40%2)
		m.Add(amount*truth[i%40]+0.2*rng.NormFloat64(), []Term{{0, uint64(i % 40), amount}, {1, rng.Uint64N(40), 1}})
	}
	settle(m)
	return m, truth
}

func TestRealEffectsAreFollowedAndIdleOnesHeldNearZero(t *testing.T) {
	m, truth := planted(rand.New(rand.NewPCG(1, 1)))
	for i, want := range truth {
		if got, idle := m.Mean([]Term{{0, uint64(i), 1}}), m.Mean([]Term{{1, uint64(i), 1}}); math.Abs(got-want) > 0.15 || math.Abs(idle) > 0.08 {
			t.Errorf("effect %d is %v, want %v; the idle one is %v", i, got, want, idle)
		}
	}
}

func TestDrawsScatterAsWidelyAsAnEffectIsInDoubt(t *testing.T) {
	m, _ := planted(rand.New(rand.NewPCG(2, 2)))
	known, unknown := []Term{{0, 0, 1}}, []Term{{0, 99, 1}}
	var draws [2][]float64
	for range 200 {
		m.Imagine()
		draws[0], draws[1] = append(draws[0], m.Imagined(known)), append(draws[1], m.Imagined(unknown))
		if again := m.Imagined(unknown); again != draws[1][len(draws[1])-1] {
			t.Fatal("an effect has two values in one truth")
		}
	}
	// Ten figures, half of them with twice the amount, leave 0.2/√25.
	if sure, unsure := stat.StdDev(draws[0], nil), stat.StdDev(draws[1], nil); sure < 0.03 || sure > 0.055 || unsure < 0.7 || unsure > 1.4 {
		t.Errorf("a known effect scatters by %v, and an unknown one by %v", sure, unsure)
	}
}

func TestFiguresWithoutNoiseAreFitted(t *testing.T) {
	m := New(1, 0.03, rand.New(rand.NewPCG(3, 3)))
	for i := range uint64(100) {
		m.Add(float64(i%2), []Term{{0, i % 2, 1}})
	}
	settle(m)
	if zero, one := m.Mean([]Term{{0, 0, 1}}), m.Mean([]Term{{0, 1, 1}}); !(math.Abs(zero) < 0.01 && math.Abs(one-1) < 0.01) {
		t.Errorf("the effects are %v and %v", zero, one)
	}
}
