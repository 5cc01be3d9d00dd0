package roads

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/osrmtest"
)

// serve returns settings for a local server, with a cache of their own.
func serve(t testing.TB, handler http.Handler) OSRM {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	o := DefaultOSRM()
	o.URL, o.CacheDir, o.Pause = server.URL, t.TempDir(), 0
	return o
}

func reply(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// scatter returns sites on the test map, a few of them past its shore.
func scatter(n int) (sites []freight.Site) {
	random := rand.New(rand.NewPCG(1, 2))
	for range n {
		sites = append(sites, freight.Site{Lat: float64(51e6+random.IntN(2.2e6)) / 1e6, Lon: float64(random.IntN(2e6)-1e6) / 1e6})
	}
	return sites
}

func mapLegs(sites []freight.Site) (legs []freight.Leg) {
	for _, from := range sites {
		for _, to := range sites {
			leg := freight.NoRoad()
			if seconds, metres, ok := osrmtest.Leg(osrmtest.Location{from.Lon, from.Lat}, osrmtest.Location{to.Lon, to.Lat}); ok {
				leg = freight.Leg{Minutes: seconds / 60, Km: metres / 1000}
			}
			legs = append(legs, leg)
		}
	}
	return legs
}

// fetched checks the sites' roads against the map, and returns how many cells the service gave for them.
func fetched(t *testing.T, o OSRM, service *osrmtest.Service, sites []freight.Site) int64 {
	t.Helper()
	before := service.Cells.Load()
	got, err := o.Roads(t.Context(), sites)
	wantLegs(t, got, err, mapLegs(sites))
	return service.Cells.Load() - before
}

func TestTablesOfAnySizeFitTheServersLimit(t *testing.T) {
	for n, requests := range map[int]int64{0: 0, 1: 1, 100: 1, 101: 4} {
		service := &osrmtest.Service{TableSize: 100}
		if cells := fetched(t, serve(t, service), service, scatter(n)); cells != int64(n*n) || service.Requests.Load() != requests {
			t.Errorf("%d sites took %d cells in %d requests", n, cells, service.Requests.Load())
		}
	}
}

func TestSitesAtOnePositionAreAskedForOnce(t *testing.T) {
	service := &osrmtest.Service{TableSize: 100}
	if cells := fetched(t, serve(t, service), service, append(scatter(3), scatter(2)...)); cells != 9 {
		t.Errorf("%d cells", cells)
	}
}

func TestPlaceFarFromAnyRoadIsRefused(t *testing.T) {
	o := serve(t, &osrmtest.Service{TableSize: 100})
	sites := append(scatter(2), freight.Site{Name: "Rig", Lat: osrmtest.Edge + 0.1, Lon: 4})
	for range 2 { // The second answer is the cache's.
		_, err := o.Roads(t.Context(), sites)
		wantError(t, err, `"Rig" at lat 54.1, lon 4 is 11119 m from the nearest road`)
	}
	o.SnapMetres = 12_000
	if _, err := o.Roads(t.Context(), sites); err != nil {
		t.Error(err)
	}
}

func TestNegativeFiguresAreEstimatedAndSaidToBe(t *testing.T) {
	const ends = `[{"location":[5.5087,51.6185]},{"location":[5.85,51.75]}]`
	o := serve(t, reply(200, `{"code":"Ok","durations":[[0,600],[-3,0]],"distances":[[0,-86.8],[5000,0]],"sources":`+ends+`,"destinations":`+ends+`}`))
	got, err := o.Roads(t.Context(), towns[:2])
	a, b := freight.PointAt(towns[0].Lat, towns[0].Lon), freight.PointAt(towns[1].Lat, towns[1].Lon)
	wantLegs(t, got, err, []freight.Leg{{}, {Minutes: 10, Km: a.Km(&b)}, {Minutes: 15, Km: 5}, {}})
	if !strings.HasSuffix(got.Source, "with 2 of its legs estimated") {
		t.Errorf("source %q", got.Source)
	}
}

func TestFailuresAreExplainedWithoutSecrets(t *testing.T) {
	refuse := func(code, message string) http.Handler {
		return reply(400, fmt.Sprintf(`{"code":%q,"message":%q}`, code, message))
	}
	for want, c := range map[string]struct {
		handler http.Handler
		// attempts is 0 where the input is at fault.
		attempts int
	}{
		"lower the table size":        {refuse("TooBig", "hush"), 0},
		`no road near "Cuijk"`:        {refuse("NoSegment", "Could not find a matching segment for coordinate 4"), 0},
		"one of the places":           {refuse("NoSegment", "Could not find a matching segment for coordinate 6"), 0},
		"(NoTable)":                   {refuse("NoTable", ""), 1},
		"(NotImplemented)":            {refuse("NotImplemented", ""), 1},
		"does not document":           {refuse("hush", ""), 1},
		"(InvalidUrl)":                {&osrmtest.Service{}, 1},
		"check the password":          {reply(403, "bad key hush"), 1},
		"redirects are not followed":  {http.RedirectHandler("/hush", http.StatusFound), 1},
		"did not answer as OSRM":      {reply(200, "<html>hush"), 1},
		"did not send the 3 by 3":     {reply(200, `{"code":"Ok","durations":[[0]]}`), 1},
		"sent over":                   {reply(200, strings.Repeat(" ", 1<<17)), 1},
		"Unavailable (tried 4 times)": {reply(503, "hush"), 4},
		"broke off":                   {http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }), 4},
	} {
		o := serve(t, c.handler)
		o.URL = strings.Replace(o.URL, "//", "//hush:hush@", 1) + "/hush?key=hush"
		_, err := o.Roads(t.Context(), towns)
		wantError(t, err, want)
		failure := &ServerError{}
		if errors.As(err, &failure); failure.Attempts != c.attempts || strings.Contains(err.Error(), "hush") {
			t.Errorf("after %d attempts: %v", failure.Attempts, err)
		}
	}
}

