package live_test

import (
	"flag"
	"fmt"
	"math"
	"net/http"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"
	"pgregory.net/rapid"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/live/api"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/internal/livetest"
	"github.com/dray-fleet/dray/market"
)

// A chaos is a planner and some drivers who do anything at any time.
type chaos struct {
	*livetest.Site
	*rapid.T
	sent int
}

func (c *chaos) pick(choices ...string) string { return rapid.SampledFrom(choices).Draw(c.T, "choice") }
func (c *chaos) order() string                 { return c.pick("A", "B", "C", "D", "E") }
func (c *chaos) truck() string                 { return c.pick("T1", "T2") }

func (c *chaos) minute(from, to int) int {
	return max(int(livetest.Get[desk.Summary](c.Site, "/v1/status").Now)+rapid.IntRange(from, to).Draw(c.T, "minutes"), 0)
}

// try makes a request that may be refused, but must not fail.
func (c *chaos) try(route, body string) {
	c.sent++
	if status, answer := c.Send(route, body); status >= http.StatusInternalServerError {
		c.Fatalf("%s %s gave %d %s", route, body, status, answer)
	}
}

// enlist sends one of the first fleet's trucks.
func (c *chaos) enlist(route, id string) {
	fleet := livetest.Fleet()
	text, err := json.Marshal(fleet.Trucks[fleet.IDs().Trucks[id]])
	if err != nil {
		c.Fatal(err)
	}
	c.try(route, string(text))
}

func (c *chaos) act() {
	switch c.pick("post", "post", "post", "wait", "wait", "report", "report", "report", "edit", "edit", "other", "other") {
	case "post":
		c.try("POST /v1/orders", livetest.Order(c.order(), fmt.Sprintf(`"revision": %d, "deadline": %d`, c.sent, c.minute(60, 200)), c.pick(
			`"handling": 0`, `"after": "A", "gap": 5`, `"after": "B"`, fmt.Sprint(`"earliest": `, c.minute(0, 60)), fmt.Sprint(`"release": `, c.minute(0, 60)),
			`"destination": {"lat": 51.8, "lon": 5.4, "zone": "region", "service": "live-loading"}, "deadline_at": "destination"`,
			`"origin": {"lat": 51.5, "lon": 5.6, "zone": "region", "service": "craning", "handling": 10}`)))
	case "wait":
		c.try("POST /v1/clock", fmt.Sprintf(`{"to": %d}`, c.minute(1, 90)))
	case "report":
		c.try("POST /v1/reports", fmt.Sprintf(`{"id": "%d", "truck": %q, "order": %q, "at": %d, "minutes": 40, "lat": 51.62, "lon": 5.5, "kind": %q}`,
			c.sent, c.truck(), c.order(), c.minute(-30, 5), c.pick("accept", "start", "start", "finish", "position", "delay", "breakdown", "ready")))
	case "edit":
		c.try("POST /v1/orders/"+c.order()+c.pick("/hold", "/resume", "/revoke", "/cancel", "/publish", "/publish?truck="+c.truck(), "/pin?truck="+c.truck()), "")
	default:
		switch what := c.pick("restart", "POST /v1/clock/next-day", "PUT /v1/policies/all?policy=q", "closure", "plan", "roster", "DELETE /v1/trucks/"+c.truck()); what {
		case "roster":
			c.enlist(c.pick("POST /v1/trucks", "PUT /v1/roster"), c.truck())
		case "restart":
			before := c.owners()
			if c.Restart(); c.owners() != before {
				c.Fatalf("the restart made\n%sof\n%s", c.owners(), before)
			}
		case "closure":
			c.try("POST /v1/holdups", fmt.Sprintf(`{"id": "x", "place": "yard", "closed": true, "until": %d}`, c.minute(1, 90)))
		case "plan":
			c.try("POST /v1/plan", fmt.Sprintf("order,truck,depart\n%s,%s,\n%s,%s,%s\n", c.order(), c.truck(), c.order(), c.truck(), c.pick("", "1900")))
		default:
			c.try(what, "")
		}
	}
}

