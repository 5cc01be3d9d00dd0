package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/sim"
)

// dayFlags say which day a command works on, and under what rules.
type dayFlags struct {
	tables                             dayfile.Tables
	mappingFile                        string
	mapped                             []string
	date, timeZone, dateOrder, decimal string

	hours, deadlineAt                   string
	latenessDoubles, lateMinute, areaKm float64
	mishaps                             sim.Mishaps
	roads                               roadFlags

	// flags holds them all, and tableFlags those that only spreadsheets take.
	flags, tableFlags *pflag.FlagSet
}

func (f *dayFlags) addTo(flags *pflag.FlagSet) {
	t := pflag.NewFlagSet("tables", pflag.ContinueOnError)
	t.StringVar(&f.tables.Orders, "orders", "", "read the day's orders from a CSV or XLSX `FILE`, in place of DAY")
	t.StringVar(&f.tables.Trucks, "trucks", "", "the `FILE` of trucks")
	t.StringVar(&f.tables.Places, "places", "", "the `FILE` of places that orders and trucks give by name")
	t.StringVar(&f.tables.Terminals, "terminals", "", "the `FILE` of terminals (default: the trucks' homes)")
	t.StringArrayVar(&f.mapped, "map", nil, "name a column as `FIELD=COLUMN`, or give a constant as FIELD:=VALUE; repeatable")
	t.StringVar(&f.mappingFile, "mapping", "", "take column names, constants and the date from a TOML `FILE`")
	t.StringVar(&f.date, "date", "", "plan the rows of this `DATE`, such as 2024-03-14")
	t.StringVar(&f.timeZone, "time-zone", "", "the `ZONE` of the tables' clock times, such as Europe/Amsterdam")
	optionalChoiceVar(t, &f.dateOrder, "date-order", "how to read a date such as 01/02/2024", "dmy", "mdy", "ymd")
	optionalChoiceVar(t, &f.decimal, "decimal", "the decimal mark in a number such as 1,234", "point", "comma")
	t.BoolVar(&f.tables.SkipInvalid, "skip-invalid", false, "leave out rows with faults, and count their orders as unserved")
	flags.AddFlagSet(t)
	f.flags, f.tableFlags = flags, t

	optionalChoiceVar(flags, &f.hours, "hours", "limits on driving time (default: eu for spreadsheets, else the day's own)", freight.EUHours, freight.NoHours)
	optionalChoiceVar(flags, &f.deadlineAt, "deadline-at", "where deadlines apply, for orders that do not say (default origin)", freight.AtOrigin, freight.AtDestination)
	flags.Float64Var(&f.latenessDoubles, "lateness-doubles", 0, "the lateness, in `MINUTES`, at which a further minute costs double; 0 for never\n(default: 60 for spreadsheets, else the day's own)")
	flags.Float64Var(&f.lateMinute, "late-minute", 0, "the `COST` of a first late minute, in the unit of the trucks' prices (default 1)")
	flags.Float64Var(&f.areaKm, "area-km", 0, fmt.Sprintf("refuse places more than `KM` outside the fleet's area (default %d)", freight.DefaultAreaKm))
	disruptFlag(flags, &f.mishaps)
	f.roads.addTo(flags)
}

func disruptFlag(flags *pflag.FlagSet, mishaps *sim.Mishaps) {
	flags.Func("disrupt", "draw disruptions, by the seed, at `RATES` such as\nnoise=0.2,breakdowns=0.05,cancellations=0.02,changes=0.05,delays=0.5", mishaps.Set)
}

// files returns the paths that are read, so that no output replaces one.
func (f *dayFlags) files(args []string) []string {
	return slices.Concat(args, f.roads.files(), []string{f.tables.Orders, f.tables.Trucks, f.tables.Places, f.tables.Terminals, f.mappingFile})
}

// A loadedDay is a day that is ready to be played. Only spreadsheets fill more
// of the Import than its Day and date.
type loadedDay struct {
	dayfile.Import
	setup *freight.Setup
	title string
}

// load reads and prepares the day, and says on standard error what it doubted or left out.
func (f *dayFlags) load(cmd *cobra.Command, args []string, seed uint64) (*loadedDay, error) {
	day, err := f.read(cmd.InOrStdin(), args)
	for _, note := range day.Notes {
		cmd.PrintErrf("dray: %s\n", note)
	}
	if err != nil {
		if len(day.Unknown) > 0 {
			err = fmt.Errorf("%w\n'dray check' with --places FILE lists the unknown places in that file, to be completed", err)
		}
		return nil, badInput(err)
	}
	for _, columns := range day.Ignored {
		cmd.PrintErrf("dray: columns that are not read, in %s\n", columns)
	}
	for _, fault := range day.Skipped {
		cmd.PrintErrf("dray: skipped %v\n", fault)
	}
	return day, f.prepare(cmd.Context(), day, seed)
}

