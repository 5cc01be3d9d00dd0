package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.uber.org/zap"

	"github.com/dray-fleet/dray/experiments"
	"github.com/dray-fleet/dray/experiments/spread"
	"github.com/dray-fleet/dray/internal/broker"
	"github.com/dray-fleet/dray/internal/certs"
)

// credentialsVariable names the credentials file for a user's server that holds job queues.
const credentialsVariable = "DRAY_NATS_CREDS"

// openJobBroker reaches or embeds the server for job queues.
func openJobBroker(options broker.Options) (*broker.Broker, error) {
	if options.Private = true; options.URL != "" && os.Getenv(credentialsVariable) != "" {
		options.Credentials = os.Getenv(credentialsVariable)
		if _, err := os.Stat(options.Credentials); err != nil {
			return nil, badInputf("%s: %w", credentialsVariable, err)
		}
	}
	b, err := broker.Open(options)
	if errors.Is(err, broker.ErrExposed) || errors.Is(err, broker.ErrBadURL) {
		err = badInput(err)
	}
	return b, err
}

func sayer(cmd *cobra.Command) func(string, ...any) {
	return func(format string, args ...any) { cmd.PrintErrf("dray: "+format+"\n", args...) }
}

// addThreadsFlag adds the flag that only a worker with --jobs takes.
func addThreadsFlag(cmd *cobra.Command) {
	cmd.Flags().Int("threads", min(runtime.GOMAXPROCS(0), spread.Window), "with --jobs, do `N` at once")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		if cmd.Flags().Changed("threads") && !cmd.Flags().Changed("jobs") {
			return badInputf("--threads applies only with --jobs")
		}
		return nil
	}
}

// takeJobs works for the studies on a server until it is interrupted.
func (a *app) takeJobs(cmd *cobra.Command, url string, identity *certs.Identity) error {
	var faults []error
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if flag.Changed && !slices.Contains([]string{"jobs", "identity", "threads"}, flag.Name) {
			faults = append(faults, fmt.Errorf("--%s does not apply with --jobs", flag.Name))
		}
	})
	threads, err := cmd.Flags().GetInt("threads")
	if err != nil || threads < 1 || threads > spread.Window {
		faults = append(faults, fmt.Errorf("--threads is %d; it must be from 1 to %d", threads, spread.Window))
	}
	if url == "" {
		faults = append(faults, broker.ErrBadURL)
	}
	if len(faults) > 0 {
		return badInput(errors.Join(faults...))
	}
	b, err := openJobBroker(broker.Options{URL: url, Identity: identity, Logger: a.logger})
	if err != nil {
		return err
	}
	defer b.Close()
	name, _ := os.Hostname() // The name is only for people.
	if identity != nil {
		name = identity.Name
	}
	w := spread.Worker{Name: fmt.Sprintf("%s/%d", name, os.Getpid()), Threads: threads, Say: sayer(cmd)}
	w.Say("worker %q takes up to %d jobs at once", w.Name, w.Threads)
	return w.Run(cmd.Context(), b)
}

// spreadFlags say how a study reaches workers.
type spreadFlags struct {
	url, listen, identityFile string
	lease                     time.Duration
}

func (f *spreadFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.url, "nats", "", "share the jobs with 'dray worker --jobs', through the NATS server at `URL`, or an "+embeddedNATS+" one")
	flags.StringVar(&f.listen, "nats-listen", "", fmt.Sprintf("embed that server at `HOST:PORT` (default 127.0.0.1:%d)", broker.DefaultPort))
	flags.StringVar(&f.identityFile, "identity", "", "the board's `FILE` from dray certs; any address but a loopback one needs it")
	flags.DurationVar(&f.lease, "lease", spread.DefaultLease, "give a job to another worker once its own has been silent for this `DURATION`")
}

func (f *spreadFlags) wanted() bool { return f.url != "" || f.listen != "" }

func (f *spreadFlags) server() (options broker.Options, err error) {
	if f.lease < spread.MinLease {
		return options, fmt.Errorf("--lease is %v; it must be at least %v", f.lease, spread.MinLease)
	}
	if f.identityFile != "" {
		if options.Identity, err = certs.LoadBoard(f.identityFile); err != nil {
			return options, fmt.Errorf("--identity: %w", err)
		}
	}
	if f.url != embeddedNATS {
		options.URL = f.url
	}
	if options.Port, options.Scratch = broker.DefaultPort, true; f.listen == "" {
		return options, nil
	}
	if options.URL != "" {
		return options, errors.New("--nats-listen is for the embedded server; it does not apply with this --nats")
	}
	if err := options.ListenAt(f.listen); err != nil {
		return options, fmt.Errorf("--nats-listen %w", err)
	}
	return options, nil
}

// open sends a study's jobs through a queue, if the flags ask for one, until the returned function is called.
func (f *spreadFlags) open(cmd *cobra.Command, logger *zap.Logger, options *experiments.Options) (closeQueue func(), err error) {
	if !f.wanted() {
		if cmd.Flags().Changed("identity") || cmd.Flags().Changed("lease") {
			return nil, badInputf("--identity and --lease apply only with --nats or --nats-listen")
		}
		return func() {}, nil
	}
	server, err := f.server()
	if err != nil {
		return nil, badInput(err)
	}
	if server.Dir, err = os.MkdirTemp("", "dray-queue-"); err != nil {
		return nil, err
	}
	say := sayer(cmd)
	server.Logger = logger
	b, err := openJobBroker(server)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(server.Dir))
	}
	hangUp := func() {
		b.Close()
		_ = os.RemoveAll(server.Dir) // It is only the system's temporary folder.
	}
	var queue *spread.Queue
	if err = b.Connected(); err == nil {
		queue, err = spread.Open(cmd.Context(), b, spread.Options{Threads: options.Threads, Lease: f.lease, Say: say})
	}
	if err != nil {
		hangUp()
		return nil, err
	}
	if url := b.EmbeddedURL(); url != "" {
		if server.Identity != nil {
			url = strings.NewReplacer("//[::]", "//THIS-HOST", "//0.0.0.0", "//THIS-HOST").Replace(url) + " --identity FILE"
		}
		say("workers join with: dray worker --jobs %s", url)
	}
	options.Do, options.Threads = queue.Do, spread.Window
	return func() {
		shares := queue.Shares()
		for _, worker := range slices.Sorted(maps.Keys(shares)) {
			say("worker %.100q did %d jobs", worker, shares[worker])
		}
		if err := queue.Close(); err != nil {
			say("the job queue is left on the server: %v", err)
		}
		hangUp()
	}, nil
}
