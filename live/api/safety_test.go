package api_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/api"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/internal/livetest"
	"github.com/dray-fleet/dray/live/journal"
	"github.com/dray-fleet/dray/policy"
)

func wantStatus(t *testing.T, s *livetest.Site, want int, route string, headers ...string) {
	t.Helper()
	if got, answer := s.Send(route, "", headers...); got != want {
		t.Errorf("%s with %q gave %d %.200s, want %d", route, headers, got, answer, want)
	}
}

func TestOtherSitesAndStrangersAreTurnedAway(t *testing.T) {
	s := start(t)
	const change = "POST /v1/clock/next-day"
	wantStatus(t, s, http.StatusForbidden, "GET /v1/status", "Host: rebound.example:8080")
	wantStatus(t, s, http.StatusForbidden, "GET /v1/status", "Host: 127.0.0.1.example")
	wantStatus(t, s, http.StatusForbidden, change, "Origin: https://other.example")
	wantStatus(t, s, http.StatusForbidden, change, "Sec-Fetch-Site: same-site")
	wantStatus(t, s, http.StatusForbidden, "GET /v1/backup", "Sec-Fetch-Site: cross-site")
	wantStatus(t, s, http.StatusOK, change, "Host: localhost:1", "Origin: http://localhost:1")
	wantStatus(t, s, http.StatusOK, "GET /v1/status", "Host: [::1]:8080")

	s.Token = "0123456789abcdef"
	s.Restart()
	for _, route := range []string{"GET /v1/status", "GET /metrics", "GET /openapi.json", "GET /page/../v1/status", change} {
		wantStatus(t, s, http.StatusUnauthorized, route)
		wantStatus(t, s, http.StatusUnauthorized, route, "Authorization: Bearer 0123456789abcdeX")
		wantStatus(t, s, http.StatusOK, route, "Authorization: Bearer "+s.Token, "Host: dray.example")
	}
	wantStatus(t, s, http.StatusNotFound, "GET /page/%2e%2e/v1/status")
	for _, route := range []string{"GET /", "GET /healthz", "GET /readyz", "GET /report/day/map.js"} {
		wantStatus(t, s, http.StatusOK, route)
	}
}

func TestLimitsAreEnforced(t *testing.T) {
	s := start(t, func(o *live.Options) { o.Desk.MaxOpen = 1 })
	s.Add("A")
	s.Want(post, order("B"), http.StatusTooManyRequests, "the limit is 1 unfinished")
	s.Want(post, "["+order("B")+","+order("C")+"]", http.StatusUnprocessableEntity, "it has 2 new orders")
	s.Want(post, order("A"), http.StatusOK)
	s.Want("PATCH /v1/orders/A", strings.Repeat(" ", api.MaxBodyBytes+1), http.StatusRequestEntityTooLarge)

	wantStatus(t, s, http.StatusUnsupportedMediaType, post, "Content-Type: multipart/form-data; boundary=x")

	// send answers without the body that the request announces.
	send := func(head string) int {
		connection := s.Dial()
		fmt.Fprintf(connection, "%s\r\nHost: localhost\r\n\r\n", head)
		response, err := http.ReadResponse(bufio.NewReader(connection), nil) //nolint:bodyclose // Its connection ends with the test.
		if err != nil {
			t.Fatal(err)
		}
		return response.StatusCode
	}
	const upload = "POST /v1/orders HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: "
	if got := send(fmt.Sprint(upload, api.MaxUploadBytes+1)); got != http.StatusRequestEntityTooLarge {
		t.Errorf("a huge body gave %d", got)
	}
	for head, limit := range map[string]int{upload + "1000000": api.MaxUploads, "GET /v1/events HTTP/1.1": api.MaxStreams} {
		for i := range limit + 1 {
			if got := send(head); (got == http.StatusTooManyRequests) != (i == limit) {
				t.Fatalf("slow client %d of %q got %d", i+1, head, got)
			}
		}
	}
	s.Want("POST /v1/orders/A/cancel", "", http.StatusOK)
	s.Add("B")
}

func TestAFullQueueIsRefused(t *testing.T) {
	s := start(t)
	busy, release, answers := make(chan bool), make(chan bool), make(chan error)
	go func() { answers <- s.Read(func(*desk.Desk) error { close(busy); <-release; return nil }) }()
	<-busy
	for range live.MaxWaiting + 1 {
		go func() { answers <- s.Read(func(*desk.Desk) error { return nil }) }()
	}
	if err := <-answers; !errors.Is(err, live.ErrBusy) {
		t.Errorf("the first answer is %v", err)
	}
	s.Want(post, order("A"), http.StatusTooManyRequests)
	close(release)
	for range live.MaxWaiting + 1 {
		if err := <-answers; err != nil {
			t.Fatal(err)
		}
	}
}

