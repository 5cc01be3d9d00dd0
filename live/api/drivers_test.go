package api_test

import (
	"math"
	"net/http"
	"testing"

	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/internal/livetest"
)

// haul is the minutes from the start of a usual order to its finish.
const haul = 62.4

func expect(t *testing.T, o desk.OrderState, start, finish float64) {
	t.Helper()
	if o.Times == nil || math.Abs(o.Times.Start-start) > 0.1 || math.Abs(o.Times.Finish-finish) > 0.1 {
		t.Fatalf("order %s has %+v, want a start at %v and a finish at %v", o.ID, o.Times, start, finish)
	}
}

func TestPlansFollowWhatReallyHappens(t *testing.T) {
	s := start(t)
	s.Add("A", `"deadline": 370`)
	s.At(360)
	expect(t, s.Is("A", "published T1"), 360, 360+haul)
	s.Report("T1", desk.Delay, `"minutes": 20`, desk.Applied)
	s.Report("T1", desk.Position, `"lat": 51.6, "lon": 5.5`, desk.Applied) // It does not undo the delay.
	expect(t, s.Is("A", "published T1"), 380, 380+haul)
	s.Want("GET /v1/status", "", http.StatusOK, "'at_risk':1", "'expected_lateness':10")

	s.At(395)
	s.Report("T1", desk.Start, `"order": "A", "at": "2024-03-14T06:30:00Z"`, desk.Applied)
	expect(t, s.Is("A", "started T1"), 390, 390+haul)
	s.At(420)
	s.Report("T1", desk.Position, `"lat": 51.6, "lon": 5.5`, desk.Applied)
	expect(t, s.Is("A", "started T1"), 390, 420+haul)
	s.Report("T1", desk.Position, `"lat": 51.65, "lon": 5.5, "at": 410`, desk.Ignored)

	s.At(600) // Its finish is long overdue.
	if finish := s.Is("A", "started T1").Times.Finish; finish <= 600 || finish > 605 {
		t.Errorf("the finish is expected at %v", finish)
	}
	s.Report("T1", desk.Finish, `"order": "A", "at": 590`, desk.Applied)
	s.Restart()
	s.Want("GET /v1/trucks/T1", "", http.StatusOK, "'status':'idle','position':{'lat':51.69,'lon':5.5}")
	s.Want("GET /v1/days/today/plan", "", http.StatusOK, "'start': 390, 'finish': 590, 'lateness': 20")
}

func TestReportsMayComeTwiceAndInAnyOrder(t *testing.T) {
	reports := []string{
		`{"id": "1", "truck": "T1", "kind": "start", "order": "A", "at": 365}`,
		`{"id": "2", "truck": "T1", "kind": "finish", "order": "A", "at": 440}`,
		`{"id": "3", "truck": "T1", "kind": "start", "order": "B", "at": 480}`,
		`{"id": "4", "truck": "T1", "kind": "delay", "minutes": 15, "at": 490}`,
	}
	for _, sequence := range []string{"0123", "1023", "0213", "2013", "2103", "1203", "23130"} {
		t.Run(sequence, func(t *testing.T) {
			s := start(t)
			s.Add("A", `"pinned": "T1"`)
			s.Add("B", `"pinned": "T1", "deadline": 700`)
			s.At(500)
			for _, i := range sequence {
				s.Want("POST /v1/reports", reports[i-'0'], http.StatusOK)
			}
			s.Restart()
			s.Want("POST /v1/reports", reports[3], http.StatusOK, "repeat")
			expect(t, s.Is("A", "done T1"), 365, 440)
			expect(t, s.Is("B", "started T1"), 480, 495+haul)
			s.Audit()
		})
	}
}

func TestBadReportsAreRefusedByField(t *testing.T) {
	s := start(t)
	for body, want := range map[string]string{
		`{"truck": "T1", "kind": "ready"}`:                                         "id is missing",
		`{"id": "1", "truck": "T9", "kind": "ready"}`:                              "'body[0].truck'",
		`{"id": "1", "truck": "T1", "kind": "lunch"}`:                              "'body[0].kind'",
		`{"id": "1", "truck": "T1", "kind": "start"}`:                              "order is missing",
		`{"id": "1", "truck": "T1", "kind": "start", "order": "Z"}`:                "'body[0].order'",
		`{"id": "1", "truck": "T1", "kind": "delay"}`:                              "'body[0].minutes'",
		`{"id": "1", "truck": "T1", "kind": "ready", "at": 60}`:                    "'body[0].at'",
		`{"id": "1", "truck": "T1", "kind": "position", "lat": 51}`:                "lon is missing",
		`{"id": "1", "truck": "T1", "kind": "position", "lat": 5.5, "lon": 51.6 }`: "swapped",
	} {
		s.Want("POST /v1/reports", body, http.StatusUnprocessableEntity, want)
	}
}

func TestABrokenTrucksContainerIsRecovered(t *testing.T) {
	for name, late := range map[string]bool{"in order": false, "its start comes late": true} {
		t.Run(name, func(t *testing.T) {
			s := start(t)
			s.Add("A")
			s.At(380)
			started := func(now bool) {
				if now {
					s.Report("T1", desk.Start, `"order": "A", "at": 360`, desk.Applied)
				}
			}
			started(!late)
			s.Report("T1", desk.Breakdown, `"lat": 51.645, "lon": 5.5`, desk.Applied)
			started(late)
			s.Restart()
			s.At(380)
			// The spot is 6 km, or 18 minutes, from either end.
			expect(t, s.Is("A", "published T2"), 398, 446)
			s.Want("GET /v1/orders/A", "", http.StatusOK, "'recovery':true")
			s.Want("POST /v1/orders/A/pin?truck=T1", "", http.StatusUnprocessableEntity, "out of service")

			s.Report("T1", desk.Ready, "", desk.Applied)
			s.Add("B")
			s.At(380)
			expect(t, s.Is("B", "published T1"), 398, 398+haul)
			s.Audit()
		})
	}
}

