package whatif

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestNoEffectIsTwiceAmongASetsTerms(t *testing.T) {
	f := must(NewFleet(scenario(3), "day", cheapSpec()))
	rapid.Check(t, func(t *rapid.T) {
		role, rng := rapid.SampledFrom(roles[:]).Draw(t, "role"), rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		opponent := rapid.SampledFrom([]set{nil, f.draw(role.Opponent(), rng)}).Draw(t, "opponent")
		met := map[[2]uint64]bool{}
		for _, term := range newForm(f.catalogues[role], role, nil, 1, rng).terms(f.draw(role, rng), opponent, true) {
			name := [2]uint64{uint64(term.Class), term.Key}
			if met[name] {
				t.Fatalf("%+v comes twice", term)
			}
			met[name] = true
		}
	})
}

func TestAFormSeesPastLuckAndJudgesByTheWorstCase(t *testing.T) {
	// Response 3 is best against the first risk and on average, but response 0 in its worst case.
	// Seeds sway a day by far more than that, and response 6 is played only on kind ones.
	rng, risks := rand.New(rand.NewPCG(1, 1)), goal{{0}, {1}}
	costs := map[int32][2]float64{0: {1000, 1000}, 3: {850, 1060}, 6: {1050, 1050}}
	f := newForm(must(NewFleet(scenario(3), "day", cheapSpec())).catalogues[decisions], decisions, risks, 1000, rng)
	for seed := range 60 {
		luck := math.Exp(0.1 * rng.NormFloat64())
		for _, a := range []int32{0, 3, 6} {
			for i, risk := range risks {
				if a != 6 || luck < 0.95 {
					f.study([]trial{{[2]set{risk, {a}}, uint64(seed) << 32}}, []float64{costs[a][i] * luck * (1 + 0.01*rng.NormFloat64())})
				}
			}
		}
	}
	f.settle()
	if safest, suited := f.standings(risks)[0], f.standings(risks[:1])[0]; !slices.Equal(safest, set{0}) || !slices.Equal(suited, set{3}) {
		t.Errorf("the safest is %v, and the best against the first risk %v", safest, suited)
	}
	if ratio := f.cost(set{3}, risks[:1]) / f.cost(set{0}, risks[:1]); math.Abs(ratio-0.85) > 0.02 {
		t.Errorf("against the first risk the costs are as %v to 1", ratio)
	}
}
