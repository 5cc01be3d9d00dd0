// Package livetest runs a live service behind HTTP for tests, and checks its events.
package livetest

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/freight"
	"github.com/dray-fleet/dray/internal/eventaudit"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/api"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/market"
	"github.com/dray-fleet/dray/policy"
	"github.com/dray-fleet/dray/sim"
)

// T is what is needed of a test, which may be a property's.
type T interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// The places of [Fleet] and [Order]. The yard and the mill are 32 minutes apart.
var (
	Yard = freight.Place{Name: "yard", Lat: 51.6, Lon: 5.5, Zone: freight.Region, Service: freight.Decoupling}
	Mill = freight.Place{Name: "mill", Lat: 51.69, Lon: 5.5, Zone: freight.Region, Service: freight.Decoupling}
)

// Fleet returns the region trucks T1 and T2, which start from the yard at 06:00 on 14 March 2024.
func Fleet() *freight.Day {
	return &freight.Day{Date: "2024-03-14", Terminals: []freight.Place{Yard}, Trucks: []freight.Truck{
		{ID: "T1", Type: freight.Region, Home: Yard, Start: 360}, {ID: "T2", Type: freight.Region, Home: Yard, Start: 360},
	}}
}

// Order returns the JSON of an order from the yard to the mill that is due at
// 10:00, with each of some members, such as `"deadline": 500`, put in.
func Order(id string, members ...string) string {
	order := map[string]any{"id": id, "origin": Yard, "destination": Mill, "deadline": 600, "handling": 30}
	for _, member := range members {
		var changes map[string]any
		if err := json.Unmarshal([]byte("{"+member+"}"), &changes); err != nil {
			panic(err)
		}
		for key, value := range changes {
			order[key] = value
		}
	}
	text, err := json.Marshal(order, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(text)
}

// Options returns those of a service for [Fleet] whose plans are plain to see: a
// stepped clock, real drivers, first-free and earliest-deadline.
func Options(data string) live.Options {
	o := live.Options{Data: data, Fleet: Fleet(), Stepped: true, Play: sim.With(policy.EarliestDeadline())}
	o.Play.Market, o.Desk.Zone = market.FirstFree, time.UTC
	return o
}

// A Site is a running service.
type Site struct {
	*live.Service
	Options live.Options
	URL     string
	Token   string

	t       T
	stop    func()
	reports int
}

// Start starts a service, which stops with the test.
func Start(t T, options live.Options) *Site {
	s := &Site{Options: options, t: t, stop: func() {}}
	s.Restart()
	t.Cleanup(s.Stop)
	return s
}

// Stop stops the service, unless it has been stopped.
func (s *Site) Stop() {
	s.stop()
	s.stop = func() {}
}

// Restart stops the service, and starts another with the site's options and token.
func (s *Site) Restart() {
	s.t.Helper()
	s.Stop()
	var err error
	if s.Service, err = live.Open(s.Options); err != nil {
		s.t.Fatalf("starting: %v", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	server := httptest.NewServer(api.Handler(ctx, s.Service, s.Token))
	s.URL, s.stop = server.URL, func() {
		cancel()
		server.Close()
		if err := s.Close(); err != nil {
			s.t.Fatalf("stopping: %v", err)
		}
	}
}

// Send makes a request such as "GET /v1/status", with headers such as "Host: example.com".
func (s *Site) Send(route, body string, headers ...string) (status int, answer string) {
	s.t.Helper()
	method, path, _ := strings.Cut(route, " ")
	request, err := http.NewRequest(method, s.URL+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatalf("%s: %v", route, err)
	}
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		request.Header.Set(name, value)
	}
	request.Host = cmp.Or(request.Header.Get("Host"), request.Host)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatalf("%s: %v", route, err)
	}
	defer response.Body.Close() //nolint:errcheck // It has been read.
	text, err := io.ReadAll(response.Body)
	if err != nil {
		s.t.Fatalf("%s: %v", route, err)
	}
	return response.StatusCode, string(text)
}

// Want makes a request, and demands a status and some pieces of the answer, in which ' stands for ".
func (s *Site) Want(route, body string, status int, pieces ...string) string {
	s.t.Helper()
	got, answer := s.Send(route, body)
	for _, piece := range append(pieces, "") {
		if got != status || !strings.Contains(answer, piece) && !strings.Contains(answer, strings.ReplaceAll(piece, "'", `"`)) {
			s.t.Fatalf("%s %.300s\ngave %d %.2000s\nwant %d with %s", route, body, got, answer, status, piece)
		}
	}
	return answer
}

// Get returns the answer at a path.
func Get[A any](s *Site, path string) (answer A) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.Want("GET "+path, "", http.StatusOK)), &answer); err != nil {
		s.t.Fatalf("%s: %v", path, err)
	}
	return answer
}

// Add posts a new [Order].
func (s *Site) Add(id string, members ...string) {
	s.t.Helper()
	s.Want("POST /v1/orders", Order(id, members...), http.StatusCreated)
}

// At moves the clock to a minute, and plays that instant too.
func (s *Site) At(minute float64) {
	s.t.Helper()
	for range 2 {
		if err := s.Advance(minute); err != nil {
			s.t.Fatalf("advancing to %v: %v", minute, err)
		}
	}
}

// Report sends a new report with some more members, and demands its outcome.
func (s *Site) Report(truck, kind, members, outcome string) {
	s.t.Helper()
	s.reports++
	body := strings.TrimSuffix(fmt.Sprintf(`{"id": "r%d", "truck": %q, "kind": %q, %s`, s.reports, truck, kind, members), ", ") + "}"
	s.Want("POST /v1/reports", body, http.StatusOK, "'outcome':'"+outcome)
}

// Is demands an order's status and truck, such as "published T1", and returns it.
func (s *Site) Is(id, want string) desk.OrderState {
	s.t.Helper()
	o := Get[desk.OrderState](s, "/v1/orders/"+id)
	if got := strings.TrimSpace(string(o.Status) + " " + o.Truck); got != want {
		s.t.Fatalf("order %s is %s, want %s: %+v", id, got, want, o)
	}
	return o
}

// Audit checks the events so far, and returns each order's last.
func (s *Site) Audit() map[string]string {
	s.t.Helper()
	events, err := eventaudit.Parse[eventaudit.Event](s.Want("GET /v1/events?after=0&wait=false", "", http.StatusOK))
	last, broken := eventaudit.Check(events)
	if err = cmp.Or(err, broken); err != nil {
		s.t.Fatalf("the events: %v", err)
	}
	return last
}

// Dial returns a bare connection, which ends when the service stops.
func (s *Site) Dial() net.Conn {
	s.t.Helper()
	connection, err := net.Dial("tcp", strings.TrimPrefix(s.URL, "http://"))
	if err != nil {
		s.t.Fatalf("dialling: %v", err)
	}
	stop := s.stop
	s.stop = func() {
		_ = connection.Close() // The service may have done so.
		stop()
	}
	return connection
}

// NextEvent waits for the first event of the stream at a path.
func (s *Site) NextEvent(path string) string {
	s.t.Helper()
	connection := s.Dial()
	fmt.Fprintf(connection, "GET %s HTTP/1.0\r\nHost: localhost\r\n\r\n", path)
	err := connection.SetDeadline(time.Now().Add(time.Minute))
	for lines := bufio.NewScanner(connection); err == nil && lines.Scan(); {
		if event, ok := strings.CutPrefix(lines.Text(), "data: "); ok {
			return event
		}
	}
	s.t.Fatalf("no event came at %s", path)
	return ""
}
