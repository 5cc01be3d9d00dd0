package roads

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/parallel"
)

// An OSRM is the table service of an Open Source Routing Machine. Start from
// [DefaultOSRM].
type OSRM struct {
	// URL is what comes before /table/v1. Its user, password, path and query are
	// sent, but never shown or stored.
	URL     string
	Profile string
	// TableSize is the most sources, and the most destinations, in one request.
	// The server's --max-table-size must be at least this.
	TableSize int
	// Parallel is the most requests under way at once.
	Parallel int
	// Timeout bounds each attempt at a request.
	Timeout time.Duration
	// Retries is how often a request is repeated after a fault that may pass. The
	// first waits for Pause, and each further one for twice as long.
	Retries int
	Pause   time.Duration
	// SnapMetres is how far a place may be from the road that stands in for it.
	SnapMetres float64
	// CacheDir is where answers are kept, for CacheAge. If empty, none are.
	CacheDir string
	CacheAge time.Duration
	// Warn, if set, is told once if answers cannot be kept.
	Warn func(error)
}

// DefaultOSRM returns the usual settings. They name no server.
func DefaultOSRM() OSRM {
	return OSRM{
		Profile: "driving", TableSize: 100, Parallel: 2, Timeout: time.Minute, Retries: 3, Pause: time.Second,
		SnapMetres: 2000, CacheDir: defaultCacheDir(), CacheAge: 30 * 24 * time.Hour,
	}
}

func (o *OSRM) check() error {
	var f faults
	within := func(name string, value, low, high int) {
		if value < low || value > high {
			f.add("OSRM's %s is %d; it must be from %d to %d", name, value, low, high)
		}
	}
	within("table size", o.TableSize, 1, 1000)
	within("number of parallel requests", o.Parallel, 1, 64)
	within("number of retries", o.Retries, 0, 10)
	if o.Timeout <= 0 {
		f.add("OSRM's time-out is %v; it must be positive", o.Timeout)
	}
	if !(o.SnapMetres > 0) {
		f.add("OSRM's snap distance is %v metres; it must be positive", o.SnapMetres)
	}
	if o.CacheDir != "" && o.CacheAge <= 0 {
		f.add("OSRM's cache age is %v; it must be positive", o.CacheAge)
	}
	return f.err()
}

// Roads returns the legs between the sites, asking the server for those that the
// cache lacks. An error is a [*ServerError], the context's, or else the fault of
// the sites or the settings.
func (o OSRM) Roads(ctx context.Context, sites []freight.Site) (*freight.Roads, error) {
	return o.extend(ctx, nil, sites)
}

// fewSites is how many new sites are quicker to ask for than to look for in a cache of many answers.
const fewSites = 20

func (o OSRM) extend(ctx context.Context, known *freight.Roads, sites []freight.Site) (*freight.Roads, error) {
	client, err := newClient(&o)
	if err = errors.Join(err, o.check()); err != nil {
		return nil, err
	}
	defer client.http.CloseIdleConnections()
	places, err := newIndex(sites, positionOf)
	if err != nil {
		return nil, err
	}
	s := newSurvey(places)
	cache := newCache(o.CacheDir, client.identity(), o.CacheAge)
	if known == nil || len(sites) > len(known.Sites)+fewSites {
		cache.load(s, time.Now())
	} else {
		cache.expire(time.Now())
	}
	if known != nil {
		s.add(blockOf(known))
	}
	if err := o.complete(ctx, s, client, cache); err != nil {
		return nil, err
	}
	var far faults
	for i, metres := range s.snaps {
		if metres > o.SnapMetres {
			far.blame(places.first[i], "%s is %.0f m from the nearest road on OSRM's map, and the limit is %v m; check the position, and that the map covers it",
				describe(places.first[i]), metres, o.SnapMetres)
		}
	}
	if err := far.err(); err != nil {
		return nil, err
	}
	return s.roads(fmt.Sprintf("OSRM at %s (%s)", client.base.Host, o.Profile)), nil
}

// complete fetches what the survey lacks. Each answer is kept as it comes, so a
// run that fails or is interrupted loses little.
func (o *OSRM) complete(ctx context.Context, s *survey, client *client, cache cache) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var lock sync.Mutex
	var warned sync.Once
	gaps := s.gaps(o.TableSize)
	err := parallel.Each(o.Parallel, len(gaps), func(_, task int) error {
		b, err := client.fetch(ctx, gaps[task])
		if err != nil {
			cancel(err)
			return err
		}
		if err := cache.store(b, time.Now()); err != nil && o.Warn != nil {
			warned.Do(func() { o.Warn(fmt.Errorf("OSRM's answers are not cached: %w", err)) })
		}
		lock.Lock()
		defer lock.Unlock()
		s.add(b)
		return nil
	})
	if stray, ok := errors.AsType[strayError](err); ok {
		var f faults
		site := s.places.first[s.places.numbers[stray.position]]
		f.blame(site, "OSRM finds no road near %s", describe(site))
		return f.err()
	}
	return err
}

// A position is in millionths of a degree, which is OSRM's own precision.
type position struct{ Lat, Lon int32 }

func positionOf(site freight.Site) position {
	return position{int32(math.Round(site.Lat * 1e6)), int32(math.Round(site.Lon * 1e6))}
}

func (p position) degrees() (lat, lon float64) { return float64(p.Lat) / 1e6, float64(p.Lon) / 1e6 }

// A span is the sources and destinations of one request.
type span struct{ From, To []position }

// positions returns the sources followed by the destinations.
func (s span) positions() []position { return slices.Concat(s.From, s.To) }
