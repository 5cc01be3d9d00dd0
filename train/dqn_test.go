package train

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/nn"
	"github.com/dray-fleet/dray/internal/qnet"
	"github.com/dray-fleet/dray/policy"
)

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-5*max(1, math.Abs(b)) }

func TestEquation7(t *testing.T) {
	for _, c := range []struct{ gamma, minutes, reward, next float64 }{
		{0.5, 1, 1, 0.5},
		{0.5, 3, (1 + 0.5 + 0.25) / 3, 0.125},
		{0.999, 0, 1, 1},
		{1, 45, 1, 1},
		{0, 0, 1, 1},
		{0, 4, 0.25, 0},
		{1 - 1e-12, 30, 1, 1},
	} {
		if reward, next := discounts(c.gamma, c.minutes); !near(reward, c.reward) || !near(next, c.next) {
			t.Errorf("%+v: got %v and %v", c, reward, next)
		}
	}
}

func TestEquation8(t *testing.T) {
	s, _ := Recipe(Thesis, "")
	if !near(s.epsilon(0), 1) || !near(s.epsilon(5000), 0.9/math.E+0.1) {
		t.Errorf("epsilon starts at %v and falls to %v", s.epsilon(0), s.epsilon(5000))
	}
}

func TestEquation6CapsEachShareAtTheStepsLength(t *testing.T) {
	m := meter{method: splitLateness, tally: tally{left: []*freight.Job{{Deadline: 300}, {Deadline: 420}, {Deadline: 500}}}}
	for lateness, want := range map[float64]float64{0: 30 + 10, 5: 5 + 30 + 10, 200: 30 + 30 + 10} {
		if got := m.cost(lateness, 400, 430); got != want {
			t.Errorf("a choice %v minutes late costs %v, want %v", lateness, got, want)
		}
	}
}

func playOne(t *testing.T, words string) (*dqn, []experience, []*policy.View) {
	t.Helper()
	l := begin(t, brief(t, words)).learner.(*dqn)
	var views []*policy.View
	explore := l.explorer(new(nn.Workspace), 0)
	steps, err := l.play(t.Context(), new(nn.Workspace), 0, func(view *policy.View) (int, error) {
		views = append(views, new(album).keep(view))
		return explore(view)
	})
	if err != nil {
		t.Fatal(err)
	}
	return l, steps, views
}

func TestExactAndPlainLatenessAddUpToTheDays(t *testing.T) {
	for _, words := range []string{"lateness=exact", "lateness=exact days.notice=0", "lateness=plain"} {
		_, steps, views := playOne(t, "thesis attention days.scenario=2 gamma=1 cost_unit=1 "+words)
		charged, lateness := 0.0, 0.0
		for i, step := range steps {
			charged, lateness = charged-float64(step.reward), lateness+views[i].Trip(step.choice).Lateness
		}
		if lateness == 0 || !near(charged, lateness) {
			t.Errorf("%s charged %v of %v minutes", words, charged, lateness)
		}
	}
}

func TestTargetsValueOnlyOrdersThatTheNextTruckMayDo(t *testing.T) {
	for _, words := range []string{"thesis onepass", "thesis attention", "thesis iterative double=true"} {
		l, steps, views := playOne(t, words+" days.scenario=2")
		l.target = l.q.Layout().Init(rand.New(rand.NewPCG(3, 4)))
		l.replay.add(steps)
		var ws nn.Workspace
		l.valueNext(&ws, l.replay.draw(len(steps), rand.New(rand.NewPCG(1, 2))), 1)

		masked := 0
		for i := range len(steps) - 1 {
			next := views[i+1]
			if slices.ContainsFunc(next.Jobs, func(job *freight.Job) bool { return !freight.MayVisit(next.Self.Type, job.Type) }) {
				t.Fatalf("%s: step %d offers an order that the truck may not do", words, i+1)
			}
			in := []qnet.Input{l.q.Encode(&ws, next)}
			masked += in[0].Orders.Rows - len(next.Jobs)
			values := l.q.Net().Forward(&ws, l.target, in).Values[:len(next.Jobs)]
			want := slices.Max(values)
			if l.settings.Double {
				want = values[policy.Best(next.Jobs, l.q.Net().Forward(&ws, l.q.Weights, in).Values)]
			}
			if got := l.replay.at(i).nextValue; got != want {
				t.Errorf("%s: step %d leads to %v, want %v", words, i, got, want)
			}
		}
		if last := steps[len(steps)-1]; masked == 0 || last.discount != 0 {
			t.Errorf("%s: %d orders were masked, and the last step has discount %v", words, masked, last.discount)
		}
	}
}

func TestRememberedStepsKeepTheirFeaturesWhileAlbumsAreUsedAgain(t *testing.T) {
	l := begin(t, brief(t, "thesis attention days.scenario=3 replay=300")).learner.(*dqn)
	var want [][]float32
	for episode := range 12 {
		steps, err := l.play(t.Context(), new(nn.Workspace), episode, func(view *policy.View) (int, error) {
			in := l.q.Encode(new(nn.Workspace), view)
			want = append(want, slices.Concat(in.Orders.Data, in.Trucks.Data, in.Chooser))
			return 0, nil
		})
		if err != nil {
			t.Fatal(err)
		}
		l.replay.add(steps)
	}
	views := 0
	for i, want := range want[len(want)-len(l.replay.ring):] {
		step := l.replay.at(i)
		if in := step.input(l.q, new(nn.Workspace)); !slices.Equal(slices.Concat(in.Orders.Data, in.Trucks.Data, in.Chooser), want) {
			t.Fatalf("step %d has other features than when it was played", i)
		}
		if step.view != nil {
			views++
		}
	}
	if views == 0 || views == len(l.replay.ring) {
		t.Errorf("%d of %d steps kept their view; want some of each kind", views, len(l.replay.ring))
	}
}

func TestTheReplayBufferKeepsTheLatestStepsAndTheEpisodesThatMadeThem(t *testing.T) {
	r := replay{capacity: 4}
	for _, choices := range [][]int{{0, 1}, {2, 3, 4}, {}, {5, 6}} {
		var episode []experience
		for _, choice := range choices {
			episode = append(episode, experience{choice: choice})
		}
		r.add(episode)
	}
	for i := range 4 {
		if got := r.at(i).choice; got != 3+i {
			t.Errorf("position %d holds choice %d", i, got)
		}
	}
	if want := []float32{2, 3, 4, endOfEpisode, endOfEpisode, 5, 6, endOfEpisode}; !slices.Equal(r.log(), want) {
		t.Errorf("the log is %v, want %v", r.log(), want)
	}
	rng := rand.New(rand.NewPCG(1, 2))
	if all := slices.Sorted(slices.Values(r.draw(4, rng))); !slices.Equal(all, []int{0, 1, 2, 3}) || r.draw(5, rng) != nil {
		t.Errorf("a draw of all four gave %v, or one of five succeeded", all)
	}
}

func TestALogThatDoesNotFitTheDaysIsRefused(t *testing.T) {
	for _, log := range [][]float32{
		{0, endOfEpisode},
		{99, endOfEpisode},
		{endOfEpisode, endOfEpisode},
		append(make([]float32, 14), endOfEpisode),
	} {
		if err := begin(t, brief(t, "thesis onepass")).learner.(*dqn).refill(t.Context(), log, 1); !errors.Is(err, errReplay) {
			t.Errorf("%v gave %v", log, err)
		}
	}
}
