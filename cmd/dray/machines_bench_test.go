//go:build linux

package main

import (
	"bytes"
	"fmt"
	"testing"
	"time"

	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/sim"
)

// BenchmarkWorkers plays a day in one process and then with two workers, and demands the same plan.
func BenchmarkWorkers(b *testing.B) {
	for _, tiles := range []int{1, 10, 100} {
		for _, name := range market.Names() {
			b.Run(fmt.Sprintf("trucks=%d/%s", 37*tiles, name), func(b *testing.B) {
				dir, _ := siteFor(b, sim.Scenario{Number: 4, Tiles: tiles})
				run := []string{"run", "day.json", "--json", "--market", name}
				began := time.Now()
				alone := launch(b, dir, nil, run...)
				want := alone.output()
				b.ReportMetric(time.Since(began).Seconds(), "s-alone")

				board := launch(b, dir, nil, append(run, "--workers", "2", "--workers-listen", "127.0.0.1:0", "--identity", "board.pem")...)
				address, workers := board.says("workers can join at "), []*child{}
				for _, file := range []string{"north.pem", "south.pem"} {
					workers = append(workers, launch(b, dir, nil, "worker", "--once", "--join", address, "--identity", file))
				}
				var seconds, messages, packets, megabytes float64
				_, err := fmt.Sscanf(board.says("the day took "), "%f s; %f messages to workers' trucks and their replies went in %f packets of %f MB", &seconds, &messages, &packets, &megabytes)
				if must(b, err); !bytes.Equal(board.output(), want) {
					b.Error("the plans differ")
				}
				cpu := func(c *child) float64 {
					c.output()
					return (c.ProcessState.UserTime() + c.ProcessState.SystemTime()).Seconds()
				}
				for unit, value := range map[string]float64{
					"ns/op": 0, "s-workers": seconds, "messages": messages, "packets": packets, "MB": megabytes,
					"cpu-alone": cpu(alone), "cpu-board": cpu(board), "cpu-workers": cpu(workers[0]) + cpu(workers[1]),
				} {
					b.ReportMetric(value, unit)
				}
			})
		}
	}
}
