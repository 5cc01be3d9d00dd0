package api_test

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/internal/livetest"
	"github.com/dray-fleet/dray/policy"
)

// poorPlan gives T1 both orders, the less urgent first, and leaves T2 idle.
const poorPlan = "order,truck,depart\nA,T1,8:00\nB,T1,7:00\n"

func withPoorPlan(t *testing.T, changes ...func(*live.Options)) *livetest.Site {
	s := start(t, append(changes, trading)...)
	s.Add("A", `"deadline": 480`)
	s.Add("B")
	s.Want("POST /v1/plan", poorPlan, http.StatusOK, "'published':2,'warnings':[]")
	return s
}

func TestTradesLeaveAPublishedPlanAlone(t *testing.T) {
	s := withPoorPlan(t, simulated)
	s.Want("POST /v1/plan", poorPlan, http.StatusOK)
	s.Want("POST /v1/plan", "order,truck\nA,T2\nZ,T1\nB,T9\nA,T1\n", http.StatusUnprocessableEntity, "post the orders first", "not in the roster", "also in row 2")
	s.Add("C", `"earliest": 400, "deadline": 400`)
	s.Want("POST /v1/clock", "{}", http.StatusOK, "'done':3")
	expect(t, s.Is("B", "done T1"), 420, 420+haul)
	if a := s.Is("A", "done T1"); a.Award != 2 || a.Lateness < 30 {
		t.Errorf("A went %+v", a)
	}
	if events := s.Want("GET /v1/events?after=0&wait=false", "", http.StatusOK); strings.Contains(events, "revoked") {
		t.Errorf("something was revoked: %s", events)
	}
}

func TestTheEveningsPlanIsForTomorrowsShift(t *testing.T) {
	s := start(t, simulated, func(o *live.Options) { o.Fleet.Rules.Hours, o.Fleet.Trucks[0].End = "eu", new(1000.0) })
	s.At(1100)
	s.Want(post+"?date=2024-03-15", "["+order("A")+","+order("B")+"]", http.StatusCreated)
	s.Want("POST /v1/plan?date=2024-03-15", poorPlan, http.StatusOK, "'warnings':[]")
	s.Want("POST /v1/plan?date=2024-03-15", strings.Replace(poorPlan, "8:00", "9:00", 1), http.StatusOK, "'warnings':[]")
	s.Want("GET /v1/status", "", http.StatusOK, "'at_risk':0")
	s.Want("POST /v1/clock/next-day", "", http.StatusOK)
	s.Want("POST /v1/clock", "{}", http.StatusOK)
	expect(t, s.Is("B", "done T1"), 420, 420+haul)
	expect(t, s.Is("A", "done T1"), 572.4, 572.4+haul)
	s.Want("GET /v1/orders/B", "", http.StatusOK, "'award':1")
	s.Audit()
}

func TestAPublishedFollowerGoesOnceItMay(t *testing.T) {
	s := start(t, simulated)
	s.Add("A", `"earliest": 400`)
	s.Add("B", `"earliest": 550, "after": "A"`)
	s.Want("POST /v1/plan", "order,truck\nA,T1\nB,T2\n", http.StatusOK)
	s.Want("POST /v1/clock", "{}", http.StatusOK)
	expect(t, s.Is("B", "done T2"), 550, 550+haul)
}

func TestAPublishedOrderThatSlipsIsRevoked(t *testing.T) {
	s := withPoorPlan(t, func(o *live.Options) { o.Desk.Slip = 30 })
	s.At(420)
	s.Report("T1", desk.Delay, `"minutes": 20`, desk.Applied)
	s.Is("A", "published T1")
	s.Report("T1", desk.Delay, `"minutes": 20`, desk.Applied)
	s.Want("GET /v1/orders/A/why", "", http.StatusOK, "'event':'revoked','truck':'T1','reason':'it would now be 75 minutes late'")
	s.Is("B", "published T1")
	s.Audit()
}

func TestMovesCanWaitForApproval(t *testing.T) {
	s := withPoorPlan(t, func(o *live.Options) { o.Desk.Slip, o.Desk.ApproveMoves = 30, true })
	s.At(420)
	s.Report("T1", desk.Delay, `"minutes": 60`, desk.Applied)
	s.Restart()
	s.At(430)
	s.Want("GET /v1/orders?at_risk=true", "", http.StatusOK, "'status':'published','truck':'T1'", "'proposed_move':'it would now be 95 minutes late'")
	s.Want("POST /v1/orders/A/publish", "", http.StatusOK)
	if a := s.Is("A", "published T1"); a.Proposal != "" {
		t.Errorf("the move is still proposed: %+v", a)
	}
	s.Report("T1", desk.Breakdown, "", desk.Applied)
	s.At(440)
	s.Is("A", "published T1")
	s.Want("POST /v1/orders/A/revoke", "", http.StatusOK, "'status':'open'")
	s.At(440)
	s.Is("A", "published T2")
	s.Is("B", "published T1")
	s.Audit()
}

