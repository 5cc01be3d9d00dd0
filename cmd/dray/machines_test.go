//go:build linux

package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/certs"
	"github.com/dray-fleet/dray/internal/eventaudit"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/feed"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/sim"
)

var machines = flag.Bool("machines", false, "try every fault on workers, with a partition and against the clock; needs an empty network namespace")

// A child is a running dray whose standard error is followed.
type child struct {
	*exec.Cmd
	t      testing.TB
	stdout bytes.Buffer
	lines  chan string
	said   strings.Builder
}

func launch(t testing.TB, dir string, prepare func(*exec.Cmd), args ...string) *child {
	t.Helper()
	c := &child{Cmd: exec.Command(*binary, args...), t: t, lines: make(chan string, 1024)}
	if c.Dir, c.Stdout = dir, &c.stdout; prepare != nil {
		prepare(c.Cmd)
	}
	stderr, err := c.StderrPipe()
	must(t, cmp.Or(err, c.Start()))
	go func() {
		defer close(c.lines)
		for lines := bufio.NewScanner(stderr); lines.Scan(); {
			c.lines <- lines.Text()
		}
	}()
	t.Cleanup(func() {
		_ = c.Process.Kill() // It may have ended already.
		c.exit()
	})
	return c
}

// says waits for a line with some words in it, and returns what follows them.
func (c *child) says(words string) string {
	c.t.Helper()
	if _, test := c.t.(*testing.T); test {
		defer time.AfterFunc(2*time.Minute, func() { _ = c.Process.Kill() }).Stop()
	}
	for line := range c.lines {
		c.said.WriteString(line + "\n")
		if _, rest, ok := strings.Cut(line, words); ok {
			return rest
		}
	}
	c.t.Fatalf("%v never said %q, but:\n%s", c.Args, words, &c.said)
	return ""
}

func (c *child) exit() int {
	for line := range c.lines {
		c.said.WriteString(line + "\n")
	}
	_ = c.Wait() // The status tells.
	return c.ProcessState.ExitCode()
}

func (c *child) output() []byte {
	c.t.Helper()
	if c.exit() != 0 {
		c.t.Fatalf("%v failed:\n%s", c.Args, &c.said)
	}
	return c.stdout.Bytes()
}

// siteFor writes a day, its fleet and certificates in a new folder.
func siteFor(t testing.TB, scenario sim.Scenario) (dir string, day *freight.Day) {
	dir, day = fleetIn(t, scenario)
	var text bytes.Buffer
	must(t, dayfile.Write(&text, day))
	must(t, os.WriteFile(filepath.Join(dir, "day.json"), text.Bytes(), 0o600))
	_, err := certs.Issue(dir, []string{"north", "south"}, 1)
	must(t, err)
	return dir, day
}

func TestTwoWorkersGiveTheOneProcessPlanAndStrangersAreRefused(t *testing.T) {
	t.Parallel()
	dir, day := siteFor(t, sim.Scenario{Number: 3})
	_, err := certs.Issue(filepath.Join(dir, "other"), []string{"north"}, 1)
	must(t, err)
	_, err = certs.Issue(dir, []string{"leaked"}, 1)
	must(t, cmp.Or(err, certs.Revoke(dir, []string{"leaked"})))
	address := "127.0.0.1:0"
	for i, name := range market.Names() {
		run := []string{"run", "day.json", "--json", "--market", name, "--disrupt", "noise=0.2,breakdowns=0.1,changes=0.1"}
		if name == market.Trading {
			run = append(run, "--rounds", "1")
		}
		board := launch(t, dir, nil, append(run, "--workers", "2", "--workers-listen", address, "--identity", "board.pem",
			"--carrier", "north="+day.Trucks[0].ID+","+day.Trucks[2].ID, "--bid-deadline", "1m")...)
		if address = board.says("workers can join at "); i == 0 {
			for want, args := range map[string][]string{
				"the handshake failed":        nil,
				"signed by unknown authority": {"--identity", "other/north.pem"},
				"is not revoked":              {"--identity", "leaked.pem"},
				"belongs to worker north":     {"--identity", "south.pem", "--only-trucks", day.Trucks[0].ID},
			} {
				stranger := launch(t, dir, nil, append(args, "worker", "--join", address)...)
				if status := stranger.exit(); status != 2 || !strings.Contains(stranger.said.String(), want) {
					t.Errorf("%v: status %d, and\n%s", args, status, &stranger.said)
				}
			}
			// These two serve one board after another.
			launch(t, dir, nil, "worker", "--join", address, "--identity", "north.pem")
			launch(t, dir, nil, "worker", "--join", address, "--identity", "south.pem")
		}
		if !bytes.Equal(board.output(), launch(t, dir, nil, run...).output()) || strings.Contains(board.said.String(), "; 0 messages") {
			t.Errorf("under %s the plans differ, or the workers did nothing:\n%s", name, &board.said)
		}
	}
}

