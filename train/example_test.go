package train_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dray-fleet/dray/sim"
	"github.com/dray-fleet/dray/train"
)

func Example() {
	settings, err := train.Recipe(train.Improved, "iterative")
	if err != nil {
		log.Fatal(err)
	}
	settings.Days, settings.Episodes = sim.Days{Scenario: sim.Scenario{Number: 2}}, 400

	trainer, err := train.New(settings, nil)
	if err != nil {
		log.Fatal(err)
	}
	if err := trainer.Run(context.Background()); err != nil {
		log.Fatal(err)
	}
	q, evaluation, err := trainer.Best(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(q.Design.Model, "beats earliest-deadline:", evaluation.Ratio < 1)
	// Output: iterative beats earliest-deadline: true
}
