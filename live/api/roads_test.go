package api_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/osrmtest"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/internal/livetest"
	"github.com/dray-fleet/dray/roads"
)

// place returns an order's origin or destination, due north or south of the yard.
func place(end, name string, lat float64) string {
	return fmt.Sprintf(`%q: {"name": %q, "lat": %v, "lon": 5.5, "zone": "region", "service": "decoupling"}`, end, name, lat)
}

// roadHaul is the usual order's on osrmtest's map.
const roadHaul = 30 + 9990.0/20/60

// withOSRM starts a service on a table service, which first lets a hook, if set, answer in its place.
func withOSRM(t *testing.T, changes ...func(*live.Options)) (*livetest.Site, *osrmtest.Service, *atomic.Pointer[http.HandlerFunc]) {
	table, hook := &osrmtest.Service{TableSize: 100}, new(atomic.Pointer[http.HandlerFunc])
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if handler := hook.Load(); handler != nil {
			(*handler)(w, r)
		} else {
			table.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	osrm := roads.DefaultOSRM()
	osrm.URL, osrm.CacheDir, osrm.Retries = server.URL, "", 0
	return start(t, append(changes, func(o *live.Options) { o.Roads = osrm.Source(t.Context()) })...), table, hook
}

func TestRoadsAreFetchedAsPlacesEnter(t *testing.T) {
	s, table, _ := withOSRM(t, simulated)
	s.Want("GET /v1/status", "", http.StatusOK, "'roads':'road times from OSRM at 127.0.0.1")
	s.Add("A", `"pinned": "T1"`)
	s.At(400)
	expect(t, s.Is("A", "done T1"), 360, 360+roadHaul)

	// The truck is still at the mill after a restart and a night, though no order names that.
	s.Restart()
	s.Want("POST /v1/clock/next-day", "", http.StatusOK)
	s.Restart()
	cells := table.Cells.Load()
	s.Add("B", `"pinned": "T1"`, place("destination", "farm", 51.5))
	s.Add("C", `"earliest": 590`, place("destination", "farm", 51.5))
	if asked := table.Cells.Load() - cells; asked != 5 {
		t.Errorf("a third place cost %d legs", asked)
	}
	s.At(360)
	s.Report("T2", desk.Position, `"lat": 51.6901, "lon": 5.5`, desk.Applied)
	expect(t, s.Is("B", "published T1"), 330+roadHaul, 360+roadHaul+9.25)
	expect(t, s.Is("C", "published T2"), 590, 590+30+9.25)
	s.Want("GET /v1/orders/C/why", "", http.StatusOK, "'truck':'T2','cost':0,'empty_km':21.09") // It sets off from the mill, and comes home from the farm.
	s.Want("GET /v1/days/2024-03-14/plan", "", http.StatusOK, "'distance_km': 19.98", "road times from OSRM")
}

func TestAPlaceWithoutRoadTimesIsRefusedByField(t *testing.T) {
	s, _, _ := withOSRM(t)
	s.Add("A")
	offMap := place("destination", "sea", osrmtest.Edge+1)
	s.Want(post, order("B", offMap), http.StatusUnprocessableEntity, "body[0].destination", "from the nearest road")
	s.Want("PATCH /v1/orders/A", "{"+offMap+"}", http.StatusUnprocessableEntity, "body[0].destination")
	s.Want("POST /v1/trucks", `{"id": "T3", "type": "port", "start": 0, `+place("home", "sea", osrmtest.Edge+1)+"}", http.StatusUnprocessableEntity, "body[0].home")
	s.Want(post+"?skip_invalid=true", "["+order("B", offMap)+","+order("C", place("origin", "farm", 51.5))+"]", http.StatusCreated,
		"{'id':'B','outcome':'refused'},{'id':'C','outcome':'created'}")

	// No truck could come back from the island, unless the planner knows better.
	s.Add("D", place("destination", "island", osrmtest.Shore+0.5))
	s.At(360)
	s.Want("GET /v1/orders/D", "", http.StatusOK, "'status':'open'", "'at_risk':true", "road")
	s.Want("POST /v1/plan", "order,truck\nD,T1\nC,T1\n", http.StatusOK, "has no road there")
	s.Options.Desk.SimulatedDrivers = true
	s.Restart()
	s.Want("POST /v1/clock", "{}", http.StatusOK, "'done':3")
	s.Want("GET /v1/days/today/plan", "", http.StatusOK)
}

func TestOnlyNewPlacesWaitForTheRoadServer(t *testing.T) {
	s, _, hook := withOSRM(t)
	s.Add("A")
	asked, answer := make(chan bool, 2), make(chan bool)
	hook.Store(new(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		asked <- true
		<-answer
		w.WriteHeader(http.StatusBadGateway)
	})))
	var posting sync.WaitGroup
	var status int
	posting.Go(func() { status, _ = s.Send(post, order("B", place("origin", "farm", 51.5))) })
	<-asked
	s.Add("C")
	close(answer)
	if posting.Wait(); status != http.StatusServiceUnavailable {
		t.Errorf("with the server down, a new place gave %d", status)
	}
	hook.Store(nil)
	for i := range 8 {
		posting.Go(func() { s.Send(post, order(fmt.Sprint(i), place("origin", fmt.Sprint(i), 51.5+float64(i)/100))) })
	}
	posting.Wait()
	s.Want("GET /v1/orders", "", http.StatusOK, "'total':10")
}

