package learned_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/learned"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func ExampleSolve() {
	city := cvrp.Clustered(seeded(1), 200, 5, 50)
	result, err := learned.Solve(context.Background(), city, learned.Options{Width: 8})
	if err != nil {
		panic(err)
	}
	_, err = city.Score(result.Routes)
	fmt.Println(len(result.Districts), "districts; faults:", err)
	// Output: 5 districts; faults: <nil>
}

func solve(t testing.TB, p *cvrp.Problem, o learned.Options) (learned.Result, float64) {
	t.Helper()
	result, err := learned.Solve(t.Context(), p, o)
	if err != nil {
		t.Fatal(err)
	}
	length, err := p.Score(result.Routes)
	if err != nil {
		t.Fatal(err)
	}
	return result, length
}

// awkward draws problems with repeated addresses, far depots, zero and full demands, many labels and tight limits.
func awkward(t *rapid.T) *cvrp.Problem {
	n := rapid.IntRange(1, 80).Draw(t, "stops")
	grid, scale := rapid.SampledFrom([]int{0, 2, 1000}).Draw(t, "grid"), rapid.SampledFrom([]float64{1e-6, 1, 1e4}).Draw(t, "scale")
	p := &cvrp.Problem{Capacity: rapid.SampledFrom([]int{1, 7, 100, 1e9}).Draw(t, "capacity"), Metric: cvrp.Metric(rapid.IntRange(0, 2).Draw(t, "metric"))}
	labels, rng := rapid.SampledFrom([]int{0, 1, 4, 200}).Draw(t, "labels"), seeded(rapid.Uint64().Draw(t, "seed"))
	for range n + 1 {
		p.Points = append(p.Points, cvrp.Point{X: scale * float64(rng.IntN(grid+1)), Y: scale * float64(rng.IntN(grid+1))})
		p.Demands, p.Service = append(p.Demands, rng.IntN(min(p.Capacity, 20)+1)), append(p.Service, scale*rng.Float64())
		if labels > 0 {
			p.Districts = append(p.Districts, strconv.Itoa(rng.IntN(labels)))
		}
	}
	p.Demands[0], p.Service[0] = 0, 0
	p.Points[0].X += scale * rapid.SampledFrom([]float64{0, 1e4}).Draw(t, "depot")
	farthest := 0.0
	for stop := range p.Points {
		farthest = max(farthest, p.Distance(0, stop))
	}
	p.MaxLength = farthest * rapid.SampledFrom([]float64{0, 2, 2.5}).Draw(t, "length")
	p.MaxDuration = (2*farthest + scale) * rapid.SampledFrom([]float64{0, 1, 2}).Draw(t, "duration")
	return p
}

func TestRoutesAreAlwaysValid(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p := awkward(t)
		o := learned.Options{
			Decoding:      rapid.SampledFrom([]learned.Decoding{learned.Beam, learned.Sample, learned.Greedy}).Draw(t, "decoding"),
			Width:         rapid.IntRange(1, 5).Draw(t, "width"),
			DistrictStops: rapid.SampledFrom([]int{1, 10, 100}).Draw(t, "district"),
			Flat:          rapid.IntRange(0, 3).Draw(t, "flat") == 3,
		}
		result, err := learned.Solve(t.Context(), p, o)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := p.Score(result.Routes); err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(result.Routes, func(route []int) bool { return len(route) == 0 }) {
			t.Fatal("a route is empty")
		}
		if all := slices.Concat(result.Districts...); len(all) != p.Nodes()-1 {
			t.Fatalf("the districts hold %d of %d stops", len(all), p.Nodes()-1)
		}
		for _, district := range result.Districts {
			addresses := map[cvrp.Point]bool{}
			for _, stop := range district {
				addresses[p.Points[stop]] = true
			}
			if !o.Flat && len(addresses) > o.DistrictStops {
				t.Fatalf("a district has %d addresses, above %d", len(addresses), o.DistrictStops)
			}
		}
	})
}

