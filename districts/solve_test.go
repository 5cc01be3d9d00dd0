package districts_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/dray-fleet/dray/districts"
	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/learned"
)

func city(stops int) *districts.Problem {
	return cvrp.Clustered(rand.New(rand.NewPCG(1, 1)), stops, 4, 50)
}

func solve(t testing.TB, p *districts.Problem, o districts.Options) *districts.Solution {
	t.Helper()
	s, err := districts.Solve(t.Context(), p, o)
	if err != nil {
		t.Fatal(err)
	}
	if length, err := p.Score(s.Routes); err != nil || length != s.Length {
		t.Fatalf("a solution of length %v scores %v: %v", s.Length, length, err)
	}
	return s
}

// optimum solves a small problem exactly, over the subsets of its stops. It is infinite if there is no solution.
func optimum(p *districts.Problem) float64 {
	n, inf := p.Nodes()-1, math.Inf(1)
	path, route := make([][]float64, 1<<n), make([]float64, 1<<n)
	for set := 1; set < 1<<n; set++ {
		path[set] = make([]float64, n)
		tally := cvrp.Tally{Length: inf}
		for last := range n {
			if path[set][last] = inf; set>>last&1 == 0 {
				continue
			}
			if bits.OnesCount(uint(set)) == 1 {
				path[set][last] = p.Distance(0, last+1)
			}
			for before, length := range path[set&^(1<<last)] {
				path[set][last] = min(path[set][last], length+p.Distance(before+1, last+1))
			}
			tally.Length = min(tally.Length, path[set][last]+p.Distance(last+1, 0))
			tally.Load, tally.Service = tally.Load+p.Demands[last+1], tally.Service+p.ServiceAt(last+1)
		}
		if route[set] = inf; p.Fits(tally) {
			route[set] = tally.Length
		}
	}
	best := append([]float64{0}, route[1:]...)
	for vehicles := 2; vehicles <= n && (p.Vehicles == 0 || vehicles <= p.Vehicles); vehicles++ {
		for set := len(best) - 1; set > 0; set-- {
			for some := set; some > 0; some = (some - 1) & set {
				best[set] = min(best[set], route[some]+best[set&^some])
			}
		}
	}
	return best[len(best)-1]
}

func TestSmallProblemsAreSolvedOrRightlyRefused(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		between := func(low, high int) int { return rapid.IntRange(low, high).Draw(t, "") }
		p := &districts.Problem{Capacity: between(9, 30), Vehicles: between(0, 4), Pace: float64(between(0, 2))}
		for node := range between(1, 9) {
			p.Points = append(p.Points, districts.Point{X: float64(between(0, 10)), Y: float64(between(0, 10))})
			p.Demands, p.Service = append(p.Demands, min(node, 1)*between(0, 9)), append(p.Service, float64(min(node, 1)*between(0, 5)))
		}
		p.MaxLength, p.MaxDuration = float64(between(0, 1)*between(20, 35)), float64(between(0, 1)*between(30, 70))
		start := rapid.SampledFrom([]districts.Start{districts.Savings, districts.Sweep, districts.None}).Draw(t, "start")
		s, err := districts.Solve(context.Background(), p, districts.Options{Start: start, Rounds: 6000, Threads: 1})
		switch want := optimum(p); {
		case errors.Is(err, districts.ErrBroken), (err != nil) != math.IsInf(want, 1):
			t.Fatalf("%+v: got %v, and the optimum is %v", p, err, want)
		case err == nil && math.Abs(s.Length-want) > 1e-9:
			t.Fatalf("%+v: got %v, and the optimum is %v", p, s.Length, want)
		}
	})
}

func TestEveryStartKeepsTheLimitsAndSearchShortensIt(t *testing.T) {
	p := city(120)
	p.Service, p.MaxDuration = make([]float64, p.Nodes()), 2.2
	for stop := 1; stop < p.Nodes(); stop++ {
		p.Service[stop] = 0.05
	}
	for _, start := range districts.Starts {
		o := districts.Options{Start: start, Rounds: 20_000, Learned: learned.Options{Decoding: learned.Greedy}}
		searched := solve(t, p, o)
		o.NoSearch = true
		if first := solve(t, p, o); first.Start != start || first.Length != searched.StartLength || searched.Length >= first.Length {
			t.Errorf("%s: %v from %s alone, and %v from %v with search", start, first.Length, first.Start, searched.Length, searched.StartLength)
		}
	}
}

