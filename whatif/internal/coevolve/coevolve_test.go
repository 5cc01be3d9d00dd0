package coevolve

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// broken says which of a space's rules a set breaks, or returns "".
func broken(s *Space, set Set) string {
	filled, spent := map[int]int{}, make([]int, len(s.Budgets)+1)
	for _, a := range set {
		attribute := s.Attributes[a]
		filled[attribute.Column]++
		spent[attribute.Budget] += attribute.Cost
		if attribute.Barred {
			return "a barred attribute"
		}
	}
	for _, a := range s.Attributes {
		if n := filled[a.Column]; n > 1 || a.Required && n == 0 {
			return fmt.Sprintf("%d values in column %d", n, a.Column)
		}
	}
	for i, budget := range s.Budgets {
		if spent[i] > budget {
			return "an overspent budget"
		}
	}
	if !slices.IsSorted(set) {
		return "its order"
	}
	return ""
}

// drawSide returns a side like a table's, with required columns and barred values,
// or like a fleet's, with budgets.
func drawSide(t *rapid.T, rng *rand.Rand) *Side {
	space, history := &Space{}, make([]Set, 20)
	if rapid.Bool().Draw(t, "budgeted") {
		space.Budgets = []int{3, 2}
	}
	for column, values := range rapid.SliceOfN(rapid.IntRange(1, 4), 1, 10).Draw(t, "columns") {
		first, required := len(space.Attributes), space.Budgets == nil && rng.IntN(2) == 0
		for v := range values {
			a := Attribute{Column: column, Required: required, Barred: v == 2}
			if space.Budgets != nil {
				a.Budget, a.Cost = rng.IntN(2), 1+rng.IntN(2)
			}
			space.Attributes = append(space.Attributes, a)
		}
		for i := range history {
			if required || rng.IntN(2) == 0 {
				history[i] = append(history[i], int32(first+rng.IntN(values)))
			}
		}
	}
	if space.Budgets != nil {
		for i := range history {
			history[i] = space.Draw(rng, []int{rng.IntN(4), 2})
		}
	}
	return NewSide(space, history)
}

func TestGenerationsKeepTheRulesAndHaveNoDuplicates(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const size = 20
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		side := drawSide(t, rng)
		p := newPopulation(side, side.Proposable(), Fitness{true, true})
		for range 8 {
			for i, set := range p.sets {
				if rule := broken(side.Space, set); rule != "" {
					t.Fatalf("%v breaks a rule: %s", set, rule)
				}
				if slices.ContainsFunc(p.sets[:i], func(other Set) bool { return slices.Equal(set, other) }) {
					t.Fatalf("%v is there twice", set)
				}
			}
			next := p.breed(size, rng)
			if len(next.sets) < len(p.sets) || len(next.sets) > size || !slices.Equal(next.sets[0], p.sets[0]) {
				t.Fatalf("%v was bred into %v", p.sets, next.sets)
			}
			p = next
		}
	})
}

func TestNeighboursKeepTheRulesAndDifferLittle(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		side := drawSide(t, rng)
		if side.Budgets == nil {
			return
		}
		for _, set := range side.Proposable() {
			next := side.Neighbour(set, rng)
			if rule := broken(side.Space, next); rule != "" || Shared(set, next) < max(len(set), len(next))-2 {
				t.Fatalf("%v became %v, which breaks %q", set, next, rule)
			}
		}
	})
}

// flags returns a side of independent attributes.
func flags(n int, history ...Set) *Side {
	space := &Space{}
	for a := range n {
		space.Attributes = append(space.Attributes, Attribute{Column: a})
	}
	return NewSide(space, history)
}

