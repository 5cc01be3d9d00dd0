package roads

import (
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/dray-fleet/dray/internal/osrmtest"
)

func blockFiles(t *testing.T, o OSRM) []string {
	t.Helper()
	files, err := filepath.Glob(filepath.Join(o.CacheDir, cacheVersion+"-*", "*.block"))
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func TestTomorrowFetchesOnlyWhatIsNew(t *testing.T) {
	service := &osrmtest.Service{TableSize: 100}
	o, sites := serve(t, service), scatter(125)
	fetched(t, o, service, sites[:120])
	tomorrow := slices.Clone(sites[10:])
	slices.Reverse(tomorrow)
	if cells := fetched(t, o, service, tomorrow); cells != 115*115-110*110 {
		t.Errorf("5 new places took %d cells", cells)
	}
	if cells := fetched(t, o, service, tomorrow); cells != 0 {
		t.Errorf("the same day took %d cells", cells)
	}
}

func TestAnyRunOfDaysGetsTheRightLegs(t *testing.T) {
	service := &osrmtest.Service{TableSize: 7}
	o, sites, random := serve(t, service), scatter(30), rand.New(rand.NewPCG(3, 4))
	o.TableSize = 7
	for range 10 {
		random.Shuffle(len(sites), func(i, j int) { sites[i], sites[j] = sites[j], sites[i] })
		fetched(t, o, service, sites[:1+random.IntN(20)])
	}
}

func TestCacheIsKeptApartByServerAndProfile(t *testing.T) {
	service := &osrmtest.Service{TableSize: 100}
	first := serve(t, service)
	profile, server, off := first, first, first
	profile.Profile, server.URL, off.CacheDir = "truck", serve(t, service).URL, ""
	for i, o := range []OSRM{first, profile, server, off, off} {
		if cells := fetched(t, o, service, towns); cells != 9 {
			t.Errorf("run %d took %d cells", i, cells)
		}
	}
}

func TestExpiredAnswersAreReplaced(t *testing.T) {
	service := &osrmtest.Service{TableSize: 100}
	o := serve(t, service)
	fetched(t, o, service, towns)
	places, _ := newIndex(towns, positionOf)
	kept := cache{filepath.Dir(blockFiles(t, o)[0]), o.CacheAge}
	for _, c := range []struct {
		after       time.Duration
		gaps, files int
	}{{o.CacheAge - time.Hour, 0, 1}, {o.CacheAge, 1, 0}} {
		s := newSurvey(places)
		kept.load(s, time.Now().Add(c.after))
		if gaps, files := len(s.gaps(100)), len(blockFiles(t, o)); gaps != c.gaps || files != c.files {
			t.Errorf("after %v: %d gaps and %d files", c.after, gaps, files)
		}
	}
}

func TestDamagedAnswersAreFetchedAgain(t *testing.T) {
	service := &osrmtest.Service{TableSize: 100}
	o := serve(t, service)
	fetched(t, o, service, towns)
	file := blockFiles(t, o)[0]
	sound, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	flipped := slices.Clone(sound)
	flipped[len(flipped)-20] ^= 1
	for _, damaged := range [][]byte{nil, sound[:len(sound)/2], flipped} {
		if err := os.WriteFile(file, damaged, 0o600); err != nil {
			t.Fatal(err)
		}
		if cells := fetched(t, o, service, towns); cells != 9 {
			t.Fatalf("%d cells", cells)
		}
		if err := os.Remove(blockFiles(t, o)[1]); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFailedRunKeepsWhatItFetched(t *testing.T) {
	service := &osrmtest.Service{TableSize: 2}
	var fail sync.Once
	o := serve(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var handler http.Handler = service
		if service.Requests.Load() == 2 {
			fail.Do(func() { handler = reply(500, "") })
		}
		handler.ServeHTTP(w, r)
	}))
	o.TableSize, o.Parallel, o.Retries = 2, 1, 0
	_, err := o.Roads(t.Context(), scatter(4))
	wantError(t, err, "answered 500")
	if cells := fetched(t, o, service, scatter(4)); cells != 8 {
		t.Errorf("the rest took %d cells", cells)
	}
}

func TestConcurrentRunsShareACache(t *testing.T) {
	service := &osrmtest.Service{TableSize: 5}
	o, sites := serve(t, service), scatter(10)
	o.TableSize, o.Warn = 5, func(err error) { t.Error(err) }
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			if got, err := o.Roads(t.Context(), sites); err != nil || !slices.Equal(got.Legs, mapLegs(sites)) {
				t.Errorf("wrong legs, or %v", err)
			}
		})
	}
	runs.Wait()
	if cells := fetched(t, o, service, sites); cells != 0 {
		t.Errorf("%d cells", cells)
	}
}

func TestUnwritableCacheOnlyWarns(t *testing.T) {
	service := &osrmtest.Service{TableSize: 2}
	o, warnings := serve(t, service), 0
	o.TableSize, o.CacheDir, o.Warn = 2, write(t, "file", ""), func(error) { warnings++ }
	if fetched(t, o, service, towns); warnings != 1 {
		t.Errorf("%d warnings", warnings)
	}
}
