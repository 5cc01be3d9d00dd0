package dayfile

import (
	"fmt"
	"io"
	"reflect"
	"sync"

	"github.com/dray-fleet/dray/dayfile/internal/input"
	"github.com/dray-fleet/dray/freight"
)

// Version is the version of the files that this package writes, and the newest that it reads.
const Version = 1

type versionedDay struct {
	Version float64 `json:"version"`
	freight.Day
}

type versionedPlan struct {
	Version float64 `json:"version,omitzero"`
	freight.Plan
}

var (
	dayShape  = sync.OnceValue(func() *shape { return shapeOf(reflect.TypeFor[versionedDay](), "") })
	planShape = sync.OnceValue(func() *shape { return shapeOf(reflect.TypeFor[versionedPlan](), "") })
)

// Load reads a day from a JSON file, as [Read] does. Errors name the file.
func Load(path string, amend ...func(*freight.Day)) (*freight.Day, error) {
	return input.Load(path, func(r io.Reader) (*freight.Day, error) { return Read(r, amend...) })
}

// Read reads a day as JSON and validates it. If the text is JSON of a known
// version and within the limits, an error is a [freight.Faults] with every fault.
// Any amend may change the day before it is validated.
func Read(r io.Reader, amend ...func(*freight.Day)) (*freight.Day, error) {
	var file versionedDay
	faults, err := decode(r, dayShape(), &file)
	if err := checkVersion(file.Version, err); err != nil {
		return nil, err
	}
	for i, f := range faults {
		if f.Record == "" && f.Field == "version" && f.Problem == missing {
			faults[i].Problem = fmt.Sprintf(`%s; a day file starts with {"version": %d,`, missing, Version)
		}
	}
	day := &file.Day
	for _, change := range amend {
		change(day)
	}
	if _, err := DateOf(&freight.Day{TimeZone: day.TimeZone}); err != nil {
		faults = append(faults, freight.Fault{Problem: err.Error()})
	}
	if faults = validate(day, faults); len(faults) > 0 {
		return nil, faults
	}
	if day.Terminals == nil {
		if day.Terminals, err = homesAsTerminals(day.Trucks); err != nil {
			return nil, err
		}
	}
	return day, nil
}

// ReadPlan reads a plan as JSON. It checks the form, not whether the plan can be
// driven. The version, the unserved orders, their reasons and the KPIs may be absent.
func ReadPlan(r io.Reader) (*freight.Plan, error) {
	file := versionedPlan{Version: Version}
	faults, err := decode(r, planShape(), &file)
	if err := checkVersion(file.Version, err); err != nil {
		return nil, err
	}
	if faults = merge(faults, nil); len(faults) > 0 {
		return nil, faults
	}
	return &file.Plan, nil
}

// checkVersion returns the error from decoding, unless a newer version explains it.
// A version that could not be read is NaN, and already among the faults.
func checkVersion(version float64, decoding error) error {
	switch {
	case version > Version:
		return fmt.Errorf("the file is version %v, but this dray reads only version %d; install a newer dray", version, Version)
	case decoding == nil && version < Version:
		return fmt.Errorf("version is %v; it must be %d", version, Version)
	}
	return decoding
}

// homesAsTerminals returns the trucks' distinct homes, in the trucks' order.
func homesAsTerminals(trucks []freight.Truck) ([]freight.Place, error) {
	type site struct {
		lat, lon float64
		zone     string
	}
	var terminals []freight.Place
	seen := map[site]bool{}
	for i := range trucks {
		home := &trucks[i].Home
		if s := (site{home.Lat, home.Lon, home.Zone}); !seen[s] {
			seen[s] = true
			terminals = append(terminals, *home)
		}
	}
	if len(terminals) > freight.MaxTerminals {
		return nil, fmt.Errorf("the trucks' %d homes are too many to serve as terminals, whose limit is %d; list the terminals",
			len(terminals), freight.MaxTerminals)
	}
	return terminals, nil
}
