package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dray-fleet/dray/districts"
	"github.com/dray-fleet/dray/districts/learned"
	"github.com/dray-fleet/dray/districts/routefile"
	"github.com/dray-fleet/dray/freight"
)

type routeFlags struct {
	input   routefile.Options
	options districts.Options
	outputs routeOutputs

	score, from, districts string
	weights                []string
	// networkFlags are those that only the learned starts take. Without --start, they choose the hierarchy.
	networkFlags *pflag.FlagSet
}

func routeCommand() *cobra.Command {
	var f routeFlags
	cmd := &cobra.Command{
		Use:   "route FILE",
		Short: "Route deliveries from one depot, in vehicles of limited capacity",
		Long: "Reads a CVRPLIB file, or a CSV or XLSX table of stops (- for standard input). It builds routes, shortens\n" +
			"them by local search until the time is up, and prints them: as a CVRPLIB solution, or for a table as CSV.\n" +
			"Ctrl-C ends the search and gives the best routes so far.\n\n" +
			"A table has the columns lat and lon (or x and y) and demand, and may have id, district and service_time.",
		Example: `  dray route X-n101-k25.vrp --time 10s > mine.sol
  dray route X-n101-k25.vrp --score mine.sol
  dray route stops.csv --depot 22.34,114.12 --capacity 40 --report map.html > routes.csv
  dray route stops.xlsx --capacity 1200 --vehicles 12 --max-duration 8h --plan routes.xlsx
  dray route stops.csv --capacity 40 --start hierarchy --no-search`,
		Args: cobra.ExactArgs(1),
		RunE: f.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	f.stageFlags(flags)
	f.inputFlags(flags)
	f.outputs.register(flags)
	flags.StringVar(&f.score, "score", "", "check the solution in a .sol `FILE` and print its cost, in place of routing")
	for _, pair := range [][]string{
		{"time", "rounds"}, {"no-search", "rounds"}, {"start", "from"}, {"json", "format"},
		{"score", "from"}, {"score", "start"}, {"score", "rounds"},
	} {
		cmd.MarkFlagsMutuallyExclusive(pair...)
	}
	return cmd
}

func (f *routeFlags) stageFlags(flags *pflag.FlagSet) {
	o := &f.options
	flags.DurationVar(&o.Time, "time", districts.DefaultTime, "finish within this `DURATION`, reading included")
	flags.IntVar(&o.Rounds, "rounds", 0, "search for `N` rounds in place of a time; the routes are then repeatable")
	var starts []string
	for _, start := range districts.Starts {
		starts = append(starts, string(start))
	}
	choiceVar(flags, (*string)(&o.Start), "start", "how to build the first routes; hierarchy and flat are the networks", starts...)
	flags.StringVar(&f.from, "from", "", "begin with the solution in a .sol `FILE`")
	flags.BoolVar(&o.NoSearch, "no-search", false, "keep the first routes as they are")
	flags.IntVar(&o.Threads, "threads", runtime.GOMAXPROCS(0), "use `N` cores")
	flags.Uint64Var(&o.Seed, "seed", 0, "the seed `N` of the search, and of the networks' districts and samples")

	n := pflag.NewFlagSet("networks", pflag.ContinueOnError)
	choiceVar(n, (*string)(&o.Learned.Decoding), "decode", "how the networks choose", string(learned.Beam), string(learned.Sample), string(learned.Greedy))
	n.IntVar(&o.Learned.Width, "width", 0, "a beam of `N`, or N samples (default: by the number of stops)")
	choiceVar(n, &f.districts, "districts", "go by the table's district column, if it has one, or find districts", "labels", "find")
	n.IntVar(&o.Learned.DistrictStops, "district-stops", learned.DefaultDistrictStops, "split districts of more than `N` stops")
	n.BoolVar(&o.Learned.NoRedraw, "no-redraw", false, "route each district once, as the paper does, and finish it before the next")
	n.StringArrayVar(&f.weights, "weights", nil, "use the network in a `FILE` from dray train route; once for each level")
	flags.AddFlagSet(n)
	f.networkFlags = n
}

func (f *routeFlags) inputFlags(flags *pflag.FlagSet) {
	in := &f.input
	flags.Float64Var(&in.Capacity, "capacity", 0, "the `LOAD` that a vehicle can carry")
	flags.IntVar(&in.Vehicles, "vehicles", 0, "use at most `N` vehicles")
	flags.Float64Var(&in.MaxLength, "max-length", 0, "limit each route to `KM`, or to so many of the file's units")
	flags.Var((*minutes)(&in.MaxDuration), "max-duration", "limit each route's driving and service to `MINUTES`, or to such as 8h or 7:30")
	flags.Float64Var(&in.Speed, "kmh", 0, fmt.Sprintf("drive `N` km an hour (default %d; for x and y, 60 of their units)", routefile.DefaultSpeed))
	optionalChoiceVar(flags, &in.Rounding, "rounding", "how each leg is rounded (default: as is the custom for the file)", routefile.Roundings...)
	flags.StringVar(&in.Depot, "depot", "", "the depot, as `LAT,LON` or a row's id (default: the row whose id is depot)")
	flags.StringArrayVar(&in.Map, "map", nil, "name a column as `FIELD=COLUMN`, or give a constant as FIELD:=VALUE; repeatable")
	flags.StringVar(&in.Sheet, "sheet", "", "the `NAME` of the workbook's sheet")
	optionalChoiceVar(flags, (*string)(&in.Decimal), "decimal", "the decimal mark in a number such as 1,234", "point", "comma")
	flags.Float64Var(&in.Detour, "detour", 0, "take roads to be `FACTOR` times as long as straight lines (default 1)")
	flags.Float64Var(&in.AreaKm, "area-km", 0, fmt.Sprintf("refuse stops more than `KM` from the depot (default %d)", freight.DefaultAreaKm))
	flags.BoolVar(&in.SkipInvalid, "skip-invalid", false, "leave out rows with faults, and list them")
}

// minutes is a flag that takes a number of them, or hours as people write them.
type minutes float64

func (m *minutes) String() string { return fmt.Sprint(float64(*m)) }
func (m *minutes) Type() string   { return "MINUTES" }

func (m *minutes) Set(text string) error {
	number, err := strconv.ParseFloat(text, 64)
	if hours, rest, clock := strings.Cut(text, ":"); clock {
		text = hours + "h" + rest + "m"
	}
	if span, wrong := time.ParseDuration(text); wrong == nil {
		number = span.Minutes()
	} else if err != nil {
		return errors.New("it must be such as 450, 7h30m or 7:30")
	}
	*m = minutes(number)
	return nil
}

func (f *routeFlags) run(cmd *cobra.Command, args []string) error {
	began := time.Now()
	if err := f.check(cmd.Flags()); err != nil {
		return badInput(err)
	}
	file, err := f.read(cmd, args[0])
	if err != nil {
		return badInput(err)
	}
	if err := f.outputs.check(file, slices.Concat(args, f.weights, []string{f.score, f.from})); err != nil {
		return err
	}
	if f.score != "" {
		return f.judge(cmd, file)
	}
	f.options.Time = max(f.options.Time-time.Since(began)-f.outputs.allowance(file), 1)
	solution, err := districts.Solve(cmd.Context(), file.Problem, f.options)
	switch {
	case solution != nil:
	case errors.Is(err, context.Canceled), errors.Is(err, districts.ErrBroken):
		return err
	default:
		return badInput(err)
	}
	if solution.Start != f.options.Start && solution.Start != districts.Given {
		cmd.PrintErrf("dray: the networks ran out of time, so savings made the first routes\n")
	}
	cmd.PrintErrf("dray: %s (%s start: %.7g in %.2f s; search: %d rounds)\n",
		routefile.Summary(file.Problem, solution.Routes), solution.Start, solution.StartLength, solution.StartTime.Seconds(), solution.Rounds)
	return cmp.Or(f.outputs.write(cmd, cmd.OutOrStdout(), file, solution.Routes), err)
}

// check completes the options, and refuses those that would have no effect.
func (f *routeFlags) check(flags *pflag.FlagSet) (err error) {
	o := &f.options
	switch {
	case o.Time <= 0:
		return fmt.Errorf("--time is %v; it must be above 0, and --no-search leaves out the search", o.Time)
	case o.Rounds < 1 && flags.Changed("rounds"):
		return fmt.Errorf("--rounds is %d; it must be above 0, and --no-search leaves out the search", o.Rounds)
	}
	for _, name := range []string{"threads", "capacity", "vehicles", "max-length", "max-duration", "kmh", "detour"} {
		if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "0" {
			return fmt.Errorf("--%s must be above 0", name)
		}
	}
	f.networkFlags.VisitAll(func(flag *pflag.Flag) {
		switch {
		case !flag.Changed || o.Start == districts.Hierarchy || o.Start == districts.Flat:
		case flags.Changed("start") || f.from != "":
			err = fmt.Errorf("--%s is for the networks, which need --start hierarchy or --start flat", flag.Name)
		default:
			o.Start = districts.Hierarchy
		}
	})
	o.Learned.IgnoreLabels = f.districts == "find"
	return err
}

// read reads the problem, and the other files that the options name.
func (f *routeFlags) read(cmd *cobra.Command, path string) (file *routefile.File, err error) {
	if path == "-" {
		file, err = routefile.Read(cmd.InOrStdin(), f.input)
	} else if file, err = routefile.Load(path, f.input); err == nil {
		file.Name = cmp.Or(file.Name, filepath.Base(path))
	}
	if err != nil {
		return nil, err
	}
	for _, note := range file.Notes {
		cmd.PrintErrf("dray: %s\n", note)
	}
	for _, path := range f.weights {
		if err := loadRouteWeights(&f.options.Learned.Model, path); err != nil {
			return nil, err
		}
	}
	if f.from != "" {
		given, err := routefile.LoadSolution(f.from)
		if err != nil {
			return nil, err
		}
		f.options.From = append(districts.Routes{}, given.Routes...)
	}
	return file, nil
}

func loadRouteWeights(model *learned.Model, path string) error {
	weights, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := model.Load(weights); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// judge checks and scores a solution that was made elsewhere.
func (f *routeFlags) judge(cmd *cobra.Command, file *routefile.File) error {
	given, err := routefile.LoadSolution(f.score)
	if err != nil {
		return badInput(err)
	}
	length, err := file.Score(given.Routes)
	switch {
	case err != nil:
		return badInputf("%s is no solution: %w", f.score, err)
	case !given.States(length):
		return badInputf("%s is a solution of cost %s, but states %s; was it made with another --rounding?", f.score, routefile.Cost(length), given.Cost)
	}
	stdout := cmd.OutOrStdout()
	if f.outputs.format == "" {
		if _, err := fmt.Fprintln(stdout, "Cost", routefile.Cost(length)); err != nil {
			return err
		}
		stdout = nil
	}
	return f.outputs.write(cmd, stdout, file, given.Routes)
}
