package live_test

import (
	"net/http"
	"testing"

	"github.com/dray-fleet/dray/live/internal/livetest"
)

func TestANewServiceKeepsItsFleetsTimeZone(t *testing.T) {
	options := livetest.Options(t.TempDir())
	options.Desk.Zone, options.Fleet.Date, options.Fleet.TimeZone = nil, "2024-03-14", "Asia/Kolkata"
	livetest.Start(t, options).Want("GET /v1/status", "", http.StatusOK, "2024-03-14T00:00:00+05:30")
}
