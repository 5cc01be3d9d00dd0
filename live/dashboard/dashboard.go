// Package dashboard is the planner's page. It is static, needs no network but
// the service's API, and draws with the timeline and the map of package report.
package dashboard

import (
	"embed"
	"net/http"
	"strings"

	"github.com/dray-fleet/dray/report"
)

//go:embed page
var files embed.FS

// Register adds the page, at /, and the files that it loads.
func Register(mux *http.ServeMux) {
	mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, files, "page/dashboard.html") })
	mux.Handle("GET /page/{file}", http.FileServerFS(files))
	mux.Handle("GET /report/", http.StripPrefix("/report", http.FileServerFS(report.Assets)))
}

// Serves reports whether a path is one of the page's. They hold no data, so they need no token.
func Serves(path string) bool {
	return path == "/" || strings.HasPrefix(path, "/page/") || strings.HasPrefix(path, "/report/")
}
