package main

import (
	"errors"
	"reflect"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/env"
	"github.com/dray-fleet/dray/sim"
)

func envCommand() *cobra.Command {
	var days sim.Days
	var market string
	cmd := &cobra.Command{
		Use:   "env [DAY]",
		Short: "Offer days to a learner in another language, as JSON lines",
		Long: "Answers reset and action requests on standard input with observations, masks and rewards on standard\n" +
			"output. Each reset plays the day in the file DAY, or draws one from --scenario or --history; with none\n" +
			"of them, from a varied mix. docs/python.md has the protocol and its Python wrappers.",
		Example: `  printf '{"reset":{"seed":7}}\n{"action":0}\n' | dray env --scenario 1
  dray env day.json --market 'auction view=5'
  dray env --history days/*.json --sample-trucks 10 --sample-orders 60`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			var options sim.Options
			source, err := envSource(days, args)
			if err = errors.Join(err, options.SetMarket(market, env.Markets()...)); err != nil {
				return badInput(err)
			}
			// A read of standard input cannot be interrupted, so Ctrl-C leaves it behind.
			ctx, served := cmd.Context(), make(chan error, 1)
			go func() { served <- env.Serve(ctx, source, options, cmd.InOrStdin(), cmd.OutOrStdout()) }()
			select {
			case err := <-served:
				return err
			case <-ctx.Done():
				return ctx.Err()
			}
		},
	}
	daysFlags(cmd, &days)
	cmd.Flags().StringVar(&market, "market", env.Markets()[0], "the `MARKET`, "+strings.Join(env.Markets(), " or ")+", with any settings, as in 'auction view=5 loss=0.1'")
	return cmd
}

func envSource(days sim.Days, args []string) (sim.Source, error) {
	described := !reflect.ValueOf(days).IsZero()
	switch {
	case len(args) == 0 || len(days.History) > 0:
		days.Varied = !described
		return days.Open()
	case described:
		return nil, errors.New("a day file takes no scenario or history flags")
	case args[0] == "-":
		return nil, errors.New("standard input carries the requests, so the day must be a file")
	}
	day, err := dayfile.Load(args[0])
	if err != nil {
		return nil, err
	}
	return env.OneDay{Day: day}, nil
}
