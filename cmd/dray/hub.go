package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.uber.org/zap"

	"github.com/dray-fleet/dray/actors"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/sim"
)

// hubFlags let workers join the board of run or serve.
type hubFlags struct{ options actors.HubOptions }

func (f *hubFlags) register(flags *pflag.FlagSet, wait time.Duration, waitUsage string) {
	o := &f.options
	flags.IntVar(&o.Workers, "workers", 0, "let dray workers host the trucks, and begin once `N` have joined")
	flags.StringVar(&o.Address, "workers-listen", actors.DefaultAddress, "listen for workers at `HOST:PORT`")
	flags.Func("carrier", "`NAME=TRUCK,...`, repeatable: only the worker of that name may host those trucks", f.addCarrier)
	flags.StringVar(&o.Identity, "identity", "", "the board's `FILE` from dray certs; workers beyond loopback need it")
	flags.DurationVar(&o.Deadline, "bid-deadline", actors.DefaultDeadline, "give up on a worker that has not answered within `DURATION`")
	flags.DurationVar(&o.Wait, "workers-wait", wait, waitUsage)
}

func (f *hubFlags) addCarrier(text string) error {
	name, list, _ := strings.Cut(text, "=")
	trucks := truckList(strings.Split(list, ","))
	if len(trucks) == 0 {
		return errors.New("it must be like north=T1,T2")
	}
	if f.options.Carriers == nil {
		f.options.Carriers = map[string][]string{}
	}
	name = strings.TrimSpace(name)
	f.options.Carriers[name] = append(f.options.Carriers[name], trucks...)
	return nil
}

// truckList drops the spaces around ids, and empty ones.
func truckList(ids []string) (trucks []string) {
	for _, id := range ids {
		if id = strings.TrimSpace(id); id != "" {
			trucks = append(trucks, id)
		}
	}
	return trucks
}

func (f *hubFlags) wanted(flags *pflag.FlagSet) bool {
	return slices.ContainsFunc([]string{"workers", "workers-listen", "carrier"}, flags.Changed)
}

// open starts to listen for workers, or returns nil if none are wanted. With a
// fleet, a truck that is not in it is an error.
func (f *hubFlags) open(cmd *cobra.Command, logger *zap.Logger, fleet []freight.Truck) (*actors.Hub, error) {
	options := f.options
	if !f.wanted(cmd.Flags()) {
		if slices.ContainsFunc([]string{"identity", "bid-deadline", "workers-wait"}, cmd.Flags().Changed) {
			return nil, badInputf("--identity, --bid-deadline and --workers-wait apply only with --workers, --workers-listen or --carrier")
		}
		return nil, nil
	}
	if options.Workers < 0 || options.Wait < 0 || options.Deadline <= 0 {
		return nil, badInputf("--workers and --workers-wait cannot be negative, and --bid-deadline must be positive")
	}
	for _, truck := range fleet {
		options.Fleet = append(options.Fleet, truck.ID)
	}
	options.Logger, options.Say = logger, sayTo(cmd)
	hub, err := actors.OpenHub(options)
	if errors.As(err, new(actors.Refusal)) {
		return nil, badInput(err)
	} else if err != nil {
		return nil, fmt.Errorf("%w; give another address with --workers-listen", err)
	}
	cmd.PrintErrf("dray: workers can join at %s\n", hub.Address())
	return hub, nil
}

func sayTo(cmd *cobra.Command) func(actors.Notice) {
	return func(notice actors.Notice) { cmd.PrintErrf("dray: %s\n", notice.Text) }
}

// run plays a day on actors, with its trucks on workers if any are wanted.
func (f *hubFlags) run(cmd *cobra.Command, setup *freight.Setup, options sim.Options, logger *zap.Logger) (*freight.Plan, error) {
	hub, err := f.open(cmd, logger, setup.Day.Trucks)
	if err != nil {
		return nil, err
	} else if hub == nil {
		return actors.Run(cmd.Context(), setup, options, logger)
	}
	defer hub.Close()
	if err := hub.Await(cmd.Context()); err != nil {
		return nil, fmt.Errorf("%w; start 'dray worker', or give a longer --workers-wait", err)
	}
	began := time.Now()
	plan, err := hub.Run(cmd.Context(), setup, options, logger)
	if err == nil {
		messages, packets, bytes := hub.Traffic()
		cmd.PrintErrf("dray: the day took %.3f s; %d messages to workers' trucks and their replies went in %d packets of %.2f MB in all\n",
			time.Since(began).Seconds(), messages, packets, float64(bytes)/1e6)
	}
	return plan, err
}