// A fault befalls the worker north, and is then undone.
type fault struct {
	name   string
	market string
	// carrier gives north trucks of its own.
	carrier bool
}

func (f fault) String() string { return fmt.Sprintf("%s,%s,carrier=%v", f.name, f.market, f.carrier) }

func eachFault(t *testing.T, quick []fault, test func(*testing.T, *trial)) {
	if *machines {
		if links, err := net.Interfaces(); err != nil || len(links) > 1 {
			t.Fatal("-machines changes the network, so it needs a namespace of its own: see make machines-faults")
		}
		ip(t, 0, "link set lo up")
		quick = nil
		for _, name := range []string{"kill", "freeze", "partition"} {
			for _, m := range market.Names() {
				quick = append(quick, fault{name, m, false}, fault{name, m, true})
			}
		}
	}
	for _, f := range quick {
		t.Run(f.String(), func(t *testing.T) {
			if !*machines {
				t.Parallel()
			}
			test(t, newTrial(t, f))
		})
	}
}

// ip runs the command of that name in a process's network namespace or, with 0, in the test's.
func ip(t *testing.T, pid int, commands ...string) {
	t.Helper()
	for _, command := range commands {
		args := append([]string{"ip"}, strings.Fields(command)...)
		if pid != 0 {
			args = append([]string{"nsenter", "--net", "--target", strconv.Itoa(pid)}, args...)
		}
		if said, err := exec.Command(args[0], args[1:]...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %v: %s", args, err, said)
		}
	}
}

// A trial is a board and two workers, one of which meets a fault.
type trial struct {
	fault
	t            *testing.T
	dir, address string
	day          *freight.Day
	board, north *child
}

func newTrial(t *testing.T, f fault) *trial {
	tr := &trial{fault: f, t: t, address: "127.0.0.1:0"}
	if tr.dir, tr.day = siteFor(t, sim.Scenario{Number: 3, Notice: new(120.0)}); *machines {
		tr.address = "0.0.0.0:0"
	}
	return tr
}

func (tr *trial) marketFlags() []string {
	if tr.market == market.Trading {
		return []string{"--market", tr.market, "--rounds", "1"}
	}
	return []string{"--market", tr.market}
}

func (tr *trial) startBoard(prepare func(*exec.Cmd), args ...string) {
	args = append(append(args, tr.marketFlags()...), "--workers", "2", "--workers-listen", tr.address, "--identity", "board.pem", "--workers-wait", "2m")
	if tr.carrier {
		args = append(args, "--carrier", fmt.Sprintf("north=%s,%s", tr.day.Trucks[0].ID, tr.day.Trucks[len(tr.day.Trucks)-1].ID))
	}
	tr.board = launch(tr.t, tr.dir, prepare, args...)
	tr.address = tr.board.says("workers can join at ")
}

