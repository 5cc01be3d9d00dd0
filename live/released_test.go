package live_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/internal/livetest"
	"github.com/dray-fleet/dray/live/journal"
)

func sure[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// holds reports whether a JSON value has all that another has. It may have more members.
func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		members, ok := got.(map[string]any)
		for key := range want {
			ok = ok && holds(members[key], want[key])
		}
		return ok
	case []any:
		items, ok := got.([]any)
		ok = ok && len(items) == len(want)
		for i := range want {
			ok = ok && holds(items[i], want[i])
		}
		return ok
	case float64:
		figure, ok := got.(float64)
		return ok && figure > want-1e-6 && figure < want+1e-6
	}
	return got == want
}

// The first release wrote testdata/version1.db.gz, and gave the answers in version1.txt just before it stopped.
func TestAJournalOfTheFirstReleaseOpensWhole(t *testing.T) {
	t.Parallel()
	options := live.Options{Data: t.TempDir(), Stepped: true}
	packed := strings.NewReader(string(sure(os.ReadFile("testdata/version1.db.gz"))))
	sure(0, os.WriteFile(filepath.Join(options.Data, journal.File), sure(io.ReadAll(sure(gzip.NewReader(packed)))), 0o600))
	s := livetest.Start(t, options)
	for line := range strings.Lines(string(sure(os.ReadFile("testdata/version1.txt")))) {
		path, text, _ := strings.Cut(line, " ")
		var want any
		sure(0, json.Unmarshal([]byte(text), &want))
		if path == "/v1/policies" {
			delete(want.(map[string]any), "choices")
		}
		if got := livetest.Get[any](s, path); !holds(got, want) {
			t.Errorf("%s gave\n%s\nwant\n%s", path, sure(json.Marshal(got)), text)
		}
	}
	s.Want("POST /v1/orders", livetest.Order("pinned", `"earliest": 800, "deadline": 900`), http.StatusOK, desk.Unchanged)
	s.Want("POST /v1/reports", `{"id": "r1", "truck": "T1", "kind": "start", "order": "done"}`, http.StatusOK, desk.Repeat)

	s.Options.Desk.SimulatedDrivers = true
	s.Restart()
	s.Want("POST /v1/orders/held/resume", "", http.StatusOK)
	s.Want("POST /v1/clock", "{}", http.StatusOK, "'done':6")
	s.Audit()
}
