//go:build unix

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/x509"
	"encoding/pem"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go/jetstream"
	"go.uber.org/zap"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/broker"
	"github.com/dray-fleet/dray/internal/eventaudit"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/feed"
	"github.com/dray-fleet/dray/sim"
)

var (
	binary = flag.String("dray", "dray", "the `program` that the service's tests start; by default the tests' own copy")
	kills  = flag.Int("kills", 3, "how many times the service is killed under load")
)

func must(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

// A process is a running dray serve.
type process struct {
	*feed.Client
	tb  testing.TB
	cmd *exec.Cmd
	// preamble is what it wrote before its address.
	preamble string
	// log has what it wrote after its address, once logged is closed.
	log    bytes.Buffer
	logged chan struct{}
}

// serve starts the service in a folder, and returns once it answers.
func serve(tb testing.TB, dir string, args ...string) *process {
	tb.Helper()
	p := &process{tb: tb, cmd: exec.Command(*binary, append([]string{"serve", "--listen", "127.0.0.1:0"}, args...)...), logged: make(chan struct{})}
	p.cmd.Dir = dir
	stderr, err := p.cmd.StderrPipe()
	must(tb, cmp.Or(err, p.cmd.Start()))
	tb.Cleanup(p.kill)
	lines := bufio.NewReader(stderr)
	for p.Client == nil {
		line, err := lines.ReadString('\n')
		if _, url, ok := strings.Cut(line, "the API are at "); ok {
			p.Client = &feed.Client{URL: strings.TrimSpace(url), HTTP: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 128}}}
		} else if p.preamble += line; err != nil {
			close(p.logged)
			tb.Fatalf("the service did not start: %s", p.preamble)
		}
	}
	go func() {
		defer close(p.logged)
		_, _ = io.Copy(&p.log, lines) // It ends with the process.
	}()
	return p
}

func (p *process) end(signal os.Signal) error {
	_ = p.cmd.Process.Signal(signal) // It may have ended already.
	<-p.logged
	return p.cmd.Wait()
}

func (p *process) kill() { _ = p.end(os.Kill) }

func (p *process) stop() {
	p.tb.Helper()
	if err := p.end(syscall.SIGTERM); err != nil {
		p.tb.Fatalf("on SIGTERM: %v\n%s", err, &p.log)
	}
}

func (p *process) status() (status live.Status) {
	p.tb.Helper()
	must(p.tb, p.Call(p.tb.Context(), "GET /v1/status", nil, &status))
	return status
}

func (p *process) text(path string) string {
	p.tb.Helper()
	response, err := p.HTTP.Get(p.URL + path)
	must(p.tb, err)
	text, err := io.ReadAll(response.Body)
	must(p.tb, cmp.Or(err, response.Body.Close()))
	return string(text)
}

// await polls until something is so.
func await(tb testing.TB, what string, so func() bool) {
	tb.Helper()
	for giveUp := time.Now().Add(5 * time.Minute); !so(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(giveUp) {
			tb.Fatal("gave up waiting until ", what)
		}
	}
}

// fleetIn generates a day, and writes its fleet as fleet.json in a new folder.
func fleetIn(tb testing.TB, scenario sim.Scenario) (dir string, day *freight.Day) {
	day, err := scenario.Generate(1)
	must(tb, err)
	fleet, dir := *day, tb.TempDir()
	fleet.Orders = nil
	var text bytes.Buffer
	must(tb, dayfile.Write(&text, &fleet))
	must(tb, os.WriteFile(filepath.Join(dir, "fleet.json"), text.Bytes(), 0o600))
	return dir, day
}

// A siege posts orders over HTTP and NATS, and remembers those that were acknowledged.
type siege struct {
	orders []freight.Order
	nats   *broker.Broker

	mutex        sync.Mutex
	acknowledged []string
	// unsure has each client's order whose answer never came.
	unsure [8]*freight.Order
}

func (s *siege) press(ctx context.Context, p *process, client, round int) {
	for i := 0; ctx.Err() == nil; i++ {
		order := s.unsure[client]
		if order == nil {
			order = new(s.orders[rand.IntN(len(s.orders))])
			order.ID = fmt.Sprintf("%d-%d-%d", round, client, i)
		}
		text, err := json.Marshal(order)
		if s.unsure[client] = order; client == 0 && err == nil {
			_, err = s.nats.Publish(ctx, "dray.orders", text)
		} else if err == nil {
			err = p.Call(ctx, "POST /v1/orders", order, nil)
		}
		if err != nil {
			return
		}
		s.mutex.Lock()
		s.acknowledged, s.unsure[client] = append(s.acknowledged, order.ID), nil
		s.mutex.Unlock()
		time.Sleep(rand.N(40 * time.Millisecond))
	}
}