// owners lists what a restart must keep of each order.
func (c *chaos) owners() (list string) {
	for _, o := range livetest.Get[api.OrderList](c.Site, "/v1/orders").Orders {
		list += fmt.Sprintln(o.ID, o.Revision, o.Status, o.Truck, o.Award, o.Pinned, o.Proposal, o.Recovery)
	}
	return list
}

// checkSchedules demands that each order with a truck is in that truck's schedule, once, and in no other.
func (c *chaos) checkSchedules() {
	owners := map[string]string{}
	for _, t := range livetest.Get[api.TruckList](c.Site, "/v1/trucks").Trucks {
		for _, stop := range t.Schedule {
			owners[stop.Order] += t.ID
		}
	}
	for _, o := range livetest.Get[api.OrderList](c.Site, "/v1/orders").Orders {
		if o.Status == desk.Done {
			o.Truck = ""
		}
		if owners[o.ID] != o.Truck || o.Times != nil && !(o.Times.Depart <= o.Times.Start && o.Times.Start <= o.Times.Finish) {
			c.Fatalf("%+v with %+v is in the schedules of %q", o, o.Times, owners[o.ID])
		}
	}
}

// oneWayRoads lead everywhere, but not from the mill to the south.
func oneWayRoads(_ *freight.Roads, sites []freight.Site) (*freight.Roads, error) {
	roads := &freight.Roads{Sites: slices.Clone(sites)}
	for _, from := range sites {
		for _, to := range sites {
			leg := freight.Leg{Minutes: 200 * math.Abs(from.Lat-to.Lat), Km: 1}
			if from.Lat == livetest.Mill.Lat && to.Lat < livetest.Yard.Lat {
				leg = freight.NoRoad()
			}
			roads.Legs = append(roads.Legs, leg)
		}
	}
	return roads, nil
}

func TestWhateverHappensEachOrderHasOneOwnerAndEnds(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		options := livetest.Options(t.TempDir())
		options.Play.Market, options.Play.Dials.Rounds = rapid.SampledFrom(market.Names()).Draw(r, "market"), new(1.0)
		options.Desk.AcceptWithin, options.Desk.Slip, options.Desk.ApproveMoves = 20, 30, rapid.Bool().Draw(r, "approve")
		if rapid.Bool().Draw(r, "roads") {
			options.Roads = oneWayRoads
		}
		c := &chaos{Site: livetest.Start(r, options), T: r}
		c.At(350)
		for range 30 {
			c.act()
			c.checkSchedules()
		}
		for _, path := range []string{"timeline", "days/today/day", "days/2024-03-14/plan"} {
			c.Want("GET /v1/"+path, "", http.StatusOK)
		}

		// Once the planner lets go and the drivers do as they are told, all work ends.
		c.Options.Desk.SimulatedDrivers, c.Options.Roads, c.Options.NoRoads = true, nil, true
		c.Restart()
		for _, truck := range []string{"T1", "T2"} {
			c.enlist("POST /v1/trucks", truck)
			c.try("POST /v1/reports", fmt.Sprintf(`{"id": "last", "truck": %q, "kind": "ready"}`, truck))
		}
		for _, o := range livetest.Get[api.OrderList](c.Site, "/v1/orders").Orders {
			c.try("POST /v1/orders/"+o.ID+"/resume", "")
			if o.After != "" {
				c.try("POST /v1/orders/"+o.ID+"/revoke", "") // The planner may have put it ahead of the order that it follows.
			}
		}
		c.Want("POST /v1/clock", "{}", http.StatusOK)
		for id, last := range c.Audit() {
			if last != "done" && last != "cancelled" {
				r.Fatalf("order %s is left at %q: %s", id, last, c.Want("GET /v1/orders/"+id+"/why", "", http.StatusOK))
			}
		}
	})
}

// Each case starts a service several times, so there are fewer than usual unless -rapid.checks says otherwise.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.checks", "25"); err != nil {
		panic(err)
	}
	m.Run()
}
