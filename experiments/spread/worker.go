package spread

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// A Worker does the jobs of every study on a server.
type Worker struct {
	// Name is what studies call it.
	Name    string
	Threads int
	// Say is told of studies that come, and of jobs given up. It must be safe for concurrent use.
	Say func(format string, args ...any)

	js      jetstream.JetStream
	flavour Flavour
	mutex   sync.Mutex
	studies map[string]*answer
}

// An answer is a study's latest.
type answer struct {
	greeting
	at      time.Time
	refused bool
}

// plainName matches the ids, keys and hashes that go into subjects and paths.
var plainName = regexp.MustCompile(`^[A-Za-z0-9]{1,64}$`)

// Run works until the context ends, and then gives back the jobs in hand.
func (w *Worker) Run(ctx context.Context, js jetstream.JetStream) (err error) {
	if w.flavour, err = thisFlavour(); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "dray-worker-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	w.js, w.studies = js, map[string]*answer{}
	answers, err := js.Conn().Subscribe(js.Conn().NewInbox(), w.hear)
	if err != nil {
		return err
	}
	defer answers.Unsubscribe() //nolint:errcheck // it fails only once the connection has gone
	var threads sync.WaitGroup
	for i := range w.Threads {
		threads.Go(func() { w.work(ctx, filepath.Join(dir, fmt.Sprint(i))) })
	}
	for going := true; going; going = pause(ctx, pulse) {
		if js.Conn().IsConnected() {
			_ = js.Conn().PublishRequest(callSubject, answers.Subject, encode(greeting{Name: w.Name, Flavour: w.flavour}))
		}
	}
	threads.Wait()
	return nil
}

func (w *Worker) hear(message *nats.Msg) {
	a := &answer{at: time.Now()}
	if json.Unmarshal(message.Data, &a.greeting) != nil || !plainName.MatchString(a.Name) {
		return
	}
	err := mismatch(a.Flavour, w.flavour)
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if a.refused = err != nil; w.studies[a.Name] == nil && a.refused {
		w.Say("study %s is refused: %v", a.Name, err)
	} else if w.studies[a.Name] == nil {
		w.Say("joined study %s", a.Name)
	}
	w.studies[a.Name] = a
}

// live returns the studies to work for, in random order.
func (w *Worker) live() []*answer {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	maps.DeleteFunc(w.studies, func(_ string, a *answer) bool { return time.Since(a.at) > time.Hour })
	live := slices.DeleteFunc(slices.Collect(maps.Values(w.studies)), func(a *answer) bool { return a.refused || time.Since(a.at) > 3*pulse })
	rand.Shuffle(len(live), func(i, j int) { live[i], live[j] = live[j], live[i] })
	return live
}

// work is one thread. It stays with a study while that has tickets, and keeps its files only so long.
func (w *Worker) work(ctx context.Context, dir string) {
	for pause(ctx, pulse/10) {
		for _, study := range w.live() {
			tickets, err := w.js.Consumer(ctx, streamName(study.Name), consumer)
			if err != nil {
				continue // it has ended
			}
			objects, err := w.js.ObjectStore(ctx, bucketName(study.Name))
			for err == nil && ctx.Err() == nil {
				message := take(ctx, tickets)
				if message == nil {
					break
				}
				a := attempt{Worker: w, study: study.greeting, store: store{objects}, dir: dir, message: message}
				if err = a.run(ctx); err != nil && ctx.Err() == nil {
					w.Say("gave up a job of study %s: %v", study.Name, err)
					pause(ctx, study.lease()/renewals) // so that another takes it
				}
			}
			_ = os.RemoveAll(dir) // Run tries again.
		}
	}
}
