package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/internal/certs"
)

func certsCommand() *cobra.Command {
	var days int
	cmd := &cobra.Command{
		Use:   "certs DIR WORKER...",
		Short: "Make the certificates for a board and its workers",
		Long: "Writes board.pem, and a file for each worker. Give each machine its own, as --identity, and keep them secret.\n" +
			"authority.pem signs them, and belongs on none of those machines. Files that exist are kept, so run it again\n" +
			"to add a worker, or after deleting a file to renew it.",
		Example: "  dray certs certs north south",
		Args:    cobra.MinimumNArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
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
	cmd.Flags().IntVar(&days, "days", 730, "the new certificates last `N` days")
	return cmd
}
