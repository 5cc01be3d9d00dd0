package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/roads"
)

// noCache is the --osrm-cache that keeps nothing.
const noCache = "none"

// roadFlags say how long a day's legs take.
type roadFlags struct {
	matrix roads.Matrix
	osrm   roads.OSRM
	speeds []freight.Speed
	flags  *pflag.FlagSet
}

func (f *roadFlags) addTo(flags *pflag.FlagSet) {
	f.flags, f.osrm = flags, roads.DefaultOSRM()
	m, o := &f.matrix, &f.osrm
	flags.StringVar(&m.Times.File, "matrix", "", "take road times from a CSV or XLSX `FILE`, long or square, by place name")
	flags.StringVar(&m.Times.Sheet, "matrix-sheet", "", "the `SHEET` that holds the times")
	flags.StringVar(&m.Distances.File, "matrix-distances", "", "take distances from a second `FILE`")
	flags.StringVar(&m.Distances.Sheet, "matrix-distances-sheet", "", "the `SHEET` that holds the distances")
	flags.StringVar(&m.Times.Unit, "matrix-time-unit", "", "`UNIT` of the times, unless the header says: seconds, minutes or hours")
	flags.StringVar(&m.Distances.Unit, "matrix-distance-unit", "", "`UNIT` of the distances, unless the header says: metres, km or miles")
	flags.StringVar(&m.From, "matrix-from", "", "the `COLUMN` of origins")
	flags.StringVar(&m.To, "matrix-to", "", "the `COLUMN` of destinations")
	flags.StringVar(&m.Times.Column, "matrix-time", "", "the `COLUMN` of times")
	flags.StringVar(&m.Distances.Column, "matrix-distance", "", "the `COLUMN` of distances")
	flags.Float64Var(&m.NoRoad, "matrix-no-road", 0, "a `FIGURE` that marks no road, besides empty, negative and huge cells")
	flags.StringVar((*string)(&m.Decimal), "matrix-decimal", "", "the decimal `MARK`, if cells such as 1,234 leave it open: point or comma")

	flags.StringVar(&o.URL, "osrm", "", "take road times from the OSRM server at `URL`")
	flags.StringVar(&o.Profile, "osrm-profile", o.Profile, "the profile's `NAME` in requests")
	flags.IntVar(&o.TableSize, "osrm-table-size", o.TableSize, "ask for at most `N` by N legs a request")
	flags.IntVar(&o.Parallel, "osrm-parallel", o.Parallel, "make at most `N` requests at once")
	flags.DurationVar(&o.Timeout, "osrm-timeout", o.Timeout, "allow each request this `DURATION`")
	flags.IntVar(&o.Retries, "osrm-retries", o.Retries, "repeat a request `N` times after faults that may pass")
	flags.Float64Var(&o.SnapMetres, "osrm-snap", o.SnapMetres, "refuse a place more than `METRES` from a road")
	flags.StringVar(&o.CacheDir, "osrm-cache", o.CacheDir, "keep answers in `DIR`, or "+noCache)
	flags.DurationVar(&o.CacheAge, "osrm-cache-age", o.CacheAge, "fetch answers again after this `DURATION`")

	flags.Func("speeds", "speed factors by time of day, as a `LIST` such as 7:00=0.7,9:30=1,16:00=0.75,18:30=1", func(text string) (err error) {
		f.speeds, err = roads.ParseSpeeds(text)
		return err
	})
}

// files returns the paths that apply reads.
func (f *roadFlags) files() []string { return []string{f.matrix.Times.File, f.matrix.Distances.File} }

// check refuses flags that would be ignored.
func (f *roadFlags) check() (err error) {
	given := map[string]bool{"matrix": f.matrix.Times.File != "", "osrm": f.osrm.URL != ""}
	if given["matrix"] && given["osrm"] {
		return errors.New("give --matrix or --osrm, not both")
	}
	f.flags.Visit(func(flag *pflag.Flag) {
		source, _, _ := strings.Cut(flag.Name, "-")
		switch has, ours := given[source]; {
		case !ours || has:
		case source == flag.Name:
			err = fmt.Errorf("--%s is empty", source)
		default:
			err = fmt.Errorf("--%s needs --%s", flag.Name, source)
		}
	})
	return err
}

// apply gives a day its speeds and roads. Errors other than a server's failure or
// an interruption are marked as bad input.
func (f *roadFlags) apply(ctx context.Context, day *freight.Day) error {
	if err := f.check(); err != nil {
		return badInput(err)
	}
	if f.speeds != nil {
		day.Rules.Speeds = f.speeds
	}
	var err error
	switch {
	case f.matrix.Times.File != "":
		day.Roads, err = f.matrix.Roads(day.Sites())
	case f.osrm.URL != "":
		day.Roads, err = f.fetch(ctx, day)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if _, failed := errors.AsType[*roads.ServerError](err); failed {
		return err
	}
	return badInput(err)
}

func (f *roadFlags) fetch(ctx context.Context, day *freight.Day) (*freight.Roads, error) {
	// A day that cannot run is not worth the server's time.
	if err := day.Validate(); err != nil {
		return nil, err
	}
	return f.server().Roads(ctx, day.Sites())
}

func (f *roadFlags) server() roads.OSRM {
	osrm := f.osrm
	if osrm.CacheDir == noCache {
		osrm.CacheDir = ""
	}
	osrm.Warn = func(err error) { fmt.Fprintf(os.Stderr, "dray: %v\n", err) }
	return osrm
}

// equip gives a service its speeds and its source of road times.
func (f *roadFlags) equip(ctx context.Context, o *live.Options) error {
	switch {
	case f.matrix.Times.File != "":
		o.Roads = f.matrix.Source()
	case f.osrm.URL != "":
		o.Roads = f.server().Source(ctx)
	}
	switch {
	case o.Roads != nil && o.NoRoads:
		return errors.New("--no-roads does not go with --matrix or --osrm")
	case f.speeds != nil && o.Fleet == nil:
		return errors.New("--speeds needs --fleet, whose speeds it replaces")
	case f.speeds != nil:
		o.Fleet.Rules.Speeds = f.speeds
	}
	return f.check()
}
