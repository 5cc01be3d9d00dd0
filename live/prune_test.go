package live_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/internal/livetest"
)

func TestOldDatesAreDroppedOnlyWhenAsked(t *testing.T) {
	t.Parallel()
	s := livetest.Start(t, livetest.Options(t.TempDir()))
	s.Add("held")
	s.Want("POST /v1/orders/held/hold", "", http.StatusOK)
	report := func(day int) string {
		return fmt.Sprintf(`{"id": "%d", "truck": "T1", "kind": "finish", "order": "O%[1]d"}`, day)
	}
	for day := 14; day <= 16; day++ {
		s.Add(fmt.Sprint("O", day))
		s.At(500)
		s.Want("POST /v1/reports", report(day), http.StatusOK, desk.Applied)
		s.Want("POST /v1/clock/next-day", "", http.StatusOK)
	}
	s.Restart()
	s.Want("GET /v1/days", "", http.StatusOK, "['2024-03-14','2024-03-15','2024-03-16']")

	// Events go last, so once the oldest is a date's first, all before that date has gone.
	awaitOldest := func(date string) {
		for giveUp := time.Now().Add(time.Minute); !holds(oldest(s), map[string]any{"event": "day", "reason": date}); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(giveUp) {
				t.Fatalf("the oldest event is still %v", oldest(s))
			}
		}
	}
	s.Options.KeepDays = 2
	s.Restart()
	awaitOldest("2024-03-15")
	s.Want("GET /v1/days/2024-03-14/day", "", http.StatusNotFound)
	s.Want("GET /v1/days/2024-03-15/plan", "", http.StatusOK, "'order': 'O15'")
	s.Want("POST /v1/reports", report(14), http.StatusUnprocessableEntity, "is not known")
	s.Want("POST /v1/reports", report(15), http.StatusOK, desk.Repeat)
	s.Want("GET /v1/events?after=0&wait=false", "", http.StatusOK, "O15")
	s.Want("GET /v1/events?after=1&wait=false", "", http.StatusConflict, "no longer kept")

	s.Want("POST /v1/clock/next-day", "", http.StatusOK)
	awaitOldest("2024-03-16")
	s.Restart()
	s.Want("GET /v1/days", "", http.StatusOK, "['2024-03-16','2024-03-17']")
	s.Is("held", "held")
	s.Want("GET /metrics", "", http.StatusOK, "dray_journal_bytes ")
}

func oldest(s *livetest.Site) (event any) {
	sure(0, json.Unmarshal(sure(s.Journal().Events(0, 1))[0].Body, &event))
	return event
}
