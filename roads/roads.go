package roads

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dray-fleet/dray/freight"
)

// MaxSites bounds the sites of one matrix, whose legs then take 400 MB.
const MaxSites = 5000

// A leg of this many minutes or kilometres, or more, stands for no road. It is
// the lowest of the customary markers that no real leg reaches.
const noRoadFrom = 9999

// An index numbers the distinct keys of some sites.
type index[K comparable] struct {
	sites []freight.Site
	// keys and first hold each number's key and the first site that has it.
	keys  []K
	first []freight.Site
	// numbers holds each key's number, and of each site's.
	numbers map[K]int
	of      []int
}

func newIndex[K comparable](sites []freight.Site, keyOf func(freight.Site) K) (*index[K], error) {
	if len(sites) > MaxSites {
		fault := &siteError{fmt.Errorf("the day has %d places; road times allow %d", len(sites), MaxSites), map[freight.Site]string{}}
		for _, site := range sites[MaxSites:] {
			fault.reasons[site] = fault.Error()
		}
		return nil, fault
	}
	x := &index[K]{sites: sites, numbers: map[K]int{}, of: make([]int, len(sites))}
	for i, site := range sites {
		key := keyOf(site)
		if _, ok := x.numbers[key]; !ok {
			x.numbers[key], x.keys, x.first = len(x.keys), append(x.keys, key), append(x.first, site)
		}
		x.of[i] = x.numbers[key]
	}
	return x, nil
}

// roads returns the sites' roads, given the leg between two different numbers.
func (x *index[K]) roads(between func(from, to int) freight.Leg) *freight.Roads {
	n := len(x.sites)
	legs := make([]freight.Leg, n*n)
	for i, from := range x.of {
		for j, to := range x.of {
			if from == to {
				continue
			}
			leg := between(from, to)
			if leg.Minutes >= noRoadFrom || leg.Km >= noRoadFrom {
				leg = freight.NoRoad()
			}
			legs[i*n+j] = leg
		}
	}
	return &freight.Roads{Sites: x.sites, Legs: legs}
}

// estimator returns the built-in estimate of the distance between two numbers.
func (x *index[K]) estimator() func(from, to int) (km float64) {
	points := make([]freight.Point, len(x.first))
	for i, site := range x.first {
		points[i] = freight.PointAt(site.Lat, site.Lon)
	}
	return func(from, to int) float64 { return points[from].Km(&points[to]) }
}

func describe(site freight.Site) string {
	position := fmt.Sprintf("lat %v, lon %v", site.Lat, site.Lon)
	if site.Name == "" {
		return "the place at " + position
	}
	return fmt.Sprintf("%.64q at %s", site.Name, position)
}

// faults keeps the first few of what may be millions of problems.
type faults struct {
	shown []string
	count int
	// reasons has the first problem of each site that is to blame for one.
	reasons map[freight.Site]string
}

func (f *faults) add(format string, args ...any) {
	if f.count++; f.count <= 20 {
		f.shown = append(f.shown, fmt.Sprintf(format, args...))
	}
}

// blame adds a problem that leaving a site out would mend.
func (f *faults) blame(site freight.Site, format string, args ...any) {
	if f.add(format, args...); f.reasons == nil {
		f.reasons = map[freight.Site]string{}
	}
	if f.reasons[site] == "" {
		f.reasons[site] = fmt.Sprintf(format, args...)
	}
}

func (f *faults) err() error {
	if f.reasons != nil {
		return &siteError{f.summary(), f.reasons}
	}
	return f.summary()
}

func (f *faults) summary() error {
	switch f.count {
	case 0:
		return nil
	case 1:
		return errors.New(f.shown[0])
	}
	text := strings.Join(f.shown, "\n  ")
	if more := f.count - len(f.shown); more > 0 {
		text += fmt.Sprintf("\n  and %d more", more)
	}
	return fmt.Errorf("%d faults:\n  %s", f.count, text)
}