func TestCredentialsReachTheServerButNotTheResult(t *testing.T) {
	service := http.StripPrefix("/hush", &osrmtest.Service{TableSize: 100})
	o := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var keyed bool
		r.URL.RawQuery, keyed = strings.CutPrefix(r.URL.RawQuery, "key=hush&")
		if _, password, _ := r.BasicAuth(); keyed && password == "hush" {
			service.ServeHTTP(w, r)
		}
	}))
	host := strings.TrimPrefix(o.URL, "http://")
	o.URL = "http://me:hush@" + host + "/hush/?key=hush"
	got, err := o.Roads(t.Context(), towns)
	wantLegs(t, got, err, mapLegs(towns))
	if got.Source != "OSRM at "+host+" (driving)" {
		t.Errorf("source %q", got.Source)
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	service, calls := &osrmtest.Service{TableSize: 100}, atomic.Int64{}
	handlers := []http.Handler{reply(429, ""), reply(502, ""), service}
	fetched(t, serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handlers[calls.Add(1)-1].ServeHTTP(w, r)
	})), service, towns)
}

func TestSilentServerTimesOut(t *testing.T) {
	o := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	o.Timeout, o.Retries = time.Millisecond, 1
	_, err := o.Roads(t.Context(), towns)
	wantError(t, err, "did not answer within 1ms (tried 2 times)")
}

func TestRequestsAreLimitedAndStopWithTheContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var calls atomic.Int64
	o := serve(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if calls.Add(1) == 3 {
			cancel()
		}
		<-r.Context().Done()
	}))
	o.TableSize, o.Parallel = 1, 3
	if _, err := o.Roads(ctx, towns); !errors.Is(err, context.Canceled) || calls.Load() != 3 {
		t.Errorf("%v after %d requests", err, calls.Load())
	}
}

func TestBadSettingsAreRefusedBeforeAnyRequest(t *testing.T) {
	good := serve(t, http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a request was made") }))
	host := strings.TrimPrefix(good.URL, "http://")
	for i, spoil := range []func(*OSRM){
		func(o *OSRM) { o.URL = "" },
		func(o *OSRM) { o.URL = host },
		func(o *OSRM) { o.URL = "http://me:hush%@" + host },
		func(o *OSRM) { o.URL += "/hush@" + host },
		func(o *OSRM) { o.Profile = "../car" },
		func(o *OSRM) { o.TableSize = 0 },
		func(o *OSRM) { o.Parallel = 0 },
		func(o *OSRM) { o.Retries = -1 },
		func(o *OSRM) { o.Timeout = 0 },
		func(o *OSRM) { o.SnapMetres = 0 },
		func(o *OSRM) { o.CacheAge = 0 },
	} {
		o := good
		spoil(&o)
		if _, err := o.Roads(t.Context(), towns); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("setting %d: %v", i, err)
		}
	}
}
