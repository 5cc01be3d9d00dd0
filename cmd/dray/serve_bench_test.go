//go:build unix

package main

import (
	"context"
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/feed"
	"github.com/dray-fleet/dray/sim"
)

var steadyRate = flag.Int("rate", 20, "how many orders BenchmarkServeFirstOwner posts a second")

// morning runs the default market and policy in real time from the trucks' start, whatever the hour.
var morning = []string{"--fleet", "fleet.json", "--data", "data", "--speed", "1"}

// BenchmarkServeBurst has 64 clients post 10,000 orders, one a request, while the market works on them.
func BenchmarkServeBurst(b *testing.B) {
	const orders = 10_000
	var took time.Duration
	for range b.N {
		dir, day := fleetIn(b, sim.Scenario{Number: 4, Scale: 10})
		p := serve(b, dir, morning...)
		burst := make([]freight.Order, orders)
		for i := range burst {
			burst[i] = day.Orders[i%len(day.Orders)]
			burst[i].ID = strconv.Itoa(i)
		}
		began := time.Now()
		p.postSingly(burst)
		took += time.Since(began)
		p.kill()
		b.ReportMetric(float64((p.cmd.ProcessState.UserTime()+p.cmd.ProcessState.SystemTime()).Microseconds())/orders, "service-cpu-µs/order")

		p, kept := serve(b, dir, morning...), 0
		for _, n := range p.status().Orders {
			kept += n
		}
		if p.kill(); kept != orders {
			b.Fatalf("%d orders outlived the kill", kept)
		}
	}
	b.ReportMetric(float64(b.N*orders)/took.Seconds(), "orders/s")
}

// BenchmarkServeFirstOwner posts 2,550 orders at a steady rate to 370 trucks, and times each until the event stream shows it with a truck.
func BenchmarkServeFirstOwner(b *testing.B) {
	dir, day := fleetIn(b, sim.Scenario{Number: 4, Scale: 10})
	p, orders := serve(b, dir, morning...), day.Orders
	var posted sync.Map
	waits := make(chan time.Duration, len(orders))
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	go p.watch(ctx, 0, func(text string) {
		var e desk.Event
		if strings.Contains(text, `"event":"tentative"`) && json.Unmarshal([]byte(text), &e) == nil {
			if at, first := posted.LoadAndDelete(e.Order); first {
				waits <- time.Since(at.(time.Time))
			}
		}
	})
	var posting sync.WaitGroup
	tick := time.Tick(time.Second / time.Duration(*steadyRate))
	for i := range orders {
		<-tick
		// A slow answer must not hold back the next order, or it would hide others.
		posted.Store(orders[i].ID, time.Now())
		posting.Go(func() {
			if err := p.Call(ctx, "POST /v1/orders", &orders[i], nil); err != nil {
				b.Error(err)
			}
		})
	}
	posting.Wait()
	await(b, "every order has had a truck", func() bool { return len(waits) == len(orders) })
	var sorted []float64
	for range orders {
		sorted = append(sorted, (<-waits).Seconds()*1000)
	}
	slices.Sort(sorted)
	p.stop()
	b.ReportMetric(sorted[len(sorted)/2], "p50-ms")
	b.ReportMetric(sorted[len(sorted)*99/100], "p99-ms")
	b.ReportMetric(sorted[len(sorted)-1], "max-ms")
	b.ReportMetric(float64((p.cmd.ProcessState.UserTime()+p.cmd.ProcessState.SystemTime()).Milliseconds())/float64(len(orders)), "service-cpu-ms/order")
}

// BenchmarkServeMonth feeds thirty days of scenario 4, and then kills and restarts the service.
func BenchmarkServeMonth(b *testing.B) {
	scenario, args := sim.Scenario{Number: 4}, []string{"--fleet", "fleet.json", "--data", "data", "--clock", "simulated"}
	dir, _ := fleetIn(b, scenario)
	p := serve(b, dir, args...)
	for i := 1; i <= 30; i++ {
		day, err := scenario.Generate(uint64(i))
		must(b, err)
		replay := feed.Replay{Client: p.Client, Prefix: fmt.Sprint(i, "-"), NextDay: i > 1}
		tally, err := replay.Play(b.Context(), day)
		if must(b, err); tally.Status.Orders[desk.Done] != len(day.Orders) {
			b.Fatalf("day %d came to %v", i, tally.Status.Orders)
		}
		if i%10 == 0 || i == 2 {
			metrics := p.text("/metrics")
			for unit, name := range map[string]string{"rss": "process_resident_memory_bytes", "heap-goal": "go_memstats_next_gc_bytes", "journal": "dray_journal_bytes"} {
				size, err := strconv.ParseFloat(regexp.MustCompile(`(?m)^` + name + ` (.*)`).FindStringSubmatch(metrics)[1], 64)
				must(b, err)
				b.ReportMetric(size/1e6, fmt.Sprintf("%s-MB-day-%02d", unit, i))
			}
		}
	}
	p.kill()
	began := time.Now()
	serve(b, dir, args...).status()
	b.ReportMetric(time.Since(began).Seconds(), "restart-s")
}