func TestMutationFollowsTheCount(t *testing.T) {
	uneven, even := flags(20, Set{0}, Set{0, 1, 2}), flags(20, Set{0, 1}, Set{2, 3})
	for _, c := range []struct {
		side *Side
		set  Set
		// want has the shares that shrink, keep their size and grow.
		want [3]float64
	}{
		{uneven, Set{4, 5}, [3]float64{0.09, 0.9, 0.01}},
		{uneven, Set{4, 5, 6, 7}, [3]float64{0.1875, 0.25, 0.5625}},
		{even, Set{4, 5, 6, 7}, [3]float64{0, 1, 0}},
	} {
		const draws = 10_000
		rng := rand.New(rand.NewPCG(1, 1))
		var got [3]float64
		for range draws {
			mutant := c.side.Mutate(c.set, rng)
			if slices.Equal(mutant, c.set) || Shared(mutant, c.set) < len(c.set)-1 {
				t.Fatalf("%v mutated into %v", c.set, mutant)
			}
			got[1+len(mutant)-len(c.set)] += 1.0 / draws
		}
		if !slices.EqualFunc(got[:], c.want[:], func(a, b float64) bool { return math.Abs(a-b) <= 0.1*math.Sqrt(b)/3+1e-9 }) {
			t.Errorf("%v with a deviation of %v: shares %.3f, want %v", c.set, c.side.Deviation, got, c.want)
		}
	}
}

func TestCrossoverKeepsChildrenToHistorysSize(t *testing.T) {
	side, rng := flags(10, Set{0, 1, 2}), rand.New(rand.NewPCG(1, 1))
	for range 50 {
		// Only the cut before 5 leaves each child three.
		a, b := side.Cross(Set{0, 1, 8}, Set{3, 4, 5}, rng)
		if !slices.Equal(a, Set{0, 1, 5}) || !slices.Equal(b, Set{3, 4, 8}) {
			t.Fatalf("the children are %v and %v", a, b)
		}
	}
}

func TestFitnessAddsLiftAndTakesOffLength(t *testing.T) {
	side := flags(4, Set{0, 1}, Set{0, 1}, Set{2}, Set{2, 3})
	if side.Lift(0, 1) != 2 || side.Lift(3, 2) != 2 || side.Lift(0, 2) != 0 {
		t.Errorf("the lifts are %v, %v and %v; want 2, 2 and 0", side.Lift(0, 1), side.Lift(3, 2), side.Lift(0, 2))
	}
	// Two of the six pairs have a lift of 2, and the set is two longer than any seen.
	lift, length := 2*(2.0/3)/6/2, -4*lengthPenalty
	for fitness, want := range map[Fitness]float64{{}: 0, {Length: true}: length, {Lift: true}: lift, {true, true}: lift + length} {
		if got := side.realism(Set{0, 1, 2, 3}, fitness); math.Abs(got-want) > 1e-6 {
			t.Errorf("%+v adds %v, want %v", fitness, got, want)
		}
	}
}

func TestEachSideEvolvesTowardsItsOwnEnd(t *testing.T) {
	// High conditions do harm, and high decisions prevent it.
	height := func(set Set) (sum float64) {
		for _, a := range set {
			sum += float64(a) / 30
		}
		return sum
	}
	side := flags(30, Set{0, 1, 2}, Set{1, 2, 3})
	game := Game{Sides: [2]*Side{side, side}, Size: 20, Generations: 60, Engage: func(conditions, decisions []Set) [][]float64 {
		table := make([][]float64, len(conditions))
		for i, c := range conditions {
			for _, d := range decisions {
				table[i] = append(table[i], 2*height(c)-height(d))
			}
		}
		return table
	}}
	m, err := game.Play(t.Context(), [2][]Set{side.History, side.History}, rand.New(rand.NewPCG(1, 1)))
	if err != nil {
		t.Fatal(err)
	}
	top := Set{27, 28, 29}
	if !slices.Equal(m.Final[Conditions][0], top) || !slices.Equal(m.Final[Decisions][0], top) {
		t.Errorf("the fittest are %v and %v, want %v", m.Final[Conditions][0], m.Final[Decisions][0], top)
	}
	last, want := m.Curve[len(m.Curve)-1], -math.Tanh(height(top)/2)
	if len(m.Curve) != 61 || math.Abs(last.BestVsBest-want) > 1e-9 || last.BestMin != last.BestVsBest || last.BestMean != last.PopulationMax {
		t.Errorf("%d generations end in %+v; want best against best at %v", len(m.Curve), last, want)
	}
}
