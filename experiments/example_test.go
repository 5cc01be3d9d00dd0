package experiments_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/dray-fleet/dray/experiments"
	"github.com/dray-fleet/dray/freight"
)

func Example() {
	study, err := experiments.Read(strings.NewReader(`
		test_days = 20
		policies = ["closest"]

		[days]
		scenario = [1, 2]
	`), ".", experiments.Inputs{})
	if err != nil {
		log.Fatal(err)
	}
	grid, err := experiments.NewGrid(context.Background(), study)
	if err != nil {
		log.Fatal(err)
	}
	results, err := grid.Run(context.Background(), experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range results.Contests {
		lateness, _ := c.Rival("closest").Minus(c.Baseline, freight.AllKPIs[0])
		fmt.Printf("%s: closest is clearly later than %s: %v\n", c.Set.Name, c.Baseline.Name, lateness.Low() > 0)
	}
	// Output:
	// scenario 1: closest is clearly later than earliest-deadline: true
	// scenario 2: closest is clearly later than earliest-deadline: true
}
