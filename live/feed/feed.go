// Package feed connects a live service to other systems: it takes orders from
// NATS JetStream and from a watched folder, publishes awards to JetStream, and
// replays a day file over HTTP.
//
// Every feed delivers at least once, and the service makes repeats harmless.
package feed

import (
	"context"
	"errors"
	"time"

	"go.uber.org/zap"

	"github.com/dray-fleet/dray/live"
	"github.com/dray-fleet/dray/live/desk"
	"github.com/dray-fleet/dray/live/journal"
)

// pause is how long a feed waits before it tries again.
const pause = 500 * time.Millisecond

// sleep reports whether a time has passed before the context ended.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}

// persist runs a feed again each time that it fails, until the context ends. It logs a failure once while that lasts.
func persist(ctx context.Context, log *zap.Logger, name string, run func() error) {
	for last := ""; ctx.Err() == nil; sleep(ctx, pause) {
		began := time.Now()
		if err := run(); ctx.Err() == nil && (err.Error() != last || time.Since(began) > time.Minute) {
			last = err.Error()
			log.Warn(name+" is interrupted, and will resume", zap.Error(err))
		}
	}
}

// isLasting tells an error that another try would only repeat.
func isLasting(err error) bool {
	refusal, refused := errors.AsType[*desk.Refusal](err)
	return refused && refusal.Cause != desk.Full || errors.As(err, new(*journal.Damage))
}

// mark reads one of the desk's marks.
func mark(service *live.Service, key string) (value string, err error) {
	err = service.Read(func(d *desk.Desk) (err error) {
		value, err = d.Mark(key)
		return err
	})
	return value, err
}
