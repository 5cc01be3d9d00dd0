package main

import (
	"net/http"
	"net/http/httptest"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/dray-fleet/dray/internal/osrmtest"
)

// osrm starts a table service at $OSRM, which is out of order under $OSRM/down.
func osrm(ts *testscript.TestScript, _ bool, _ []string) {
	mux := http.NewServeMux()
	mux.Handle("/", &osrmtest.Service{TableSize: 2})
	mux.HandleFunc("/down/", func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	server := httptest.NewServer(mux)
	ts.Defer(server.Close)
	ts.Setenv("OSRM", server.URL)
}
