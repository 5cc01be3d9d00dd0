// Package spread does a study's jobs on many machines, through NATS JetStream.
//
// A study's [Queue] is a work-queue stream of tickets, with an object store for the
// files that jobs read and make. Workers call out once a second, and each study
// answers. A worker takes tickets only from studies that answer and that compute
// as it does. It renews its lease on a ticket while it works; if it stops,
// JetStream gives the ticket to another.
package spread

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dray-fleet/dray/experiments"
	"github.com/dray-fleet/dray/internal/build"
	"github.com/dray-fleet/dray/internal/nn"
)

const (
	// protocolVersion is that of everything in this file.
	protocolVersion = 1

	callSubject = "dray.workers"
	consumer    = "workers"

	// DefaultLease is how long a worker may be silent before its job goes to another.
	DefaultLease = 20 * time.Second
	// MinLease leaves room for a few renewals.
	MinLease = time.Second
	// renewals is how many times a lease is renewed in its length.
	renewals = 5
	// mostTries keeps a job that kills its workers from going round for ever.
	mostTries = 10
	// pulse is the time between a worker's calls, and the longest that it waits at one queue.
	pulse = time.Second
)

// A study's names follow from its id.
func streamName(study string) string    { return "DRAY_JOBS_" + study }
func bucketName(study string) string    { return "DRAY_FILES_" + study }
func ticketSubject(study string) string { return "dray.jobs." + study }
func reportSubject(study string) string { return "dray.reports." + study }

// A job's objects are named by its key. The files that it reads go by their SHA-256.
func checkpointName(key string) string { return key + ".checkpoint" }

// A Flavour is all that must agree for two machines to compute the same bits.
type Flavour struct {
	Protocol int    `json:"protocol"`
	Version  string `json:"version"`
	Build    string `json:"build"`
	Arch     string `json:"arch"`
	Kernel   string `json:"kernel"`
}

func thisFlavour() (Flavour, error) {
	name, err := experiments.Build()
	return Flavour{protocolVersion, build.Version(), name, runtime.GOARCH, nn.Kernel()}, err
}

// mismatch says why a worker cannot serve a study, if it cannot.
func mismatch(study, worker Flavour) error {
	switch {
	case study.Protocol != worker.Protocol || study.Build != worker.Build || study.Arch != worker.Arch:
		return fmt.Errorf("the study runs dray %.64q (build %.12q, %.12q) and the worker %.64q (build %.12q, %.12q); give both the same binary",
			study.Version, study.Build, study.Arch, worker.Version, worker.Build, worker.Arch)
	case study.Kernel != worker.Kernel:
		return fmt.Errorf("the study's kernel path is %.12q and the worker's %.12q; give both a --kernel that both support", study.Kernel, worker.Kernel)
	}
	return nil
}

// A greeting is a worker's call, or a study's answer with its id for a name.
type greeting struct {
	Name string `json:"name"`
	Flavour
	LeaseSeconds float64 `json:"lease_seconds,omitzero"`
}

func (g *greeting) lease() time.Duration {
	return max(time.Duration(g.LeaseSeconds*float64(time.Second)), MinLease)
}

// A ticket is a job in the queue, with objects' names in place of its paths.
type ticket struct {
	Key string          `json:"key"`
	Job experiments.Job `json:"job"`
	// Weights is the object that has the trained weights for a test.
	Weights string `json:"weights,omitzero"`
}

// A report tells a study how far a job has come. The answer is whether it is still wanted.
type report struct {
	Key    string  `json:"key"`
	Worker string  `json:"worker"`
	Try    uint64  `json:"try"`
	Share  float64 `json:"share"`
	// The last report has one of these: the object that holds a [result], or why the job failed.
	Result string `json:"result,omitzero"`
	Error  string `json:"error,omitzero"`
}

// A result is what a job made.
type result struct {
	Outcome experiments.Outcome            `json:"outcome"`
	Weights map[experiments.Weights][]byte `json:"weights,omitzero"`
}

// encode is for messages that hold nothing that JSON cannot.
func encode(message any) []byte {
	data, err := json.Marshal(message, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err)
	}
	return data
}

// take waits a little for a ticket, and returns nil if none came.
func take(ctx context.Context, tickets jetstream.Consumer) jetstream.Msg {
	ctx, cancel := context.WithTimeout(ctx, pulse)
	defer cancel()
	message, err := tickets.Next(jetstream.FetchContext(ctx))
	if err != nil && !errors.Is(err, nats.ErrTimeout) {
		<-ctx.Done() // it failed at once
	}
	return message
}

// every calls do at intervals, until the function that it returns is called.
func every(ctx context.Context, interval time.Duration, do func(context.Context)) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for pause(ctx, interval) {
			do(ctx)
		}
	}()
	return func() {
		cancel()
		<-stopped
	}
}

// pause waits, and reports whether the context is still going.
func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
	return ctx.Err() == nil
}

// persist tries something for up to a minute, which sees a server through a restart.
func persist(ctx context.Context, try func() error) error {
	for began := time.Now(); ; {
		if err := try(); err == nil || time.Since(began) > time.Minute || !pause(ctx, pulse) {
			return err
		}
	}
}