func TestKillsLoseNoOrderAndAwardNoneTwice(t *testing.T) {
	t.Parallel()
	dir, day := fleetIn(t, sim.Scenario{Number: 4})
	server, err := broker.Open(broker.Options{Dir: t.TempDir(), Logger: zap.NewNop()})
	must(t, err)
	defer server.Close()
	_, err = server.CreateStream(t.Context(), jetstream.StreamConfig{Name: "ORDERS", Subjects: []string{"dray.orders"}})
	must(t, err)
	// So short a memory of what it has had leaves it to the service to publish each award once.
	awards, err := server.CreateStream(t.Context(), jetstream.StreamConfig{Name: "AWARDS", Subjects: []string{"dray.awards"}, Duplicates: 100 * time.Millisecond})
	must(t, err)
	// The clock passes midnight every few seconds, so dates end under load too.
	start := func(round int) *process {
		market := [][]string{{"--market", "auction"}, {"--market", "first-free"}, {"--rounds", "1"}}[round%3]
		return serve(t, dir, append(market, "--fleet", "fleet.json", "--data", "data", "--speed", "40000", "--nats", server.EmbeddedURL())...)
	}

	s := &siege{orders: day.Orders, nats: server}
	var seen []string
	for round := range *kills {
		p := start(round)
		ctx, cancel := context.WithCancel(t.Context())
		var clients sync.WaitGroup
		for client := range s.unsure {
			clients.Go(func() { s.press(ctx, p, client, round) })
		}
		clients.Go(func() { seen = append(seen, p.watch(ctx, len(seen), nil)...) })
		time.Sleep(50*time.Millisecond + rand.N(300*time.Millisecond))
		p.kill()
		cancel()
		clients.Wait()
	}

	p := start(1)
	await(t, "NATS has no more orders", func() bool {
		consumer, err := server.Consumer(t.Context(), "ORDERS", "dray")
		return err == nil && consumer.CachedInfo().NumPending == 0 && consumer.CachedInfo().NumAckPending == 0
	})
	await(t, "all work is done", func() bool {
		n := p.status().Orders
		return n[desk.Open]+n[desk.Tentative]+n[desk.Published]+n[desk.Started] == 0
	})
	stream := p.text("/v1/events?after=0&wait=false")
	events, err := eventaudit.Parse[eventaudit.Event](stream)
	last, broken := eventaudit.Check(events)
	must(t, cmp.Or(err, broken))
	for _, id := range s.acknowledged {
		if last[id] != "done" {
			t.Errorf("order %s was acknowledged, and is %q", id, last[id])
		}
	}
	// Whatever a client was told before a kill must be what the journal says after all of them.
	for i, event := range regexp.MustCompile(`(?m)^data: (.*)$`).FindAllStringSubmatch(stream, len(seen)) {
		if event[1] != seen[i] {
			t.Fatalf("a client saw %s, and the journal has %s", seen[i], event[1])
		}
	}
	checkPublished(t, awards, events)
	p.stop()
	t.Logf("%d kills, %d orders acknowledged, %d done, %d events of which %d were seen before a kill", *kills, len(s.acknowledged), len(last), len(events), len(seen))
}

// watch returns the events after a number until the stream ends, and shows each to any onlooker.
func (p *process) watch(ctx context.Context, after int, onlooker func(string)) (events []string) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, p.URL+"/v1/events", nil)
	request.Header.Set("Last-Event-ID", fmt.Sprint(after))
	response, err := p.HTTP.Do(request)
	if err != nil {
		return nil
	}
	defer response.Body.Close() //nolint:errcheck // It was only read.
	for lines := bufio.NewReader(response.Body); ; {
		line, err := lines.ReadString('\n')
		if err != nil {
			return events
		}
		if event, ok := strings.CutPrefix(strings.TrimSpace(line), "data: "); ok && onlooker != nil {
			onlooker(event)
		} else if ok {
			events = append(events, event)
		}
	}
}

