// Command dray plans container trucking with a fleet of self-organising trucks.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/dray-fleet/dray/internal/nn"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// The first signal asks for a clean stop; a second one is not caught.
	context.AfterFunc(ctx, stop)
	os.Exit(execute(ctx))
}

// execute runs the command line and returns the exit status.
func execute(ctx context.Context) int {
	app := &app{}
	cmd, err := app.root().ExecuteContextC(ctx)
	switch {
	case err == nil:
		return 0
	case !app.begun:
		fmt.Fprintf(os.Stderr, "dray: %v\nSee '%s --help'.\n", err, cmd.CommandPath())
		return 2
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "dray: interrupted")
		return 1
	}
	fmt.Fprintf(os.Stderr, "dray: %v\n", err)
	if errors.As(err, new(inputError)) {
		return 2
	}
	return 1
}

// An inputError is one that the user can mend by giving other flags or files.
type inputError struct{ error }

func (e inputError) Unwrap() error { return e.error }

// badInput marks an error, if there is one, as the input's fault.
func badInput(err error) error {
	if err == nil {
		return nil
	}
	return inputError{err}
}

func badInputf(format string, args ...any) error { return inputError{fmt.Errorf(format, args...)} }

// An app is what all commands share.
type app struct {
	logger *zap.Logger
	// begun is set once the command line has been understood.
	begun bool
}

func (a *app) root() *cobra.Command {
	var kernel string
	level := zapcore.WarnLevel
	root := &cobra.Command{
		Use:   "dray",
		Short: "A self-organising fleet for container trucking",
		Long: "Each truck is an actor that holds a trained Q-policy and bids on the orders that a board posts.\n\n" +
			"The exit status is 0 when done, 2 for bad usage or input, and 1 for anything else.",
		Example: `  dray run
  dray init monday
  dray generate --scenario 2 --seed 7 > day.json
  dray run day.json --json > plan.json
  dray train --scenario 2 --out mine.safetensors`,
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
				return err
			}
			if kernel != "" {
				if err := nn.UseKernel(kernel); err != nil {
					return err
				}
			}
			encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
			a.logger, a.begun = zap.New(zapcore.NewCore(encoder, zapcore.Lock(os.Stderr), level)), true
			return nil
		},
	}
	flags := root.PersistentFlags()
	flags.StringVar(&kernel, "kernel", os.Getenv("DRAY_KERNEL"),
		"force a kernel `PATH` ("+strings.Join(nn.Kernels(), ", ")+" on this processor); also DRAY_KERNEL")
	flags.TextVar(&level, "log-level", level, "log from this `LEVEL` up: debug, info, warn or error")
	root.AddCommand(initCommand(), checkCommand(), a.runCommand(), a.serveCommand(), a.workerCommand(), certsCommand(), feedCommand(), solveCommand(), explainCommand(), scoreCommand(), generateCommand(), a.trainCommand(), a.experimentCommand(), a.compareCommand(), whatifCommand(), routeCommand(), envCommand(), versionCommand())
	return root
}
