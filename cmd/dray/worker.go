package main

import (
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/actors"
	"github.com/dray-fleet/dray/internal/certs"
	"github.com/dray-fleet/dray/policy"
)

type workerFlags struct {
	identityFile string
	jobs         string
	// identity is nil without --identity.
	identity *certs.Identity

	hosting  actors.WorkerOptions
	policies []string
}

func (a *app) workerCommand() *cobra.Command {
	var f workerFlags
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Host trucks, or do a study's jobs, for another machine",
		Long: "Joins the board of a dray run or dray serve that was started with --workers, and hosts trucks: its own, or any\n" +
			"that it is given. It waits for the board, and rejoins one that restarts. With --jobs it does a study's jobs\n" +
			"instead. SIGTERM or Ctrl-C stops it.",
		Example: `  dray worker
  dray worker --join board.example.com:7700 --identity south.pem
  dray worker --join board.example.com:7700 --identity north.pem --only-trucks T1,T2 --policy ours.safetensors
  dray worker --jobs nats://study.example.com:4222 --identity north.pem`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return a.work(cmd, &f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.identityFile, "identity", "", "this worker's `FILE` from dray certs; any address but a loopback one needs it")
	flags.StringVar(&f.hosting.Board, "join", actors.DefaultAddress, "host trucks for the board at `HOST:PORT`")
	flags.StringVar(&f.hosting.Address, "listen", "", "take the board's call back at `HOST:PORT` (default: a free port, on loopback if the board is)")
	flags.StringVar(&f.hosting.Name, "name", "", "its `NAME`, for the board's --carrier; an identity has its own")
	flags.StringSliceVar(&f.hosting.Trucks, "only-trucks", nil, "host only the trucks with these `IDS`, which nobody else then may")
	flags.StringArrayVar(&f.policies, "policy", nil, "`[TYPE=]NAME_OR_FILE`, repeatable, as for dray run: its own trucks' policy, which never leaves it (default: the board's)")
	flags.BoolVar(&f.hosting.Once, "once", false, "stop when the board has finished, rather than wait for the next")
	cmd.MarkFlagsMutuallyExclusive("identity", "name")
	flags.StringVar(&f.jobs, "jobs", "", "in place of trucks, take the jobs of dray experiment from the NATS server at `URL`")
	addThreadsFlag(cmd)
	return cmd
}

func (a *app) work(cmd *cobra.Command, f *workerFlags) (err error) {
	if f.identityFile != "" {
		if f.identity, err = certs.LoadWorker(f.identityFile); err != nil {
			return badInput(fmt.Errorf("--identity: %w", err))
		}
	}
	if cmd.Flags().Changed("jobs") {
		return a.takeJobs(cmd, f.jobs, f.identity)
	}
	return a.hostTrucks(cmd, f)
}

func (a *app) hostTrucks(cmd *cobra.Command, f *workerFlags) error {
	options := f.hosting
	options.Trucks, options.Identity, options.Logger, options.Say = truckList(options.Trucks), f.identityFile, a.logger, sayTo(cmd)
	if len(options.Trucks) == 0 && cmd.Flags().Changed("only-trucks") {
		return badInputf("--only-trucks is empty; it must be like T1,T2")
	}
	options.Name = cmp.Or(options.Name, defaultName(options.Trucks))
	if f.policies != nil {
		mix, err := policy.ParseMixContext(cmd.Context(), f.policies)
		if err != nil {
			return badInput(err)
		}
		defer mix.Close() //nolint:errcheck // the worker has stopped
		options.Policies = &mix
	}
	err := actors.Work(cmd.Context(), options)
	if errors.As(err, new(actors.Refusal)) {
		return badInput(err)
	}
	return err
}

// defaultName follows from a worker's own trucks, if it has any, so that it gets them back after a restart.
func defaultName(trucks []string) string {
	if len(trucks) == 0 {
		return fmt.Sprint("process-", os.Getpid())
	}
	return fmt.Sprintf("carrier-%08x", crc32.ChecksumIEEE([]byte(strings.Join(slices.Sorted(slices.Values(trucks)), ","))))
}
