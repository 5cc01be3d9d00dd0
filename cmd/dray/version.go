package main

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/internal/build"
	"github.com/dray-fleet/dray/internal/nn"
)

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version and the kernel path in use",
		Example: "  dray version\n  dray version --kernel portable",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintf(cmd.OutOrStdout(), "dray %s, %s %s/%s, kernel %s\n",
				build.Version(), runtime.Version(), runtime.GOOS, runtime.GOARCH, nn.Kernel())
			return err
		},
	}
}