// read returns what it has learnt even with an error.
func (f *dayFlags) read(stdin io.Reader, args []string) (*loadedDay, error) {
	day := &loadedDay{}
	err := f.check(args)
	switch {
	case err != nil:
	case f.tables.Orders != "":
		day.title = f.tables.Orders
		err = f.readTables(&day.Import)
	case len(args) == 0:
		day.title = "The built-in day"
		if day.Day, err = (sim.Scenario{Number: 4}).Generate(0); err == nil {
			f.amend(day.Day)
		}
	case args[0] == "-":
		day.title = "Standard input"
		day.Day, err = dayfile.Read(stdin, f.amend)
	default:
		day.title = args[0]
		day.Day, err = dayfile.Load(args[0], f.amend)
	}
	if err != nil {
		return day, err
	}
	date, err := dayfile.DateOf(day.Day)
	day.Midnight, day.Zone = date.Midnight, date.Zone
	return day, err
}

// prepare gives the day its roads and disruptions, and compiles it.
func (f *dayFlags) prepare(ctx context.Context, day *loadedDay, seed uint64) (err error) {
	if err := f.roads.apply(ctx, day.Day); err != nil {
		return err
	}
	if day.Day, err = f.mishaps.Draw(day.Day, seed); err != nil {
		return badInputf("--disrupt: %w", err)
	}
	day.setup, err = freight.Compile(day.Day)
	return badInput(err)
}

// check refuses flags that would be ignored.
func (f *dayFlags) check(args []string) error {
	var errs []error
	f.tableFlags.VisitAll(func(flag *pflag.Flag) {
		switch {
		case !flag.Changed:
		case flag.Value.String() == "":
			errs = append(errs, fmt.Errorf("--%s is empty", flag.Name))
		case f.tables.Orders == "":
			errs = append(errs, fmt.Errorf("--%s is for spreadsheets, and needs --orders", flag.Name))
		}
	})
	switch {
	case len(args) > 0 && f.tables.Orders != "":
		errs = append(errs, fmt.Errorf("give the day file %s or --orders, not both", args[0]))
	case len(args) > 0 && slices.Contains([]string{".csv", ".tsv", ".xlsx"}, strings.ToLower(filepath.Ext(args[0]))):
		errs = append(errs, fmt.Errorf("%s is not a JSON day; give spreadsheets as --orders FILE --trucks FILE", args[0]))
	}
	if f.flags.Changed("area-km") && !(f.areaKm > 0) {
		errs = append(errs, fmt.Errorf("--area-km is %v; it must be a positive distance", f.areaKm))
	}
	return errors.Join(errs...)
}

func (f *dayFlags) readTables(into *dayfile.Import) (err error) {
	if f.tables.Mapping, err = f.mapping(); err != nil {
		return err
	}
	f.tables.Amend = f.amend
	read, err := dayfile.LoadTables(f.tables)
	if read != nil {
		*into = *read
	}
	if _, faulty := errors.AsType[dayfile.RowFaults](err); faulty && f.tables.Trucks == "" {
		into.Notes = append(into.Notes, "the day has no trucks; give --trucks")
	}
	if err == nil && f.timeZone != "" && read.Midnight.IsZero() {
		return errors.New("--time-zone needs a date, and the tables have none; give --date")
	}
	return err
}

// mapping lets the flags override the file.
func (f *dayFlags) mapping() (m dayfile.Mapping, err error) {
	var flagged dayfile.Mapping
	if f.mappingFile != "" {
		if m, err = dayfile.LoadMapping(f.mappingFile); err != nil {
			return m, err
		}
	}
	for _, entry := range f.mapped {
		if err := cmp.Or(m.Set(entry), flagged.Set(entry)); err != nil {
			return m, fmt.Errorf("--map: %w", err)
		}
	}
	for i, t := range []dayfile.TableMapping{flagged.Trucks, flagged.Places, flagged.Terminals} {
		name := []string{"trucks", "places", "terminals"}[i]
		if !f.flags.Changed(name) && len(t.Sheet)+len(t.Columns)+len(t.Constants) > 0 {
			return m, fmt.Errorf("--map names a field of the %s, and needs --%[1]s", name)
		}
	}
	m.Date, m.TimeZone = cmp.Or(f.date, m.Date), cmp.Or(f.timeZone, m.TimeZone)
	m.DateOrder, m.Decimal = cmp.Or(table.DateOrder(f.dateOrder), m.DateOrder), cmp.Or(table.Decimal(f.decimal), m.Decimal)
	return m, nil
}

// amend gives a day the rules that the flags state.
func (f *dayFlags) amend(day *freight.Day) {
	day.AreaKm, day.Rules.Hours = cmp.Or(f.areaKm, day.AreaKm), cmp.Or(f.hours, day.Rules.Hours)
	if f.flags.Changed("lateness-doubles") {
		day.Rules.LatenessDoubles = f.latenessDoubles
	}
	if f.flags.Changed("late-minute") {
		day.Rules.LateMinute = &f.lateMinute
	}
	for i := range day.Orders {
		day.Orders[i].DeadlineAt = cmp.Or(day.Orders[i].DeadlineAt, f.deadlineAt)
	}
}
