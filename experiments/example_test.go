package experiments_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/dray-fleet/dray/experiments"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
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

func ExampleStudy_own() {
	study, err := experiments.Read(strings.NewReader(`
		policies = ["mine", "q"]
		baseline = "q"
		days.scenario = 2
	`), ".", experiments.Inputs{})
	if err != nil {
		log.Fatal(err)
	}
	mine := policy.Ranked(policy.Scope{Urgent: 20}, func(view *policy.View, scores []float64) error {
		for i, job := range view.Jobs {
			scores[i] = -view.Trip(i).Start - job.Deadline/4
		}
		return nil
	})
	study.Own = map[string]policy.Policy{"mine": mine}
	grid, err := experiments.NewGrid(context.Background(), study)
	if err != nil {
		log.Fatal(err)
	}
	results, err := grid.Run(context.Background(), experiments.Options{})
	if err != nil {
		log.Fatal(err)
	}
	// WriteText prints the table of dray compare, and Write fills a folder with the report.
	c := results.Contests[0]
	lateness, _ := c.Rival("mine").Minus(c.Baseline, freight.AllKPIs[0])
	fmt.Println("q is clearly less late:", lateness.Low() > 0)
	// Output: q is clearly less late: true
}
