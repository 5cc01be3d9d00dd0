// Command measure prints tables of docs/routing.md, as Markdown.
//
//	measure [-rounds N] starts [SCHOOLS.csv]   each start on clustered cities, or on Hong Kong's schools
//	measure [-rounds N] tuning                 the search on the problems that its constants are tuned on
//
// Rounds are for each stop. Without them, starts measures the starts alone.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/dray-fleet/dray/districts"
	"github.com/dray-fleet/dray/districts/cvrp"
	"github.com/dray-fleet/dray/districts/learned"
	"github.com/dray-fleet/dray/districts/routefile"
)

var (
	rounds = flag.Int("rounds", 0, "rounds of search for each stop")
	cities = flag.Int("cities", 3, "clustered cities of each kind")
)

func main() {
	flag.Parse()
	var err error
	switch table, schools := flag.Arg(0), flag.Arg(1); {
	case table == "tuning":
		err = tuning()
	case table == "starts" && schools != "":
		err = hongKong(schools)
	case table == "starts":
		err = errors.Join(clustered(50), clustered(200))
	default:
		err = errors.New("the tables are starts and tuning")
	}
	if err != nil {
		log.Fatal(err)
	}
}

func clustered(capacity int) error {
	var problems []*cvrp.Problem
	for seed := range uint64(*cities) {
		problems = append(problems, cvrp.Clustered(rand.New(rand.NewPCG(seed, 0)), 1000, 10, capacity))
	}
	return starts(fmt.Sprintf("%d cities, capacity %d", *cities, capacity), problems...)
}

// hongKong takes one parcel to each school from the container terminals at Kwai Chung, 40 to a van.
func hongKong(path string) error {
	file, err := routefile.Load(path, routefile.Options{
		Capacity:     40,
		TableOptions: routefile.TableOptions{Depot: "22.34,114.12", Map: []string{"demand:=1"}},
	})
	if err != nil {
		return err
	}
	return starts("Hong Kong", file.Problem)
}

func starts(title string, problems ...*cvrp.Problem) error {
	fmt.Printf("| %s | Alone | Seconds | After %d rounds a stop |\n|---|--:|--:|--:|\n", title, *rounds)
	for _, name := range []string{"savings", "sweep", "flat", "hierarchy --no-redraw", "hierarchy"} {
		start, _, once := strings.Cut(name, " ")
		var alone, seconds, searched float64
		for _, p := range problems {
			s, err := districts.Solve(context.Background(), p, districts.Options{
				Start: districts.Start(start), Learned: learned.Options{NoRedraw: once},
				Rounds: *rounds * (p.Nodes() - 1), NoSearch: *rounds == 0, Time: time.Hour, Threads: 1,
			})
			if err != nil {
				return err
			}
			alone, seconds, searched = alone+s.StartLength, seconds+s.StartTime.Seconds(), searched+s.Length
		}
		n := float64(len(problems))
		fmt.Printf("| `%s` | %.2f | %.3f | %.2f |\n", name, alone/n, seconds/n, searched/n)
	}
	fmt.Println()
	return nil
}

func tuning() error {
	fmt.Println("| Problem | Savings | Searched | Gain |\n|---|--:|--:|--:|")
	for _, p := range []*cvrp.Problem{
		varied(1032, 700, 4), varied(1033, 700, 4.5), varied(1034, 800, 9), varied(1037, 800, 22),
		varied(1051, 900, 23), varied(1052, 900, 16), varied(1053, 900, 24), varied(1055, 900, 12),
		varied(1044, 4000, 12), varied(1046, 4000, 80), towns(1000, 2000, 40), towns(1001, 2000, 40),
	} {
		s, err := districts.Solve(context.Background(), p, districts.Options{Rounds: cmp.Or(*rounds*(p.Nodes()-1), 1_500_000)})
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.0f | %.0f | %.2f%% |\n", p.Name, s.StartLength, s.Length, 100-100*s.Length/s.StartLength)
	}
	return nil
}
