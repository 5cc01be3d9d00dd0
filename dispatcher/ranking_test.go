package dispatcher

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestRankingStaysSorted(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	var list queue
	var want ranking
	for step := range int32(3000) {
		// The list grows well past the lengths at which its methods change tack, and shrinks again.
		if len(want) > 0 && rng.Int32N(3000) < step {
			i := rng.IntN(len(want))
			list.remove(want[i])
			want = slices.Delete(want, i, i+1)
		} else {
			r := rank{float64(rng.IntN(50)), step}
			list.insert(r)
			i := slices.IndexFunc(want, func(other rank) bool { return other.key > r.key })
			if i < 0 {
				i = len(want)
			}
			want = slices.Insert(want, i, r)
		}
		if !slices.Equal(list.ranking, want) {
			t.Fatalf("step %d: got %v, want %v", step, list.ranking, want)
		}
	}
}