func TestLabelsAreServedInTurnAndVehiclesCarryOn(t *testing.T) {
	p := cvrp.Clustered(seeded(2), 300, 6, 100)
	result, _ := solve(t, p, learned.Options{Width: 4, DistrictStops: 30, NoRedraw: true})
	var labels []string
	for _, stop := range slices.Concat(result.Routes...) {
		labels = append(labels, p.Districts[stop])
	}
	if turns := slices.Compact(labels); len(turns) != 6 || len(result.Districts) < 10 {
		t.Errorf("labels are served as %v, in %d districts", turns, len(result.Districts))
	}
	if !slices.ContainsFunc(result.Routes, func(r []int) bool { return p.Districts[r[0]] != p.Districts[r[len(r)-1]] }) {
		t.Error("no vehicle goes on into another district")
	}
}

func TestRedrawingShortensRoutesAlikeOnAnyNumberOfCores(t *testing.T) {
	p := cvrp.Clustered(seeded(2), 400, 8, 100)
	_, once := solve(t, p, learned.Options{Decoding: learned.Sample, Width: 2, NoRedraw: true})
	one, redrawn := solve(t, p, learned.Options{Decoding: learned.Sample, Width: 2})
	three, _ := solve(t, p, learned.Options{Decoding: learned.Sample, Width: 2, Threads: 3})
	if redrawn > 0.99*once || !reflect.DeepEqual(one, three) {
		t.Errorf("%v routed once, %v redrawn on one core, and %v on three", once, redrawn, p.Length(three.Routes))
	}
}

func TestSmallStopsAtOneAddressShareAVehicle(t *testing.T) {
	p := cvrp.Uniform(seeded(6), 120, 60)
	copy(p.Points[61:], p.Points[1:])
	result, _ := solve(t, p, learned.Options{Decoding: learned.Greedy})
	for _, route := range result.Routes {
		for i, stop := range route {
			if stop <= 60 && !slices.Equal(route[i:min(i+2, len(route))], []int{stop, stop + 60}) {
				t.Fatalf("stop %d is not followed by its neighbour in %v", stop, route)
			}
		}
	}
}

func TestSearchingShortensRoutes(t *testing.T) {
	total := map[learned.Decoding]float64{}
	for seed := range uint64(20) {
		for _, decoding := range []learned.Decoding{learned.Greedy, learned.Sample, learned.Beam} {
			_, length := solve(t, cvrp.Uniform(seeded(seed), 50, 40), learned.Options{Decoding: decoding, Width: 16})
			total[decoding] += length
		}
	}
	if total[learned.Beam] >= total[learned.Sample] || total[learned.Sample] >= total[learned.Greedy] {
		t.Errorf("total lengths are %v", total)
	}
}

func TestTheSeedDecidesTheRoutes(t *testing.T) {
	p := cvrp.Uniform(seeded(3), 120, 50)
	o := learned.Options{Decoding: learned.Sample, Width: 2, DistrictStops: 40}
	first, _ := solve(t, p, o)
	again, _ := solve(t, p, o)
	o.Seed++
	other, _ := solve(t, p, o)
	if !reflect.DeepEqual(first, again) || reflect.DeepEqual(first, other) {
		t.Error("equal seeds must give equal routes, and others other routes")
	}
}

func TestRefusals(t *testing.T) {
	p, large := cvrp.Uniform(seeded(4), 5, 30), cvrp.Uniform(seeded(4), learned.MaxFlatStops+1, 30)
	for want, c := range map[string]struct {
		problem *cvrp.Problem
		options learned.Options
	}{
		`"best"`:       {p, learned.Options{Decoding: "best"}},
		"width -1":     {p, learned.Options{Width: -1}},
		"of 5001":      {p, learned.Options{DistrictStops: 5001}},
		"at most 5000": {large, learned.Options{Flat: true}},
		"capacity":     {cvrp.Uniform(seeded(4), 20, 2), learned.Options{}},
		"coordinates":  {&cvrp.Problem{Matrix: []float64{0, 1, 1, 0}, Demands: []int{0, 1}, Capacity: 1}, learned.Options{}},
	} {
		if _, err := learned.Solve(t.Context(), c.problem, c.options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %s, got %v", want, err)
		}
	}
}

func TestAnEndedContextStopsEveryDecoding(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, decoding := range []learned.Decoding{learned.Greedy, learned.Sample, learned.Beam} {
		if _, err := learned.Solve(ctx, cvrp.Uniform(seeded(5), 20, 30), learned.Options{Decoding: decoding}); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", decoding, err)
		}
	}
}
