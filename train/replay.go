package train

import (
	"errors"
	"math/rand/v2"

	"github.com/dray-fleet/dray/policy"
)

// An experience is one step. It keeps what the truck saw rather than the
// features, which take eight times the room.
type experience struct {
	view   policy.View
	choice int
	// The step's Q-value should be reward + discount × the value of the experience
	// after it. The last step of a day has no discount.
	reward, discount float32
	// nextValue is that value, as the target network of generation valuedBy gave it.
	nextValue float32
	valuedBy  int
	// drawnFor is the last draw to have picked it.
	drawnFor int
}

// A replay remembers the latest experiences, in order.
type replay struct {
	capacity int
	ring     []experience
	oldest   int
	draws    int
	// choices holds those of each episode that still has an experience in the
	// ring, and logged counts them. They are enough to play the episodes again.
	choices [][]float32
	logged  int
}

func (r *replay) at(i int) *experience { return &r.ring[(r.oldest+i)%len(r.ring)] }

func (r *replay) add(episode []experience) {
	choices := make([]float32, len(episode))
	for i := range episode {
		choices[i] = float32(episode[i].choice)
		if len(r.ring) < r.capacity {
			r.ring = append(r.ring, episode[i])
		} else {
			r.ring[r.oldest], r.oldest = episode[i], (r.oldest+1)%r.capacity
		}
	}
	r.choices, r.logged = append(r.choices, choices), r.logged+len(choices)
	for len(r.choices) > 0 && r.logged-len(r.choices[0]) >= len(r.ring) {
		r.choices, r.logged = r.choices[1:], r.logged-len(r.choices[0])
	}
}

// draw returns the positions of n different experiences, or none if there are too few.
func (r *replay) draw(n int, rng *rand.Rand) []int {
	if len(r.ring) < n {
		return nil
	}
	r.draws++
	positions := make([]int, 0, n)
	for len(positions) < n {
		if i := rng.IntN(len(r.ring)); r.at(i).drawnFor != r.draws {
			r.at(i).drawnFor, positions = r.draws, append(positions, i)
		}
	}
	return positions
}

// endOfEpisode follows each episode's choices in a log.
const endOfEpisode = -1

// log returns the choices as one vector, for a checkpoint.
func (r *replay) log() []float32 {
	log := make([]float32, 0, r.logged+len(r.choices))
	for _, choices := range r.choices {
		log = append(append(log, choices...), endOfEpisode)
	}
	return log
}

// splitLog returns each episode's part of a log.
func splitLog(log []float32) (episodes [][]float32) {
	from := 0
	for i, choice := range log {
		if choice == endOfEpisode {
			episodes, from = append(episodes, log[from:i]), i+1
		}
	}
	return episodes
}

var errReplay = errors.New("its recorded choices do not fit its days: the checkpoint is damaged, or the history has changed")
