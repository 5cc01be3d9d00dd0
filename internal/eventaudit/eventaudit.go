// Package eventaudit checks a live service's promises from its events alone. It
// shares no code with the service.
package eventaudit

import (
	"encoding/json"
	"fmt"
	"strings"
)

// An Event is what the audit reads of one.
type Event struct {
	Number, Award, Revocation int64
	Event, Order, Truck       string
}

// Parse reads a stream of server-sent events.
func Parse[E any](stream string) (events []E, err error) {
	for line := range strings.Lines(stream) {
		if data, ok := strings.CutPrefix(line, "data: "); ok && err == nil {
			events = append(events, *new(E))
			err = json.Unmarshal([]byte(data), &events[len(events)-1])
		}
	}
	return events, err
}

// Check returns the first broken promise in a whole stream: events, awards and
// revocations are numbered without gaps; an order is posted once; it is never awarded
// or planned again without a revocation of its award; and nothing follows its end.
// It also returns each order's last event.
func Check(events []Event) (last map[string]string, err error) {
	last = map[string]string{}
	holds := map[string]int64{}
	var awards, revocations int64
	for i, e := range events {
		broken := e.Number != int64(i+1) || last[e.Order] == "done" || last[e.Order] == "cancelled"
		switch e.Event {
		case "posted":
			broken = broken || last[e.Order] != ""
		case "published":
			awards++
			broken, holds[e.Order] = broken || holds[e.Order] != 0 || e.Award != awards, e.Award
		case "revoked":
			revocations++
			broken, holds[e.Order] = broken || e.Award != holds[e.Order] || e.Revocation != revocations, 0
		case "tentative", "open", "held", "cancelled":
			broken = broken || holds[e.Order] != 0
		case "accepted", "started", "done":
			broken = broken || e.Award != holds[e.Order]
		}
		if broken {
			return last, fmt.Errorf("event %+v cannot follow %q with award %d", e, last[e.Order], holds[e.Order])
		}
		if e.Order != "" {
			last[e.Order] = e.Event
		}
	}
	return last, nil
}
