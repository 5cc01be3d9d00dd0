package feed

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/journal"
)

// awardsKept is how long a stream that the feed makes keeps each award.
const awardsKept = 30 * 24 * time.Hour

// PublishAwards publishes on PREFIX.awards, until the context ends, each event that
// tells a driver something: an award, its amendment or its revocation. Each goes
// out once it is on disk, in order, and once.
func (n *NATS) PublishAwards(ctx context.Context) {
	persist(ctx, n.Service.Logger(), "the feed of awards to NATS", func() error { return n.publishAwards(ctx) })
}

func (n *NATS) publishAwards(ctx context.Context) error {
	stream, subject, err := n.stream(ctx, "awards", jetstream.StreamConfig{MaxAge: awardsKept})
	if err != nil {
		return err
	}
	var journalID string
	if err := n.Service.Read(func(d *desk.Desk) error { journalID = d.ID(); return nil }); err != nil {
		return err
	}
	key := "published " + subject
	sent, err := n.lastSent(ctx, stream, subject, journalID, key)
	if err != nil {
		return err
	}
	marked, markedAt := sent, time.Now()
	return n.Service.Follow(ctx, sent, time.Second, func(events []journal.Event) error {
		for _, e := range events {
			if !concernsDriver(&e) {
				continue
			}
			if _, err := n.Broker.Publish(ctx, subject, desk.Readable(e).Body, jetstream.WithMsgID(fmt.Sprintf("%s:%d", journalID, e.Number))); err != nil {
				return err
			}
			sent = e.Number
		}
		if sent == marked || time.Since(markedAt) < time.Second {
			return nil
		}
		marked, markedAt = sent, time.Now()
		return n.Service.Change(func(d *desk.Desk) error { d.SetMark(key, strconv.FormatInt(sent, 10)); return nil })
	})
}

// lastSent returns the number of the last event that was published. The stream knows
// best, even after a crash; the journal's mark serves once the stream has dropped it.
func (n *NATS) lastSent(ctx context.Context, stream jetstream.Stream, subject, journalID, key string) (int64, error) {
	text, err := mark(n.Service, key)
	if err != nil {
		return 0, err
	}
	marked, _ := strconv.ParseInt(text, 10, 64) // With no mark, it is 0.
	last, err := stream.GetLastMsgForSubject(ctx, subject)
	if errors.Is(err, jetstream.ErrMsgNotFound) {
		return marked, nil
	} else if err != nil {
		return 0, err
	}
	text, ours := strings.CutPrefix(last.Header.Get(jetstream.MsgIDHeader), journalID+":")
	// A number beyond the journal's is from before a backup was restored.
	if number, err := strconv.ParseInt(text, 10, 64); ours && err == nil && number <= n.Service.LastEvent() {
		return max(number, marked), nil
	}
	return marked, nil
}

func concernsDriver(e *journal.Event) bool {
	var about struct {
		Award int64 `json:"award"`
	}
	return e.Damage != nil || e.Kind == string(desk.Published) || e.Kind == desk.Revoked ||
		e.Kind == desk.Amended && json.Unmarshal(e.Body, &about) == nil && about.Award != 0
}
