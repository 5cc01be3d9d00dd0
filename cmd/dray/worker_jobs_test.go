//go:build unix

package main

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/dray-fleet/dray/internal/broker"
	"github.com/dray-fleet/dray/internal/certs"
	"github.com/dray-fleet/dray/internal/nn"
)

// A machine is a dray with one thread, and a folder of its own for its log and temporary files.
type machine struct {
	*exec.Cmd
	t   *testing.T
	tmp string
}

func startMachine(t *testing.T, dir, args string, env ...string) *machine {
	t.Helper()
	m := &machine{exec.Command(*binary, strings.Fields(args)...), t, t.TempDir()}
	log, err := os.Create(filepath.Join(m.tmp, "log"))
	must(t, err)
	m.Dir, m.Stderr, m.Env = dir, log, append(append(os.Environ(), "TMPDIR="+m.tmp, "GOMAXPROCS=1", "DRAY_BUILD=one"), env...)
	must(t, errors.Join(m.Start(), log.Close()))
	t.Cleanup(func() { _, _ = m.Process.Kill(), m.Wait() }) // It may have ended already.
	return m
}

// startJobWorker starts a worker in an empty folder, where a study's relative paths lead nowhere.
func startJobWorker(t *testing.T, args string, env ...string) *machine {
	t.Helper()
	return startMachine(t, t.TempDir(), "worker --jobs "+args, env...)
}

func (m *machine) log() string {
	text, err := os.ReadFile(filepath.Join(m.tmp, "log"))
	must(m.t, err)
	return string(text)
}

// says waits for a pattern in the log, and returns its last group.
func (m *machine) says(pattern string) string {
	m.t.Helper()
	for giveUp := time.Now().Add(2 * time.Minute); time.Now().Before(giveUp); time.Sleep(20 * time.Millisecond) {
		if found := regexp.MustCompile(pattern).FindStringSubmatch(m.log()); found != nil {
			return found[len(found)-1]
		}
	}
	m.t.Fatalf("it never said %q:\n%s", pattern, m.log())
	return ""
}

func (m *machine) url() string { return m.says(`--jobs (nats://\S+)\s`) }

func (m *machine) succeeds() {
	m.t.Helper()
	if err := m.Wait(); err != nil {
		m.t.Fatalf("%v:\n%s", err, m.log())
	}
}

func glob(t *testing.T, path ...string) []string {
	found, err := filepath.Glob(filepath.Join(path...))
	must(t, err)
	return found
}

// freezeInJob stops a worker at a moment when it has a job, with some file in that job's folder.
func (m *machine) freezeInJob(file string) {
	m.t.Helper()
	holds := func() bool { return len(glob(m.t, m.tmp, "dray-worker-*", "*", "job-*", file)) > 0 }
	for giveUp := time.Now().Add(2 * time.Minute); time.Now().Before(giveUp); time.Sleep(2 * time.Millisecond) {
		if holds() {
			must(m.t, m.Process.Signal(syscall.SIGSTOP))
			if holds() {
				return
			}
			must(m.t, m.Process.Signal(syscall.SIGCONT))
		}
	}
	m.t.Fatalf("it never had a job:\n%s", m.log())
}

// studyIn writes study.toml in a new folder, beside a file of every kind that a job can read.
func studyIn(t *testing.T, study string) string {
	dir := t.TempDir()
	for name, from := range map[string]string{"mine.safetensors": "policy/weights/q.safetensors", "foresight.json": "schedule/foresight.json"} {
		data, err := os.ReadFile(filepath.Join("..", "..", from))
		must(t, errors.Join(err, os.WriteFile(filepath.Join(dir, name), data, 0o600)))
	}
	day, err := exec.Command(*binary, "generate", "--scenario", "1").Output()
	must(t, errors.Join(err, os.WriteFile(filepath.Join(dir, "day.json"), day, 0o600), os.WriteFile(filepath.Join(dir, "study.toml"), []byte(study), 0o600)))
	return dir
}

// sameResults compares two studies' tables and weights, and returns how many files those were.
func sameResults(t *testing.T, dir, one, other string) int {
	t.Helper()
	files := append(glob(t, dir, one, "*.csv"), glob(t, dir, one, "jobs", "*", "*.safetensors")...)
	for _, path := range files {
		want, err := os.ReadFile(path)
		must(t, err)
		got, err := os.ReadFile(filepath.Join(dir, other, strings.TrimPrefix(path, filepath.Join(dir, one))))
		if err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s differs: %v", path, err)
		}
	}
	return len(files)
}

const everyKindOfJob = `
seeds = 2
test_days = 2
policies = ["mine.safetensors", ["closest", "port=mine.safetensors"], 'exec:bidder {\"action\":0}']
rivals = {markets = "trade rounds=0.2 foresight=foresight.json"}
days = [{name = "drawn", scenario = 1}, {name = "sampled", history = "day.json"}, {name = "file", files = "day.json"}]
train = {episodes = 400, evaluation_days = 2, vary = [{name = "a", days = "drawn"}, {name = "b", days = "sampled"}]}
`

func TestWorkersGiveOneMachinesResultsThoughSomeDieOrFreeze(t *testing.T) {
	t.Parallel()
	dir := studyIn(t, everyKindOfJob)
	startMachine(t, dir, "experiment study.toml --out alone").succeeds()

	study := startMachine(t, dir, "experiment study.toml --out spread --nats-listen 127.0.0.1:0 --threads 0 --lease 2s")
	frozen := startJobWorker(t, study.url())
	frozen.freezeInJob("")
	killed := startJobWorker(t, study.url())
	killed.freezeInJob("")
	must(t, killed.Process.Kill())
	last := startJobWorker(t, study.url())
	study.says("lost a job")
	must(t, frozen.Process.Signal(syscall.SIGCONT))
	study.succeeds()
	if files := sameResults(t, dir, "alone", "spread"); files != 5+2*4 {
		t.Errorf("%d files were compared", files)
	}
	must(t, last.Process.Signal(syscall.SIGTERM))
	last.succeeds()
	if left := append(glob(t, last.tmp, "dray-*"), glob(t, study.tmp, "dray-*")...); len(left) > 0 {
		t.Errorf("%v are left", left)
	}
}

