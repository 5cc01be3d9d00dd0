// Package api puts a live service on HTTP: its operations and their OpenAPI
// document, the event stream, health, metrics and the dashboard.
//
// Bodies are read by package dayfile and checked by package freight, as files are,
// so huma only routes, limits and describes them.
package api

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humago"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"go.uber.org/zap"

	"github.com/dray-fleet/dray/internal/build"
	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/dashboard"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/journal"
)

// Limits on requests.
const (
	// MaxUploadBytes bounds a body of orders, reports, trucks or a plan, and MaxBodyBytes any other.
	MaxUploadBytes = 16 << 20
	MaxBodyBytes   = 64 << 10
	// MaxUploads is how many bodies above MaxBodyBytes are taken in at once.
	MaxUploads = 4
	// MaxStreams is how many clients may follow the events at once.
	MaxStreams = 256
	// bodyTimeout is the time to send a body, and writeTimeout that to take each part of an answer.
	bodyTimeout  = 30 * time.Second
	writeTimeout = 30 * time.Second
)

// A server holds what the handlers share.
type server struct {
	*live.Service
	api huma.API
	// closing ends the streams, which never end by themselves.
	closing          context.Context
	streams, backups gate
}

// Handler returns a service's handler. Without a token it answers only to the
// names of the loopback interface. Event streams end with the context.
func Handler(ctx context.Context, service *live.Service, token string) http.Handler {
	config := huma.DefaultConfig("dray", build.Version())
	// Huma's page of documentation comes from the internet, and its links would name the Host.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	config.RejectUnknownQueryParameters = true
	config.Info.Description = "Orders in, awards out. Moments are given in RFC 3339, or in minutes from the midnight of the service's date."
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{"token": {}}, {}}

	mux := http.NewServeMux()
	s := &server{Service: service, api: humago.New(mux, config), closing: ctx, streams: make(gate, MaxStreams), backups: make(gate, 1)}
	s.addOrders()
	s.addFleet()
	s.addDays()
	s.addEvents()
	mux.Handle("GET /metrics", promhttp.HandlerFor(service.Metrics(), promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if service.Ready() != nil || ctx.Err() != nil {
			refuse(w, http.StatusServiceUnavailable, "the service is not taking changes")
			return
		}
		fmt.Fprintln(w, "ok")
	})
	dashboard.Register(mux)
	return s.observe(guard(mux, token))
}

// A reply is an answer with a JSON body.
type reply[T any] struct{ Body T }

// An operation is a route, such as "GET /v1/orders", with its description.
type operation struct {
	route, id, summary string
	// body is the type of one record of a body that the handler reads itself, if it does.
	body any
	// list lets the body be a long list of those, and sheets a spreadsheet.
	list, sheets bool
}

// handle adds an operation, and turns its errors into statuses.
func handle[In, Out any](s *server, op operation, do func(*In) (*Out, error)) {
	method, path, _ := strings.Cut(op.route, " ")
	huma.Register(s.api, huma.Operation{
		Method: method, Path: path, OperationID: op.id, Summary: op.summary,
		MaxBodyBytes: op.maxBytes(), BodyReadTimeout: bodyTimeout,
	}, func(_ context.Context, in *In) (*Out, error) {
		out, err := do(in)
		return out, s.explain(err)
	})
	if op.body != nil {
		item := s.api.OpenAPI().Paths[path]
		op.describeBody(s.api.OpenAPI().Components.Schemas, map[string]*huma.Operation{"POST": item.Post, "PUT": item.Put, "PATCH": item.Patch}[method])
	}
}

func (op *operation) maxBytes() int64 {
	if op.list || op.sheets {
		return MaxUploadBytes
	}
	return MaxBodyBytes
}

// read adds an operation that answers with what a function finds on the desk.
func read[In, T any](s *server, op operation, find func(*desk.Desk, *In) (T, error)) {
	handle(s, op, func(in *In) (*reply[T], error) { return onDesk(s.Read, in, find) })
}

// change is read for a function that changes the desk.
func change[In, T any](s *server, op operation, do func(*desk.Desk, *In) (T, error)) {
	handle(s, op, func(in *In) (*reply[T], error) { return onDesk(s.Change, in, do) })
}

func onDesk[In, T any](submit func(func(*desk.Desk) error) error, in *In, do func(*desk.Desk, *In) (T, error)) (*reply[T], error) {
	out := &reply[T]{}
	return out, submit(func(d *desk.Desk) (err error) {
		out.Body, err = do(d, in)
		return err
	})
}

// after answers with what find returns, unless something that had to be done first has failed.
func after[T any](err error, find func() (T, error)) (*reply[T], error) {
	out := &reply[T]{}
	if err == nil {
		out.Body, err = find()
	}
	return out, err
}

// maxDetails is how many faults an error lists.
const maxDetails = 1000

// explain gives an error its status.
func (s *server) explain(err error) error {
	later := func(status int) error {
		return huma.ErrorWithHeaders(huma.NewError(status, err.Error()), http.Header{"Retry-After": {"1"}})
	}
	refusal, refused := errors.AsType[*desk.Refusal](err)
	switch {
	case err == nil:
		return nil
	case errors.Is(err, live.ErrBusy), errors.Is(err, errCrowded), refused && refusal.Cause == desk.Full:
		return later(http.StatusTooManyRequests)
	case errors.Is(err, live.ErrStorage), errors.Is(err, live.ErrStopped), errors.Is(err, live.ErrRoads):
		return later(http.StatusServiceUnavailable)
	case !refused:
		s.Logger().Error("a request failed", zap.Error(err))
		if errors.As(err, new(*journal.Damage)) {
			return huma.Error500InternalServerError(err.Error())
		}
		return huma.Error500InternalServerError("the service's log has the cause")
	}
	var details []error
	for _, f := range refusal.Faults[:min(len(refusal.Faults), maxDetails)] {
		details = append(details, &huma.ErrorDetail{Message: f.String(), Location: strings.TrimSuffix(fmt.Sprintf("body[%d].%s", f.Index, f.Field), ".")})
	}
	status := map[desk.Cause]int{desk.Invalid: http.StatusUnprocessableEntity, desk.Unknown: http.StatusNotFound, desk.Conflict: http.StatusConflict}
	return huma.NewError(status[refusal.Cause], refusal.Message, details...)
}