func (tr *trial) worker(name, host string, prepare func(*exec.Cmd)) *child {
	_, port, err := net.SplitHostPort(tr.address)
	must(tr.t, err)
	return launch(tr.t, tr.dir, prepare, "worker", "--identity", name+".pem", "--join", net.JoinHostPort(host, port))
}

func (tr *trial) startWorkers() {
	tr.worker("south", "127.0.0.1", nil).says("joined the board")
	if tr.name != "partition" {
		tr.north = tr.worker("north", "127.0.0.1", nil)
	} else {
		tr.north = tr.worker("north", "192.0.2.1", func(c *exec.Cmd) { c.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET} })
		pid := tr.north.Process.Pid
		ip(tr.t, 0, fmt.Sprint("link add near type veth peer name far netns ", pid), "address add 192.0.2.1/30 dev near", "link set near up")
		ip(tr.t, pid, "address add 192.0.2.2/30 dev far", "link set far up")
		tr.t.Cleanup(func() { ip(tr.t, 0, "link delete near") })
	}
	tr.board.says("worker north has joined")
}

// suffer brings the fault about, waits until the market has gone on, and undoes it.
// Progress must return a number that grows as the market works.
func (tr *trial) suffer(progress func() int64, meanwhile func()) {
	goOn := func() {
		for was, giveUp := progress(), time.Now().Add(time.Minute); progress() == was; time.Sleep(5 * time.Millisecond) {
			if time.Now().After(giveUp) {
				tr.t.Fatalf("the market stands still:\n%s", &tr.board.said)
			}
		}
	}
	goOn()
	began, pid := time.Now(), tr.north.Process.Pid
	strike := map[string][2]func(){
		"kill":      {func() { must(tr.t, tr.north.Process.Kill()) }, func() { tr.north = tr.worker("north", "127.0.0.1", nil) }},
		"freeze":    {func() { must(tr.t, syscall.Kill(pid, syscall.SIGSTOP)) }, func() { must(tr.t, syscall.Kill(pid, syscall.SIGCONT)) }},
		"partition": {func() { ip(tr.t, pid, "link set far down") }, func() { ip(tr.t, pid, "link set far up") }},
	}[tr.name]
	strike[0]()
	why := tr.board.says("worker north is lost ")
	noticed := time.Since(began)
	goOn()
	resumed := time.Since(began)
	if *machines && resumed > 3*time.Second {
		tr.t.Error("bidding took over 3 s to resume")
	}
	meanwhile()
	strike[1]()
	tr.t.Logf("noticed after %.3f s, bidding after %.3f s %s", noticed.Seconds(), resumed.Seconds(), why)
}

func TestARunOutlastsItsWorkersFaults(t *testing.T) {
	eachFault(t, []fault{{"kill", market.Trading, false}, {"freeze", market.Auction, true}}, func(t *testing.T, tr *trial) {
		events, sink, err := os.Pipe()
		must(t, err)
		// The log comes in blocks, so bidding resumes somewhat sooner than it shows.
		tr.startBoard(func(c *exec.Cmd) { c.ExtraFiles = []*os.File{sink} }, "run", "day.json", "--json", "--events", "/dev/fd/3", "--speed", "6000")
		must(t, sink.Close())
		var bids atomic.Int64
		go func() {
			for lines := bufio.NewScanner(events); lines.Scan(); {
				if strings.Contains(lines.Text(), `"event":"bid"`) {
					bids.Add(1)
				}
			}
		}()
		tr.startWorkers()
		tr.suffer(bids.Load, func() {})
		text, plan := tr.board.output(), freight.Plan{}
		must(t, json.Unmarshal(text, &plan))
		done := map[string]bool{}
		for _, a := range plan.Assignments {
			done[a.Order] = true
		}
		if len(done) != len(tr.day.Orders) || len(plan.Assignments) != len(done) {
			t.Errorf("%d orders were done in %d trips, of %d", len(done), len(plan.Assignments), len(tr.day.Orders))
		}
		if !tr.carrier && !bytes.Equal(text, launch(t, tr.dir, nil, append(tr.marketFlags(), "run", "day.json", "--json")...).output()) {
			t.Error("the plan is not that of one process")
		}
	})
}