func TestATrainingRunsPlaceTravels(t *testing.T) {
	t.Parallel()
	dir := studyIn(t, "test_days = 1\ndays.scenario = 1\ntrain.episodes = 10_000_000")
	study := startMachine(t, dir, "experiment study.toml --out out --nats-listen 127.0.0.1:0 --threads 0")
	first := startJobWorker(t, study.url()+" --threads 2")
	first.says("takes up to 2 jobs at once")
	await(t, "only the training run is left", func() bool {
		done := len(glob(t, dir, "out", "jobs", "*", "outcome.json"))
		return done > 0 && done == len(glob(t, dir, "out", "jobs", "*"))-1
	})
	await(t, "the worker has only that", func() bool { return len(glob(t, first.tmp, "dray-worker-*", "*", "job-*")) == 1 })
	first.freezeInJob("")
	must(t, errors.Join(first.Process.Signal(syscall.SIGTERM), first.Process.Signal(syscall.SIGCONT)))
	first.succeeds()
	startJobWorker(t, study.url()).freezeInJob("checkpoint")
	must(t, study.Process.Signal(syscall.SIGINT))
	if _ = study.Wait(); len(glob(t, dir, "out", "jobs", "*", "checkpoint")) != 1 {
		t.Errorf("the checkpoint did not come home:\n%s", study.log())
	}
}

func TestOnlyWorkersWithCertificatesAndTheSameBitsGetJobs(t *testing.T) {
	t.Parallel()
	dir, other := studyIn(t, "test_days = 2\ndays.scenario = 1"), t.TempDir()
	for _, folder := range []string{dir, other} {
		_, err := certs.Issue(folder, []string{"north"}, 1)
		must(t, err)
	}
	study := startMachine(t, dir, "experiment study.toml --out out --nats-listen 127.0.0.1:0 --threads 0 --identity board.pem")
	url := study.url()
	startJobWorker(t, url).says("cannot reach the NATS server.*certificate")
	startJobWorker(t, url+" --identity "+certs.File(other, "north")).says("cannot reach the NATS server.*certificate")

	url += " --identity " + certs.File(dir, "north")
	startJobWorker(t, url, "DRAY_BUILD=another").says(`is refused: .*"another".*same binary`)
	study.says(`worker "north/\d+" is refused: .*same binary`)
	if nn.Kernel() != "portable" {
		startJobWorker(t, url+" --kernel portable").says(`is refused: .*"portable"; give both a --kernel`)
	}
	startJobWorker(t, url)
	study.succeeds()
	if log := study.log(); strings.Count(log, "has joined") != 1 || !strings.Contains(log, "did 2 jobs") {
		t.Errorf("one worker should have done it all:\n%s", log)
	}
}

func TestAUsersServerCarriesStudiesAndKeepsNothing(t *testing.T) {
	t.Parallel()
	server, err := broker.Open(broker.Options{Dir: t.TempDir(), Token: "secret", Scratch: true, Logger: zap.NewNop()})
	must(t, err)
	defer server.Close()
	dir, url := studyIn(t, ""), strings.Replace(server.EmbeddedURL(), "//", "//secret@", 1)
	const compare = "compare day.json --policy mine.safetensors --out "
	startMachine(t, dir, compare+"alone").succeeds()
	startMachine(t, dir, compare+"workerless --nats "+url).succeeds()
	worker := startJobWorker(t, url)
	first, second := startMachine(t, dir, compare+"first --threads 0 --nats "+url), startMachine(t, dir, compare+"second --threads 0 --nats "+url)
	first.succeeds()
	second.succeeds()
	for _, out := range []string{"workerless", "first", "second"} {
		if sameResults(t, dir, "alone", out) == 0 {
			t.Error("nothing was compared")
		}
	}
	if account, err := server.AccountInfo(t.Context()); err != nil || account.Streams > 0 {
		t.Errorf("the server has %+v: %v", account, err)
	}
	if log := first.log() + worker.log(); strings.Contains(log, "secret") {
		t.Errorf("the token is in the log:\n%s", log)
	}
}

func TestJobQueuesRefuseBadFlags(t *testing.T) {
	t.Parallel()
	for args, want := range map[string]string{
		"compare --scenario 1 --nats-listen 0.0.0.0:0":                             "needs --identity",
		"compare --scenario 1 --nats-listen :0":                                    "needs --identity",
		"compare --scenario 1 --nats nats://0.0.0.0:0":                             "needs --identity",
		"worker --jobs nats://127.0.0.1:0,nats://0.0.0.0:0":                        "needs --identity",
		"worker --jobs somewhere":                                                  "must be like nats://",
		"compare --scenario 1 --nats-listen 127.0.0.1":                             "must be like 127.0.0.1:4222",
		"compare --scenario 1 --nats-listen 127.0.0.1:0 --nats nats://127.0.0.1:0": "is for the embedded server",
		"compare --scenario 1 --nats-listen 127.0.0.1:0 --lease 1ms":               "at least 1s",
		"compare --scenario 1 --lease 5s":                                          "apply only with",
	} {
		m := startMachine(t, t.TempDir(), args)
		if _ = m.Wait(); m.ProcessState.ExitCode() != 2 || !strings.Contains(m.log(), want) {
			t.Errorf("%s: %v: %s", args, m.ProcessState, m.log())
		}
	}
}
