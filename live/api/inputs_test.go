package api_test

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/api"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/internal/livetest"
	"github.com/dray-fleet/dray/market"
)

const post = "POST /v1/orders"

var order = livetest.Order

// start starts a service with the usual options, and any changes to them.
func start(t *testing.T, changes ...func(*live.Options)) *livetest.Site {
	t.Parallel()
	options := livetest.Options(t.TempDir())
	for _, change := range changes {
		change(&options)
	}
	return livetest.Start(t, options)
}

func trading(o *live.Options)   { o.Play.Market = market.Trading }
func simulated(o *live.Options) { o.Desk.SimulatedDrivers = true }

func TestBadOrdersAreRefusedByField(t *testing.T) {
	s := start(t)
	place := func(members string) string { return `"origin": {` + members + `}` }
	for _, c := range [][2]string{
		{order("A", place(`"lat": 5.5, "lon": 51.6, "zone": "region", "service": "craning"`)), "are lat and lon swapped?"},
		{strings.Replace(order("A"), "deadline", "dealine", 1), `the nearest is \"deadline\"`},
		{order("A", `"deadline": null`), "'body[0].deadline'"},
		{order("A", place(`"lon": 5.5, "zone": "region", "service": "craning"`)), "'body[0].origin.lat'"},
		{order("A", place(`"lat": 51.6, "lon": 5.5, "service": "craning"`)), "origin.zone is missing"},
		{order("A", place(`"lat": 51.6, "lon": 5.5, "zone": "region"`)), "origin.service is missing"},
		{order("A", `"handling": "NaN"`), "'body[0].handling'"},
		{strings.Replace(order("A"), "600", "1e999", 1), "a finite number"},
		{order("A", `"handling": -1`), "'body[0].handling'"},
		{order("A", `"deadline": -1`), "'body[0].deadline'"},
		{order("A", `"deadline": 1e12`), "'body[0].deadline'"},
		{order("A", `"deadline": "2024-03-14T10:00:00"`), "a time with its offset"},
		{order("A", `"earliest": 700`), "600 is before earliest 700"},
		{order("A", `"earliest": "2024-03-14T23:00:00Z", "deadline": "2024-03-14T01:00:00Z"`), "is before earliest"},
		{order("A", `"revision": -1`), "'body[0].revision'"},
		{order("A", `"pinned": "T9"`), `pinned names truck \"T9\"`},
		{order("A", `"pinned": "T1", "skills": ["reefer"]`), "lacks a required skill"},
		{order("A", `"after": "A"`), "comes round"},
		{order("A", `"after": "Z"`), "'body[0].after'"},
		{order(strings.Repeat("x", 300)), "the limit is 256"},
		{"[" + order("A") + "," + order("A") + "]", "is also that of order number 1"},
		{`{"id": "A", `, "not valid JSON"},
		{"just words", "the header has no column"},
	} {
		s.Want(post, c[0], http.StatusUnprocessableEntity, c[1])
	}
	s.Want(post+"?date=tomorrow", order("A"), http.StatusUnprocessableEntity, "date is")
	s.Want(post+"?ammend=true", order("A"), http.StatusUnprocessableEntity, "ammend")
	s.Want("GET /v1/orders", "", http.StatusOK, "'orders':[]")
	s.Want("GET /v1/days/today/plan", "", http.StatusOK, "'assignments': []")
}

func TestRepeatsAreHarmlessAndRevisionsAmend(t *testing.T) {
	s := start(t)
	s.Add("007", `"revision": 1`)
	s.Want(post, order("007", `"revision": 1, "deadline": "2024-03-14T11:00:00+01:00"`), http.StatusOK, "unchanged")
	s.Want(post, order("007", `"revision": 1, "deadline": 610`), http.StatusConflict, "give a revision above 1")
	s.Want(post, order("007", `"revision": 3, "deadline": 630`), http.StatusOK, "amended")
	s.Want(post, order("007", `"revision": 2, "deadline": 620`), http.StatusOK, "outdated")
	s.Want("PATCH /v1/orders/007", `{"handling": 45}`, http.StatusOK, "'deadline':630,'handling':45")
	s.Restart()
	s.Want(post, order("007", `"revision": 3, "deadline": 630`), http.StatusOK, "unchanged")
	s.Want("GET /v1/orders/007", "", http.StatusOK, "'id':'007'", "'handling':45")
	s.Want("PATCH /v1/orders/007", `{"deadline": null, "id": "8"}`, http.StatusUnprocessableEntity, "deadline is null", "id cannot be changed")
	s.Want("GET /v1/orders/7", "", http.StatusNotFound)
	s.Want(post, order("", `"id": null`), http.StatusCreated, "'outcome':'created'", "-4")
}