func TestAdvisoryModeOnlyProposes(t *testing.T) {
	s := start(t, trading, func(o *live.Options) { o.Desk.Advisory = true })
	s.Add("A", `"pinned": "T2"`)
	s.At(900)
	s.Is("A", "tentative T2")
	s.Want("GET /v1/orders/A/why", "", http.StatusOK, "'bids':[{'truck':'T2'", "{'truck':'T2','cost':300", "is not the truck that the order is pinned to")
	s.Want("POST /v1/orders/A/publish", "", http.StatusOK, "'status':'published','truck':'T2','award':1")
}

func TestPinsHoldsAndAmendments(t *testing.T) {
	s := start(t)
	s.Add("A")
	s.At(360)
	s.Want("PATCH /v1/orders/A", `{"handling": 40}`, http.StatusOK, "'status':'published','truck':'T1','award':1")
	s.Want("GET /v1/events?after=0&wait=false&event=amended", "", http.StatusOK, "'award':1,'details':{'id':'A'")
	s.Want("POST /v1/orders/A/pin?truck=T9", "", http.StatusUnprocessableEntity, "'body[0].pinned'")
	s.Want("POST /v1/orders/A/pin?truck=T2", "", http.StatusOK)
	s.Want("POST /v1/orders/A/hold", "", http.StatusOK)
	s.Want(post, order("A", `"revision": 1, "deadline": 650`), http.StatusOK, "amended")
	s.Restart()
	s.At(400)
	s.Is("A", "held")
	s.Want("POST /v1/orders/A/resume", "", http.StatusOK)
	s.At(400)
	s.Is("A", "published T2")
	s.Want("POST /v1/orders/A/unpin", "", http.StatusOK, "'award':2")
	s.Audit()
}

func TestTrucksComeAndGo(t *testing.T) {
	s := start(t)
	const porter = `{"id": "P", "type": "port", "start": 0, "home": {"lat": 51.6, "lon": 5.5, "zone": "region"}}`
	s.Add("A")
	s.Add("port", `"destination": {"lat": 51.9, "lon": 4.1, "zone": "port", "service": "decoupling"}`)
	s.At(360)
	s.Want("POST /v1/trucks", strings.Replace(porter, `"P"`, `"T2"`, 1), http.StatusUnprocessableEntity, "is also that of truck")
	s.Want("POST /v1/trucks", strings.Replace(porter, `"port"`, `"boat"`, 1), http.StatusUnprocessableEntity, "'body[0].type'")
	s.Want("POST /v1/trucks", porter, http.StatusOK)
	s.Want("DELETE /v1/trucks/T1", "", http.StatusOK, "'status':'withdrawn'")
	s.Restart()
	s.Want("POST /v1/trucks", porter, http.StatusOK)
	s.At(360)
	s.Is("port", "published P")
	s.Is("A", "published T2")
	s.Want("GET /v1/status", "", http.StatusOK, "'trucks':2")
}

func TestAClosureHoldsUpEveryTruck(t *testing.T) {
	s := start(t)
	s.Add("A")
	s.At(360)
	s.Want("POST /v1/holdups", `{"id": "x", "place": "nowhere", "until": 100}`, http.StatusUnprocessableEntity, "'body[0].place'", "'body[0].until'", "'body[0].minutes'")
	s.Want("POST /v1/holdups", `[{"id": "gate", "place": "Mill", "until": 500, "closed": true}, {"id": "queue", "lat": 51.6, "lon": 5.5, "until": 400, "minutes": 15}]`, http.StatusOK)
	s.Add("B")
	s.Restart()
	s.At(360)
	expect(t, s.Is("A", "published T1"), 375, 530)
	expect(t, s.Is("B", "published T2"), 375, 530)
	s.Want("DELETE /v1/holdups/gate", "", http.StatusOK)
	expect(t, s.Is("A", "published T1"), 375, 375+haul)
}

