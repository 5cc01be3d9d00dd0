package main

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.uber.org/zap"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

const (
	actorEngine  = "actors"
	directEngine = "direct"
)

// playFlags say which day is played, and by whom. Run, explain and score share them.
type playFlags struct {
	policies []string
	options  sim.Options
	day      dayFlags
}

func (f *playFlags) register(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.policies, "policy", nil, "`[TYPE=]NAME_OR_FILE`, repeatable: the policy of one truck type, or of the rest.\n"+
		"Names: "+strings.Join(policy.Names(), ", ")+" (default "+policy.DefaultName+"); or exec:COMMAND, an outside\n"+
		"program, which has "+policy.DefaultExecTimeout.String()+" or "+policy.ExecTimeoutVariable+" for each answer")
	choiceVar(flags, &f.options.Market, "market", "how orders are awarded", market.Names()...)
	settingFlags(flags, &f.options)
	flags.Uint64Var(&f.options.Seed, "seed", 0, "the seed `N` of trading, of --disrupt, and of the policies that draw random numbers")
	f.day.addTo(flags)
}

func (f *playFlags) policyName() string {
	return cmp.Or(strings.Join(f.policies, " "), policy.DefaultName)
}

// inputs lists the files that are read, so that no output replaces one.
func (f *playFlags) inputs(args []string) []string {
	inputs := f.day.files(args)
	for _, spec := range f.policies {
		_, file := policy.SplitSpec(spec)
		inputs = append(inputs, file)
	}
	return inputs
}

// open loads the day, and keeps the policies in f.options for the duration of use.
func (f *playFlags) open(cmd *cobra.Command, args []string, use func(*loadedDay) error) (err error) {
	if err := sim.CheckSettings(f.options.Market, "--", cmd.Flags().Changed); err != nil {
		return badInput(err)
	}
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
	return use(day)
}

type runFlags struct {
	playFlags
	results        resultFlags
	engine, events string
	hub            hubFlags
}

func (a *app) runCommand() *cobra.Command {
	var f runFlags
	cmd := &cobra.Command{
		Use:   "run [DAY]",
		Short: "Play a day: trucks bid for its orders",
		Long: "Plays the day in a JSON file (- for standard input), in spreadsheets or, with neither, a built-in day\n" +
			"of 37 trucks and 255 orders. Prints its KPIs beside those of earliest-deadline.",
		Example: `  dray run
  dray run day.json --json > plan.json
  dray run day.json --plan plan.xlsx --plan plan.csv --report day.html
  dray run --orders orders.csv --trucks trucks.csv --places places.csv --skip-invalid
  dray run day.json --disrupt noise=0.2,breakdowns=0.05 --seed 3
  dray run day.json --time 10s --even 2
  dray run day.json --market first-free --policy closest --engine direct
  dray run day.json --policy mine.safetensors --policy port=earliest-deadline
  dray run --events events.jsonl
  dray run day.json --workers 2`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return a.run(cmd, args, &f) },
	}
	flags := cmd.Flags()
	f.register(flags)
	f.results.register(flags)
	choiceVar(flags, &f.engine, "engine", "what carries the messages; the plan is the same", actorEngine, directEngine)
	flags.Float64Var(&f.options.Speed, "speed", 0, "follow the wall clock, at `K` times real time (default: no waiting)")
	flags.StringVar(&f.events, "events", "", "write every post, call, bid and award to `FILE`, as JSON lines")
	f.hub.register(flags, time.Minute, "wait up to `DURATION` for the workers to join, and for a carrier whose trucks alone can do what is left")
	return cmd
}

func (a *app) run(cmd *cobra.Command, args []string, f *runFlags) error {
	if !(f.options.Speed >= 0) {
		return badInputf("--speed is %v; it must be a positive number", f.options.Speed)
	}
	if f.options.Speed > 0 && f.options.Time > 0 {
		return badInputf("--speed and --time both set how long the run takes; give one")
	}
	if f.engine == directEngine && f.hub.wanted(cmd.Flags()) {
		return badInputf("workers need --engine %s", actorEngine)
	}
	if err := f.results.check(f.events, f.inputs(args)); err != nil {
		return err
	}
	f.options.Timelines = f.results.needTimelines()
	return f.open(cmd, args, func(day *loadedDay) error {
		plan, err := a.play(cmd, day.setup, f)
		if err != nil {
			return err
		}
		return f.results.present(cmd, day, day.show(plan, f.policyName(), fmt.Sprintf("market %s, engine %s", f.options.Market, f.engine)))
	})
}

// play runs the day on the chosen engine, and writes its events if asked to.
func (a *app) play(cmd *cobra.Command, setup *freight.Setup, f *runFlags) (plan *freight.Plan, err error) {
	ctx, options := cmd.Context(), f.options
	run := func() (*freight.Plan, error) {
		if f.engine == directEngine {
			return sim.Run(ctx, setup, options)
		}
		return f.hub.run(cmd, setup, options, a.logger)
	}
	if f.events == "" {
		return run()
	}
	err = writeResult(cmd, f.events, func(w io.Writer) error {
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
