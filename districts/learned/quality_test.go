package learned_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/learned"
	"github.com/dray-fleet/dray/internal/nn"
)

var instances = flag.Int("instances", 0, "measure the shipped networks on so many uniform instances of each size")

// reportSeed served neither training nor tuning.
const reportSeed = 1

func TestUniformLengths(t *testing.T) {
	if *instances == 0 {
		t.Skip("needs -instances")
	}
	for _, c := range []struct {
		stops, capacity int
		most            float64
	}{{20, 30, 6.25}, {50, 40, 10.75}, {100, 50, 16.40}} {
		for _, decoding := range []learned.Decoding{learned.Greedy, learned.Sample, learned.Beam} {
			t.Run(fmt.Sprintf("%s/%d", decoding, c.stops), func(t *testing.T) {
				rng, lengths, began := rand.New(rand.NewPCG(reportSeed, uint64(c.stops))), make([]float64, *instances), time.Now()
				for i := range lengths {
					_, lengths[i] = solve(t, cvrp.Uniform(rng, c.stops, c.capacity), learned.Options{Decoding: decoding})
				}
				mean, deviation := stat.MeanStdDev(lengths, nil)
				t.Logf("%3d stops, %-6s %.3f ± %.3f, %.1f ms an instance", c.stops, decoding,
					mean, stat.StdErr(deviation, float64(*instances)), 1000*time.Since(began).Seconds()/float64(*instances))
				if decoding == learned.Beam && mean > c.most {
					t.Errorf("the mean is above %v", c.most)
				}
			})
		}
	}
}

// This fails if the features or layers change under the shipped weights.
func TestTheShippedNetworkNearsAKnownOptimum(t *testing.T) {
	// Eight spokes of five stops, each a vehicle's load: no route is shorter than out and back along one.
	p := &cvrp.Problem{Points: []cvrp.Point{{}}, Demands: []int{0}, Capacity: 5}
	optimum := 0.0
	for _, spoke := range []cvrp.Point{{X: 1}, {X: 1, Y: 1}, {Y: 1}, {X: -1, Y: 1}, {X: -1}, {X: -1, Y: -1}, {Y: -1}, {X: 1, Y: -1}} {
		for k := 10.0; k <= 14; k++ {
			p.Points, p.Demands = append(p.Points, cvrp.Point{X: k * spoke.X, Y: k * spoke.Y}), append(p.Demands, 1)
		}
		optimum += 2 * p.Distance(0, p.Nodes()-1)
	}
	if _, length := solve(t, p, learned.Options{Decoding: learned.Greedy}); length > 1.01*optimum {
		t.Errorf("greedy routes are %.2f long, and the best %.2f", length, optimum)
	}
}

func BenchmarkSolve(b *testing.B) {
	for _, c := range []struct {
		stops    int
		decoding learned.Decoding
	}{{100, learned.Greedy}, {100, learned.Beam}, {1000, learned.Beam}} {
		p := cvrp.Uniform(seeded(1), c.stops, 50)
		for _, path := range nn.Kernels() {
			b.Run(fmt.Sprintf("%s/%d/%s", c.decoding, c.stops, path), func(b *testing.B) {
				if err := nn.UseKernel(path); err != nil {
					b.Fatal(err)
				}
				for b.Loop() {
					solve(b, p, learned.Options{Decoding: c.decoding})
				}
			})
		}
	}
}