func TestIntakeNeverWaitsForTheMarket(t *testing.T) {
	called, release := make(chan bool, 100), make(chan bool)
	s := start(t, func(o *live.Options) {
		o.Stepped, o.Speed, o.Fleet.Trucks = false, 1, o.Fleet.Trucks[:1]
		o.Play.Policies.Default = policy.Ranked(policy.Scope{Urgent: 1}, func(*policy.View, []float64) error { called <- true; <-release; return nil })
	})
	s.Add("A", `"deadline": 400`)
	<-called
	s.Add("B")
	s.Want("POST /v1/orders/A/cancel", "", http.StatusOK)
	close(release)

	// The board sends T1 off for the cancelled order, and must be put right.
	line := s.NextEvent("/v1/events?after=0&event=published")
	if !strings.Contains(line, `"order":"B"`) {
		t.Errorf("the first award is %s", line)
	}
	s.Audit()
}

func TestAFullDiskGives503AndLosesNothing(t *testing.T) {
	s := start(t, func(o *live.Options) { o.MaxBytes = 64 << 10 })
	taken := 0
	for status := http.StatusCreated; status == http.StatusCreated; taken++ {
		status, _ = s.Send(post, order(fmt.Sprint(taken)))
	}
	taken--
	s.Want(post, order(fmt.Sprint(taken)), http.StatusServiceUnavailable, "nothing was changed")
	s.Want("GET /readyz", "", http.StatusServiceUnavailable)
	s.Want("GET /v1/orders", "", http.StatusOK, fmt.Sprint("'total':", taken))
	s.Want("GET /metrics", "", http.StatusOK, fmt.Sprint(`dray_orders{status="open"} `, taken))

	s.Options.MaxBytes = 0
	s.Restart()
	s.Add(fmt.Sprint(taken))
	if orders := len(s.Audit()); orders != taken+1 || taken < 5 {
		t.Errorf("%d orders are left of %d", orders, taken+1)
	}
}

func TestADamagedRowIsReportedAndNotServed(t *testing.T) {
	s := start(t)
	s.Add("A", `"deadline": 654`)
	s.Add("B")
	s.At(360)
	s.Stop()
	damage := func(from, to string) {
		path := filepath.Join(s.Options.Data, journal.File)
		file, err := os.ReadFile(path)
		if err := errors.Join(err, os.WriteFile(path, bytes.ReplaceAll(file, []byte(from), []byte(to)), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	damage(`"deadline":654`, `"deadline":754`)
	s.Restart()
	s.Want("GET /v1/orders/A", "", http.StatusInternalServerError, "is damaged")
	s.Want("GET /v1/status", "", http.StatusOK, "'damaged':['A']")
	s.Want("GET /v1/days/today/day", "", http.StatusInternalServerError, "is damaged")
	if events := s.Want("GET /v1/events?after=0&wait=false", "", http.StatusOK, "is damaged"); strings.Contains(events, "754") {
		t.Errorf("the damage was served: %s", events)
	}
	s.Is("B", "published T1")
	s.Add("A")
	s.Want("GET /v1/status", "", http.StatusOK, "'damaged':[]")

	s.Stop()
	damage(`"stance"`, `"stancE"`)
	if _, err := live.Open(s.Options); err == nil || !strings.Contains(err.Error(), "restore a backup") {
		t.Errorf("with a damaged truck: %v", err)
	}
}

func TestEventsResume(t *testing.T) {
	s := start(t)
	s.Add("A")
	s.Add("B")
	s.Restart()
	if _, stream := s.Send("GET /v1/events?after=0&wait=false", "", "Last-Event-ID: 1"); !strings.HasPrefix(stream, ":\n\nid: 2\nevent: posted\ndata: {") {
		t.Errorf("the stream is %q", stream)
	}
	wantStatus(t, s, http.StatusConflict, "GET /v1/events", "Last-Event-ID: 3")
	wantStatus(t, s, http.StatusUnprocessableEntity, "GET /v1/events", "Last-Event-ID: x")
}

func TestTheDocumentDescribesTheBodies(t *testing.T) {
	start(t).Want("GET /openapi.json", "", http.StatusOK, "'/v1/orders/{id}/why'", "'text/csv'", "'text/event-stream'", "'required':['origin','destination','deadline','handling']")
}
