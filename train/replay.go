package train

import (
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/qnet"
	"github.com/dray-fleet/dray/policy"
)

// smallView is the most orders and rivals whose features an experience keeps.
const smallView = 48

// An experience is one step. It keeps its features or, since those take eight
// times the room, for a large step what the truck saw.
type experience struct {
	features qnet.Input
	view     *policy.View
	choice   int
	// The step's Q-value should be reward + discount × the value of the experience
	// after it. The last step of a day has no discount.
	reward, discount float32
	// nextValue is that value, as the target network of generation valuedBy gave it.
	nextValue float32
	valuedBy  int
	// drawnFor is the last draw to have picked it.
	drawnFor int
}

// An album holds the lists of an episode's views. It is used again once they
// have all left the ring, which spares the garbage collector most of its work.
type album struct {
	jobs   []*freight.Job
	rivals []policy.Rival
}

// keep returns a copy of a view that outlives its call.
func (a *album) keep(view *policy.View) *policy.View {
	kept := *view
	kept.Jobs, kept.Others, kept.Rivals = paste(&a.jobs, view.Jobs), paste(&a.jobs, view.Others), paste(&a.rivals, view.Rivals)
	return &kept
}

func paste[T any](page *[]T, list []T) []T {
	*page = append(*page, list...)
	return slices.Clip((*page)[len(*page)-len(list):])
}

// begin returns the experience of a view, for the episode that will be added next.
func (r *replay) begin(q *policy.Q, ws *nn.Workspace, view *policy.View) experience {
	if len(view.Jobs)+len(view.Others)+len(view.Rivals) > smallView {
		return experience{view: r.album.keep(view)}
	}
	ws.Reset()
	return experience{features: q.Encode(ws, view).Clone()}
}

func (e *experience) input(q *policy.Q, ws *nn.Workspace) qnet.Input {
	if e.view == nil {
		return e.features
	}
	// The day's orders have left the cache. Here their fetches overlap, which the
	// branches in making features would prevent.
	var sum float64
	for _, jobs := range [...][]*freight.Job{e.view.Jobs, e.view.Others} {
		for _, job := range jobs {
			sum += float64(job.Type) + job.Destination.X + job.Earliest + job.Handling
		}
	}
	runtime.KeepAlive(sum)
	return q.Encode(ws, e.view)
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
	// albums holds those episodes' albums, and album is the next one's.
	albums []album
	album  album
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
	r.albums = append(r.albums, r.album)
	var spare album
	for len(r.choices) > 0 && r.logged-len(r.choices[0]) >= len(r.ring) {
		r.choices, r.logged = r.choices[1:], r.logged-len(r.choices[0])
		spare, r.albums[0], r.albums = r.albums[0], album{}, r.albums[1:]
	}
	r.album = album{slices.Grow(spare.jobs[:0], len(r.album.jobs)), slices.Grow(spare.rivals[:0], len(r.album.rivals))}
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
