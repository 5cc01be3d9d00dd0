package api

import (
	"context"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/go-json-experiment/json"

	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/journal"
)

// heartbeat is how often an idle stream says something, so that proxies keep it and a dead client is noticed.
const heartbeat = 15 * time.Second

type byNumber struct {
	Number int64 `path:"number"`
}

type followEvents struct {
	LastEventID string   `header:"Last-Event-ID" doc:"Resume after this event; it overrides after"`
	After       int64    `query:"after" minimum:"-1" default:"-1" doc:"Begin after this event; by default, with the next"`
	Kinds       []string `query:"event" enum:"posted,amended,open,held,tentative,published,accepted,move-proposed,revoked,started,done,cancelled,delayed,broke-down,repaired,truck-added,truck-withdrawn,policy,holdup,day,notice" doc:"Only events of these kinds"`
	Truck       string   `query:"truck" doc:"Only this truck's events"`
	Wait        bool     `query:"wait" default:"true" doc:"If false, the stream ends with the newest event"`
}

// NoticeList is the latest notices, newest first.
type NoticeList struct {
	Notices []desk.Event `json:"notices"`
}

func (s *server) addEvents() {
	handle(s, operation{route: "GET /v1/events", id: "follow-events", summary: "Follow the events, as server-sent events"}, s.follow)
	document := s.api.OpenAPI()
	document.Paths["/v1/events"].Get.Responses["200"].Content = map[string]*huma.MediaType{
		"text/event-stream": {Schema: document.Components.Schemas.Schema(reflect.TypeFor[desk.Event](), true, "")},
	}
	handle(s, operation{route: "GET /v1/notices", id: "list-notices", summary: "List the latest files read, messages set aside and faults"},
		func(*struct{}) (*reply[NoticeList], error) {
			rows, err := s.Journal().Notices(100)
			list := NoticeList{Notices: make([]desk.Event, len(rows))}
			for i := 0; i < len(rows) && err == nil; i++ {
				err = json.Unmarshal(desk.Readable(rows[i]).Body, &list.Notices[i])
			}
			return &reply[NoticeList]{list}, err
		})
	handle(s, operation{route: "GET /v1/notices/{number}/message", id: "get-message", summary: "Download the whole of a message that was set aside"},
		func(in *byNumber) (*file, error) {
			message := &file{ContentType: "application/octet-stream"}
			return message, s.Read(func(d *desk.Desk) (err error) {
				message.Body, err = d.Message(in.Number)
				return err
			})
		})
}

func (s *server) follow(in *followEvents) (*huma.StreamResponse, error) {
	last, newest := in.After, s.LastEvent()
	if in.LastEventID != "" {
		var err error
		if last, err = strconv.ParseInt(in.LastEventID, 10, 64); err != nil || last < 0 {
			return nil, desk.Refuse(desk.Invalid, "Last-Event-ID is %.32q; it must be an event's number", in.LastEventID)
		}
	}
	if last > newest {
		return nil, desk.Refuse(desk.Conflict, "event %d is beyond the newest, %d; the journal is another one, or restored from a backup", last, newest)
	} else if last < 0 {
		last = newest
	}
	if next, err := s.Journal().Events(last, 1); err != nil {
		return nil, err
	} else if last > 0 && len(next) > 0 && next[0].Number > last+1 {
		return nil, desk.Refuse(desk.Conflict, "the events after %d are no longer kept; the oldest is %d, and 0 begins there", last, next[0].Number)
	}
	if !s.streams.enter() {
		return nil, fmt.Errorf("%w: the limit is %d event streams", errCrowded, MaxStreams)
	}
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		defer s.streams.leave()
		r, w := humago.Unwrap(ctx)
		w.Header().Set("Content-Type", "text/event-stream")
		stream, end := context.WithCancel(r.Context())
		defer end()
		defer context.AfterFunc(s.closing, end)()
		var spoke time.Time
		send := func(events []journal.Event) error {
			if len(events) > 0 {
				last = events[len(events)-1].Number
			}
			if !in.Wait && last >= newest {
				end()
			}
			events = slices.DeleteFunc(events, in.passesOver)
			if len(events) == 0 && time.Since(spoke) < heartbeat {
				return nil
			}
			spoke = time.Now()
			return writeEvents(w, events)
		}
		if send(nil) == nil && stream.Err() == nil {
			_ = s.Follow(stream, last, heartbeat, send) // However it ends, the client resumes.
		}
	}}, nil
}

// writeEvents sends some events, or with none a comment.
func writeEvents(w http.ResponseWriter, events []journal.Event) (err error) {
	if len(events) == 0 {
		_, err = fmt.Fprint(w, ":\n\n")
	}
	for i := 0; i < len(events) && err == nil; i++ {
		e := desk.Readable(events[i])
		_, err = fmt.Fprintf(w, "id: %d\nevent: %s\ndata: %s\n\n", e.Number, e.Kind, e.Body)
	}
	if err != nil {
		return err
	}
	return http.NewResponseController(w).Flush()
}

// passesOver reports whether the client does not want an event. A damaged one might have been any.
func (in *followEvents) passesOver(e journal.Event) bool {
	var about struct {
		Truck string `json:"truck"`
	}
	return e.Damage == nil && (len(in.Kinds) > 0 && !slices.Contains(in.Kinds, e.Kind) ||
		in.Truck != "" && (json.Unmarshal(e.Body, &about) != nil || about.Truck != in.Truck))
}
