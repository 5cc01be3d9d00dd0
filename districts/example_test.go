package districts_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dray-fleet/dray/districts"
)

func ExampleSolve() {
	problem := &districts.Problem{
		// The depot comes first.
		Points:   []districts.Point{{X: 0, Y: 0}, {X: 0, Y: 3}, {X: 4, Y: 3}, {X: -4, Y: 0}, {X: -4, Y: -3}},
		Demands:  []int{0, 4, 4, 5, 3},
		Capacity: 8,
	}
	solution, err := districts.Solve(context.Background(), problem, districts.Options{Rounds: 1000})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(len(solution.Routes), "routes of length", solution.Length)
	// Output: 2 routes of length 24
}
