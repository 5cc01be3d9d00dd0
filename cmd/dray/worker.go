package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/internal/certs"
)

type workerFlags struct {
	identityFile string
	// identity is nil without --identity.
	identity *certs.Identity
}

func (a *app) workerCommand() *cobra.Command {
	var f workerFlags
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Work for another machine",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return a.work(cmd, &f) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.identityFile, "identity", "", "this worker's `FILE` from dray certs; any address but a loopback one needs it")
	return cmd
}

func (a *app) work(cmd *cobra.Command, f *workerFlags) (err error) {
	if f.identityFile != "" {
		if f.identity, err = certs.LoadWorker(f.identityFile); err != nil {
			return badInput(fmt.Errorf("--identity: %w", err))
		}
	}
	return a.hostTrucks(cmd, f)
}

func (a *app) hostTrucks(*cobra.Command, *workerFlags) error {
	return badInputf("no work is given")
}
