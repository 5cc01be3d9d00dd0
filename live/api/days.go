package api

import (
	"bytes"
	"cmp"
	"io"
	"math"
	"net/http"
	"os"
	"strconv"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"go.uber.org/zap"

	"github.com/dray-fleet/dray/dayfile"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/journal"
	"github.com/dray-fleet/dray/report"
)

// Advance says how far a simulated clock is to move.
type Advance struct {
	To *float64 `json:"to,omitzero" doc:"By default, until simulated drivers have done all the work"`
}

// DateList is the past dates, oldest first.
type DateList struct {
	Dates []string `json:"dates"`
}

type byDate struct {
	Date string `path:"date" doc:"Such as 2024-03-14, or today"`
}

// A file is an answer that package dayfile has written.
type file struct {
	ContentType string `header:"Content-Type"`
	Body        []byte
}

func jsonFile(write func(io.Writer) error) (*file, error) {
	var text bytes.Buffer
	err := write(&text)
	return &file{"application/json", text.Bytes()}, err
}

func (s *server) addDays() {
	handle(s, operation{route: "GET /v1/status", id: "get-status", summary: "Read the time, the counts and the expected lateness"},
		func(*struct{}) (*reply[*live.Status], error) { return after(nil, s.Status) })
	handle(s, operation{route: "POST /v1/clock", id: "advance-clock", summary: "Move a simulated clock on", body: Advance{}},
		func(in *rawBody) (*reply[*live.Status], error) { return after(s.advance(in.RawBody), s.Status) })
	handle(s, operation{route: "POST /v1/clock/next-day", id: "next-day", summary: "Begin the next date, on a simulated clock"},
		func(*struct{}) (*reply[*live.Status], error) { return after(s.NextDay(), s.Status) })

	handle(s, operation{route: "GET /v1/timeline", id: "get-timeline", summary: "Read each truck's date step by step, past and expected"}, s.timeline)
	handle(s, operation{route: "GET /v1/days", id: "list-days", summary: "List the past dates that can be exported"},
		func(*struct{}) (*reply[DateList], error) {
			dates, err := desk.Dates(s.Journal())
			return &reply[DateList]{DateList{append([]string{}, dates...)}}, err
		})
	handle(s, operation{route: "GET /v1/days/{date}/day", id: "export-day", summary: "Export a date as a day file"},
		func(in *byDate) (*file, error) {
			day, _, err := s.Export(in.Date)
			if err != nil {
				return nil, err
			}
			return jsonFile(func(w io.Writer) error { return dayfile.Write(w, day) })
		})
	handle(s, operation{route: "GET /v1/days/{date}/plan", id: "export-plan", summary: "Export what was done on a date as a plan file"},
		func(in *byDate) (*file, error) {
			_, plan, err := s.Export(in.Date)
			if err != nil {
				return nil, err
			}
			return jsonFile(func(w io.Writer) error { return dayfile.WritePlan(w, plan) })
		})
	handle(s, operation{route: "GET /v1/backup", id: "get-backup", summary: "Download a consistent copy of the journal"},
		func(*struct{}) (*huma.StreamResponse, error) { return &huma.StreamResponse{Body: s.backup}, nil })
}

func (s *server) advance(body []byte) error {
	read, err := live.JSON[Advance](body, "clock")(s.Frame())
	if err != nil || !read.Single {
		return desk.Refuse(desk.Invalid, `the body must be one JSON object, such as {"to": 480}`)
	}
	if err := desk.RefuseInvalid(read.Faults(nil)); err != nil {
		return err
	}
	return s.Advance(*cmp.Or(read.List[0].To, new(math.Inf(1))))
}

func (s *server) timeline(*struct{}) (*reply[*report.Fleet], error) {
	var p *desk.Picture
	if err := s.Read(func(d *desk.Desk) error { p = d.Picture(); return nil }); err != nil {
		return nil, err
	}
	day := report.Day{Day: p.Day, Plan: p.Plan, Date: dayfile.Date{Midnight: p.Midnight, Zone: p.Midnight.Location()}}
	fleet, err := day.Fleet()
	if err == nil {
		fleet.ClockChanges = clockChanges(day.Date)
	}
	return &reply[*report.Fleet]{fleet}, err
}

// clockChanges covers a month either way, since the dashboard also shows and takes times outside the timeline.
func clockChanges(date dayfile.Date) (changes []report.ClockChange) {
	last, ahead := date.Midnight.AddDate(0, 1, 0), 0
	for at := date.Midnight.AddDate(0, -1, 0); !at.IsZero() && at.Before(last); _, at = at.ZoneBounds() {
		minute := int(at.Sub(date.Midnight).Minutes())
		if now := date.ClockMinutes(float64(minute)) - minute; now != ahead {
			ahead, changes = now, append(changes, report.ClockChange{From: minute, Ahead: now})
		}
	}
	return changes
}

func (s *server) backup(ctx huma.Context) {
	r, w := humago.Unwrap(ctx)
	if !s.backups.enter() {
		refuse(w, http.StatusTooManyRequests, "another backup is being taken")
		return
	}
	defer s.backups.leave()
	begun := false
	err := s.Journal().Backup(r.Context(), func(copied *os.File) error {
		info, err := copied.Stat()
		if err != nil {
			return err
		}
		w.Header().Set("Content-Type", "application/vnd.sqlite3")
		w.Header().Set("Content-Disposition", `attachment; filename="`+journal.File+`"`)
		// With the length known, a client can tell a copy that was cut short.
		w.Header().Set("Content-Length", strconv.FormatInt(info.Size(), 10))
		begun = true
		_, err = io.Copy(w, copied)
		return err
	})
	if err != nil {
		s.Logger().Error("a backup failed", zap.Error(err))
		if !begun {
			refuse(w, http.StatusServiceUnavailable, "the backup failed; it needs room for a copy in the temporary folder")
		}
	}
}
