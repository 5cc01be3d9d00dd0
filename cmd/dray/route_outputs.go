package main

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dray-fleet/dray/districts"
	"github.com/dray-fleet/dray/districts/routefile"
)

// routeOutputs say what is to be made of routes.
type routeOutputs struct {
	format, page string
	plans        []string
	json         bool
}

var routeFormats = map[string]func(io.Writer, *districts.Problem, districts.Routes) error{
	"sol": routefile.WriteSolution, "csv": routefile.WriteCSV, "json": routefile.WriteJSON, "geojson": routefile.WriteGeoJSON,
	"xlsx": routefile.WriteWorkbook,
}

func routeFormat(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

func (o *routeOutputs) register(flags *pflag.FlagSet) {
	optionalChoiceVar(flags, &o.format, "format", "what to print (default: sol for a CVRPLIB file, csv for a table)", "sol", "csv", "json", "geojson")
	flags.BoolVar(&o.json, "json", false, "the same as --format json")
	flags.StringArrayVar(&o.plans, "plan", nil, "also write the routes to `FILE`, repeatable: .sol, .csv, .xlsx, .json or .geojson")
	flags.StringVar(&o.page, "report", "", "write a page with a map to `FILE`; it works offline")
}

// check refuses, before the search, any output that could not or must not be written.
func (o *routeOutputs) check(file *routefile.File, inputs []string) error {
	if o.json {
		o.format = "json"
	}
	formats, paths := []string{o.format}, slices.Clone(o.plans)
	for _, path := range o.plans {
		if formats = append(formats, routeFormat(path)); routeFormats[routeFormat(path)] == nil {
			return badInputf("--plan %q: the name must end in .sol, .csv, .xlsx, .json or .geojson", path)
		}
	}
	if file.Places == nil && slices.Contains(formats, "geojson") {
		return badInput(routefile.ErrNoPlaces)
	}
	if o.page != "" {
		if paths = append(paths, o.page); file.Points == nil {
			return badInput(routefile.ErrNoPoints)
		}
	}
	return checkOutputs(paths, inputs)
}

// allowance is the time to keep back for starting, checking and writing.
func (o *routeOutputs) allowance(file *routefile.File) time.Duration {
	files := len(o.plans) + min(len(o.page), 1)
	return 30*time.Millisecond + time.Duration(file.Nodes()*(3+15*files))*time.Microsecond
}

// write writes the files, and then to stdout unless it is nil.
func (o *routeOutputs) write(cmd *cobra.Command, stdout io.Writer, file *routefile.File, routes districts.Routes) error {
	save := func(path string, write func(io.Writer, *districts.Problem, districts.Routes) error) error {
		return writeResult(cmd, path, func(w io.Writer) error { return write(w, file.Problem, routes) })
	}
	for _, path := range o.plans {
		if err := save(path, routeFormats[routeFormat(path)]); err != nil {
			return err
		}
	}
	if o.page != "" {
		if err := save(o.page, routefile.WritePage); err != nil {
			return err
		}
	}
	if stdout == nil {
		return nil
	}
	usual := "sol"
	if file.Table {
		usual = "csv"
	}
	return routeFormats[cmp.Or(o.format, usual)](stdout, file.Problem, routes)
}