func TestRoundsGiveTheSameRoutesOnAnyNumberOfCores(t *testing.T) {
	for _, p := range []*districts.Problem{city(60), city(900)} {
		one := solve(t, p, districts.Options{Rounds: 10_000, Threads: 1})
		// The time must not count, however little it is.
		if five := solve(t, p, districts.Options{Rounds: 10_000, Threads: 5, Time: 1}); !reflect.DeepEqual(one.Routes, five.Routes) || five.Rounds != 10_000 {
			t.Errorf("%s: %v on one thread, and %v on five in %d rounds", p.Name, one.Length, five.Length, five.Rounds)
		}
	}
}

func TestAFleetTooSmallForTheStartIsMet(t *testing.T) {
	p, total := city(400), 0
	for _, demand := range p.Demands {
		total += demand
	}
	p.Vehicles = 60
	p.Capacity = (total + p.Vehicles - 1) / p.Vehicles
	if _, err := districts.Solve(t.Context(), p, districts.Options{NoSearch: true}); !errors.Is(err, districts.ErrVehicles) {
		t.Fatalf("savings alone gave %v", err)
	}
	solve(t, p, districts.Options{Rounds: 60_000})
}

func TestAFleetWithNoRoomToSpareIsFilled(t *testing.T) {
	// Each vehicle's load is cut into three demands, which lie anywhere.
	random := rand.New(rand.NewPCG(2, 2))
	p := cvrp.Uniform(random, 150, 200)
	p.Vehicles = 50
	for stop := 1; stop < p.Nodes(); stop += 3 {
		a, b := 50+random.IntN(25), 50+random.IntN(25)
		copy(p.Demands[stop:], []int{a, b, p.Capacity - a - b})
	}
	solve(t, p, districts.Options{Rounds: 20_000})
}

func TestWithoutTimeThereIsStillAnAnswer(t *testing.T) {
	for _, start := range districts.Starts {
		s := solve(t, city(300), districts.Options{Start: start, Time: 1})
		if s.Rounds != 0 || (start == districts.Hierarchy && s.Start != districts.Savings) {
			t.Errorf("%s: %d rounds from %s", start, s.Rounds, s.Start)
		}
	}
}

func TestOddShapesAreRouted(t *testing.T) {
	for name, change := range map[string]func(*districts.Problem){
		"one vehicle holds all": func(p *districts.Problem) { p.Capacity = 1e9 },
		"nothing to carry":      func(p *districts.Problem) { clear(p.Demands) },
		"one address":           func(p *districts.Problem) { clear(p.Points[1:]) },
		"all at the depot":      func(p *districts.Problem) { clear(p.Points) },
	} {
		p := city(1100)
		change(p)
		if s := solve(t, p, districts.Options{Rounds: 2000}); s.Length > s.StartLength*(1+1e-12) {
			t.Errorf("%s: search made %v of %v", name, s.Length, s.StartLength)
		}
	}
}

func TestABriefSearchShortensOneLongRoute(t *testing.T) {
	p := cvrp.Uniform(rand.New(rand.NewPCG(1, 1)), 5000, 1e9)
	if s := solve(t, p, districts.Options{Rounds: 10_000}); s.Length > 0.97*s.StartLength {
		t.Errorf("search made %v of %v", s.Length, s.StartLength)
	}
}

func TestAGivenSolutionIsCheckedAndNeverWorsened(t *testing.T) {
	p := city(100)
	good := solve(t, p, districts.Options{Rounds: 20_000})
	if again := solve(t, p, districts.Options{Rounds: 200, From: good.Routes}); again.Length > good.Length+1e-9 || again.Start != districts.Given {
		t.Errorf("%v became %v from %s", good.Length, again.Length, again.Start)
	}
	if _, err := districts.Solve(t.Context(), p, districts.Options{From: good.Routes[1:]}); err == nil || !strings.Contains(err.Error(), "is not visited") {
		t.Errorf("got %v", err)
	}
}

func TestACancelledSolveSaysSo(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := districts.Solve(ctx, city(50), districts.Options{Rounds: math.MaxInt}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// BenchmarkStart makes the first answer.
func BenchmarkStart(b *testing.B) {
	for _, stops := range []int{100, 1000, 10_000, 30_000} {
		p := cvrp.Uniform(rand.New(rand.NewPCG(1, 1)), stops, 100)
		for _, start := range []districts.Start{districts.Savings, districts.Sweep, districts.Hierarchy} {
			b.Run(fmt.Sprintf("%s/%d", start, stops), func(b *testing.B) {
				for b.Loop() {
					solve(b, p, districts.Options{Start: start, NoSearch: true, Time: time.Hour})
				}
			})
		}
	}
}
