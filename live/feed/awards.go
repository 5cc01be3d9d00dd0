package feed

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"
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
// out once it is on disk, in order, and once. Of the time before a subject was first
// used, it gets only the awards that are still live.
func (n *NATS) PublishAwards(ctx context.Context) {
	persist(ctx, n.Service.Logger(), "the feed of awards to NATS", func() error { return n.publishAwards(ctx) })
}

func (n *NATS) publishAwards(ctx context.Context) error {
	subject := n.Prefix + ".awards"
	key := "published " + subject
	// This comes first, so that awards made while the server is out of reach all wait for it.
	journalID, began, err := n.begin(subject, key)
	if err != nil {
		return err
	}
	stream, _, err := n.stream(ctx, "awards", jetstream.StreamConfig{MaxAge: awardsKept})
	if err != nil {
		return err
	}
	sent, err := n.lastSent(ctx, stream, subject, journalID, key)
	if err != nil {
		return err
	}
	publish := func(e journal.Event) error {
		// A restored backup uses numbers again, and the server drops a message whose id it has seen.
		body := desk.Readable(e).Body
		id := fmt.Sprintf("%s:%d:%08x", journalID, e.Number, crc32.ChecksumIEEE(body))
		if e.Number == 0 {
			id = fmt.Sprintf("%s:0:%d", journalID, awardOf(&e))
		}
		_, err := n.Broker.Publish(ctx, subject, body, jetstream.WithMsgID(id))
		return err
	}
	marked, markedAt := sent, time.Now()
	if sent < began {
		past, err := n.stillLive(ctx, sent, began)
		for i := 0; i < len(past) && err == nil; i++ {
			err = publish(past[i])
		}
		if sent = began; err != nil {
			return err
		}
	}
	return n.Service.Follow(ctx, sent, time.Second, func(events []journal.Event) error {
		for _, e := range events {
			if !concernsDriver(&e) {
				continue
			}
			if err := publish(e); err != nil {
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

// begin returns the journal's id, and its last event from before the subject was first used.
func (n *NATS) begin(subject, sentKey string) (journalID string, began int64, err error) {
	key := "began " + subject
	var text, sent string
	err = n.Service.Read(func(d *desk.Desk) error {
		var errText, errSent error
		text, errText = d.Mark(key)
		sent, errSent = d.Mark(sentKey)
		journalID = d.ID()
		return cmp.Or(errText, errSent)
	})
	if err == nil && text == "" && sent == "" {
		text = strconv.FormatInt(n.Service.LastEvent(), 10)
		err = n.Service.Change(func(d *desk.Desk) error { d.SetMark(key, text); return nil })
	}
	began, _ = strconv.ParseInt(text, 10, 64) // With no mark, it is 0.
	return journalID, began, err
}

// stillLive returns the events after sent, and up to began, of the awards whose orders
// are unfinished. An award whose own event is dropped or damaged is stated anew, and comes first.
func (n *NATS) stillLive(ctx context.Context, sent, began int64) (events []journal.Event, err error) {
	var awards map[int64]journal.Event
	var last int64
	err = n.Service.Read(func(d *desk.Desk) error { awards, last = d.LiveAwards(), d.LastEvent(); return nil })
	if err != nil || len(awards) == 0 {
		return nil, err
	}
	unseen := maps.Clone(awards)
	for after := sent; after < last; {
		batch, err := n.Service.Journal().Events(after, 1000)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		after = last
		for _, e := range batch {
			if after = e.Number; e.Damage != nil || !concernsDriver(&e) {
				continue
			}
			award := awardOf(&e)
			if e.Kind == string(desk.Published) {
				delete(unseen, award)
			}
			if _, live := awards[award]; live && e.Number <= began {
				events = append(events, e)
			}
		}
	}
	if sent > 0 {
		return events, nil
	}
	var restated []journal.Event
	for _, award := range slices.Sorted(maps.Keys(unseen)) {
		restated = append(restated, unseen[award])
	}
	return append(restated, events...), nil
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
	text, _, _ = strings.Cut(text, ":")
	number, _ := strconv.ParseInt(text, 10, 64)
	// An event that the journal lacks, or has otherwise, is from before a backup was restored.
	if !ours || number <= marked || number > n.Service.LastEvent() {
		return marked, nil
	}
	kept, err := n.Service.Journal().Events(number-1, 1)
	if len(kept) > 0 && kept[0].Number == number && kept[0].Damage == nil && !bytes.Equal(kept[0].Body, last.Data) {
		return marked, nil
	}
	return number, err
}

func concernsDriver(e *journal.Event) bool {
	return e.Damage != nil || e.Kind == string(desk.Published) || e.Kind == desk.Revoked || e.Kind == desk.Amended && awardOf(e) != 0
}

// awardOf returns the number of the award that an event is about, or 0.
func awardOf(e *journal.Event) int64 {
	var about struct {
		Award int64 `json:"award"`
	}
	_ = json.Unmarshal(e.Body, &about) // A damaged one is about none.
	return about.Award
}
