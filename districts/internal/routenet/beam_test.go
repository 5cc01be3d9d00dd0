package routenet

import (
	"math"
	"slices"
	"testing"
)

// shortest tries every way to serve the stops that are not done, and to go home.
func shortest(t *Task, at Point, load float64, done uint) float64 {
	if done == 1<<len(t.Stops)-1 {
		return at.To(t.Depot)
	}
	least := math.Inf(1)
	for i, stop := range t.Stops {
		if done&(1<<i) != 0 {
			continue
		}
		if t.Demands[i] <= load {
			least = min(least, at.To(stop)+shortest(t, stop, load-t.Demands[i], done|1<<i))
		}
		least = min(least, at.To(t.Depot)+t.Depot.To(stop)+shortest(t, stop, t.Capacity-t.Demands[i], done|1<<i))
	}
	return least
}

func TestAWideBeamFindsTheOptimumFromTheBestStart(t *testing.T) {
	starts := []Start{{Vehicle{Away: true, At: Point{1, 1}, Load: 3}, 0}, {Vehicle{Away: true, At: Point{0, 1}, Load: 12}, 0.3}}
	var d Decoder
	for seed := range uint64(20) {
		task := uniformTask(seed, 6, 14)
		d.Read(smallNetwork(), task)
		tours, err := d.Beam(t.Context(), starts, 1000, 3)
		if err != nil {
			t.Fatal(err)
		}
		from := func(s Start) float64 { return s.Handicap + shortest(task, s.At, s.Load, 0) }
		best, want := tours[0], min(from(starts[0]), from(starts[1]))
		driven, at := starts[best.Start].Handicap, starts[best.Start].At
		for _, visit := range append(best.Visits, Home) {
			next := task.Depot
			if visit != Home {
				next = task.Stops[visit]
			}
			driven, at = driven+at.To(next), next
		}
		if math.Abs(best.Cost-want) > 1e-9 || math.Abs(driven-want) > 1e-9 {
			t.Errorf("seed %d: the tour claims %v and drives %v; the best is %v", seed, best.Cost, driven, want)
		}
	}
}

func TestMovingTurningAndScalingChangeNothing(t *testing.T) {
	task, moved := uniformTask(7, 30, 30), uniformTask(7, 30, 3000)
	move := func(p Point) Point { return Point{600*p.X - 800*p.Y + 5e5, 800*p.X + 600*p.Y} }
	moved.Depot = move(task.Depot)
	for i := range task.Stops {
		moved.Stops[i], moved.Demands[i] = move(task.Stops[i]), 100*task.Demands[i]
	}
	var d Decoder
	d.Read(smallNetwork(), task)
	want := d.Greedy(Start{})
	d.Read(smallNetwork(), moved)
	if got := d.Greedy(Start{}); !slices.Equal(got.Visits, want.Visits) || math.Abs(got.Cost/want.Cost-1000) > 1e-6 {
		t.Errorf("got %v, want %v a thousand times as long", got, want)
	}
}
