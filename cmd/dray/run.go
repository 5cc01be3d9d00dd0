package main

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
	"go.uber.org/zap"

	"github.com/dray-fleet/dray/actors"
	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/outfile"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/report"
	"github.com/dray-fleet/dray/sim"
)

const (
	actorEngine  = "actors"
	directEngine = "direct"
)

type runFlags struct {
	policies       []string
	market, engine string
	events         string
	json           bool
	options        sim.Options
	day            dayFlags
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [DAY]",
		Short: "Play a day: trucks bid for its orders",
		Long: "Plays the day in a JSON file (- for standard input) or, without one, a built-in day of 37 trucks\n" +
			"and 255 orders. Prints its KPIs beside those of earliest-deadline.",
		Example: `  dray run
  dray run day.json --json > plan.json
  dray run day.json --policy closest --engine direct
  dray run day.json --policy mine.safetensors --policy port=earliest-deadline
  dray run --events events.jsonl`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.run(cmd, args, &f) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&f.policies, "policy", nil, "`[TYPE=]NAME_OR_FILE`, repeatable: the policy of one truck type, or of the rest.\n"+
		"Names: "+strings.Join(policy.Names(), ", ")+" (default "+policy.DefaultName+"); or exec:COMMAND, an outside\n"+
		"program, which has "+policy.DefaultExecTimeout.String()+" or "+policy.ExecTimeoutVariable+" for each answer")
	choiceVar(flags, &f.market, "market", "how orders are awarded", market.FirstFree)
	choiceVar(flags, &f.engine, "engine", "what carries the messages; the plan is the same", actorEngine, directEngine)
	flags.Uint64Var(&f.options.Seed, "seed", 0, "seed of --disrupt, and of the policies that draw random numbers")
	flags.Float64Var(&f.options.Speed, "speed", 0, "follow the wall clock, at `K` times real time (default: no waiting)")
	flags.StringVar(&f.events, "events", "", "write every post, call, bid and award to `FILE`, as JSON lines")
	flags.BoolVar(&f.json, "json", false, "print the plan as JSON, and nothing else")
	f.day.addTo(flags)
	return cmd
}

func (a *app) run(cmd *cobra.Command, args []string, f *runFlags) error {
	if !(f.options.Speed >= 0) {
		return badInputf("--speed is %v; it must be a positive number", f.options.Speed)
	}
	inputs := f.day.files(args)
	for _, spec := range f.policies {
		_, file := policy.SplitSpec(spec)
		inputs = append(inputs, file)
	}
	if err := checkNotInput(f.events, inputs...); err != nil {
		return err
	}
	var err error
	if f.options.Policies, err = policy.ParseMixContext(cmd.Context(), f.policies); err != nil {
		return badInput(err)
	}
	defer f.options.Policies.Close() //nolint:errcheck // the run's result stands
	day, err := f.day.load(cmd, args, f.options.Seed)
	if err != nil {
		return err
	}
	if err := f.options.Policies.Check(day.Day); err != nil {
		return badInput(err)
	}

	plan, err := a.play(cmd.Context(), day.setup, f)
	if err != nil {
		return err
	}
	day.AddSkipped(plan, day.setup)
	if f.json {
		return dayfile.WritePlan(cmd.OutOrStdout(), plan)
	}
	return printRun(cmd, day, f, plan)
}

// play runs the day on the chosen engine, and writes its events if asked to.
func (a *app) play(ctx context.Context, setup *freight.Setup, f *runFlags) (plan *freight.Plan, err error) {
	options := f.options
	run := func() (*freight.Plan, error) {
		if f.engine == directEngine {
			return sim.Run(ctx, setup, options)
		}
		return actors.Run(ctx, setup, options, a.logger)
	}
	if f.events == "" {
		return run()
	}
	err = outfile.Write(f.events, func(w io.Writer) error {
		events := sim.NewEventLog(w, setup.Day)
		a.logger.Info("writing events", zap.Stringer("run", events.Run), zap.String("file", f.events))
		options.Observer = events.Observe
		if plan, err = run(); err != nil {
			return err
		}
		return events.Flush()
	})
	return plan, err
}

func printRun(cmd *cobra.Command, day *loadedDay, f *runFlags, plan *freight.Plan) error {
	title, setup := day.title, day.setup
	baseline, err := sim.Run(cmd.Context(), setup, sim.With(policy.EarliestDeadline()))
	if err != nil {
		return err
	}
	day.AddSkipped(baseline, setup)
	name := policy.DefaultName
	if len(f.policies) > 0 {
		name = strings.Join(f.policies, " ")
	}
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "%s: %d trucks, %d orders; market %s, engine %s\n\n", title, len(setup.Trucks), len(setup.Jobs), f.market, f.engine)
	if err := report.WriteKPIs(out, report.Result{Name: name, KPIs: plan.KPIs}, report.Result{Name: policy.BaselineName, KPIs: baseline.KPIs}); err != nil {
		return err
	}
	return report.WriteUnserved(out, plan.Unserved)
}
