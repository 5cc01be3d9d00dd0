package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/internal/certs"
)

func certsCommand() *cobra.Command {
	var days int
	var revoke bool
	cmd := &cobra.Command{
		Use:   "certs DIR WORKER...",
		Short: "Make the certificates for a board and its workers",
		Long: "Writes board.pem, and a file for each worker. Give each machine its own, as --identity, and keep them secret.\n" +
			"authority.pem signs them, and belongs on none of those machines. Files that exist are kept, so run it again\n" +
			"to add a worker, or after deleting a file to renew it.",
		Example: "  dray certs keys north south\n  dray certs keys north --revoke",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if revoke {
				return badInput(revokeWorkers(cmd, args[0], args[1:]))
			}
			made, err := certs.Issue(args[0], args[1:], days)
			for _, file := range made {
				fmt.Fprintln(cmd.OutOrStdout(), file)
			}
			if err == nil && len(made) == 0 {
				cmd.PrintErrln("dray: every file exists already; delete one to renew it")
			}
			return badInput(err)
		},
	}
	cmd.Flags().IntVar(&days, "valid-days", 730, "the new certificates last `N` days")
	cmd.Flags().BoolVar(&revoke, "revoke", false, "have board.pem refuse those workers for good")
	cmd.MarkFlagsMutuallyExclusive("revoke", "valid-days")
	return cmd
}

func revokeWorkers(cmd *cobra.Command, dir string, workers []string) error {
	if err := certs.Revoke(dir, workers); err != nil {
		return err
	}
	for _, name := range workers {
		if _, err := os.Stat(certs.File(dir, name)); err != nil {
			cmd.PrintErrf("dray: %s is revoked, but there is no %s; check the spelling\n", name, certs.File(dir, name))
		}
	}
	cmd.PrintErrf("dray: copy %s to the board's machine, and restart the board\n", certs.File(dir, certs.Board))
	return nil
}
