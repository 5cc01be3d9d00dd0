//go:build unix

package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"go.uber.org/zap"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/broker"
	"github.com/dray-fleet/dray/sim"
)

// stilled keeps the market out of the figures: it works only while the clock is moved, and then does not trade.
var stilled = []string{"--fleet", "fleet.json", "--data", "data", "--clock", "simulated", "--rounds", "0"}

// eachSize runs a benchmark on the usual day, and on ten and a hundred times that.
func eachSize(b *testing.B, run func(b *testing.B, dir string, day *freight.Day)) {
	for _, tiles := range []int{1, 10, 100} {
		b.Run(fmt.Sprint(255*tiles), func(b *testing.B) {
			dir, day := fleetIn(b, sim.Scenario{Number: 4, Tiles: tiles})
			run(b, dir, day)
			b.ReportMetric(0, "ns/op")
		})
	}
}

// clocked reports the median milliseconds of some rounds.
func clocked(b *testing.B, name string, rounds int, do func()) {
	times := make([]float64, rounds)
	for i := range times {
		began := time.Now()
		do()
		times[i] = time.Since(began).Seconds() * 1000
	}
	slices.Sort(times)
	b.ReportMetric(times[rounds/2], name)
}

// postSingly has 64 clients post orders, one a request.
func (p *process) postSingly(orders []freight.Order) {
	var next atomic.Int64
	var posting sync.WaitGroup
	for range 64 {
		posting.Go(func() {
			for i := int(next.Add(1)); i <= len(orders); i = int(next.Add(1)) {
				if err := p.Call(p.tb.Context(), "POST /v1/orders", &orders[i-1], nil); err != nil {
					p.tb.Error(err)
				}
			}
		})
	}
	posting.Wait()
}

// awaitEvents returns once the service has so many.
func (p *process) awaitEvents(n int) {
	for !strings.Contains(p.text(fmt.Sprint("/v1/events?wait=false&after=", n-1)), "data: ") {
		time.Sleep(5 * time.Millisecond)
	}
}

func sheetOf(orders []freight.Order) []byte {
	text := bytes.NewBufferString("id,origin_lat,origin_lon,origin_zone,origin_service,destination_lat,destination_lon,destination_zone,destination_service,deadline,handling\n")
	for _, o := range orders {
		from, to := o.Origin, o.Destination
		fmt.Fprintf(text, "%s,%v,%v,%s,%s,%v,%v,%s,%s,%.0f,%.0f\n", o.ID, from.Lat, from.Lon, from.Zone, from.Service, to.Lat, to.Lon, to.Zone, to.Service, o.Deadline, o.Handling)
	}
	return text.Bytes()
}

// publish sends orders to NATS, so many in a message, once the service has made their stream.
func publish(b *testing.B, url string, orders []freight.Order, each int) {
	client, err := broker.Open(broker.Options{URL: url, Logger: zap.NewNop()})
	must(b, err)
	defer client.Close()
	for made := false; !made; time.Sleep(time.Millisecond) {
		_, err := client.StreamNameBySubject(b.Context(), "dray.orders")
		made = err == nil
	}
	for window := range slices.Chunk(orders, 1000) {
		for list := range slices.Chunk(window, each) {
			text, err := json.Marshal(list)
			_, unsent := client.PublishAsync("dray.orders", text)
			must(b, cmp.Or(err, unsent))
		}
		<-client.PublishAsyncComplete()
	}
}

// BenchmarkServeIntake times a day's orders on each way in, until all are on disk.
func BenchmarkServeIntake(b *testing.B) {
	eachSize(b, func(b *testing.B, dir string, day *freight.Day) {
		way := func(name string, send func(*process), flags ...string) {
			p := serve(b, dir, slices.Concat(stilled, flags)...)
			clocked(b, name, 1, func() {
				send(p)
				p.awaitEvents(len(day.Orders))
			})
			p.kill()
			must(b, os.RemoveAll(filepath.Join(dir, "data")))
		}
		way("bulk", func(p *process) { must(b, p.Call(b.Context(), "POST /v1/orders", day.Orders, nil)) })
		way("singly", func(p *process) { p.postSingly(day.Orders) })
		must(b, os.Mkdir(filepath.Join(dir, "inbox"), 0o700))
		way("folder", func(*process) {
			must(b, os.WriteFile(filepath.Join(dir, "inbox", "orders.csv"), sheetOf(day.Orders), 0o600))
		}, "--watch", "inbox")

		embedded := []string{"--nats", "embedded", "--nats-listen", "127.0.0.1:0"}
		embeddedURL := func(p *process) string {
			_, url, _ := strings.Cut(p.preamble, "NATS is at ")
			return strings.Fields(url)[0]
		}
		way("nats-lists", func(p *process) { publish(b, embeddedURL(p), day.Orders, 100) }, embedded...)
		if len(day.Orders) < 10_000 { // It takes two syncs of the disk for each message.
			way("nats", func(p *process) { publish(b, embeddedURL(p), day.Orders, 1) }, embedded...)
		}
		// This one syncs as nats-server does by default, every two minutes.
		server, err := broker.Open(broker.Options{Dir: b.TempDir(), Scratch: true, Logger: zap.NewNop()})
		must(b, err)
		defer server.Close()
		way("nats-own", func(*process) { publish(b, server.EmbeddedURL(), day.Orders, 1) }, "--nats", server.EmbeddedURL())
	})
}

// BenchmarkServeReads times what clients ask at 10:00 on a day, and then a restart after a kill.
func BenchmarkServeReads(b *testing.B) {
	eachSize(b, func(b *testing.B, dir string, day *freight.Day) {
		p, order := serve(b, dir, stilled...), day.Orders[len(day.Orders)/2].ID
		must(b, p.Call(b.Context(), "POST /v1/orders", day.Orders, nil))
		must(b, p.Call(b.Context(), "POST /v1/clock", map[string]float64{"to": 600}, nil))
		for name, paths := range map[string]string{
			"order": "orders/" + order, "why": "orders/" + order + "/why", "list": "orders", "trucks": "trucks", "status": "status",
			"events": "events?after=0&wait=false", "export": "days/today/plan", "backup": "backup",
			"dashboard": "status timeline trucks orders?at_risk=true&limit=200 orders?limit=200 policies notices",
		} {
			clocked(b, name, 3, func() {
				for path := range strings.FieldsSeq(paths) {
					if answer := p.text("/v1/" + path); strings.HasPrefix(answer, `{"title"`) {
						b.Fatal(answer)
					}
				}
			})
		}
		p.kill()
		clocked(b, "restart", 1, func() { serve(b, dir, stilled...).status() })
	})
}
