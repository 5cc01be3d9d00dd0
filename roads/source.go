package roads

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/dray-fleet/dray/freight"
)

// A Source returns the legs between some sites, again and again as they grow in
// number. It may take legs from the roads that are known already, which may be nil.
type Source func(known *freight.Roads, sites []freight.Site) (*freight.Roads, error)

// Source reads the files anew each time, so places can be added to them.
func (m Matrix) Source() Source {
	return func(_ *freight.Roads, sites []freight.Site) (*freight.Roads, error) { return m.Roads(sites) }
}

// Source asks the server only for the legs that are not known, until the context ends.
func (o OSRM) Source(ctx context.Context) Source {
	return func(known *freight.Roads, sites []freight.Site) (*freight.Roads, error) {
		return o.extend(ctx, known, sites)
	}
}

// Fixed returns the source that has the given roads, and no others.
func Fixed(roads *freight.Roads) Source {
	return func(_ *freight.Roads, sites []freight.Site) (*freight.Roads, error) {
		var f faults
		listed := roads.Numbers()
		for _, site := range sites {
			if _, ok := listed[site]; !ok {
				f.blame(site, "the roads lack %s", describe(site))
			}
		}
		return roads.Among(sites), f.err()
	}
}

// Extend returns the legs between the known sites and some more. It leaves out, and
// gives the reason for, each new site that the source cannot serve. An error is a
// fault of the source itself, such as a [*ServerError] or a file that cannot be read.
func (source Source) Extend(known *freight.Roads, more []freight.Site) (_ *freight.Roads, refused map[freight.Site]string, _ error) {
	var sites []freight.Site
	if known != nil {
		sites = slices.Clone(known.Sites)
	}
	old, listed, refused := len(sites), known.Numbers(), map[freight.Site]string{}
	for _, site := range more {
		if _, ok := listed[site]; !ok {
			listed[site], sites = int32(len(sites)), append(sites, site)
		}
	}
	for known == nil || len(sites) > old {
		roads, err := source(known, sites)
		if err == nil {
			return roads, refused, nil
		}
		if fault, ok := errors.AsType[*siteError](err); ok {
			maps.Copy(refused, fault.reasons)
		}
		for i := old; i < len(sites) && errors.Is(err, errSomeStray); i++ {
			refused[sites[i]] = err.Error()
		}
		rest := slices.DeleteFunc(sites[old:], func(site freight.Site) bool { return refused[site] != "" })
		if old+len(rest) == len(sites) {
			return nil, nil, err
		}
		if sites = sites[:old+len(rest)]; len(sites) == 0 {
			return &freight.Roads{}, refused, nil
		}
	}
	return known, refused, nil
}

// A siteError is a fault that leaving some sites out would mend.
type siteError struct {
	error
	reasons map[freight.Site]string
}
