package spread

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dray-fleet/dray/experiments"
)

const (
	// Window is how many jobs to have in a queue at once, as [experiments.Options.Threads].
	Window = 512
	// keepFor is when a user's server drops what a killed study has left.
	keepFor = 30 * 24 * time.Hour
)

// Options say how a study uses its queue.
type Options struct {
	// Threads is how many of the jobs this process does at once. It may be 0.
	Threads int
	// Lease defaults to [DefaultLease].
	Lease time.Duration
	// Say is told of workers that come, and of jobs that are lost. It must be safe for concurrent use.
	Say func(format string, args ...any)
}

// A Queue hands one study's jobs to workers, and to the study's own threads.
type Queue struct {
	options  Options
	js       jetstream.JetStream
	greeting greeting
	stream   jetstream.Stream
	store    store
	// slots has an element for each job that runs here.
	slots         chan struct{}
	subscriptions []*nats.Subscription
	stop          context.CancelFunc
	threads       sync.WaitGroup
	// gone is closed if the server loses the queue.
	gone chan struct{}

	// sending guards sent, which has the object for each path, and the set of those.
	sending sync.Mutex
	sent    map[string]string
	stored  map[string]bool

	mutex   sync.Mutex
	pending map[string]*pending
	// done counts the jobs of each worker that has called.
	done map[string]int
}

// A pending job is one whose ticket is out.
type pending struct {
	progress, last chan report
	// here is told if one of the study's own threads draws the ticket, and over is closed when the job is.
	here, over chan struct{}
}

// Open makes a queue on a server. It must be closed.
func Open(ctx context.Context, js jetstream.JetStream, options Options) (_ *Queue, err error) {
	options.Lease = cmp.Or(options.Lease, DefaultLease)
	flavour, err := thisFlavour()
	if err != nil {
		return nil, err
	}
	id := rand.Text()
	q := &Queue{
		options: options, js: js, greeting: greeting{id, flavour, options.Lease.Seconds()}, slots: make(chan struct{}, max(options.Threads, 1)),
		sent: map[string]string{}, stored: map[string]bool{}, pending: map[string]*pending{}, done: map[string]int{}, gone: make(chan struct{}),
	}
	ctx, q.stop = context.WithCancel(ctx)
	defer func() {
		if err != nil {
			err = fmt.Errorf("making the job queue: %w", err)
			_ = q.Close()
		}
	}()
	q.stream, err = js.CreateStream(ctx, jetstream.StreamConfig{
		Name: streamName(id), Subjects: []string{ticketSubject(id)}, Retention: jetstream.WorkQueuePolicy, MaxAge: keepFor,
	})
	if err != nil {
		return nil, err
	}
	shared := jetstream.ConsumerConfig{Durable: consumer, AckWait: options.Lease, MaxWaiting: 16 * Window}
	tickets, err := q.stream.CreateConsumer(ctx, shared)
	if err != nil {
		return nil, err
	}
	if q.store.objects, err = js.CreateObjectStore(ctx, jetstream.ObjectStoreConfig{Bucket: bucketName(id), TTL: keepFor}); err != nil {
		return nil, err
	}
	for subject, handler := range map[string]nats.MsgHandler{reportSubject(id): q.hear, callSubject: q.greet} {
		subscription, err := js.Conn().Subscribe(subject, handler)
		if err != nil {
			return nil, err
		}
		q.subscriptions = append(q.subscriptions, subscription)
	}
	for range options.Threads {
		q.threads.Go(func() { q.draw(ctx, tickets) })
	}
	q.threads.Go(func() {
		for pause(ctx, options.Lease) {
			switch _, err := q.stream.Consumer(ctx, consumer); {
			case errors.Is(err, jetstream.ErrStreamNotFound):
				close(q.gone)
				return
			case errors.Is(err, jetstream.ErrConsumerNotFound):
				_, _ = q.stream.CreateConsumer(ctx, shared) // The next round tries again.
			}
		}
	})
	return q, nil
}