// checkPublished demands that a stream has each award and revocation once, in order.
func checkPublished(t *testing.T, stream jetstream.Stream, events []eventaudit.Event) {
	consumer, err := stream.OrderedConsumer(t.Context(), jetstream.OrderedConsumerConfig{})
	must(t, err)
	messages, err := consumer.Messages()
	must(t, err)
	defer messages.Stop()
	count := uint64(0)
	for _, e := range events {
		if e.Event != "published" && e.Event != "revoked" {
			continue
		}
		message, err := messages.Next(jetstream.NextMaxWait(time.Minute))
		must(t, err)
		if count++; !bytes.HasPrefix(message.Data(), fmt.Appendf(nil, `{"number":%d,`, e.Number)) {
			t.Fatalf("NATS has %s in place of %+v", message.Data(), e)
		}
	}
	if info, err := stream.Info(t.Context()); err != nil || info.State.Msgs != count {
		t.Errorf("NATS has more than the %d awards: %+v, %v", count, info, err)
	}
}

func TestTLSAndATokenKeepSecretsOutOfTheLog(t *testing.T) {
	t.Parallel()
	const token = "a-token-that-must-stay-secret"
	dir, lender := t.TempDir(), httptest.NewTLSServer(nil) // It has a certificate, and a client that trusts it.
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	must(t, err)
	for name, text := range map[string][]byte{
		"cert":  pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		"key":   pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
		"token": []byte(token + "\n"),
	} {
		must(t, os.WriteFile(filepath.Join(dir, name), text, 0o600))
	}
	p := serve(t, dir, "--demo", "--data", "data", "--tls-cert", "cert", "--tls-key", "key", "--token-file", "token", "--log-level", "debug", "--nats", "embedded", "--nats-listen", "127.0.0.1:0")
	if p.HTTP = lender.Client(); !strings.HasPrefix(p.URL, "https:") || !strings.Contains(p.text("/v1/status?token="+token), `"status":401`) {
		t.Errorf("%s lets a stranger in", p.URL)
	}
	p.Token = token
	await(t, "the demonstration has awards", func() bool { n := p.status().Orders; return n[desk.Published]+n[desk.Started] > 0 })

	second := exec.Command(*binary, "serve", "--demo", "--data", filepath.Join(dir, "data"), "--listen", "127.0.0.1:0")
	if said, _ := second.CombinedOutput(); !bytes.Contains(said, []byte("another dray is using")) {
		t.Errorf("a second process said %s", said)
	}
	if p.stop(); strings.Contains(p.log.String(), token) || !strings.Contains(p.log.String(), "GET /v1/status") {
		t.Errorf("the log is %s", &p.log)
	}
}

// TestTheServiceGuidesCommandsRun runs each page's sh blocks from the top. A line that ends in "# TEXT" must print that.
func TestTheServiceGuidesCommandsRun(t *testing.T) {
	for _, page := range []string{"service.md", "operations.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			guide, err := os.ReadFile("../../docs/" + page)
			must(t, err)
			dir, curls := t.TempDir(), 0
			var p *process
			for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(string(guide), -1) {
				for _, command := range regexp.MustCompile(`(?m)^\S.*(\n .*)*`).FindAllString(block[1], -1) {
					if args, ok := strings.CutPrefix(command, "dray serve "); ok {
						if p != nil {
							p.stop()
						}
						p = serve(t, dir, strings.Fields(strings.Replace(args, "--nats embedded", "--nats embedded --nats-listen 127.0.0.1:0", 1))...)
						continue
					}
					curls += strings.Count(command, "curl ")
					shell := exec.Command("sh", "-ec", `curl() { command curl -sS --fail-with-body --noproxy '*' "$@"; }; `+p.redirect(command))
					shell.Dir = dir
					said, err := shell.CombinedOutput()
					if _, want, _ := strings.Cut(command, "  # "); err != nil || !bytes.Contains(said, []byte(strings.TrimSpace(want))) {
						t.Fatalf("%s\ngave %v: %.2000s", command, err, said)
					}
				}
			}
			if p.stop(); curls != len(regexp.MustCompile(`curl\b`).FindAll(guide, -1)) {
				t.Errorf("only %d of the page's curl lines were run", curls)
			}
		})
	}
}

// redirect points a command at the process, in place of the default address.
func (p *process) redirect(command string) string {
	if p == nil {
		return command
	}
	return strings.NewReplacer("localhost:8080", p.URL, "dray feed ", "dray feed --to "+p.URL+" ").Replace(command)
}
