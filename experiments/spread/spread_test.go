package spread

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/dray-fleet/dray/experiments"
	"github.com/dray-fleet/dray/internal/broker"
	"github.com/dray-fleet/dray/sim"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newQueue returns a queue without threads of its own, and a function that starts a worker for it.
func newQueue(t *testing.T) (q *Queue, startWorker func()) {
	server, err := broker.Open(broker.Options{Dir: t.TempDir(), Scratch: true, Logger: zap.NewNop()})
	must(t, err)
	t.Cleanup(server.Close)
	q, err = Open(t.Context(), server, Options{Lease: MinLease, Say: t.Logf})
	must(t, err)
	var workers sync.WaitGroup
	t.Cleanup(func() {
		workers.Wait()
		_ = q.Close() // A test may have removed the stream.
	})
	return q, func() {
		workers.Go(func() {
			if err := (&Worker{Name: "w", Threads: 1, Say: t.Logf}).Run(t.Context(), server); err != nil {
				t.Error(err)
			}
		})
	}
}

func aTest() *experiments.Test {
	return &experiments.Test{Days: sim.Days{Scenario: sim.Scenario{Number: 1}}, Seeds: []uint64{0}, Market: "first-free", Policy: experiments.Fixed{"closest"}}
}

func TestAWorkerRunsNoProgramAndOpensNoFileThatATicketNames(t *testing.T) {
	q, startWorker := newQueue(t)
	startWorker()
	marker := filepath.Join(t.TempDir(), "marker")
	for i, c := range []struct {
		want   string
		change func(*experiments.Test)
	}{
		{"is a program", func(j *experiments.Test) { j.Policy = experiments.Fixed{"exec:touch " + marker} }},
		{"is a program", func(j *experiments.Test) { j.Policy = experiments.Fixed{"closest", "PORT=exec:touch " + marker} }},
		{"not one of its study's files", func(j *experiments.Test) { j.Policy = experiments.Fixed{marker} }},
		{"not one of its study's files", func(j *experiments.Test) { j.Files = []string{"../day.json"} }},
		{"not one of its study's files", func(j *experiments.Test) { j.Days.History = []string{marker} }},
		{"not one of its study's files", func(j *experiments.Test) { j.Foresight = marker }},
		{"names a foresight", func(j *experiments.Test) { j.Market = "trade foresight=" + marker }},
		{"weights is", func(j *experiments.Test) { j.Weights = "../best" }},
		{"not what the study meant", func(*experiments.Test) {}},
	} {
		forged := ticket{Key: strings.Repeat("a", i+1), Job: experiments.Job{Test: aTest()}}
		c.change(forged.Job.Test)
		p := &pending{last: make(chan report, 1)}
		q.mutex.Lock()
		q.pending[forged.Key] = p
		q.mutex.Unlock()
		_, err := q.js.Publish(t.Context(), ticketSubject(q.greeting.Name), encode(forged))
		must(t, err)
		if r := <-p.last; !strings.Contains(r.Error, c.want) {
			t.Errorf("%+v gave %+v", *forged.Job.Test, r)
		}
	}
	if _, err := os.Stat(marker); err == nil {
		t.Error("the program ran")
	}
}

// submit queues a job, and returns a function that waits for its error.
func submit(t *testing.T, q *Queue, files ...string) (wait func() error) {
	job := experiments.Job{Test: aTest()}
	if files != nil {
		job.Test.Days, job.Test.Seeds, job.Test.Files = sim.Days{}, nil, files
	}
	key, err := job.Key()
	must(t, err)
	dir, queued, done := t.TempDir(), make(chan struct{}), make(chan error, 1)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	go func() {
		defer cancel()
		once := sync.OnceFunc(func() { close(queued) })
		defer once()
		_, err := q.Do(ctx, job, key, dir, func(float64) { once() })
		done <- err
	}()
	<-queued
	return func() error { return <-done }
}

func TestAJobThatIsLostAgainAndAgainFailsItsStudy(t *testing.T) {
	q, startWorker := newQueue(t)
	wait := submit(t, q)
	tickets, err := q.js.Consumer(t.Context(), streamName(q.greeting.Name), consumer)
	must(t, err)
	for range mostTries {
		message, err := tickets.Next()
		must(t, err)
		must(t, message.Nak())
	}
	startWorker()
	if err := wait(); err == nil || !strings.Contains(err.Error(), "10 workers have lost the job") {
		t.Errorf("got %v", err)
	}
}

func TestAStudyFailsIfTheServerLosesItsQueue(t *testing.T) {
	q, _ := newQueue(t)
	wait := submit(t, q)
	must(t, q.js.DeleteStream(t.Context(), streamName(q.greeting.Name)))
	if err := wait(); err == nil || !strings.Contains(err.Error(), "lost the job queue") {
		t.Errorf("got %v", err)
	}
}

func TestAJobThatTheServerLosesIsDoneAllTheSame(t *testing.T) {
	day := filepath.Join(t.TempDir(), "day.json")
	must(t, os.WriteFile(day, []byte(`{"version": 1, "orders": [],
		"trucks": [{"id": "T1", "type": "region", "start": 360, "home": {"lat": 51.6, "lon": 5.5, "zone": "region"}}]}`), 0o600))
	for name, lose := range map[string]func(context.Context, *Queue) error{
		"its ticket":   func(ctx context.Context, q *Queue) error { return q.stream.Purge(ctx) },
		"the consumer": func(ctx context.Context, q *Queue) error { return q.stream.DeleteConsumer(ctx, consumer) },
		"its ticket and its files": func(ctx context.Context, q *Queue) error {
			return errors.Join(q.stream.Purge(ctx), q.store.objects.Delete(ctx, q.sent[day]))
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			q, startWorker := newQueue(t)
			wait := submit(t, q, day)
			must(t, lose(t.Context(), q))
			startWorker()
			if must(t, wait()); q.Shares()["w"] != 1 {
				t.Errorf("the shares are %v", q.Shares())
			}
		})
	}
}
