// Package routefile reads routing problems from CVRPLIB files and from tables of stops,
// and writes their routes as CVRPLIB solutions, CSV, XLSX, JSON, GeoJSON and a page with a map.
package routefile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/dray-fleet/dray/dayfile/table"
	"github.com/dray-fleet/dray/districts/cvrp"
)

// Options say what a file does not say. Where it does, those that are set replace it.
type Options struct {
	Capacity float64
	Vehicles int
	// MaxLength limits a route's distance, and MaxDuration its driving and service.
	// For latitudes and longitudes they are kilometres and minutes.
	MaxLength, MaxDuration float64
	// Speed is in units of distance an hour. It is DefaultSpeed for latitudes and
	// longitudes, and otherwise a unit of distance takes a minute.
	Speed float64
	// Rounding is one of Roundings, or empty for the file's own way.
	Rounding string

	TableOptions
}

// DefaultSpeed is that of a van in a city, in km/h.
const DefaultSpeed = 30

// Roundings name the metrics of package cvrp, in their order.
var Roundings = []string{"none", "nearest", "up"}

// TableOptions are the options that only a table of stops takes.
type TableOptions struct {
	// Depot is the id of a row, or a position. Without it, it is the row whose id is "depot".
	Depot string
	// Map holds entries FIELD=COLUMN, which name a column, and FIELD:=VALUE, which give a constant.
	Map     []string
	Sheet   string
	Decimal table.Decimal
	// Detour is how much longer roads are than straight lines. Zero stands for 1.
	Detour float64
	// AreaKm is how far from the depot a stop may be. Zero stands for freight.DefaultAreaKm.
	AreaKm float64
	// SkipInvalid leaves out the rows with faults, and notes them.
	SkipInvalid bool
}

// A File is a valid problem, and what came to light in reading it.
type File struct {
	*cvrp.Problem
	// Table is false for a CVRPLIB file.
	Table bool
	Notes []string
}

// Load reads a file as [Read] does. Errors name the file.
func Load(path string, o Options) (*File, error) {
	return load(path, func(r io.Reader) (*File, error) { return Read(r, o) })
}

func load[T any](path string, read func(io.Reader) (*T, error)) (*T, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // Nothing was written.
	var value *T
	if info, _ := file.Stat(); info != nil && info.Size() > maxBytes {
		err = errTooLarge
	} else if value, err = read(file); err == nil {
		return value, nil
	}
	return nil, fmt.Errorf("%s: %w", path, err)
}

const maxBytes = 256 << 20

var errTooLarge = errors.New("the file is larger than the limit of 256 MiB")

func readAll(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(data) > maxBytes {
		return nil, errTooLarge
	}
	return data, err
}

// asText follows a byte-order mark, and ends every line with a line feed.
func asText(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text))
}

var keywordLine = regexp.MustCompile(`(?im)^\s*((DIMENSION|EDGE_WEIGHT_TYPE)\s*:|(NODE_COORD|DEMAND|EDGE_WEIGHT)_SECTION)`)

// Read reads a CVRPLIB file, or a table of stops as CSV or XLSX. The content tells which.
func Read(r io.Reader, o Options) (*File, error) {
	if err := o.check(); err != nil {
		return nil, err
	}
	data, err := readAll(r)
	if err != nil {
		return nil, err
	}
	var d *draft
	if keywordLine.MatchString(asText(data[:min(len(data), 1<<16)])) {
		if t := o.TableOptions; t.Depot+t.Sheet+string(t.Decimal) != "" || t.Map != nil || t.Detour+t.AreaKm != 0 || t.SkipInvalid {
			return nil, errors.New("this is a CVRPLIB file, and --depot, --map, --sheet, --decimal, --detour, --area-km and --skip-invalid are for tables")
		}
		d, err = readVRP(asText(data), o)
	} else {
		d, err = readStops(bytes.NewReader(data), o)
	}
	if err != nil {
		return nil, err
	}
	return d.finish(o)
}

func (o Options) check() error {
	var faults cvrp.Faults
	names := []string{"capacity", "vehicles", "max-length", "max-duration", "kmh", "detour", "area-km"}
	for i, figure := range []float64{o.Capacity, float64(o.Vehicles), o.MaxLength, o.MaxDuration, o.Speed, o.Detour, o.AreaKm} {
		if !(figure >= 0 && figure <= cvrp.MaxFigure) {
			faults.Addf("--%s is %v; it must be above 0 and at most %g", names[i], figure, cvrp.MaxFigure)
		}
	}
	if o.Detour > 0 && o.Detour < 1 {
		faults.Addf("--detour is %v, but no road is shorter than a straight line", o.Detour)
	}
	if o.Rounding != "" && !slices.Contains(Roundings, o.Rounding) {
		faults.Addf("--rounding is %q; it must be one of %s", o.Rounding, strings.Join(Roundings, ", "))
	}
	return faults.Err()
}

// A draft is a file whose quantities are still in the user's unit.
type draft struct {
	File
	demands  []float64
	capacity float64
}

func (d *draft) notef(format string, args ...any) {
	d.Notes = append(d.Notes, fmt.Sprintf(format, args...))
}

func (d *draft) finish(o Options) (*File, error) {
	if d.capacity = cmp.Or(o.Capacity, d.capacity); d.capacity == 0 {
		return nil, errors.New("the vehicles' capacity is missing or 0; give it with --capacity")
	}
	d.count()
	d.Vehicles = cmp.Or(o.Vehicles, d.Vehicles)
	d.MaxLength, d.MaxDuration = cmp.Or(o.MaxLength, d.MaxLength), cmp.Or(o.MaxDuration, d.MaxDuration)
	if d.Places != nil {
		o.Speed = cmp.Or(o.Speed, DefaultSpeed)
	}
	if o.Speed > 0 {
		d.Pace = 60 / o.Speed
	}
	if o.Rounding != "" {
		if d.Matrix != nil {
			return nil, errors.New("--rounding is for distances between points, and this file has a matrix")
		}
		d.Metric = cvrp.Metric(slices.Index(Roundings, o.Rounding))
	}
	if err := d.Validate(); err != nil {
		return nil, err
	}
	return &d.File, nil
}

// count turns quantities into whole numbers, by as few decimals as hold them all.
// Past the sixth, demands are rounded up and the capacity down.
func (d *draft) count() {
	whole := func(quantity float64) (float64, bool) {
		scaled := quantity * math.Pow10(d.Decimals)
		if nearest := math.Round(scaled); math.Abs(scaled-nearest) <= 1e-14*math.Abs(scaled) {
			return nearest, true
		}
		return scaled, false
	}
	for _, quantity := range append(d.demands, d.capacity) {
		for _, ok := whole(quantity); !ok && d.Decimals < 6 && d.capacity*math.Pow10(d.Decimals+1) <= cvrp.MaxFigure; _, ok = whole(quantity) {
			d.Decimals++
		}
	}
	for _, quantity := range d.demands {
		scaled, _ := whole(quantity)
		d.Demands = append(d.Demands, int(math.Copysign(math.Ceil(math.Abs(scaled)), scaled)))
	}
	scaled, _ := whole(d.capacity)
	d.Capacity = int(scaled)
}