// Close removes the queue and its files from the server.
func (q *Queue) Close() error {
	q.stop()
	q.threads.Wait()
	for _, subscription := range q.subscriptions {
		_ = subscription.Unsubscribe() // It fails only once the connection has gone.
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	return errors.Join(q.js.DeleteStream(ctx, streamName(q.greeting.Name)), q.js.DeleteObjectStore(ctx, bucketName(q.greeting.Name)))
}

// Shares returns how many jobs each worker has done.
func (q *Queue) Shares() map[string]int {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return maps.Clone(q.done)
}

func (q *Queue) greet(message *nats.Msg) {
	var worker greeting
	if json.Unmarshal(message.Data, &worker) != nil {
		return
	}
	_ = message.Respond(encode(q.greeting)) // It calls again.
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if _, known := q.done[worker.Name]; known {
		return
	}
	q.done[worker.Name] = 0
	if err := mismatch(q.greeting.Flavour, worker.Flavour); err != nil {
		q.options.Say("worker %.100q is refused: %v", worker.Name, err)
	} else {
		q.options.Say("worker %.100q has joined", worker.Name)
	}
}

func (q *Queue) find(key string) *pending {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.pending[key]
}

// hear takes a worker's report. Of two results for one job, the first counts.
func (q *Queue) hear(message *nats.Msg) {
	var r report
	if json.Unmarshal(message.Data, &r) != nil {
		return
	}
	p := q.find(r.Key)
	if p != nil {
		to := p.progress
		if r.Result != "" || r.Error != "" {
			to = p.last
		}
		select {
		case to <- r:
		default:
		}
	}
	_ = message.Respond(encode(p != nil)) // It reports again.
}

// draw is one of the study's own threads.
func (q *Queue) draw(ctx context.Context, tickets jetstream.Consumer) {
	for ctx.Err() == nil {
		message := take(ctx, tickets)
		if message == nil {
			continue
		}
		var t ticket
		if json.Unmarshal(message.Data(), &t) == nil {
			if p := q.find(t.Key); p != nil {
				stop := every(ctx, q.options.Lease/renewals, func(context.Context) { _ = message.InProgress() })
				select {
				case p.here <- struct{}{}:
				case <-p.over:
				}
				<-p.over
				stop()
			}
		}
		_ = message.Ack() // If it comes again, it is no longer pending.
	}
}

// Do is for [experiments.Options.Do]. A job without a key runs an outside program or a policy in Go, and so never leaves this machine.
func (q *Queue) Do(ctx context.Context, job experiments.Job, key, dir string, progress func(float64)) (*experiments.Outcome, error) {
	if key == "" {
		return q.runHere(ctx, job, dir, progress)
	}
	p := &pending{make(chan report, 1), make(chan report, 1), make(chan struct{}), make(chan struct{})}
	q.mutex.Lock()
	q.pending[key] = p
	q.mutex.Unlock()
	defer func() {
		q.mutex.Lock()
		defer q.mutex.Unlock()
		delete(q.pending, key)
		close(p.over)
	}()
	place, err := q.send(ctx, job, key, dir, false)
	if err != nil {
		return nil, fmt.Errorf("queueing it: %w", err)
	}
	progress(0)
	var held report
	silence := time.NewTicker(q.options.Lease)
	defer silence.Stop()
	follow := func(r report) {
		silence.Reset(q.options.Lease)
		if held.Try > 0 && r.Try > held.Try {
			q.options.Say("worker %.100q lost a job, and %.100q has taken it over", held.Worker, r.Worker)
		}
		if r.Try >= held.Try {
			held = r
			progress(r.Share)
		}
	}
	for {
		select {
		case r := <-p.progress:
			follow(r)
		case r := <-p.last:
			follow(r)
			return q.receive(ctx, job, dir, r)
		case <-p.here:
			if held.Try > 0 {
				q.options.Say("worker %.100q lost a job, and this machine has taken it over", held.Worker)
				q.fetchCheckpoint(ctx, job, key, dir)
			}
			return q.runHere(ctx, job, dir, progress)
		case <-silence.C:
			// A ticket also goes when its job is done, but only after the last report.
			if !q.lost(ctx, place) || len(p.last) > 0 {
				continue
			}
			q.options.Say("the NATS server has lost a job, which is queued again")
			if place, err = q.send(ctx, job, key, dir, true); err != nil {
				return nil, fmt.Errorf("queueing it again: %w", err)
			}
			held.Try = min(held.Try, 1) // The new ticket counts its tries anew.
		case <-q.gone:
			return nil, errors.New("the NATS server has lost the job queue; run the study again to carry on")
		case <-ctx.Done():
			if held.Try > 0 {
				q.fetchCheckpoint(ctx, job, key, dir)
			}
			return nil, ctx.Err()
		}
	}
}

func (q *Queue) runHere(ctx context.Context, job experiments.Job, dir string, progress func(float64)) (*experiments.Outcome, error) {
	select {
	case q.slots <- struct{}{}:
		defer func() { <-q.slots }()
		return job.Run(ctx, dir, progress)
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