func TestAMatrixCanGrowWhileTheServiceRuns(t *testing.T) {
	path := filepath.Join(t.TempDir(), "legs.csv")
	write := func(rows string) {
		if err := os.WriteFile(path, []byte("from,to,minutes\nyard,mill,7\nmill,yard,8\n"+rows), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("")
	s := start(t, func(o *live.Options) { o.Roads = roads.Matrix{Times: roads.Figures{File: path}}.Source() })
	farm := place("origin", "farm", 51.5)
	s.Add("A", `"pinned": "T1"`)
	s.Want(post, order("B", farm), http.StatusUnprocessableEntity, `origin has no road times: the matrix lacks the place \"farm\"`)
	s.Want(post, order("B", place("origin", "mill", 51.5)), http.StatusUnprocessableEntity, "share a name")
	write("yard,farm,1\nfarm,yard,2\nfarm,mill,3\nmill,farm,4\n")
	s.Want(post, order("A", farm, `"revision": 1`), http.StatusOK, desk.Amended)
	s.Want(post, order("A", farm, `"revision": 1`), http.StatusOK, desk.Unchanged)
	s.At(360)
	expect(t, s.Is("A", "published T1"), 361, 394)

	s.Stop()
	refused := func(why string) {
		t.Helper()
		if _, err := live.Open(s.Options); err == nil || !strings.Contains(err.Error(), why) {
			t.Fatalf("starting gave %v, want %s", err, why)
		}
	}
	write("")
	refused(`lacks the place "farm"`)
	s.Options.Roads = nil
	refused("has used road times from legs.csv")
	s.Options.NoRoads = true
	s.Restart()
	s.Options.NoRoads = false
	s.Restart()
	expect(t, s.Is("A", "published T1"), 394, 394+30+48.4)
}

func TestAFleetsOwnRoadsAreUsed(t *testing.T) {
	s := start(t, func(o *live.Options) {
		o.Fleet.Roads = &freight.Roads{Sites: []freight.Site{livetest.Mill.Site(), livetest.Yard.Site()}, Legs: []freight.Leg{{}, {Minutes: 5}, {Minutes: 6}, {}}}
	})
	s.Add("A")
	s.Want(post, order("B", place("origin", "farm", 51.5)), http.StatusUnprocessableEntity, "the roads lack")
	s.At(360)
	expect(t, s.Is("A", "published T1"), 360, 396)
}