const sheet = `Monday's orders
id;origin;destination_lat;destination_lon;destination_zone;destination_service;earliest;deadline;handling;after;customer
007;yard;51,69;5,5;region;decoupling;23:00;01:00;30;;extra columns pass
B;yard;5,5;51,69;region;decoupling;;9:00;30;;
C;yard;51,69;5,5;region;decoupling;;;30;;
D;yard;51,69;5,5;region;decoupling;;9:00;30;C;
=cmd();yard;51,69;5,5;region;decoupling;;9:00;0;;
=cmd();yard;51,69;5,5;region;decoupling;;9:00;0;;
`

func TestASpreadsheetsBadRowsAreAllListed(t *testing.T) {
	s := start(t)
	faults := []string{"row 4", "swapped", "row 5", "deadline is missing", "row 8", "is also that of row 7"}
	s.Want(post, sheet, http.StatusUnprocessableEntity, faults...)
	s.Want("GET /v1/orders", "", http.StatusOK, "'total':0")
	s.Want(post+"?skip_invalid=true", sheet, http.StatusCreated, "'row':4", "'row':5", "'row':8", "names an order that was refused")
	s.Want("GET /v1/orders", "", http.StatusOK, "'total':2", "'earliest':1380,'deadline':1500", "'id':'=cmd()'")

	book := excelize.NewFile()
	for i, row := range [][]any{{"id", "origin", "destination", "deadline", "handling"}, {"X", "yard", "yard", "7:30", 0}} {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	var file bytes.Buffer
	if err := book.Write(&file); err != nil {
		t.Fatal(err)
	}
	s.Want(post+"?date=2024-03-15", file.String(), http.StatusCreated)
	s.Want("GET /v1/orders/X", "", http.StatusOK, "'earliest':1440,'deadline':1890")
}

func TestTheNightTheClocksChange(t *testing.T) {
	amsterdam, err := time.LoadLocation("Europe/Amsterdam")
	if err != nil {
		t.Fatal(err)
	}
	s := start(t, func(o *live.Options) { o.Desk.Zone, o.Fleet.Date = amsterdam, "2024-03-31" })
	const header = "id,origin,destination,deadline,handling\n"
	s.Want(post, header+"A,yard,yard,02:30,0", http.StatusUnprocessableEntity, "skip")
	s.Want(post, header+"A,yard,yard,08:00,0", http.StatusCreated)
	s.Add("B", `"deadline": "2024-04-01T08:00:00+02:00"`)
	s.Want("GET /v1/orders", "", http.StatusOK, "'deadline':420", "'deadline':1860")
	s.Stop()
	s.Options.Desk.Zone = time.UTC
	if _, err := live.Open(s.Options); err == nil || !strings.Contains(err.Error(), "not midnight in the time zone UTC") {
		t.Errorf("in another zone: %v", err)
	}
	s.Options.Desk.Zone = nil
	s.Restart()
	s.Want("POST /v1/clock/next-day", "", http.StatusOK, "2024-04-01T00:00:00+02:00")
	s.Want("GET /v1/orders/B", "", http.StatusOK, "'deadline':480")
	s.Want(post, order("B", `"deadline": "2024-04-01T08:00:00+02:00"`), http.StatusOK, "unchanged")
}

func TestAwkwardOrdersRunOrSayWhyNot(t *testing.T) {
	s := start(t, simulated, func(o *live.Options) { o.Fleet.Terminals = o.Fleet.Terminals[:0] })
	s.At(700)
	s.Add("nowhere", `"handling": 0, "destination": {"lat": 51.6, "lon": 5.5, "zone": "region", "service": "decoupling"}`)
	s.Add("late", `"deadline": "2024-03-13T23:00:00Z"`)
	s.Add("port", `"destination": {"lat": 51.9, "lon": 4.1, "zone": "port", "service": "decoupling"}`)
	s.Add("crane", `"destination": {"lat": 51.7, "lon": 5.5, "zone": "region", "service": "craning"}`)
	s.Want("POST /v1/clock", "{}", http.StatusOK, "'done':2", "'at_risk':2")
	if late := s.Is("late", "done T1"); late.Times.Start != 700 || late.Lateness != 760 {
		t.Errorf("the late order went %+v", late.Times)
	}
	s.Want("GET /v1/orders?at_risk=true", "", http.StatusOK, "no truck may enter the port", "it needs a chassis")
	s.Want("GET /v1/orders/crane/why", "", http.StatusOK, "needs a chassis and may visit no terminal")
	s.Want("GET /v1/days/today/plan", "", http.StatusOK, "{'order': 'port', 'reason': 'no truck may enter the port'}", "'lateness': 860")
}

func TestABurstIsAllDoneAfterARestart(t *testing.T) {
	s := start(t, simulated, trading, func(o *live.Options) { o.Play.Dials.Rounds = new(0.1) })
	var clients sync.WaitGroup
	for client := range 16 {
		clients.Go(func() {
			for i := range 8 {
				if _, err := s.Post(live.Upload{Body: []byte(order(fmt.Sprint(client, "-", i)))}, desk.PostOptions{}); err != nil {
					t.Error(err)
				}
			}
		})
	}
	clients.Wait()
	s.At(500)
	before := livetest.Get[api.OrderList](s, "/v1/orders")
	s.Restart()
	s.At(500)
	for i, o := range livetest.Get[api.OrderList](s, "/v1/orders").Orders {
		if was := before.Orders[i]; o.ID != was.ID || o.Status != was.Status || o.Truck != was.Truck || o.Truck == "" || o.Award != was.Award {
			t.Errorf("the restart made %+v of %+v", o, was)
		}
	}
	s.Want("POST /v1/clock", "{}", http.StatusOK, "'done':128")
	s.Audit()
}

func TestAnAwardThatIsNeverAcceptedExpires(t *testing.T) {
	s := start(t, func(o *live.Options) { o.Desk.AcceptWithin = 10 })
	s.Add("A")
	s.At(369)
	s.Is("A", "published T1")
	s.At(370)
	s.Is("A", "published T2")
	s.Report("T1", desk.Accept, `"order": "A", "award": 1`, desk.Ignored)
	s.Report("T2", desk.Accept, `"order": "A", "award": 2`, desk.Applied)
	s.At(400)
	s.Is("A", "published T2")
	s.At(440)
	s.Want("GET /v1/orders?at_risk=true", "", http.StatusOK, "no start has been reported")
	s.Want("GET /v1/events?after=0&wait=false&event=revoked", "", http.StatusOK, "'truck':'T1','award':1,'revocation':1,'reason':'its driver did not accept it in time'")
}

func TestACancellationWorksOrSaysWhyNot(t *testing.T) {
	s := start(t, trading)
	for _, id := range []string{"done", "started", "published", "tentative", "held"} {
		s.Add(id, `"earliest": 590`)
	}
	s.Add("follower", `"after": "tentative"`)
	s.At(360)
	s.Add("open")
	s.Report("T1", desk.Finish, `"order": "done"`, desk.Applied)
	s.Report("T1", desk.Start, `"order": "started"`, desk.Applied)
	s.Want("POST /v1/orders/published/publish?truck=T2", "", http.StatusOK)
	s.Want("POST /v1/orders/held/hold", "", http.StatusOK, "'status':'held'")
	for _, id := range []string{"done", "started"} {
		s.Want("POST /v1/orders/"+id+"/cancel", "", http.StatusConflict, "is "+id+" already")
	}
	for _, id := range []string{"published", "tentative", "held", "open", "open"} {
		s.Want("POST /v1/orders/"+id+"/cancel", "", http.StatusOK, "'status':'cancelled'")
	}
	s.Want("GET /v1/orders/follower", "", http.StatusOK, "cancelled with tentative, which it follows")
	s.Want("POST /v1/orders/open/resume", "", http.StatusConflict)
	s.Want(post, order("open", `"revision": 5`), http.StatusConflict, "cancelled already")
	s.Want(post, order("another", `"after": "open"`), http.StatusUnprocessableEntity, "which is cancelled")
	s.Report("T2", desk.Start, `"order": "published"`, desk.Ignored)
	s.At(700)
	s.Want("GET /v1/status", "", http.StatusOK, "'cancelled':5")
	s.Audit()
}

func TestUsersTextStaysText(t *testing.T) {
	s := start(t)
	s.Add("<script>\r\nid: 99\n\n/?")
	s.Want("GET /v1/orders/%3Cscript%3E%0D%0Aid:%2099%0A%0A%2F%3F", "", http.StatusOK, "'status':'open'")
	if stream := s.Want("GET /v1/events?after=0&wait=false", "", http.StatusOK); strings.Count(stream, "\nid: ") != 1 {
		t.Errorf("the stream is %q", stream)
	}
}

func TestAHighPositionLeavesRoomForOtherOrders(t *testing.T) {
	s := start(t)
	s.Add("A", `"position": 1000000`)
	s.Add("B")
}

func TestRequestsAsIntegratorsWriteThem(t *testing.T) {
	s := start(t)
	s.Want(post, `{"version": 1, "trucks": [], "orders": [`+order("A")+","+order("orders")+"]}", http.StatusCreated)
	s.Want(post, order("orders"), http.StatusOK, desk.Unchanged)
	s.Want("POST /v1/orders/A/hold", "", http.StatusOK)
	s.Want("GET /v1/orders?status=open&status=held", "", http.StatusOK, "'total':2")
	s.Want("GET /v1/events?after=0&wait=false&event=posted&event=held", "", http.StatusOK, "event: posted", "event: held")
	s.Want("GET /v1/events?wait=false&event=publishd", "", http.StatusUnprocessableEntity, "query.event")
	for _, outcome := range []string{desk.Applied, desk.Repeat} {
		s.Want("POST /v1/reports", `{"id": "p", "truck": "T1", "kind": "position", "at": 0, "lat": 51.6, "lon": 5.6}`, http.StatusOK, outcome)
	}
}
