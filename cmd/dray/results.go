package main

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/report"
	"github.com/dray-fleet/dray/sim"
)

// resultFlags say what is to be made of a run's plan.
type resultFlags struct {
	plans           []string
	page            string
	json, timelines bool
}

func (f *resultFlags) register(flags *pflag.FlagSet) {
	f.registerFiles(flags, "plan", "the plan")
	flags.BoolVar(&f.json, "json", false, "print the plan as JSON, and nothing else")
}

func (f *resultFlags) registerFiles(flags *pflag.FlagSet, name, what string) {
	flags.StringArrayVar(&f.plans, name, nil, "write "+what+" to `FILE`, repeatable: .csv, .xlsx (with a sheet a driver) or .json.\n"+
		"An edited file of that name is kept under another")
	flags.StringVar(&f.page, "report", "", "write a page with KPIs, timelines and a map to `FILE`; it works offline")
	flags.BoolVar(&f.timelines, "timelines", false, "add each truck's day, step by step, to the plan's JSON")
}

// An output is a file to be written, and how.
type output struct {
	path  string
	write func(*report.Day, io.Writer) error
	// detailed outputs need the timelines and the baseline.
	detailed bool
}

// outputs leaves write nil for a plan whose name gives no format.
func (f *resultFlags) outputs() []output {
	var outputs []output
	for _, path := range f.plans {
		o := output{path: path}
		switch strings.ToLower(filepath.Ext(path)) {
		case ".csv":
			o.write = (*report.Day).WriteCSV
		case ".xlsx":
			o.write, o.detailed = (*report.Day).WriteWorkbook, true
		case ".json":
			o.write = f.writeJSON
		}
		outputs = append(outputs, o)
	}
	if f.page != "" {
		outputs = append(outputs, output{f.page, (*report.Day).WritePage, true})
	}
	return outputs
}

func (f *resultFlags) detailed() bool {
	return slices.ContainsFunc(f.outputs(), func(o output) bool { return o.detailed })
}

// needTimelines reports whether the run must record them.
func (f *resultFlags) needTimelines() bool { return f.timelines || f.detailed() }

// check refuses, before the run, any output that could not or must not be written.
func (f *resultFlags) check(events string, inputs []string) error {
	var paths []string
	if events != "" {
		paths = append(paths, events)
	}
	for _, o := range f.outputs() {
		if o.write == nil {
			return badInputf("%q is to hold a plan, so its name must end in .csv, .xlsx or .json", o.path)
		}
		paths = append(paths, o.path)
	}
	return checkOutputs(paths, inputs)
}

func (f *resultFlags) writeJSON(day *report.Day, w io.Writer) error {
	plan := *day.Plan
	if !f.timelines {
		plan.Timelines = nil
	}
	return dayfile.WritePlan(w, &plan)
}

// present writes the files that were asked for, and then the summary or the JSON.
func (f *resultFlags) present(cmd *cobra.Command, loaded *loadedDay, day *report.Day) (err error) {
	if !f.json || f.detailed() {
		if day.Baseline, err = loaded.result(cmd.Context(), policy.BaselineName, sim.With(policy.EarliestDeadline())); err != nil {
			return err
		}
	}
	if err := f.writeFiles(cmd, day); err != nil {
		return err
	}
	if f.json {
		return f.writeJSON(day, cmd.OutOrStdout())
	}
	return day.WriteText(cmd.OutOrStdout())
}

func (f *resultFlags) writeFiles(cmd *cobra.Command, day *report.Day) error {
	for _, o := range f.outputs() {
		if err := writeResult(cmd, o.path, func(w io.Writer) error { return o.write(day, w) }); err != nil {
			return err
		}
	}
	return nil
}

// show returns a plan for the day, with any skipped orders added, ready to be written.
func (d *loadedDay) show(plan *freight.Plan, name, method string) *report.Day {
	d.AddSkipped(plan, d.setup)
	return &report.Day{Title: d.title, Name: name, Method: method, Day: d.Day, Date: d.Date(), Plan: plan}
}

// result plays the day for its KPIs.
func (d *loadedDay) result(ctx context.Context, name string, options sim.Options) (report.Result, error) {
	plan, err := sim.Run(ctx, d.setup, options)
	if err != nil {
		return report.Result{}, err
	}
	d.AddSkipped(plan, d.setup)
	return report.Result{Name: name, KPIs: plan.KPIs}, nil
}