func TestASwapTakesEffectAndOutlastsARestart(t *testing.T) {
	s := start(t, func(o *live.Options) {
		o.Fleet.Trucks, o.PolicySpecs = o.Fleet.Trucks[:1], []string{"earliest-deadline"}
	})
	s.Add("urgent", `"deadline": 400, "origin": {"lat": 52, "lon": 5.5, "zone": "region", "service": "decoupling"}`)
	s.Add("near")
	for _, name := range []string{"exec:true", "../dray.db", "missing.safetensors"} {
		s.Want("PUT /v1/policies/region?policy="+name, "", http.StatusUnprocessableEntity, "it must be one of")
	}
	s.Want("PUT /v1/policies/port?policy=q", "", http.StatusNotFound)

	weights, err := policy.Default().(*policy.Q).MarshalBinary()
	folder := filepath.Join(s.Options.Data, live.PolicyFolder)
	if err := errors.Join(err, os.Mkdir(folder, 0o700), os.WriteFile(filepath.Join(folder, "mine.safetensors"), weights, 0o600),
		os.WriteFile(filepath.Join(folder, "cut.safetensors"), weights[:len(weights)/2], 0o600)); err != nil {
		t.Fatal(err)
	}
	s.Want("PUT /v1/policies/all?policy=cut.safetensors", "", http.StatusUnprocessableEntity)
	for _, name := range []string{"mine.safetensors", "onepass", "iterative", "attention", "closest"} {
		s.Want("PUT /v1/policies/region?policy="+name, "", http.StatusOK, "'region':'"+name)
	}
	s.Restart()
	s.At(360)
	s.Is("near", "published T1")
	s.Want("DELETE /v1/policies/region", "", http.StatusOK, "'region':'earliest-deadline'")
}

func TestAFailingPolicyDoesNotStopTheFleet(t *testing.T) {
	s := start(t, func(o *live.Options) {
		o.Play.Policies.Default = policy.Ranked(policy.Scope{Urgent: 1}, func(*policy.View, []float64) error { return errors.New("out of order") })
	})
	s.Add("A")
	s.At(360)
	s.Is("A", "published T1")
	s.Want("GET /v1/notices", "", http.StatusOK, "out of order")
}

func TestTomorrowsPlanLeavesTheRestOfTodayFree(t *testing.T) {
	s := start(t, trading, simulated)
	s.At(960)
	s.Want("POST /v1/orders?date=2024-03-15", "["+order("A")+","+order("B")+","+order("unplanned")+"]", http.StatusCreated)
	s.Want("POST /v1/plan?date=2024-03-15", "order,truck\nA,T1\nB,T2\n", http.StatusOK)
	s.Add("today", `"earliest": 1000, "deadline": 1020, "pinned": "T1"`)
	s.At(970)
	expect(t, s.Is("today", "tentative T1"), 1000, 1000+haul)
	s.At(1439)
	expect(t, s.Is("today", "done T1"), 1000, 1000+haul)
	s.Is("unplanned", "open")
	s.Want("POST /v1/clock/next-day", "", http.StatusOK)
	s.Want(post, order("A"), http.StatusOK, desk.Unchanged)
	s.Want("POST /v1/clock", "{}", http.StatusOK, "'done':3")
	expect(t, s.Is("B", "done T2"), 360, 360+haul)
	s.Audit()
}

func TestApprovingTheMoveOfAnUnacceptedAwardPassesItsTruckOver(t *testing.T) {
	s := start(t, func(o *live.Options) { o.Desk.AcceptWithin, o.Desk.ApproveMoves = 15, true })
	s.Add("A")
	s.At(380)
	s.Is("A", "published T1")
	s.Want("POST /v1/orders/A/revoke", "", http.StatusOK)
	s.Want("GET /v1/trucks/T1", "", http.StatusOK, "'free':395")
	s.At(380)
	s.Is("A", "published T2")
}

func TestAnOrderThatIsHeldAndResumedAtOnceGetsATruckAgain(t *testing.T) {
	s := start(t, trading)
	s.Add("A", `"earliest": 590`)
	s.At(400)
	s.Want("POST /v1/orders/A/hold", "", http.StatusOK)
	s.Want("POST /v1/orders/A/resume", "", http.StatusOK)
	s.At(400)
	s.Want("GET /v1/orders/A", "", http.StatusOK, "'status':'tentative'")
}

func TestATruckThatLeavesAtMidnightTakesNoOrderWithIt(t *testing.T) {
	s := start(t, func(o *live.Options) { o.Desk.ApproveMoves = true })
	s.Add("A")
	s.At(360)
	s.Report("T1", desk.Start, `"order": "A"`, desk.Applied)
	s.Want("DELETE /v1/trucks/T1", "", http.StatusOK)
	s.At(370)
	s.Report("T1", desk.Breakdown, "", desk.Applied)
	s.Want("POST /v1/clock/next-day", "", http.StatusOK)
	s.At(360)
	s.Is("A", "published T2")
	s.Audit()
}

func TestAPolicyForATypeThatHasLeftDoesNotStopARestart(t *testing.T) {
	s := start(t, func(o *live.Options) {
		o.Fleet.Trucks[1].Type, o.Play.Policies.ByType = "charter", map[string]policy.Policy{"charter": policy.Closest()}
	})
	s.Want("DELETE /v1/trucks/T2", "", http.StatusOK)
	s.Want("POST /v1/clock/next-day", "", http.StatusOK)
	s.Restart()
	s.Want("GET /v1/trucks/T2", "", http.StatusNotFound)
}
