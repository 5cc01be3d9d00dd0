package coevolve

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/dray-fleet/dray/whatif/internal/pairs"
)

// A Side is a space with what history says is realistic in it.
type Side struct {
	*Space
	// History has a set for each row.
	History []Set
	// Mean, Deviation and Most describe the sizes of history's sets.
	Mean, Deviation float64
	Most            int

	together *pairs.Sums
	// links holds the lift of each pair, scaled to lie from 0 to 1.
	links []float32
}

// NewSide studies a history, which must not be empty.
func NewSide(space *Space, history []Set) *Side {
	s := &Side{Space: space, History: history}
	sizes := make([]float64, len(history))
	for i, set := range history {
		sizes[i], s.Most = float64(len(set)), max(s.Most, len(set))
	}
	s.Mean, s.Deviation = stat.PopMeanStdDev(sizes, nil)

	n := int32(len(space.Attributes))
	s.together = pairs.Sum(int(n), len(history), func(i int) Set { return history[i] }, func(int) float64 { return 1 })
	s.links = make([]float32, n*n)
	for a := range n {
		for b := a + 1; b < n; b++ {
			lift := s.Lift(a, b)
			s.links[a*n+b] = float32(lift / (1 + lift))
		}
	}
	return s
}

// CanOutgrow reports whether a set can be larger than any in history.
func (s *Side) CanOutgrow() bool {
	return len(slices.CompactFunc(slices.Clone(s.Attributes), func(a, b Attribute) bool { return a.Column == b.Column })) > s.Most
}

// Share returns the share of history in which a and b both hold. Give a twice for its own.
func (s *Side) Share(a, b int32) float64 {
	return s.together.Of(min(a, b), max(a, b)) / float64(s.together.Rows)
}

// Lift returns how many times likelier a is where b holds than it is overall.
func (s *Side) Lift(a, b int32) float64 {
	both := s.Share(a, b)
	if both == 0 {
		return 0
	}
	return both / (s.Share(a, a) * s.Share(b, b))
}

// Association is the mean scaled lift of a set's pairs: 0 if none was ever seen,
// and a half if they meet as often as chance has it, or if there is no pair.
func (s *Side) Association(set Set) float64 {
	if len(set) < 2 {
		return 0.5
	}
	var sum float32
	for i, a := range set {
		links := s.links[int(a)*len(s.Attributes):]
		for _, b := range set[i+1:] {
			sum += links[b]
		}
	}
	return float64(sum) / float64(len(set)*(len(set)-1)/2)
}

// A Fitness says what is added to an individual's mean reward to keep it realistic.
type Fitness struct {
	// Length penalises sets that are larger than any in history.
	Length bool
	// Lift favours attributes that history shows together.
	Lift bool
}

// lengthPenalty is the cost of the square of a set's excess, on a reward from -1 to 1.
const lengthPenalty = 0.1

func (s *Side) realism(set Set, f Fitness) (bonus float64) {
	if f.Length {
		bonus -= lengthPenalty * math.Pow(float64(max(len(set)-s.Most, 0)), 2)
	}
	if f.Lift {
		bonus += s.Association(set) / 2
	}
	return bonus
}

// Proposable returns history's distinct sets as the search may propose them. A
// barred attribute is dropped or, in a required column, gives way to the commonest.
func (s *Side) Proposable() []Set {
	standIns := map[int32]int32{}
	for a, attribute := range s.Attributes {
		if attribute.Barred && attribute.Required {
			standIns[int32(a)] = s.commonest(s.Column(int32(a)))
		}
	}
	sets := slices.Clone(s.History)
	barred := func(a int32) bool { return s.Attributes[a].Barred }
	for i, set := range sets {
		if !slices.ContainsFunc(set, barred) {
			continue
		}
		sets[i] = nil
		for _, a := range set {
			if standIn, ok := standIns[a]; ok {
				sets[i] = append(sets[i], standIn)
			} else if !barred(a) {
				sets[i] = append(sets[i], a)
			}
		}
	}
	return Distinct(sets)
}

// commonest returns the attribute of a range that was seen most, of those not barred.
func (s *Side) commonest(from, to int32) (best int32) {
	most := -1.0
	for a := from; a < to; a++ {
		if share := s.Share(a, a); !s.Attributes[a].Barred && share > most {
			best, most = a, share
		}
	}
	return best
}
