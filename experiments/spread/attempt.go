package spread

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dray-fleet/dray/experiments"
)

// An attempt is one worker's go at one ticket.
type attempt struct {
	*Worker
	study   greeting
	store   store
	message jetstream.Msg
	// dir has the study's files, and the job's folder.
	dir    string
	ticket ticket
	try    uint64
	// share holds the bits of the part that is done.
	share atomic.Uint64
}

// A setback is this worker's trouble rather than the job's, so another may do better.
type setback struct{ error }

var errUnwanted = errors.New("the study no longer wants it")

func (a *attempt) folder() string { return filepath.Join(a.dir, "job-"+a.ticket.Key) }

// run sees a ticket through, or hands it back and says why.
func (a *attempt) run(ctx context.Context) error {
	delivery, err := a.message.Metadata()
	if err := errors.Join(err, json.Unmarshal(a.message.Data(), &a.ticket)); err != nil || !plainName.MatchString(a.ticket.Key) {
		return errors.Join(errors.New("its ticket cannot be read"), err, a.message.Term())
	}
	a.try = delivery.NumDelivered
	defer os.RemoveAll(a.folder()) //nolint:errcheck // the study's whole folder goes later

	job, abandon := context.WithCancelCause(ctx)
	defer abandon(nil)
	answered := time.Now()
	renew := func(ctx context.Context) {
		_ = a.message.InProgress() // If the server is out of reach, so is the study.
		switch err := a.report(ctx, report{}); {
		case err == nil:
			answered = time.Now()
		case errors.Is(err, errUnwanted), time.Since(answered) > a.study.lease():
			abandon(err)
		}
	}
	renew(job)
	stop := every(job, a.study.lease()/renewals, renew)
	err = a.finish(job)
	stop()
	if err == nil || errors.Is(context.Cause(job), errUnwanted) {
		return a.message.Ack()
	}
	if ctx.Err() != nil {
		// The run has just saved its place.
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), a.study.lease()/2)
		defer cancel()
		a.sendCheckpoint(last, new(time.Time))
	}
	_ = a.message.Nak() // Or else its lease runs out.
	return cmp.Or(context.Cause(job), err)
}

// finish does the job, and tells the study what came of it.
func (a *attempt) finish(ctx context.Context) error {
	last := report{Result: a.ticket.Key + "." + rand.Text()}
	made, err := a.do(ctx)
	if _, mine := errors.AsType[setback](err); mine && a.try < mostTries || ctx.Err() != nil {
		return cmp.Or(err, ctx.Err())
	}
	if err != nil {
		last = report{Error: fmt.Sprintf("%.2000s", err)}
	} else if err := persist(ctx, func() error { return a.store.put(ctx, last.Result, made) }); err != nil {
		return err
	}
	return persist(ctx, func() error {
		if err := a.report(ctx, last); !errors.Is(err, errUnwanted) {
			return err
		}
		return nil
	})
}

func (a *attempt) report(ctx context.Context, r report) error {
	r.Key, r.Worker, r.Try, r.Share = a.ticket.Key, a.Name, a.try, math.Float64frombits(a.share.Load())
	ctx, cancel := context.WithTimeout(ctx, a.study.lease()/2)
	defer cancel()
	answer, err := a.js.Conn().RequestWithContext(ctx, reportSubject(a.study.Name), encode(r))
	if err != nil {
		return fmt.Errorf("the study does not answer: %w", err)
	}
	var wanted bool
	if err := json.Unmarshal(answer.Data, &wanted); err != nil || wanted {
		return err
	}
	return errUnwanted
}

// do returns the job's [result], encoded.
func (a *attempt) do(ctx context.Context) ([]byte, error) {
	if a.try > mostTries {
		return nil, fmt.Errorf("%d workers have lost the job, perhaps for lack of memory", mostTries)
	}
	job, err := a.unpack(ctx)
	if err != nil {
		return nil, err
	}
	var sent time.Time
	if info, err := os.Stat(a.checkpoint()); err == nil {
		sent = info.ModTime()
	}
	stop := every(ctx, a.study.lease()/renewals, func(ctx context.Context) { a.sendCheckpoint(ctx, &sent) })
	outcome, err := job.Run(ctx, a.folder(), func(share float64) { a.share.Store(math.Float64bits(share)) })
	stop()
	if _, disk := errors.AsType[*os.PathError](err); disk {
		return nil, setback{err}
	} else if err != nil {
		return nil, err
	}
	made := result{Outcome: *outcome, Weights: map[experiments.Weights][]byte{}}
	if job.Test == nil && outcome.Diverged == "" {
		for _, which := range []experiments.Weights{experiments.Best, experiments.Final} {
			if made.Weights[which], err = os.ReadFile(which.File(a.folder())); err != nil {
				return nil, setback{err}
			}
		}
	}
	return json.Marshal(made)
}

// unpack fetches what the job reads, and returns it with this machine's paths.
func (a *attempt) unpack(ctx context.Context) (experiments.Job, error) {
	if err := os.MkdirAll(a.folder(), 0o700); err != nil {
		return experiments.Job{}, setback{err}
	}
	fetch := func(name, path string) error {
		if !plainName.MatchString(name) {
			return fmt.Errorf("the job names %.100q, which is not one of its study's files", name)
		}
		if _, err := os.Stat(path); err == nil {
			return nil
		}
		if err := a.store.getFile(ctx, name, path); err != nil {
			return setback{fmt.Errorf("fetching its files: %w", err)}
		}
		return nil
	}
	job, err := a.ticket.Job.WithFiles(func(name string) (string, error) {
		path := filepath.Join(a.dir, "file-"+name)
		return path, fetch(name, path)
	})
	if err == nil && job.Test != nil && job.Test.Weights != "" {
		err = fetch(a.ticket.Weights, job.Test.Weights.File(a.folder()))
	}
	if err != nil {
		return job, err
	}
	// The key covers the settings, the files, the build and the kernel path.
	if key, err := job.Key(); err != nil || key != a.ticket.Key {
		return job, errors.Join(errors.New("the job is not what the study meant; did one of its files change while it ran?"), err)
	}
	if job.Portable() {
		_ = a.store.getFile(ctx, checkpointName(a.ticket.Key), a.checkpoint()) // Without one it begins anew.
	}
	return job, nil
}

func (a *attempt) checkpoint() string { return filepath.Join(a.folder(), experiments.CheckpointFile) }

// sendCheckpoint leaves the run's place for whoever may take it over, unless that is the one last sent.
func (a *attempt) sendCheckpoint(ctx context.Context, sent *time.Time) {
	if info, err := os.Stat(a.checkpoint()); err == nil && a.ticket.Job.Portable() && !info.ModTime().Equal(*sent) {
		if a.store.putFile(ctx, checkpointName(a.ticket.Key), a.checkpoint()) == nil {
			*sent = info.ModTime()
		}
	}
}