func TestWhatATruckReallyDidHolds(t *testing.T) {
	s := start(t)
	s.Add("A")
	s.At(370)
	s.Report("T2", desk.Start, `"order": "A"`, desk.Applied)
	s.Report("T1", desk.Start, `"order": "A"`, desk.Ignored)
	s.Is("A", "started T2")
	s.Want("GET /v1/events?after=0&wait=false&truck=T1", "", http.StatusOK, "truck T2 has taken it")
	s.Audit()
}

func TestAFollowerWaitsForTheRealFinish(t *testing.T) {
	s := start(t)
	s.Want(post, "["+order("B", `"after": "A", "gap": 10`)+","+order("A")+"]", http.StatusCreated)
	s.At(360)
	s.Want("GET /v1/orders/B", "", http.StatusOK, "it waits for A to start")
	s.Report("T1", desk.Start, `"order": "A"`, desk.Applied)
	s.At(360)
	s.Report("T1", desk.Delay, `"minutes": 30`, desk.Applied)
	expect(t, s.Is("B", "published T2"), 400+haul, 400+2*haul)
}

func TestADayCarriesOverToTheNext(t *testing.T) {
	s := start(t, func(o *live.Options) { o.Fleet.Rules.Hours = "eu" })
	s.Add("done", `"destination": {"lat": 51.69, "lon": 5.5, "zone": "region", "service": "craning"}, "pinned": "T1"`)
	s.Add("rolling", `"pinned": "T2"`)
	s.Add("open", `"release": 1450, "deadline": 2000, "pinned": "T1"`)
	s.At(1430)
	s.Report("T1", desk.Finish, `"order": "done", "at": 1320`, desk.Applied)
	s.Report("T2", desk.Start, `"order": "rolling"`, desk.Applied)
	s.Want("PUT /v1/roster", `[{"id": "T1", "type": "region", "start": 300, "home": {"lat": 51.6, "lon": 5.5, "zone": "region"}},
		{"id": "T3", "type": "port", "start": "2024-03-15T07:00:00Z", "home": {"lat": 51.6, "lon": 5.5, "zone": "region"}}]`, http.StatusNoContent)
	s.Want("POST /v1/clock/next-day", "", http.StatusOK, "'date':'2024-03-15'", "'done':0")
	s.Restart()

	// Eleven hours after 22:00, T1 sets off from the mill, with the chassis that it must leave at the yard.
	s.Want("GET /v1/trucks/T1", "", http.StatusOK, "'status':'off-duty','position':{'lat':51.69,'lon':5.5},'chassis':true,'free':540")
	s.Want("GET /v1/trucks/T3", "", http.StatusOK, "'free':420")
	expect(t, s.Is("rolling", "started T2"), -10, haul-10)
	s.At(540)
	expect(t, s.Is("open", "published T1"), 587.4, 587.4+haul)
	s.Report("T2", desk.Finish, `"order": "rolling", "at": 50`, desk.Applied)

	s.Want("GET /v1/orders/done", "", http.StatusOK, "'date':'2024-03-14'", "'status':'done'")
	s.Want("GET /v1/days/2024-03-14/day", "", http.StatusOK, "'date': '2024-03-14'", "{'id': 'done'", "{'id': 'T2'")
	s.Want("GET /v1/days/2024-03-14/plan", "", http.StatusOK, "'finish': 1320", "'unserved': []")
	s.Want("GET /v1/days/2024-03-15/plan", "", http.StatusOK, "'start': -10, 'finish': 50, 'lateness': 830", "it is still published")
	s.Want("GET /v1/days/2024-03-13/day", "", http.StatusNotFound)
	s.Want("POST /v1/clock/next-day", "", http.StatusOK)
	s.Want("GET /v1/trucks/T2", "", http.StatusNotFound)
	s.Audit()
}

func TestANightShiftRunsOnPastMidnight(t *testing.T) {
	s := start(t, simulated, func(o *live.Options) {
		o.Fleet.Trucks[0].Start, o.Fleet.Trucks[0].End = 1320, new(1740.0)
	})
	s.At(1439)
	s.Want("POST /v1/clock/next-day", "", http.StatusOK)
	s.Add("A", `"deadline": 60`)
	s.At(301)
	expect(t, s.Is("A", "done T1"), 0, haul)
	if truck := livetest.Get[desk.TruckState](s, "/v1/trucks/T1"); truck.Status != "off-duty" || truck.Free != 1320 {
		t.Errorf("after its shift it is %+v", truck)
	}
}

func TestAnOrderIsHopelessOnlyWhileItsTrucksAreOut(t *testing.T) {
	t.Parallel()
	s := livetest.Start(t, livetest.Options(t.TempDir()))
	s.Add("A")
	s.Report("T1", "breakdown", "", "applied")
	s.Want("GET /v1/orders/A", "", http.StatusOK, "no truck has taken it yet")
	s.Want("GET /v1/days/today/plan", "", http.StatusOK, "it is still open")
	s.Report("T2", "breakdown", "", "applied")
	s.Want("GET /v1/orders/A", "", http.StatusOK, "'at_risk':true", "is in service")
	s.Report("T2", "ready", "", "applied")
	s.Want("GET /v1/orders/A", "", http.StatusOK, "'at_risk':false", "no truck has taken it yet")
}