func TestAServiceOutlastsItsWorkersFaultsAndTheyItsRestart(t *testing.T) {
	eachFault(t, []fault{{"kill", market.Auction, true}, {"freeze", market.Trading, false}}, func(t *testing.T, tr *trial) {
		// Trucks work round the clock, and every few seconds a new date brings a new board.
		fleet, text := *tr.day, bytes.Buffer{}
		for i := range fleet.Trucks {
			fleet.Trucks[i].Start = 0
		}
		fleet.Orders = nil
		must(t, cmp.Or(dayfile.Write(&text, &fleet), os.WriteFile(filepath.Join(tr.dir, "fleet.json"), text.Bytes(), 0o600)))
		start := func() *process {
			tr.startBoard(nil, "serve", "--listen", "127.0.0.1:0", "--fleet", "fleet.json", "--data", "data", "--speed", "30000")
			return &process{tb: t, Client: &feed.Client{URL: tr.board.says("the API are at "), HTTP: &http.Client{}}}
		}
		p := start()
		tr.startWorkers()

		var awards atomic.Int64
		var clients sync.WaitGroup
		ctx, stop := context.WithCancel(t.Context())
		defer clients.Wait()
		defer stop()
		clients.Go(func() {
			p.watch(ctx, 0, func(event string) {
				if strings.Contains(event, `"event":"published"`) {
					awards.Add(1)
				}
			})
		})
		var posted []string
		post := func(ctx context.Context) {
			order := tr.day.Orders[len(posted)%len(tr.day.Orders)]
			order.ID, order.Earliest, order.Release = fmt.Sprint(len(posted), "-", time.Now().UnixNano()), 0, 0
			if p.Call(ctx, "POST /v1/orders", order, nil) == nil {
				posted = append(posted, order.ID)
			}
		}
		clients.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
				post(ctx)
			}
		})
		told := func(text string, only bool) {
			await(t, "the planner is told "+text, func() bool { return !only || strings.Contains(p.text("/v1/notices"), text) })
		}
		tr.suffer(awards.Load, func() {
			told("worker returns: "+fleet.Trucks[0].ID+", ", tr.carrier)
			if away := p.status().Unavailable; tr.carrier != (len(away) == 2) || tr.carrier != strings.Contains(p.text("/v1/trucks"), `"unavailable":true`) {
				t.Errorf("unavailable: %v", away)
			}
		})
		mended := time.Now()
		tr.board.says("worker north has joined")
		t.Logf("it was back %.3f s after the fault ended", time.Since(mended).Seconds())
		told("worker north is lost", true)
		told("has its worker again", tr.carrier)
		stop()
		clients.Wait()

		must(t, tr.board.Process.Kill())
		tr.board.exit()
		p = start()
		restarted := time.Now()
		post(t.Context()) // The market opens only when both workers are back.
		await(t, "all work is done", func() bool {
			n := p.status().Orders
			return n[desk.Open]+n[desk.Tentative]+n[desk.Published]+n[desk.Started] == 0
		})
		for strings.Count(tr.board.said.String(), "has joined") < 2 { // They may have come before the API did.
			tr.board.says("has joined")
		}
		t.Logf("after a restart, the workers were back and all work was done in %.3f s", time.Since(restarted).Seconds())
		events, err := eventaudit.Parse[eventaudit.Event](p.text("/v1/events?after=0&wait=false"))
		last, broken := eventaudit.Check(events)
		must(t, cmp.Or(err, broken))
		for _, id := range posted {
			if last[id] != "done" {
				t.Errorf("order %s is %q", id, last[id])
			}
		}
	})
}
