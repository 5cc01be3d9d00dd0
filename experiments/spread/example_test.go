package spread_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"strings"

	"go.uber.org/zap"

	"github.com/dray-fleet/dray/experiments"
	"github.com/dray-fleet/dray/experiments/spread"
	"github.com/dray-fleet/dray/internal/broker"
)

func check[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func Example() {
	// Any jetstream.JetStream will do. This one has a server of its own.
	dir := check(os.MkdirTemp("", "jobs"))
	defer os.RemoveAll(dir) //nolint:errcheck // it is scratch space
	js := check(broker.Open(broker.Options{Dir: dir, Scratch: true, Logger: zap.NewNop()}))
	defer js.Close()

	// The study does one job at a time itself. Any [spread.Worker] on the server would share them.
	ctx := context.Background()
	queue := check(spread.Open(ctx, js, spread.Options{Threads: 1, Say: log.Printf}))
	study := check(experiments.Read(strings.NewReader("days.scenario = 1"), ".", experiments.Inputs{}))
	grid := check(experiments.NewGrid(ctx, study))
	results := check(grid.Run(ctx, experiments.Options{Do: queue.Do, Threads: spread.Window}))
	fmt.Println(len(results.Contests[0].Days), "days", queue.Close())
	// Output: 100 days <nil>
}
