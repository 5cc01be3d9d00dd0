package spread

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dray-fleet/dray/experiments"
)

// fetchCheckpoint brings a worker's progress home, even as the study is interrupted. Without it the run only takes longer.
func (q *Queue) fetchCheckpoint(ctx context.Context, job experiments.Job, key, dir string) {
	if job.Portable() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 30*time.Second)
		defer cancel()
		_ = q.store.getFile(ctx, checkpointName(key), filepath.Join(dir, experiments.CheckpointFile))
	}
}

// A stub says where in the stream a ticket is.
type stub struct {
	sequence uint64
	id       string
}

// lost reports whether the stream is known to lack a ticket. One that has been set back may have another in its place.
func (q *Queue) lost(ctx context.Context, s stub) bool {
	message, err := q.stream.GetMsg(ctx, s.sequence)
	return errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && message.Header.Get(jetstream.MsgIDHeader) != s.id
}

// send stores what a job reads, and then publishes its ticket. If that is again, the server may have lost the files too.
func (q *Queue) send(ctx context.Context, job experiments.Job, key, dir string, again bool) (s stub, err error) {
	q.sending.Lock()
	defer q.sending.Unlock()
	if ctx.Err() != nil {
		return s, ctx.Err()
	}
	upload := func(path string) (string, error) {
		name := q.sent[path]
		if again && q.stored[name] {
			_, err := q.store.objects.GetInfo(ctx, name)
			q.stored[name] = err == nil
		}
		if q.stored[name] {
			return name, nil
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return "", err
		}
		name = fmt.Sprintf("%x", sha256.Sum256(data))
		if !q.stored[name] {
			if err := persist(ctx, func() error { return q.store.put(ctx, name, data) }); err != nil {
				return "", err
			}
		}
		q.sent[path], q.stored[name] = name, true
		return name, nil
	}
	t := ticket{Key: key}
	if t.Job, err = job.WithFiles(upload); err != nil {
		return s, err
	}
	if job.Test != nil && job.Test.Weights != "" {
		if t.Weights, err = upload(job.Test.Weights.File(dir)); err != nil {
			return s, err
		}
	}
	if job.Portable() && !again {
		_ = q.store.putFile(ctx, checkpointName(key), filepath.Join(dir, experiments.CheckpointFile)) // There seldom is one.
	}
	data, err := json.Marshal(t)
	if err != nil {
		return s, err
	}
	s.id = rand.Text() // The server drops a message whose id it has seen, even if it has lost that one.
	err = persist(ctx, func() error {
		stored, err := q.js.Publish(ctx, ticketSubject(q.greeting.Name), data, jetstream.WithMsgID(s.id))
		if err == nil {
			s.sequence = stored.Sequence
		}
		return err
	})
	return s, err
}

// receive takes in what a worker has made.
func (q *Queue) receive(ctx context.Context, job experiments.Job, dir string, r report) (*experiments.Outcome, error) {
	if r.Error != "" {
		return nil, fmt.Errorf("worker %.100q: %.2000s", r.Worker, r.Error)
	}
	var made result
	err := persist(ctx, func() error {
		data, err := q.store.get(ctx, r.Result)
		return cmp.Or(err, json.Unmarshal(data, &made))
	})
	if err == nil {
		err = job.Adopt(dir, &made.Outcome, made.Weights)
	}
	if err != nil {
		return nil, fmt.Errorf("the result from worker %.100q: %w", r.Worker, err)
	}
	// Closing the queue removes these too, but a long study would fill the server first.
	if _ = q.store.objects.Delete(ctx, r.Result); job.Portable() {
		_ = q.store.objects.Delete(ctx, checkpointName(r.Key))
	}
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.done[r.Worker]++
	return &made.Outcome, nil
}
