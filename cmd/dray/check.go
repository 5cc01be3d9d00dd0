package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/sim"
)

type checkFlags struct {
	day  dayFlags
	seed uint64
	json bool
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [DAY]",
		Short: "List every fault of a day, without running it",
		Long: "Reads a day as dray run would. Lists every fault, the rules that will apply, and the orders that\n" +
			"no truck could do. Places that the tables name but do not describe are added to the --places\n" +
			"file, to be completed once.\n\nThe exit status is 0 if the day can be run, and 2 if not.",
		Example: `  dray check day.json
  dray check --orders orders.csv --trucks trucks.csv --places places.csv
  dray check --orders history.xlsx --trucks trucks.csv --map deadline=Due --date 2024-03-14
  dray check --orders orders.csv --trucks trucks.csv --json > day.json`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if cmd.Flags().Changed("seed") && !cmd.Flags().Changed("disrupt") {
				return badInputf("--seed needs --disrupt")
			}
			out := bufio.NewWriter(cmd.OutOrStdout())
			if f.json {
				out.Reset(cmd.ErrOrStderr())
			}
			day, err := f.check(cmd, args, out)
			if err := errors.Join(err, out.Flush()); err != nil || !f.json {
				return err
			}
			return dayfile.Write(cmd.OutOrStdout(), day)
		},
	}
	flags := cmd.Flags()
	f.day.addTo(flags)
	flags.Uint64Var(&f.seed, "seed", 0, "the seed `N` of --disrupt")
	flags.BoolVar(&f.json, "json", false, "print the day as JSON, and the findings on standard error")
	return cmd
}

// check writes its findings to out, and returns the day if it can be run.
func (f *checkFlags) check(cmd *cobra.Command, args []string, out io.Writer) (*freight.Day, error) {
	day, err := f.day.read(cmd.InOrStdin(), args)
	if err = badInput(err); err == nil {
		err = f.day.prepare(cmd.Context(), day, f.seed)
	}
	if err == nil {
		writeSummary(out, day)
		writeList(out, "Orders that no truck could do", sim.Impossible(day.setup), func(u freight.Unserved) string {
			return fmt.Sprintf("%q: %s", u.Order, u.Reason)
		})
		if f.json && day.Day.Roads != nil {
			day.Notes = append(day.Notes, "a day file holds no road times; give them again when it is run")
		}
	}
	err = listFaults[dayfile.RowFaults](out, listFaults[freight.Faults](out, err))
	writeList(out, "Faults of the rows that are skipped", day.Skipped, dayfile.RowFault.Error)
	if len(day.Dates) > 1 && (day.OtherDates == 0 || day.Day != nil && len(day.Day.Orders) == 0) {
		writeDates(out, day.Dates)
	}
	writeList(out, "Tables with columns that are not read", day.Ignored, strings.Clone)
	writeList(out, "Notes", day.Notes, strings.Clone)
	return day.Day, errors.Join(err, f.addPlaces(out, day))
}

func writeSummary(out io.Writer, day *loadedDay) {
	fmt.Fprintf(out, "%s can be run. Trucks: %d, orders: %d, terminals: %d\n", day.title, len(day.Day.Trucks), len(day.Day.Orders), len(day.Day.Terminals))
	if day.OtherDates > 0 {
		fmt.Fprintf(out, "Date: %s; rows of other dates: %d\n", day.Date(), day.OtherDates)
	} else if !day.Midnight.IsZero() {
		fmt.Fprintf(out, "Date: %s\n", day.Date())
	}
	fmt.Fprintf(out, "Rules: %s\n\n", strings.Join(day.setup.Applied, ", "))
}

func writeList[T any](out io.Writer, heading string, items []T, line func(T) string) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(out, "%s: %d\n", heading, len(items))
	for _, item := range items {
		fmt.Fprintf(out, "  %s\n", line(item))
	}
	fmt.Fprintln(out)
}

// listFaults writes out in full the faults that err ends with, if any, and returns
// an error that only counts them.
func listFaults[List interface {
	~[]Fault
	error
}, Fault error](out io.Writer, err error) error {
	faults, ok := errors.AsType[List](err)
	if !ok {
		return err
	}
	writeList(out, "Faults", faults, Fault.Error)
	count := fmt.Sprintf("%d faults", len(faults))
	if len(faults) == 1 {
		count = "1 fault"
	}
	return badInputf("%s%s", strings.TrimSuffix(err.Error(), faults.Error()), count)
}

// writeDates gives a line to each month.
func writeDates(out io.Writer, orders map[time.Time]int) {
	fmt.Fprintf(out, "Dates, each with its number of orders: %d", len(orders))
	var month string
	for _, date := range slices.SortedFunc(maps.Keys(orders), time.Time.Compare) {
		if next := date.Format("2006-01"); next != month {
			month = next
			fmt.Fprintf(out, "\n  %s:", month)
		}
		fmt.Fprintf(out, " %02d (%d)", date.Day(), orders[date])
	}
	fmt.Fprint(out, "\n\n")
}

func (f *checkFlags) addPlaces(out io.Writer, day *loadedDay) error {
	switch tables := &f.day.tables; {
	case len(day.Unknown) == 0:
	case tables.Places == "":
		fmt.Fprintf(out, "Unknown places: %d. Give --places places.csv to have them listed there.\n", len(day.Unknown))
	default:
		added, err := day.AddUnknown(tables.Places, tables.Mapping)
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "Places added to %s: %d. Complete their lat, lon, zone and service, and check again.\n", tables.Places, added)
	}
	return nil
}
