package cvrp_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/districts/cvrp"
)

func square() *cvrp.Problem {
	return &cvrp.Problem{
		Points:   []cvrp.Point{{0, 0}, {0, 3}, {4, 3}, {4, 0}},
		Demands:  []int{0, 4, 4, 4},
		Capacity: 8,
	}
}

func ExampleProblem_Score() {
	problem := &cvrp.Problem{
		Points:   []cvrp.Point{{0, 0}, {0, 3}, {4, 3}, {4, 0}},
		Demands:  []int{0, 4, 4, 4},
		Capacity: 8,
	}
	fmt.Println(problem.Score(cvrp.Routes{{1}, {2, 3}}))
	fmt.Println(problem.Score(cvrp.Routes{{1, 2, 3}}))
	// Output:
	// 18 <nil>
	// 0 route 1 carries 12, above the capacity of 8
}

func TestScoreRefusesWhatIsNoSolution(t *testing.T) {
	good := cvrp.Routes{{1}, {2, 3}}
	for want, change := range map[string]func(*cvrp.Problem) cvrp.Routes{
		"stop 1 is not visited":           func(*cvrp.Problem) cvrp.Routes { return cvrp.Routes{{2, 3}} },
		"in route 1 and again in route 2": func(*cvrp.Problem) cvrp.Routes { return cvrp.Routes{{1, 2}, {2, 3}} },
		"visits stop 4":                   func(*cvrp.Problem) cvrp.Routes { return cvrp.Routes{{1, 4}, {2, 3}} },
		"visits stop 0":                   func(*cvrp.Problem) cvrp.Routes { return cvrp.Routes{{1, 0}, {2, 3}} },
		"2 routes for 1 vehicles":         func(p *cvrp.Problem) cvrp.Routes { p.Vehicles = 1; return good },
		"route 2 is 12 long":              func(p *cvrp.Problem) cvrp.Routes { p.MaxLength = 11.99; return good },
		"route 2 takes 29 with its servic": func(p *cvrp.Problem) cvrp.Routes {
			p.MaxDuration, p.Pace, p.Service = 28, 2, []float64{0, 1, 2, 3}
			return good
		},
	} {
		p := square()
		if _, err := p.Score(change(p)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestValidateNamesTheCause(t *testing.T) {
	for want, change := range map[string]func(*cvrp.Problem){
		"stop 2 has a demand of 9":    func(p *cvrp.Problem) { p.Demands[2] = 9 },
		"demand of stop 2 is -1":      func(p *cvrp.Problem) { p.Demands[2] = -1 },
		"stop 3 is at {NaN 0}":        func(p *cvrp.Problem) { p.Points[3].X = math.NaN() },
		"stop 2 is out of reach":      func(p *cvrp.Problem) { p.MaxLength = 9 },
		"needs at least 2 vehicles":   func(p *cvrp.Problem) { p.Vehicles = 1 },
		"3 stops each fill more than": func(p *cvrp.Problem) { p.Vehicles, p.Capacity = 2, 7 },
		"service alone takes 60": func(p *cvrp.Problem) {
			p.Vehicles, p.Capacity, p.MaxDuration, p.Service = 1, 12, 50, []float64{0, 20, 20, 20}
		},
		"the capacity is 0":           func(p *cvrp.Problem) { p.Capacity = 0 },
		"1 service times for 4 nodes": func(p *cvrp.Problem) { p.Service = []float64{0} },
		"asymmetric":                  func(p *cvrp.Problem) { p.Matrix = make([]float64, 16); p.Matrix[1] = 1 },
	} {
		p := square()
		change(p)
		if err := p.Validate(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestGeneratedProblemsAreValid(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, p := range []*cvrp.Problem{cvrp.Uniform(random, 50, 40), cvrp.Clustered(random, 50, 4, 40)} {
		if err := p.Validate(); err != nil || p.Nodes() != 51 {
			t.Errorf("%s has %d nodes: %v", p.Name, p.Nodes(), err)
		}
	}
}

func TestProjectionKeepsDistances(t *testing.T) {
	haversine := func(a, b cvrp.LatLon) float64 {
		const rad = math.Pi / 180
		lat, lon := math.Sin((a.Lat-b.Lat)*rad/2), math.Sin((a.Lon-b.Lon)*rad/2)
		return 2 * 6371 * math.Asin(math.Sqrt(lat*lat+math.Cos(a.Lat*rad)*math.Cos(b.Lat*rad)*lon*lon))
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, centre := range []cvrp.LatLon{{22.3, 114.2}, {69.6, 18.9}, {-16.8, 179.9}} {
		near := func() cvrp.LatLon {
			return cvrp.LatLon{Lat: centre.Lat + 6*random.Float64() - 3, Lon: math.Remainder(centre.Lon+6*random.Float64()-3, 360)}
		}
		for range 200 {
			a, b := near(), near()
			if got, want := centre.Project(a).Distance(centre.Project(b)), haversine(a, b); math.Abs(got/want-1) > 0.001 {
				t.Fatalf("%v to %v is %v km on the map and %v km on the globe", a, b, got, want)
			}
		}
	}
}
